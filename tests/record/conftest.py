import pytest

from reminderd.views import reports


@pytest.fixture
def charts(monkeypatch):
    """What each chart was to show. Drawing one takes seconds, so a stand-in is sent."""
    shown = []

    async def draw(*wanted):
        shown.extend(wanted)
        return [[b"%PDF" if report["form"] == "pdf" else b"PNG"] for report in wanted]

    monkeypatch.setattr(reports, "draw", draw)
    return shown
