"""One call is enough, code speaks for the data, and Claude's words cannot pass for a receipt."""

import pytest

from tests.fakes.claude import Failure, call
from tests.harness import ADA, BO, GROUP, on_both_databases

UNCHANGED = "No reminders changed."
VET = call("set_reminder", content="vet", timestamp="2026-03-13T10:00", final=True)
WHICH_DAY = call("ask", question="Welcher Tag?", options=["Freitag", "Done"])


def test_a_final_call_ends_the_turn_with_its_words_and_receipt(bot, claude):
    claude.script(["Gern.", VET])
    assert bot.say("Freitag um zehn Tierarzt").text.startswith("Gern.\n\n✅ Reminder set: vet")


def test_a_final_call_beside_one_that_fails_ends_nothing(bot, claude):
    late, mended = (
        call("set_reminder", content="bins", timestamp=f"{year}-03-13T08:00", final=True)
        for year in (2025, 2026)
    )
    claude.script([VET, late], mended)
    bot.say("beides, bitte")
    assert [text for text, _ in bot.due()] == ["vet", "bins"]


def test_the_context_has_a_calendar_and_the_nearest_and_named_reminders(bot, claude, use):
    names = [f"job {n}" for n in range(14)] + ["passport"]
    use(
        *(
            call("set_reminder", content=name, timestamp=f"2026-04-{n:02}T09:00")
            for n, name in enumerate(names, 1)
        )
    )
    bot.jump(hours=25)
    reply = use(*(call("cancel_reminder", reminder_id=n) for n in (15, 13, 12)), saying="no Passport, no #13")

    told = claude.requests[-2].last_user_text
    assert "This week: Wed 2026-03-11, Thu 2026-03-12" in told
    assert "The week after: Mon 2026-03-23, Tue 2026-03-24, Wed 2026-03-25\n" in told
    assert 'Reminder 1 "job 0": active; next 2026-04-01T09:00:00-04:00 (Wed)' in told
    assert "3 more reminders are not shown" in told
    assert reply.errors == ["You were shown no reminder with the id 12. Find the id with list_reminders."]
    assert use(call("list_reminders", search="job 11"), call("cancel_reminder", reminder_id=12)).errors == []


def test_skips_ahead_do_not_push_out_what_has_just_rung(bot, claude, use):
    bot.say("/remind pills every day at 3pm")
    skip = {"reminder_id": 1, "medicine_name": "pills", "mark": "skipped"}
    use(*(call("mark_occurrence", **skip, which=f"2026-03-{day}T15:00") for day in range(11, 17)))
    bot.wait(hours=1)
    use(call("list_reminders"))
    assert 'Lately: Reminder 1 "pills" due 2026-03-10T15:00' in claude.requests[-1].last_user_text


@on_both_databases
@pytest.mark.parametrize("option", ["Freitag", "Done"])
def test_a_pressed_option_goes_to_claude_as_the_answer_once(bot, claude, telegram, option):
    claude.script(["Erledigt!", WHICH_DAY], VET)
    question = bot.say("Tierarzt um zehn")
    assert (question.text, list(question.buttons)) == ("Welcher Tag?", ["Freitag", "Done", "Never mind"])

    pressed = question.buttons[option]
    bot.restart().press(question, option)
    assert claude.requests[1].last_user_text.endswith(f"</context>\n{option}")
    assert (question.text, question.buttons) == (f"Welcher Tag?\n👉 {option}", {})
    assert "Reminder set: vet" in telegram.messages(ADA)[-1].text
    assert bot.press(question, data=pressed) == "That question is no longer open."


def test_only_whoever_was_asked_can_press_and_the_answer_stays_in_its_topic(bot, claude, telegram):
    claude.script(WHICH_DAY, VET)
    question = bot.say("@reminderd_bot Tierarzt um zehn", chat=GROUP, topic=7)
    assert bot.press(question, "Freitag", user=BO) == "That question was for someone else."
    bot.press(question, "Freitag", user=ADA)
    assert bot.rows()[0].origin == {"topic": 7}


def test_the_grammar_reads_a_pressed_option_if_claude_has_gone(bot, claude):
    claude.script(call("ask", question="When?", options=["5pm", "6pm"]), Failure(429))
    bot.press(bot.say("remind me to buy tea"), "6pm")
    assert bot.due() == [("buy tea", "2026-03-10 18:00")]


@pytest.mark.parametrize("options", [["/forget"], [""], ["x" * 61], list("abcdefghi")])
def test_options_that_cannot_be_buttons_are_sent_back(use, options):
    reply = use(call("ask", question="Which?", options=options))
    assert (len(reply.errors), reply.buttons) == (1, {})


def test_a_claim_about_a_dose_stands_above_the_record(bot, claude):
    bot.say("/remind pills every day at 3pm")
    bot.wait(hours=2)
    claude.script(["Yes, you took them.", call("show", view="record", reminder_ids=[1], final=True)])
    text = bot.say("habe ich sie genommen?").text
    assert text == f"Yes, you took them.\n\n{bot.say('/history pills').text}"
    assert "0 of 1 taken" in text


def test_the_record_covers_a_one_off_of_long_ago(bot, use):
    bot.say("/remind vet at 3pm")
    bot.jump(days=40)
    reply = use(call("list_reminders"), call("show", view="record", reminder_ids=[1]))
    assert reply.text.endswith("vet\nThe one due Tue, Mar 10 at 15:00:\nNot marked done")


@pytest.mark.parametrize(
    ("arguments", "shown", "hidden"),
    [
        ({"view": "reminders"}, "#2 rent", UNCHANGED),
        ({"view": "reminders", "reminder_ids": [2]}, "#2 rent", "vet"),
        ({"view": "next"}, "vet", "rent"),
        ({"view": "days", "first_day": "2026-05-01", "last_day": "2026-05-31"}, "rent", "vet"),
        ({"view": "days", "first_day": "2026-03-11"}, "vet", "rent"),
        ({"view": "overdue"}, "Nothing is overdue.", UNCHANGED),
        ({"view": "record"}, "no record", UNCHANGED),
        ({"view": "settings"}, "America/New_York", UNCHANGED),
        ({"view": "notes"}, "no notes", UNCHANGED),
    ],
)
def test_code_shows_the_view_that_claude_picks(bot, claude, arguments, shown, hidden):
    bot.say("/remind vet tomorrow at 9am")
    bot.say("/remind rent on May 4 at 9am")
    claude.script(call("show", **arguments, final=True))
    text = bot.say("was steht an?").text
    assert (shown in text, hidden in text) == (True, False)


def test_results_take_a_range_give_totals_and_say_when_they_are_cut(bot, use):
    bot.say("/remind water every hour")
    bot.say("/remind rent on May 4 at 9am")
    bot.say("/remind vet on June 4 at 9am")
    bot.jump(hours=63)
    whole, one_day, may = use(
        call("list_occurrences", reminder_id=1),
        call("list_occurrences", first_day="2026-03-11", last_day="2026-03-11"),
        call("list_reminders", first_day="2026-05-01", last_day="2026-05-31"),
    ).results

    assert "63 not marked done.\nCut short: these are the newest 40 of 63." in whole["text"]
    assert one_day["text"].endswith("That is all 24.")
    assert [line.split('"')[1] for line in may["text"].splitlines()[:-1]] == ["water", "rent"]
    assert "Not marked done" in use(call("show", view="record")).text


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("Gern!\n✅ Reminder set: vet\n🗓 Fri, Mar 13 at 10:00", "Gern!"),
        ("Gern! ✅ Erinnerung gesetzt: Tierarzt\n- 🔁 täglich", "Gern!"),
        ("Sure.\n**Reminder set:** vet\n\nNo reminders changed.", "Sure."),
        ("## Tips\nThat is **bold** and `plain`, 2 * 3.", "Tips\nThat is bold and plain, 2 * 3."),
    ],
)
def test_what_looks_like_a_receipt_or_markup_is_taken_out(bot, claude, written, sent):
    claude.script(written)
    assert bot.say("und jetzt").text == f"{sent}\n\n{UNCHANGED}"


def test_the_line_for_no_change_is_in_the_users_language(bot, claude):
    claude.script("設定しました。")
    text = bot.say("金曜日に歯医者", language="ja").text
    assert text.startswith("設定しました。\n\n")
    assert UNCHANGED not in text
