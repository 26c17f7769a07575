"""Commands and fixed phrases. A pattern's named groups are its handler's arguments; the first match wins."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from reminderd.assistant.offline import answers, changes, notes, pages, preferences, requests
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.core.language import Refusal

Table = Mapping[str, Callable[..., Reply]]

LONGEST = 300  # Some patterns backtrack, and nothing longer is a fixed phrase.
ID = r"\d{1,10}"
WHICH = r"(?P<which>.+)"
NUMBERED = rf"(?P<which>{ID}\.{ID})"
NEXT = r"(?P<upcoming>next)"
WHEN = r"(?P<when>.+)"
DELAY = rf"(?:(?P<minutes>\d{{1,3}})|{WHEN})"
DAY = r"(?P<day>today|tonight|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
ALL = r"(?:everything|all(?: (?:of )?(?:my |the )?reminders)?)"
OVERDUE = r"(?:all |everything )?(?:the |my )?(?:overdue|missed)(?: ones| reminders)?"
LIST = r"(?:my |the |our )?(?P<name>(?!my |the )[\w-]+) (?:list|note)"
MOVE = r"(?:move|reschedule|postpone|push|change)"
CANCEL = r"(?:cancel|delete|remove)"


def answer_question(actor: Actor, turn: str, when: str) -> Reply:
    """Give an earlier request its time."""
    asked = actor.earlier_turn(int(turn))
    if asked.user_id != actor.user.id:
        raise Refusal("That question was for someone else.")
    if (draft := asked.draft) is None or "by_claude" in draft:
        raise Refusal("That question is no longer open.")
    asked.draft, asked.offers = None, []
    if "move" in draft:
        return changes.move(actor, str(draft["move"]), when)
    if reply := requests.finish(actor, draft, when):
        return reply
    raise Refusal("I could not read “{words}” as a time.", words=when)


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
    rf"/cancel {ALL}": changes.cancel_all,
    rf"/cancel {WHICH}": changes.cancel,
    rf"/pause (?P<which>.+?)(?: until {WHEN})?": changes.pause,
    rf"/resume {WHICH}": changes.resume,
    r"/hold off": changes.release,
    rf"/hold (?:until )?{WHEN}": changes.hold,
    rf"/overdue (?:clear|{WHEN})": answers.overdue,
    rf"/undo(?: (?P<turn>{ID}))?": changes.take_back,
    rf"/pick (?P<turn>{ID}) (?P<number>\d)": changes.pick,
    rf"/when (?P<turn>{ID}) {WHEN}": answer_question,
}

# These are taken before Claude is asked, so each must have only one meaning.
SHORTCUTS: Table = {
    r"(?:all )?done|did it|taken|took (?:it|them)|finished|✅": answers.done,
    r"skip(?: it| this(?: one)?)?": answers.skip,
    rf"snooze(?: it| that| this)?(?: (?:for |until |till )?{DELAY})?": answers.snooze,
    r"undo(?: that| it)?": changes.take_back,
}

PHRASES: Table = {
    r"hi|hello|hey": pages.start,
    r"help|what can you do": pages.help_,
    r"ok(?:ay)?|(?:ok,? )?(?:thanks|thank you|thx)|👍": pages.thanks,
    r"(?:(?:list|show)(?: me)?(?: all)?(?: my)?|what are my|my) reminders|list": pages.listing,
    r"what(?:['’]?s| is| do i have)(?: on| due)?(?: for)? today|agenda": pages.today,
    r"(?:did|have) i (?P<what>.+?)(?: today| yet| already| this morning)*": answers.did_i,
    rf"(?:add|put) (?P<line>.+) (?:to|on) {LIST}": notes.add,
    rf"(?:remove|delete|take|cross) (?P<line>.+) (?:from|off) {LIST}": notes.remove,
    rf"(?:show(?: me)?|what(?:['’]?s| is) on) {LIST}": notes.show,
    rf"(?:delete|clear) {LIST}": notes.delete,
    r"i(?:['’]?m| am) (?:now |back )?in (?P<place>.+?)(?: now)?": preferences.travel,
    r"(?:set )?my time ?zone (?:is|to) (?P<place>.+)": preferences.travel,
    r"always nag me": partial(preferences.change, name="nag", value="on"),
    r"(?:never|don['’]?t always) nag me": partial(preferences.change, name="nag", value="off"),
    r"(?P<name>quiet) hours (?:from |are )?(?P<value>.+)": preferences.change,
    r"(?:send me )?(?:an? |my )?(?:morning )?(?P<name>agenda) (?:at )?(?P<value>.+)": preferences.change,
    r"(?P<name>morning|afternoon|evening|night) means (?P<value>.+)": preferences.change,
    rf"(?:hold|pause|mute) {ALL} (?:until|till|for) {WHEN}": changes.hold,
    rf"stop holding(?: {ALL})?|(?:release|unmute) {ALL}": changes.release,
    rf"clear {OVERDUE}": answers.overdue,
    rf"{MOVE} {OVERDUE} to {WHEN}": answers.overdue,
    rf"{CANCEL} {ALL}": changes.cancel_all,
    rf"(?:i )?(?:have |['’]ve )?already (?:took|taken|did|done|had|paid)(?: {WHICH})?": answers.already_done,
    rf"(?:i )?(?:took|did|paid) {WHICH} already": answers.already_done,
    rf"(?:done with|i took|took) {WHICH}": answers.done,
    rf"(?:mark )?{WHICH}(?<! as)(?<! is)(?: as| is)? done": answers.done,
    rf"skip (?:the )?{NEXT}(?: one| {WHICH})?": answers.skip,
    rf"skip {DAY}(?:['’]?s)?(?: {WHICH})?": answers.skip,
    rf"skip (?P<which>.+?)(?: (?:on |for )?{DAY})?": answers.skip,
    rf"snooze {WHICH} (?:for|until|till) {WHEN}": answers.snooze,
    rf"remind me again {WHEN}": answers.snooze,
    rf"{MOVE} (?:just |only )?(?:the next|{DAY}['’]?s) {WHICH} to {WHEN}": changes.move_one,
    rf"{MOVE} {WHICH} (?:to|until) {WHEN}": changes.move,
    rf"(?:(?:no|actually),? )?make (?:it|that) {WHEN}": changes.move,
    r"(?:rename|reword) (?P<which>.+?) (?:to|as) (?P<text>.+)": changes.reword,
    rf"stop nagging(?: me)?(?: about {WHICH})?": changes.stop_nagging,
    r"nag me(?: about (?P<which>.+?))?(?: every (?P<every>.+?))?(?: until i do it)?": changes.nag,
    rf"warn me (?P<leads>.+) before(?: {WHICH})?": changes.warn,
    rf"(?:{CANCEL}|stop(?: reminding me (?:about|to|of))?)(?: {WHICH})?": changes.cancel,
    rf"pause(?: (?P<which>.+?))??(?: (?:until|till|for) {WHEN})?": changes.pause,
    rf"(?:resume|unpause)(?: {WHICH})?": changes.resume,
}

COMMAND_NAMES = frozenset(re.findall(r"/(\w+)", " ".join(COMMANDS)))


def look_up(actor: Actor, text: str, table: Table) -> Reply | None:
    if len(text) > LONGEST:
        return None
    words = re.sub(r"^please |,? please$", "", " ".join(text.split()).rstrip(".!? "), flags=re.IGNORECASE)
    for pattern, handler in table.items():
        if found := re.fullmatch(pattern, words, re.IGNORECASE):
            return handler(actor, **{name: value for name, value in found.groupdict().items() if value})
    return None
