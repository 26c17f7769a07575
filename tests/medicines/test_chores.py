"""Chores stay out of anything about medicines, and the medicines can be listed."""

from tests.durability.mishaps import texts
from tests.record.people import record


def test_taking_my_meds_does_not_tick_the_bins(bot):
    bot.say("bins out every day at 7pm")
    bot.wait("2026-03-10 19:30")
    bot.say("took my meds")
    assert record(bot) == ["10 19:00 unmarked"]


def test_a_chore_is_done_and_is_in_the_record_only_by_name(bot):
    bot.say("clean bathroom every day at 3pm")
    bot.say("ramipril every day at 3pm")
    for ring in bot.wait("2026-03-10 15:00"):
        bot.press(ring, "Done")
    everything, named = bot.say("/history").text, bot.say("/history bathroom").text
    assert "ramipril: 1 of 1 taken" in everything and "bathroom" not in everything
    assert "1 of 1 done" in named and "taken" not in named


def test_a_chore_rings_however_late_and_warns_of_no_double_dose(bot):
    bot.say("feed the cat every day at 8pm")
    (late,) = [message for message in bot.restart().jump("2026-03-11 19:55") if message.text.startswith("⏰")]
    bot.press(late, "Done")
    assert texts(bot.wait(minutes=5)) == ["⏰ feed the cat"]


def test_one_sentence_corrects_what_is_a_medicine_either_way(bot):
    assert "💊" not in bot.say("zorbex every day at 8am").text
    assert "💊 zorbex" in bot.say("zorbex is a medicine").text
    assert "💊 lemon" in bot.say("lemon drops every day at 9am").text
    assert "chore" in bot.say("the lemon drops are not a medicine").text
    listed = bot.say("/meds").text
    assert "zorbex" in listed and "lemon" not in listed


def test_the_list_of_medicines_gives_each_with_todays_amount(bot):
    bot.say("sertraline 50mg every day at 8pm")
    bot.say("salbutamol 2 puffs as needed, max 8 puffs a day")
    bot.say("bins every Thursday at 7pm")
    bot.say("amoxicillin 500mg every day at 9am")
    bot.say("30 sertraline left")
    bot.say("from tomorrow the sertraline is 100mg")
    bot.say("cancel the amoxicillin")
    assert "sertraline 50mg" in bot.say("/meds").text
    bot.wait("2026-03-11 21:00")
    sertraline, salbutamol, stopped = sorted(
        bot.say("what medicines am I taking?").text.split("\n\n"), key=order
    )
    assert (
        sertraline.startswith("💊 sertraline 100mg\n") and "20:00" in sertraline and "30 left" in sertraline
    )
    assert salbutamol.startswith("💊 salbutamol 2 puffs\n") and "8 puffs" in salbutamol
    assert "amoxicillin 500mg" in stopped and "Stopped" in stopped


def order(block):
    return [name in block for name in ("amoxicillin", "salbutamol", "sertraline")]


def test_the_command_line_lists_medicines_and_their_numbers(cli):
    cli.add("amoxicillin 500mg 1 capsule", "2027-03-02T09:00", "--repeat=FREQ=DAILY")
    cli.add("bins")
    medicine = {"name": "amoxicillin", "for": None, "strength": "500 mg", "quantity": 1, "unit": "capsule"}
    medicine |= {"as_needed": False, "gap_hours": None, "most_doses": None}
    assert [job["medicine"] for job in cli.jobs()] == [medicine, None]
    (listed,) = cli("meds", "--json").json
    assert listed["name"] == "amoxicillin" and [each["id"] for each in listed["reminders"]] == [1]
    assert "amoxicillin 500mg 1 capsule" in cli("meds").out
