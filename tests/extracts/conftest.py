import pytest

from tests.support.extracts_snapshots import make_entity


@pytest.fixture
def br(cast):
    """An entity that auditors view, analysts run and feeds load."""
    return make_entity("BR")
