"""Managing reminders in one's own words. Each test starts on Tuesday 10 March 2026 at 14:00."""

import pytest

from reminderd.store.tables import Note, User
from tests.harness import ADA, BO, GROUP, OWNER
from tests.lifecycle.reading import choose, heard, record

HOUSEHOLD = {
    "pills": "2026-03-10 20:00",
    "dentist": "2026-03-12 15:00",
    "gas bill": "2026-03-14 09:00",
    "passport": "2026-05-04 09:00",
}


@pytest.fixture
def home(bot):
    bot.say("pills daily at 8am and 8pm\ndentist Thursday 3pm\ngas bill on Saturday\npassport on May 4")
    return bot


def test_any_verb_combines_with_any_way_to_name_a_reminder(home):
    for words, differences in {
        "please erase the reminder about the dentist": {"dentist": None},
        "I don't need Thursday's 3pm reminder any more": {"dentist": None},
        "scrap the last reminder": {"passport": None},
        "cancel #2 #3 #4": {"dentist": None, "gas bill": None, "passport": None},
        "could you shift my 3pm reminder to Friday": {"dentist": "2026-03-13 15:00"},
        "update the dentist to 5pm from 3pm": {"dentist": "2026-03-12 17:00"},
        "add half an hour to the dentist reminder": {"dentist": "2026-03-12 15:30"},
        "move the next reminder to 9pm": {"pills": "2026-03-10 21:00"},
    }.items():
        receipt = home.say(words)
        assert dict(home.due()) == {text: at for text, at in (HOUSEHOLD | differences).items() if at}, words
        home.press(receipt, "Undo")


def test_a_failed_change_creates_nothing(home):
    for words in (
        "5 more minutes",
        "change my vitamins from 8 am to 9 am",
        "delete the vet tomorrow at 3pm",
        "I won't need the 6am alarm tomorrow",
        "add 5 minutes to my timer",
        "the meeting moved to Friday at 3pm",
        "don't cancel the dentist reminder on Thursday",
    ):
        assert "Undo" not in home.say(words).buttons, words
    assert dict(home.due()) == HOUSEHOLD


def test_a_failed_change_that_may_be_a_task_is_one_press_from_being_set(home):
    question = home.say("cancel netflix on Friday")
    assert question.text == "I found no reminder like “netflix”."
    home.press(question, "New reminder: Fri, Mar 13 at 09:00")
    assert dict(home.due())["cancel netflix"] == "2026-03-13 09:00"


def test_a_task_that_begins_with_such_a_verb_is_set_at_once(home):
    for task in (
        "turn off the oven",
        "empty the bins",
        "find my passport",
        "change the sheets",
        "hold the mail",
    ):
        assert home.say(f"{task} tomorrow at 5pm").text.startswith(f"✅ Reminder set: {task}\n")


def test_a_vague_or_roundabout_cancel_asks_and_names_what_it_would_touch(home):
    for words, label in {
        "could you take tomorrow's 8am pills reminder off": "Skip: pills · Wed, Mar 11 at 08:00",
        "delete my 8pm alarm": "Skip: pills · 20:00",
        "turn off all alarms": "Cancel all reminders",
        "cancel the dentsit": "Cancel: dentist · Thu, Mar 12 at 15:00",
    }.items():
        assert label in home.say(words).buttons, words
    assert dict(home.due()) == HOUSEHOLD


def test_one_time_of_day_moves_and_the_other_stays(bot):
    bot.say("pills daily at 8am and 8pm")
    choose(bot, bot.say("change my pills from 8 am to 9 am"), "All")
    assert [line[:9] for line in heard(bot.wait("2026-03-11 21:00"))] == [
        "Tue 20:00",
        "Wed 09:00",
        "Wed 20:00",
    ]


def test_a_question_gets_the_view_that_it_asks_for(home):
    for words, shown in {
        "What reminders do I have for Thursday?": {"pills", "dentist"},
        "am I busy on Thursday afternoon?": {"dentist"},
        "what's my next reminder": {"pills"},
        "/week": {"pills", "dentist", "gas bill"},
        "anything in May?": {"pills", "passport"},
        "find bill": {"gas bill"},
        "/find PASS": {"passport"},
        "read me my reminders": set(HOUSEHOLD),
        "which repeating reminders have I got": {"pills"},
        "overdue": set(),
    }.items():
        page = home.say(words)
        assert {text for text in HOUSEHOLD if text in page.text} == shown, words
        assert "In 1 hour" not in page.buttons, words


def test_any_other_question_gets_a_hint_and_no_time_buttons(bot):
    for words in ("how are you?", "will it rain tomorrow at 5"):
        reply = bot.say(words)
        assert ("/help" in reply.text, reply.buttons) == (True, {}), words


def test_a_long_stretch_says_where_it_was_cut(bot):
    bot.say("gym every Monday, Wednesday and Friday at 6pm")
    assert "more, from Fri, Jun 12 at 18:00 on." in bot.say("what's on until 1 July?").text


def test_lists_mark_what_nags_and_whom_it_is_for(bot):
    bot.say("pills at 3pm, nag me")
    bot.say("/remind @sam to wash up at 9pm", chat=GROUP)
    assert "15:00 #1 pills · nags" in bot.say("/list").text
    assert "21:00 wash up · 👤 @sam" in bot.say("/today", chat=GROUP).text


def test_a_pasted_list_is_read_line_by_line_and_one_press_keeps_the_rest(bot):
    receipt = bot.say("- [ ] call dentist tomorrow\n- [ ] buy stamps\n- [x] vet today\n- [ ] pay rent friday")
    assert bot.due() == [("call dentist", "2026-03-11 09:00"), ("pay rent", "2026-03-13 09:00")]
    bot.press(receipt, "Add to the to-do list")
    assert [note.text for note in bot.rows(Note)] == ["buy stamps\n"]
    assert "Undo" in receipt.buttons


def test_a_heading_gives_its_day_to_the_lines_under_it(bot):
    bot.say("Friday:\n1. bank\n2. tyres at 4pm")
    assert bot.due() == [("bank", "2026-03-13 09:00"), ("tyres", "2026-03-13 16:00")]


@pytest.mark.parametrize(
    "lines", [("tea at 9pm", "statin at bedtime"), ("statin at bedtime", "take at 10pm")]
)
def test_two_lines_that_may_be_one_request_or_two_set_nothing(bot, lines):
    assert bot.say("\n".join(lines)).text.endswith("Send each on its own:\n• {}\n• {}".format(*lines))
    assert bot.due() == []


def test_a_second_line_may_give_the_times_of_the_first(bot):
    receipt = bot.say("Metformin twice daily\nTake at 8am and 8pm")
    assert "Metformin" in receipt.text and "every day at 08:00 and 20:00" in receipt.text


def test_bedtime_in_a_heading_is_asked_about_unless_the_lines_have_times(bot):
    assert "usual time for bedtime?" in bot.say("remind me at bedtime to take:\n- statin\n- melatonin").text
    bot.say("never mind")
    bot.say("Meds at bedtime:\nstatin at 9pm\nmelatonin at 10pm")
    assert bot.due() == [("statin", "2026-03-10 21:00"), ("melatonin", "2026-03-10 22:00")]


def test_one_request_may_still_take_several_lines(bot):
    bot.say("dentist\ntomorrow 3pm")
    bot.say("remind me at 5pm to buy:\n- milk\n- eggs")
    assert [at for _, at in bot.due()] == ["2026-03-11 15:00", "2026-03-10 17:00"]


def test_a_task_with_no_time_can_go_on_the_to_do_list(bot):
    bot.press(bot.say("remind me to buy stamps"), "Add to the to-do list")
    assert bot.say("show my to-do list").text == "📝 todo\nbuy stamps"


@pytest.mark.parametrize("words", ["took them all", "all done", "done"])
def test_three_rings_together_can_be_answered_at_once(bot, words):
    bot.say("old errand at 2:05pm\niron daily at 3pm\nzinc daily at 3pm\nprednisolone daily at 3pm")
    bot.wait(hours=1)
    bot.say(words)
    assert record(bot) == ["Tue 14:05 open", *["Tue 15:00 done"] * 3]


def test_the_start_of_a_long_name_is_enough(bot):
    bot.say("prednisolone daily at 3pm")
    bot.wait(hours=1)
    bot.say("took pred")
    assert record(bot) == ["Tue 15:00 done"]


def test_silencing_a_ring_neither_ticks_nor_cancels(bot):
    bot.say("pills daily at 3pm")
    bot.wait(hours=1)
    choose(bot, bot.say("shut off the alarm"), "Snooze")
    assert heard(bot.wait(days=1)) == ["Tue 15:10 ⏰ pills", "Wed 15:00 ⏰ pills"]


def test_what_the_bot_cannot_do_is_named(bot):
    question = bot.say("dishes every day at 7pm, take turns")
    assert question.text.startswith("I go only by the clock, so I cannot act on “take turns”.")
    assert bot.rows() == []


def test_bedtime_is_asked_about_until_it_is_known(bot):
    assert "usual time for bedtime?" in bot.say("statin every day at bedtime").text
    bot.say("bedtime means 10:30")
    assert bot.due() == [("statin", "2026-03-10 22:30")]


def test_bedtime_is_asked_about_when_it_is_the_only_sign_of_a_request(bot):
    assert "usual time for bedtime?" in bot.say("tea at bedtime").text
    bot.say("10pm")
    assert bot.due() == [("tea", "2026-03-10 22:00")]


def test_a_receipt_is_short_for_what_is_plain_and_near(bot):
    assert bot.say("walk daily at 8pm").text.splitlines()[1:] == [
        "🔁 every day at 20:00",
        "🗓 Tue, Mar 10 at 20:00",
    ]
    assert bot.say("tax on January 31").text.endswith("Sun, Jan 31, 2027 at 09:00")


def test_one_button_confirms_an_assumed_zone_and_leaves_the_receipt(bot):
    receipt = bot.say("tea at 5pm", BO)
    bot.press(receipt, "That zone is right", user=BO)
    assert receipt.text.startswith("✅ Reminder set: tea")
    assert "assumed" not in bot.say("soup at 6pm", BO).text
    assert {user.id: user.zone for user in bot.rows(User)} == dict.fromkeys((ADA, BO), "America/New_York")


def test_the_zone_from_setup_is_assumed_for_everyone_but_the_owner(bot):
    bot.restart(timezone_confirmed=True)
    assert ["assumed" in bot.say("tea at 5pm", user).text for user in (OWNER, BO)] == [False, True]
