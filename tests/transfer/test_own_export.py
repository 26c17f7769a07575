import json

import pytest

from reminderd.core import limits
from reminderd.store.tables import Chat, Hole, Medicine, Note, Occurrence, User
from tests.harness import ADA, BO, GROUP, on_both_databases

LINE = {"chat_id": ADA, "text": "tea", "next_at": "2026-03-11T09:00"}


def send(bot, *lines, **details):
    data = "\n".join(map(json.dumps, lines)).encode()
    return bot.say(document=("reminders.jsonl", "application/octet-stream", data), **details)


@on_both_databases
def test_an_export_comes_back_with_its_record_notes_and_settings_and_only_once(bot):
    bot.say("/timezone America/Toronto")
    bot.say("pills every day at 8pm for 3 days")
    bot.say("add milk to my shopping list")
    bot.press(bot.wait("2026-03-10 20:00")[0], "Done")
    export = ("reminders.jsonl", "", bot.say("/export").file.content)
    bot.press(bot.say("/forget"), "Delete all my data")
    question = bot.say(document=export)
    assert "pills: Wed, Mar 11 at 20:00" in question.text and bot.rows() == []
    bot.restart().press(question, "Confirm")
    assert [row.state for row in bot.rows(Occurrence)] == ["done"] and "milk" in bot.rows(Note)[0].text
    assert "Toronto" in bot.say("/timezone").text
    assert not bot.say(document=export).buttons
    assert "2 of 3" in bot.wait("2026-03-11 20:00")[0].text


def test_a_restored_export_can_be_undone(bot):
    question = send(bot, LINE | {"history": [{"due_at": "2026-03-01T09:00Z", "state": "done"}]})
    bot.press(question, "Confirm")
    bot.press(question, "Undo")
    assert bot.rows() == bot.rows(Occurrence) == []


def test_the_limits_that_a_file_restored_can_be_undone(bot):
    bot.say("iron 65mg every day at 8am")
    line = {"type": "medicine", "chat_id": ADA, "user_id": ADA, "name": "iron", "ceiling": {"most": 2}}
    bot.press(question := send(bot, line), "Confirm")
    assert [row.ceiling for row in bot.rows(Medicine)] == [{"most": 2}]
    bot.press(question, "Undo")
    assert [row.ceiling for row in bot.rows(Medicine)] == [None]


@pytest.mark.parametrize(
    "line",
    [
        LINE | {"chat_id": BO},
        LINE | {"chat_id": BO, "user_id": ADA},
        LINE | {"user_id": BO},
        LINE | {"chat_id": GROUP, "user_id": ADA},
        LINE | {"channel": "terminal"},
        LINE | {"origin": {"attachment": {"kind": "document", "id": "folder/file"}}},
        {"type": "user", "user_id": BO, "zone": "Asia/Tokyo"},
        {"type": "user", "user_id": ADA, "allowed": True},
        {"type": "chat", "chat_id": GROUP, "allowed": True},
        {"type": "hold", "chat_id": GROUP, "user_id": ADA, "until": "2030-01-01T00:00Z"},
        {"type": "hole", "start": "2026-03-01T00:00Z", "end": "2026-03-09T00:00Z"},
        {"type": "medicine", "chat_id": ADA, "user_id": BO, "name": "iron"},
        {"type": "note", "chat_id": BO, "path": "/notes/a.md", "content": "x"},
    ],
)
def test_an_export_touches_only_its_senders_data(bot, line):
    bot.press(send(bot, line, LINE | {"text": "mine"}), "Confirm")
    assert [row.text for row in bot.rows()] == ["mine"] and bot.rows(Note) == bot.rows(Hole) == bot.rows(
        Medicine
    ) == []
    assert [(user.id, user.allowed) for user in bot.rows(User)] == [(ADA, None)]
    assert [chat.external_id for chat in bot.rows(Chat)] == [ADA]


def test_the_question_says_what_would_ring_at_once(bot):
    assert "tea: rings at once" in send(bot, LINE | {"next_at": "2026-03-01T09:00"}).text


def test_the_limit_on_reminders_holds_and_a_bad_line_is_named(bot, monkeypatch):
    monkeypatch.setattr(limits, "REMINDERS_PER_USER", 1)
    assert "limit" in send(bot, LINE, LINE | {"text": "more"}).text
    assert "Line 2, next_at" in send(bot, LINE, LINE | {"next_at": "soon"}).text
    assert bot.rows() == []


@pytest.mark.parametrize("label", ["As a calendar", "As a spreadsheet"])
def test_export_offers_other_forms_of_only_ones_own_reminders_which_add_nothing_if_sent_back(bot, label):
    bot.say("prednisone every day at 8am, 40mg for 2 days then 20mg for 2 days")
    bot.say("secret tomorrow at 9am", BO)
    bot.press(bot.say("/export"), label)
    file = bot.telegram.sent[-1].file
    assert b"20mg" in file.content and b"secret" not in file.content
    reply = bot.say(document=(file.name, "", file.content))
    assert "Imported before: 2" in reply.text and not reply.buttons


def test_an_export_with_too_many_lines_is_refused(bot):
    assert "up to 5000 lines" in send(bot, *[LINE] * (limits.IMPORTED_ROWS + 1)).text
