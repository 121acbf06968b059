"""Django's settings. What depends on the machine comes from `config.environment`."""

from pathlib import Path
from urllib.parse import urlsplit

from config import environment, logs, sign_in
from config.unfold import UNFOLD as UNFOLD

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = environment.SECRET_KEY
RETIRED_SEAL_KEYS = environment.RETIRED_SEAL_KEYS
ALLOWED_HOSTS = environment.ALLOWED_HOSTS
PUBLIC_URL = environment.PUBLIC_URL
TIME_ZONE = environment.TIME_ZONE
USE_I18N = False
FORMAT_MODULE_PATH = "config.formats"

# Requests run on a fixed set of threads, each of which keeps its connection and its prepared statements.
DATABASES = {
    "default": {
        **environment.DATABASE,
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {"prepare_threshold": 5, "connect_timeout": 5, **environment.DATABASE.get("OPTIONS", {})},
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "axes",
    "django_celery_beat",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "guardian",
    "rest_framework",
    "config",
    "tracker",
    # In the order in which their sections of a configuration file are applied: a limit may watch an extract.
    "extracts",
    "limits",
    "dcr",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "tracker.views.arrivals.Arrivals",
    "django.middleware.common.CommonMiddleware",
    # A request with a Bearer token passes through nothing below this.
    "tracker.views.token_requests.TokenRequests",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "tracker.views.zones.UsersZone",
    "tracker.views.errors.RefusalPages",
]

ROOT_URLCONF = "config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

MEDIA_ROOT = environment.HOME / "files"
ARCHIVE_ROOT = environment.HOME / "archive"
CACHE_ROOT = environment.HOME / "cache"
STORAGES = {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}, **environment.STORAGES}
CLAMAV_URL = environment.CLAMAV_URL
# Without EMAIL_URL, no mail is sent.
SENDS_EMAIL = bool(environment.EMAIL)
vars().update(environment.EMAIL)
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = environment.EMAIL_FROM

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]

AUTHENTICATION_BACKENDS = [
    "tracker.views.accounts.backend.Backend",
    "guardian.backends.ObjectPermissionBackend",
]
ANONYMOUS_USER_NAME = None
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
OIDC, OIDC_CLIENT_SECRET = sign_in.OIDC, sign_in.OIDC_CLIENT_SECRET
BREAK_GLASS, SECOND_FACTOR = sign_in.BREAK_GLASS, sign_in.SECOND_FACTOR
SOCIALACCOUNT_ADAPTER = "tracker.views.accounts.provider.SocialAdapter"
MFA_ADAPTER = "tracker.actions.accounts.second_factor.Adapter"
MFA_TOTP_ISSUER = "Action Tracker"
MFA_TOTP_TOLERANCE = 1
MFA_RECOVERY_CODE_DIGITS = 12
# Where allauth notes the codes that have been used, so every process must share it.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.db.DatabaseCache", "LOCATION": "tracker_cache"}}
AXES_FAILURE_LIMIT, AXES_COOLOFF_TIME = sign_in.LOCKOUT_FAILURES, sign_in.LOCKOUT_TIME
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_DISABLE_ACCESS_LOG, AXES_ENABLE_ADMIN, AXES_VERBOSE = True, False, False
# People type their password into the wrong field.
AXES_SENSITIVE_PARAMETERS = ["username"]
# tracker.actions.accounts.lockout calls axes itself, for passwords and codes alike, without its middleware or backend.
SILENCED_SYSTEM_CHECKS = ["axes.W002", "axes.W003"]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "desk"
LOGOUT_REDIRECT_URL = "login"
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    # Probes come straight to the process, and not through the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: ["'none'"] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: ["'self'"] for name in ("script-src", "style-src", "font-src", "connect-src", "form-action")},
        "img-src": ["'self'", "data:"],
    }
}

DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 1024 * 1024
# A group's page in the admin posts a field for each member.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["tracker.api.authentication.Bearer", "tracker.api.authentication.Session"],
    "DEFAULT_PERMISSION_CLASSES": ["tracker.api.authentication.SignedIn"],
    "DEFAULT_PARSER_CLASSES": ["tracker.api.wire.ExactParser"],
    "DEFAULT_RENDERER_CLASSES": ["tracker.api.wire.ExactRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "tracker.api.wire.AlwaysJSON",
    "DEFAULT_SCHEMA_CLASS": "tracker.api.schema.Schema",
    "EXCEPTION_HANDLER": "tracker.api.problems.answer",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Action Tracker",
    "VERSION": "1",
    "DESCRIPTION": "Send alerts, and read and work the items that they become.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["tracker.api.authentication.SignedIn"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "COMPONENT_SPLIT_PATCH": False,
}

SESSION_ID = environment.SESSION_ID
LIMITS_POOL_SIZE = environment.LIMITS_POOL_SIZE

METRICS_TOKEN = environment.METRICS_TOKEN
LOGGING = logs.configuration()
