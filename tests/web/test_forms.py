"""Adding and changing reminders and medicines."""

import pytest

from reminderd.store.tables import JournalEntry, Medicine, Occurrence, Stock
from reminderd.text import catalogues, check
from reminderd.text.language import Translator
from reminderd.web import units
from reminderd.when.dosage import Dosage
from tests.harness import on_both_databases


@pytest.mark.parametrize(
    ("fields", "times"),
    [
        ({"repeat": "once", "start": "2026-03-13"}, ["Fri, Mar 13 at 09:00"]),
        ({"repeat": "daily", "time1": "20:30"}, ["Tue, Mar 10 at 20:30", "Wed, Mar 11 at 09:00"]),
        ({"repeat": "daily", "start": "2026-03-20"}, ["Fri, Mar 20 at 09:00", "Sat, Mar 21 at 09:00"]),
        (
            {"repeat": "weekly", "MO": "on", "FR": "on", "time1": "18:15"},
            ["Fri, Mar 13 at 09:00", "Fri, Mar 13 at 18:15", "Mon, Mar 16 at 09:00", "Mon, Mar 16 at 18:15"],
        ),
        (
            {"repeat": "days", "every": "3", "start": "2026-03-12"},
            ["Thu, Mar 12 at 09:00", "Sun, Mar 15 at 09:00"],
        ),
        (
            {"repeat": "hours", "every": "8", "time0": "15:00"},
            ["Tue, Mar 10 at 15:00", "Tue, Mar 10 at 23:00"],
        ),
        ({"repeat": "monthly", "start": "2026-03-31"}, ["Tue, Mar 31 at 09:00", "Thu, Apr 30 at 09:00"]),
        ({"repeat": "yearly", "start": "2026-04-01"}, ["Wed, Apr 1 at 09:00", "Thu, Apr 1, 2027 at 09:00"]),
    ],
)
def test_a_form_previews_its_times_and_shows_them_again(bot, browser, fields, times):
    browser.open("/app/reminders/new").press("Preview", **{"text": "bins", "time0": "09:00"} | fields)
    assert f"The next times {' '.join(times)}" in browser.text
    assert bot.rows() == [] and bot.rows(JournalEntry) == []
    assert "Reminder set: bins" in browser.press("Save").text
    shown = browser.open("/app/reminders/1").form("Preview")[1]
    assert {name: shown[name] for name in fields} == fields


@on_both_databases
def test_only_what_was_previewed_is_saved_and_only_once(bot, browser):
    browser.open("/app/reminders/new").press("Preview", text="tea", time0="16:00")
    assert "17:00" in browser.press("Save", time0="17:00").text and bot.due() == []
    form = browser.form("Save")
    assert all("Reminder set" in browser.open(*form).text for _ in range(2))
    assert bot.due() == [("tea", "2026-03-10 17:00")]
    browser.press("Undo")
    assert bot.due() == []


@pytest.mark.parametrize(
    ("fields", "wrong", "words"),
    [
        ({"name": " "}, "name", "fill this in"),
        ({"strength": "1.000"}, "strength", "like 2, 0.5 or 1000"),
        ({"quantity": "0"}, "quantity", "above 0"),
        ({"time0": "25:00"}, "time0", "like 08:30"),
        ({"start": "2026-03-01"}, "start", "already passed"),
        ({"repeat": "weekly"}, "weekdays", "at least one day"),
        ({"until": "2026-03-01"}, "until", "end before"),
        ({"most": "1200", "most_unit": "mg"}, "most", "weight of a dose"),
        ({"gap": "9999"}, "gap", "31 days"),
        ({"stock": "999999"}, "stock", "0 to"),
        ({"stage_amount0": "0", "stage_days0": "7"}, "stage-days0", "not with a break"),
    ],
)
def test_a_wrong_field_gets_its_message_and_keeps_what_was_typed(bot, browser, fields, wrong, words):
    typed = {"name": "Ramipril", "time0": "08:00"} | fields
    browser.open("/app/medicines/new").press("Preview", **typed)
    assert list(browser.page.errors) == [wrong] and words in browser.page.errors[wrong]
    kept = browser.form("Preview")[1]
    assert {name: kept[name.replace("_", "-")] for name in typed} == typed and bot.rows() == []


def test_eight_medicines_are_set_up_in_german(bot, ada, browser):
    def in_german(visitor):
        assert b'<html lang="de">' in visitor.body, f"{visitor.url} lacks a translation: run `make catalogue`"
        return visitor

    ada.say("/settings language de")
    for fields in [
        {"name": "Ramipril", "strength": "2,5", "quantity": "1", "stock": "28"},
        {
            "name": "Metformin",
            "strength": "500",
            "quantity": "2",
            "time1": "20:00",
            "directions": "zum Essen",
        },
        {"name": "Herz Ass", "strength": "100", "quantity": "0,5"},
        {"name": "Amoxicillin", "strength": "1000", "time1": "14:30", "time2": "22:00", "days": "7"},
        {"name": "Lantus", "quantity": "12", "unit": "unit", "stock": "300"},
        {
            "name": "Salbutamol",
            "quantity": "2",
            "unit": "puff",
            "repeat": "needed",
            "gap": "4",
            "most": "8",
            "most_unit": "puff",
        },
        {
            "name": "Prednisolon",
            "strength": "10",
            "unit": "mg",
            "stage_amount0": "40",
            "stage_days0": "1",
            "stage_amount1": "20",
            "stage_days1": "5",
            "stock": "50",
        },
        {
            "name": "Nurofen Saft",
            "strength": "100",
            "strength_unit": "mg/5 ml",
            "quantity": "7,5",
            "unit": "ml",
        },
    ]:
        in_german(browser.open("/app/medicines/new"))
        in_german(browser.press("Vorschau", time0="08:00", **fields))
        in_german(browser.press("Speichern"))
    assert [(each.text, each.dosage) for each in bot.rows()] == [
        ("Ramipril 2,5 mg, 1 Tablette", {"quantity": 1, "unit": "tablet", "strength": "2.5 mg"}),
        ("Metformin 500 mg, 2 Tabletten, zum Essen", {"quantity": 2, "unit": "tablet", "strength": "500 mg"}),
        ("Herz Ass 100 mg, 0,5 Tabletten", {"quantity": 0.5, "unit": "tablet", "strength": "100 mg"}),
        ("Amoxicillin 1000 mg", {"strength": "1000 mg"}),
        ("Lantus 12 Einheiten", {"quantity": 12, "unit": "unit"}),
        ("Salbutamol 2 Hübe", {"quantity": 2, "unit": "puff"}),
        ("Prednisolon", {"unit": "tablet", "strength": "10 mg"}),
        ("Nurofen Saft 100 mg/5 ml, 7,5 ml", {"quantity": 7.5, "unit": "ml", "strength": "150 mg"}),
    ]
    assert bot.rows()[3].rule.endswith("COUNT=21")
    assert [each.name for each in bot.rows(Medicine)][2::5] == ["herz ass", "nurofen saft"]
    assert bot.rows(Medicine)[5].ceiling == {"gap_seconds": 4 * 3600, "most": 8, "unit": "puff"}
    assert [(each.unit, each.strength) for each in bot.rows(Stock)] == [
        ("", "2.5 mg"),
        ("unit", None),
        ("", "10 mg"),
    ]
    ada.wait("03-12 09:00")
    taper = [(row.label, row.quantity) for row in bot.rows(Occurrence) if row.reminder_id == 7]
    assert taper == [("Prednisolon 40 mg", 4), ("Prednisolon 20 mg", 2)]
    dose = next(link for link in browser.open("/app/record").page.links if "/record/" in link)
    assert in_german(browser.open(dose)).status == 200
    for page in ("", "/reminders", "/record", "/medicines", "/medicines/6", "/medicines/7"):
        assert in_german(browser.open(f"/app{page}")).status == 200


@pytest.mark.parametrize("language", ["en", *catalogues.codes()])
def test_an_amount_from_a_form_is_read_back_in_each_language(language):
    for unit in units.DOSES:
        for number in (0.5, 1, 2, 2.5, 5, 21):
            dose = Dosage.read(words := units.in_words(Translator(language), number, unit))
            assert (dose.milligrams if unit == "mg" else dose.quantity) == number, words


def test_a_fraction_takes_the_form_that_its_language_gives_it():
    written = [units.in_words(Translator(language), 0.5, "tablet") for language in ("en", "ru", "ja")]
    assert written == ["0.5 tablet", "0,5 таблетки", "0.5錠"]


def test_a_medicine_that_is_set_already_is_asked_about(bot, ada, browser):
    ada.say("ramipril 5mg every day at 8am")
    browser.open("/app/medicines/new").save(name="Ramipril", strength="10", time0="08:00", stock="30")
    assert "a change, or another" in browser.text and bot.rows(Stock) == []
    browser.press("Change it")
    assert bot.due() == [("Ramipril 10 mg", "2026-03-11 08:00")] and len(bot.rows(Stock)) == 1


def test_an_old_form_changes_only_what_its_user_changed(bot, ada, browser):
    ada.say("ramipril 5mg every day at 8pm for 10 days")
    browser.open("/app/medicines/1")
    ada.say("/rename 1 to ramipril 10mg")
    assert "10 in all" in browser.save(time0="21:00").text
    assert bot.due() == [("ramipril 10mg", "2026-03-10 21:00")]


def test_amount_limits_stock_and_end_are_changed_together(bot, ada, browser):
    ada.say("ramipril 5mg every day at 8pm")
    browser.open("/app/medicines/1").save(quantity="10", gap="12", stock="20", until="2026-03-14", nag="900")
    for words in ("ramipril 10 mg", "at least 12 hours", "20 left", "ending Sat, Mar 14", "after 15 minutes"):
        assert words in browser.open("/app/medicines/1").text
    assert browser.form("Preview")[1]["text"] == "ramipril 10 mg"
    assert "already set" in browser.press("Preview").text


def test_the_form_takes_boxes_a_loss_a_warning_and_removes_limits(bot, ada, browser):
    ada.say("ibuprofen 400mg as needed, at most every 6 hours, I have 10")
    ada.wait("03-12 12:00")
    fields = {"refill": "28", "boxes": "2", "refilled": "2026-03-11", "lost": "6", "low": "9"}
    browser.open("/app/medicines/1").save(unlimited="on", **fields)
    assert "60 left" in ada.say("/stock").text
    assert (bot.rows(Stock)[0].warn_left, bot.rows(Medicine)[0].ceiling) == (9, None)


def test_a_repeat_that_the_form_cannot_show_is_kept(bot, ada, browser):
    ada.say("book club on the first Monday of every month at 7pm")
    (before,) = bot.rows()
    browser.open("/app/reminders/1").save(text="reading circle")
    assert [(each.text, each.rule) for each in bot.rows()] == [("reading circle", before.rule)]


def test_pause_resume_and_cancel(bot, ada, browser):
    ada.say("bins every day at 7pm")
    assert list(browser.open("/app/reminders/1").press("Pause", resume="2026-03-01").page.errors) == [
        "resume"
    ]
    assert "paused until Fri, Mar 13" in browser.press("Pause", resume="2026-03-13").text
    browser.open("/app/reminders/1").press("Resume")
    assert bot.due() == [("bins", "2026-03-10 19:00")]
    browser.open("/app/reminders/1").press("Cancel this")
    assert bot.due() == []


def test_the_templates_sentences_are_offered_for_translation():
    assert {"Sign out", ("{n} daily reminder", "{n} daily reminders")} <= set(check.sentences())
