"""Commands and fixed phrases. A pattern's named groups are its handler's arguments; the first that fits wins."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from reminderd.assistant.offline import answers, changes, notes, pages, preferences, questions, requests
from reminderd.assistant.offline.targets import NoMatch
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor

Table = Mapping[str, Callable[..., Reply | None]]

LONGEST = 300  # Some patterns backtrack, and nothing longer is a fixed phrase.
LEAD = r"(?:(?:ok(?:ay)?|yes|yep|actually|oh|please|pls|just|(?:can|could|would) you),? |no, ){0,3}"
TAIL = r"(?:,? (?:please|pls|thanks|thank you|thx)|(?<=\w) ?[👍✅])?[.! ]*$"
ID = r"\d{1,10}"
WHICH = r"(?P<which>.+)"
SOME = r"(?P<which>.+?)"  # Where an optional ending follows.
NUMBERED = rf"(?P<which>{ID}\.{ID})"
NEXT = r"(?P<upcoming>next)"
WHEN = r"(?P<when>.+)"
DELAY = rf"(?:(?:for )?(?P<minutes>\d{{1,3}})|(?:for |until |till |to )?{WHEN})"
LENGTH = r"(?P<length>(?:\d+|an?|half an|one|two|three) ?(?:m|mins?|minutes?|h|hrs?|hours?|days?|weeks?))"
DAY = (
    r"(?P<day>today|tonight|tomorrow|(?:this |next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?<=on )(?:the )?(?:\w+ )?\d\d?(?:st|nd|rd|th)?(?: (?:of )?[a-z]{3,9})?)"
)
ALL = r"(?:everything|all|(?:all (?:of )?)?(?:my |the )?reminders)"
OVERDUE = r"(?:all |everything )?(?:the |my )?(?:overdue|missed)(?: ones| reminders)?"
LIST = r"(?:my |the |our )?(?P<name>to do|(?!my |the |our )[\w-]+) (?:list|note)"
MOVE = r"(?:move|reschedule|postpone|push|delay|shift|change|bring)"
CANCEL = r"(?:cancel|delete|remove|drop|forget(?: about)?|turn off|get rid of|no more)"
STOP = r"(?:stop|(?:stop reminding|don'?t remind) me(?: about| to| of)?)"
I_HAVE = r"(?:i |i'?ve |i have )?"
TOOK = r"(?:took|taken|did|done(?: with)?|had|paid|finished)"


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
    rf"/move {WHICH} to {WHEN}": changes.move,
    r"/rename (?P<which>.+?) to (?P<text>.+)": changes.reword,
    r"/cancel": questions.never_mind,
    rf"/cancel {ALL}": changes.cancel_all,
    rf"/cancel {WHICH}": changes.cancel,
    rf"/pause (?P<which>.+?)(?: until {WHEN})?": changes.pause,
    rf"/resume {WHICH}": changes.resume,
    r"/hold off": changes.release,
    rf"/hold (?:until )?{WHEN}": changes.hold,
    rf"/overdue (?:clear|{WHEN})": answers.overdue,
    rf"/undo(?: (?P<turn>{ID}))?": changes.take_back,
    rf"/pick (?P<turn>{ID}) (?P<number>\d)": changes.pick,
    rf"/when (?P<turn>{ID}) {WHEN}": questions.answer,
}

# These are taken before Claude is asked, so each must have only one meaning.
SHORTCUTS: Table = {
    rf"(?:all |it'?s )?done|{I_HAVE}(?:(?:did|done|took|taken) (?:it|them)|taken|finished|paid)|✅": answers.done,
    r"skip(?: it| this(?: one)?)?": answers.skip,
    rf"snooze(?: it| that| this)?(?: {DELAY})?": answers.snooze,
    r"undo(?: that| it)?": changes.take_back,
}

LOOKING: Table = {
    r"hi|hello|hey": pages.start,
    r"(?:help|what can you do)\??": pages.help_,
    r"ok(?:ay)?|thanks|thank you|thx|great|good|cool|👍": pages.thanks,
    r"(?:(?:list|show)(?: me)?(?: all)?(?: my)? |what are my |my )?reminders\??|list": pages.listing,
    r"what(?:'?s| is| do i have)(?: on| due)?(?: for)? today\??|(?:my )?agenda": pages.today,
    r"what(?:'?s| is| do i have)(?: on| due)?(?: for)? (?:tomorrow|this week|next|coming up)\??": pages.listing,
    r"(?:did|have) i (?P<what>.+?)(?: today| yet| already| this morning|(?P<yesterday> yesterday))*\??": answers.did_i,
    rf"(?P<what>.+ (?:done|taken|paid)|{I_HAVE}(?:already )?{TOOK} .+)\?": answers.did_i,
    rf"(?:show(?: me)? |what(?:'?s| is) on )?{LIST}\??": notes.show,
    rf"(?:when(?:'?s| is| are)|show(?: me)?) {SOME}(?: due)?\??": pages.show,
}

NOTES: Table = {
    rf"(?:add|put) (?P<line>.+?) (?:to|on) {LIST}": notes.add,
    rf"(?:remove|delete|take|cross) (?P<line>.+) (?:from|off) {LIST}": notes.remove,
    rf"(?:delete|clear) {LIST}": notes.delete,
}

SETTINGS: Table = {
    r"i(?:'?m| am) (?:now |back )?in (?P<place>.+?)(?: now)?": preferences.travel,
    r"(?:set )?my time ?zone (?:is|to) (?P<place>.+)": preferences.travel,
    r"always nag me": partial(preferences.change, name="nag", value="on"),
    r"(?:never|don'?t always) nag me": partial(preferences.change, name="nag", value="off"),
    r"(?P<name>quiet) hours (?:from |are )?(?P<value>.+)": preferences.change,
    r"(?:send me )?(?:an? |my )?(?:morning )?(?P<name>agenda) (?:at )?(?P<value>.+)": preferences.change,
    r"(?P<name>morning|afternoon|evening|night) means (?P<value>.+)": preferences.change,
}

ALL_AT_ONCE: Table = {
    rf"(?:hold|pause|mute|snooze) {ALL}(?: (?:until|till|for) {WHEN})?": changes.hold,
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
    rf"skip {DAY}(?:'?s)?(?: {WHICH})?": answers.skip,
    rf"skip {SOME} (?:on |for )?{DAY}": answers.skip,
    rf"skip {SOME}(?: this (?:time|week|month)| once)?": answers.skip,
    rf"{CANCEL} {DAY}'?s(?: {WHICH})?": changes.call_off,
    rf"(?:{CANCEL}|{STOP}|pause|no) {SOME} (?:on |for )?{DAY}": changes.call_off,
    rf"snooze {SOME}(?: (?=for |until |till |\d){DELAY})?": answers.snooze,
    rf"remind me again {WHEN}": answers.snooze,
    r"(?:remind me )?later|not (?:now|yet)": answers.snooze,
    rf"{MOVE} (?:just |only )?(?:the next|{DAY}'?s)(?: one| {WHICH})? to {WHEN}": changes.move_one,
    rf"{MOVE} {WHICH} (?:from|on) {DAY} to {WHEN}": changes.move_one,
}

WHOLE_REMINDER: Table = {
    r"never ?mind|forget it|no|nope|no thanks": questions.never_mind,
    r"cancel|stop": questions.stop,
    rf"(?:make (?:it|that)|no,?|actually,?|sorry,?|i meant) {WHEN}": questions.correct,
    rf"(?:postpone|delay|push back) {SOME} (?:by |for )?{LENGTH}": changes.shift,
    rf"{MOVE} {SOME} (?:back(?: by)?|by) {LENGTH}": changes.shift,
    rf"(?:{MOVE}|make) {SOME} {LENGTH} (?:later|(?P<earlier>earlier))": changes.shift,
    rf"{MOVE}(?: back)? {SOME}(?: back| forward)? (?:to|until|till) {WHEN}": changes.move,
    rf"reschedule {WHICH} for {WHEN}": changes.move,
    rf"{SOME} (?:is now|(?:has |was |got )?(?:been )?(?:moved|changed|rescheduled) to) {WHEN}": changes.move,
    rf"(?:reschedule|postpone)(?: {WHICH})?": changes.move,
    r"(?:rename|reword) (?P<which>.+?) (?:to|as) (?P<text>.+)": changes.reword,
    rf"(?:stop nagging|don'?t nag)(?: me)?(?: about {WHICH})?": changes.stop_nagging,
    rf"nag me(?: about {SOME})?(?: every (?P<every>.+?))?(?: until (?:i do it|it'?s done))?": changes.nag,
    rf"(?:stop warning|don'?t warn) me(?: about {WHICH})?": changes.stop_warning,
    rf"(?:warn|remind) me (?P<leads>.+) before(?: {WHICH})?": changes.warn,
    rf"(?:{CANCEL}|{STOP})(?: {SOME})??(?: any ?more)?": changes.cancel,
    rf"{SOME} (?:is|was|got|has been) cancell?ed": changes.cancel,
    rf"pause(?: {SOME})??(?: (?:until|till|for) {WHEN})?": changes.pause,
    rf"skip {SOME} (?:until|till|for) {WHEN}": changes.pause,
    rf"(?:resume|unpause)(?: {WHICH})?": changes.resume,
    rf"(?:resume|unpause) {SOME} (?:on |from )?{DAY.replace('<day>', '<when>')}": changes.resume,
}

PHRASES: Table = {**LOOKING, **NOTES, **SETTINGS, **ALL_AT_ONCE, **ONE_TIME, **WHOLE_REMINDER}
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
            try:
                if reply := handler(
                    actor, **{name: value for name, value in found.groupdict().items() if value}
                ):
                    return reply
            except NoMatch as complaint:
                complaints.append(complaint)
    if complaints:
        raise complaints[0]
    return None
