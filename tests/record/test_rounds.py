"""Medicines that are due in the same minute share one ring, one nag and one alert."""

import pytest

from reminderd.core import doses, limits
from reminderd.store import people, reminders
from reminderd.store.tables import Occurrence, Outgoing
from tests.durability.mishaps import plant, sql
from tests.harness import ADA, BO, GROUP, NEW_YORK, at, on_both_databases

THREE = ("ramipril 5mg", "amlodipine 10mg with food", "aspirin 75mg")
NAMES = [words.split()[0] for words in THREE]


@pytest.fixture
def three(ada):
    for words in THREE:
        ada.say(f"{words} every day at 8pm")


@pytest.fixture
def ring(ada, three):
    (message,) = ada.wait("03-10 20:00")
    return message


@pytest.fixture
def watched(ada, bo, three):
    """Bo is told of the first two medicines, and knows nothing of the aspirin."""
    for name in NAMES[:2]:
        ada.say(f"tell Bo if I miss my {name}")


def marked(bot, mark="done"):
    """The doses with a mark, as their name, day and hour."""
    rows = sorted(bot.rows(Occurrence), key=lambda row: (row.due_at, row.reminder_id))
    return [
        f"{doses.label_of(row).split()[0]} {row.due_at.astimezone(NEW_YORK):%d %H}"
        for row in rows
        if row.state == mark
    ]


def named(message):
    return [name for name in NAMES if name in f"{message.text} {list(message.buttons)}"]


@on_both_databases
def test_they_ring_in_one_message_and_take_one_tap(bot, ada, ring):
    assert ring.text == "⏰ 3 medicines\n💊 ramipril 5mg\n💊 amlodipine 10mg with food\n💊 aspirin 75mg"
    assert list(ring.buttons) == ["All taken", *NAMES, "10 min", "1 h", "Skip all"]
    assert [row.kind for row in bot.rows(Outgoing) if row.kind != "say"] == ["ring"]
    ada.press(ring, "All taken")
    assert marked(bot) == ["ramipril 10 20", "amlodipine 10 20", "aspirin 10 20"]
    assert ring.text.endswith("✅ aspirin 75mg\n\n✅ Done: Tue, Mar 10 at 20:00")
    assert list(ring.buttons) == ["Undo"] and ada.last is ring
    ada.press(ring, "Undo")
    assert (
        marked(bot) == [] and list(ring.buttons)[:4] == ["All taken", *NAMES] and "Undo" not in ring.buttons
    )


def test_a_chore_and_another_minute_ring_apart(ada, three):
    ada.say("put the bins out every day at 8pm")
    ada.say("simvastatin 20mg every day at 8:01pm")
    headings = [message.text.splitlines()[0] for message in ada.wait("03-10 20:01")]
    assert headings == ["⏰ 3 medicines", "⏰ put the bins out", "⏰ simvastatin 20mg"]


def test_a_dose_that_is_due_later_in_the_minute_joins_them(bot, ada, three):
    plant(bot, "zinc 25mg", hours=6, seconds=40)
    (ring,) = ada.wait("03-10 20:02")
    assert ring.text.startswith("⏰ 4 medicines") and "late" not in ring.text


def test_each_member_of_a_group_has_their_own_ring(bot):
    for user, words in ((ADA, THREE[0]), (BO, THREE[1]), (ADA, THREE[2])):
        bot.say(f"/remind {words} every day at 8pm", user, GROUP)
    assert list(map(named, bot.wait("2026-03-10 20:00"))) == [["ramipril", "aspirin"], ["amlodipine"]]


def test_a_medicines_own_button_marks_that_one_and_a_snooze_covers_the_rest(bot, ada, ring):
    ada.press(ring, "amlodipine")
    assert marked(bot) == ["amlodipine 10 20"]
    assert "💊 ramipril 5mg\n✅ amlodipine 10mg with food\n     ✅ Done: Tue, Mar 10 at 20:00" in ring.text
    assert list(ring.buttons) == [
        "All taken",
        "ramipril",
        "aspirin",
        "10 min",
        "1 h",
        "Skip the rest",
        "Undo",
    ]
    ada.press(ring, "10 min")
    (again,) = ada.wait("03-10 20:30")
    assert named(again) == ["ramipril", "aspirin"] and "late" not in again.text


def test_two_strengths_of_one_medicine_have_buttons_that_tell_them_apart(ada):
    ada.say("warfarin 5mg every day at 8pm")
    ada.press(ada.say("warfarin 1mg every day at 8pm"), "Add another")
    (ring,) = ada.wait("03-10 20:00")
    assert list(ring.buttons)[1:3] == ["warfarin 5mg", "warfarin 1mg"]


def test_an_old_all_taken_leaves_a_skip_and_what_it_did_not_show(bot, ada, ring):
    old = ring.buttons["All taken"]
    ada.say("skip the aspirin")
    ada.say("zinc 25mg every day at 8pm")
    ada.wait("03-11 20:00")
    bot.press(ring, data=old)
    assert (marked(bot), marked(bot, "skipped")) == (
        ["ramipril 10 20", "amlodipine 10 20"],
        ["aspirin 10 20"],
    )
    assert bot.press(ring, data=old) == "Nothing in that message is left to answer."


def test_all_taken_works_only_for_its_own_message_and_chat(bot, ada, ring):
    command = ring.buttons["All taken"]
    assert "no longer on record" in bot.say(command, BO).text
    assert "no longer on record" in ada.say(command.replace("@17", "@16")).text
    assert marked(bot) == []


def test_a_nag_asks_about_what_is_left_and_the_ring_keeps_the_others(bot, ada, three):
    for name in NAMES[1:]:
        ada.say(f"nag me about the {name} every 10 minutes")
    ring, nag = ada.wait("03-10 20:10")
    assert named(nag) == ["amlodipine", "aspirin"] and nag.text.count("Still not done") == 1
    assert ring.text == "⏰ ramipril 5mg" and "Done" in ring.buttons
    ada.press(nag, "aspirin")
    (last,) = ada.wait("03-10 20:20")
    assert named(last) == ["amlodipine"] and named(nag) == ["aspirin"]


def test_after_downtime_each_time_of_day_rings_late_in_one_message(bot, ada, three):
    ada.say("zinc 25mg every day at 9pm")
    evening, night = (each for each in bot.jump("2026-03-10 22:00") if each.chat == ADA)
    assert named(evening) == NAMES and evening.text.count("This is late") == 1
    assert night.text.startswith("⏰ zinc")


def test_doses_too_near_their_next_get_one_notice(bot, ada, three):
    (notice,) = (each for each in bot.jump("2026-03-11 19:00") if each.chat == ADA)
    assert "could not remind you in time" in notice.text and named(notice) == NAMES
    ada.press(notice, "All taken on time")
    assert [doses.taken_at(row) == row.due_at for row in bot.rows(Occurrence)] == [True] * 3


def test_a_round_too_long_for_one_message_has_several_that_are_each_whole(bot, ada):
    plant(bot, *(f"drug{n} 5mg " + "with plenty of water " * (60 if n < 4 else 0) for n in range(40)))
    rings = bot.wait(minutes=1)
    shown = [line.split()[1] for ring in rings for line in ring.text.splitlines()[1:]]
    assert sorted(shown) == sorted(f"drug{n}" for n in range(40)) and len(rings) < 6
    for count, ring in enumerate(rings, 1):
        ada.press(ring, "All taken")
        assert limits.length(ring.text) <= limits.MESSAGE_LENGTH
        assert len(marked(bot)) == sum(each.text.count("✅ drug") for each in rings[:count])
    assert len(marked(bot)) == 40


def test_a_damaged_reminder_does_not_split_or_silence_the_others(bot, ada, three):
    sql(bot, "UPDATE reminders SET rule = 'FREQ=NEVER' WHERE id = 1")
    (ring,) = ada.wait("03-10 20:00")
    assert named(ring) == NAMES[1:]


def test_a_carer_gets_one_alert_of_what_is_shared_and_one_notice_once_it_is_taken(ada, bo, watched):
    (ring,) = ada.wait("03-10 20:00")
    (alert,) = bo.wait("03-10 21:30")
    assert alert.text.startswith("⚠️ Ada has not answered these, due 20:00:") and named(alert) == NAMES[:2]
    ada.press(ring, "All taken")
    assert bo.inbox[-2] is alert and "has now taken these" in bo.last.text and named(bo.last) == NAMES[:2]


def test_a_carer_marks_only_what_the_alert_showed_and_the_patient_is_told_once(bot, ada, bo, watched):
    (ring,) = ada.wait("03-10 20:00")
    (alert,) = bo.wait("03-10 21:30")
    bo.press(alert, "All taken")
    assert marked(bot) == ["ramipril 10 20", "amlodipine 10 20"] and named(alert) == NAMES[:2]
    assert ada.inbox[-2] is ring and named(ada.last) == NAMES[:2]
    assert list(ring.buttons)[:2] == ["All taken", "aspirin"]
    bo.press(alert, "Undo")
    bo.press(alert, "ramipril")
    assert marked(bot) == ["ramipril 10 20"] and list(alert.buttons)[:2] == ["All taken", "amlodipine"]


def test_an_alerts_buttons_lose_what_is_no_longer_shared(bot, ada, bo, watched):
    (alert,) = bo.wait("03-10 21:30")
    ada.say("stop telling Bo about the ramipril")
    bo.press(alert, "All taken")
    assert marked(bot) == ["amlodipine 10 20"] and named(alert) == ["amlodipine"]


@pytest.mark.parametrize("replies", [True, False])
@pytest.mark.parametrize(("words", "state"), [("done", "done"), ("10 min", "waiting"), ("skip", "skipped")])
def test_a_bare_word_answers_all_that_is_left(bot, ada, ring, words, state, replies):
    ada.press(ring, "ramipril")
    ada.say(words, **({"reply_to": ring} if replies else {}))
    assert [row.state for row in bot.rows(Occurrence)] == ["done", state, state]


def test_a_round_waits_whole_while_a_turn_is_changing_one_of_its_reminders(bot, ada, three):
    sql(bot, "UPDATE inbox SET handled_at = NULL WHERE id = 1")
    with bot.database.reading() as session:
        assert reminders.due_ids(session, people.TELEGRAM, at("2026-03-10 20:00"), 10) == []


def test_a_dose_that_cannot_be_shown_does_not_silence_the_others(bot, ada, three):
    ada.say("hold everything until 9pm")
    ada.wait("03-10 20:30")
    sql(bot, "UPDATE reminders SET rule = 'FREQ=NEVER' WHERE id = 2")
    assert [named(ring) for ring in ada.wait("03-10 21:00")] == [["ramipril"], ["aspirin"]]
    assert [bool(each.problem) for each in bot.rows()] == [False, True, False]


@on_both_databases
def test_a_snooze_that_rang_under_a_wrong_clock_is_given_back_whole(bot, ada, ring):
    ada.press(ring, "1 h")
    bot.jump(hours=2)
    bot.jump(hours=-2)
    (again,) = ada.wait("03-10 21:30")
    assert named(again) == NAMES


def test_a_refused_round_rings_whole_once_the_bot_is_unblocked(bot, telegram, ada, three):
    telegram.block(ADA)
    ada.wait("03-10 20:30")
    telegram.unblock(ADA, notify=True)
    assert [named(each) for each in bot.settle() if each.text.startswith("⏰")] == [NAMES]
