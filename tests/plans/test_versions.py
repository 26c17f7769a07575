"""The versions that changes leave behind. It is Tuesday 10 March 2026, 14:00, in New York."""

from datetime import timedelta

import pytest

from reminderd.store import erasing
from reminderd.store.tables import JournalEntry, OldVersion
from tests.harness import on_both_databases
from tests.lifecycle.reading import choose

QUESTION = "when did my ramipril change?"


@pytest.fixture
def changed(bot):
    bot.say("ramipril 5mg every day at 8am")
    bot.wait("2026-03-12 12:00")
    bot.say("from Saturday the ramipril is 10mg")
    bot.wait("2026-03-16 12:00")
    bot.say("change the ramipril to every day at 9am")
    return bot


def told(bot, question=QUESTION):
    return bot.say(question).text.splitlines()[1:]


BOTH = [
    "• Tue, Mar 10: set",
    "• Thu, Mar 12: 5mg → 10mg, from Sat, Mar 14",
    "• Mon, Mar 16: every day at 08:00 → every day at 09:00",
]


@on_both_databases
def test_each_change_is_told_with_its_day(changed):
    assert told(changed) == BOTH
    assert "Since Tue, Mar 10\nLast changed Mon, Mar 16: every day at 08:00 →" in changed.say("/meds").text


@pytest.mark.parametrize(
    "words",
    ["when was the ramipril dose last changed", "when did I increase my ramipril", "when did my meds change"],
)
def test_it_can_be_asked_in_other_words(changed, words):
    assert told(changed, words) == BOTH


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("rename the ramipril to ramipril 2.5mg", "5mg → 2.5mg"),
        ("stop the ramipril after Friday", "ends Fri, Mar 13"),
        ("pause the ramipril", "paused"),
        ("cancel the ramipril", "cancelled"),
    ],
)
def test_a_new_text_an_end_and_a_pause_are_changes_too(bot, words, change):
    bot.say("ramipril 5mg every day at 8am")
    bot.say(words)
    assert told(bot)[-1] == f"• Tue, Mar 10: {change}"


def test_travel_and_skips_are_no_change_of_a_medicine(bot):
    bot.say("ramipril 5mg every day at 8am")
    bot.say("I'm in Tokyo now")
    bot.say("skip the ramipril from March 13 to March 15")
    assert (told(bot)[-1], len(bot.rows(OldVersion))) == ("No change is on record since.", 2)
    assert "Last changed" not in bot.say("/meds").text


def test_a_change_that_is_undone_at_once_leaves_no_version(changed):
    changed.say("undo")
    assert told(changed) == BOTH[:2]


def test_a_change_that_is_undone_after_a_dose_stays_on_record(bot):
    bot.say("ramipril 5mg every day at 8am")
    choose(bot, receipt := bot.say("move the ramipril to 9am"), "All")
    bot.wait("2026-03-11 12:00")
    bot.press(receipt, "Undo")
    assert told(bot)[-1] == "• Wed, Mar 11: every day at 09:00 → every day at 08:00"


def test_a_repeat_that_counts_from_done_keeps_no_version_for_each_dose(bot):
    bot.say("ramipril 5mg 8 hours after I last did it")
    for _ in range(3):
        bot.press(bot.wait(hours=9)[-1], "Done")
    assert len(bot.rows(OldVersion)) == 1


def test_versions_outlive_the_journal_for_as_long_as_the_record(changed):
    def prune(journal_days, record_days):
        with changed.database.writing() as session:
            erasing.prune(
                session, *(changed.clock.now - timedelta(days=n) for n in (journal_days, record_days))
            )

    prune(-1, 30)
    assert (changed.rows(JournalEntry), told(changed)) == ([], BOTH)
    prune(-1, 2)
    assert told(changed) == [BOTH[0], BOTH[2]]


def test_versions_are_exported_erased_and_imported_with_their_reminder(changed, cli, tmp_path):
    cli.use(str(changed.settings.database_url))
    cli.now = changed.clock.now
    cli("export", tmp_path / "all.jsonl")
    changed.press(changed.say("/forget"), "Delete all my data")
    assert changed.rows(OldVersion) == []
    cli("import", tmp_path / "all.jsonl")
    assert told(changed) == BOTH
    (medicine,) = cli("meds", "--json").json
    assert (medicine["since"][:10], [each["at"][:10] for each in medicine["changes"]]) == (
        "2026-03-10",
        ["2026-03-12", "2026-03-16"],
    )
    assert "Last changed Mon, Mar 16" in cli("meds").out


def test_a_dose_that_was_moved_far_forward_still_counts_after_two_changes(bot):
    bot.say("pills every day at 9am for 20 days")
    bot.say("move the pills on March 28 to today at 3pm")
    sent = []
    for start, until in (("April 10 at 10am", "04-22"), ("April 23 at 11am", "05-20")):
        question = bot.say(f"move all the pills to {start}")
        bot.press(question, next(label for label in question.buttons if label.startswith("All")))
        sent += bot.wait(f"2026-{until} 12:00")
    assert sum("10 min" in message.buttons for message in sent) == 20
