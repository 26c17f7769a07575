"""Commands and fixed phrases. The first pattern that fits wins, and its named groups are the arguments."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from reminderd.assistant.offline import (
    answers,
    changes,
    notes,
    pages,
    preferences,
    questions,
    records,
    requests,
)
from reminderd.assistant.offline.targets import NoMatch
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor

Table = Mapping[str, Callable[..., Reply | None]]

LONGEST = 300  # Some patterns backtrack, and nothing longer is a fixed phrase.
LEAD = r"(?:(?:ok(?:ay)?|yes|yep|actually|oh|oops|wait|please|pls|just|(?:can|could|would) you),? |no, ){0,3}"
TAIL = r"(?:,? (?:please|pls|thanks|thank you|thx)|(?<=\w) ?[👍✅])?[.! ]*$"
ID = r"\d{1,10}"
WHICH = r"(?P<which>.+)"
SOME = r"(?P<which>.+?)"  # Where an optional ending follows.
NUMBERED = rf"(?P<which>{ID}\.{ID})"
NEXT = r"(?P<upcoming>next)"
WHEN = r"(?P<when>.+)"
DELAY = rf"(?:(?:for )?(?P<minutes>\d{{1,3}})|(?:for |until |till |to )?{WHEN})"
LENGTH = r"(?P<length>(?:\d+|an?|half an|one|two|three) ?(?:m|mins?|minutes?|h|hrs?|hours?|days?|weeks?))"
WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
DATE = r"(?:(?<=on )|(?<=after ))(?:the )?(?:\w+ )?\d\d?(?:st|nd|rd|th)?(?: (?:of )?[a-z]{3,9})?"
A_DAY = rf"(?:today|tomorrow|tmrw?|(?:this |next )?{WEEKDAY}|{DATE})"
PART = r"(?:morning|afternoon|evening|night)"
DAY = rf"(?P<day>{A_DAY})"
STRETCH = rf"(?P<day>{A_DAY}(?: {PART})?|tonight|this {PART}|(?:this|next) (?:week|weekend|month))"
A_TIME = rf"(?P<when>(?:(?:at|on|in|next|tonight|{A_DAY})\b|\d).*?)"  # Where no word leads up to it.
WHAT_IS = r"what(?:'?s| is| do i have| have i got)(?: on| due)?(?: for)?"
ALL = r"(?:everything|all|(?:all (?:of )?)?(?:my |the )?reminders)"
OVERDUE = r"(?:all |everything )?(?:the |my )?(?:overdue|missed)(?: ones| reminders)?"
LIST = r"(?:my |the |our )?(?P<name>to do|(?!my |the |our )[\w-]+) (?:list|note)"
MOVE = r"(?:move|reschedule|postpone|push|delay|shift|change|bring)"
CANCEL = r"(?:cancel|delete|remove|drop|forget(?: about)?|turn off|get rid of|no more)"
STOP = r"(?:stop|(?:stop reminding|don'?t remind) me(?: about| to| of)?)"
I_HAVE = r"(?:i |i'?ve |i have )?"
TOOK = r"(?:(?:took|taken|put) out|took|taken|did|done(?: with)?|had|paid|finished)"
PAST = rf"(?P<verb>[a-z]+[^e\W]ed|{'|'.join(answers.IRREGULAR)})"


COMMANDS: Table = {
    r"/start(?: .*)?": pages.start,
    r"/help(?: .*)?": pages.help_,
    r"/remind(?: me)?": requests.remind,
    r"/list(?: (?P<page>\d{1,5}))?": pages.listing,
    r"/today": pages.today,
    rf"/show {WHICH}": pages.show,
    r"/notes(?: (?P<name>.+))?": notes.show,
    r"/timezone": preferences.show_zone,
    r"/timezone (?P<value>.+)": partial(preferences.change, name="timezone"),
    r"/settings": preferences.show,
    r"/settings (?P<name>\w+) (?P<value>.+)": preferences.change,
    r"/export": pages.export,
    rf"/forget(?: (?P<turn>{ID}))?": pages.forget,
    rf"/done {WHICH} {NEXT}": answers.done,
    rf"/done(?: {WHICH})?": answers.done,
    rf"/skip {WHICH} {NEXT}": answers.skip,
    rf"/skip(?: {WHICH})?": answers.skip,
    rf"/snooze(?: {NUMBERED})?(?: {DELAY})?": answers.snooze,
    rf"/move (?P<which>#?{ID})(?: (?:to )?{WHEN})?": changes.move,
    rf"/move(?: {WHICH})? to {WHEN}": changes.move,
    rf"/move(?: {WHICH})?": changes.move,
    r"/rename (?P<which>.+?) to (?P<text>.+)": changes.reword,
    r"/cancel": questions.never_mind,
    rf"/cancel {ALL}": changes.cancel_all,
    rf"/cancel {WHICH}": changes.cancel,
    rf"/pause(?: {SOME})??(?: until {WHEN})?": changes.pause,
    rf"/resume(?: {WHICH})?": changes.resume,
    r"/hold off": changes.release,
    rf"/hold(?: (?:until )?{WHEN})?": changes.hold,
    r"/overdue (?:clear|(?P<when>.+?))(?: @(?P<shown_at>\d{1,11}))?": answers.overdue,
    rf"/undo(?: (?P<turn>{ID}))?": questions.take_back,
    rf"/pick (?P<turn>{ID}) (?P<number>\d)": questions.pick,
    rf"/when (?P<turn>{ID}) {WHEN}": questions.answer,
}

# These are taken before Claude is asked, so each must have only one meaning.
SHORTCUTS: Table = {
    r"(?:all |it'?s )?done|✅": answers.done,
    rf"{I_HAVE}(?:(?:did|done|took|taken) (?:it|them)|taken|finished|paid)": answers.done,
    r"skip(?: it| this(?: one)?)?": answers.skip,
    rf"snooze(?: it| that| this)?(?: {DELAY})?": answers.snooze,
    r"undo(?: that| it)?": questions.take_back,
}

CHAT: Table = {
    r"hi|hello|hey|good morning": pages.start,
    r"(?:help|what can you do)\??": pages.help_,
    r"y|yes|yep|yeah|sure|ok(?:ay)?": questions.agree,
    rf"(?:the )?(?P<place>{'|'.join(questions.PLACES)})(?: one)?": questions.agree,
    r"ok(?:ay)?|yes|yep|thanks|thank you|thx|great|good|cool|got it|will do|👍": questions.acknowledge,
}

LOOKING: Table = {
    r"(?:(?:list|show)(?: me)?(?: all)?(?: my)? |what are my |my )?reminder(?:s| list)\??": pages.listing,
    r"(?:what|which|how many) reminders do i have\??": pages.listing,
    rf"list(?: all)?|{WHAT_IS} (?:this week|next|coming up|overdue)\??": pages.listing,
    rf"{WHAT_IS} (?:today|tonight)\??|(?:my )?agenda": pages.today,
    rf"{WHAT_IS} {DAY}\??": pages.on_day,
    r"(?:show )?(?:my )?settings": preferences.show,
    r"(?:show )?(?:my )?(?:notes|lists)": notes.show,
    r"(?:did|have) i (?P<what>.+?)(?: today| yet| already| this morning| tonight|"
    r"(?P<yesterday> yesterday| last night))*\??": records.did_i,
    r"when did i (?P<last>last )(?P<what>.+?)\??": records.did_i,
    rf"(?P<what>.+ (?:done|taken|paid)|{I_HAVE}(?:already )?{TOOK} .+)\?": records.did_i,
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
    r"i(?:'?m| am) (?:now |back )?in (?P<place>.+?)(?: now)?": preferences.travel,
    r"(?:set )?my time ?zone (?:is|to) (?P<place>.+)": preferences.travel,
    r"always nag me": partial(preferences.change, name="nag", value="on"),
    r"(?:never|don'?t always) nag me": partial(preferences.change, name="nag", value="off"),
    r"(?:no|stop|turn off)(?: the| my)?(?: morning)? (?P<name>quiet|agenda)(?: hours)?": partial(
        preferences.change, value="off"
    ),
    r"(?:use )?(?:an? |the )?(?P<value>12|24)[ -]?h(?:our)? (?P<name>clock)": preferences.change,
    r"(?P<name>quiet) hours (?:from |are )?(?P<value>.+)": preferences.change,
    r"(?:send me )?(?:an? |my )?(?:morning )?(?P<name>agenda) (?:at )?(?P<value>.+)": preferences.change,
    r"(?P<name>morning|afternoon|evening|night) means (?P<value>.+)": preferences.change,
}

ALL_AT_ONCE: Table = {
    rf"(?:hold|pause|mute|snooze) {ALL}(?: (?:until|till|for) {WHEN})?": changes.hold,
    rf"(?:do not|don'?t) disturb(?: me)?(?: (?:until|till|for) {WHEN})?": changes.hold,
    rf"(?:{CANCEL}|clear|skip) {ALL} (?:on |for )?{STRETCH}": changes.clear_day,
    rf"stop holding(?: {ALL})?|(?:release|unmute) {ALL}": changes.release,
    rf"(?:resume|unpause) {ALL}": changes.resume_all,
    rf"clear {OVERDUE}": answers.overdue,
    rf"{MOVE} {OVERDUE} to {WHEN}": answers.overdue,
    rf"(?:cancel|delete|remove|clear|stop) {ALL}": changes.cancel_all,
}

ONE_TIME: Table = {
    rf"{I_HAVE}already {TOOK}(?: {WHICH})?": answers.already_done,
    rf"{I_HAVE}{TOOK}(?: {WHICH})? (?:already|early)": answers.already_done,
    rf"{I_HAVE}(?:just )?{TOOK} (?!\d+$){SOME}(?: now)?": answers.done,  # "Took 2" names no reminder.
    rf"(?:mark )?(?!\d+ ){SOME}(?: as| is| are)? (?:done|taken|paid)": answers.done,
    rf"skip (?:the |my )?{NEXT}(?: one| time| {WHICH})?": answers.skip,
    rf"skip {STRETCH}(?:'?s)?(?: {WHICH})?": answers.skip,
    rf"skip {SOME} (?:on |for )?{STRETCH}": answers.skip,
    rf"skip {SOME}(?: this time| once)?": answers.skip,
    rf"{CANCEL} {STRETCH}'?s(?: {WHICH})?": changes.call_off,
    rf"(?:{STOP}|end) {SOME} after {DAY}": changes.end,
    rf"end {SOME} on {DAY}": changes.end,
    rf"(?:cancel|{STOP}) (?:on |for )?{STRETCH}": changes.call_off,
    rf"(?:{CANCEL}|{STOP}|pause|no) {SOME} (?:on |for )?{STRETCH}": changes.call_off,
    r"(?:give me |another )?(?P<minutes>\d{1,3}) more(?: mins?| minutes)?": answers.snooze,
    rf"snooze {SOME}(?: (?=for |until |till |\d){DELAY})?": answers.snooze,
    rf"remind me again {WHEN}": answers.snooze,
    r"(?:remind me )?later|not (?:now|yet)": answers.snooze,
    rf"{MOVE} (?:just |only )?(?:the next|{STRETCH}'?s)(?: one| {WHICH})? to {WHEN}": changes.move_one,
    rf"{MOVE} {WHICH} (?:from|on) {DAY} to {WHEN}": changes.move_one,
}

WHOLE_REMINDER: Table = {
    r"never ?mind|forget it|no|nope|no thanks": questions.never_mind,
    r"cancel|stop": questions.stop,
    rf"(?:make (?:it|that)|no,?|actually,?|sorry,?|(?:sorry,? |no,? )?i meant?) {WHEN}": questions.correct,
    rf"\* ?{WHEN}": questions.correct,
    rf"{WHEN}(?:\*| instead)": questions.correct,
    rf"(?:postpone|delay|push back) {SOME} (?:by |for )?{LENGTH}": changes.shift,
    rf"{MOVE} {SOME} (?:back(?: by)?|by) {LENGTH}": changes.shift,
    rf"(?:{MOVE}|make) {SOME} {LENGTH} (?P<way>later|earlier)": changes.shift,
    rf"{MOVE} {SOME} (?P<way>up|forward|ahead)(?: by)? {LENGTH}": changes.shift,
    rf"{MOVE} {SOME} {LENGTH}": partial(changes.shift, way="either"),
    rf"{MOVE}(?: back)? {SOME}(?: back| forward)? (?:to|until|till) {WHEN}": changes.move,
    rf"reschedule {WHICH} for {WHEN}": changes.move,
    rf"{SOME} (?:is now|(?:has |was |got )?(?:been )?(?:moved|changed|rescheduled) to) {WHEN}": changes.move,
    rf"{SOME} (?:is )?{A_TIME}(?: instead|,? not {A_TIME.replace('?P<when>', '')})": changes.move,
    rf"(?:move|reschedule|postpone|push|change) {SOME} {A_TIME}": changes.move_or_set,
    rf"(?:make|repeat) {SOME} (?P<when>(?:every|daily|weekly|monthly|yearly)\b.*)": changes.move_or_set,
    rf"{SOME} is (?:actually )?{A_TIME}": changes.move_or_set,
    rf"(?:reschedule|postpone)(?: {WHICH})?": changes.move,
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
    rf"pause(?: {SOME})??(?: (?:until|till|for) {WHEN})?": changes.pause,
    rf"skip {SOME} (?:until|till|for) {WHEN}": changes.pause,
    rf"(?:resume|unpause)(?: {WHICH})?": changes.resume,
    rf"(?:resume|unpause) {SOME} (?:on |from )?(?P<when>{A_DAY})": changes.resume,
    rf"{I_HAVE}(?:just |already )?{PAST} (?P<rest>[^?]+)": answers.did,
}

PHRASES: Table = {**CHAT, **LOOKING, **NOTES, **SETTINGS, **ALL_AT_ONCE, **ONE_TIME, **WHOLE_REMINDER}
COMMAND_NAMES = frozenset(re.findall(r"/(\w+)", " ".join(COMMANDS)))


def look_up(actor: Actor, text: str, table: Table) -> Reply | None:
    """If every pattern that fits names nothing that exists, the first one's complaint is raised."""
    if len(text) > LONGEST:
        return None
    words = re.sub(TAIL, "", " ".join(text.split()), count=1, flags=re.IGNORECASE)
    if re.match(r"(?:can|could|would) you ", words, re.IGNORECASE):
        words = words.rstrip("?")  # Any other question mark counts: "pills taken?" ticks nothing.
    complaints = []
    for pattern, handler in table.items():
        if found := re.fullmatch(f"{LEAD}(?:{pattern})".replace("'", "['’]"), words, re.IGNORECASE):
            arguments = {name: value for name, value in found.groupdict().items() if value}
            try:
                if reply := handler(actor, **arguments):
                    return reply
            except NoMatch as complaint:
                complaint.retry = partial(handler, actor, **arguments) if "which" in arguments else None
                complaints.append(complaint)
    if complaints:
        raise complaints[0]
    return None
