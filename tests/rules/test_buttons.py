"""A button's data holds ids, and no reader of English sees it."""

import pytest

from reminderd.readers import reading
from tests.harness import ADA

# Each form that has ever been sent, and what it leaves on the screen. Reminder 1 has just rung.
SENT = {
    "/done 1.2": "Done",
    "/skip 1.2": "Skipped",
    "/snooze 1.2 10 min": "15:10",
    "/snooze 1.2 1 h": "16:00",
    "/snooze 1.2 tomorrow": "Mar 11",
    "/done 1@1773255600": "Mar 12",
    "/skip 1@1773255600": "Mar 12",
    "/mark 1.2 done": "Done",
    "/restored 1.2 skipped": "Skipped",
    "/overdue clear @1773255600": "tea",
    "/overdue tomorrow @1773255600": "Mar 11",
    "/overdue": "tea",
    "/list": "pills",
    "/list 1": "pills",
    "/show 1": "every day",
    "/move 1": "When should it be instead?",
    "/pause 1": "Paused",
    "/cancel 1": "Cancelled",
    "/refill 1": "How many",
    "/undo 1": "tea",
    "/when 3 tomorrow morning": "Mar 11 at 09:00",
    "/todo 3": "stamps",
    "/pick 3 0": "No reminders changed",
    "/notes #1": "no note",
    "/export csv": "",
    "/keepzone": "New_York",
    "/resume 1": "not paused",
    "/care end 1": "link",
}


@pytest.mark.parametrize(("data", "shown"), SENT.items(), ids=SENT)
def test_a_button_works_without_the_reader_of_english(bot, monkeypatch, data, shown):
    bot.say("pills daily at 3pm\ntea at 2:30pm")
    bot.say("/list")
    bot.say("remind me to buy stamps")
    bot.wait("2026-03-10 15:00")
    question = bot.telegram.messages(ADA)[2]
    before = {message.message_id: message.text for message in bot.telegram.messages(ADA)}
    monkeypatch.delattr(reading, "frames")
    toast = bot.press(question, data=data)
    changed = [each.text for each in bot.telegram.messages(ADA) if before.get(each.message_id) != each.text]
    assert (toast or changed) and shown in "\n".join([toast or "", *changed])
    assert "breaking me" not in "\n".join([toast or "", *changed])
