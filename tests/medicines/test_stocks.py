"""Which stock a count is of, what a dose takes from it, and when it runs out."""

import pytest

from tests.medicines.test_counting import add_another, left, take


def say_all(bot, *messages):
    return [bot.say(words) for words in messages][-1]


@pytest.mark.parametrize(
    ("dose", "counts", "stocks"),
    [
        ("ramipril 5mg", ["30 ramipril left", "20 ramipril left"], ["20 left"]),
        ("ramipril 5mg", ["30 ramipril left", "refilled 28 ramipril 5mg"], ["58 left"]),
        (
            "ramipril 5mg",
            ["3 ramipril left", "refilled 28 ramipril 10mg"],
            ["3 left (5 mg)", "28 left (10 mg)"],
        ),
        ("ramipril 5mg", ["30 ramipril 2.5mg left", "20 ramipril left"], ["20 left (2.5 mg)"]),
        ("insulin 10 units", ["300 units of insulin left", "200 units of insulin left"], ["200 units left"]),
        (
            "insulin 10 units",
            ["300 units of insulin left", "9 ml insulin left"],
            ["300 units left", "9 ml left"],
        ),
        (
            "warfarin 3mg 2 tablets",
            ["9 warfarin 1mg left", "20 warfarin left"],
            ["9 left (1 mg)", "20 left (3 mg)"],
        ),
    ],
)
def test_a_count_goes_to_the_stock_of_its_unit_and_strength(bot, dose, counts, stocks):
    say_all(bot, f"{dose} every day at 3pm", *counts)
    assert [line.split(": ")[1] for line in left(bot, dose.split()[0])] == stocks


def test_a_refill_covers_the_doses_beyond_the_count(bot):
    say_all(bot, "ramipril every day at 3pm", "1 ramipril left")
    take(bot, "10 15:00", "11 15:00", "12 15:00")
    assert "26 left" in bot.say("refilled 28 ramipril").text


def test_a_new_count_after_a_new_amount_is_of_the_new_tablets(bot):
    say_all(bot, "ramipril 5mg every day at 3pm", "30 ramipril left", "rename #1 to ramipril 10mg")
    assert "One dose uses 1." in bot.say("28 ramipril left").text


def test_a_tapers_amount_says_nothing_of_its_tablets(bot):
    say_all(bot, "prednisolone at 3pm, 40mg for 2 days then 20mg for 2 days", "30 prednisolone left")
    take(bot, "10 15:00", "11 15:00", "12 15:00")
    assert left(bot, "prednisolone") == ["📦 prednisolone: 27 left"]


@pytest.mark.parametrize(
    ("dose", "count", "new", "is_asked"),
    [
        ("5mg", "30 ramipril left", "10mg", True),
        ("5mg", "30 ramipril 10mg left", "10mg", False),
        ("1 tablet", "30 ramipril left", "2 tablets", False),
    ],
)
def test_only_a_weight_that_the_tablets_lack_puts_them_in_doubt(bot, dose, count, new, is_asked):
    reply = say_all(bot, f"ramipril {dose} every day at 3pm", count, f"from Friday the ramipril is {new}")
    assert ("Have the tablets changed" in reply.text) is is_asked


def test_a_log_runs_out_at_the_rate_of_the_last_two_weeks(bot):
    say_all(bot, "ibuprofen as needed", "17 ibuprofen left")
    for _ in range(7):
        bot.wait(days=1)
        bot.say("took ibuprofen")
    # Seven in two weeks is one every other day, so ten last for twenty days from March 17.
    reply = bot.say("how many ibuprofen are left?")
    assert "10 left" in reply.text and "last two weeks, it runs out on Mon, Apr 6" in reply.text


def test_a_pause_with_no_end_uses_nothing(bot):
    say_all(bot, "ramipril every day at 3pm", "3 ramipril left", "pause the ramipril")
    assert "runs out on" not in bot.say("how many ramipril are left?").text


def test_a_stock_runs_out_with_the_last_dose_that_draws_on_it(bot):
    bot.say("warfarin 5mg 1 tablet every Wednesday at 3pm")
    add_another(bot, "warfarin 1mg 1 tablet every Friday at 3pm")
    bot.say("50 warfarin 1mg left")
    assert "runs out on Wed, Mar 18" in bot.say("2 warfarin 5mg left").text


def test_one_stock_can_be_counted_for_two_names(bot):
    say_all(bot, "blue pills every day at 3pm", "white pills every day at 4pm", "/list")
    bot.press(bot.say("30 pills left"), "One stock for all of these")
    take(bot, "10 15:00", "10 16:00")
    assert "28 left" in bot.say("/stock").text


def test_a_lone_stock_is_dropped_by_the_name_of_its_dose(bot):
    say_all(bot, "warfarin 6mg every day at 3pm", "30 warfarin 3mg left", "stop counting warfarin 6mg")
    assert "no count" in bot.say("/stock").text


@pytest.mark.parametrize(
    ("counts", "stocks"),
    [
        (["30 ramipril left", "refilled 28 ramipril"], ["58 left"]),
        (["30 ramipril 5mg left", "refilled 28 ramipril 5mg"], ["58 left (5 mg)"]),
        (["30 ramipril left", "20 ramipril 2.5mg left"], ["20 left (2.5 mg)"]),
    ],
)
def test_a_refill_adds_to_its_stock_and_a_count_replaces_it(bot, counts, stocks):
    say_all(bot, "ramipril 5mg every day at 3pm", *counts)
    assert [line.split(": ")[1] for line in left(bot, "ramipril")] == stocks


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("100001 warfarin 5mg left", "from 0 to"),
        ("warn me 400 days before the warfarin runs out", "from one day to a year"),
        ("stop counting warfarin 3mg", "Say which you mean, like: 30 warfarin 5 mg left"),
        ("a dose of warfarin is 3 tablets", "own words say what a dose uses"),
    ],
)
def test_what_cannot_be_counted_is_refused_with_its_reason(bot, words, answer):
    say_all(bot, "warfarin 5mg 2 tablets every day at 3pm", "9 warfarin 5mg left", "9 warfarin 1mg left")
    assert answer in bot.say(words).text


@pytest.mark.parametrize(
    ("change", "last_day"),
    [
        ("pause the ramipril until Friday", "Sun, Mar 15"),
        ("move today's ramipril to 6pm", "Thu, Mar 12"),
    ],
)
def test_a_stock_allows_for_a_pause_and_a_moved_dose(bot, change, last_day):
    say_all(bot, "ramipril every day at 3pm", "3 ramipril left", change)
    assert f"runs out on {last_day}" in bot.say("how many ramipril are left?").text


def test_there_is_no_date_while_one_reminders_use_is_unknown(bot):
    bot.say("amoxicillin 5ml every day at 3pm")
    add_another(bot, "amoxicillin 250mg every day at 9pm")
    assert "cannot say when it runs out" in bot.say("100 ml amoxicillin left").text


@pytest.mark.parametrize(("patient_shares", "sees"), [(True, True), (False, False)])
def test_only_the_patients_own_share_opens_a_stock_that_an_ended_reminder_drew_on(
    ada, bo, patient_shares, sees
):
    say_all(ada, "sertraline 50mg every day at 8am", "30 sertraline left", "/cancel 1")
    if patient_shares:
        say_all(ada, "sertraline 50mg every day at 9am", "share the sertraline with Bo")
    else:
        bo.say("remind Ada to take sertraline 50mg every day at 9am")
    listed = bo.say("/meds Ada").text
    assert "sertraline" in listed and ("30 left" in listed) is sees


@pytest.mark.parametrize(
    ("answer", "said", "stocks"),
    [
        ("Same tablets", "Confirmed.", ["28 left (5 mg)"]),
        ("New tablets", "how many you have", ["30 left (5 mg)", "0 left (10 mg)"]),
    ],
)
def test_a_new_amount_draws_on_the_tablets_that_the_user_names(bot, answer, said, stocks):
    question = say_all(bot, "ramipril 5mg every day at 3pm", "30 ramipril left", "rename #1 to ramipril 10mg")
    bot.press(question, answer)
    assert any(said in message.text for message in bot.telegram.sent)
    take(bot, "10 15:00")
    assert [line.split(": ")[1] for line in left(bot, "ramipril")] == stocks
