"""Claude's tools for notes, readings, extra doses and a stay. The replies are scripted."""

from reminderd.store.tables import Occurrence
from tests.fakes.claude import call
from tests.record.people import record


def marking(**arguments):
    return call(
        "mark_occurrence", reminder_id=1, medicine_name="ramipril", mark="done", final=True, **arguments
    )


def test_claude_gives_a_note_a_reading_and_an_extra_dose(bot, claude):
    bot.say("/remind ramipril 5mg every day at 3pm")
    bot.wait("2026-03-10 15:00")
    for arguments in ({"comment": "mareada"}, {"reading": [138, 86]}, {"extra": True}):
        claude.script(marking(**arguments))
        bot.say("hecho")
    rows = sorted(bot.rows(Occurrence), key=lambda row: row.id)
    assert [(row.cause, row.comment, row.reading) for row in rows] == [
        (None, "mareada", [138, 86]),
        ("extra", None, None),
    ]


def test_a_later_time_for_a_dose_that_was_taken_is_sent_back(bot, claude):
    bot.say("/remind ramipril 5mg every day at 3pm")
    bot.press(bot.wait("2026-03-10 15:00")[0], "Done")
    bot.wait("2026-03-10 16:00")
    claude.script(marking(at="2026-03-10T15:45"), marking(at="2026-03-10T15:45", extra=True))
    bot.say("lo tomé a las 15:45")
    assert record(bot) == ["10 15:00 done 10 15:00", "10 15:45 done 10 15:45"]


def test_claude_pauses_the_medicines_and_lists_them_to_resume(bot, claude):
    bot.say("/remind ramipril 5mg every day at 3pm")
    bot.say("/remind bins every day at 3pm")
    claude.script(call("pause_medicines", paused=True, final=True))
    bot.say("pausa mis medicinas")
    assert [row.is_paused for row in bot.rows()] == [True, False]
    claude.script(call("pause_medicines", paused=False, final=True))
    bot.press(bot.say("ya estoy en casa"), "Yes, resume all")
    assert [row.is_paused for row in bot.rows()] == [False, False]
