"""Changing reminders by saying so. Each test starts on Tuesday 10 March 2026 at 14:00."""

import pytest

from reminderd.store.tables import Note, Occurrence, User
from tests.harness import on_both_databases
from tests.lifecycle.reading import choose, heard, record

HOUSEHOLD = {
    "pills": "2026-03-10 20:00",
    "dentist": "2026-03-12 15:00",
    "gym": "2026-03-12 18:00",
    "call Mum": "2026-03-11 17:00",
}
# What is said, and the next times that differ afterwards.
CHANGES = {
    "move the dentist to Friday": {"dentist": "2026-03-13 15:00"},
    "move dentist to 4": {"dentist": "2026-03-12 16:00"},
    "move the dentist an hour later": {"dentist": "2026-03-12 16:00"},
    "move the dentist up an hour": {"dentist": "2026-03-12 14:00"},
    "remove the dentist": {"dentist": None},
    "dentist at 4pm instead": {"dentist": "2026-03-12 16:00"},
    "dentist is at 4 not 3": {"dentist": "2026-03-12 16:00"},
    "Could you postpone the dentist by 2 days?": {"dentist": "2026-03-14 15:00"},
    "rename the dentist to check-up": {"dentist": None, "check-up": "2026-03-12 15:00"},
    "cancel the dentist": {"dentist": None},
    "cancel the dentist and the gym": {"dentist": None, "gym": None},
    "delete #2 and #3": {"dentist": None, "gym": None},
    "cancel all gym reminders": {"gym": None},
    "cancel everything": dict.fromkeys(HOUSEHOLD),
    "cancel everything on Thursday": {"dentist": None, "gym": "2026-03-16 18:00"},
    "pause the gym": {"gym": None},
    "skip the next gym": {"gym": "2026-03-16 18:00"},
    "no gym this week": {"gym": "2026-03-16 18:00"},
    "skip the pills tonight": {"pills": "2026-03-11 08:00"},
    "move Thursday's gym to Friday": {"gym": "2026-03-13 18:00"},
    "change the pills to 9am and 9pm": {"pills": "2026-03-10 21:00"},
    "called Mum": {"call Mum": None},
    "remind me an hour before the dentist to leave": {"leave": "2026-03-12 14:00"},
}
NEW_REMINDERS = {
    "cancel gym membership tomorrow": "cancel gym membership",
    "remind me to cancel the dentist tomorrow": "cancel the dentist",
    "move the car to the garage at 5pm": "move the car to the garage",
    "bring pills to Mum tomorrow": "bring pills to Mum",
    "drop off pills at 5pm": "drop off pills",
    "stop by the dentist tomorrow": "stop by the dentist",
    "tomorrow at 9 check that the dentist is paid": "check that the dentist is paid",
    "remind me tomorrow to add milk to my shopping list": "add milk to my shopping list",
    "remind me again to call Mum at 6": "call Mum",
    "change the pills to the new ones tomorrow": "change the pills to the new ones",
    "baked beans tomorrow at 6pm": "baked beans",
}
DOUBTFUL = (
    "cancel the gym on Thursday",
    "move dentist friday 5pm",
    "move dentsit to 4pm",
    "change dentist to orthodontist",
    "cancel gym membership",
    "move the gym to 7pm",
    "skip the pills tomorrow",
    "took my pills",
    "move the dentist forward 1 hour",
    "make the dentist weekly",
    "the dentist is on Monday",
    "drop Mum",
    "don't remind me tomorrow",
)


@pytest.fixture
def home(bot):
    bot.say("pills every day at 8am and 8pm")
    bot.say("dentist Thursday 3pm")
    bot.say("gym every Monday and Thursday at 6pm")
    bot.say("call Mum tomorrow at 5pm")
    return bot


@on_both_databases
def test_each_change_does_only_what_it_says_and_undo_reverts_it(home):
    for words, differences in CHANGES.items():
        home.say(words)
        assert dict(home.due()) == {text: at for text, at in (HOUSEHOLD | differences).items() if at}, words
        assert home.say("undo").text.startswith("Undone."), words
        assert (dict(home.due()), home.rows(Occurrence)) == (HOUSEHOLD, []), words


def test_a_task_that_sounds_like_a_change_is_a_new_reminder(home):
    for words, task in NEW_REMINDERS.items():
        receipt = home.say(words)
        assert receipt.text.startswith(f"✅ Reminder set: {task}\n"), words
        assert home.due()[:-1] == list(HOUSEHOLD.items()), words
        home.press(receipt, "Undo")


def test_what_can_be_read_two_ways_changes_nothing_until_it_is_answered(home):
    for words in DOUBTFUL:
        question = home.say(words)
        assert (dict(home.due()), home.rows(Occurrence)) == (HOUSEHOLD, []), words
        home.press(question, "Never mind")
        assert question.text == "No reminders changed."


def test_a_misspelt_name_is_offered_as_a_guess(home):
    question = home.say("move dentsit to 4pm")
    assert question.text == "I found no reminder like “dentsit”. Do you mean “dentist”?"
    home.press(question, "Yes: dentist · Thu, Mar 12 at 15:00 → Thu, Mar 12 at 16:00")
    assert dict(home.due())["dentist"] == "2026-03-12 16:00"


def test_several_matches_get_a_question_that_can_be_answered_once(bot):
    bot.say("call Bo at 5pm")
    bot.say("call Mum at 6pm")
    question = bot.say("cancel the call")
    keys = question.buttons
    bot.press(question, "call Mum · 18:00")
    assert bot.press(question, data=keys["call Bo · 17:00"]) == "That question is no longer open."
    assert bot.due() == [("call Bo", "2026-03-10 17:00")]


def test_a_series_moves_once_or_for_good_as_the_user_picks(bot):
    bot.say("pills daily at 8pm")
    choose(bot, bot.say("move the pills to 9pm"), "Only the next")
    assert heard(bot.wait("2026-03-11 22:00")) == ["Tue 21:00 ⏰ pills", "Wed 20:00 ⏰ pills"]
    choose(bot, bot.say("move the pills to 7pm"), "All")
    assert heard(bot.wait(days=2)) == ["Thu 19:00 ⏰ pills", "Fri 19:00 ⏰ pills"]


def test_a_vague_move_asks_for_the_time_and_keeps_its_subject(home):
    assert home.say("move the dentist to next week").text == "When should it be instead? dentist"
    home.say("March 18")
    assert dict(home.due()) == HOUSEHOLD | {"dentist": "2026-03-18 15:00"}


def test_a_whole_week_can_be_skipped(bot):
    bot.say("gym every Monday and Thursday at 6pm")
    assert "Skipped: Mon, Mar 16 to Sun, Mar 22" in bot.say("skip the gym next week").text
    assert heard(bot.wait("2026-03-22 00:00")) == ["Thu 18:00 ⏰ gym"]
    assert bot.due() == [("gym", "2026-03-23 18:00")]


def test_a_series_can_be_given_an_end(bot):
    bot.say("pills daily at 8pm")
    bot.say("stop the pills after Thursday")
    assert [line[:3] for line in heard(bot.wait(days=7))] == ["Tue", "Wed", "Thu"]


def test_a_pause_ends_on_its_day_or_on_request_without_a_backlog(bot):
    bot.say("pills daily at 8am")
    bot.say("pause the pills until Monday")
    assert heard(bot.wait("2026-03-16 12:00")) == ["Mon 08:00 ⏰ pills"]
    bot.say("pause the pills")
    assert bot.wait(days=3) == []
    bot.say("resume the pills")
    assert heard(bot.wait(days=1)) == ["Fri 08:00 ⏰ pills"]


def test_already_took_it_completes_the_coming_dose_alone(bot):
    bot.say("pills daily at 4pm")
    bot.say("already took it")
    assert "Do you mean the next one?" in bot.say("already took it").text
    assert heard(bot.wait("2026-03-11 17:00")) == ["Wed 16:00 ⏰ pills"]


def test_a_dose_reported_between_two_times_is_asked_about(bot):
    bot.say("pills every day at 8am and 8pm")
    bot.wait("2026-03-10 20:00")
    bot.wait("2026-03-11 07:00")
    assert list(bot.say("took my pills").buttons)[:2] == ["pills · Tue, Mar 10 at 20:00", "pills · 08:00"]
    bot.press(bot.wait("2026-03-11 15:00")[0], "Done")
    assert "Do you mean the next one?" in bot.say("took my pills").text
    assert record(bot) == ["Tue 20:00 missed", "Wed 08:00 done"]


def test_taking_pills_does_not_tick_the_errand_to_refill_them(bot):
    bot.say("refill pills at 3pm")
    assert bot.say("took my pills").text == "I found no reminder like “my pills”."
    bot.say("pills daily at 4pm")
    bot.wait("2026-03-10 16:00")
    bot.say("took my pills")
    assert record(bot) == ["Tue 15:00 open", "Tue 16:00 done"]


def test_a_bill_that_is_weeks_off_is_ticked_only_if_that_is_plainly_meant(bot):
    bot.say("pay rent monthly on the 1st")
    assert bot.say("paid the rent").text == "Do you mean the next one?"
    bot.say("already paid the rent")
    assert bot.due() == [("pay rent", "2026-05-01 09:00")]


def test_a_skipped_dose_can_be_ticked_after_all(bot):
    bot.say("pills daily at 3pm")
    bot.press(bot.wait(hours=1)[0], "Skip")
    bot.press(bot.say("took my pills"), "pills · 15:00")
    assert record(bot) == ["Tue 15:00 done"]


def test_corrections_are_about_the_reminder_just_set(bot):
    bot.say("call Bo at 5pm")
    for words, due in (
        ("no, 6pm", "2026-03-10 18:00"),
        ("oops I meant thursday", "2026-03-12 18:00"),
        ("7pm*", "2026-03-12 19:00"),
        ("make it tomorrow", "2026-03-11 19:00"),
    ):
        bot.say(words)
        assert bot.due() == [("call Bo", due)], words


def test_a_one_off_can_become_a_series(bot):
    bot.say("in 15 minutes, stretch")
    bot.say("make it every 15 minutes")
    assert heard(bot.wait(minutes=30)) == ["Tue 14:15 ⏰ stretch", "Tue 14:30 ⏰ stretch"]


def test_a_bare_time_after_a_receipt_may_be_a_correction_or_a_new_reminder(bot):
    bot.say("call Bo tomorrow")
    question = bot.say("at 4")
    assert "New reminder: Tue, Mar 10 at 16:00" in question.buttons
    choose(bot, question, "call Bo")
    assert bot.due() == [("call Bo", "2026-03-11 16:00")]


def test_a_wordy_reply_to_a_ring_may_be_a_snooze_or_a_new_reminder(bot):
    bot.say("tea at 3pm")
    (ring,) = bot.wait(hours=1)
    bot.press(bot.say("on the bus, maybe in 30 min", reply_to=ring), "Snooze tea: 15:30")
    bot.say("remind me to buy tea tomorrow", reply_to=ring)
    assert bot.due() == [("tea", "2026-03-10 15:30"), ("buy tea", "2026-03-11 09:00")]


def test_a_ring_does_not_steal_the_answer_to_a_question(bot):
    bot.say("pills in 1 minute")
    bot.say("remind me to call Bo")
    bot.wait(minutes=1)
    bot.press(bot.say("5pm"), "remind me to call Bo")
    assert bot.due() == [("call Bo", "2026-03-10 17:00")]


@on_both_databases
def test_editing_a_message_changes_its_reminder(bot):
    bot.say("5pm call")
    assert "Tue, Mar 10 at 18:00" in bot.edit(bot.last_said, "6pm call").text
    assert bot.edit(bot.last_said, "call").text == "I could not use that edit, so the original still stands."
    assert heard(bot.wait(days=1)) == ["Tue 18:00 ⏰ call"]


def test_editing_a_series_does_not_repeat_todays_dose(bot):
    bot.say("pills daily at 3pm")
    bot.wait(hours=1)
    bot.edit(bot.last_said, "pills daily at 4pm")
    assert heard(bot.wait("2026-03-11 17:00")) == ["Wed 16:00 ⏰ pills"]


def test_undo_goes_back_through_every_kind_of_change(bot):
    bot.say("pills daily at 3pm")
    (ring,) = bot.wait(hours=1)
    said = (
        "done",
        "add milk to my shopping list",
        "always nag me",
        "I'm in Paris",
        "hold everything until 11pm",
    )
    for words in said:
        bot.say(words)
    for _ in said:
        assert bot.say("/undo").text.startswith("Undone.")
    (ada,) = bot.rows(User)
    assert (ada.zone, ada.always_nag, bot.rows(Note)) == ("America/New_York", False, [])
    assert (record(bot), ring.text, "Done" in ring.buttons) == (["Tue 15:00 open"], "⏰ pills", True)
    assert heard(bot.wait(days=1)) == ["Wed 15:00 ⏰ pills"]


def test_an_old_undo_button_does_not_overwrite_a_later_change(bot):
    bot.say("dentist Thursday 3pm")
    first = bot.say("move the dentist to Friday")
    bot.say("move the dentist to Saturday")
    bot.press(first, "Undo")
    assert first.text == "I left as it is whatever has been changed again since."
    assert bot.due() == [("dentist", "2026-03-14 15:00")]


def test_held_reminders_arrive_afterwards(bot):
    bot.say("tea at 2:30pm")
    bot.say("hold everything until 3")
    assert bot.wait("2026-03-10 14:59") == []
    (ring,) = bot.restart().wait(minutes=1)
    assert ring.text == "⏰ tea\nThis is late: it was due Tue, Mar 10 at 14:30."


def test_a_hold_asks_for_its_end_and_can_be_lifted_early(bot, telegram):
    bot.say("tea at 2:30pm")
    bot.press(bot.say("pause everything"), "In 3 hours")
    assert bot.wait(hours=1) == []
    bot.say("stop holding")
    assert "Tue 15:00 ⏰ tea" in heard(telegram.sent[-2:])


@pytest.mark.parametrize("answer", ["Sat, Apr 3", "5pm"])
def test_editing_a_message_that_needed_a_question_replaces_its_reminder(bot, answer):
    question = bot.say("rent" if answer == "5pm" else "rent on 3/4/2027")
    original = bot.last_said
    bot.say(answer) if answer == "5pm" else choose(bot, question, answer)
    assert len(bot.due()) == 1
    for hour in (9, 10):
        bot.edit(original, f"rent at {hour}pm")
        assert bot.due() == [("rent", f"2026-03-10 {hour + 12}:00")]


@pytest.mark.parametrize("words", ["move the standup to every Thursday", "/move 1 every Thursday"])
def test_new_days_keep_the_time_of_a_repeat_in_a_named_zone(bot, words):
    bot.say("standup every Monday at 4pm London time")
    assert "every Thursday at 16:00" in bot.say(words).text
    assert [row.timezone for row in bot.rows()] == ["Europe/London"]
    assert bot.due() == [("standup", "2026-03-12 12:00")]


@pytest.mark.parametrize("days", ["weekdays", "every Monday and Thursday"])
def test_new_days_keep_each_time_of_day(bot, days):
    bot.say("pills every day at 2:30am, 10am and 8pm")
    assert (
        "at 02:30, 10:00" in (receipt := bot.say(f"change the pills to {days}").text) and "20:00" in receipt
    )
    assert len(bot.wait("2026-03-15 23:00")) == (10 if days == "weekdays" else 3)
