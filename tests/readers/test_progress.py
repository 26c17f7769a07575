"""What Telegram shows while Claude works."""

import time

import pytest

from reminderd.channels.telegram import channel
from tests.fakes.claude import Reply, call
from tests.fakes.telegram import HANG, RetryAfter
from tests.harness import ADA, GROUP

TEA = call("set_reminder", content="tea", timestamp="2026-03-10 17:00")


def made(telegram, method):
    return [each.params for each in telegram.calls if each.method == method]


def once(telegram, condition):
    """A reply that Claude holds back until then."""
    return lambda request: telegram.wait_for(condition) and "Set."


@pytest.fixture
def brisk(monkeypatch):
    monkeypatch.setattr(channel, "PROGRESS_SECONDS", 0.02)


def test_a_draft_shows_the_words_and_tools_so_far_and_one_message_replaces_it(bot, claude, telegram, brisk):
    def drafts():
        return [each["text"] for each in made(telegram, "sendMessageDraft")]

    claude.script(["One moment.", TEA], once(telegram, lambda: "One moment.\n🔧 set_reminder…" in drafts()))
    reply = bot.say("the usual, please")

    assert telegram.messages(ADA) == [reply]
    assert reply.text.startswith("Set.")
    assert len(set(drafts())) == len(drafts())


def test_progress_is_throttled(bot, claude, telegram, monkeypatch):
    monkeypatch.setattr(channel, "PROGRESS_SECONDS", 3_600)
    claude.script(Reply("word " * 200, TEA), once(telegram, lambda: made(telegram, "sendChatAction")))
    bot.say("the usual, please")

    assert (len(made(telegram, "sendChatAction")), made(telegram, "sendMessageDraft")) == (1, [])


def test_a_group_sees_only_typing_in_its_topic(bot, claude, telegram, brisk):
    claude.script(TEA, once(telegram, lambda: len(made(telegram, "sendChatAction")) > 1))
    bot.say("@reminderd_bot the usual, please", chat=GROUP, topic=7)

    assert {each["message_thread_id"] for each in made(telegram, "sendChatAction")} == {7}
    assert made(telegram, "sendMessageDraft") == []


@pytest.mark.parametrize("fault", [400, 502, HANG])
def test_a_failure_to_show_progress_does_not_fail_the_turn(bot, claude, telegram, brisk, fault):
    telegram.fail("sendMessageDraft", fault)
    claude.script(TEA, once(telegram, lambda: made(telegram, "sendMessageDraft")))

    assert bot.say("the usual, please").text.startswith("Set.\n\n✅ Reminder set: tea")


@pytest.mark.parametrize("flooded", ["sendMessage", "sendChatAction", "sendMessageDraft"])
def test_no_progress_is_shown_during_a_flood_wait(bot, claude, telegram, brisk, flooded):
    def slowly(request):
        time.sleep(0.2)
        return "Set."

    def shown():
        return len(made(telegram, "sendMessageDraft") + made(telegram, "sendChatAction"))

    telegram.fail(flooded, RetryAfter(120))
    claude.script(
        TEA, once(telegram, lambda: made(telegram, "sendMessageDraft") or flooded == "sendChatAction")
    )
    bot.say("the usual, please")
    before = shown()
    claude.script(call("get_current_datetime"), slowly)
    bot.say("and another thing")

    assert shown() == before
