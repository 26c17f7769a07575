import pytest

from reminderd.views import reports


@pytest.fixture
def charts(monkeypatch):
    """What each chart was to show. Drawing one takes seconds, so a stand-in is sent."""
    shown = []

    async def draw(chart):
        shown.append(chart)
        return b"PNG"

    monkeypatch.setattr(reports, "draw", draw)
    return shown
