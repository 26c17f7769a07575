"""The phrases that are not a verb with a reminder: answers, settings, notes, nags, and statements."""

from contextlib import suppress
from functools import partial

from reminderd.assistant.commands import (
    answers,
    changes,
    moves,
    notes,
    pages,
    pauses,
    preferences,
    responses,
    targets,
)
from reminderd.assistant.commands.patterns import (
    A_TIME,
    AMOUNT,
    DAYS,
    DELAY,
    LENGTH,
    SOME,
    WHEN,
    WHICH,
    Table,
)
from reminderd.assistant.offline import record_questions
from reminderd.assistant.reply import Meaning, Reply
from reminderd.core.actor import Actor
from reminderd.when.grammar.parser import read_duration

IRREGULAR = {"fed": "feed", "bought": "buy", "sent": "send", "made": "make", "rang": "ring", "wrote": "write"}
FROM_DAY = rf"(?:(?:from|starting(?: from)?|beginning|as of|as from) )?{DAYS}(?: on(?:wards?)?)?"
BECOMES = r"(?:is now|is|are|will be|becomes|(?:goes|changes|drops|increases|decreases)(?: up| down)? to)"
ADJUST = r"(?:change|increase|raise|up|reduce|lower|decrease|drop|set)"
I_AM = r"(?:i'?m|i am|we'?re|we are)"
I_WILL_BE = rf"(?:{I_AM}(?: going to be| staying| away)?|(?:i|we)(?:'?ll| will) be)"
GOING = rf"(?:{I_AM} )?(?:going|off|flying|travell?ing|(?:on )?(?:a )?trip)"
PLACE = r"(?P<place>.+?)"
LIST = r"(?:my |the |our )?(?P<name>to do|(?!my |the |our |reminders? )[\w-]+) (?:list|note)"
CANCEL = r"(?:cancel|delete|remove|drop|forget(?: about)?)"
I_HAVE = r"(?:i |i'?ve |i have )?"
PAST = rf"(?P<verb>[a-z]+[^e\W]ed|{'|'.join(IRREGULAR)})"
THE_LIST = rf"(?:{LIST}|(?:the|my|our) list)"
ALL_OF_THEM = r"(?P<which>(?:them |those )?(?:all|both)(?: of them)?)"

Group = tuple[Meaning, Table]


def did(actor: Actor, verb: str, rest: str) -> Reply | None:
    """Ticks "call Mum" for "called Mum"."""
    verb = verb.casefold()
    for present in [IRREGULAR[verb]] if verb in IRREGULAR else [verb[:-2], verb[:-1], verb[:-3]]:
        with suppress(targets.NoMatch):
            if targets.keywords(present):
                return answers.done(actor, f"{present} {rest}")
    return None


def more_time(actor: Actor, when: str) -> Reply | None:
    """Snoozes for "five more minutes", but not for "buy more milk"."""
    return answers.snooze(actor, when=when) if read_duration(when) else None


# These are taken before Claude is asked, so each must have only one meaning.
SHORTCUTS: list[Group] = [
    (
        "done",
        {
            r"(?:it'?s )?done|✅": answers.done,
            rf"{I_HAVE}(?:(?:did|done|took|taken) (?:it|them)|taken|finished|paid)": answers.done,
            rf"{ALL_OF_THEM} (?:done|taken)": answers.done,
            rf"{I_HAVE}(?:did|done|took|taken) {ALL_OF_THEM}": answers.done,
        },
    ),
    ("cancel", {r"skip(?: it| this(?: one)?)?": answers.skip}),
    ("snooze", {rf"snooze(?: it| that| this)?(?: {DELAY})?": answers.snooze}),
    ("other", {r"undo(?: that| it)?": responses.undo}),
]

CHAT: Table = {
    r"hi|hello|hey|good morning": pages.start,
    r"(?:help|what can you do)\??": pages.help_,
    r"y|yes|yep|yeah|sure|ok(?:ay)?": responses.agree,
    rf"(?:the )?(?P<place>{'|'.join(responses.PLACES)})(?: one)?": responses.agree,
    r"ok(?:ay)?|yes|yep|thanks|thank you|thx|great|good|cool|got it|will do|👍": responses.acknowledge,
    r"never ?mind|forget it|no|nope|no thanks": responses.never_mind,
}

LOOKING: Table = {
    r"(?:my )?agenda": pages.today,
    r"(?:show )?(?:my )?settings": preferences.show,
    r"(?:show )?(?:my )?(?:notes|lists)": notes.show,
    rf"(?:show(?: me)? |what(?:'?s| is) on )?(?:{LIST}|(?P<the>the|our) list)\??": notes.show,
    r"what (?:did you (?:just )?send(?: me)?|was that|just rang)\??": record_questions.last_rang,
    r"(?:you'?ll remind me,? right|will you remind me|is (?:it|that) set|did you get that)\??": pages.show,
}

NOTES_AND_SETTINGS: Table = {
    rf"(?:add|put) (?P<line>.+?) (?:to|on) {THE_LIST}": notes.add,
    rf"(?:remove|delete|take|cross) (?P<line>.+) (?:from|off) {THE_LIST}": notes.remove,
    rf"(?:delete|clear) {LIST}": notes.delete,
    rf"{I_WILL_BE} in {PLACE},? {DAYS}": preferences.stay,
    rf"{GOING} to {PLACE},? {DAYS}": preferences.journey,
    rf"{CANCEL} (?:my|the|our) (?:trip(?: to (?P<place>.+))?)": preferences.cancel_trip,
    rf"{CANCEL} (?:my|the|our) {PLACE} trip": preferences.cancel_trip,
    r"i(?:'?m| am) (?:now |back )?in (?P<place>.+?)(?: now)?": preferences.travel,
    r"(?:set |change )?my time ?zone (?:is|to) (?P<place>.+)": preferences.travel,
    r"always nag me": partial(preferences.change, name="nag", value="on"),
    r"(?:never|don'?t always) nag me": partial(preferences.change, name="nag", value="off"),
    r"(?:no|stop|turn off)(?: the| my)?(?: morning)? (?P<name>quiet|agenda)(?: hours)?": partial(
        preferences.change, value="off"
    ),
    r"(?:use )?(?:an? |the )?(?P<value>12|24)[ -]?h(?:our)? (?P<name>clock)": preferences.change,
    r"(?P<name>quiet) hours (?:from |are )?(?P<value>.+)": preferences.change_time,
    r"(?:send me )?(?:an? |my )?(?:morning )?(?P<name>agenda) (?:at )?(?P<value>.+)": preferences.change_time,
    r"(?:my )?(?P<name>morning|afternoon|evening|night|bedtime) (?:means|"
    r"(?<=time )is(?: at)?) (?P<value>.+)": preferences.change_time,
}

PUTTING_OFF: Table = {
    r"(?:give me |another )?(?P<minutes>\d{1,3}) more": answers.snooze,
    rf"(?:give me |let me sleep (?:for )?|(?=another |\S+ more ))(?:another )?{WHEN}": more_time,
    rf"(?:remind me|wake me(?: up)?) again {A_TIME}": answers.snooze,
    r"(?:remind me )?later|not (?:now|yet)": answers.snooze,
}

ADJUSTING: Table = {
    rf"(?:make (?:it|that)|no,?|actually,?|sorry,?|(?:sorry,? |no,? )?i meant?) {WHEN}": responses.correct,
    rf"\* ?{WHEN}": responses.correct,
    rf"{WHEN}(?:\*| instead)": responses.correct,
    rf"(?:add(?: another)?|put another) {LENGTH} (?:to|on) {WHICH}": moves.shift,
    rf"(?:subtract|remove|take) {LENGTH} (?:from|off) {WHICH}": partial(moves.shift, way="earlier"),
    r"(?P<how>add|remove) (?P<words>.+?) (?:to|from) (?P<which>.+ (?:reminder|alarm))": changes.offer_edit,
    rf"(?:put|bring) {SOME} back (?=on|for)(?:for )?{DAYS}": pauses.unskip,
    rf"(?:make up|add) the (?:skipped|missed)(?: {SOME})??(?: doses?)?(?: at the end)?": pauses.make_up,
    rf"(?:stop nagging|don'?t nag)(?: me)?(?: about {WHICH})?": changes.stop_nagging,
    rf"nag me(?: about {SOME})?(?: every (?P<every>.+?))?(?: until (?:i do it|it'?s done))?": changes.nag,
    rf"(?:stop warning|don'?t warn) me(?: about {WHICH})?": changes.stop_warning,
    rf"remind me {LENGTH} before {SOME} to (?P<text>.+)": changes.set_ahead_of,
    rf"(?:warn|remind) me (?P<leads>.+) before(?: {WHICH})?": changes.warn,
}

# These are tried before a message's verb is looked for.
PHRASES: list[Group] = [
    *SHORTCUTS,
    ("other", CHAT),
    ("show", LOOKING),
    ("other", NOTES_AND_SETTINGS),
    ("snooze", PUTTING_OFF),
    ("change", ADJUSTING),
    ("cancel", {r"cancel|stop": responses.stop}),
]

NEWS: Table = {
    rf"{FROM_DAY},? {SOME}(?: dose)? {BECOMES} {AMOUNT}": changes.set_amount,
    rf"{FROM_DAY},? {ADJUST} {SOME}(?: dose)? to {AMOUNT}": changes.set_amount,
    rf"(?=from|starting|as ){FROM_DAY},? (?:i )?take {AMOUNT} (?:of )?{WHICH}": changes.set_amount,
    rf"{SOME}(?: dose)? {BECOMES} {AMOUNT} {FROM_DAY}": changes.set_amount,
    rf"{ADJUST} {SOME}(?: dose)? to {AMOUNT}(?: {FROM_DAY})": changes.set_amount,
    rf"(?:{ADJUST} (?=.+ to )|(?=.+ is now )){SOME}(?: dose)? (?:is now|to) {AMOUNT}": changes.set_amount,
    rf"{SOME} (?:is now|(?:has |was |got )?(?:been )?(?:moved|changed|rescheduled) to) {WHEN}": moves.move,
    rf"{SOME} (?:is )?{A_TIME}(?: instead|,? not .+)": moves.move,
    rf"{SOME} is (?:actually )?{A_TIME}": moves.move_or_set,
    r"(?:to|about) (?P<text>.+)": changes.give_text,
}

# These name the reminder first. Where there is none like it, most of them are requests.
STATEMENTS: list[Group] = [
    ("change", NEWS),
    ("cancel", {rf"{SOME}(?: is| was| got| has been)? cancell?ed": changes.cancel}),
    (
        "done",
        {
            rf"(?:mark )?(?!\d+ ){SOME}(?: as| is| are)? (?:done|taken|paid)": answers.done,
            rf"{I_HAVE}(?:just |already )?{PAST} (?P<rest>[^?]+)": did,
        },
    ),
]
