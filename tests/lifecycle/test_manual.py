"""The bot understands each phrase in docs/using.md, and the limits there are the real ones.

Each test starts on Tuesday 10 March 2026 at 14:00.
"""

import re
from datetime import timedelta
from pathlib import Path

import pytest

from reminderd.core import limits
from reminderd.plans import overriding
from reminderd.readers.handlers import pasted
from reminderd.when import plan, recurrence, rules
from reminderd.when.grammar import phrases
from tests.harness import ADA, BO, GROUP, at
from tests.record.test_manual import BY_ADA, BY_BO

MANUAL = (Path(__file__).parents[2] / "docs/using.md").read_text(encoding="utf-8")

# What is said, and the time that passes, before a phrase.
AN_HOUR = timedelta(hours=1)
DENTIST = ["dentist Thursday at 10am"]
GYM = ["gym every Monday and Thursday at 6pm"]
PILLS = ["pills every day at 3pm"]
PILLS_RANG = [*PILLS, AN_HOUR]
CALL_RANG = ["call Mum at 3pm", AN_HOUR]
SHOPPING = ["add milk, eggs and bread to my shopping list"]

# For each phrase: what comes before it, and a pattern for the reply and its buttons. "…" is any text.
IN_PRIVATE = {
    "remind me about the dentist in 3 days": ([], "✅…dentist…Mar 13 at 14:00"),
    "Thursday, bins": ([], "✅…bins…Mar 12 at 09:00"),
    "pills every day at 8am and 8pm": ([], "✅…pills…every day at 08:00 and 20:00"),
    "rent monthly on the 31st": ([], "✅…rent…Mar 31…Apr 30…May 31"),
    "antibiotic every 8 hours for 7 days": ([], "✅…antibiotic…every 8 hours…21 in all"),
    "water the plants 3 days after I last did it": ([], "✅…water the plants…3 days after each Done"),
    "flight Friday 6pm, warn me a day and 3 hours before": ([], "✅…Mar 13…18:00…1 day…3 hours before"),
    "pills at 3pm, nag me until I do it": ([], "✅…pills…15:00…again after 15 minutes"),
    "antibiotic every day at 8am and 8:30pm for 3 days": ([], "✅…antibiotic…08:00 and 20:30…6 in all"),
    "antibiotic 3 times a day for 5 days": ([], "At which times?…[every day at 08:00, 14:00…15 times]"),
    "prednisolone daily at 8am: 40mg for 3 days, then 30mg for 3 days": ([], "✅…Mar 13: 40mg…Mar 16: 30mg"),
    "prednisolone 40 mg daily at 8am, down by 5 mg each week to 10 mg": ([], "✅…: 40 mg…: 35 mg…: 10 mg"),
    "warfarin daily at 6pm, alternating 5mg and 2.5mg": ([], "✅…Mar 10: 5mg…Mar 11: 2.5mg…round again"),
    "pill daily at 9pm, 3 weeks on 1 week off, I'm on day 12": ([], "✅…Mar 20 to Thu, Mar 26: break"),
    "from Monday the pills are 10 mg": (PILLS, "Changed: pills…From Mon, Mar 16: 10 mg"),
    "pause the pills from Thursday until Saturday": (PILLS, "Paused from Thu, Mar 12 until Sat, Mar 14"),
    "skip the pills from March 12 to March 20": (PILLS, "Skipped: Thu, Mar 12 to Fri, Mar 20"),
    "unskip the pills": ([*PILLS, "skip the next pills"], "Changed: pills…🗓 Tue, Mar 10"),
    "add the skipped doses at the end": (
        ["pills daily at 3pm for 3 days", "skip the next pills"],
        "3 left of 4",
    ),
    "I'm in Chicago from March 12 to March 13": (PILLS, "🧳 America/Chicago…15:00 (America/Chicago)…[Keep"),
    "cancel my trip": (["I'm in Chicago from March 12 to March 13"], "No longer planned"),
    "set a timer for 15 minutes": ([], "✅…Timer…14:15"),
    "wake me at 6:30am": ([], "✅…Wake up…Mar 11 at 06:30"),
    "took them all": (["iron daily at 3pm", *PILLS_RANG], "iron…✅ Done…pills…✅ Done"),
    "done #1 #2": (["iron at 3pm", *PILLS_RANG], "iron…✅ Done…pills…✅ Done"),
    "turn off the alarm": (PILLS_RANG, "[Mark done: pills · 15:00]…[Skip: pills…[Snooze pills…15:10]"),
    "switch my pills from 8am to 9am": (
        ["pills daily at 8am and 8pm"],
        "[All: every day at 09:00 and 20:00]",
    ),
    "cancel #1 #2": ([*DENTIST, *GYM], "Cancelled: dentist…Cancelled: gym"),
    "delete my 10am reminder on Thursday": ([*DENTIST, *GYM], "Cancelled: dentist"),
    "/week": ([*DENTIST, *PILLS], "Mar 10 to Mon, Mar 16…10:00 dentist…Most days…pills"),
    "anything in May?": (["passport on May 4"], "May 4…passport"),
    "what's next": ([*DENTIST, *PILLS], "15:00 #2 pills"),
    "/find dent": (DENTIST, "10:00 #1 dentist"),
    "when is the dentist?": (DENTIST, "#1 dentist…Mar 12 at 10:00"),
    "what did I miss?": (CALL_RANG, "Not marked done…call Mum"),
    "bedtime means 10:30pm": ([], "⚙️ Your times: bedtime 22:30"),
    "done": (PILLS_RANG, "pills…✅ Done…Mar 10"),
    "snooze 1h": (PILLS_RANG, "pills…Snoozed until…16:00"),
    "took my pills": (PILLS_RANG, "pills…✅ Done…Mar 10"),
    "called Mum": (CALL_RANG, "call Mum…✅ Done"),
    "already took it": (PILLS, "pills…✅ Done…Next: Wed, Mar 11"),
    "nag me every 5 minutes": (PILLS, "Changed: pills…again after 5 minutes"),
    "stop nagging": (["pills at 3pm, nag me until I do it"], "Changed: pills…not nag"),
    "no, 6pm": (DENTIST, "Moved: dentist…Mar 12 at 18:00"),
    "make it every 15 minutes": (["stretch every hour"], "Moved: stretch…every 15 minutes"),
    "move the dentist to Friday": (DENTIST, "Moved: dentist…Mar 13 at 10:00"),
    "move the dentist an hour later": (DENTIST, "Moved: dentist…Mar 12 at 11:00"),
    "move the gym to 7pm": (GYM, "[Only the next…19:00]…[All…19:00]"),
    "move Thursday's gym to Friday": (GYM, "Moved to Fri, Mar 13…Next: Mon, Mar 16"),
    "skip the next gym": (GYM, "Mar 12…Skipped…Next: Mon, Mar 16"),
    "skip the gym next week": (GYM, "Skipped: Mon, Mar 16 to Sun, Mar 22"),
    "cancel everything on Thursday": (GYM, "Skipped: Thu, Mar 12…🗓 Mon, Mar 16"),
    "rename the dentist to check-up": (DENTIST, "Changed: check-up…Mar 12 at 10:00"),
    "pause the pills until Monday": (PILLS, "⏸…pills…until Mon, Mar 16"),
    "resume the pills": ([*PILLS, "pause the pills"], "Resumed: pills…Mar 10 at 15:00"),
    "stop the pills after Thursday": (PILLS, "Changed: pills…ending Thu, Mar 12"),
    "cancel the dentist": ([*DENTIST, *GYM], "Cancelled: dentist"),
    "cancel everything": (DENTIST, "Cancelled: dentist"),
    "hold everything until 3": (PILLS, "Holding…until Tue, Mar 10 at 15:00"),
    "stop holding": (["hold everything until 3"], "no longer held"),
    "undo": (DENTIST, "Undone…dentist"),
    "/list": (DENTIST, "Mar 12…10:00…dentist…[#1]"),
    "/today": (PILLS, "Mar 10…15:00 pills"),
    "what's on Friday?": (PILLS, "Mar 13…15:00 pills"),
    "agenda at 7:30": ([], "✅…agenda…every day at 07:30"),
    "stop the agenda": (["agenda at 7:30"], "Cancelled: Morning agenda"),
    "did I take my pills today?": ([*PILLS_RANG, "done"], "pills…Done…15:00"),
    "move everything overdue to 6pm": ([*CALL_RANG, AN_HOUR], "call Mum…Mar 10 at 18:00"),
    "clear overdue": ([*CALL_RANG, AN_HOUR], "call Mum…Skipped"),
    "add milk, eggs and bread to my shopping list": ([], "saved: shopping\nmilk\neggs\nbread"),
    "remove eggs from the shopping list": (SHOPPING, "saved: shopping\nmilk\nbread"),
    "delete my shopping list": (SHOPPING, "removed: shopping"),
    "remind me of the shopping list on Saturday at 10": (SHOPPING, "✅…Mar 14…10:00…the note shopping"),
    "/notes": (SHOPPING, "shopping…milk, eggs, bread"),
    "show my shopping list": (SHOPPING, "shopping\nmilk\neggs\nbread"),
    "/settings": ([], "Time zone: America/New_York…Language: English"),
    "/timezone Bangkok": (PILLS, "Asia/Bangkok…Moved: pills…[Keep"),
    "I'm in Tokyo now": (PILLS, "Asia/Tokyo…Moved: pills…[Keep"),
    "morning means 7:30": ([], "⚙️…morning 07:30"),
    "/settings day 10": ([], "⚙️…no time 10:00"),
    "quiet hours 10pm to 7am": ([], "⚙️ Quiet hours…22:00–07:00"),
    "no quiet hours": (["quiet hours 10pm to 7am"], "⚙️ Quiet hours…: off"),
    "always nag me": ([], "⚙️ Always nag: on"),
    "never nag me": (["always nag me"], "⚙️ Always nag: off"),
    "/settings language ja": ([], "⚙️…日本語"),
    "/settings clock 24": (["/settings clock 12"], "⚙️ Clock: 18:30"),
    "/app": ([], "http://localhost:8080/app/enter/…once"),
    "/app off": (["/app"], "Every browser is signed out."),
    "/calendar": ([], "calendar app…http://localhost:8080/calendar/….ics"),
    "/calendar off": (["/calendar"], "No calendar address of yours works now."),
    "/token": ([], "Your token…http://localhost:8080/say"),
    "/token off": (["/token"], "No token of yours works now."),
    "/export": (DENTIST, '"dentist"…[As a calendar]'),
    "/export calendar": (DENTIST, "SUMMARY:dentist"),
    "/export csv": (DENTIST, "dentist,2026-03-12 10:00"),
    "/import": ([], "calendar…spreadsheet…zip…/export"),
    "/forget": (DENTIST, "[Delete all my data]"),
}
IN_REPLY_TO_A_RING = {
    "in 20 min": "call Mum…Snoozed until Tue, Mar 10 at 15:20",
    "tomorrow at 8": "call Mum…Snoozed until Wed, Mar 11 at 08:00",
}
# For each phrase: where it rings, when, and a pattern for the ring.
IN_A_GROUP = {
    "/remind bins at 8pm": (GROUP, "2026-03-10 20:00", "Ada ⏰ bins"),
    "/remind@reminderd_bot bins at 8pm": (GROUP, "2026-03-10 20:00", "Ada ⏰ bins"),
    "/remind @sam to wash up at 9pm": (GROUP, "2026-03-10 21:00", "@sam ⏰ wash up"),
    "/remind tomorrow": (GROUP, "2026-03-11 09:00", "⏰ Who brings the cake?"),
    "/remind me privately to buy a gift at 6pm": (ADA, "2026-03-10 18:00", "⏰ buy a gift"),
}


def play(bot, steps):
    for step in steps:
        if isinstance(step, timedelta):
            bot.wait(seconds=step.total_seconds())
        else:
            bot.say(step)


def assert_shows(message, pattern):
    file = message.file.content.decode() if message.file else ""
    shown = "\n".join([message.text, file, *(f"[{label}]" for label in message.buttons)])
    assert re.search(".*".join(map(re.escape, pattern.split("…"))), shown, re.DOTALL), shown


def test_the_phrases_that_are_tried_here_are_those_of_the_manual():
    shown, tried = set(re.findall(r"`(.+?)`", MANUAL)), {*IN_PRIVATE, *IN_REPLY_TO_A_RING, *IN_A_GROUP}
    assert tried - shown == set()
    assert shown - tried - {*BY_ADA, *BY_BO} == set()  # Those are tried with docs/medicines.md.


@pytest.mark.parametrize("phrase", IN_PRIVATE)
def test_a_phrase_does_what_the_manual_says(bot, phrase):
    before, pattern = IN_PRIVATE[phrase]
    if phrase.startswith(("/token", "/calendar", "/app")):
        bot.restart(http=("localhost", 8080))
    play(bot, before)
    assert_shows(bot.say(phrase), pattern)


@pytest.mark.parametrize("phrase", IN_REPLY_TO_A_RING)
def test_a_reply_to_a_ring_does_what_the_manual_says(bot, telegram, phrase):
    play(bot, CALL_RANG)
    assert_shows(bot.say(phrase, reply_to=telegram.sent[-1]), IN_REPLY_TO_A_RING[phrase])


@pytest.mark.parametrize("phrase", IN_A_GROUP)
def test_a_command_in_a_group_rings_as_the_manual_says(bot, telegram, phrase):
    chat, time, pattern = IN_A_GROUP[phrase]
    bot.say("/start")
    talk = telegram.say("Who brings the cake?", BO, GROUP)
    bot.say(phrase, chat=GROUP, reply_to=talk if phrase == "/remind tomorrow" else None)
    (ring,) = bot.wait(days=2)
    assert (ring.chat, ring.date) == (chat, at(time).timestamp())
    assert_shows(ring, pattern)


def test_the_manual_states_the_limits_that_the_code_has():
    stated = re.findall(r"\d(?:[\d,.]*\d)?", MANUAL.partition("## Limits")[2])
    sizes = (limits.IMAGE_BYTES, limits.PDF_BYTES, limits.CALENDAR_BYTES, limits.VOICE_BYTES)
    assert [float(number.replace(",", "")) for number in stated] == [
        *(limits.REMINDERS_PER_USER, limits.TEXT_LENGTH, limits.YEARS_AHEAD, rules.MOST_COUNTED),
        *(plan.MOST_STAGES, plan.LONGEST_STAGE_DAYS, recurrence.HORIZON_YEARS),
        *(plan.AMOUNT_LENGTH, overriding.MOST_SILENCES, limits.TRIPS),
        *(limits.NAGS, limits.NAG_INTERVALS[1].days, limits.WARNINGS),
        *(limits.NOTES_PER_CHAT, limits.NOTE_LENGTH, limits.MESSAGES_A_MINUTE),
        *(phrases.MAX_PHRASES, pasted.MOST_LINES, limits.DOSES_AT_ONCE),
        *(size / 1e6 for size in sizes),
        *(limits.VOICE_SECONDS, limits.FILES_AT_ONCE, limits.ALL_FILES_BYTES / 1e6),
        *(
            limits.CALENDAR_BYTES / 1e6,
            limits.UNPACKED_BYTES / 1e6,
            limits.IMPORTED_ROWS,
            limits.EXPORT_BYTES / 1e6,
        ),
    ]


def test_each_limit_is_refused_by_name_and_stores_nothing(bot):
    for words, reason in (
        (f"at 5pm {'x' * 3001}", "the limit is 3000 characters"),
        ("tea in 60 years", "more than 50 years away"),
        ("tea every 10 seconds", "at most once a minute"),
        (
            "tea in 9 days, warn me 1 day, 2 days, 3 days, 4 days, 5 days and 6 days before",
            "up to 5 warnings",
        ),
    ):
        assert reason in bot.say(words).text
    assert bot.rows() == []


def test_a_setting_that_is_already_so_says_that(bot):
    assert bot.say("/timezone New York").text == "That is how it is already set."
