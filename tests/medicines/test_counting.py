"""Limits and stock count every dose of a medicine, and the past stays."""

import pytest

from tests.durability.mishaps import texts
from tests.harness import on_both_databases
from tests.record.people import record

MAY_TAKE, HOW_SOON = "allow another now", "when can I take paracetamol again?"


def add_another(bot, words):
    bot.press(question := bot.say(words), "Add another")
    return question


def take(bot, *times):
    for time in times:
        *_, ring = (message for message in bot.wait(f"2026-03-{time}") if "10 min" in message.buttons)
        bot.press(ring, "Done")
    return ring


@on_both_databases
def test_a_limit_counts_scheduled_doses(bot):
    bot.say("paracetamol 1g every day at 3pm, 6pm, 9pm and 11pm")
    assert "One dose counts as 0.5 g" in add_another(bot, "paracetamol 500mg as needed, max 4g a day").text
    ring = take(bot, "10 15:00", "10 18:00", "10 21:00", "10 23:00")
    answer = bot.say(HOW_SOON).text
    assert "In the last 24 hours: 4 g" in answer and MAY_TAKE not in answer
    assert "not before Wed, Mar 11 at 15:00" in answer and "reaches your most" in ring.text


@pytest.mark.parametrize(("most", "is_allowed"), [("1500mg", True), ("1499mg", False)])
def test_the_next_dose_must_fit_whole(bot, most, is_allowed):
    bot.say("paracetamol 1g every day at 3pm")
    add_another(bot, f"paracetamol 500mg as needed, max {most} a day")
    take(bot, "10 15:00")
    assert (MAY_TAKE in bot.say(HOW_SOON).text) == is_allowed


@pytest.mark.parametrize(("now", "is_allowed"), [("18:59", False), ("19:00", True)])
def test_a_dose_that_is_not_marked_may_have_been_taken(bot, now, is_allowed):
    bot.say("paracetamol 1g every day at 3pm")
    add_another(bot, "paracetamol 500mg as needed, at most every 4 hours")
    bot.wait(f"2026-03-10 {now}")
    answer = bot.say(HOW_SOON).text
    assert (MAY_TAKE in answer, "due 15:00, is not marked" in answer) == (is_allowed, not is_allowed)


def test_a_skipped_dose_does_not_count(bot):
    bot.say("paracetamol 1g every day at 3pm")
    add_another(bot, "paracetamol 500mg as needed, at most every 4 hours")
    bot.press(bot.wait("2026-03-10 15:00")[0], "Skip")
    assert MAY_TAKE in bot.say(HOW_SOON).text


def test_a_dose_of_unknown_weight_allows_no_other(bot):
    bot.say("paracetamol 2 tablets every day at 3pm")
    add_another(bot, "paracetamol 500mg as needed, max 4g a day")
    take(bot, "10 15:00")
    answer = bot.say(HOW_SOON).text
    assert "cannot tell how much" in answer and MAY_TAKE not in answer


def test_a_ring_names_a_recent_dose_of_the_same_medicine_and_the_limit(bot):
    bot.say("paracetamol 1g every day at 3pm")
    add_another(bot, "paracetamol 500mg as needed, at most every 4 hours")
    bot.say("took paracetamol 500mg")
    (ring,) = texts(bot.wait("2026-03-10 15:00"))
    assert "last taken 60 minutes ago: 14:00 (paracetamol 500mg)" in ring and "not before 18:00" in ring


def test_a_late_dose_does_not_ring_just_before_another_reminder_of_its_medicine(bot):
    bot.say("metformin 1g every day at 3pm")
    add_another(bot, "metformin 500mg every day at 11pm")
    (notice,) = texts(bot.restart().jump("2026-03-10 22:55"))
    assert "too close to the one due Tue, Mar 10 at 23:00" in notice


def test_another_name_joins_two_medicines(bot):
    bot.say("Tylenol 1g every day at 3pm")
    bot.say("paracetamol 500mg as needed, max 1g a day")
    take(bot, "10 15:00")
    assert MAY_TAKE in bot.say(HOW_SOON).text
    receipt = bot.say("Tylenol is my paracetamol")
    assert MAY_TAKE not in bot.say(HOW_SOON).text
    bot.press(receipt, "Undo")
    assert MAY_TAKE in bot.say(HOW_SOON).text


def test_another_name_is_known_afterwards(bot):
    bot.say("paracetamol 500mg as needed")
    bot.say("Panadol is my paracetamol")
    bot.say("took panadol")
    assert len(record(bot)) == 1 and "Change it" in bot.say("panadol every day at 9am").buttons


@on_both_databases
def test_two_strengths_have_two_stocks(bot):
    bot.say("warfarin 7mg every day at 3pm")
    bot.say("30 warfarin 5mg left")
    assert "One dose uses 2." in bot.say("10 warfarin 1mg left").text
    take(bot, "10 15:00")
    stock = bot.say("/stock").text
    assert "warfarin: 29 left (5 mg)" in stock and "warfarin: 8 left (1 mg)" in stock
    assert "Say which you mean" in bot.say("20 warfarin left").text


def test_a_refill_goes_to_the_stock_that_warned(bot):
    bot.say("warfarin 7mg every day at 3pm")
    bot.say("30 warfarin 5mg left")
    bot.say("4 warfarin 1mg left")
    bot.press(warning := bot.telegram.sent[-1], "Refilled")
    bot.press(warning, "+28")
    assert "warfarin: 32 left (1 mg)" in warning.text


def test_new_words_leave_the_past_as_it_was(bot):
    bot.say("ramipril 1 tablet every day at 3pm")
    bot.say("30 ramipril left")
    take(bot, "10 15:00", "11 15:00", "12 15:00")
    assert "One dose uses 2" in bot.say("rename the ramipril to ramipril 2 tablets").text
    assert "27 left" in bot.say("/stock").text
    take(bot, "13 15:00")
    assert "25 left" in bot.say("/stock").text


def test_the_record_and_a_cancellation_give_the_amount_that_applied(bot):
    bot.say("sertraline 50mg every day at 3pm")
    take(bot, "10 15:00")
    bot.say("from tomorrow the sertraline is 100mg")
    take(bot, "11 15:00")
    assert "sertraline 50mg → sertraline 100mg: 2 of 2" in bot.say("/history").text
    assert "Cancelled: sertraline 100mg" in bot.say("cancel the sertraline").text


@pytest.mark.parametrize(
    ("answer", "left"),
    [("Same tablets", ["27 left (5 mg)"]), ("New tablets", ["29 left (5 mg)", "27 left (10 mg)"])],
)
def test_a_new_amount_asks_whether_the_tablets_changed(bot, answer, left):
    bot.say("ramipril 5mg every day at 3pm")
    assert "One dose uses 1." in bot.say("30 ramipril left").text
    take(bot, "10 15:00")
    receipt = bot.say("from tomorrow the ramipril is 10mg")
    assert "Have the tablets changed too?" in receipt.text
    bot.press(receipt, answer)
    if answer == "New tablets":
        bot.say("28 ramipril 10mg left")
    take(bot, "11 15:00")
    stock = bot.say("/stock").text
    assert [words for words in left if words in stock] == left


def test_a_bottle_gets_no_date_until_the_size_of_a_dose_is_known(bot):
    bot.say("amoxicillin 250mg every day at 3pm and 11pm")
    receipt = bot.say("100 ml amoxicillin left").text
    assert "How much does one dose use?" in receipt and "runs out on" not in receipt
    take(bot, "10 15:00")
    receipt = bot.say("a dose of amoxicillin is 5 ml").text
    assert "95 ml left" in receipt and "runs out on Thu, Mar 19" in receipt


def test_a_mixture_cannot_be_counted_in_parts(bot):
    bot.say("iron and zinc every day at 3pm")
    assert "cannot count its parts" in bot.say("30 iron left").text
    assert "30 left" in bot.say("30 iron and zinc left").text


def test_a_carer_sees_no_stock_by_setting_a_reminder_of_the_same_name(bot, ada, bo):
    ada.say("sertraline 50mg every day at 8am")
    ada.say("9 sertraline left")
    bo.say("remind Ada to take sertraline every year on January 1 at 9am")
    ada.press(ada.last, "Add another")
    bo.say("how many sertraline does Ada have left?")
    bo.say("/stock Ada")
    bo.say("/meds Ada")
    bot.wait("2026-03-18 12:00")
    assert any("refill" in message.text for message in ada.inbox)
    assert not any(word in message.text for message in bo.inbox for word in ("📦", "50mg", "refill"))


def test_a_carer_who_sees_some_doses_is_not_told_what_the_limits_allow(bot, ada, bo):
    ada.say("paracetamol 1g every day at 3pm")
    ada.press(ada.say("paracetamol 500mg as needed, max 4g a day"), "Add another")
    ada.say("share #2 with Bo")
    take(bot, "10 15:00")
    assert "last 24 hours" not in bo.say("Ada took paracetamol").text


def left(bot, name):
    return [line for line in bot.say(f"how many {name} are left?").text.splitlines() if "📦" in line]


@on_both_databases
def test_doses_stay_with_their_medicine_when_a_reminder_goes_over_to_another(bot):
    bot.say("paracetamol 1g every day at 3pm and 6pm")
    add_another(bot, "paracetamol 1g as needed, max 2g a day")
    bot.say("30 paracetamol left")
    take(bot, "10 15:00", "10 18:00")
    bot.press(renamed := bot.say("rename #1 to ibuprofen 400mg"), "A different medicine")
    assert "In the last 24 hours: 2 g" in bot.say(HOW_SOON).text
    assert left(bot, "paracetamol") == ["📦 paracetamol: 28 left"]
    assert "no count" in bot.say("how many ibuprofen are left?").text
    assert "💊 ibuprofen 400mg" in bot.say("/meds").text
    bot.press(renamed, "Undo")
    assert left(bot, "paracetamol") == ["📦 paracetamol: 28 left"]


@pytest.mark.parametrize(
    ("old", "new", "stock_follows"),
    [
        ("blood pressure pills", "ramipril", True),
        ("ramipirl", "ramipril", True),
        ("insulin", "insulin glargine", True),
        ("ramipril", "losartan", False),
        ("blue inhaler", "brown inhaler", False),
        ("hydralazine", "hydroxyzine", False),
        ("paracetamol", "paracetamol and codeine", False),
    ],
)
def test_only_a_corrected_name_takes_the_stock_along(bot, old, new, stock_follows):
    bot.say(f"{old} 5mg every day at 3pm")
    bot.say(f"30 {old} left")
    take(bot, "10 15:00")
    reply = bot.say(f"rename #1 to {new} 5mg")
    if not stock_follows:
        bot.press(reply, "A different medicine")
    listed = bot.say("/meds").text
    assert f"💊 {new} 5mg" in listed and ("29 left" in listed) is stock_follows


def test_a_brand_keeps_the_counts_once_the_user_says_that_it_is_the_same(bot):
    bot.say("paracetamol 500mg as needed, max 4g a day")
    bot.say("took paracetamol")
    bot.press(bot.say("rename #1 to tylenol 500mg"), "The same medicine")
    assert "In the last 24 hours: 0.5 g" in bot.say("when can I take tylenol?").text


@pytest.mark.parametrize("related", ["paracetamol extra", "paracetamol and codeine"])
def test_a_related_medicine_keeps_a_limit_from_allowing_another(bot, related):
    bot.say("paracetamol 500mg as needed, max 4g a day")
    add_another(bot, f"{related} every day at 3pm")
    take(bot, "10 15:00")
    answer = bot.say(HOW_SOON).text
    assert "may have the same medicine" in answer and MAY_TAKE not in answer
    bot.wait("2026-03-11 14:59")
    bot.say("/cancel 2")
    bot.wait(minutes=2)
    assert MAY_TAKE in bot.say(HOW_SOON).text


def test_counting_another_strength_leaves_the_first_stock_as_it_is(bot):
    bot.say("warfarin 6mg every day at 3pm")
    bot.say("60 warfarin 1mg left")
    take(bot, "10 15:00", "11 15:00")
    bot.say("20 warfarin 5mg left")
    assert left(bot, "warfarin") == ["📦 warfarin: 48 left (1 mg)", "📦 warfarin: 20 left (5 mg)"]
    take(bot, "12 15:00")
    bot.say("stop counting warfarin 5mg")
    assert left(bot, "warfarin") == ["📦 warfarin: 47 left (1 mg)"]


def test_a_new_use_for_a_dose_leaves_the_doses_before_it(bot):
    bot.say("ramipril 10mg every day at 3pm")
    bot.say("30 ramipril left")
    take(bot, "10 15:00", "11 15:00")
    bot.say("a dose of ramipril is 2 tablets")
    take(bot, "12 15:00")
    assert left(bot, "ramipril") == ["📦 ramipril: 26 left (5 mg)"]


def test_two_names_that_become_one_medicine_add_up_their_stocks(bot):
    for name, time in (("paracetamol", "3pm"), ("tylenol", "4pm")):
        bot.say(f"{name} 500mg every day at {time}")
        bot.say(f"20 {name} left")
    take(bot, "10 15:00", "10 16:00")
    joined = bot.say("Tylenol is my paracetamol")
    assert left(bot, "paracetamol") == ["📦 paracetamol: 38 left"]
    bot.press(joined, "Undo")
    assert left(bot, "tylenol") == ["📦 tylenol: 19 left"]


def test_another_name_reaches_a_medicines_limits(bot):
    bot.say("paracetamol 500mg as needed, max 4g a day")
    bot.say("Tylenol is my paracetamol")
    assert MAY_TAKE in bot.say("when can I take tylenol?").text


def test_a_carer_sees_no_stock_that_a_private_reminder_draws_on(bot, ada, bo):
    ada.say("diazepam 2mg every day at 8am")
    ada.say("share the diazepam with Bo")
    ada.say("30 diazepam left")
    assert "30 left" in bo.say("/meds Ada").text
    ada.press(ada.say("diazepam 2mg as needed"), "Add another")
    assert "left" not in bo.say("/meds Ada").text


def test_several_tablets_of_a_stated_strength_are_all_counted(bot):
    bot.say("ibuprofen 200mg as needed, max 1200mg a day")
    assert "In the last 24 hours: 800 mg" in bot.say("took 2 x 400mg ibuprofen").text


def test_a_new_amount_of_a_log_leaves_its_earlier_doses(bot):
    bot.say("ibuprofen 200mg as needed, max 1200mg a day")
    bot.say("took ibuprofen")
    bot.wait(hours=5)
    bot.say("change the ibuprofen to 400mg")
    assert "In the last 24 hours: 600 mg" in bot.say("took ibuprofen").text


def test_a_count_of_pens_is_not_taken_for_units(bot):
    bot.say("lantus 20 units every day at 9pm")
    assert "How much does one dose use?" in bot.say("3 lantus pens left").text


@pytest.mark.parametrize(("now", "is_allowed"), [("20:59", False), ("21:00", True)])
def test_a_dose_that_rang_late_and_is_not_marked_counts_from_its_ring(bot, now, is_allowed):
    bot.say("paracetamol 1g every day at 3pm")
    add_another(bot, "paracetamol 500mg as needed, at most every 4 hours")
    bot.restart().jump("2026-03-10 17:00")
    bot.wait(f"2026-03-10 {now}")
    assert (MAY_TAKE in bot.say(HOW_SOON).text) == is_allowed


@pytest.mark.parametrize("words", ["took #2", "took #2 at 3pm", "took 1 tablet of #2"])
def test_a_dose_told_of_by_number_is_not_put_down_to_what_is_ringing(bot, words):
    bot.say("codeine 2 tablets every day at 3pm")
    bot.say("ibuprofen 200mg as needed")
    bot.wait("2026-03-10 16:30")
    receipt = bot.say(words).text
    assert receipt.startswith("ibuprofen") and "Done" in receipt


def test_change_it_replaces_a_number_of_tablets_that_was_given_for_a_date(bot):
    bot.say("ibuprofen 200mg 2 tablets every day at 3pm")
    bot.say("from today the ibuprofen is 3 tablets")
    bot.press(bot.say("ibuprofen 200mg 1 tablet every day at 3pm"), "Change it")
    assert "200mg 1 tablet" in take(bot, "10 15:00").text


def test_the_list_gives_todays_number_of_tablets_until_the_day_is_over(bot):
    bot.say("ibuprofen 200mg 2 tablets every day at 3pm")
    bot.say("from tomorrow the ibuprofen is 3 tablets")
    take(bot, "10 15:00")
    assert "💊 ibuprofen 200mg 2 tablets" in bot.say("/meds").text


def test_amounts_planned_for_one_medicine_never_pass_to_another(bot):
    bot.say("prednisolone 5mg every day at 3pm")
    bot.say("from tomorrow the prednisolone is 40mg")
    assert "has amounts planned" in bot.say("rename #1 to warfarin 3mg").text
    assert "prednisolone 40mg" in take(bot, "10 15:00", "11 15:00").text


def test_a_medicine_is_found_by_its_whole_name_beside_a_mixture(bot):
    bot.say("paracetamol 500mg as needed")
    add_another(bot, "paracetamol and caffeine 1 tablet every day at 3pm")
    assert "📦 paracetamol: 30 left" in bot.say("30 paracetamol left").text
    assert "tylenol" in bot.say("Tylenol is my paracetamol").text


def test_a_limit_is_measured_for_the_log_whichever_name_is_used(bot):
    bot.say("Tylenol 500mg every day at 3pm")
    bot.say("paracetamol 1g as needed, max 1200mg a day")
    bot.say("Tylenol is my paracetamol")
    take(bot, "10 15:00")
    assert "not before" in bot.say("when can I take tylenol again?").text


def test_a_mixture_still_counts_after_its_only_reminder_goes_over_to_another(bot):
    bot.say("paracetamol 500mg as needed, max 4g a day")
    add_another(bot, "paracetamol and codeine every day at 3pm")
    take(bot, "10 15:00")
    bot.say("rename #2 to naproxen 250mg")
    assert "may have the same medicine" in bot.say(HOW_SOON).text


def test_a_medicine_with_no_reminder_left_brings_its_limit_and_doses_to_a_merge(bot):
    bot.say("tylenol 500mg as needed, at most every 4 hours")
    bot.say("took tylenol")
    bot.press(bot.say("rename #1 to paracetamol 500mg"), "A different medicine")
    bot.say("Tylenol is my paracetamol")
    assert "not before 18:00" in bot.say(HOW_SOON).text


@on_both_databases
def test_undoing_a_rename_leaves_the_doses_since_with_the_medicine_that_they_were(bot):
    bot.say("ibuprofen 400mg every day at 3pm")
    bot.say("30 ibuprofen left")
    take(bot, "10 15:00")
    bot.press(renamed := bot.say("rename #1 to paracetamol 1g"), "A different medicine")
    take(bot, "11 15:00")
    bot.press(renamed, "Undo")
    assert left(bot, "ibuprofen") == ["📦 ibuprofen: 29 left"]
    bot.say("paracetamol 500mg as needed, max 4g a day")
    assert "In the last 24 hours: 1 g" in bot.say(HOW_SOON).text


def test_correcting_one_of_a_medicines_two_reminders_asks_before_it_leaves_the_limit(bot):
    bot.say("paracetmol 500mg as needed, max 4g a day")
    add_another(bot, "paracetmol 1g every day at 3pm")
    take(bot, "10 15:00")
    bot.press(bot.say("rename #1 to paracetamol 500mg"), "The same medicine")
    assert "In the last 24 hours: 1 g" in bot.say(HOW_SOON).text


def test_a_merge_keeps_the_stricter_of_limits_in_tablets_and_in_doses(bot):
    bot.say("paracetamol 2 tablets as needed, max 8 tablets a day")
    bot.say("tylenol 2 tablets as needed, max 2 doses a day")
    assert "Your most in any 24 hours: 4 tablets" in bot.say("Tylenol is my paracetamol").text


def test_a_merge_leaves_each_strength_as_it_stood(bot):
    bot.say("coumadin 6mg every day at 3pm")
    bot.say("warfarin 5mg every Monday at 9am")
    for count in ("20 coumadin 5mg", "30 coumadin 1mg", "10 warfarin 5mg"):
        bot.say(f"{count} left")
    take(bot, "10 15:00")
    bot.say("Coumadin is my warfarin")
    assert left(bot, "warfarin") == ["📦 warfarin: 29 left (1 mg)", "📦 warfarin: 29 left (5 mg)"]


def test_a_limit_makes_room_for_the_next_dose_as_it_is_planned(bot):
    bot.say("ibuprofen 500mg every day at 3pm and 6pm")
    bot.say("ibuprofen max 1200mg a day")
    take(bot, "10 15:00")
    assert MAY_TAKE in bot.say("when can I take ibuprofen again?").text
    bot.say("change the ibuprofen to 800mg")
    assert MAY_TAKE not in bot.say("when can I take ibuprofen again?").text


def test_a_dose_that_is_over_the_most_by_itself_is_never_allowed(bot):
    bot.say("ibuprofen 600mg as needed, max 400mg a day")
    answer = bot.say("when can I take ibuprofen?").text
    assert "One dose alone" in answer and MAY_TAKE not in answer


@pytest.mark.parametrize("question", ["when did I last take sertraline?", "/history sertraline"])
def test_a_former_medicines_doses_are_found_by_its_name(bot, question):
    bot.say("sertraline 50mg every day at 3pm")
    take(bot, "10 15:00")
    bot.say("rename sertraline to fluoxetine 20mg")
    answer = bot.say(question).text
    assert "sertraline 50mg" in answer and "15:00" in answer


def test_a_pause_with_no_end_does_not_make_a_stock_enough(bot):
    for words in ("ramipril 5mg every day at 8pm", "3 ramipril left", "pause ramipril"):
        bot.say(words)
    assert bot.say("/stock").text.endswith("3 left\nIt is paused, so I cannot say when it runs out.")
    bot.say("resume ramipril")
    assert "It runs out on Thu, Mar 12." in bot.say("/stock").text
