"""The phrases for a link's terms, and for a person's day at a glance."""

from reminderd.readers.english.frames import Section
from reminderd.readers.english.preparing import any_sentence

MEDS = r"(?:meds|medicines?|medications?|tablets|pills|drugs|doses|prescriptions|regimen)"
NAME = r"(?P<name>[^\s,]+(?: (?:and )?[^\s,]+){0,2}?)"
ALL = r"(?:(?:all|any)(?: of)? )?"
MINE = rf"{ALL}(?:my|the) {MEDS}(?: (?:too|as well|from now on))?"
THEIRS = rf"{ALL}{NAME}(?:'s|s)? {MEDS}"
HERS = rf"{ALL}(?:her|his|their) {MEDS}"
MANAGE = r"(?:manage|run|change|edit|handle|look after|take care of|take over|(?:be |is )?in charge of)"
MANAGING = r"(?:managing|running|changing|editing|handling|looking after)"
SEE = r"(?:see|view|have access to|access to)"
LET, TO = r"(?:let|allow|(?:i would like|i want|put|give))", r"(?: to| permission to| can| may| will)?"
MAY_I = r"(?:let me|allow me to|(?:can|may|could) i|i (?:want|would like|need) to|ask to|request to)"
NOT = r"(?:don't (?:let|allow)|i (?:don't|no longer) want)"
MAY_NOT = r"(?:can't|(?:can|may|should) no longer|(?:may|must|should) not)"
DOING = r"(?: (?:been )?(?:doing|getting on|going|done|do))?(?: with (?:her|his|their) \w+)?"
SUMMARY = r"(?:summary|summaries|updates?|overview|digest|glance|recap)"
A_SUMMARY = rf"(?:(?:an?|the|my|this) )?(?:(?:daily|evening|nightly) )?{SUMMARY}"
OF_THEM = rf"(?: (?:of|on|about|for) {NAME}(?:'s (?:day|{MEDS}))?)?"
THEIR_DAY = rf"{NAME}'s (?:(?:daily|evening|nightly) )?(?:day|{SUMMARY})"
HOW = rf"(?:how {NAME} (?:is|was|has|did){DOING}|how (?:is|was) (?P<name__2>\S+){DOING})"
SEND = r"(?:(?:send|give|tell|show|text) me|let me know|(?:can i|i want to) (?:get|have)|i want|get)"
AT = r"(?: at (?P<when__clock>.+?))?"
DAILY = r"(?:(?:every|each) (?P<day>evening|night|day)|daily|in the evenings?)"
REPEATS = rf"(?=.*\b(?:every|each|daily|evenings?|nightly)\b)(?:{DAILY},? )?{SEND}"
WHEN = rf"(?: at (?P<when__2>\S+(?: [ap]m)?))?(?: {DAILY.replace('<day>', '<day__2>')})?{AT}"
STOP = r"(?:stop|cancel|end|turn off|no more|don't)(?: (?:send|sending|telling|tell)(?: me)?)?"

TERMS = Section(
    {
        rf"(?:{LET} )?(?!me\b|i\b){NAME}{TO} {MANAGE} {MINE}": "share_medicines manage",
        rf"(?:{LET} )?(?!me\b|i\b){NAME}{TO} {SEE} {MINE}": "share_medicines",
        rf"share {MINE} with {NAME},? and let (?:him|her|them) {MANAGE} them": "share_medicines manage",
        rf"stop {NAME}(?: from)? {MANAGING} {MINE}": "end_terms managing",
        rf"stop letting {NAME} {MANAGE} {MINE}": "end_terms managing",
        rf"{NOT} {NAME}(?: to)? (?:{MANAGE}|{MANAGING}) {MINE}": "end_terms managing",
        rf"{NAME} {MAY_NOT} {MANAGE} {MINE}": "end_terms managing",
        rf"(?:stop(?: letting)?|{NOT}) {NAME}(?: from| to)? see(?:ing)? {MINE}": "end_terms",
        rf"(?:{MAY_I} )?{MANAGE} {THEIRS}": "ask_for_medicines manage",
        rf"ask {NAME} (?:to let me|if i (?:can|may)) {MANAGE} {HERS}": "ask_for_medicines manage",
        rf"ask {NAME} (?:to share|(?:to let me|if i can) see) {HERS}(?: with me)?": "ask_for_medicines",
        rf"(?:ask|request) to see {THEIRS}": "ask_for_medicines",
        rf"(?:stop {MANAGING}|i (?:don't|no longer) want to {MANAGE}) {THEIRS}": "give_up managing",
        rf"(?:stop (?:seeing|sharing|showing me)|i (?:don't|no longer) want to see) {THEIRS}": "give_up",
        r"(?:stop (?:telling|alerting)|don't (?:tell|alert)) me (?:about (?P<which>.+)|"
        r"(?:if|when) (?P<person>\S+) misses(?: (?P<which__2>.+))?)": "tell_me off",
        **{f"{REPEATS} {what}{WHEN}": "set_glance" for what in (HOW, THEIR_DAY, A_SUMMARY + OF_THEM)},
        rf"{REPEATS} (?:this|that|it){WHEN}": "set_glance",
        rf"(?:move|change) {A_SUMMARY}{OF_THEM} to (?P<when__clock>.+)": "set_glance",
        **{
            rf"{STOP} {what}(?: {DAILY})?": "set_glance off" for what in (HOW, THEIR_DAY, A_SUMMARY + OF_THEM)
        },
        rf"how (?:is|has|was|did) {NAME}{DOING}(?: today| so far| this evening)*": "show_glance",
        rf"(?:(?:tell|show) me|let me know) {HOW}(?: today)?": "show_glance",
        rf"is {NAME} (?:doing )?(?:ok|all ?right|on track|up to date)(?: today)?": "show_glance",
        rf"(?:{SEND} |how (?:is|was) )?{THEIR_DAY}(?: going| so far| today| at a glance)*": "show_glance",
        rf"(?:{SEND} |any )?{A_SUMMARY} (?:of|on|about|for) {NAME}(?:'s day)?": "show_glance",
    },
    any_sentence,
)
# It is tried last, since "Ada's ramipril" begins many other phrases.
NEW_FOR_A_PERSON = Section(
    {
        r"(?:add )?(?P<name>\S+?)(?:'s| (?:now )?(?:takes|needs|is (?:now )?(?:on|taking)|(?:has )?started(?: on)?|"
        r"should take|has to take)) (?P<text>.+)": "add_for_person",
        r"(?:start|put) (?P<name>\S+) on (?P<text>.+)": "add_for_person",
        r"(?!remind)(?:add )?(?P<text>.+?) for (?P<name>[^\s\d,]+)(?P<text__2>,? .+)?": "add_for_person",
    }
)
