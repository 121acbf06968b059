import pytest

from tests.support.cast import Cast


@pytest.fixture
def cast(db):
    return Cast()


@pytest.fixture
def committed_cast(transactional_db):
    """For tests in which other threads or connections must see the data."""
    return Cast()
