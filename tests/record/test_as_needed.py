import pytest

from reminderd.store.tables import Medicine
from tests.record.people import record

SIX_HOURS = {"gap_seconds": 21600}


@pytest.mark.parametrize(
    ("words", "text", "ceiling"),
    [
        ("ibuprofen 400mg as needed max every 6 hours", "ibuprofen 400mg", SIX_HOURS),
        ("ibuprofen at most every 6 hours", "ibuprofen", SIX_HOURS),
        ("remind me to take ibuprofen every 6-8 hours if needed", "ibuprofen", SIX_HOURS),
        ("ibuprofen q6h prn", "ibuprofen", SIX_HOURS),
        ("inhaler as needed", "inhaler", {}),
        ("codeine no more than 3 times a day", "codeine", {"most": 3, "unit": ""}),
        (
            "paracetamol 2 tablets when needed, at least 6 hours apart, max 8 tablets in 24 hours",
            "paracetamol 2 tablets",
            SIX_HOURS | {"most": 8, "unit": "tablets"},
        ),
    ],
)
def test_a_ceiling_is_a_log_that_never_rings(bot, ada, words, text, ceiling):
    ada.say(words)
    assert [(row.text, row.status) for row in bot.rows()] == [(text, "active")]
    assert [row.ceiling or {} for row in bot.rows(Medicine)] == [ceiling]
    ada.say("/timezone Tokyo")
    assert ada.wait("03-20 00:00") == []


@pytest.mark.parametrize("words", ["water the plants every 2 days if needed", "call Bo at 5pm if necessary"])
def test_a_task_that_may_not_be_needed_still_rings(bot, ada, words):
    ada.say(words)
    assert len(bot.due()) == 1


def test_a_limit_that_cannot_be_read_is_not_kept_as_a_title(bot, ada):
    assert "could not read that limit" in ada.say("codeine as needed, max 10 a fortnight or so").text
    assert bot.rows() == []


def test_a_dose_says_when_the_gap_ends_and_warns_if_it_came_sooner(bot, ada):
    ada.say("ibuprofen as needed, at most every 6 hours")
    first = ada.say("took ibuprofen").text
    assert "not before 20:00" in first and "⚠️" not in first
    ada.wait("03-10 17:00")
    assert "not before 20:00" in ada.say("when can I take ibuprofen again?").text
    assert "sooner than your gap of 6 hours" in ada.say("took another ibuprofen").text
    ada.say("actually took it at 4:30")
    assert record(bot) == ["10 14:00 done 10 14:00", "10 16:30 done 10 16:30"]
    ada.wait("03-10 22:30")
    assert "⚠️" not in ada.say("took ibuprofen").text


def test_the_most_holds_for_any_24_hours_and_not_for_a_date(ada):
    ada.say("ibuprofen 400mg as needed, max 1200mg a day")
    ada.wait("03-10 22:00")
    assert "⚠️" not in ada.say("took 2 ibuprofen").text
    ada.wait("03-11 06:00")
    reply = ada.say("took ibuprofen").text
    assert "reaches your most of 1200 mg" in reply and "not before 22:00" in reply
    assert "over your most" in ada.say("took ibuprofen yesterday at 3pm").text


def test_a_second_message_in_the_same_moment_logs_no_second_dose(bot, ada):
    ada.say("inhaler as needed")
    ada.say("used my inhaler")
    assert "already logged" in ada.say("used my inhaler").text
    assert len(record(bot)) == 1


@pytest.mark.parametrize(
    "words", ["move the inhaler to 5pm", "pause the inhaler", "/snooze 1h", "/done 1", "/nag 1"]
)
def test_no_verb_gives_a_log_a_time(bot, ada, words):
    ada.say("inhaler as needed")
    ada.say(words)
    assert (ada.wait("03-12 00:00"), bot.rows()[0].status) == ([], "active")


@pytest.mark.parametrize(
    ("words", "ringing"),
    [
        ("ramipril every day at 9pm\nibuprofen as needed, max every 6 hours", ["ramipril"]),
        ("ibuprofen\nas needed, max every 6 hours", []),
        ("/remind ibuprofen at most every 6 hours", []),
    ],
)
def test_a_ceiling_is_read_in_a_list_and_in_a_command_too(bot, ada, words, ringing):
    ada.say(words)
    assert [row.name for row in bot.rows(Medicine) if row.ceiling] == ["ibuprofen"]
    assert [text for text, _ in bot.due()] == ringing
