"""Claude down, slow or too dear: the grammar carries on, and nobody else waits."""

import threading
from datetime import timedelta

import pytest

from reminderd.readers.claude import access
from reminderd.store.tables import Usage
from tests.fakes.claude import KEY, STALL, Failure, Reply, call
from tests.harness import ADA, BO, OWNER, on_both_databases

TEA = [("tea", "2026-03-10 17:00")]
SOON = 0.001
LONG_WAIT = Failure(429, retry_after=3_600)


def alerts(telegram):
    return [each.text for each in telegram.messages(OWNER)]


@pytest.mark.parametrize("status", [429, 500, 503, 529])
def test_a_passing_error_is_tried_once_more(bot, claude, status):
    claude.script(Failure(status, retry_after=SOON), "Hello.")
    assert bot.say("good afternoon to you").text.startswith("Hello.")


@pytest.mark.parametrize(
    "failures",
    [
        [Failure(529, retry_after=SOON)] * 2,
        [Failure(500, retry_after=SOON)] * 2,
        [LONG_WAIT],
        [Failure(429)],
        [Failure(400)],
        [Reply("One mo", Failure(529))],
        [Reply(call("set_reminder", content="coffee", timestamp="2026-03-10 18:00"), Failure(500))],
    ],
)
def test_the_grammar_sets_the_reminder_when_claude_fails(bot, claude, telegram, failures):
    claude.script(*failures)
    assert bot.say("tea at 5pm").text.startswith("✅ Reminder set: tea")
    assert (bot.due(), alerts(telegram)) == (TEA, [])


@pytest.mark.parametrize(("silence", "timeout"), [(1, 11), (3_600, 1)])
def test_a_stalled_stream_is_given_up(bot, claude, monkeypatch, silence, timeout):
    bot.run(bot.engine.claude.load())  # The SDK's import must not use up the time.
    monkeypatch.setattr(access, "SILENCE_SECONDS", silence)
    claude.respond = Reply("One mo", STALL)
    bot.restart(model_timeout=timeout).say("tea at 5pm")
    assert bot.due() == TEA


def test_a_server_that_is_not_the_messages_api_is_an_outage(bot, claude, monkeypatch):
    monkeypatch.setattr(claude, "serve", lambda exchange: exchange.send(200, b"<html>Sign in</html>"))
    bot.say("tea at 5pm")
    assert bot.due() == TEA


def test_what_the_grammar_cannot_read_gets_an_honest_reply_and_keeps_its_text(bot, claude):
    claude.script(LONG_WAIT)
    reply = bot.say("Tee nach der Arbeit")
    assert reply.text.startswith("Claude could not help with that just now")

    bot.press(reply, "In 3 hours")
    assert bot.due() == [("Tee nach der Arbeit", "2026-03-10 17:00")]


def test_the_grammar_takes_the_answer_to_claudes_question_if_claude_has_gone(bot, claude):
    claude.script("When?", LONG_WAIT)
    bot.say("remind me to buy tea")
    bot.say("5pm")
    assert bot.due() == [("buy tea", "2026-03-10 17:00")]


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Failure(401, message=f"bad key {KEY}"), "ANTHROPIC_API_KEY"),
        (Failure(404), "REMINDERD_MODEL"),
        (Failure(402), "billing"),
        (Failure(400, message="Your credit balance is too low"), "billing"),
        (Failure(429, code="enforced_spend_limit_reached"), "billing"),
    ],
)
def test_the_owner_hears_once_of_an_account_problem(bot, claude, telegram, caplog, failure, advice):
    claude.script(failure, failure)
    bot.say("tea at 5pm")
    bot.restart().say("bins at 6pm")

    (alert,) = alerts(telegram)
    assert advice in alert
    assert advice in caplog.text
    assert KEY not in caplog.text + alert
    assert len(bot.due()) == len(claude.requests) == 2


def test_an_account_problem_that_comes_back_is_a_new_incident(bot, claude, telegram):
    claude.script(Failure(402), "Hello.", Failure(402))
    for _ in range(3):
        bot.say("good afternoon to you")
        bot.jump(minutes=10)
    assert len(alerts(telegram)) == 2


def test_an_outage_is_probed_less_and_less_often_until_it_ends(bot, claude):
    def reaches_claude(after):
        already = len(claude.requests)
        bot.jump(seconds=after)
        assert bot.say("good afternoon to you")
        return len(claude.requests) > already

    claude.respond = LONG_WAIT
    assert reaches_claude(after=0)
    for rest in (30, 60, 120, 240, 300, 300):
        assert not reaches_claude(after=rest - 1)
        assert reaches_claude(after=1)
    claude.respond = "Hello."
    assert reaches_claude(after=300)
    assert reaches_claude(after=0)


@pytest.mark.parametrize("failure", [Failure(400), Reply(stop="refusal")])
def test_one_users_bad_request_is_no_outage_for_another(bot, claude, failure):
    claude.script(failure, "Hello.")
    bot.say("something odd")
    assert bot.say("good afternoon to you", user=BO).text.startswith("Hello.")


def costing(tokens, *blocks):
    counts = {"cache_creation_input_tokens": 0, "cache_read_input_tokens": 0, "output_tokens": 1}
    return Reply(*blocks or ["Hello."], usage=counts | {"input_tokens": tokens - 1})


@on_both_databases
def test_tokens_are_recorded_for_each_user_even_when_the_call_fails(bot, claude):
    claude.script(costing(100), costing(20), costing(7, "Hel", Failure()))
    for user in (ADA, ADA, BO):
        bot.say("good afternoon to you", user=user)

    recorded = [
        (each.user_id, each.calls, each.input_tokens + each.output_tokens) for each in bot.rows(Usage)
    ]
    assert recorded == [(ADA, 2, 120), (BO, 1, 7)]


def test_a_users_spent_budget_lasts_the_day_and_stops_nobody_else(bot, claude, telegram):
    claude.respond = costing(1_000)
    bot.with_claude(user_daily_tokens=1_000).say("good afternoon to you")

    assert "allowance for Claude is spent" in bot.restart().say("good afternoon again").text
    assert "Reminder set" in bot.say("tea tomorrow at 5pm").text
    assert len(claude.requests) == 1
    assert bot.say("good afternoon to you", user=BO).text.startswith("Hello.")
    (alert,) = alerts(telegram)
    assert "REMINDERD_USER_DAILY_TOKENS" in alert

    bot.jump("2026-03-10 20:00")  # Midnight in UTC.
    assert bot.say("good evening to you").text.startswith("Hello.")


def test_the_overall_budget_stops_everyone(bot, claude, telegram):
    claude.script(costing(1_000))
    bot.with_claude(daily_tokens=1_000).say("good afternoon to you")

    assert "allowance for Claude is spent" in bot.say("good afternoon to you", user=BO).text
    assert "REMINDERD_DAILY_TOKENS" in alerts(telegram)[0]


def test_a_reminder_rings_with_claude_down(bot, claude, use):
    use(call("set_reminder", content="oven", timestamp="2026-03-10 14:02"))
    claude.respond = Failure(503)

    assert [ring.text for ring in bot.wait(minutes=2)] == ["⏰ oven"]
    assert len(claude.requests) == 2


def test_a_slow_turn_delays_only_the_later_messages_of_its_chat(bot, claude, telegram, clock, meanwhile):
    bot.say("/remind oven in 2 minutes")
    release = threading.Event()
    claude.script(lambda request: release.wait(30) and "At last.", "Hello, Bo.")

    def act():
        telegram.say("think hard about this")
        claude.wait_for(lambda: claude.requests, timeout=30)
        telegram.say("/timezone")
        telegram.say("good afternoon to you", BO)
        clock.now += timedelta(minutes=2)
        telegram.wait_for(lambda: telegram.messages(BO) and len(telegram.messages(ADA)) == 2)
        release.set()
        telegram.wait_for(lambda: len(telegram.messages(ADA)) == 4)

    meanwhile(act)
    _, ring, slow, after = (each.text for each in telegram.messages(ADA))
    assert (ring, slow[:8]) == ("⏰ oven", "At last.")
    assert "America/New_York" in after


def test_a_400_that_repeats_is_quoted_to_the_owner_once(bot, claude, telegram):
    claude.respond = Failure(400, message="This organization is on hold")
    for hour in (5, 6, 7, 8):
        assert "Reminder set" in bot.say(f"tea at {hour}pm").text
        bot.jump(minutes=10)
    (alert,) = alerts(telegram)
    assert "“This organization is on hold”" in alert


def test_unreadable_photos_are_no_account_problem(bot, claude, telegram):
    claude.respond = Failure(400, message="Could not process image")
    for _ in range(3):
        bot.say(photo=b"\xff\xd8 a card")
    assert (len(claude.requests), alerts(telegram)) == (3, [])


def test_claude_carries_on_without_search_if_the_account_refuses_it(bot, claude, telegram):
    refusal = Failure(400, message="Web search is not enabled for this organization")
    claude.respond = lambda request: refusal if "web_search" in request.tool_names else "Hello."
    bot.restart(web_search=True)
    for _ in range(3):
        assert bot.say("good afternoon to you").text.startswith("Hello.")
        bot.jump(minutes=40)

    assert ["look_up" in str(request["tools"]) for request in claude.requests] == [
        True,
        False,
        False,
        True,
        False,
    ]
    (alert,) = alerts(telegram)
    assert "not enabled" in alert


def test_a_key_that_needs_a_workspace_works_once_it_is_set(bot, claude, telegram):
    claude.workspace, claude.respond = "wrkspc_1", "Hello."
    bot.say("tea at 5pm")
    bot.say("tea at 6pm")
    assert "Set ANTHROPIC_WORKSPACE_ID" in alerts(telegram)[0]
    assert bot.restart(anthropic_workspace_id="wrkspc_1").say("good day to you").text.startswith("Hello.")
