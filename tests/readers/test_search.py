"""Web search in a turn, and briefings."""

import threading
from datetime import timedelta

import pytest

from reminderd.readers.claude import loop
from reminderd.store.tables import Turn, Usage
from tests.fakes.claude import (
    STALL,
    Failure,
    Reply,
    call,
    search,
    search_begun,
    search_error,
    search_result,
    text,
)
from tests.harness import ADA, BO

FIXTURES, GOSSIP = ("https://example.org/fixtures", "Fixtures"), ("https://example.org/gossip", "Gossip")
MATCH = call("set_reminder", content="the match", timestamp="2026-03-14 10:00")
QUESTION = "Do I need an umbrella in Osaka?"
FORECAST = Reply(search("Osaka rain", [FIXTURES]), text("Yes, from noon.", cites=[FIXTURES]))
PLAIN = f"⏰ {QUESTION}\nI could not look this up just now."


@pytest.fixture
def bot(bot):
    return bot.restart(web_search=True)


def briefing(content=QUESTION):
    return call(
        "set_reminder", content=content, timestamp="2026-03-11 07:00", repeat="FREQ=DAILY", look_up=True
    )


def test_search_is_offered_only_when_switched_on_and_within_the_settings(bot, claude):
    claude.respond = "Hello."
    bot.restart(web_search=False).say("good afternoon to you")
    bot.restart(web_search=True, web_search_max_uses=2, web_search_domains=("example.org",)).say("and again")

    off, on = claude.requests
    assert "web_search" not in off.tool_names
    assert on["tools"][-1] == {
        "type": "web_search_20250305",
        "name": "web_search",
        "allowed_callers": ["direct"],
        "max_uses": 2,
        "allowed_domains": ["example.org"],
    }


def test_a_paused_search_is_resumed_and_what_is_cited_is_linked(bot, claude):
    claude.script(
        Reply("Let me look.", search("next match", [FIXTURES, GOSSIP]), stop="pause_turn"),
        MATCH,
        Reply("It starts ", text("on Saturday at 11", cites=[FIXTURES]), "."),
    )
    reply = bot.say("remind me an hour before the next Arsenal match")

    assert claude.requests[1]["messages"][-1]["role"] == "assistant"
    assert reply.text.startswith(
        "It starts on Saturday at 11.\n\n🔗 Fixtures\nhttps://example.org/fixtures\n\n✅"
    )
    assert bot.due() == [("the match", "2026-03-14 10:00")]
    assert [each["name"] for each in bot.rows(Turn)[0].trace] == ["web_search", "set_reminder"]


def test_a_final_call_beside_a_search_lets_the_search_run(bot, claude):
    tea = call("set_reminder", content="tea", timestamp="2026-03-10 17:00", final=True)
    claude.script([search_begun("next match"), tea], [search_result([FIXTURES]), "On Saturday."])
    assert bot.say("Tee um fünf, und wann spielt Arsenal?").text.startswith("On Saturday.\n\n🔗 Fixtures")


def test_sources_are_shown_though_nothing_is_cited(use):
    assert FIXTURES[0] in use(*search("next match", [FIXTURES]), MATCH).text


def test_sources_are_shown_though_claude_fails_after_storing(bot, claude):
    claude.script(Reply(search("next match", [FIXTURES]), MATCH), Failure(400))
    assert FIXTURES[0] in bot.say("remind me an hour before the next Arsenal match").text


def test_a_search_that_pauses_for_ever_is_given_up(bot, claude):
    claude.respond = Reply(search("more"), stop="pause_turn")
    assert "Claude could not help" in bot.say("when is the next Arsenal match").text
    assert len(claude.requests) == loop.ROUNDS


def test_a_search_error_inside_a_good_reply_is_recorded_and_costs_no_search(bot, claude):
    claude.script(Reply("Let me look.", search_error("too_many_requests"), "I could not find out."))
    reply = bot.say("remind me an hour before the next Arsenal match")

    assert reply.text == "I could not find out.\n\nNo reminders changed."
    (traced,) = bot.rows(Turn)[0].trace
    assert (traced["result"], traced["is_error"]) == ("too_many_requests", True)
    assert bot.rows(Usage)[0].searches == 0


def test_searches_count_against_the_budget(bot, claude):
    claude.script(FORECAST)
    bot.restart(user_daily_tokens=100_000).say("will it rain")
    assert "allowance for Claude is spent" in bot.say("and will it snow").text


def test_a_briefing_is_looked_up_when_it_fires_with_no_tool_but_search(bot, claude, use):
    use(briefing())
    claude.script(FORECAST)
    (ring,) = bot.wait(days=1)

    answered = f"⏰ {QUESTION}\n\nYes, from noon.\n\n🔗 Fixtures\nhttps://example.org/fixtures"
    assert ring.text == answered
    assert claude.requests[-1].tool_names == ["web_search"]
    assert "2026-03-11T07:00:00-04:00" in claude.requests[-1].last_user_text
    bot.press(ring, "Done")
    assert ring.text.startswith(answered)


def test_a_briefing_can_change_nothing(bot, claude, use):
    use(briefing())
    claude.script(call("cancel_reminder", reminder_id=1), "No rain.")
    bot.wait(days=1)

    assert claude.requests[-1].tool_results[0]["is_error"]
    assert bot.due() == [(QUESTION, "2026-03-12 07:00")]


@pytest.mark.parametrize("failure", [Failure(429), Reply(stop="refusal"), Reply(), Reply("Ye", STALL)])
def test_the_plain_reminder_goes_out_when_the_look_up_fails(bot, claude, use, failure):
    use(briefing())
    bot.restart(model_timeout=1)
    claude.respond = failure
    assert [ring.text for ring in bot.wait(days=1)] == [PLAIN]


@pytest.mark.parametrize("change", [{"web_search": False}, {"anthropic_api_key": None}])
def test_the_plain_reminder_goes_out_once_search_is_gone(bot, use, change):
    use(briefing())
    assert [ring.text for ring in bot.restart(**change).wait(days=1)] == [PLAIN]


def test_many_briefings_at_one_moment_cannot_outrun_the_budget(bot, claude, use):
    use(*(briefing(f"Rain in town {number}?") for number in range(12)))
    claude.respond = FORECAST
    rings = bot.restart(user_daily_tokens=100_000).wait(days=1)

    assert len([ring for ring in rings if ring.chat == ADA]) == 12
    assert 1 <= sum(each.searches for each in bot.rows(Usage)) <= 3


def test_a_slow_briefing_delays_no_other_reminder(bot, claude, telegram, clock, use, meanwhile):
    use(briefing(), call("set_reminder", content="pills", timestamp="2026-03-11 07:00"))
    bot.say("/remind bins tomorrow at 7am", user=BO)
    release, already = threading.Event(), len(telegram.sent)
    claude.script(lambda request: release.wait(30) and FORECAST)
    bot.jump("2026-03-11 06:59:59")

    def act():
        clock.now += timedelta(seconds=1)
        telegram.wait_for(lambda: len(telegram.sent) == already + 2)
        release.set()
        telegram.wait_for(lambda: len(telegram.sent) == already + 3)

    meanwhile(act)
    *others, last = telegram.sent[already:]
    assert {(each.chat, each.text) for each in others} == {(ADA, "⏰ pills"), (BO, "⏰ bins")}
    assert "Yes, from noon." in last.text
