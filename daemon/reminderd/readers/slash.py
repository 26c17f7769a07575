"""The slash commands. Each gives a frame, as its phrase does, so that the two share a handler."""

import re

from reminderd.readers.english.frames import ANY, DAYS, ID, SOME, WHEN, WHICH, Frame, Prepared, Section
from reminderd.readers.english.normaliser import Words
from reminderd.readers.english.phrases import AMOUNT, MINUTES

NUMBERED = rf"(?P<which>#?{ID})"


def _command(words: Words) -> Prepared:
    return words, Frame(is_for_the_bot=True)


COMMANDS = Section(
    {
        r"/start (?P<text>[\w-]{16,64})": "open_invitation",
        r"/start(?: .*)?": "greet",
        r"/help(?: .*)?": "show_help",
        r"/care ask": "invite ask",
        r"/care offer": "invite offer",
        r"/care(?: \D*)?": "show_links",
        r"/invite": "invite admit",
        rf"/history{ANY}": "show_record history",
        rf"/report{ANY}": "show_record",
        rf"/meds{ANY}": "show_medicines",
        rf"/stock{ANY}": "show_stock",
        r"/remind(?: me)?": "remind",
        r"/list(?: (?P<amount>\d{1,5}))?": "show_list",
        rf"/list {DAYS}": "show_list",
        r"/today": "show_page today",
        r"/today (?P<name>.+)": "show_glance",
        r"/week": "show_page week",
        r"/next": "show_page next",
        r"/overdue": "show_page overdue",
        r"/settings": "show_page settings",
        r"/find(?: (?P<text>.+))?": "search",
        rf"/show {WHICH}": "show",
        r"/notes(?: (?P<name>.+))?": "show_note",
        r"/timezone": "show_zone",
        r"/(?P<name>timezone) (?P<text>.+)": "change_setting",
        r"/settings (?P<name>\w+) (?P<text>.+)": "change_setting",
        r"/export": "export",
        r"/export (?:calendar|ics)": "export calendar",
        r"/export (?:spreadsheet|csv)": "export csv",
        r"/import": "explain_import",
        r"/token": "give_token",
        r"/token off": "give_token off",
        r"/calendar": "give_calendar",
        r"/calendar off": "give_calendar off",
        r"/app": "give_pages",
        r"/app off": "give_pages off",
        r"/forget": "forget",
        rf"/done{ANY}": "done",
        rf"/skip {SOME} {DAYS}": "skip",
        rf"/skip{ANY}": "skip",
        rf"/unskip {SOME} {DAYS}": "unskip",
        rf"/unskip{ANY}": "unskip",
        rf"/makeup{ANY}": "make_up",
        rf"/snooze(?: {MINUTES}| (?:for |until |to )?{WHEN})?": "snooze",
        rf"/move {NUMBERED}(?: (?:to )?{WHEN})?": "move",
        rf"/move(?: {SOME})?? to (?P<when__time>.+)": "move",
        rf"/move{ANY} to {WHEN}": "move",
        rf"/move{ANY}": "move",
        rf"/rename {SOME} to (?P<text>.+)": "reword",
        rf"/amount {SOME} {AMOUNT} (?:from )?{DAYS}": "set_amount",
        rf"/amount {SOME} {AMOUNT}": "set_amount",
        rf"/nag {SOME} off": "nag off",
        rf"/nag {NUMBERED}(?: (?P<length>.+))?": "nag",
        rf"/warn {SOME} off": "warn off",
        rf"/warn {NUMBERED} (?P<length>.+)": "warn",
        r"/cancel": "never_mind",
        rf"/cancel {WHICH}": "cancel surely",
        rf"/pause (?!until ){SOME} {DAYS}": "pause if_later",
        rf"/pause(?: {SOME})??(?: until {WHEN})?": "pause",
        rf"/resume{ANY}": "resume",
        r"/hold off": "resume hold",
        rf"/hold(?: (?:until )?{WHEN})?": "hold",
        rf"/overdue (?:clear|{WHEN})": "settle_overdue",
        r"/undo": "undo",
    },
    _command,
)


def spelled_out(text: str) -> str:
    """Returns the text, with /remind spelled out."""
    command = re.match(r"/remind\s+(?:me\b\s*)?(?=\S)", text, re.IGNORECASE)
    if command is None:
        return text
    words = re.sub(r"^(?:us all|everyone|everybody)\b", "us", text[command.end() :], flags=re.IGNORECASE)
    return f"remind {words}" if re.match(r"@|us\b", words) else f"remind me {words}"
