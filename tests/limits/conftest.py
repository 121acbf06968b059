import pytest

from tests.support.limits_cubes import Risk


@pytest.fixture
def risk(db):
    return Risk()


@pytest.fixture
def committed_risk(transactional_db):
    """For tests in which other threads or connections must see the data."""
    return Risk()
