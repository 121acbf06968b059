from django.apps import AppConfig


class DcrConfig(AppConfig):
    name = "dcr"
    verbose_name = "Data changes"

    def ready(self) -> None:
        from dcr.configfile import SECTION
        from dcr.trackers import BLUEPRINTS
        from dcr.trackers.needs import NEEDS
        from tracker.public.config import register_section
        from tracker.public.items import register_blueprint, register_need

        register_section(SECTION)
        for blueprint in BLUEPRINTS:
            register_blueprint(blueprint)
        for need in NEEDS:
            register_need(need)
