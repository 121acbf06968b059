"""The app's sections of a configuration file, in the order in which they are applied."""

from limits.configfile import cubes, definitions, rates

SECTIONS = [*cubes.SECTIONS, *rates.SECTIONS, *definitions.SECTIONS]
