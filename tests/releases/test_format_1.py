"""What the release at commit 2c6939e stored still opens. The files in format_1 were written by it.

They hold a course under way, an open ring, an open question, an unsent ring, a note and a group. The clock
stood at Wednesday 11 March 2026, 06:05 in New York.
"""

import pytest

from tests.harness import ADA, BO, GROUP, at, on_both_databases
from tests.releases.release import Release, old_message

RELEASE = Release("format_1", migration="0001", stopped_at=at("2026-03-11 06:06"))


@pytest.fixture
def upgraded(database_url, tmp_path, telegram, claude, clock):
    RELEASE.restore(database_url, tmp_path)
    with RELEASE.carrying_on(database_url, telegram, claude, clock) as bot:
        yield bot


@on_both_databases
def test_its_database_lists_the_same_reminders(database_url, tmp_path, cli):
    RELEASE.restore(database_url, tmp_path)
    cli.use(database_url)
    RELEASE.expect_the_same_jobs(cli)
    assert [change["change"] for change in cli.job(1)["changes"]] == ["set", "marked done"]


@on_both_databases
def test_its_export_imports_whole(database_url, cli):
    cli.use(database_url)
    cli.now = RELEASE.stopped_at
    assert "5 reminders" in cli("import", RELEASE.files / "export.jsonl").err
    RELEASE.expect_the_same_jobs(cli)
    assert [time["state"] for time in cli("jobs", "history", 1, "--json").json] == ["done", "open"]
    assert '"content": "milk\\n"' in cli("export").out


@on_both_databases
def test_what_was_under_way_carries_on(upgraded):
    (unsent,) = upgraded.settle()
    assert (unsent.chat, unsent.text.splitlines()[0]) == (BO, "⏰ call Mum")
    assert "milk" in upgraded.say("show my shopping list").text
    rings = [(message.chat, message.text) for message in upgraded.wait("2026-03-12 20:00")]
    doses = [text.splitlines()[1].split(",")[0] for chat, text in rings if chat == ADA]
    assert doses == ["3 of 6", "4 of 6", "5 of 6", "6 of 6"]
    assert [ring for ring in rings if ring[0] != ADA] == [(BO, "⏰ pills"), (GROUP, "Bo ⏰ bins")]


@on_both_databases
def test_its_buttons_still_work(upgraded, telegram):
    ring = old_message(telegram, "2 of 6")
    assert upgraded.press(ring, "Done").startswith("✅ Done")
    assert list(ring.buttons) == ["Undo"]
    upgraded.press(old_message(telegram, "dentist"), "Undo")
    assert "dentist" not in dict(upgraded.due())


@on_both_databases
def test_its_open_question_says_that_it_has_expired(upgraded, telegram):
    question, before = old_message(telegram, "Which do you mean?"), upgraded.due()
    assert upgraded.press(question, next(iter(question.buttons))) == "That question is no longer open."
    assert [text for text, _ in upgraded.due()] == [text for text, _ in before if text != "call Mum"]
