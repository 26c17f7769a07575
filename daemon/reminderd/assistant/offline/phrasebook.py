"""The fixed phrases that are understood without Claude."""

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
    ALL,
    DAYS,
    DELAY,
    LENGTH,
    NEXT,
    SOME,
    WHEN,
    WHICH,
    Table,
)
from reminderd.assistant.offline import records
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.when import amounts

IRREGULAR = {"fed": "feed", "bought": "buy", "sent": "send", "made": "make", "rang": "ring", "wrote": "write"}
AMOUNT = rf"(?P<amount>(?:{amounts.NUMBER}) ?{amounts.UNIT})"
FROM = r"(?:from|starting(?: from)?|beginning|as of|as from)"
BECOMES = r"(?:is now|is|are|will be|becomes|(?:goes|changes|drops|increases|decreases)(?: up| down)? to)"
ADJUST = r"(?:change|increase|raise|up|reduce|lower|decrease|drop|set)"
UNSKIP = r"(?:un-?skip|(?:don'?t|do not) skip|stop skipping)"
I_AM = r"(?:i'?m|i am|we'?re|we are)"
I_WILL_BE = rf"(?:{I_AM}(?: going to be| staying| away)?|(?:i|we)(?:'?ll| will) be)"
GOING = rf"(?:{I_AM} )?(?:going|off|flying|travell?ing|(?:on )?(?:a )?trip)"
PLACE = r"(?P<place>.+?)"
WHAT_IS = r"what(?:'?s| is| do i have| have i got)(?: on| due)?(?: for)?"
OVERDUE = r"(?:all |everything )?(?:the |my )?(?:overdue|missed)(?: ones| reminders)?"
LIST = r"(?:my |the |our )?(?P<name>to do|(?!my |the |our )[\w-]+) (?:list|note)"
MOVE = r"(?:move|reschedule|postpone|push|delay|shift|change|bring)"
CANCEL = r"(?:cancel|delete|remove|drop|forget(?: about)?|turn off|get rid of|no more)"
STOP = r"(?:stop|(?:stop reminding|don'?t remind) me(?: about| to| of)?)"
I_HAVE = r"(?:i |i'?ve |i have )?"
TOOK = r"(?:(?:took|taken|put) out|took|taken|did|done(?: with)?|had|paid|finished)"
PAST = rf"(?P<verb>[a-z]+[^e\W]ed|{'|'.join(IRREGULAR)})"


def did(actor: Actor, verb: str, rest: str) -> Reply | None:
    """Ticks "call Mum" for "called Mum"."""
    verb = verb.casefold()
    for present in [IRREGULAR[verb]] if verb in IRREGULAR else [verb[:-2], verb[:-1], verb[:-3]]:
        with suppress(targets.NoMatch):
            if targets.keywords(present):
                return answers.done(actor, f"{present} {rest}")
    return None


# These are taken before Claude is asked, so each must have only one meaning.
SHORTCUTS: Table = {
    r"(?:all |it'?s )?done|✅": answers.done,
    rf"{I_HAVE}(?:(?:did|done|took|taken) (?:it|them)|taken|finished|paid)": answers.done,
    r"skip(?: it| this(?: one)?)?": answers.skip,
    rf"snooze(?: it| that| this)?(?: {DELAY})?": answers.snooze,
    r"undo(?: that| it)?": responses.undo,
}

CHAT: Table = {
    r"hi|hello|hey|good morning": pages.start,
    r"(?:help|what can you do)\??": pages.help_,
    r"y|yes|yep|yeah|sure|ok(?:ay)?": responses.agree,
    rf"(?:the )?(?P<place>{'|'.join(responses.PLACES)})(?: one)?": responses.agree,
    r"ok(?:ay)?|yes|yep|thanks|thank you|thx|great|good|cool|got it|will do|👍": responses.acknowledge,
}

LOOKING: Table = {
    r"(?:(?:list|show)(?: me)?(?: all)?(?: my)? |what are my |my )?reminder(?:s| list)\??": pages.listing,
    r"(?:what|which|how many) reminders do i have\??": pages.listing,
    rf"list(?: all)?|{WHAT_IS} (?:next|coming up|overdue)\??": pages.listing,
    r"(?:my )?agenda": pages.today,
    rf"{WHAT_IS} {DAYS}\??": pages.on_day,
    r"(?:show )?(?:my )?settings": preferences.show,
    r"(?:show )?(?:my )?(?:notes|lists)": notes.show,
    r"what (?:did you (?:just )?send(?: me)?|was that|just rang)\??": records.last_rang,
    r"(?:you'?ll remind me,? right|will you remind me|is (?:it|that) set|did you get that)\??": pages.show,
    rf"(?:show(?: me)? |what(?:'?s| is) on )?(?:{LIST}|(?P<the>the|our) list)\??": notes.show,
    rf"(?:when(?:'?s| is| are)|show(?: me)?) {SOME}(?: due)?\??": pages.show,
}

NOTES: Table = {
    rf"(?:add|put) (?P<line>.+?) (?:to|on) (?:{LIST}|(?:the|my|our) list)": notes.add,
    rf"(?:remove|delete|take|cross) (?P<line>.+) (?:from|off) (?:{LIST}|(?:the|my|our) list)": notes.remove,
    rf"(?:delete|clear) {LIST}": notes.delete,
}

SETTINGS: Table = {
    rf"{I_WILL_BE} in {PLACE},? {DAYS}": preferences.stay,
    rf"{GOING} to {PLACE},? {DAYS}": preferences.journey,
    rf"{CANCEL} (?:my|the|our) (?:trip(?: to (?P<place>.+))?)": preferences.cancel_trip,
    rf"{CANCEL} (?:my|the|our) {PLACE} trip": preferences.cancel_trip,
    r"i(?:'?m| am) (?:now |back )?in (?P<place>.+?)(?: now)?": preferences.travel,
    r"(?:set )?my time ?zone (?:is|to) (?P<place>.+)": preferences.travel,
    r"always nag me": partial(preferences.change, name="nag", value="on"),
    r"(?:never|don'?t always) nag me": partial(preferences.change, name="nag", value="off"),
    r"(?:no|stop|turn off)(?: the| my)?(?: morning)? (?P<name>quiet|agenda)(?: hours)?": partial(
        preferences.change, value="off"
    ),
    r"(?:use )?(?:an? |the )?(?P<value>12|24)[ -]?h(?:our)? (?P<name>clock)": preferences.change,
    r"(?P<name>quiet) hours (?:from |are )?(?P<value>.+)": preferences.change_time,
    r"(?:send me )?(?:an? |my )?(?:morning )?(?P<name>agenda) (?:at )?(?P<value>.+)": preferences.change_time,
    r"(?P<name>morning|afternoon|evening|night) means (?P<value>.+)": preferences.change_time,
}

ALL_AT_ONCE: Table = {
    rf"(?:hold|pause|mute|snooze) {ALL}(?: (?:until|till|for) {WHEN})?": pauses.hold,
    rf"(?:do not|don'?t) disturb(?: me)?(?: (?:until|till|for) {WHEN})?": pauses.hold,
    rf"(?:{CANCEL}|clear|skip) {ALL} (?:for )?{DAYS}": pauses.clear,
    rf"stop holding(?: {ALL})?|(?:release|unmute) {ALL}": pauses.release,
    rf"(?:resume|unpause) {ALL}": pauses.resume_all,
    rf"clear {OVERDUE}": answers.overdue,
    rf"{MOVE} {OVERDUE} to {WHEN}": answers.overdue,
    rf"(?:cancel|delete|remove|clear|stop) {ALL}": changes.cancel_all,
}

ONE_TIME: Table = {
    rf"{I_HAVE}already {TOOK}(?: {WHICH})?": answers.already_done,
    rf"{I_HAVE}{TOOK}(?: {WHICH})? (?:already|early)": answers.already_done,
    rf"{I_HAVE}(?:just )?{TOOK} (?!\d+$){SOME}(?: now)?": answers.done,  # "Took 2" names no reminder.
    rf"(?:mark )?(?!\d+ ){SOME}(?: as| is| are)? (?:done|taken|paid)": answers.done,
    rf"{UNSKIP} {DAYS}(?:'?s)?(?: {WHICH})?": pauses.unskip,
    rf"{UNSKIP} {SOME} (?:for )?{DAYS}(?: after all)?": pauses.unskip,
    rf"{UNSKIP}(?: {SOME})?(?: after all)?": pauses.unskip,
    rf"(?:put|bring) {SOME} back (?=on|for)(?:for )?{DAYS}": pauses.unskip,
    rf"(?:undo|cancel|remove|take back) (?:the |my )?skips?(?: (?:of|for|on) {WHICH})?": pauses.unskip,
    rf"(?:make up|add) the (?:skipped|missed)(?: {SOME})??(?: doses?)?(?: at the end)?": pauses.make_up,
    rf"pause(?: {SOME})?? {DAYS}": pauses.pause_for,
    rf"skip {SOME} (?:until|till) {WHEN}": pauses.pause,
    rf"skip {SOME} for {LENGTH}": lambda actor, which, length: pauses.pause(actor, which, length),
    rf"skip (?:the |my )?{NEXT}(?: one| time| {WHICH})?": answers.skip,
    rf"skip {DAYS}(?:'?s)?(?: {WHICH})?": pauses.skip_on,
    rf"skip {SOME} (?:for )?{DAYS}": pauses.skip_on,
    rf"skip {SOME}(?: this time| once)?": answers.skip,
    rf"{CANCEL} {DAYS}'?s(?: {WHICH})?": pauses.call_off,
    rf"(?:{STOP}|end) {SOME} after {DAYS}": changes.end,
    rf"end {SOME} on {DAYS}": changes.end,
    rf"(?:cancel|{STOP}) (?:for )?{DAYS}": pauses.call_off,
    rf"(?:{CANCEL}|{STOP}|pause|no) {SOME} (?:for )?{DAYS}": pauses.call_off,
    r"(?:give me |another )?(?P<minutes>\d{1,3}) more(?: mins?| minutes)?": answers.snooze,
    rf"snooze {SOME}(?: (?=for |until |till |\d){DELAY})?": answers.snooze,
    rf"remind me again {WHEN}": answers.snooze,
    r"(?:remind me )?later|not (?:now|yet)": answers.snooze,
    rf"{MOVE} (?:just |only )?(?:the next|{DAYS}'?s)(?: one| {WHICH})? to {WHEN}": moves.move_one,
    rf"{MOVE} {WHICH} (?:from|on) {DAYS} to {WHEN}": moves.move_one,
}

AMOUNTS: Table = {
    rf"{FROM} {DAYS}(?: on(?:wards?)?)?,? {SOME}(?: dose)? {BECOMES} {AMOUNT}": changes.set_amount,
    rf"{FROM} {DAYS}(?: on(?:wards?)?)?,? {ADJUST} {SOME}(?: dose)? to {AMOUNT}": changes.set_amount,
    rf"{FROM} {DAYS}(?: on(?:wards?)?)?,? (?:i )?take {AMOUNT} (?:of )?{WHICH}": changes.set_amount,
    rf"{ADJUST} {SOME}(?: dose)? to {AMOUNT}(?: (?:{FROM} )?{DAYS}(?: on(?:wards?)?)?)": changes.set_amount,
    rf"{SOME}(?: dose)? {BECOMES} {AMOUNT} {FROM} {DAYS}(?: on(?:wards?)?)?": changes.set_amount,
    rf"{ADJUST} {SOME}(?: dose)? to {AMOUNT}(?: (?:from )?now(?: on)?)?": changes.set_amount,
    rf"{SOME}(?: dose)? (?:is now {AMOUNT})": changes.set_amount,
}

WHOLE_REMINDER: Table = {
    r"never ?mind|forget it|no|nope|no thanks": responses.never_mind,
    r"cancel|stop": responses.stop,
    rf"(?:make (?:it|that)|no,?|actually,?|sorry,?|(?:sorry,? |no,? )?i meant?) {WHEN}": responses.correct,
    rf"\* ?{WHEN}": responses.correct,
    rf"{WHEN}(?:\*| instead)": responses.correct,
    rf"(?:postpone|delay|push back) {SOME} (?:by |for )?{LENGTH}": moves.shift,
    rf"{MOVE} {SOME} (?:back(?: by)?|by) {LENGTH}": moves.shift,
    rf"(?:{MOVE}|make) {SOME} {LENGTH} (?P<way>later|earlier)": moves.shift,
    rf"{MOVE} {SOME} (?P<way>up|forward|ahead)(?: by)? {LENGTH}": moves.shift,
    rf"{MOVE} {SOME} {LENGTH}": partial(moves.shift, way="either"),
    rf"{MOVE}(?: back)? {SOME}(?: back| forward)? (?:to|until|till) {WHEN}": moves.move,
    rf"reschedule {WHICH} for {WHEN}": moves.move,
    rf"{SOME} (?:is now|(?:has |was |got )?(?:been )?(?:moved|changed|rescheduled) to) {WHEN}": moves.move,
    rf"{SOME} (?:is )?{A_TIME}(?: instead|,? not .+)": moves.move,
    rf"(?:move|reschedule|postpone|push|change) {SOME} {A_TIME}": moves.move_or_set,
    rf"(?:make|repeat) {SOME} {A_TIME}": moves.repeat_or_set,
    rf"{SOME} is (?:actually )?{A_TIME}": moves.move_or_set,
    rf"(?:reschedule|postpone)(?: {WHICH})?": moves.move,
    r"(?:rename|reword) (?P<which>.+?) (?:to|as) (?P<text>.+)": changes.reword,
    r"change (?P<which>.+?) to (?P<text>.+)": changes.offer_rewording,
    r"(?:to|about) (?P<text>.+)": changes.name,
    rf"(?:stop nagging|don'?t nag)(?: me)?(?: about {WHICH})?": changes.stop_nagging,
    rf"nag me(?: about {SOME})?(?: every (?P<every>.+?))?(?: until (?:i do it|it'?s done))?": changes.nag,
    rf"(?:stop warning|don'?t warn) me(?: about {WHICH})?": changes.stop_warning,
    rf"remind me {LENGTH} before {SOME} to (?P<text>.+)": changes.set_ahead_of,
    rf"(?:warn|remind) me (?P<leads>.+) before(?: {WHICH})?": changes.warn,
    rf"(?:remove|drop|turn off|get rid of) {WHICH}": changes.get_rid_of,
    rf"(?:{CANCEL}|{STOP})(?: {SOME})??(?: any ?more)?": changes.cancel,
    rf"{SOME}(?: is| was| got| has been)? cancell?ed": changes.cancel,
    rf"pause(?: {SOME})??(?: (?:until|till|for) {WHEN})?": pauses.pause,
    rf"(?:resume|unpause)(?: {WHICH})?": pauses.resume,
    rf"(?:resume|unpause) {SOME} (?:from )?{A_TIME}": pauses.resume,
    rf"{I_HAVE}(?:just |already )?{PAST} (?P<rest>[^?]+)": did,
}

PHRASES: Table = {
    **CHAT,
    **LOOKING,
    **NOTES,
    **SETTINGS,
    **ALL_AT_ONCE,
    **AMOUNTS,
    **ONE_TIME,
    **WHOLE_REMINDER,
}
