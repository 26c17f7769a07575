"""The bot understands each phrase in docs/medicines.md, and the limits there are the real ones."""

import re
from pathlib import Path

import pytest

from reminderd.core import limits
from tests.harness import OWNER

MANUAL = (Path(__file__).parents[2] / "docs/medicines.md").read_text(encoding="utf-8")

EMMA = [
    "Emma's amoxicillin 5ml every day at 8am and 8pm",
    "calpol 5ml for Emma at most every 4 hours",
    "@03-10 20:05",
]
PILLS = ["pills 2 tablets every day at 8pm"]
RANG = [*PILLS, "@03-10 21:00"]
TAKEN = [*RANG, "done"]
ROUND = [*(f"{name} 5mg every day at 8am" for name in ("ramipril", "amlodipine", "zinc")), "@03-11 08:05"]
WARFARIN = ["warfarin 3mg every day at 6pm"]
LOG = ["ibuprofen 400mg as needed, at most every 6 hours"]
TICKED = ["ramipril 5mg every day at 3pm", "@03-10 15:00", "done", "@03-10 16:00"]
MEASURE = ["check blood pressure every day at 3pm", "@03-10 15:00"]
COUNTED = [*PILLS, "30 pills left"]
SHARED = [*PILLS, "share the pills with Bo"]
MANAGED = ["ramipril 5mg every day at 8am", "let Bo manage my medicines"]
DROPS = ["Bo: remind Ada to take her drops every day at 9am"]

# For each phrase: what comes before it, and some of the reply.
BY_ADA = {
    "ramipril 5mg take ONE each morning": ([], "every day at 09:00"),
    "metformin 500mg 1-0-1": ([], "every day at 09:00 and 18:00"),
    "amoxicillin 500mg 1 tds for 7 days": ([], "At which times?"),
    "codeine 30mg two 4 hourly when required": ([], "at least 4 hours"),
    "omeprazole 20mg daily 30 minutes before breakfast": (["breakfast means 7:30"], "every day at 07:00"),
    "breakfast means 7:30": ([], "breakfast 07:30"),
    "lisinopril 10mg 8am": ([], "Every day, or just once?"),
    "warfarin 4mg tonight only": (WARFARIN, "Tue, Mar 10: 4mg"),
    "warfarin 2mg for 3 days then back to 3mg": (WARFARIN, "Tue, Mar 10 to Thu, Mar 12: 2mg"),
    "no warfarin for 2 days then 2mg": (WARFARIN, "From Thu, Mar 12: 2mg"),
    "warfarin at 7pm next week": (WARFARIN, "Mon, Mar 16 to Sun, Mar 22: 19:00"),
    "warfarin 3mg mon wed fri and 2mg other days": (WARFARIN, "a change, or another"),
    "forgot the warfarin, I'll take it at 9pm": ([*WARFARIN, "@03-10 19:00"], "until Tue, Mar 10 at 21:00"),
    "/meds": (PILLS, "💊 pills 2 tablets"),
    "what medicines am I taking?": (PILLS, "every day at 20:00"),
    "when did my ramipril change?": (
        ["ramipril 5mg every day at 8am", "from Friday the ramipril is 10mg"],
        "5mg → 10mg, from Fri, Mar 13",
    ),
    "zorbex is a medicine": (["zorbex every day at 8am"], "💊 zorbex"),
    "the lemon drops are not a medicine": (["lemon drops every day at 8am"], "It is a chore"),
    "Tylenol is my paracetamol": (["paracetamol as needed"], "paracetamol (tylenol)"),
    "30 warfarin 5mg left": (["warfarin 6mg every day at 6pm"], "30 left (5 mg)"),
    "10 warfarin 1mg left": (["warfarin 6mg every day at 6pm", "30 warfarin 5mg left"], "10 left (1 mg)"),
    "a dose of amoxicillin is 5 ml": (["amoxicillin every day at 6pm", "100 ml left"], "One dose uses 5 ml"),
    EMMA[0]: ([], "amoxicillin · 👤 Emma"),
    "calpol 5ml for Emma as needed": ([], "👤 Emma"),
    "gave Emma her amoxicillin": (EMMA, "Done: Tue, Mar 10 at 20:05"),
    "did Emma have it?": (EMMA, "Not marked done"),
    "can Emma have calpol?": (EMMA, "allow another now"),
    "/meds Emma": (EMMA, "💊 calpol"),
    "/history Emma": (EMMA, "0 of 1 taken"),
    "/report Emma": (EMMA, "CSV file follow"),
    "the calpol is for Leo": (EMMA, "calpol 5ml for Leo"),
    "the calpol is mine": (EMMA, "Changed: calpol 5ml\n"),
    "/today": (EMMA, "20:00 Emma's amoxicillin"),
    "done": (ROUND, "zinc 5mg"),
    "10 min": (ROUND, "Snoozed until"),
    "skip": (ROUND, "Skipped"),
    "took all except the amlodipine": (ROUND, "zinc 5mg"),
    "took my morning pills": (ROUND, "zinc 5mg"),
    "took ramipril and amlodipine": (ROUND, "amlodipine 5mg"),
    "took an extra ramipril": (TICKED, "60 minutes after the last dose"),
    "took the ramipril again at 3:45pm": (TICKED, "Extra dose: Tue, Mar 10 at 15:45"),
    "remove the extra dose": ([*TICKED, "took another"], "Taken off the log"),
    "done, left thigh": (RANG, "📝 left thigh"),
    "skipped amlodipine, felt dizzy": (ROUND, "Skipped · 📝 felt dizzy"),
    "note: felt dizzy": (TAKEN, "📝 felt dizzy"),
    "remove the note": ([*RANG, "done, left thigh"], "21:00\nNext"),
    "138/86 72": (MEASURE, "📈 138/86 72"),
    "7.2": (MEASURE, "📈 7.2"),
    "82,5 kg": (MEASURE, "📈 82.5"),
    "bp 138/86": (MEASURE[:1], "📈 138/86"),
    "pause all my medicines": (PILLS, "Paused: pills"),
    "I'm in hospital": (PILLS, "Shall I pause"),
    "resume my medicines": ([*PILLS, "pause all my medicines"], "resume, change or stop each"),
    "taken at 8:15": (RANG, "Mar 10 at 20:15"),
    "took my pills 20 minutes ago": (RANG, "Mar 10 at 20:40"),
    "I took it last night": ([*PILLS, "@03-11 09:00"], "Done: Tue, Mar 10 at 20:00"),
    "took half": (RANG, "21:00 · 1 tablet"),
    "only took 1 tablet": (RANG, "21:00 · 1 tablet"),
    "I skipped it": (RANG, "Skipped"),
    "I forgot my pills": (RANG, "Skipped"),
    "pills not taken": (RANG, "Skipped"),
    "actually I took it at 8:30": (TAKEN, "Mar 10 at 20:30"),
    "unmark it": (TAKEN, "Not marked"),
    "did I take my meds today?": (TAKEN, "Done: Tue, Mar 10 at 21:00"),
    "when did I last take my pills?": (TAKEN, "Done: Tue, Mar 10 at 21:00"),
    "did I miss any pills this month?": (RANG, "20:00: not marked"),
    "/history": (TAKEN, "1 of 1 taken"),
    "/history pills last week": ([*PILLS, "@03-16 09:00"], "0 of 6 taken"),
    "/report": (TAKEN, "CSV file follow"),
    "/report pills in March": (TAKEN, "Mar 1 to"),
    LOG[0]: ([], "never rings"),
    "ibuprofen max 1200mg a day": (LOG, "24 hours: 1200 mg"),
    "ibuprofen max 3 doses a day": (LOG, "24 hours: 3 doses"),
    "took ibuprofen": (LOG, "not before 20:00"),
    "took 2 ibuprofen at 1pm": (LOG, "13:00 · 2"),
    "when can I take ibuprofen again?": ([*LOG, "took ibuprofen"], "not before 20:00"),
    "30 pills left": (PILLS, "runs out on Tue, Mar 24"),
    "refilled 28 pills": (COUNTED, "58 left"),
    "refilled 2 boxes of 28": (COUNTED, "86 left"),
    "3 packs of 14 and 5 loose left": (COUNTED, "47 left"),
    "refilled 28 pills yesterday": ([*COUNTED, "@03-12 09:00"], "58 left"),
    "threw away 5 pills": (COUNTED, "25 left"),
    "lost 2 pills": (COUNTED, "28 left"),
    "iron 200mg every day at 8am, I have 24": ([], "iron: 24 left"),
    "warn me at 10 left": (COUNTED, "warn you at 10 left"),
    "remove the limit on ibuprofen": (LOG, "no limits now"),
    "how many pills are left?": (COUNTED, "30 left"),
    "/stock": (COUNTED, "30 left"),
    "warn me 10 days before the pills run out": (COUNTED, "10 days before"),
    "stop counting the pills": (COUNTED, "No longer counted"),
    "/care ask": ([], "?start="),
    "/care offer": ([], "?start="),
    "/care": ([], "Bo looks after you"),
    "insulin every day at 8pm, tell Bo if I miss it": ([], "tell Bo if it has no answer after 1 hour"),
    "tell Bo if I miss my pills by 30 minutes": (PILLS, "after 30 minutes"),
    "share the pills with Bo": (PILLS, "gets no alerts"),
    "stop telling Bo about the pills": (SHARED, "no longer shared with Bo"),
    "share all my medicines with Bo": (PILLS, "present and future"),
    "tell Bo if I miss any of my medicines": (PILLS, "I will tell Bo"),
    "let Bo manage my medicines": (PILLS, "Bo can manage them"),
    "stop Bo managing my medicines": (MANAGED, "but not manage them"),
    "stop sharing my medicines with Bo": (MANAGED, "No medicine is shared"),
}
BY_BO = {
    "how is Ada doing?": (SHARED, "• 20:00 pills"),
    "tell me how Ada is doing every evening": ([], "every day at 21:00"),
    "stop the evening summary": (["Bo: tell me how Ada is doing every evening"], "is off"),
    "ask Ada to share all her medicines": ([], "I have asked Ada"),
    "let me manage Ada's medicines": ([], "I have asked Ada"),
    "change Ada's ramipril to 10mg": (MANAGED, "ramipril 10mg"),
    "pause Ada's ramipril": (MANAGED, "Paused"),
    "Ada has 30 ramipril left": (MANAGED, "30 left"),
    "Ada's ibuprofen 400mg as needed, max 3 doses a day": (MANAGED, "3 doses"),
    "stop managing Ada's medicines": (MANAGED, "but not manage them"),
    DROPS[0].removeprefix("Bo: "): ([], "Reminder set: take her drops"),
    "move Ada's drops to 10am": (DROPS, "Which do you mean?"),
    "cancel Ada's drops": (DROPS, "Cancelled"),
    "tell me if Ada misses her drops": (DROPS, "tell you if it has no answer"),
    "what does Ada have tomorrow?": (DROPS, "drops · Wed, Mar 11 at 09:00"),
    "did Ada take her pills today?": ([*SHARED, *TAKEN[1:]], "Done"),
    "/history Ada": ([*SHARED, *TAKEN[1:]], "1 of 1 taken"),
    "/report Ada": ([*SHARED, *TAKEN[1:]], "CSV file follow"),
    "Ada took her pills at 8:15": ([*SHARED, *RANG[1:]], "20:15 (Bo)"),
}


def test_the_phrases_that_are_tried_here_are_those_of_the_manual():
    assert set(re.findall(r"`(.+?)`", MANUAL)) == {*BY_ADA, *BY_BO, "/invite"}


@pytest.mark.parametrize("phrase", BY_ADA | BY_BO)
def test_a_phrase_does_what_the_manual_says(ada, bo, charts, phrase):
    before, shown = (BY_ADA | BY_BO)[phrase]
    for step in before:
        if step.startswith("@"):
            ada.wait(step[1:])
        else:
            (bo if step.startswith("Bo: ") else ada).say(step.removeprefix("Bo: "))
    assert shown in (bo if phrase in BY_BO else ada).say(phrase).text


def test_the_owner_can_invite(bot):
    assert "?start=" in bot.say("/invite", OWNER).text


def test_the_manual_states_the_limits_that_the_code_has():
    stated = re.findall(r"\d[\d,]*\d|\d", MANUAL.partition("## Limits")[2])
    assert [int(number.replace(",", "")) for number in stated] == [
        *(
            limits.LONGEST_GAP.days,
            limits.OTHER_NAMES,
            limits.STOCKS_PER_CHAT,
            limits.LARGEST_STOCK,
            limits.LEDGER_ENTRIES,
        ),
        *(limits.LINKS, limits.OPEN_INVITATIONS, limits.CODE_TRIES, limits.LONGEST_ALERT_DELAY.days),
    ]
