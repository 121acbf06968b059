from django.apps import AppConfig


class ExtractsConfig(AppConfig):
    name = "extracts"
    verbose_name = "Extracts"

    def ready(self) -> None:
        from extracts.trackers import BLUEPRINTS
        from tracker.public.items import register_blueprint

        for blueprint in BLUEPRINTS:
            register_blueprint(blueprint)
