"""The table of phrases: all that the bot understands without Claude, other than a plain request.

Each row is a phrase and the verb that it means. Rows are tried from the top until a handler has a reply.
`frames` says how a phrase is written.
"""

from reminderd.readers.english.care_phrases import NEW_FOR_A_PERSON, TERMS
from reminderd.readers.english.frames import A_TIME, ANY, DAYS, LENGTH, SOME, WHEN, WHICH, Fallback, Section
from reminderd.readers.english.preparing import (
    I_HAVE,
    MOVES,
    about_the_record,
    adjustment,
    any_sentence,
    verb_first,
    without_limits,
)
from reminderd.readers.english.references import IRREGULAR, NOUN
from reminderd.readers.english.stock_phrases import (
    IS,
    LEFT,
    NO_LIMIT,
    ON_A_DAY,
    PERSON,
    RUN_OUT,
    STOCK,
    WITH_A_COUNT,
)
from reminderd.when import amounts
from reminderd.when.grammar import mentions
from reminderd.when.measurements import READING

MORE = r"(?: (?P<which__2>.+))?"
AMOUNT = rf"(?P<amount>(?:{amounts.NUMBER}) ?{amounts.UNIT})"
WHO = rf"(?:(?P<is_own>i|we)|{PERSON})"

# New reminders that involve another person, or have no times.
NAMES = r"(?P<name>(?:(?!if |when |about |to )[^\s,]+,? ){0,4}?(?!if |when |about |to )[^\s,]+)"
AFTER = r",? (?:after|within|for|by|in)(?: more than| over)?"
TELL = r"(?:please )?(?<!n't )(?<!not )(?<!never )(?:tell|alert|notify|message|text|warn|let)"
DELAY = rf"(?: know)?(?:{AFTER} (?P<length>{mentions.LENGTH}))?"
IF = r"(?:if|when|whenever)"
MISSES = (
    r"(?: ever)? (?:miss(?:es)?|forgets?(?: to take)?|skips?|(?:do|does|have|has)n't "
    r"(?:take|taken|answer(?:ed)?|respond|do|done|confirm))"
    rf"(?: (?P<which>[^,]+?))??(?:{AFTER} (?P<length__2>{mentions.LENGTH}))?"
)
AND = r"[,.;:!–-]* (?:and |but )?"
BEFORE = rf"(?!(?:do you|does|stop)\b)(?:(?P<text>.+?){AND})??"
BEHIND = r"(?:, ?(?P<text__2>.+))?"
SOMEONE = (
    r"remind (?!(?:me|us|myself|ourselves|every(?:one|body)|all|to|about|of|that|at|in|on|again|later|the)\b)"
    r"(?=(?P<name>(?:my )?[^\s,]+) (?:to|about|that) |)"
)
ABOUT_SOMEONE = rf"{SOMEONE}(?P<text>.+?){AND}"
TELLING = Section(
    {
        rf"{TELL} me{DELAY},? {IF} (?P<person>\S+){MISSES}": "tell_me",
        rf"{IF} (?P<person>\S+){MISSES},? {TELL} me{DELAY}": "tell_me",
        rf"{ABOUT_SOMEONE}{TELL} me{DELAY},? {IF} \S+{MISSES}{BEHIND}": "remind_person with_alerts",
        rf"{ABOUT_SOMEONE}{IF} \S+{MISSES},? {TELL} me{DELAY}{BEHIND}": "remind_person with_alerts",
        rf"{BEFORE}(?<!to ){TELL} (?!me\b){NAMES}{DELAY},? {IF} i{MISSES}{BEHIND}": "tell_carer",
        rf"{BEFORE}{IF} i{MISSES},? {TELL} (?!me\b){NAMES}{DELAY}{BEHIND}": "tell_carer",
    },
    fallback=Fallback.REFUSE,
)
FOR_ANOTHER = Section({rf"{SOMEONE}(?P<text>.+)": "remind_person"}, any_sentence, Fallback.REFUSE)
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

# Carers, stock and the record.
LISTED = r"(?:have(?: got)?|got|reminders?|list|schedule|agenda|due|coming up|on|for)"
TAKE = r"(?:take|taken|took|have|had|do|done|use|used|given?|gave|get|been given)"
MISS = r"(?:miss(?:ed)?|skip(?:ped)?|forg[eo]t(?:ten)?(?: to)?|not)"
DID_THEY = (
    r"(?:did|have|has|(?<=time )(?=i )) ?(?:(?P<is_own>i|we)|(?:you|any|some)(?:one|body)?(?= giv)|"
    r"(?P<person>\S+(?: \S+){0,2}?"
    rf"(?= (?:{TAKE}|{MISS}|ever|already|last)\b)|\S+))"
)
TAKE_IT = rf"(?: (?:ever|already|last))*(?: {TAKE})?{MORE}"
WHAT_TIME = r"(?:when(?: was the last time)?|what time)"
HOW_MANY = r"(?:how (?:many(?: times)?|much|often)|what|which)(?P<which>(?: (?!did |have |has )\S+){0,4})"
GIVE_ME = r"(?:(?:(?:send|give|make|get) me|show(?: me)?)(?: an?| my| the)? |my )"
PAPER = r"(?P<which>(?:\S+ ){0,3}?)(?P<name>history|report)(?: for (?:my|the) doctor)?"
THEY = rf"(?!.*\b(?:remind|yet|tomorrow)\b)(?:also )?(?:{WHO}(?:'s| has| have)? )??"
THEY_JUST = rf"{THEY}(?:(?:just|now|only|actually|also|(?P<is_early>already)) )*"
TOOK, LEFT_OUT = r"(?:took|had)", r"(?:skipped|missed|forgot|didn't take)"
AND_I = r"[,;.]? (?:and |but )?(?:i )?"
MEDS = r"(?:meds|medicines?|medications?|tablets|pills|drugs)"
# What an answer says besides: a reading, a note, or that it was one more dose.
MEASURED = rf"(?P<amount>{READING})(?:(?:[,.;]| -|(?= (?:after|before|fasting)\b)) (?P<text>[^\d\s].*))?"
IT_IS = r"(?:it (?:is|was) |reading:? )?"
READINGS = Section(
    {
        rf"{IT_IS}{MEASURED}": "take_reading",
        rf"(?:done|taken|✅)[,.:]?(?: -)? {IT_IS}{MEASURED}": "take_reading done",
    }
)
NOTE_BEGINS = (
    r"(?=(?:because|felt|feeling|with food|for (?:an? |my |the )?(?:\w+ )?(?:\w*ache|pain|migraine|fever)|"
    r"(?:(?:in|into|on) )?(?:the |my )?(?:left|right) (?:thigh|arm|leg|side|eye|ear|hip|buttock))\b)"
)
ANSWERED = (
    r"(?=(?:\S+ ){0,6}?(?:✅|(?:done|taken|took|had|did|gave|used|applied|injected|skip(?:ped)?|missed|"
    r"forgot|take|taking|skipping|snooze)\b))"
)
A_NOTE = r"(?:(?:add|make) )?(?:an? )?(?:note|comment)"
ONE_MORE = r"(?=.*\b(?:extra|additional|another|again|more|second|2nd|third|twice|double)\b)"
TOOK_MORE = r"(?:accidentally |mistakenly )?(?:took|taken|had|used|injected|gave)"
TAKE_OFF = r"(?:un-?mark|remove|delete|clear|(?:i )?didn't take)"
REMARKS = Section(
    {
        rf"{A_NOTE}(?: (?:to|for|on) (?P<which>[^:,]+))?[:,] (?P<text>.+)": "add_note",
        rf"{A_NOTE}(?: that)? (?!to |for |on )(?P<text>.+)": "add_note",
        rf"{TAKE_OFF} (?:the|that) (?:note|comment)(?: (?:on|from|for) {WHICH})?": "add_note",
        rf"{ANSWERED}(?P<text>.+(?:[,.;:!] | [-–—] | \(| {NOTE_BEGINS}).+)": "answer_with_note",
        r"(?:(?:i am )?not taking|(?:i )?won't take|skipping) (?:it|them|this one)": "skip",
        rf"{ONE_MORE}{THEY_JUST}{TOOK_MORE} {WHICH}": "log_extra",
        rf"{TAKE_OFF} (?P<which>(?:the |that |an )?extra\b.*)": "log_extra unmarked",
        rf"(?:my )?(?P<name>[^\d:]{{2,30}}?)(?: is| was)?:? {MEASURED}": "take_reading",
    }
)
MEDICINES = [
    Section(
        {
            rf"(?:what|which) {MEDS} (?:am|is|are|do|does) {WHO} "
            r"(?:currently )?(?:on|taking|take)": "show_medicines",
            r"what (?:am i|are we) (?:currently )?taking": "show_medicines",
            r"(?:(?:show(?: me)?|list|what are) )?my (?:list of )?"
            r"(?:meds|medicines|medications?)(?: list)?": "show_medicines",
            rf"when (?:did|was|were|has|have) {SOME}(?: dose| dosage| amount| times?)?(?: last)?"
            r"(?: get| been)? (?:changed?|increased?|reduced?|go (?:up|down))(?: last)?": "show_changes",
            rf"when did {WHO} (?:last )?(?:change|increase|reduce) {SOME}(?: dose| dosage)?": "show_changes",
            rf"share(?: {SOME})? with {NAMES}": "share",
            rf"(?:stop sharing|unshare|don't share)(?: {SOME})? with {NAMES}": "unshare",
            rf"(?:stop (?:telling|alerting|notifying)|don't (?:tell|alert|notify)) {NAMES}"
            rf"(?: (?:about|if i miss){ANY})?": "unshare",
            rf"(?:(?:what (?:is|does|has|are)|show(?: me)?|list) )?{PERSON}(?:'s)?(?: {LISTED})+?"
            r"(?: (?:(?:on|for) )?(?P<day__span>(?!(?:got|due|coming up|on|for)\b).+))?": "show_list",
            r"(?:(?:when|how soon|how long (?:until|before)) (?:can|may|could) i|(?:can|may) i|"
            r"how long (?:until|before) (?:i can|my next)|when is (?:my|the) next|is it (?:ok|too soon) to)"
            rf"(?: (?:next|take|have|use|another|more|some|an?))*(?: {SOME})??"
            r"(?: (?:again|now|yet|next|due))*": "show_next_allowed",
            rf"(?:(?:when|how soon|how long (?:until|before)) )?(?:can|may|could) (?:(?:i|we) (?:next )?give|"
            rf"{PERSON} (?:next )?(?:have|take))(?: {SOME})??"
            r"(?: (?:again|now|yet|next))*": "show_next_allowed",
            rf"(?:(?:show(?: me)?|list|what are) )?{PERSON}'s {MEDS}": "show_medicines",
            rf"is {PERSON} (?:due|allowed)(?: for)? {SOME}(?: (?:again|now|yet))*": "show_next_allowed",
            rf"what is {PERSON} (?:currently )?(?:on|taking)": "show_medicines",
            r"(?:show )?(?:my )?stocks?": "show_stock",
            rf"how (?:many|much)(?: {SOME})?? (?:do|does|have|has) {WHO}"
            rf"(?: (?:have|got|{LEFT}))+": "ask_stock",
            rf"how (?:many|much)(?: {SOME})??(?: (?:are|is|there))* {LEFT}": "ask_stock",
            rf"(?:when|how long) (?:will|do|does|is|are|am) {WHO} {RUN_OUT}{ANY}": "ask_stock",
            rf"(?:when|how long) (?:will|do|does|is|are) {SOME} (?:{RUN_OUT}|last(?: me)?)": "ask_stock",
        },
        any_sentence,
        Fallback.REFUSE,
    ),
    Section(
        {
            rf"{SOME} (?:is|are) (?:not an? |not |no )(?:medicine|medication|drug)s?": "mark_as_medicine not",
            rf"(?:no )?(?:{SOME}(?: is| are| was|'s|(?<=that)s)(?: actually| really)? )?"
            r"(?:for (?P<name>\S+(?: \S+){0,2}?)|"
            r"(?P<name__2>(?:\S+ )?\S+)'s|(?P<name__3>mine))(?:,? not .+)?": "set_dependant",
            rf"{SOME} (?:is|are) (?:just )?a chore": "mark_as_medicine not",
            rf"{SOME} (?:is|are) (?:an? |my )?(?:medicine|medication|drug)s?": "mark_as_medicine",
            r"(?!(?:wh\w+|how|it|this|that|there|here|now|next|so|and)\b)(?P<name>\S+(?: \S+){0,2}?) "
            rf"is (?:(?:my|another name for|the same as) |(?=\S+'s )){WHICH}": "name_medicine",
        },
        fallback=Fallback.REFUSE,
    ),
    ON_A_DAY,
    STOCK,
    Section(
        {
            rf"{GIVE_ME}?{PAPER}": "show_record",
            rf"{GIVE_ME}{PAPER} (?:of|for) (?!.*\bat\b)(?P<which__2>.+)": "show_record",
            rf"(?:{WHAT_TIME} |{HOW_MANY} )?{DID_THEY}(?: last)? {MISS}{TAKE_IT}": "look_up missed",
            rf"(?:{WHAT_TIME} |(?=\S+ \S+ last )){DID_THEY}{TAKE_IT}": "look_up last",
            rf"{HOW_MANY} {DID_THEY}{TAKE_IT}": "look_up all",
            rf"{DID_THEY}{TAKE_IT}": "look_up",
            rf"(?:who (?:last )?gave|{WHAT_TIME} (?:was|were)(?=.* given\b)) {SOME}"
            rf"(?: last)?(?: given{MORE})?": "look_up last",
            rf"(?:was|were|has|have) {SOME}(?: been)? given{MORE}": "look_up",
            rf"(?:did|has) \S+(?: already)? given? {WHICH}": "look_up",
        },
        about_the_record,
        Fallback.REFUSE,
    ),
    Section(
        {
            rf"(?!did ){I_HAVE}(?:(?:took|taken|put) out|took|taken|did|done(?: with)?|had|paid|finished)"
            rf"{ANY}": "look_up",
            rf"{SOME} (?:done|taken|paid)": "look_up",
        },
        lambda words: about_the_record(words) if words.is_question else None,
        Fallback.REFUSE,
    ),
    Section(
        {
            r"(?:(?:i )?(?:forgot|missed|didn't take|haven't taken)(?: to take)?"
            rf"(?: {SOME})??[,.;]? (?:so |but |and )?)?"
            rf"(?:i will|will|i am going to|gonna) (?:take|have|give) (?:it|them|(?P<which__2>.+?)) {A_TIME}"
            r"(?: instead)?": "take_later",
            r"(?:it|that) was (?P<which>(?:at|only|half|about)\b.*)": "amend_dose",
            r"(?P<which>(?:all|everything|both) (?:\S+ ){0,2}?(?:except|but|apart from) .+)": "all_but",
            rf"(?:i )?{TOOK} {SOME}{AND_I}{LEFT_OUT} (?P<name>.+)": "take_and_skip",
            rf"(?:i )?{LEFT_OUT} (?P<name>.+?){AND_I}{TOOK} {WHICH}": "take_and_skip",
            rf"{THEY_JUST}un-?(?:mark|tick){ANY}": "mark_dose unmarked",
            rf"{THEY_JUST}(?:(?P<is_for_the_bot>skipped|(?:didn't|couldn't) take)|missed|"
            rf"forgot(?:ten)?(?: to {TAKE}|(?! to))(?: about)?|"
            rf"(?:didn't|never|couldn't|wasn't able to) (?:take|took|have|use|give|gave)|"
            rf"refused){ANY}": "mark_dose skipped",
            rf"{THEY}(?:{SOME} )??(?:(?:(?:was|were|is|are) )?(?:not taken|skipped|missed)|"
            rf"(?:was|were)n't taken)[,:]?{MORE}": "mark_dose skipped",
            rf"{THEY_JUST}(?P<is_for_the_bot>took|taken)[,:]?{ANY}": "mark_dose taken",
            rf"{THEY_JUST}(?:had|did|done)[,:]?{ANY}": "mark_dose done",
            rf"{THEY_JUST}(?:used|applied|injected|gave|(?:was |been )?given){ANY}": "mark_dose given",
            rf"(?!.*(?:n't|\bnot|\bbe) ){SOME}{IS}(?: (?:has|have) been)? "
            rf"given[,:]?{MORE}": "mark_dose given",
            rf"(?!.*n't ){THEY}{SOME}{IS} taken[,:]?{MORE}": "mark_dose taken",
            rf"(?!.*n't ){THEY}{SOME}{IS} done[,:]?{MORE}": "mark_dose done",
        },
        fallback=Fallback.REFUSE,
    ),
]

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
I_AM = r"(?:i am|we are)"
I_WILL_BE = rf"(?:{I_AM}(?: going to be| staying| away)?|(?:i|we) will be)"
GOING = rf"(?:{I_AM} )?(?:going|off|flying|travell?ing|(?:on )?(?:a )?trip)"
CANCEL = r"(?:cancel|delete|remove|drop|forget(?: about)?) (?:my|the|our)"
CLOCK = r"(?:(?P<text>off)|(?P<text__clock>.+))"
PLACES = ("first", "second", "third", "fourth")
HOSPITAL = r"(?:the )?(?:hospital|hosp|rehab|icu|intensive care)"
IS_NOW = (
    rf"(?:{I_AM} |i (?:have been|was|got) |{PERSON}(?: is|'s| was| has been) )?"
    r"(?:now |still |currently |just )?"
)
IN_HOSPITAL = rf"{IS_NOW}(?:(?:back )?in|at|admitted to|going into|staying in) {HOSPITAL}"
ITS_MEDS = rf"(?P<which>(?:all )?(?:\S+ )?{MEDS})"
STAYS = Section(
    {
        rf"{IN_HOSPITAL}(?: now| again| at the moment| for (?:now|a while|a few days))?"
        rf"(?:,? (?:so |please )?(?:pause|stop) (?:all )?(?:my |the )?{MEDS})?": "offer_stay",
        rf"{IN_HOSPITAL} {DAYS}": "offer_stay",
        rf"{IS_NOW}(?:hospitali[sz]ed|admitted)": "offer_stay",
        rf"{IS_NOW}(?:(?:back|home|back home|out|discharged)(?: (?:from|of) {HOSPITAL})?|left {HOSPITAL})"
        r"(?: now| again| today)?": "end_stay",
        r"(?:resume )?(?:them )?all(?: of them)?": "resume_listed",
        rf"put {ITS_MEDS} on (?:hold|pause)": "pause",
        rf"stop {ITS_MEDS} (?:for (?:now|a while)|temporarily|until further notice)": "pause",
        rf"(?:restart|continue|start(?=.* again)|(?:i am )?back on) {ITS_MEDS}(?: again)?": "resume",
    }
)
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
            rf"(?:warn|remind) me (?P<length>.+) before{ANY}": "warn",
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
