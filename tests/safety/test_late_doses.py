"""A dose that was held up never rings just before the next."""

import pytest

from tests.durability.mishaps import running, texts, tick, until
from tests.durability.test_host_faults import full
from tests.harness import ADA, BO, at, on_both_databases
from tests.record.people import record


def rings(messages):
    return [message.text for message in messages if "10 min" in message.buttons]


def down(bot, telegram):
    return bot.restart().jump("2026-03-11 19:55")


def telegram_down(bot, telegram):
    telegram.fail("sendMessage", 502)
    bot.wait("2026-03-10 20:00")
    return bot.wait("2026-03-11 19:55")


def blocked(bot, telegram):
    telegram.block(ADA, notify=True)
    bot.wait("2026-03-11 19:55")
    telegram.unblock(ADA, notify=True)
    return bot.settle()


def held(bot, telegram):
    bot.say("/hold until tomorrow at 7:55pm")
    return bot.wait("2026-03-11 19:55")


@pytest.mark.parametrize("mishap", [down, telegram_down, blocked, held])
def test_a_dose_that_is_near_the_next_gets_a_notice_and_no_ring(bot, telegram, mishap):
    bot.say("warfarin 5mg every day at 8pm")
    (notice,) = [message for message in mishap(bot, telegram) if message.chat == ADA]
    assert "Tue, Mar 10 at 20:00" in notice.text and "Wed, Mar 11 at 20:00" in notice.text
    assert list(notice.buttons) == ["Taken on time", "Taken just now", "Skipped"]
    assert rings(bot.wait(minutes=5)) == ["⏰ warfarin 5mg"]


@on_both_databases
@pytest.mark.parametrize(("back", "ring_count"), [("08:00", 1), ("08:01", 0)])
def test_it_rings_for_as_long_as_the_next_is_half_a_gap_away(bot, back, ring_count):
    bot.say("warfarin 5mg every day at 8pm")
    assert len(rings(bot.restart().jump(f"2026-03-11 {back}"))) == ring_count


@pytest.mark.parametrize(
    ("button", "marked", "warns"),
    [
        ("Taken on time", "10 20:00 done 10 20:00", False),
        ("Taken just now", "10 20:00 done 11 19:55", True),
        ("Skipped", "10 20:00 skipped", False),
    ],
)
def test_the_notice_puts_the_dose_on_record(bot, telegram, button, marked, warns):
    bot.say("warfarin 5mg every day at 8pm")
    (notice,) = [message for message in down(bot, telegram) if message.chat == ADA]
    bot.press(notice, button)
    assert record(bot) == [marked] and "Undo" in notice.buttons
    (ring,) = rings(bot.wait(minutes=5))
    assert ("last taken 5 minutes ago" in ring) == warns


def test_the_notice_says_how_many_earlier_times_were_missed(bot):
    bot.say("warfarin 5mg every day at 8pm")
    (notice,) = texts(bot.restart().jump("2026-03-13 19:55"))
    assert "It does not ring now" in notice and notice.endswith("2 earlier times were missed.")


def test_a_taper_does_not_ring_two_amounts_minutes_apart(bot):
    bot.say("prednisolone at 8am, 40mg for 1 day then 20mg for 3 days")
    (notice,) = texts(bot.restart().jump("2026-03-12 07:50"))
    assert "40mg" in notice
    assert [ring.splitlines()[0] for ring in rings(bot.wait(minutes=10))] == ["⏰ prednisolone 20mg"]


def test_the_last_dose_of_a_course_rings_however_late(bot):
    bot.say("amoxicillin every day at 8pm for 1 day")
    assert len(rings(bot.restart().jump("2026-03-11 19:55"))) == 1


def test_a_nag_that_was_held_up_does_not_come_just_before_the_next_dose(bot, telegram):
    bot.say("warfarin 5mg every day at 8pm, nag me")
    bot.wait("2026-03-10 20:00")
    assert rings(down(bot, telegram)) == []


def test_a_snooze_begins_the_nags_anew(bot):
    bot.say("warfarin 5mg every day at 8pm, nag me")
    *_, last = bot.wait("2026-03-10 23:00")
    assert "last time I will ask" in last.text
    bot.press(last, "10 min")
    assert sum("Still not done" in text for text in rings(bot.wait(hours=3))) == 6


def test_a_ring_names_an_unmarked_dose_that_rang_shortly_before(bot):
    bot.say("warfarin 5mg every day at 8pm")
    bot.wait("2026-03-10 20:00")
    bot.say("snooze until tomorrow at 7pm")
    snoozed, following = rings(bot.wait("2026-03-11 20:00"))
    assert snoozed == "⏰ warfarin 5mg"
    assert "The one due Tue, Mar 10 at 20:00 rang only 60 minutes ago, and is not marked." in following


def test_what_was_said_during_downtime_is_read_before_anything_late_is_sent(bot, telegram, ada, bo):
    ada.say("warfarin 5mg every day at 8pm, tell Bo if I miss it")
    bot.clock.now = at("2026-03-10 20:05")
    telegram.say("took my warfarin")
    bot.clock.now, known = at("2026-03-10 22:00"), len(telegram.sent)
    bot.restart().engine.unread.are_fetched = False  # As at the daemon's start.
    bot.run(bot.loops.settle())
    assert texts(telegram.sent[known:]) == texts(telegram.sent[known:], BO) == []
    bot.settle()
    assert rings(telegram.sent) == [] and record(bot) == ["10 20:00 done 10 20:05"]
    assert not any("not answered" in text for text in texts(telegram.sent, BO))


def test_a_late_ring_does_not_wait_for_polling_that_fails(bot):
    bot.say("warfarin 5mg every day at 8pm")
    bot.restart().engine.unread.are_fetched = False
    assert rings(bot.jump("2026-03-10 22:00")) == []
    bot.engine.unread.note_poll(is_answered=False)
    assert len(rings(tick(bot, 30))) == 1


def test_a_press_counts_from_when_it_arrived_though_the_disk_was_full(bot, telegram, monkeypatch):
    monkeypatch.setattr("reminderd.store.database.RETRY_SECONDS", 0.01)
    bot.say("warfarin 5mg every day at 8pm")
    (ring,) = bot.wait("2026-03-10 20:00")
    telegram.press(ring, "Done")
    telegram.say("x" * 4000)  # It needs a new page.
    with running(bot, bot.poller.run(lambda: None)):
        with full(bot):
            until(bot, lambda: bot.database.failed_at)
            bot.clock.now = at("2026-03-11 09:30")
        until(bot, lambda: not telegram.updates)
    bot.settle()
    assert record(bot) == ["10 20:00 done 10 20:00"]


@pytest.mark.parametrize(("back", "is_whole"), [("2026-03-11 13:00", True), ("2026-03-12 15:00", False)])
def test_downtime_longer_than_telegram_keeps_messages_is_a_hole(bot, back, is_whole):
    bot.say("sumatriptan 50mg as needed, at most every 3 days")
    bot.say("12 sumatriptan left")
    bot.jump(back)
    assert ("allow another now" in bot.say("when can I take sumatriptan again?").text) == is_whole
    assert ("may be missing" in bot.say("/stock").text) != is_whole
