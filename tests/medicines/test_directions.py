"""Labels, meals, pasted lists and changes for a while, in the chat. It is Tuesday 10 March 2026, 14:00."""

import json

import pytest

from reminderd.store.tables import Medicine
from tests.lifecycle.reading import choose, rings

WARFARIN = "warfarin 3mg every day at 6pm"
LABELS = """Amlodipine 5mg tablets
Take ONE each morning
- Apixaban 2.5mg 1 bd
- Gaviscon 10ml at bedtime when required
- Metformin 500mg one with breakfast
- Lithium 400mg as directed
- Quinine 200mg one daily unless dizzy"""


def week(bot, until="2026-03-14 23:00"):
    return ", ".join(ring.replace(" ⏰ warfarin", "") for ring in rings(bot.wait(until)))


@pytest.mark.parametrize(
    ("change", "rung"),
    [
        ("only 1mg of warfarin tonight", "Tue 18:00 1mg, Wed 18:00 3mg, Thu 18:00 3mg, Fri 18:00 3mg"),
        ("2mg for 2 days then back to 3mg", "Tue 18:00 2mg, Wed 18:00 2mg, Thu 18:00 3mg, Fri 18:00 3mg"),
        ("omit warfarin for 3 days, then 2.5mg", "Fri 18:00 2.5mg"),
        ("INR 3.9, miss tonight's warfarin then 2mg daily", "Wed 18:00 2mg, Thu 18:00 2mg, Fri 18:00 2mg"),
        ("GP says warfarin 1mg from Thursday", "Tue 18:00 3mg, Wed 18:00 3mg, Thu 18:00 1mg, Fri 18:00 1mg"),
        ("none tonight then 2", "Wed 18:00 2mg, Thu 18:00 2mg, Fri 18:00 2mg"),
        ("warfarin 5mg on Wed and Fri only", "Tue 18:00 3mg, Wed 18:00 5mg, Thu 18:00 3mg, Fri 18:00 5mg"),
        ("warfarin at 8 until Wednesday", "Tue 20:00 3mg, Wed 20:00 3mg, Thu 18:00 3mg, Fri 18:00 3mg"),
        (
            "no warfarin tonight, then 1mg for 2 days, then as usual",
            "Wed 18:00 1mg, Thu 18:00 1mg, Fri 18:00 3mg",
        ),
    ],
)
def test_a_change_for_a_while_rings_as_it_was_given_and_can_be_undone(bot, change, rung):
    bot.say(WARFARIN)
    before = bot.rows()[0].overrides
    bot.press(bot.say(change), "Undo")
    assert bot.rows()[0].overrides == before
    bot.say("/show 1")
    bot.say(change)
    assert week(bot, "2026-03-13 23:00") == rung and len(bot.rows()) == 1


def test_the_receipt_of_a_change_says_what_follows_it(bot):
    bot.say(WARFARIN)
    assert "• Tue, Mar 10: 4mg\n• From Wed, Mar 11: 3mg" in bot.say("warfarin 4mg tonight only").text
    assert "From Fri, Mar 13: 2mg" in bot.say("no warfarin for 3 days then 2mg").text


def test_a_day_has_one_amount_and_none_in_a_pause(bot):
    bot.say(WARFARIN)
    bot.say("warfarin 4mg for 3 days only")
    assert (
        "• Tue, Mar 10: 5mg\n• Wed, Mar 11 to Thu, Mar 12: 4mg" in bot.say("warfarin 5mg tonight only").text
    )
    assert "5mg\n" not in bot.say("omit warfarin for 2 days").text.partition("⏸ paused")[2]
    assert "Resume it first" in bot.say("warfarin 1mg tomorrow only").text
    assert "It is paused" in bot.say("warfarin 1mg tonight").text and len(bot.rows()) == 1


def test_holding_everything_pauses_no_medicine(bot):
    bot.say(WARFARIN)
    assert "Holding" in bot.say("hold everything for 22 hours").text and not bot.rows()[0].overrides


@pytest.mark.parametrize("text", ["ONE AT NIGHT", "2 every 6 hrs", "1 up to qds as required", "1-0-1"])
def test_a_direction_with_no_name_sets_nothing(bot, text):
    assert "Which medicine" in bot.say(text).text and bot.rows() == []


def test_after_a_ring_the_bot_asks_which_dose_the_days_count_from(bot):
    bot.say(WARFARIN)
    bot.wait("2026-03-10 18:10")
    question = bot.say("2mg for 2 days then back to 3mg")
    choose(bot, question, "From the dose of 18:00")
    assert rings(bot.telegram.sent)[-1] == "Tue 18:10 ⏰ warfarin 2mg"
    assert week(bot, "2026-03-12 23:00") == "Wed 18:00 2mg, Thu 18:00 3mg"


def test_new_amounts_by_weekday_keep_the_time_of_day(bot):
    bot.say(WARFARIN)
    bot.say("from Wednesday warfarin is 5mg")
    bot.press(bot.say("warfarin 4mg tue thu and 2mg other days"), "Change it")
    assert week(bot, "2026-03-13 23:00") == "Tue 18:00 4mg, Wed 18:00 2mg, Thu 18:00 4mg, Fri 18:00 2mg"


def test_an_errand_about_a_medicine_changes_no_dose(bot):
    bot.say(WARFARIN)
    bot.say("collect the warfarin 5mg on Thursday only")
    assert [reminder.overrides for reminder in bot.rows()] == [[], []]


def test_a_forgotten_dose_is_moved_and_not_set_again(bot):
    bot.say("risedronate 35mg every Wednesday at 7am")
    bot.wait("2026-03-11 12:00")
    bot.say("I missed the risedronate so ill take it tomorrow")
    assert rings(bot.wait("2026-03-18 08:00")) == [
        f"{day} 07:00 ⏰ risedronate 35mg" for day in ("Thu", "Wed")
    ]


def test_a_meal_is_asked_for_once(bot):
    assert "breakfast and dinner?" in bot.say("metformin 500mg one twice a day with meals").text
    bot.say("7:30 and 6")
    assert "07:00" in bot.say("omeprazole 20mg one before breakfast").text
    assert rings(bot.wait("2026-03-10 19:00")) == ["Tue 18:00 ⏰ metformin 500mg, take 1, with meals"]


def test_a_button_gives_the_meal_its_time_too(bot):
    bot.press(bot.say("call Jo after lunch tomorrow"), "12:00")
    assert bot.due() == [("call Jo after lunch", "2026-03-11 12:30")]
    assert "lunch 12:45" in bot.say("after lunch means 1.15pm").text and len(bot.rows()) == 1


def test_a_pharmacy_list_has_one_question_one_preview_and_one_undo(bot):
    question = bot.say(LABELS)
    assert "usual time for breakfast?" in question.text and bot.rows() == []
    preview = bot.say("8:15")
    assert "• Lithium 400mg as directed" in preview.text and "• Quinine 200mg" in preview.text
    assert bot.rows() == []
    bot.press(preview, "Confirm")
    assert [row.name for row in bot.rows(Medicine)] == ["amlodipine", "apixaban", "gaviscon", "metformin"]
    assert [at[11:] for _, at in bot.due()] == ["09:00", "20:00", "08:15"]
    bot.press(preview, "Undo")
    assert bot.rows() == []


def test_a_list_does_not_double_a_medicine_and_its_preview_says_so(bot):
    bot.say("amlodipine 10mg every day at 7am")
    preview = bot.say("Amlodipine 5mg one each morning\nAspirin 75mg one daily")
    assert "set already" in preview.text
    bot.press(preview, "Confirm")
    assert "Change it" in preview.buttons and len(bot.rows()) == 2


def test_a_label_over_several_lines_is_one_medicine(bot):
    bot.say("Sertraline 50mg tablets\nTake ONE each morning\nDo not stop suddenly")
    assert bot.due() == [("Sertraline 50mg tablets, take 1, Do not stop suddenly", "2026-03-11 09:00")]


def test_a_caution_in_a_list_stays_with_the_label_above_it(bot):
    lines = "Simvastatin 40mg one at night", "Avoid grapefruit juice", "Continue with aspirin 75mg one daily"
    bot.press(bot.say("\n".join([*lines, "Keep taking metformin 500mg at night"])), "Confirm")
    assert [row.name for row in bot.rows(Medicine)] == ["simvastatin", "aspirin", "metformin"]
    assert bot.due()[0] == ("Simvastatin 40mg, take 1, Avoid grapefruit juice", "2026-03-10 20:00")


@pytest.mark.parametrize("other", ["pills", "take my pills", "drops"])
def test_a_line_that_names_only_a_form_is_no_direction_for_another_medicine(bot, other):
    bot.say(f"insulin every day at 9pm\n{other} every day at 7am")
    assert bot.due() == [("insulin", "2026-03-10 21:00"), (other, "2026-03-11 07:00")]


def test_a_line_that_lacks_its_times_does_not_take_the_time_from_another(bot):
    assert "• metformin twice a day" in bot.say("insulin every day at 9pm\nmetformin twice a day").text
    assert bot.due() == [("insulin", "2026-03-10 21:00")]


def test_a_dose_with_no_day_is_asked_about_and_can_still_be_made_daily(bot):
    question = bot.say("ramipril 5mg 4pm")
    bot.press(question, "Just once")
    assert "Just once" in question.text
    bot.wait("2026-03-10 17:00")
    bot.press(question, "Every day")
    assert [ring[:9] for ring in rings(bot.wait("2026-03-12 17:00"))] == ["Wed 16:00", "Thu 16:00"]


def test_every_day_does_not_double_a_series_unasked(bot):
    bot.say("insulin every Wednesday at 8am")
    bot.wait(minutes=1)
    question = bot.say("remind me tomorrow at 9am to take insulin")
    bot.press(question, "Add another")
    bot.press(question, "Every day")
    assert "set already" in question.text and bot.rows()[1].rule is None


def test_a_scheduled_medicine_rings_and_keeps_its_most(bot):
    receipt = bot.say("metformin 500mg every 12 hours; maximum 2 g per day")
    assert "every 12 hours" in receipt.text and "Your most in any 24 hours: 2 g" in receipt.text


def test_a_gap_alone_asks_for_a_most(bot):
    assert "No most for a day is set" in bot.say("codeine 30mg 4-6 hourly prn").text
    assert "No most" not in bot.say("codeine max 4 doses a day").text


def test_up_to_is_asked_about(bot):
    question = bot.say("naproxen 250mg one up to twice a day")
    bot.press(question, "As needed")
    assert "24 hours: 2 doses" in question.text and bot.due() == []


def test_a_message_that_names_a_medicine_is_about_it(bot):
    bot.say(WARFARIN)
    assert "#1 warfarin 3mg" in bot.say("the warfarin bruising again").text
    choose(bot, bot.say("warfarin 2mg"), "Only the next")
    assert week(bot, "2026-03-11 23:00") == "Tue 18:00 2mg, Wed 18:00 3mg"
    assert "56 left" in bot.say("I've got 56 warfarin").text


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("ring the bank three mondays from now", ("ring the bank", "2026-03-30 09:00")),
        ("council tax 25th monthly", ("council tax", "2026-03-25 09:00")),
        ("optician 19th 3.40", ("optician", "2026-03-19 15:40")),
        ("Create a reminder for June 2 to schedule the MOT", ("schedule the MOT", "2026-06-02 09:00")),
    ],
)
def test_terse_requests(bot, text, due):
    bot.say(text)
    assert bot.due() == [due]


def test_a_birthday_and_a_day_of_the_month_are_offered_as_repeats(bot):
    bot.press(bot.say("Jo's birthday 2 June"), "Every year")
    choose(bot, bot.say("mortgage 5th of the month"), "every month")
    assert [row.rule.split(";")[0] for row in bot.rows()] == ["FREQ=YEARLY", "FREQ=MONTHLY"]


def test_a_question_about_this_month_leaves_out_the_next(bot):
    bot.say("water bill April 9")
    assert "Apr" not in bot.say("what bills are due this month").text


def test_a_persons_name_needs_no_apostrophe(ada, bo):
    bo.say("remind Ada to take her drops every day at 9am")
    assert "Cancelled" in bo.say("cancel adas drops").text


def test_parse_gives_what_the_first_button_would_set(cli):
    reading = json.loads(cli("parse", "--json", "cefalexin 500mg 1 tds for 5/7").out)
    assert (reading["outcome"], reading["reminders"]) == ("ask", [])
    assert [(one["left"], one["medicine"]["quantity"]) for one in reading["suggested"]] == [(15, 1)]


@pytest.mark.parametrize(
    "news", ["stopped the bupropion", "I've stopped taking bupropion", "my doctor took me off bupropion"]
)
def test_news_of_stopping_a_medicine_offers_to_cancel_it(bot, news):
    bot.say("bupropion 150mg daily at 8am")
    question = bot.say(news)
    assert len(bot.due()) == 1
    bot.press(question, "Cancel it for good")
    assert bot.due() == []


def test_done_beside_a_request_does_both(bot):
    bot.say("ramipril 5mg daily at 3pm")
    (ring,) = bot.wait(hours=1)
    bot.say("Done, remind me tomorrow at 9 to call the GP")
    assert "✅ Done" in ring.text and ("call the GP", "2026-03-11 09:00") in bot.due()


def test_the_question_about_new_amounts_by_weekday_gives_them(bot):
    bot.say("warfarin 4mg daily at 6pm")
    assert "“warfarin 2mg, 3mg”" in bot.say("warfarin 3mg on tuesdays and 2mg other days").text


def test_amounts_alone_set_nothing(bot):
    bot.say("ibuprofen 100 mg/5 ml, 10 ml, bottle 100 ml")
    assert bot.rows() == []


def test_a_time_that_moves_past_another_does_not_take_its_amount(bot):
    bot.say("metformin 500mg 2 tablets at 8am and 1 tablet at 8pm every day")
    bot.say("move metformin to 8pm and 9pm every day")
    assert "Its amounts go with its times" in bot.telegram.sent[-1].text
    assert "• 09:00: 2 tablets\n• 20:00: 1 tablet" in bot.say("move metformin to 9am and 8pm every day").text
