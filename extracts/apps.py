from django.apps import AppConfig


class ExtractsConfig(AppConfig):
    name = "extracts"
    verbose_name = "Extracts"

    def ready(self) -> None:
        from extracts.configfile import SECTIONS
        from extracts.trackers import BLUEPRINTS
        from tracker.public.config import register_section
        from tracker.public.items import register_blueprint

        for blueprint in BLUEPRINTS:
            register_blueprint(blueprint)
        for section in SECTIONS:
            register_section(section)
