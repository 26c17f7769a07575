"""The tool loop, and what each request holds."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from reminderd.readers.claude import loop, plan_tools
from reminderd.store.tables import Turn
from tests.fakes.claude import Failure, Reply, call, raw_call
from tests.harness import BO

TEA = call("set_reminder", content="tea", timestamp="2026-03-10 17:00")
UNCHANGED = "No reminders changed."


def test_the_calls_of_one_reply_are_answered_in_one_message(bot, claude, use):
    reply = use(TEA, call("set_reminder", content="bins", timestamp="2026-03-11T08:00"))

    *_, asked, answered = claude.requests[1]["messages"]
    ids = [block["id"] for block in asked["content"] if block["type"] == "tool_use"]
    assert [block["tool_use_id"] for block in answered["content"]] == ids
    assert bot.due() == [("tea", "2026-03-10 17:00"), ("bins", "2026-03-11 08:00")]
    assert reply.text.count("Reminder set") == 2


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (call("set_reminder", content="tea", timestamp="2023-03-10 14:03"), "it is now Tue, Mar 10"),
        (call("set_reminder", content="tea", timestamp="five o'clock"), "Write it like"),
        (call("set_reminder", content="tea"), "timestamp"),
        (call("set_reminder", content=" ", timestamp="2026-03-10 17:00"), "needs some text"),
        (call("set_reminder", content="tea", timestamp="2026-03-10 17:00", chat_id=BO), "chat_id"),
        (call("set_reminder", content="tea", timestamp="2026-03-14 10:00", weekday="Friday"), "a Saturday"),
        (call("set_reminder", content="tea", timestamp="2026-03-10 17:00", timezone="Mars"), "Mars"),
        (call("set_reminder", content="x", timestamp="2026-07-01T09:00+00:00", timezone="London"), "offset"),
        (call("set_reminder", content="x", timestamp="2026-03-11 09:00", repeat="FREQ=SECONDLY"), "minute"),
        (call("set_reminder", content="tea", timestamp="2026-03-10 17:00", nag_minutes=10**30), "range"),
        (call("set_reminder", content="rain?", timestamp="2026-03-11 07:00", look_up=True), "switched off"),
        (call("get_current_datetime", date_format=""), "strftime"),
        (call("add_duration_to_datetime", datetime_str="2026-03-10", duration=1, unit="eons"), "'weeks'"),
        (call("cancel_reminder", reminder_id=10**30), "no reminder"),
        (call("make_tea"), "no tool called make_tea"),
        (raw_call("set_reminder", '{"content": "tea", "timestamp": "2026-03-10 17:00", "rep'), "cut off"),
        (raw_call("set_reminder", '{"content": "\\ud800", "timestamp": "2026-03-10 17:00"}'), "valid JSON"),
        (raw_call("set_reminder", '["tea"]'), "valid JSON"),
    ],
)
def test_a_bad_call_stores_nothing_and_claude_can_recover(bot, claude, mistake, advice):
    claude.script(mistake, TEA, "Set.")
    bot.say("the usual, please")

    (result,) = claude.requests[1].tool_results
    assert result["is_error"]
    assert advice in result["text"]
    assert bot.due() == [("tea", "2026-03-10 17:00")]


def test_a_bug_in_a_tool_is_logged_and_neither_shown_nor_half_done(bot, use, monkeypatch, caplog):
    monkeypatch.setattr(plan_tools, "medicine_lines", lambda *_: {}["private detail"])
    reply = use(TEA)

    assert reply.errors == ["The tool failed, and changed nothing. Tell the user."]
    assert "private detail" in caplog.text
    assert (reply.text, bot.rows()) == (f"Fine.\n\n{UNCHANGED}", [])


@pytest.mark.parametrize("stop", ["max_tokens", "schema_enforcement_failed"])
def test_a_call_in_a_reply_that_was_cut_short_is_not_run_though_it_looks_whole(bot, claude, stop):
    claude.script(Reply(TEA, stop=stop), "I gave up.")
    bot.say("the usual, please")

    assert claude.requests[1].tool_results[0]["text"] == loop.CUT_OFF
    assert bot.rows() == []


@pytest.mark.parametrize("stop", ["end_turn", "stop_sequence"])
def test_a_finished_reply_is_passed_on(bot, claude, stop):
    claude.script(Reply("Good day <b>& *all*", stop=stop))
    assert bot.say("good afternoon to you").text == f"Good day <b>& *all*\n\n{UNCHANGED}"


@pytest.mark.parametrize(
    "stop", ["refusal", "max_tokens", "model_context_window_exceeded", "tool_use", "a_future_reason"]
)
def test_an_unfinished_reply_is_dropped_and_the_grammar_reads_the_message(bot, claude, stop):
    claude.script(Reply("I have already", stop=stop))
    reply = bot.say("tea at 5pm")

    assert "I have already" not in reply.text
    assert bot.due() == [("tea", "2026-03-10 17:00")]


def test_a_call_in_a_refused_reply_is_not_run(bot, claude):
    claude.script(Reply(TEA, stop="refusal"))
    assert "Claude could not help" in bot.say("the usual, please").text
    assert bot.rows() == []


def test_a_reply_with_no_words_still_gets_its_receipt(bot, claude):
    claude.script(Reply(" ", TEA), Reply(thinking=False))
    assert bot.say("the usual, please").text.startswith("✅ Reminder set: tea")


def test_a_turn_ends_after_ten_rounds(bot, claude):
    claude.respond = call("get_current_datetime")
    bot.say("tea at 5pm")

    assert len(claude.requests) == 10
    assert bot.due() == [("tea", "2026-03-10 17:00")]


def test_the_prompt_and_tools_are_the_same_bytes_for_everyone_and_are_cached(bot, claude):
    claude.respond = "Hello."
    bot.say("good afternoon to you")
    bot.say("/timezone Tokyo", user=BO)
    bot.restart().jump(days=3)
    bot.say("こんにちは", user=BO, language="ja")

    first, second = claude.requests
    assert json.dumps([first["system"], first["tools"]]) == json.dumps([second["system"], second["tools"]])
    assert first["system"][-1]["cache_control"] == {"type": "ephemeral"}
    assert "2026-03-10T14:00:00-04:00 (Tuesday, America/New_York)" in first.last_user_text
    assert "2026-03-14T03:00:00+09:00 (Saturday, Asia/Tokyo)" in second.last_user_text
    assert first.keys() == {"model", "max_tokens", "stream", "system", "tools", "messages"}


def test_each_tool_is_described_streams_its_input_and_takes_no_user_or_chat(claude, use):
    use(TEA)
    for tool in (each for each in claude.requests[0]["tools"] if "input_schema" in each):
        parameters = tool["input_schema"]["properties"]
        assert tool["description"]
        assert tool["eager_input_streaming"]
        assert all("type" in parameter for parameter in parameters.values())
        assert not [name for name in parameters if name.startswith(("user", "chat", "scope"))]


def test_a_question_can_be_answered_after_a_restart(bot, claude):
    claude.script("Which day?", call("set_reminder", content="vet", timestamp="2026-03-13 09:00"), "Set.")
    bot.say("remind me about the vet")
    bot.restart().say("Friday")

    request, question, answer = claude.requests[1]["messages"]
    assert request["content"].endswith("remind me about the vet")
    assert question == {"role": "assistant", "content": f"Which day?\n\n{UNCHANGED}"}
    assert answer["content"][0]["text"].endswith("Friday")
    assert bot.due() == [("vet", "2026-03-13 09:00")]


def test_history_holds_ten_turns_and_one_day(bot, claude):
    claude.respond = "Noted."
    for number in range(12):
        bot.say(f"thought {'x' * number}")
    assert len(claude.requests[-1]["messages"]) == 21

    bot.jump(hours=25)
    bot.say("a new thought")
    assert len(claude.requests[-1]["messages"]) == 1


def test_now_is_when_the_message_was_sent(bot, clock, use):
    sent_at = clock.now
    bot.jump(hours=2)
    reply = use(call("get_current_datetime", date_format="%H:%M"), sent_at=sent_at)
    assert reply.results[0]["text"].endswith("Formatted: 14:00")


def test_claude_is_told_what_has_just_rung_and_what_a_message_replies_to(bot, claude, use):
    use(TEA)
    (ring,) = bot.wait(hours=4)
    claude.script("The tea.")
    bot.say("what did you just send me?", reply_to=ring)

    told = claude.requests[-1].last_user_text
    assert 'It replies to: Reminder 1 "tea" due 2026-03-10T17:00:00-04:00' in told
    assert "not marked done; sent 2026-03-10T17:00:00-04:00" in told


def test_a_claim_to_have_stopped_a_reminder_is_contradicted(bot, claude, use):
    use(call("set_reminder", content="water", timestamp="2026-03-10 15:00", repeat="FREQ=HOURLY"))
    bot.wait(hours=1)
    claude.script("ok")

    assert bot.say("stop that").text == f"ok\n\n{UNCHANGED}"


def test_a_turn_that_cancels_what_it_set_leaves_nothing_to_ring(bot, use):
    reply = use(TEA, call("cancel_reminder", reminder_id=1))
    assert "Reminder set" not in reply.text
    assert bot.wait(days=1) == []


def test_asking_for_reassurance_makes_no_second_copy(bot, use):
    use(TEA)
    reply = use(call("list_reminders"), TEA, saying="you'll remind me, right?")

    assert "next 2026-03-10T17:00:00-04:00" in reply.results[0]["text"]
    assert "already set" in reply.errors[0]
    assert (reply.text, len(bot.rows())) == (f"Fine.\n\n{UNCHANGED}", 1)


def test_the_receipt_comes_though_claude_fails_after_storing(bot, claude):
    claude.script(TEA, Failure(400))
    reply = bot.say("tea at 5pm")

    assert "Claude stopped before it had finished" in reply.text
    assert "✅ Reminder set: tea" in reply.text
    assert [ring.text for ring in bot.wait(days=1)] == ["⏰ tea"]


def test_a_turn_that_breaks_between_calls_is_read_again_with_one_effect(bot, claude, monkeypatch):
    def break_once(response):
        monkeypatch.undo()
        raise RuntimeError

    monkeypatch.setattr(loop, "_closing_words", break_once)
    claude.script(TEA, "Set.", TEA, "Set.")
    bot.say("the usual, please")

    assert bot.due() == [("tea", "2026-03-10 17:00")]
    assert [each["name"] for each in bot.rows(Turn)[0].trace] == ["set_reminder"]


def test_an_edited_message_leaves_one_reminder(bot, claude, use):
    use(TEA, saying="tea at 5pm")
    claude.script(call("set_reminder", content="tea", timestamp="2026-03-10 18:00"), "Moved.")
    bot.edit(bot.last_said, "tea at 6pm")

    assert "This is an edit" in claude.requests[2].last_user_text
    assert bot.due() == [("tea", "2026-03-10 18:00")]


def test_commands_and_buttons_never_reach_claude(bot, claude):
    bot.say("/remind tea at 5pm")
    (ring,) = bot.wait(hours=3)
    bot.press(ring, "10 min")
    bot.wait(minutes=10)
    for message in ("done", "/list", "/today", "/notes", "/undo", "/help"):
        assert bot.say(message)
    assert claude.requests == []


def test_offline_first_asks_claude_only_where_the_grammar_abstains(bot, claude, use):
    bot.with_claude(interpreter="offline-first").say("bins tomorrow at 8am")
    assert claude.requests == []

    use(TEA, saying="Tee um fünf")
    assert bot.due() == [("bins", "2026-03-11 08:00"), ("tea", "2026-03-10 17:00")]


def test_loading_the_sdk_takes_none_of_the_models_time(monkeypatch):
    now = [0.0]

    async def load():
        now[0] += 40

    monkeypatch.setattr(
        loop, "asyncio", SimpleNamespace(get_running_loop=lambda: SimpleNamespace(time=lambda: now[0]))
    )
    claude = SimpleNamespace(load=load, settings=SimpleNamespace(model_timeout=25))
    assert asyncio.run(loop.deadline(claude)) == 65
