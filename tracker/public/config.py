"""An app's configuration: how it is changed, and its sections of the file."""

from tracker.actions.configuration import Change, Misconfigured, changing
from tracker.configfile import apply_files, values
from tracker.configfile import register as register_section
from tracker.configfile.document import Node
from tracker.configfile.grants import Grants
from tracker.configfile.registry import Section
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry, Key, Shape, plain

__all__ = [
    "Change",
    "Entry",
    "Grants",
    "Key",
    "Misconfigured",
    "Node",
    "Run",
    "Section",
    "Shape",
    "apply_files",
    "changing",
    "plain",
    "register_section",
    "values",
]
