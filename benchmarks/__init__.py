"""Measurements of a real `up`. Run each alone on an idle machine; docs/performance.md has the method."""
