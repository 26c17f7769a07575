import pytest

from reminderd.views import reports
from tests.harness import ADA, BO
from tests.record.people import Person, link


@pytest.fixture
def ada(bot):
    return Person(bot, ADA, "Ada")


@pytest.fixture
def bo(bot, ada):
    """Bo looks after Ada."""
    carer = Person(bot, BO, "Bo")
    link(ada, carer)
    return carer


@pytest.fixture
def charts(monkeypatch):
    """What each chart was to show. Drawing one takes seconds, so a stand-in is sent."""
    shown = []

    async def draw(chart):
        shown.append(chart)
        return b"PNG"

    monkeypatch.setattr(reports, "draw", draw)
    return shown
