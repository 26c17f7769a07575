"""The table of phrases: all that the bot understands without Claude, other than a plain request.

Each row is a phrase and the verb that it means. Rows are tried from the top until a handler has a reply.
`frames` says how a phrase is written.
"""

from reminderd.readers.english.care_phrases import FOR_ANOTHER, NEW_FOR_A_PERSON, TELLING, TERMS
from reminderd.readers.english.frames import A_TIME, ANY, DAYS, LENGTH, SOME, WHEN, WHICH, Fallback, Section
from reminderd.readers.english.preparing import (
    I_HAVE,
    MOVES,
    adjustment,
    any_sentence,
    verb_first,
    without_limits,
)
from reminderd.readers.english.record_phrases import HOSPITAL, I_AM, MEDICINES, READINGS, REMARKS, STAYS
from reminderd.readers.english.references import IRREGULAR, NOUN
from reminderd.readers.english.stock_phrases import NO_LIMIT, WITH_A_COUNT
from reminderd.when import amounts
from reminderd.when.grammar import mentions

AMOUNT = rf"(?P<amount>(?:{amounts.NUMBER}) ?{amounts.UNIT})"

AS_NEEDED = Section(
    {
        r".*\b(?:at most|max(?:imum)?|at least|apart|(?:every|per|(?:times|"
        rf"twice) a) {mentions.LENGTH})(?!\w).*": "refuse_limit",
        r"(?:(?:remind(?: me)?(?: to| about)?|i|add|log|track|set up|change|make|can|may|take|use) )*"
        r"(?P<text>.*?)(?: (?:and|but|is|to))?": "set_as_needed",
    },
    without_limits,
    Fallback.REFUSE,
)
REQUESTS = [TELLING, FOR_ANOTHER, WITH_A_COUNT, AS_NEEDED]

# These are taken before Claude is asked, so each must have only one meaning.
ALL_OF_THEM = r"(?P<which>(?:them |those )?(?:all|both)(?: of them)?)"
MINUTES = r"(?:for )?(?P<amount>\d{1,3})"
NOT_NOW = r"(?:not (?:now|yet)|(?:i )?can't(?: right)?(?: now)?|(?:i am )?(?:busy|driving))[,.]? "
REMIND_ME = r"(?:remind|ask|tell|ping) me (?:(?:about|of) (?:this|that|it) )?"
BARE_TIME = r"(?P<when>\d{1,3})|(?P<when__time>.+)"
SHORTCUTS = [
    READINGS,
    Section(
        {
            r"(?:it is )?done|✅": "done",
            rf"{I_HAVE}(?:(?:did|done|took|taken) (?:it|them)|taken|finished|paid)": "done",
            rf"{ALL_OF_THEM} done": "done",
            rf"{ALL_OF_THEM} taken": "done taken",
            rf"{I_HAVE}(?:did|done) {ALL_OF_THEM}": "done",
            rf"{I_HAVE}(?:took|taken) {ALL_OF_THEM}": "done taken",
            r"skip(?: it| this(?: one)?)?": "skip",
            rf"snooze(?: it| that| this)?(?: {MINUTES}| (?:for |until |to )?(?P<when__time>.+))?": "snooze",
            r"undo(?: that| it)?": "undo",
        },
        fallback=Fallback.OFFER,
    ),
    Section(
        {
            rf"\+?(?P<amount>{amounts.NUMBER})": "answer_refill",
            BARE_TIME: "give_time",
            rf"(?:{NOT_NOW})?(?:{REMIND_ME})?(?:again )?(?:{BARE_TIME})": "give_time again",
        },
        any_sentence,
    ),
]

# Talk, notes, settings, and small changes to the reminder that was just spoken of.
LIST = r"(?:my |the |our )?(?P<name>to do|(?!my |the |our |reminders? )[\w-]+) (?:list|note)"
THE_LIST = rf"(?:{LIST}|(?:the|my|our) list)"
I_WILL_BE = rf"(?:{I_AM}(?: going to be| staying| away)?|(?:i|we) will be)"
GOING = rf"(?:{I_AM} )?(?:going|off|flying|travell?ing|(?:on )?(?:a )?trip)"
CANCEL = r"(?:cancel|delete|remove|drop|forget(?: about)?) (?:my|the|our)"
CLOCK = r"(?:(?P<text>off)|(?P<text__clock>.+))"
PLACES = ("first", "second", "third", "fourth")
TALK = [
    Section(
        {
            r"help|what can you do": "show_help",
            rf"(?:show(?: me)? |what is on )?{LIST}": "show_note",
            r"(?:show(?: me)? |what is on )?(?:the|our) list": "show_note only",
            r"what (?:did you (?:just )?send(?: me)?|was that|just rang)": "show_last_ring",
            r"you will remind me,? right|will you remind me|is (?:it|that) set|did you get that": "show",
        },
        any_sentence,
    ),
    Section(
        {
            r"hi|hello|hey|good morning": "greet",
            r"y|yes|sure|ok": "agree",
            **{rf"(?:the )?{place}(?: one)?": f"agree {n}" for n, place in enumerate(PLACES, start=1)},
            r"ok|yes|thanks|great|good|cool|got it|will do|👍": "acknowledge",
            r"never mind|forget it|no|nope": "never_mind",
            r"(?:my )?agenda": "show_page today",
            r"(?:show )?(?:my )?settings": "show_page settings",
            r"(?:show )?(?:my )?(?:notes|lists)": "show_note",
            rf"(?:add|put) (?P<text>.+?) (?:to|on) {THE_LIST}": "add_lines",
            rf"(?:remove|delete|take|cross) (?P<text>.+) (?:from|off) {THE_LIST}": "remove_lines",
            rf"(?:delete|clear) {LIST}": "delete_note",
            rf"{I_WILL_BE} in (?P<name>.+?),? {DAYS}": "plan_trip",
            rf"{GOING} to (?P<name>.+?),? {DAYS}": "plan_trip if_long",
            rf"{CANCEL} (?:trip(?: to (?P<name>.+))?|(?P<name__2>.+?) trip)": "cancel_trip",
            r"i am (?:now |back )?in (?P<name>.+?)(?: now)?": "change_zone",
            r"(?:set |change )?my time ?zone (?:is|to) (?P<name>.+)": "change_zone",
            r"always (?P<name>nag) me": "change_setting on",
            r"(?:never|don't always) (?P<name>nag) me": "change_setting off",
            r"(?:no|stop|turn off)(?: the| my)?(?: morning)? (?P<name>quiet|agenda)"
            r"(?: hours)?": "change_setting off",
            r"(?:use )?(?:an? |the )?(?P<text>12|24)[ -]?h(?:our)? (?P<name>clock)": "change_setting",
            rf"(?P<name>quiet) hours (?:from |are )?{CLOCK}": "change_setting",
            rf"(?:send me )?(?:an? |my )?(?:morning )?(?P<name>agenda) (?:at )?{CLOCK}": "change_setting",
            rf"(?:my )?(?P<name>morning|afternoon|evening|night) means {CLOCK}": "change_setting",
            rf"(?:my )?(?P<name>\w+(?: \w+)??)(?: time)? (?:means|=) {CLOCK}": "set_own_time",
            r"(?=my |\w+ ?time)(?:my )?(?P<name>\w+)"
            rf"(?: time)? is(?: usually)?(?: at)? {CLOCK}": "set_own_time",
            rf"(?P<name>\w+) is (?:usually|normally|always)(?: at)? {CLOCK}": "set_own_time",
            rf"i (?:usually|normally|always) (?:have|eat) (?P<name>\w+) {CLOCK}": "set_own_time",
            rf"(?:i (?:have|eat) |(?=\w+ is ))(?P<name>\w+)(?: is)? {CLOCK}": "set_own_time perhaps",
        }
    ),
    Section(
        {
            r"(?:give me |another )?(?P<amount>\d{1,3}) more": "snooze",
            r"(?:give me |let me sleep (?:for )?|(?=another |\S+ more ))(?:another )?"
            r"(?P<when__duration>.+)": "snooze",
            rf"(?:remind me|wake me(?: up)?) again {A_TIME}": "snooze",
            r"(?:remind me )?later|not (?:now|yet)": "snooze",
        },
        fallback=Fallback.OFFER,
    ),
    Section(
        {
            r"(?:make (?:it|that) |no |\* ?)(?P<when__time>.+)": "correct",
            r"(?P<when__time>.+)(?:\*| instead)": "correct",
            r"(?P<when__time>.+)": "correct if_corrects",
            rf"(?:add(?: another)?|put another) {LENGTH} (?:to|on) {WHICH}": "shift later",
            rf"(?:subtract|remove|take) {LENGTH} (?:from|off) {WHICH}": "shift earlier",
            r"add (?P<text>.+?) to (?P<which>.+ (?:reminder|alarm))": "edit_text add",
            r"remove (?P<text>.+?) from (?P<which>.+ (?:reminder|alarm))": "edit_text remove",
            rf"(?:put|bring) {SOME} back (?=on|for)(?:for )?{DAYS}": "unskip",
            rf"(?:make up|add) the (?:skipped|missed)(?: {SOME})??(?: doses?)?(?: at the end)?": "make_up",
            rf"(?:stop nagging|don't nag)(?: me)?(?: about {WHICH})?": "nag off",
            rf"nag me(?: about {SOME})?(?: every (?P<length>.+?))?(?: until (?:i do it|it is done))?": "nag",
            rf"(?:stop warning|don't warn) me(?: about {WHICH})?": "warn off",
            rf"remind me {LENGTH} before {SOME} to (?P<text>.+)": "set_ahead_of",
            rf"(?:warn|remind) me (?!to |about )(?P<length>.+) before{ANY}": "warn",
            r"cancel|stop": "cancel_bare",
        },
        adjustment,
    ),
]

# Orders. Each begins with its verb's usual name, which `verb_first` has put there.
MOVE = f"(?:{'|'.join(MOVES)})(?: (?:back|off))??"
IT = rf"(?: {SOME})??(?: (?:off|out|back|forward))?"
NEW_TIME = rf"(?:to|until) (?:(?:go off|ring|be|start|repeat) )?{A_TIME}"
FROM_DAY = rf"(?:(?:from|starting(?: from)?|beginning|as of|as from) )?{DAYS}(?: on(?:wards?)?)?"
BY = rf"(?: by| for)? {LENGTH}"
LATER, EARLIER, EITHER = "(?: back| later)", "(?: earlier| up)", "(?: forward| ahead)"
ABOUT_REMINDERS = (
    rf"(?=.*(?:{NOUN}|\b(?:(?:do|did|have) (?:i|we) (?:have|got|set|miss|need to)|"
    r"(?:am i|are we) (?:free|busy|doing)|overdue|missed|remember|recall|remind\w*|scheduled|planned|plans|"
    r"to-?dos?|agenda|my (?:day|week))\b)|"
    r"(?:what(?: is| else is)?|(?:is there )?anything) (?:on|next|due|left|coming|happening|going on|up)\b|"
    r"when (?:is|are|and)|what (?:time|day|date) (?:is|are)(?! it\b)|(?:next|upcoming)$)"
)
ASKED = r"(?: (?P<which__asked>.+))?"
ORDERS = [
    Section(
        {
            rf"{MOVE} {SOME} {NEW_TIME} (?P<which__2>from) (?P<which__clock>.+)": "move",
            rf"{MOVE}{IT} to (?P<when__time>.+)": "move",  # A plan can be longer than a slot.
            rf"{MOVE}{IT} {NEW_TIME}": "move",
            rf"{MOVE} {SOME} {NEW_TIME} (?P<which__2>from (?!now).+)": "move",
            rf"reschedule{IT} (?:for|with) {A_TIME}": "move",
        },
        verb_first,
        Fallback.OFFER,
    ),
    Section(
        {
            rf"(?:ask|show)(?=.*\b(?:overdue|miss(?:ed)?|outstanding|undone)\b){ASKED}": "enquire overdue",
            rf"(?:ask|show)(?=.*\b(?:recurring|repeating|repeats|regular)\b){ASKED}": "enquire repeats",
            rf"(?:show|ask(?= {ABOUT_REMINDERS})){ASKED}": "enquire",
            rf"ask{ASKED}": "enquire perhaps",
            rf"find{ASKED}": "enquire search",
            rf"unskip{ANY}": "unskip",
            rf"resume {SOME} (?:from )?{A_TIME}": "resume",
            rf"resume{ANY}": "resume",
            rf"release{ANY}": "resume hold",
            rf"silence{ANY}": "silence",
            rf"(?:cancel|stop|dismiss|end|no) {SOME} after {DAYS}": "end_after",
            rf"end {SOME} on {DAYS}": "end_after",
            rf"(?:dismiss|end){IT}": "dismiss",
            rf"stop{ANY}": "cancel surely",
            rf"no{ANY}": "dismiss if_dated",
            rf"cancel{ANY}": "cancel",
            rf"skip(?: {SOME})??(?: this time| once)?": "skip",
            rf"snooze(?: {SOME})?? {MINUTES}": "snooze",
            rf"snooze(?: {SOME})?? (?:(?:for|until|to|by) )?(?:another )?{A_TIME}": "snooze",
            rf"snooze(?: it| that| this)? (?:for|until|to) {WHEN}": "snooze",
            rf"snooze{ANY}": "snooze",
            rf"quieten(?: (?:until|for(?: the next)?) {WHEN}| (?P<day__span>.+)| .+)?": "hold",
            rf"pause {SOME},? (?:for now|indefinitely|until further notice|"
            rf"until i (?:say|tell|am|get|come)\b.*|(?:while |because )?i am in {HOSPITAL})": "pause",
            rf"pause {WHICH}": "pause if_later",
            rf"pause(?: {SOME})?? (?:until|for(?: the next)?(?= (?:\d|an? |\w+ \w+s$))) {WHEN}": "pause",
            rf"pause{ANY}": "pause",
            rf"rename(?: {SOME} (?:to|as) (?P<text>.+)|.*)": "reword",
            rf"{MOVE} {SOME}(?: dose)? to {AMOUNT}(?: (?:from )?now(?: on)?)?": "set_amount",
            rf"{MOVE} {SOME}(?: dose)? to {AMOUNT} {FROM_DAY}": "set_amount",
            rf"{MOVE}(?=.*{EARLIER}\b) {SOME}{EARLIER}?{BY}{EARLIER}?": "shift earlier",
            rf"{MOVE}(?=.*{EITHER}\b) {SOME}{EITHER}?{BY}{EITHER}?": "shift either",
            rf"prepone {SOME}{BY}": "shift earlier",
            rf"(?=postpone|.*(?:{LATER}| by| for)\b){MOVE} {SOME}{LATER}?{BY}{LATER}?": "shift later",
            rf"(?:move|reschedule|change) {SOME} {LENGTH}": "shift either",
            rf"make {SOME} (?:an? )?{A_TIME}(?: reminder| alarm)?": "move_or_set if_repeat",
            rf"(?=move|reschedule|postpone|change|.*(?:{NOUN})){MOVE} {SOME} {A_TIME}": "move_or_set",
            rf"change {SOME} to (?P<text>.+)": "offer_rewording",
            rf"{MOVE}{IT}": "move",
            rf"done(?: {SOME})??(?: (?P<is_early>already|early))?(?: now)?": "done",
        },
        verb_first,
    ),
]

# These name the reminder first. Where there is none like it, most of them are requests.
BECOMES = r"(?:is now|is|are|will be|becomes|(?:goes|changes|drops|increases|decreases)(?: up| down)? to)"
ADJUST = r"(?:change|increase|raise|up|reduce|lower|decrease|drop|set)"
NEWS = Section(
    {
        rf"{FROM_DAY},? {SOME}(?: dose)? {BECOMES} {AMOUNT}": "set_amount",
        rf"{FROM_DAY},? {ADJUST} {SOME}(?: dose)? to {AMOUNT}": "set_amount",
        rf"(?=from|starting|as ){FROM_DAY},? (?:i )?take {AMOUNT} (?:of )?{WHICH}": "set_amount",
        rf"{SOME}(?: dose)? {BECOMES} {AMOUNT} {FROM_DAY}": "set_amount",
        rf"{ADJUST} {SOME}(?: dose)? to {AMOUNT} {FROM_DAY}": "set_amount",
        rf"(?:{ADJUST} (?=.+ to )|(?=.+ is now )){SOME}(?: dose)? (?:is now|to) {AMOUNT}": "set_amount",
        rf"{SOME} (?:is now|(?:has |was |got )?(?:been )?(?:moved|changed|rescheduled) to) {WHEN}": "move",
        rf"{SOME} (?:is )?{A_TIME}(?: instead|,? not .+)": "move",
        rf"{SOME} is (?:actually )?{A_TIME}": "move_or_set",
        r"(?:to|about) (?P<text>.+)": "give_text",
        rf"(?=(?P<is_doubtful>all\b|every)|){SOME}(?: is| was| got| has been)? cancelled": "cancel surely",
        rf"(?:{I_HAVE}|(?:the |my )?(?:doctor|dr|gp|nurse|consultant) (?:has )?)(?:stopped|came off|come off|"
        rf"took me off|taken me off)(?: taking| using)? {WHICH}|"
        r"i (?:am no longer (?:on|taking)|no longer take) (?P<which__2>.+)": "offer_stopping",
        rf"(?:mark )?(?!\d+ ){SOME}(?: as| is| are)? (?:done|taken|paid)": "done",
        rf"{I_HAVE}(?P<text>(?:[a-z]+[^e\W]ed|{'|'.join(IRREGULAR)}) [^?]+)": "did",
    }
)

# "Warfarin 4mg tonight only". The handler reads the steps.
FOR_A_WHILE = Section(
    {
        r"(?!.*\b(?:remind|alarm))(?=.*\b(?:only|just|instead|then|for|"
        r"until|next|this|and|through|to|from|starting)\b|none|omit)"
        r"(?=.*(?:\d|\b(?:half|one|two|three|none|omit|withhold|don't take|then)\b))"
        r"(?!(?:no|skip|stop|pause|move|change|snooze)\b(?!.*\b(?:then|"
        r"only|just)\b))(?P<text>.+)": "change_for_a_while"
    }
)
EVERYTHING = [
    TERMS,
    NO_LIMIT,
    *REQUESTS,
    READINGS,
    REMARKS,
    STAYS,
    *MEDICINES,
    FOR_A_WHILE,
    *SHORTCUTS,
    *TALK,
    *ORDERS,
    NEWS,
    NEW_FOR_A_PERSON,
]
