"""Groups, topics and what stays private. Each test starts on Tuesday 10 March 2026 at 14:00."""

import json
from functools import partial

import pytest

from reminderd.store.tables import Turn
from tests.fakes.claude import Reply, call
from tests.fakes.loopback import Refusal
from tests.harness import ADA, BO, GROUP, STRANGER
from tests.lifecycle.reading import record

SAM = STRANGER  # Allowed only as a member of the group.


@pytest.fixture
def ada(bot):
    return partial(bot.say, user=ADA, chat=GROUP)


@pytest.fixture
def sam(bot):
    return partial(bot.say, user=SAM, chat=GROUP, name="Sam")


def test_a_group_opens_when_an_allowed_user_adds_the_bot(bot, telegram, sam):
    telegram.add_bot_to_group(GROUP, by=SAM)
    sam("/remind bins at 8pm")
    assert bot.rows(Turn) == []
    telegram.add_bot_to_group(GROUP, by=ADA)
    (greeting,) = bot.settle()
    assert all(word in greeting.text for word in ("/remind", "reply", "privacy mode"))
    sam("/remind bins at 8pm")
    assert str(SAM) in bot.say("tea at 5pm", SAM).text
    assert bot.due() == [("bins", "2026-03-10 20:00")]


def test_only_commands_mentions_and_replies_are_read(bot, ada, sam):
    receipt = ada("/remind@reminderd_bot us to leave at 8pm")
    for talk in ("remind me to shop at 5pm", "cancel everything", "/remind@other_bot x at 5pm", "/roll"):
        assert sam(talk) is None
    assert len(bot.rows(Turn)) == 1
    sam("@reminderd_bot tea at 5pm")
    sam("remind me to shop at 6pm", reply_to=receipt)
    assert [text for text, _ in bot.due()] == ["leave", "tea", "shop"]


def test_a_reminder_rings_in_its_topic_and_mentions_who_it_is_for(bot, ada):
    assert ada("/remind bins at 8pm", topic=7).topic == 7
    ada("/remind @sam to wash up at 9pm")
    bins, washing = bot.wait(days=1)
    assert (bins.text, bins.topic, bins.entities[0]["user"]["id"]) == ("Ada ⏰ bins", 7, ADA)
    assert (washing.text, washing.topic) == ("@sam ⏰ wash up", None)


def test_a_member_with_no_username_can_be_mentioned(bot, telegram):
    telegram.say("/remind Sam Lee to wash up at 9pm", ADA, GROUP)
    link = {"type": "text_mention", "offset": 8, "length": 7}
    telegram.updates[-1]["message"]["entities"].append(
        link | {"user": {"id": SAM, "is_bot": False, "first_name": "Sam"}}
    )
    bot.settle()
    (ring,) = bot.wait(days=1)
    assert (ring.text, ring.entities[0]["user"]["id"]) == ("Sam Lee ⏰ wash up", SAM)


def test_done_in_one_topic_does_not_tick_anothers_ring(bot, ada):
    ada("/remind bins at 3pm", topic=7)
    ada("/remind invoices at 4pm", topic=8)
    bot.wait(hours=2)
    ada("/done", topic=7)
    assert record(bot) == ["Tue 15:00 done", "Tue 16:00 open"]


def test_remind_in_reply_to_a_message_points_back_to_it(bot, ada, sam):
    sam("who has the ladder? I need it at 5")
    asked = bot.last_said
    ada("/remind tomorrow", reply_to=asked)
    (ring,) = bot.wait(days=1)
    assert (ring.text, ring.reply_to) == ("Ada ⏰ who has the ladder? I need it at 5", asked.message_id)


def test_privately_goes_to_the_private_chat_once_there_is_one(bot, ada, telegram):
    assert "Open a private chat with me" in ada("/remind me privately to buy a gift at 6pm").text
    bot.say("/start")
    ada("/remind me privately to buy a gift at 6pm")
    ada("/list")
    assert [ring.chat for ring in bot.wait(days=1)] == [ADA]
    assert not any("gift" in each.text for each in telegram.messages(GROUP))


def test_any_member_can_answer_or_move_by_name_and_it_can_be_undone(bot, ada, sam):
    ada("/remind bins at 3pm")
    assert sam("/move bins to 4pm").text.startswith("➡️ Moved: bins (Sam)")
    (ring,) = bot.wait(hours=2)
    sam("in 10 min", reply_to=ring)
    assert ring.text.endswith("💤 Snoozed until Tue, Mar 10 at 16:10 (Sam)")
    (ring,) = bot.wait(minutes=10)
    sam("done", reply_to=ring)
    assert ring.text.endswith("✅ Done: Tue, Mar 10 at 16:10 (Sam)")
    assert bot.press(ring, "Undo", user=BO).startswith("Only the person who made that change")
    bot.press(ring, "Undo", user=ADA)
    assert record(bot) == ["Tue 16:00 open"]


def test_only_its_owner_can_cancel_a_group_reminder(bot, ada, sam):
    receipt = ada("/remind bins every day at 8pm")
    for words in ("/cancel 1", "/pause 1", "@reminderd_bot stop the bins after today"):
        assert sam(words).text == "Only Ada, whose reminder it is, can do that.", words
    assert sam("/cancel everything").text == "You have no reminders here."
    assert bot.press(receipt, "Undo", user=SAM).startswith("Only the person")
    assert bot.due() == [("bins", "2026-03-10 20:00")]


def test_a_question_is_answered_only_by_whom_it_was_for(bot, ada):
    question = ada("/remind call the plumber")
    assert bot.press(question, "In 1 hour", user=SAM) == "That question was for someone else."
    assert bot.press(ada("/forget"), "Delete all my data", user=SAM) == "That question was for someone else."
    assert bot.rows() == []


def test_travel_leaves_group_reminders_and_shows_the_group_nothing_private(bot, ada):
    bot.say("secret pills daily at 8pm")
    ada("/remind bins every day at 8pm")
    assert "secret" not in ada("/timezone Los Angeles").text
    assert bot.due() == [("secret pills", "2026-03-10 23:00"), ("bins", "2026-03-10 20:00")]


def test_nothing_private_is_shown_in_a_group(bot, ada, claude, telegram):
    bot.say("secret pills daily at 3pm")
    bot.say("add secret to my shopping list")
    bot.wait(hours=1)
    ada("/remind bins at 8pm")
    for words in (
        "/list",
        "/today",
        "/notes",
        "/show 1",
        "/export",
        "/undo",
        "@reminderd_bot did I take my pills?",
    ):
        ada(words)
    claude.script(Reply("I see nothing."))
    bot.with_claude()
    ada("@reminderd_bot what is in my private chat?")
    shown = [each.file.content.decode() if each.file else each.text for each in telegram.messages(GROUP)]
    assert "secret" not in json.dumps([shown, claude.requests[0]])


def test_altered_button_data_reaches_nothing_of_anyone_elses(bot, ada, telegram):
    bot.say("secret pills daily at 3pm")
    bot.say("add secret to my shopping list")
    bot.wait(hours=1)
    bot.say("secret task")
    targets = ((bot.say("/help", BO), BO), (ada("/help"), SAM), (ada("/help"), ADA))
    altered = (
        *(
            "/show 1",
            "/done 1.1",
            "/skip 1@1773255600",
            "/snooze 1.1 1 h",
            "/cancel 1",
            "/pause 1",
            "/move 1 5pm",
        ),
        *(
            "/undo 1",
            "/when 3 in 1 hour",
            "/pick 3 1",
            "/notes #1",
            "/forget 1",
            f"/done {'9' * 10}.1",
            "tea at 5",
        ),
    )
    for message, user in targets:
        for data in altered:
            toast = bot.press(message, data=data, user=user)
            assert toast and "secret" not in toast, data
    assert not any("secret" in each.text for chat in (BO, GROUP) for each in telegram.messages(chat))
    assert (bot.due(), record(bot)) == ([("secret pills", "2026-03-11 15:00")], ["Tue 15:00 open"])


def test_a_group_that_forbids_photos_still_gets_the_words(bot, telegram):
    bot.say("/remind bins in 1 minute", chat=GROUP, photo=b"\xff\xd8 a bin")
    bot.say("/remind rent in 1 hour", chat=GROUP)
    telegram.fail("sendPhoto", Refusal(400, "Bad Request: not enough rights to send photos to the chat"))
    assert [each.text for each in bot.wait(hours=1)] == ["Ada ⏰ bins", "Ada ⏰ rent"]


def test_only_its_owner_can_stop_a_series_from_repeating(bot, claude):
    bot.say("/remind pills every day at 8pm", chat=GROUP)
    claude.script(call("change_reminder", reminder_id=1, medicine_name="pills", repeat=""), "I could not.")
    bot.with_claude().say("/remind no more of the repeats please", BO, GROUP)
    assert "must confirm" in claude.requests[-1].tool_results[0]["text"]
    assert bot.rows()[0].rule


def test_forget_takes_a_reminders_text_out_of_other_members_turns(bot):
    receipt = bot.say("/remind methadone at 8pm", chat=GROUP)
    assert "methadone" in bot.say("9pm", BO, GROUP, reply_to=receipt).text
    bot.press(bot.say("/forget"), "Delete all my data")
    assert b"methadone" not in bot.database.path.read_bytes()
