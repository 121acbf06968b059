from tracker.public.config import Section

SECTIONS: list[Section] = []
