import pytest

from dcr.simulator import Conduct, Simulator
from tests.support.dcr_hub import make_profile
from tests.support.dcr_requests import Office
from tests.tracker.conftest import apply, submit

__all__ = ["apply", "submit"]


@pytest.fixture
def office(db):
    return Office()


@pytest.fixture
def doctor(db):
    return make_profile(FirstName="Ana", LastName="Silva", Specialty="Oncology", Segment="B")


@pytest.fixture
def simulator(office):
    """The configured vendor, which approves unless a new value names another status."""
    with Simulator(Conduct(reject=0)) as simulator:
        office.configure(vendor_url=simulator.url)
        yield simulator
