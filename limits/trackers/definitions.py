from tracker.public.items import Blueprint

BLUEPRINTS: list[Blueprint] = []
