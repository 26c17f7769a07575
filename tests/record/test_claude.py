"""Claude's two tools. Its replies are scripted, and say nothing about the real model."""

import json

import pytest

from reminderd.assistant.claude import toolbox
from tests.fakes.claude import call
from tests.record.people import record


@pytest.fixture
def use(bot, claude):
    """Has Claude answer someone's message with some final calls, and returns the bot's reply."""

    def use(person, *calls, saying="please see to that", **details):
        bot.with_claude(model_timeout=120)
        claude.script([call(name, **arguments, final=True) for name, arguments in calls], "No.")
        reply = person.say(saying, **details)
        claude.queue.clear()
        return reply

    return use


def medicine(action, reminder_id=1, **arguments):
    return "medicine", {"action": action, "reminder_id": reminder_id, **arguments}


def test_the_two_tools_take_about_600_tokens():
    own = [tool for tool in toolbox.definitions(False) if tool["name"] in ("medicine", "carer")]
    assert len(own) == 2 and len(json.dumps(own, separators=(",", ":"))) / 3.5 <= 600


def test_claude_records_and_corrects_a_dose_with_no_offer_of_a_reminder(bot, ada, use):
    ada.say("pills every day at 8pm")
    ada.wait("03-11 21:00")
    reply = use(ada, medicine("done", at="2026-03-11T20:15", amount="half"), saying="swallowed one at 8:15")
    assert list(reply.buttons) == ["Undo"]
    use(ada, medicine("skipped", due="2026-03-10T20:00"))
    assert record(bot) == ["10 20:00 skipped", "11 20:00 done 11 20:15 ½"]


def test_claude_keeps_a_log_and_a_stock_and_sends_a_report(bot, ada, use, charts):
    log = medicine("as_needed", 0, content="ibuprofen", gap_hours=6)
    reply = use(ada, log, medicine("count", 0, amount="20"), saying="ibuprofen every 6 hours at most")
    assert "never rings" in reply.text and not any("instead" in label for label in reply.buttons)
    ada.wait("03-10 15:00")
    assert "not before 21:00" in use(ada, medicine("done")).text
    assert "19 left" in use(ada, medicine("status")).text
    use(ada, medicine("report", 0))
    assert [message.file.name for message in ada.inbox if message.file] == ["doses.csv", "doses.png"]


def test_claude_reaches_a_linked_person_and_only_what_they_share(bot, ada, bo, use, claude):
    ada.say("secret diary every day at 7am")
    bo.say("/timezone Berlin")
    setting = {"content": "insulin", "timestamp": "2026-03-10T20:00", "repeat": "FREQ=DAILY"}
    reply = use(ada, ("set_reminder", setting), ("carer", {"action": "alert", "name": "Bo"}))
    assert "tell Bo if it has no answer" in reply.text
    use(bo, ("carer", setting | {"action": "remind", "name": "Ada", "content": "drops"}))
    assert ("drops", "2026-03-10 20:00") in bot.due()
    asked = len(claude.requests)
    use(bo, ("carer", {"action": "show", "name": "Ada"}), medicine("history"))
    assert "insulin" in bo.last.text and "secret" not in json.dumps(claude.requests[asked:]) + bo.last.text


def test_a_forward_cannot_share_a_reminder_without_the_user_s_word(ada, bo, use):
    ada.say("secret diary every day at 7am")
    reply = use(ada, ("carer", {"action": "share", "name": "Bo", "reminder_id": 1}), forwarded=True)
    assert "Confirm" in reply.buttons and "secret" not in bo.last.text


def test_a_moved_dose_can_be_marked_by_its_new_time(bot, ada, use):
    ada.say("pills every day at 8pm")
    ada.say("move today's pills to 11pm")
    ada.wait("03-10 22:30")
    use(ada, medicine("done", due="2026-03-10T23:00", amount="half"))
    assert record(bot) == ["10 20:00 done 10 22:30 ½"]
