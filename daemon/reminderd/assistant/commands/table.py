"""The slash commands. A button sends one too."""

import re
from dataclasses import replace
from functools import partial

from reminderd.assistant.commands import (
    answers,
    carers,
    changes,
    credentials,
    moves,
    notes,
    own_data,
    pages,
    pauses,
    preferences,
    record,
    requests,
    responses,
    stock,
)
from reminderd.assistant.commands.patterns import (
    ALL,
    AMOUNT,
    DAYS,
    DELAY,
    ID,
    NEXT,
    SOME,
    WHEN,
    WHICH,
    Table,
    look_up,
)
from reminderd.assistant.reply import REFUSALS, Meaning, Reply
from reminderd.core.actor import Actor
from reminderd.text.language import Refusal

NUMBERED = rf"(?P<which>{ID}\.{ID})"

COMMANDS: Table = {
    r"/start (?P<code>[\w-]{16,64})": carers.open_link,
    r"/start(?: .*)?": pages.start,
    r"/care(?: (?!ask$|offer$)\D*)?": carers.overview,
    r"/care (?P<kind>ask|offer)": carers.new_link,
    rf"/care (?P<verb>accept|decline|end) (?P<number>{ID})": carers.respond,
    r"/invite": carers.invite,
    r"/history(?: (?P<words>.+))?": record.show_history,
    r"/report(?: (?P<words>.+))?": record.report,
    r"/stock(?: (?P<words>.+))?": stock.show_stock,
    rf"/refill (?P<which>{ID})": stock.ask_refill,
    rf"/mark (?P<which>{ID})\.(?P<row_id>{ID}) (?P<state>done|skipped)": record.mark,
    r"/restored": record.after_restore,
    r"/restored confirm": record.confirm_access,
    rf"/restored (?P<which>{ID})\.(?P<row_id>{ID}) (?P<state>done|skipped)": record.mark_lost,
    r"/help(?: .*)?": pages.help_,
    r"/remind(?: me)?": requests.remind,
    r"/list(?: (?P<page>\d{1,5}))?": pages.listing,
    r"/today": pages.today,
    rf"/list {DAYS}": pages.on_day,
    r"/week": pages.week,
    r"/next": pages.whats_next,
    r"/find(?: (?P<words>.+))?": pages.find,
    r"/overdue": pages.overdue,
    rf"/show {WHICH}": pages.show,
    r"/notes(?: (?P<name>.+))?": notes.show,
    r"/timezone": preferences.show_zone,
    r"/timezone (?P<value>.+)": partial(preferences.change, name="timezone"),
    r"/keepzone": preferences.keep_zone,
    r"/settings": preferences.show,
    r"/settings (?P<name>\w+) (?P<value>.+)": preferences.change,
    r"/export": own_data.export,
    r"/export (?:calendar|ics)": own_data.export_calendar,
    r"/export (?:spreadsheet|csv)": own_data.export_spreadsheet,
    r"/import": own_data.how_to_import,
    r"/token": credentials.token,
    r"/token off": credentials.end_token,
    r"/calendar": credentials.calendar,
    r"/calendar off": credentials.end_calendar,
    rf"/forget(?: (?P<turn>{ID}))?": own_data.forget,
    rf"/done {WHICH} {NEXT}": answers.done,
    rf"/done(?: {WHICH})?": answers.done,
    rf"/skip {WHICH} {NEXT}": answers.skip,
    rf"/skip {SOME} {DAYS}": pauses.skip_on,
    rf"/skip(?: {WHICH})?": answers.skip,
    rf"/unskip {SOME} {DAYS}": pauses.unskip,
    rf"/unskip(?: {WHICH})?": pauses.unskip,
    rf"/makeup(?: {WHICH})?": pauses.make_up,
    rf"/snooze(?: {NUMBERED})?(?: {DELAY})?": answers.snooze,
    rf"/move (?P<which>#?{ID})(?: (?:to )?{WHEN})?": moves.move,
    rf"/move(?: {WHICH})? to {WHEN}": moves.move,
    rf"/move(?: {WHICH})?": moves.move,
    r"/rename (?P<which>.+?) to (?P<text>.+)": changes.reword,
    rf"/amount {SOME} {AMOUNT} (?:from )?{DAYS}": changes.set_amount,
    rf"/amount {SOME} {AMOUNT}": changes.set_amount,
    rf"/nag {SOME} off": changes.stop_nagging,
    rf"/nag (?P<which>#?{ID})(?: (?P<every>.+))?": changes.nag,
    rf"/warn {SOME} off": changes.stop_warning,
    rf"/warn (?P<which>#?{ID}) (?P<leads>.+)": changes.warn,
    r"/cancel": responses.never_mind,
    rf"/cancel {ALL}": changes.cancel_all,
    rf"/cancel {WHICH}": changes.cancel,
    rf"/pause {SOME} {DAYS}": pauses.pause_for,
    rf"/pause(?: {SOME})??(?: until {WHEN})?": pauses.pause,
    rf"/resume(?: {WHICH})?": pauses.resume,
    r"/hold off": pauses.release,
    rf"/hold(?: (?:until )?{WHEN})?": pauses.hold,
    r"/overdue (?:clear|(?P<when>.+?))(?: @(?P<shown_at>\d{1,11}))?": answers.overdue,
    rf"/undo(?: (?P<turn>{ID}))?": responses.undo,
    rf"/pick (?P<turn>{ID}) (?P<number>\d)": responses.pick,
    rf"/todo (?P<turn>{ID})": responses.to_do,
    rf"/when (?P<turn>{ID}) {WHEN}": responses.answer,
}
MEANINGS: dict[Meaning, str] = {
    "set": "remind when",
    "show": "list today week next find show overdue notes history report",
    "change": "move rename pause resume unskip makeup",
    "cancel": "cancel skip",
    "snooze": "snooze hold",
    "done": "done",
}
COMMAND_NAMES = frozenset(re.findall(r"/(\w+)", " ".join(COMMANDS)))


def read(actor: Actor) -> Reply:
    name = actor.message.text[1:].partition(" ")[0].casefold()
    intent: Meaning = next((meaning for meaning, names in MEANINGS.items() if name in names.split()), "other")
    try:
        if reply := look_up(actor, actor.message.text, COMMANDS):
            return replace(reply, intent=intent)
        raise Refusal("I do not know that command, or how it was written. /help lists them.")
    except REFUSALS as refusal:
        return Reply(actor.translator.explain(refusal), refused=True, intent=intent)
