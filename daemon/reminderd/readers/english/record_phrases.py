"""The phrases for medicines and their record. `phrases` gives them their place."""

from reminderd.readers.english.care_phrases import NAMES
from reminderd.readers.english.frames import A_TIME, ANY, DAYS, SOME, WHICH, Fallback, Section
from reminderd.readers.english.preparing import (
    I_HAVE,
    about_the_record,
    any_sentence,
)
from reminderd.readers.english.stock_phrases import (
    IS,
    LEFT,
    ON_A_DAY,
    PERSON,
    RUN_OUT,
    STOCK,
)
from reminderd.when import amounts
from reminderd.when.measurements import READING

MORE = r"(?: (?P<which__2>.+))?"
WHO = rf"(?:(?P<is_own>i|we)|{PERSON})"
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
PRESCRIBER = r"(?:(?:the |my )?(?:doctor|dr|gp|nurse|consultant|hospital|vet)|they)"
ADJUSTED = r"(?:increased|raised|upped|reduced|decreased|lowered|changed|cut|dropped)"
TO_AMOUNT = rf"(?: up| down)?(?: from \d\S*(?: mg)?)? to (?P<amount>(?:{amounts.NUMBER}) ?{amounts.UNIT})"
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
            r"what (?:else )?(?:do i (?:still )?(?:need|have)(?: left)?|is left) to take"
            r"(?: today)?": "show_page today",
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
            rf"(?:{WHO} (?:still )?(?:has|have)n't|(?:nobody|no one)(?: has)?) (?:yet )?(?:been )?{TAKE}"
            rf"(?: {SOME})??(?: yet)?": "not_yet",
            rf"{PRESCRIBER} (?:has |have )?(?:put|{ADJUSTED}) {SOME}(?: dose)?{TO_AMOUNT}": "set_amount",
            rf"{SOME}(?: dose)? (?:(?:has|have) (?:been|gone)|was|were|went)(?: put| {ADJUSTED})?"
            rf"{TO_AMOUNT}": "set_amount",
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

I_AM = r"(?:i am|we are)"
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
