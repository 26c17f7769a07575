"""A parent switches between people on the pages."""

from reminderd.store.tables import Medicine


def test_the_form_sets_a_child_s_medicine_which_has_pages_of_its_own(bot, browser):
    bot.say("ramipril 5mg every day at 8pm")
    browser.open("/app/medicines/new").press("Preview", name="calpol", whom="zainab", time0="20:00")
    browser.press("Save")
    assert [one.dependant for one in bot.rows(Medicine)] == ["", "Zainab"]
    bot.wait("2026-03-10 20:00")
    assert "All taken" not in browser.open("/app").text
    for path in ("/medicines", "/record"):
        assert "calpol" not in browser.open(f"/app{path}").text
    for path in ("", "/reminders", "/medicines", "/record"):
        text = browser.open(f"/app{path}?dependant=Zainab").text
        assert "Zainab: calpol" in text and "ramipril" not in text
    assert browser.open("/app/medicines/new?dependant=Zainab").form("Preview")[1]["whom"] == "Zainab"
    browser.open("/app/medicines/2?dependant=Zainab").press("Preview", whom="Leo")
    assert "Leo: calpol" in browser.press("Save").text
