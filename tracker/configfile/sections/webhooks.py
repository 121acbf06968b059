from tracker.configfile.registry import Section

SECTIONS: list[Section] = []
