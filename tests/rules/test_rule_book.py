"""Rules that hold whichever way a change comes in. Each test starts on Tuesday 10 March 2026 at 14:00."""

import ast
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import reminderd
from reminderd.store.tables import Occurrence
from tests.fakes.claude import call
from tests.harness import ADA, BO, GROUP
from tests.lifecycle.reading import choose, heard

SOURCE = Path(reminderd.__file__).parent


def test_a_choice_is_not_set_twice_if_it_was_set_meanwhile(bot):
    question = bot.say("dentist on 04/05 at 9am")
    bot.say("dentist on April 5 at 9am")
    choose(bot, question, "Sun, Apr 5")
    assert "already set" in question.text
    assert bot.due() == [("dentist", "2026-04-05 09:00")]


def test_a_choice_does_not_snooze_into_the_past(bot):
    bot.say("tea at 2:05pm")
    (ring,) = bot.wait(minutes=5)
    question = bot.say("10", reply_to=ring)
    bot.wait(hours=1)
    assert "already passed" in choose(bot, question, "Tue, Mar 10 at 14:15")
    assert bot.wait(days=1) == []


def test_an_old_move_does_not_ring_a_dose_that_was_taken_since(bot):
    bot.say("pills every day at 3pm")
    question = bot.say("move the pills to 6pm")
    bot.press(*bot.wait(hours=1), "Done")
    choose(bot, question, "All")
    assert heard(bot.wait("2026-03-11 19:00")) == ["Wed 18:00 ⏰ pills"]


@pytest.mark.parametrize("which", ["next", "2026-03-11T15:00"])
def test_a_second_done_by_claude_asks_first(bot, claude, which):
    bot.say("pills every day at 3pm")
    bot.press(*bot.wait(hours=1), "Done")
    claude.script(
        call("mark_occurrence", reminder_id=1, medicine_name="pills", mark="done", which=which),
        "Is that right?",
    )
    question = bot.with_claude().say("those are down the hatch")
    assert "Do you mean the next one?" in question.text
    assert bot.due() == [("pills", "2026-03-11 15:00")]
    choose(bot, question, "pills · Wed")
    assert bot.due() == [("pills", "2026-03-12 15:00")]


def test_a_second_done_from_the_cli_needs_its_flag(bot, cli):
    bot.say("pills every day at 3pm")
    (ring,) = bot.wait(hours=1)
    cli("jobs", "done", 1)
    bot.settle()
    assert ("✅ Done" in ring.text, ring.buttons) == (True, {})
    assert "--next" in cli("jobs", "done", 1, exits=1).err
    cli("jobs", "done", 1, "--next")
    assert bot.due() == [("pills", "2026-03-12 15:00")]


@pytest.mark.parametrize(
    "day", ["March 13", "13 March", "on the 13th", "Friday", "on Fri 13 March", "in 3 days"]
)
def test_a_day_means_the_same_in_a_skip_as_anywhere(bot, day):
    bot.say("gym every day at 6pm")
    bot.say(f"skip the gym {day}")
    assert [line[:3] for line in heard(bot.wait("2026-03-14 19:00"))] == ["Tue", "Wed", "Thu", "Sat"]


@pytest.mark.parametrize(
    ("words", "shown"), [("night 12", "night 00:00"), ("afternoon 12", "afternoon 12:00")]
)
def test_twelve_is_read_by_the_part_of_the_day(bot, words, shown):
    assert shown in bot.say(f"/settings {words}").text


def test_a_line_that_is_already_set_costs_no_other_line(bot):
    bot.say("pills every day at 7am")
    reply = bot.say("pills every day at 7am\ninsulin every day at 9pm")
    assert "“pills” is already set" in reply.text
    assert [text for text, _ in bot.due()] == ["pills", "insulin"]


@pytest.mark.parametrize(
    "field",
    [
        {"origin": {"attachment": {"id": "abc"}}},
        {"origin": {"topic": "general"}},
        {"origin": {"mention": 7}},
        {"origin": {"colour": "red"}},
        {"amounts": [{"start": "Monday", "amount": "5 mg"}]},
        {"skips": [{"start": "2030-01-01T00:00"}]},
        {"repeat": "FREQ=DAILY", "plan": {"stages": [{"count": 0}]}},
        {"repeat": "FREQ=DAILY", "plan": {"stages": [{"count": None}], "cycles": True}},
        {"plan": {"stages": [{"count": 2, "amount": "5 mg"}]}},
    ],
    ids=json.dumps,
)
def test_an_import_refuses_a_misshapen_column(bot, cli, field):
    line = json.dumps({"chat_id": ADA, "text": "odd", "next_at": "2030-01-01T09:00", **field})
    assert f"Line 1, {[*field][-1]}" in cli("import", "-", stdin=line, exits=1).err
    assert bot.rows() == []


def test_a_hold_in_a_group_covers_only_ones_own(bot):
    bot.say("/remind pills at 8pm", ADA, GROUP)
    bot.say("/remind bins at 8pm", BO, GROUP)
    assert "reminders of Bo" in bot.say("/hold until 10pm", BO, GROUP, name="Bo").text
    assert heard(bot.wait("2026-03-10 22:00")) == ["Tue 20:00 Ada ⏰ pills", "Tue 22:00 Bo ⏰ bins"]


@pytest.mark.parametrize(
    "asked",
    ["/move 1 every year on March 10 at 9am", "/skip 1 from today to 31 December 2060", "/nag 1 5 min"],
)
def test_a_change_to_anothers_series_waits_for_its_author(bot, asked):
    bot.say("/remind pills every day at 8pm", ADA, GROUP)
    (before,) = bot.rows()
    question = bot.say(asked, BO, GROUP)
    assert bot.press(question, "Confirm", user=BO) == "That question was for someone else."
    (waiting,) = bot.rows()
    bot.press(question, "Confirm", user=ADA)
    (after,) = bot.rows()
    states = [(row.due_at, row.nag_seconds) for row in (before, waiting, after)]
    assert states[0] == states[1] != states[2]


def test_a_users_pause_outlasts_a_revocation(bot, cli):
    bot.say("warfarin every day at 8pm")
    bot.say("pause the warfarin until 13 March")
    cli("users", "revoke", ADA)
    bot.wait(days=1)
    cli("users", "allow", ADA)
    assert heard(bot.wait("2026-03-13 21:00")) == ["Fri 20:00 ⏰ warfarin"]


def test_a_pause_that_ends_during_a_revocation_wakes_nothing(bot, cli):
    bot.say("warfarin every day at 8pm")
    bot.say("pause the warfarin until 12 March")
    cli("users", "revoke", ADA)
    assert bot.wait("2026-03-14 07:00") == []
    cli("users", "allow", ADA)
    assert heard(bot.settle()) == ["Sat 07:00 ⏰ warfarin"]
    assert [row.state for row in bot.rows(Occurrence)] == ["skipped", "skipped", "missed", "open"]


def test_forgetting_leaves_nothing_in_other_members_turns(bot, telegram):
    receipt = bot.say("/remind xylophone every day at 3pm", ADA, GROUP, name="Adalberta")
    bot.say("/remind bins at 3pm", BO, GROUP)
    bot.say("/cancel 1", BO, GROUP)
    bot.say("/move 1 every day at 9am", BO, GROUP, reply_to=receipt)
    bot.say("/remind tomorrow", BO, GROUP, reply_to=telegram.say("cake", ADA, GROUP, name="Adalberta"))
    for ring in bot.wait(hours=1):
        bot.press(ring, "Done", user=BO)
    assert "xylophone" in bot.say("/today", BO, GROUP).text
    bot.say("/skip 1 next", BO, GROUP)
    bot.press(bot.say("/forget", ADA, GROUP, name="Adalberta"), "Delete all my data", user=ADA)
    with closing(sqlite3.connect(bot.database.path)) as database:
        everything = "\n".join(database.iterdump())
    assert "bins" in everything
    assert "xylophone" not in everything
    assert "Adalberta" not in everything


def modules_outside(*own):
    return [path for path in SOURCE.rglob("*.py") if not str(path.relative_to(SOURCE)).startswith(own)]


def test_one_module_changes_an_occurrences_state():
    for path in modules_outside("core/states.py"):
        stores = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Attribute)]
        assert not any(node.attr == "state" and isinstance(node.ctx, ast.Store) for node in stores), path


def test_only_the_store_calls_a_session():
    for path in modules_outside("store/", "service/health.py", "channels/"):  # These two have HTTP sessions.
        used = [
            node.value for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Attribute)
        ]
        assert not any(ast.unparse(node).split(".")[-1] == "session" for node in used), path
