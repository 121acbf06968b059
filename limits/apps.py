from django.apps import AppConfig


class LimitsConfig(AppConfig):
    name = "limits"
    verbose_name = "Limits"

    def ready(self) -> None:
        from limits.actions.cubes import Provision
        from limits.configfile import SECTIONS
        from limits.cubes.files import open_files
        from limits.cubes.postgresql import open_remote
        from limits.models.cubes import FILE, POSTGRESQL
        from limits.trackers import BLUEPRINTS
        from limits.trackers.needs import NEEDS
        from tracker.common import cubes
        from tracker.public.config import register_section
        from tracker.public.items import register_blueprint, register_need

        cubes.register_source(FILE, open_files)
        cubes.register_source(POSTGRESQL, open_remote)
        cubes.hosts.append(Provision())
        for section in SECTIONS:
            register_section(section)
        for blueprint in BLUEPRINTS:
            register_blueprint(blueprint)
        for need in NEEDS:
            register_need(need)
