"""The settings that depend on the machine and on environment variables."""

import environ
import tzlocal

env = environ.Env()

SECRET_KEY = env.str("ACTION_TRACKER_SECRET_KEY")
DATABASE = env.db_url("DATABASE_URL")
TIME_ZONE = env.str("ACTION_TRACKER_TIME_ZONE", default="") or tzlocal.get_localzone_name()
PUBLIC_URL = env.str("ACTION_TRACKER_URL", default="").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
