"""Where the grammar is certain and Claude differs, Claude is told once and the user has the last word."""

import pytest

from tests.fakes.claude import Failure, call
from tests.harness import on_both_databases


def tea(at, **more):
    return call("set_reminder", content="tea", timestamp=f"2026-03-10 {at}", **more)


def press(bot, message, words):
    (label,) = (label for label in message.buttons if words in label)
    bot.press(message, label)


def test_agreement_costs_no_further_call(bot, claude, use):
    assert list(use(tea("14:01"), saying="in 1 minute, tea").buttons) == ["That zone is right", "Undo"]
    assert len(claude.requests) == 2


def test_claude_is_told_both_times_and_if_it_yields_its_own_reading_is_a_button(bot, claude):
    mend = call("change_reminder", reminder_id=1, timestamp="2026-03-10 14:01")
    claude.script(tea("14:02"), "In two.", mend, "In one.")
    reply = bot.say("in 1 minute, tea")

    told = claude.requests[2].last_user_text
    assert told.index("T14:01:00") < told.index("T14:02:00")
    assert reply.text.startswith("In one.\n\n✅ Reminder set: tea")
    assert bot.due() == [("tea", "2026-03-10 14:01")]

    press(bot, reply, "14:02 instead")
    assert bot.due() == [("tea", "2026-03-10 14:02")]


@on_both_databases
@pytest.mark.parametrize("second_thought", ["I insist.", Failure(400)])
def test_the_other_reading_is_a_button_if_they_still_differ(bot, claude, second_thought):
    claude.script(tea("14:02"), "In two.", second_thought)
    reply = bot.say("in 1 minute, tea")
    assert bot.due() == [("tea", "2026-03-10 14:02")]

    bot.press(reply, "Use Tue, Mar 10 at 14:01 instead")
    assert bot.due() == [("tea", "2026-03-10 14:01")]
    assert len(bot.wait(hours=1)) == 1


def test_what_claude_stored_before_it_failed_is_checked_too(bot, claude):
    claude.script(tea("14:02"), Failure(400))
    assert "Use Tue, Mar 10 at 14:01 instead" in bot.say("in 1 minute, tea").buttons


def test_a_wrong_weekday_is_caught_and_the_receipt_names_the_stored_one(bot, claude):
    claude.script(call("set_reminder", content="review", timestamp="2026-03-14 10:00"), "Set.", "Set.")
    reply = bot.say("Friday 10am, review")

    assert "Sat, Mar 14" in reply.text
    assert "Use Fri, Mar 13 at 10:00 instead" in reply.buttons


def test_saying_added_without_a_call_is_contradicted_and_the_reminder_is_offered(bot, claude):
    claude.script("Added!", "Added!")
    reply = bot.say("pills daily at 20:05")
    assert (reply.text, bot.rows()) == ("Added!\n\nNo reminders changed.", [])

    bot.press(reply, next(iter(reply.buttons)))
    assert bot.due() == [("pills", "2026-03-10 20:05")]


@pytest.mark.parametrize("repeat", [None, "FREQ=HOURLY;INTERVAL=8;COUNT=20", "FREQ=HOURLY;INTERVAL=8"])
def test_a_course_of_the_wrong_length_is_caught(bot, claude, repeat):
    claude.script(tea("22:00", repeat=repeat), "Set.", "Set.")
    bot.say("tea every 8 hours for 7 days")
    assert claude.requests[2].last_user_text.startswith("Automatic check")


def test_a_second_copy_is_caught(bot, claude):
    twin = call("set_reminder", content="Tea!", timestamp="2026-03-10 17:00")
    claude.script([tea("17:00"), twin], "Set.", call("cancel_reminder", reminder_id=2), "Set.")
    bot.say("tea at 5pm")
    assert bot.due() == [("tea", "2026-03-10 17:00")]


def test_claude_may_ask_instead_and_the_request_is_still_one_press_away(bot, claude):
    claude.script("Green or black?")
    press(bot, bot.say("tea at 5pm"), "Set it for")
    assert bot.due() == [("tea", "2026-03-10 17:00")]


def test_the_answer_to_a_question_is_not_checked_as_if_it_stood_alone(bot, claude, use):
    claude.script("When is the party?")
    bot.say("remind me an hour before the party")
    assert list(use(tea("19:00"), saying="it starts at 8pm").buttons) == ["That zone is right", "Undo"]


def test_a_change_to_an_existing_reminder_is_not_taken_for_a_missing_one(bot, use):
    use(tea("17:00"))
    use(call("change_reminder", reminder_id=1, timestamp="2026-03-10 18:00"), saying="tea at 6pm after all")
    assert bot.due() == [("tea", "2026-03-10 18:00")]


def test_a_request_that_is_already_set_is_not_offered_again(bot, use):
    use(tea("17:00"), saying="tea at 5pm")
    assert use(call("list_reminders"), saying="tea at 5pm").buttons == {}


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("sleeping pill every day at 10", tea("22:00", repeat="FREQ=DAILY")),
        ("remind me to have tea tomorrow", call("set_reminder", content="tea", timestamp="2026-03-11 16:00")),
    ],
)
def test_a_guess_of_the_grammars_is_only_a_button(claude, use, said, stored):
    other, *_ = use(stored, saying=said).buttons
    assert (other[:4], len(claude.requests)) == ("Use ", 2)


def test_a_time_that_is_counted_from_another_draws_no_objection(claude, use):
    use(tea("19:00"), saying="I took it at 1pm, remind me when 6 hours have passed")
    assert len(claude.requests) == 2


def test_a_final_call_is_checked_with_no_further_request(bot, claude):
    claude.script(tea("18:00", final=True))
    press(bot, bot.say("tea at 5pm"), "17:00 instead")
    assert bot.due() == [("tea", "2026-03-10 17:00")]


@pytest.mark.parametrize(
    ("made", "said"),
    [
        (call("change_reminder", reminder_id=1, repeat="FREQ=DAILY"), "and after that every day at 5pm"),
        (call("mark_occurrence", reminder_id=1, mark="done", which="next"), "had it, lunch at 6pm"),
        (call("change_setting", name="agenda", value="07:00"), "my overview every day at 7am"),
        (call("show", view="next"), "my plans tomorrow at 9am"),
        (call("list_reminders"), "have some tea at 5pm"),
        (call("list_reminders"), "Me la tomo ahora"),
    ],
    ids=["changed", "answered", "setting", "shown", "duplicate", "respelled"],
)
def test_no_reading_is_offered_for_a_message_that_was_dealt_with_or_misread(claude, use, made, said):
    use(tea("17:00"))
    reply = use(made, saying=said)
    assert (reply.errors, [label for label in reply.buttons if "Set it" in label]) == ([], [])


def test_a_time_on_the_clock_of_a_trip_draws_no_objection(claude, use):
    use(call("plan_trip", timezone="Europe/London", first_day="2026-03-16", last_day="2026-03-20"))
    there = call("set_reminder", content="tea", timestamp="2026-03-18T17:00", timezone="Europe/London")
    reply = use(there, saying="tea on March 18 at 5pm")
    assert "give it as timezone" in claude.requests[-2].last_user_text
    assert ("Mar 18 at 17:00 (Europe/London)" in reply.text, list(reply.buttons)) == (True, ["Undo"])


def codeine(fields=None, **more):
    arguments = {"content": "codeine 30mg", "medicine": {"name": "codeine", **(fields or {})}, "final": True}
    return call("set_reminder", **arguments | more)


THRICE = {"timestamp": "2026-03-10T20:00", "repeat": "FREQ=DAILY", "times": ["08:00", "14:00", "20:00"]}


@pytest.mark.parametrize(
    ("said", "stored", "told", "rings"),
    [
        ("codeine 30mg tds prn", codeine(**THRICE, stock=20), "as as needed", 0),
        ("codeine 30mg bd", codeine(**THRICE, stock=20), "as 2 doses a day", 14),
        ("codeine 30mg tds for 5 days", codeine(**THRICE, days=7, stock=20), "15 in all", 15),
        ("codeine 30mg every 12 hours", codeine({"as_needed": True}, stock=20), "stored as needed", 14),
    ],
)
def test_another_direction_goes_back_once_and_is_then_a_button(bot, claude, said, stored, told, rings):
    claude.script(stored, "I insist.")
    reply = bot.say(said)
    assert told in claude.requests[1].last_user_text

    press(bot, reply, "instead")
    assert "20 left" in bot.say("/stock").text
    assert sum("Done" in message.buttons for message in bot.wait(days=7)) == rings


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("codeine 30mg three times a day for 5 days", codeine(**THRICE, days=5)),
        ("codeine 30mg every 6 hours when required", codeine({"as_needed": True, "gap_hours": 6})),
        ("codeine 8am and 8pm", codeine(**THRICE | {"times": ["08:00", "20:00"]})),
    ],
)
def test_the_same_direction_draws_no_objection_and_no_button(bot, claude, said, stored):
    claude.script(stored)
    assert list(bot.say(said).buttons) == ["That zone is right", "Undo"]


def test_a_line_that_a_final_call_leaves_out_is_offered(bot, claude):
    claude.script(
        [tea("17:00"), call("set_reminder", content="vet", timestamp="2026-03-11 09:00", final=True)]
    )
    press(bot, bot.say("tea at 5pm\nbins tomorrow at 7pm\nvet tomorrow at 9am"), "bins")
    assert [text for text, _ in bot.due()] == ["tea", "vet", "bins"]


def test_a_label_that_claude_corrects_is_in_the_preview_once(bot, claude):
    senna = call("set_reminder", content="senna 15mg", timestamp="2026-03-10T22:00", repeat="FREQ=DAILY")
    claude.script([senna, codeine(**THRICE)], codeine({"as_needed": True}))
    preview = bot.say("senna 15mg one at night\ncodeine 30mg one tds prn")
    assert list(preview.buttons) == ["Confirm", "Never mind"]
    bot.press(preview, "Confirm")
    assert [(row.text, row.kind) for row in bot.rows()] == [
        ("senna 15mg", "plain"),
        ("codeine 30mg", "as_needed"),
    ]
