"""The Record page shows readings and notes, and a correction can carry them."""

from tests.record.people import record


def test_a_correction_carries_a_reading_and_a_note(bot, ada, browser):
    ada.say("ramipril 5mg every day at 3pm")
    ada.wait("03-10 15:00")
    browser.open("/app/record/1.1").press("Save", mark="done", reading="high", comment="<b>dizzy</b>")
    assert list(browser.page.errors) == ["reading"]
    browser.press("Save", reading="138/86")
    assert "📈 138/86 · 📝 <b>dizzy</b>" in browser.text
    browser.open("/app/record/1.1").press("Save", comment="")
    assert "138/86" in browser.text and "dizzy" not in browser.text
    assert record(bot) == ["10 15:00 done 10 15:00"]
