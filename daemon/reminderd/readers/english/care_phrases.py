"""The phrases that involve a carer: alerts, a link's terms, and a person's day at a glance."""

from reminderd.readers.english.frames import SOME, WHICH, Fallback, Section
from reminderd.readers.english.preparing import any_sentence
from reminderd.when.grammar import mentions

# New reminders that involve another person.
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

MEDS = r"(?:meds|medicines?|medications?|tablets|pills|drugs|doses|prescriptions|regimen)"
NAME = r"(?P<name>[^\s,]+(?: (?:and )?[^\s,]+){0,2}?)"
OWNER = rf"{NAME}(?<!')'?s"
ALL = r"(?:(?:all|any)(?: of)? )?"
MINE, THEIRS, HERS = (rf"{ALL}{whose} {MEDS}" for whose in ("(?:my|the)", OWNER, "(?:her|his|their)"))
ALSO = r"(?:,? (?:too|as well|from now on|(?:including|and) (?:any )?(?:future|new|later) ones))?"
BUT = rf",? (?:except(?: for)?|but not|apart from|other than) {SOME}"
RUN = r"(?:manages?|run|handle|look after|take care of|take over|(?:be )?in charge of)"
CHANGE = rf"(?:{RUN}|change|edit|add|pause|count)"
MANAGE = rf"(?:see,? (?:and )?)?{CHANGE}(?:,? (?:and )?{CHANGE})*"
MANAGING = r"(?:managing|running|changing|editing|handling|looking after)"
SEE = r"(?:see|view|(?:have )?access to)"
LET = r"(?:(?:let|allow|i would like|i want|put|give|can) )?(?!me\b|i\b)"
TO = r"(?: to| permission to| can| may| will| is)?(?: be able to| allowed to| be)?"
MAY_I = r"(?:let me|allow me to|(?:can|may|could) i|i (?:want|would like|need) to|(?:ask|request) to)"
NOT = r"(?:don't (?:let|allow)|stop letting|i (?:don't|no longer) want)"
MAY_NOT = r"(?:can't|(?:can |may |should )?no longer|(?:may|must|should) not|shouldn't)(?: be able to)?"

DOING = r"(?: (?:been )?(?:doing|getting on|going|done|do))?(?: with (?:her|his|their) \w+)?"
HOW = rf"(?:how {NAME} (?:is|was|has|did)|how (?:is|was) (?P<name__2>\S+)){DOING}"
SUMMARY = r"(?:summary|summaries|updates?|overview|digest|glance|recap|status)"
ITS = r"(?:(?:daily|evening|nightly) )?"
A_SUMMARY = rf"(?:(?:an?|the|my|this) )?{ITS}{SUMMARY}"
OF_THEM = rf"(?: (?:of|on|about|for) {NAME}(?:'s (?:day|{MEDS}))?)"
THEIR_DAY = rf"{NAME}(?:'s {ITS}day|(?:'s)? {ITS}{SUMMARY})"
SEND = (
    r"(?:(?:send|give|tell|show|text) me|let me know|(?:can i |i want to )?(?:get|have)|i want|i would like)"
)
DAILY = r"(?:(?:every|each) (?:evening|night|day)|daily|in the evenings?)"
AT = rf"(?: {DAILY})?(?: at (?P<when__clock>.+?))?(?: {DAILY})?"
REPEATS = rf"(?=.*\b(?:every|each|daily|evenings|evening {SUMMARY}|nightly)\b)(?:{DAILY},? )?"
STOP = r"(?:stop|cancel|end|turn off|no more|don't)(?: (?:send|sending|telling|tell)(?: me)?)?"
GLANCES = (HOW, THEIR_DAY, A_SUMMARY + OF_THEM)

TERMS = Section(
    {
        rf"{NAME} {MAY_NOT} {MANAGE} {MINE}": "end_terms managing",
        rf"(?:stop|{NOT}) {NAME}(?: from| to)? (?:{MANAGE}|{MANAGING}) {MINE}": "end_terms managing",
        rf"i (?:will|want to) {MANAGE} my (?:own {MEDS}|{MEDS} myself)(?: again)?": "end_terms managing",
        rf"{NAME} {MAY_NOT} see {MINE}": "end_terms",
        rf"(?:stop|{NOT}) {NAME}(?: from| to)? see(?:ing)? {MINE}": "end_terms",
        rf"(?:take away|remove|revoke) {NAME}'s access(?: to {MINE})?": "end_terms",
        rf"(?:hide|keep) {WHICH} from {NAME}": "unshare",
        rf"(?:{NOT}) {NAME}(?: to)? see {WHICH}": "unshare",
        rf"{LET}{NAME}{TO} {MANAGE} {MINE}{ALSO}(?:{BUT})?": "share_medicines manage",
        rf"{LET}{NAME}{TO} {SEE} {MINE}{ALSO}(?:{BUT})?": "share_medicines",
        rf"let {NAME} manage them{ALSO}": "share_medicines manage",
        rf"share {MINE} with {NAME},? and let \w+ {MANAGE} them{ALSO}": "share_medicines manage",
        rf"share {MINE} with {NAME}(?:{BUT}|(?=.+ones){ALSO})": "share_medicines",
        rf"share {MINE}{BUT},? with {NAME}": "share_medicines",
        rf"(?:tell|alert|let) {NAME}(?: know)? if i (?:miss|forget) {MINE}{BUT}": "share_medicines alerts",
        rf"(?:what (?:can|does) {NAME}|who can) (?:see|manage|do)(?: {MINE})?": "show_terms",
        rf"(?:{MAY_I} )?{RUN} {THEIRS}": "ask_for_medicines manage",
        rf"ask {NAME} (?:to let me|if i (?:can|may)) {MANAGE} {HERS}": "ask_for_medicines manage",
        rf"ask {NAME} (?:to share|(?:to let me|if i can) see) {HERS}(?: with me)?": "ask_for_medicines",
        rf"(?:(?:ask|request) to |(?:{MAY_I} )?(?=see all))see {THEIRS}": "ask_for_medicines",
        rf"(?:stop {MANAGING}|{NOT} to {MANAGE}) {THEIRS}": "give_up managing",
        rf"(?:stop (?:seeing|sharing|showing me)|{NOT} to see) {THEIRS}": "give_up",
        r"(?:stop (?:telling|alerting)|don't (?:tell|alert)) me (?:about (?P<which>.+)|"
        r"(?:if|when) (?P<person>\S+) misses(?: (?P<which__2>.+))?)": "tell_me off",
        **{f"{REPEATS}(?:{SEND}(?: {DAILY})? )?{what}{AT}": "set_glance" for what in GLANCES},
        rf"{REPEATS}{SEND} (?:this|that|it|{A_SUMMARY}){AT}": "set_glance",
        rf"(?:move|change) {A_SUMMARY}{OF_THEM}? to (?P<when__clock>.+)": "set_glance",
        **{rf"{STOP} {what}(?: {DAILY})?": "set_glance off" for what in (*GLANCES, A_SUMMARY)},
        rf"how (?:is|has|was|did) {NAME}{DOING}(?: today| so far| this evening)*": "show_glance",
        rf"(?:(?:tell|show) me|let me know) {HOW}(?: today)?": "show_glance",
        rf"is {NAME} (?:doing )?(?:ok|all ?right|on track|up to date)(?: today)?": "show_glance",
        rf"(?:{SEND} |how (?:is|was) )?{THEIR_DAY}(?: going| so far| today| at a glance)*": "show_glance",
        rf"(?:{SEND} |any )?{A_SUMMARY}{OF_THEM}": "show_glance",
    },
    any_sentence,
)
STARTS = r"(?:now )?(?:takes|is (?:now )?(?:on|taking)|(?:has )?started(?: on)?|(?:should|has to) take)"
# It is tried last, since "Ada's ramipril" begins many other phrases.
NEW_FOR_A_PERSON = Section(
    {
        rf"(?:add )?(?P<name>\S+?)(?:'s| {STARTS}) (?P<text>.+)": "add_for_person",
        r"(?:start|put) (?P<name>\S+) on (?P<text>.+)": "add_for_person",
        r"(?!remind)(?:add )?(?P<text>.+?) for (?P<name>[^\s\d,]+)(?P<text__2>,? .+)?": "add_for_person",
    }
)
