"""`reminderd parse`: the real interpreter on a scratch store."""

import json

import pytest

from tests.fakes.claude import KEY, Failure, call

NOW = ("--now", "2026-03-10T14:00", "--tz", "America/New_York")
ROW = {"text": "tea at 5pm", "now": "2026-03-10T14:00", "tz": "America/New_York"}
TEA = call("set_reminder", content="tea", timestamp="2026-03-10 17:00")
FIVE = ["2026-03-10T17:00:00-04:00"]


def batch(cli, *rows, exits=0):
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    (cli.home / "rows.jsonl").write_text("\n".join(lines), encoding="utf-8")
    return cli("parse", "--batch", "rows.jsonl", exits=exits)


def readings(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


def test_a_series_shows_five_times_and_nothing_is_stored(cli):
    (reminder,) = cli("parse", "bins every Tuesday at 8pm", *NOW, "--json").json["reminders"]

    assert [at[5:10] for at in reminder["times"]] == ["03-10", "03-17", "03-24", "03-31", "04-07"]
    assert list(cli.home.iterdir()) == []


def test_a_question_shows_its_readings(cli):
    shown = cli("parse", "dentist tomorrow 9am", "--now", "2026-03-11T00:30").out
    assert "[Wed, Mar 11 at 09:00]\n  [Thu, Mar 12 at 09:00]" in shown


def test_claudes_calls_are_printed(cli):
    cli.set(ANTHROPIC_API_KEY=KEY)
    cli.claude.script(TEA, "Set.")
    traced, *reading = cli("parse", "the usual, please", *NOW).out.splitlines()

    assert traced.startswith(f"🔧 set_reminder {TEA['input']} → Stored for {FIVE[0]}")
    assert reading == ["tea", f"  Tue {FIVE[0]}"]


def test_a_batch_gives_a_reading_for_each_row_and_no_row_affects_another(cli):
    texts = ["tea at 5pm", "remind me to call Bo", "5pm", "undo", "", "tea at 5pm"]
    rows = [ROW | {"text": text, "label": "ignored"} for text in texts]
    first, question, _, undo, _, last, berlin = readings(batch(cli, *rows, "", ROW | {"tz": None}))

    assert first["reminders"][0]["times"] == last["reminders"][0]["times"] == FIVE
    assert (question["outcome"], question["question"]) == ("ask", "When should I remind you?")
    assert (undo["outcome"], undo["reminders"]) == ("none", [])
    assert berlin["reminders"][0]["times"] == ["2026-03-10T17:00:00+01:00"]


def test_a_batch_says_which_rows_claude_did_not_answer_and_asks_again_for_the_next(cli):
    cli.set(ANTHROPIC_API_KEY=KEY)
    cli.claude.script(Failure(429), TEA, "Set.", "Green or black?")
    outcome = batch(cli, ROW, ROW, ROW)

    found = [(each["outcome"], each["claude_failed"]) for each in readings(outcome)]
    assert found == [("set", True), ("set", False), ("ask", False)]
    assert "no answer to 1 of 3" in outcome.err
    assert [len(request["messages"]) for request in cli.claude.requests] == [1, 1, 3, 1]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{'text': 'tea'}", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ({"message": "tea"}, '"text"'),
        ({"text": 5}, '"text"'),
        (ROW | {"now": "yesterday"}, "yesterday"),
        (ROW | {"now": "9999-12-31T23:59"}, "year"),
        (ROW | {"tz": "Mars/Olympus"}, "Mars/Olympus"),
    ],
    ids=range(7),
)
def test_a_bad_row_is_named_before_any_is_read(cli, row, cause):
    outcome = batch(cli, ROW, row, exits=2)
    assert outcome.out == ""
    assert "rows.jsonl, line 2" in outcome.err
    assert cause in outcome.err


def test_wrong_usage_is_explained(cli):
    assert "TEXT or --batch" in cli("parse", exits=2).err
    assert "ANTHROPIC_API_KEY" in cli("parse", "tea", "--interpreter", "claude", exits=2).err
    assert "gone.jsonl" in cli("parse", "--batch", "gone.jsonl", exits=1).err


def test_the_intent_is_given_even_where_nothing_matches(cli):
    intents = {
        "tea at 5pm": "set",
        "remind me to call Bo": "set",
        "what reminders do I have tomorrow?": "show",
        "/week": "show",
        "change my pills from 8 am to 9 am": "change",
        "add 5 minutes to my timer": "change",
        "check if I have set an alarm for Friday": "show",
        "clear my day on Friday": "cancel",
        "skip the gym on Friday": "cancel",
        "cancel everything": "cancel",
        "snooze 1h": "snooze",
        "took my pills": "done",
        "how are you?": "other",
    }
    found = readings(batch(cli, *(ROW | {"text": text} for text in intents)))
    assert [reading["intent"] for reading in found] == list(intents.values())
