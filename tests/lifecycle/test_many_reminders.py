"""Words find what they name, and load little else."""

import pytest
from sqlalchemy import event

from benchmarks.heavy_inputs import dailies
from reminderd.store.tables import Reminder

OTHERS = 60


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("cancel the dent", "Cancelled: dentist"),
        ("cancel STRASSE", "Cancelled: Straße fegen"),
        ("cancel tomorrow's reminder", "dentist"),
        ("took my ramipril", "ramipril"),
        ("what's next", "ramipril"),
        ("/find dent", "dentist"),
        ("/list", "Page 1 of 5"),
        ("/today", "ramipril"),
        ("/meds", "ramipril"),
    ],
)
def test_a_reply_loads_few_of_the_other_reminders(bot, said, shown):
    dailies(bot, OTHERS, first="2026-06-01T09:00")
    bot.say("dentist tomorrow at 10am\nStraße fegen on May 5 at 10am\nramipril 5mg every day at 2:20pm")
    loaded = set()

    def note(row, context):
        loaded.add(row.id)

    event.listen(Reminder, "load", note)
    try:
        reply = bot.say(said)
    finally:
        event.remove(Reminder, "load", note)
    assert shown in f"{reply.text} {reply.buttons}" and 0 < len(loaded) < OTHERS / 2


def test_a_yearly_reminder_is_not_named_by_the_weekday_of_a_later_year(bot):
    bot.say("tax return every year on April 15 at 9am\ngym every Friday at 9am")
    reply = bot.say("what do I have on Fridays at 9am?")
    assert "gym" in reply.text and "tax" not in reply.text
