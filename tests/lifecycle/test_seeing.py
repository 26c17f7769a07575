"""Lists, the record, notes and a user's data. Each test starts on Tuesday 10 March 2026 at 14:00."""

import json
import re
from datetime import timedelta

import pytest

from reminderd.actions.creating import SetReminder
from reminderd.core.actor import Actor
from reminderd.store import people
from reminderd.store.tables import JournalEntry, Note, Occurrence, Turn
from reminderd.when.plan import Plan
from tests.fakes.claude import Reply
from tests.harness import ADA, BO, NEW_YORK, on_both_databases
from tests.lifecycle.reading import heard, record


def test_the_list_is_grouped_by_day_and_manages_each_entry(bot):
    for words in ("dentist Friday 3pm", "pills daily at 8pm", "tea at 5pm"):
        bot.say(words)
    page = bot.say("/list")
    assert page.text == (
        "Tue, Mar 10\n17:00 #3 tea\n20:00 #2 pills · 🔁 every day at 20:00\n\nFri, Mar 13\n15:00 #1 dentist"
    )
    bot.press(page, "#2")
    skip = page.buttons["Skip the next"]
    bot.press(page, "Skip the next")
    assert bot.press(page, data=skip) == "That one was already skipped or moved."
    for number, labels in (("#1", ["Move", "In a week"]), ("#3", ["Cancel"])):
        page = bot.say("/list")
        for label in (number, *labels):
            bot.press(page, label)
    assert bot.due() == [("dentist", "2026-03-17 14:00"), ("pills", "2026-03-11 20:00")]


@pytest.mark.slow
def test_each_of_500_reminders_can_be_reached(bot, telegram):
    def fill(session):
        chat = people.ensure_chat(session, people.TELEGRAM, ADA)
        ada = Actor(session, bot.settings, people.ensure_user(session, ADA), chat, bot.clock.now)
        for n in range(1, 501):
            SetReminder("😀" * 200, Plan(ada.now + timedelta(days=n), NEW_YORK, "FREQ=YEARLY")).store(ada)

    bot.run(bot.database.write(fill))
    page = bot.say("list")
    seen = re.findall(r"#(\d+)", page.text)
    while "Later ›" in page.buttons:
        bot.press(page, "Later ›")
        page = telegram.messages()[-1]
        seen += [label[1:] for label in page.buttons if label.startswith("#")]
    assert seen == [str(n) for n in range(1, 501)]
    bot.say("cancel everything")
    assert telegram.sent[-1].text.endswith("…and 480 more reminders.")
    assert telegram.refused == []


def test_today_shows_what_is_done_open_and_coming(bot):
    for words in ("tea at 3pm", "drops daily at 4pm", "pills daily at 8pm", "dentist Friday 3pm"):
        bot.say(words)
    bot.press(bot.wait(hours=2)[0], "Done")
    assert bot.say("/today").text == "Tue, Mar 10\n✅ 15:00 tea\n▫️ 16:00 drops\n• 20:00 pills"
    assert bot.say("what's on Friday?").text == "Fri, Mar 13\n• 15:00 dentist\n• 16:00 drops\n• 20:00 pills"


def test_the_list_today_and_the_agenda_start_with_what_is_overdue_however_old(bot):
    bot.say("tea at 3pm")
    bot.say("agenda at 7:30")
    _, agenda = bot.wait("2026-03-11 07:30")
    for page in (agenda, bot.say("/list"), bot.say("/today")):
        assert page.text.startswith("Not marked done:\n▫️ #1 tea (Tue, Mar 10 at 15:00)\n")
    bot.say("stop the agenda")
    assert bot.wait(days=30) == []
    assert bot.say("/list").text == "Not marked done:\n▫️ #1 tea (Tue, Mar 10 at 15:00)"


def test_one_phrase_or_button_moves_or_clears_all_that_is_overdue(bot):
    bot.say("tea at 3pm")
    bot.say("soup at 4pm")
    bot.wait(hours=3)
    bot.press(bot.say("/list"), "Move to tomorrow")
    assert heard(bot.wait(days=1)) == ["Wed 15:00 ⏰ tea", "Wed 16:00 ⏰ soup"]
    bot.say("move everything overdue to 6pm")
    assert heard(bot.wait(hours=2)) == ["Wed 18:00 ⏰ tea", "Wed 18:00 ⏰ soup"]
    bot.say("clear overdue")
    assert record(bot) == ["Tue 15:00 skipped", "Tue 16:00 skipped"]


def test_an_old_lists_button_clears_only_what_it_showed(bot):
    bot.say("tea at 3pm")
    bot.say("soup at 4pm")
    bot.wait(hours=1)
    page = bot.say("/today")
    bot.wait(hours=1)
    bot.press(page, "Clear these")
    assert record(bot) == ["Tue 15:00 skipped", "Tue 16:00 open"]


def test_did_i_is_answered_from_the_record_and_ticks_nothing(bot):
    bot.say("pills daily at 3pm")
    (ring,) = bot.wait(minutes=70)
    that_one = "pills\nThe one due Tue, Mar 10 at 15:00:\n"
    for words in ("did I take my pills today?", "pills taken?", "what did you just send me?"):
        assert bot.say(words).text == f"{that_one}Not marked done", words
    bot.press(ring, "Done")
    taken = f"{that_one}✅ Done: Tue, Mar 10 at 15:10"
    bot.wait("2026-03-11 09:00")
    answer = bot.say("did I take my pills today?").text
    assert answer == f"None has come due on Wed, Mar 11. This is the latest:\n\n{taken}"
    bot.wait(days=1)
    assert bot.say("when did I last take my pills?").text == taken


def test_did_i_does_not_answer_with_some_other_task(bot):
    bot.say("call Bo at 3pm")
    bot.say("refill pills at 3pm")
    for ring in bot.wait(hours=1):
        bot.press(ring, "Done")
    for words in ("did I call Mum?", "did I take my pills?"):
        assert bot.say(words).text.endswith("I have no record of it."), words


def test_claude_is_told_what_has_just_rung(bot, claude):
    bot.say("oven at 3pm")
    bot.wait(hours=1)
    claude.script(Reply("The oven."))
    bot.with_claude().say("what was that about?")
    assert re.search(r"oven.*not marked done; sent 2026-03-10T15:00", claude.requests[0].last_user_text, re.S)


def test_settings_shows_zone_language_default_times_and_quiet_hours(bot):
    bot.say("quiet hours 10pm to 7am")
    lines = bot.say("/settings").text.splitlines()
    assert lines[:2] == ["Time zone: America/New_York, where it is 14:00", "Language: English"]
    assert lines[3].startswith("Default times: morning 09:00, afternoon 15:00")
    assert lines[4:6] == ["Your times: not set", "Quiet hours, which hold only nags: 22:00–07:00"]
    assert bot.say("no quiet hours").text.endswith("off")


def test_every_example_in_the_help_is_understood(bot):
    examples = bot.say("/help").text.split("\n\n")[0].splitlines()[1:]
    assert len(examples) > 5
    for words in examples:
        assert "In 1 hour" not in bot.say(words).buttons, words


def test_a_list_arrives_as_it_stands_when_the_reminder_rings(bot):
    bot.say("add milk, eggs and bread to my shopping list")
    bot.say("remind me of the shopping list on Saturday at 10")
    bot.say("remove eggs from the shopping list")
    bot.say("add salt and pepper to the list")
    assert bot.wait(days=5)[0].text == "⏰ the shopping list\n\nmilk\nbread\nsalt and pepper"


def test_notes_are_listed_shown_and_deleted_for_their_owner_alone(bot):
    bot.say("add milk to my shopping list")
    assert bot.say("/notes", BO).text.startswith("There are no notes.")
    assert bot.say("/notes #1", BO).text == "There is no note called #1."
    page = bot.say("/notes")
    bot.press(page, "shopping")
    assert page.text == bot.say("show my shopping list").text == "📝 shopping\nmilk"
    bot.say("delete my shopping list")
    assert bot.rows(Note) == []


def test_a_photo_or_a_file_can_be_the_reminder(bot):
    assert bot.say(photo=b"card").text == "When should I remind you of this?"
    bot.say("5pm")
    bot.say("pay this at 6pm", document=("bill.pdf", "application/pdf", b"bill"))
    arrived = [each.file.content if each.file else each.text for each in bot.wait(days=1)]
    assert arrived == [b"card", "⏰ Reminder", b"bill", "⏰ pay this"]


def test_a_forwarded_message_asks_when_and_is_never_obeyed(bot):
    bot.say("tea at 5pm")
    bot.press(bot.say("cancel everything", forwarded=True), "In 1 hour")
    assert bot.due() == [("tea", "2026-03-10 17:00"), ("cancel everything", "2026-03-10 15:00")]


def test_export_sends_the_users_own_reminders_and_notes(bot):
    bot.say("tea at 5pm")
    bot.say("add milk to my shopping list")
    bot.say("soup at 5pm", BO)
    _, note, reminder = map(json.loads, bot.say("/export").file.content.splitlines())
    assert (note["content"], reminder["text"]) == ("milk\n", "tea")


@on_both_databases
def test_forget_deletes_all_of_one_users_data_once_confirmed(bot):
    for words in ("pills daily at 3pm", "add milk to my shopping list"):
        bot.say(words)
    bot.wait(hours=1)
    bot.press(bot.say("/forget"), "Keep it")
    assert len(bot.rows()) == 1
    bot.press(bot.say("/forget"), "Delete all my data")
    assert [bot.rows(table) for table in (Note, Occurrence, JournalEntry)] == [[], [], []]
    assert [turn.text.split()[0] for turn in bot.rows(Turn)] == ["/forget"]
    bot.say("soup at 5pm", BO)
    assert bot.say("undo").text == "There is nothing to undo."
    assert heard(bot.wait(days=2)) == ["Tue 17:00 ⏰ soup"]
