from django.apps import AppConfig


class ExtractsConfig(AppConfig):
    name = "extracts"
    verbose_name = "Extracts"

    def ready(self) -> None:
        from extracts.configfile import SECTIONS
        from extracts.queries import cube
        from extracts.trackers import BLUEPRINTS, NEEDS
        from tracker.common.cubes import register_source
        from tracker.public.config import register_section
        from tracker.public.items import register_blueprint, register_need

        for blueprint in BLUEPRINTS:
            register_blueprint(blueprint)
        for need in NEEDS:
            register_need(need)
        for section in SECTIONS:
            register_section(section)
        register_source(cube.SOURCE, cube.open_positions)
