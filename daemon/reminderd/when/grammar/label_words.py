"""Defines the vocabulary of a medicine's label, as regular expressions that ignore case.

The parts are those of HL7 FHIR's Dosage: a quantity, a route, a rate, a time, a length, "as needed" with
its reason, a most, and instructions.
"""

from reminderd.when import amounts, drug_words
from reminderd.when.grammar import words
from reminderd.when.grammar.marks import MARK, Kind, Rate
from reminderd.when.grammar.stage_words import CHANGE, COUNT


def latin(*codes: str) -> str:
    """Gives a pattern for short forms, with or without their dots and spaces: "bid", "b.i.d." or "b i d"."""

    def spelled(code: str) -> str:
        return (r"\.? ?" if len(code) > 2 or code[0] == "q" else r"(?:\. ?)?").join(code)

    return rf"(?:{'|'.join(map(spelled, codes))})(?![^\W\d]|'s)(?:\.(?! [A-Z]))?"


RANGE = r" ?(?:[-–]|to\b|or\b) ?"
HOURS, MINUTES = r"(?:hours?|hrs?|h)\b", r"(?:minutes?|mins?)\b"
PERIOD = rf"(?:{HOURS}|{MINUTES}|(?:days?|d|weeks?|wks?|w|fortnights?|months?|mths?|mos?|years?|yrs?)\b)"
A_WHILE = rf"(?:(?:{COUNT}(?:{RANGE}{COUNT})?|half(?: an)?|1/2(?: an)?|½|an?) ?(?:{HOURS}|{MINUTES}))"
A_DAY = (
    r"(?: ?/ ?| (?:an?|per|every|each|in(?: any| an?| one)?|within|over) )"
    rf"(?:(?:one |1 |single )?day|d|(?:24|twenty[ -]four)[ -]?{HOURS}(?: period)?)\b| daily"
)

# Slips and a pharmacist's shorthand, with what each means.
SPELLINGS = {
    r"(\d|\b(?:one|two|once|twice|times))(?=daily|weekly)": r"\1 ",
    r"\btake(?=one\b|two\b|\d)": "take ",
    r"(qds|tds|[qtb]id|bd|od)(?=prn\b)": r"\1 ",
    r"\bdly\b": "daily",
    r"\bnte(?= \d)": "max",
    r"\bt([1-4])t\b": r"take \1 tablet",
    r"\bt([1-4])c\b": r"take \1 capsule",
    rf"\b([1-6]) ?dd ?((?:{amounts.NUMBER})(?: ?{amounts.UNIT})?)(?!\w)": r"take \2 \1 times a day",
    r"\ba ?(?:day|dya)\b": "a day",
    r"(?<=\w) \+ (?=\d+ [a-z]+$)": " and ",
    r"\btk(?= \d)": "take",
    r"(?<=\d) t(?= (?:po|q|bid|tid))": " tablet",
    r"(?<=\d) c(?= (?:po|q|bid|tid))": " capsule",
    r"(?<= po )d$": "daily",
    rf"\b([2-4]) ?[x×] ?([12] {amounts.FORM}) (?:daily|a day|per day)": r"\2 \1 times a day",
}

# Rates
SHORT_RATES = {
    rf"{latin('bid', 'bd', 'bds')}|(?<=[\de] )b d\b": Rate((2,), "day", times=True),
    latin("tid", "tds", "td"): Rate((3,), "day", times=True),
    latin("qid", "qds"): Rate((4,), "day", times=True),
    latin("qod", "eod"): Rate((2,), "day"),
    latin("qqh"): Rate((4,), "hour"),
    latin("biw"): Rate((2,), "week", times=True),
    latin("tiw"): Rate((3,), "week", times=True),
    latin("od", "qd", "sid"): Rate((1,), "day", times=True),
}
HOW_OFTEN = (
    rf"(?P<up_to>up ?to )?(?:(?P<low>once|twice|{COUNT})(?: times?)?{RANGE})?"
    rf"(?P<high>once|twice|thrice|{COUNT}[ -]?(?:times?|x)|"
    r"(?<![a-z])x ?[1-6](?= ?/| (?:an?|per|daily|weekly)\b))"
    r"(?: ?/ ?|[ -](?:(?:in |during )?(?:an?|the|per|each|every|in)[ -]?)?|(?<=x))"
    rf"(?P<period>daily|day|d|24 ?{HOURS}|nightly|night|weekly|week|wk|monthly|month)\b"
)
EVERY = (
    rf"(?P<up_to>up ?to )?(?:once |one time )?(?:every |each |q\.? ?)"
    rf"(?:(?P<low>{COUNT}){RANGE})?(?P<high>{COUNT}|other|second|2nd|third|3rd)?[ -]?"
    rf"(?P<period>{PERIOD}|hourly|hrly|daily|weekly)(?!-| (?:and )?\d\d? ?{MINUTES}| and a half)"
)
N_HOURLY = (
    rf"(?P<up_to>up ?to )?(?:(?P<low>{COUNT}){RANGE})?(?P<high>{COUNT})[ -]?"
    r"(?P<period>hourly|hr?ly|(?<=-)(?:weekly|monthly|daily))"
)
N_WEEKLY = rf"(?P<high>(?!1 |one ){COUNT}) (?P<period>weekly|monthly)"
ADVERB = r"(?<!bi-)(?<!bi )(?P<high>)(?:every(?=day))?(?P<period>daily|(?<=every)day|weekly|monthly)(?! dose)"
ALTERNATE_DAYS = r"(?:on |every )?alt(?:ernate|ernating|\.)? (?:days?|die)"
AMOUNTS_IN_TURN = (
    r"alternat\w+.*\d.*(?:and|or|/|,).*\d|\d\D*(?:and|or|/|with)\D*\d.*alternat|alternating with"
)
WEEKDAY = words.any_of(words.WEEKDAYS)
WEEKDAYS = rf"(?<!every )(?<!except )(?:on )?(?P<days>{WEEKDAY}(?:(?:,? and |, ?| & |/| ){WEEKDAY})+)"
CLOCK = (
    r"\d ?[ap]\.?m\b|\d[:h]\d\d|o'?clock|\bmidnight|"
    rf"(?:\bat|@) ?(?:\d|{words.NUMBER}\b|half|quarter)|\bin (?:\S+ ){{1,3}}(?:min|hour|hr)"
)

# Times of day. Each key is a field of DayTimes.
MEALS = {
    "breakfast": r"breakfast|morning meal|(?:first|1st) meal",
    "lunch": r"lunch(?: ?time)?|mid-?day meal",
    "dinner": (
        r"(?:dinner|supper)(?: ?time)?|tea ?time|(?:(?<=and )|(?<=& )|"
        r"(?<=, ))tea|(?:evening|main|last) meal(?!s)"
    ),
    "bedtime": r"bed ?time|(?<!at )(?<!with )bed|(?<=before )sleep(?:ing)?|going to (?:bed|sleep)|retiring",
    "waking": r"wak(?:en)?ing(?: up)?|rising|awakening|getting up",
}
ALL_MEALS = r"(?:main |all |3 |three )?meals|(?:each|every) (?:main )?meal|meal ?times"
_OWN = r"(?:(?:the|your|my) )?"
MEAL = _OWN + words.any_of([ALL_MEALS], MEALS.values())
SIDE = (
    r"(?:just |immediately |shortly |right )?(?P<side>before|after|at|with(?: or (?:just )?after)?|(?:up)?on)"
)
AT_MEALS = (
    rf"(?:(?:at least |about )?(?P<offset>{A_WHILE}) (?=before|after))?{SIDE} "
    rf"(?P<meals>{MEAL}(?:(?:, and|,| and| &) {MEAL})*)(?![\w'-])(?! (?:party|"
    r"break|club|meeting|story|rush)\b)"
)
PARTS = {
    "morning": r"mornings?",
    "noon": r"noon|mid-?day",
    "afternoon": r"afternoons?",
    "evening": r"evenings?",
    "night": r"night ?time|nights?|nite",
}
PART = words.any_of(PARTS.values())
AT_PARTS = (
    rf"(?:first thing )?(?P<link>(?:in|during)(?: the)? |at |each |every |q ?|on alternate |alternate |)"
    rf"(?P<parts>{PART}(?:(?:, and|,| and| &| \+|) {PART})*)(?![\w'-])"
)
SHORT_TIMES = {
    rf"mane|{latin('om', 'qam')}|(?:each|every) {latin('am')}": "every morning",
    rf"{latin('qpm')}|(?:each|every) {latin('pm')}": "every evening",
    rf"nocte?|nightly|o\. ?n\b\.?|{latin('qn')}": "every night",
    rf"{latin('qhs', 'hs')}": "at bedtime",
    rf"in(?: the)? {latin('am')}": "in the morning",
    rf"in(?: the)? {latin('pm')}": "in the evening",
    r"last thing at night": "at bedtime",
    r"when (?:i|you) (?:wake|get) up": "on waking",
    latin("ac"): "before meals",
    latin("pc"): "after meals",
    latin("wf"): "with food",
    rf"{latin('am')} ?(?:and|&|\+|/) ?{latin('pm')}": "every morning and evening",
    r"m ?[/,-]? ?w ?[/,-]? ?f": "on Monday, Wednesday and Friday",
}
BY_INITIAL = r"(?:(?<=: )|(?<=mg ))(?P<dose>[12]) ?(?P<initial>[dmn])$"
INITIALS = {"d": "daily", "m": "every morning", "n": "every night"}
HALF_OF_DAY = rf"(?P<half>{latin('am', 'pm')})"
SHORT_FORM = (
    words.any_of(SHORT_RATES, [r"mane|nocte|q ?\d\d?h", latin("qhs", "qam", "qpm", "om")]) + r"(?![^\W\dx])"
)

# Lengths
_FOR = r"(?:for(?: a (?:total|duration|period|course) of| the next)? |during (?=\d)|duration:? |[x×] ?)"
SHORT_LENGTH = rf"{_FOR}?(?P<n>\d\d?)/(?P<unit>7|52|(?:(?<=for \d/)|(?<=x\d/)|(?<=x \d/))12)(?!/)"
LENGTH = (
    rf"(?:{_FOR}|(?:for )?an? (?=\S+ course))(?P<n>{COUNT})[ -]?(?P<unit>d|days?|wks?|weeks?)"
    r"(?: only| in (?:total|all)| course)?(?! (?:on|off|each)\b(?! \w+day))"
)
BARE_LENGTH = rf"(?<={Kind.RATE} )(?P<n>{COUNT}) (?P<unit>days|weeks?)(?: course)?(?= *(?:$|[.;]|{MARK}))"

# Limits
AS_NEEDED = rf"(?:only )?(?:as (?:and when )?(?:needed|required|necessary|req(?:'?d)?)\b|{latin('prn')})"
IF_NEEDED = (
    r"(?:only )?(?:(?:if|when|whenever|where) (?:needed|required|necessary|req(?:'?d)?|"
    r"(?:i|you) need (?:it|them))|sos)\b"
)
AT_MOST = (
    r"(?:(?:up )?to )?(?:an? )?(?:at most|max(?:imum)?\.?(?: (?:daily )?dose)?(?: of|:| is)?|"
    r"(?:(?:do not|don't|never) (?:take|use|give|have) |no |not |never )more (?:often )?than|"
    r"(?:do not|don't|not to|never) exceed)"
)
_MOST = (
    rf"(?P<most>(?:{amounts.NUMBER}|{COUNT})(?: ?{amounts.UNIT})?|once|twice)(?P<doses> ?(?:times|x|doses?))?"
)
MOSTS = (
    rf"(?:and |but )?(?:{AT_MOST} ?|up to (?!\S+ ?(?:times|x)\b|twice|once)){_MOST}(?:{A_DAY})",
    rf"(?:max(?:imum)? daily (?:dose|amount)(?: of| is|:)?|mdd[ :=]*) ?{_MOST}",
    rf"{AT_MOST} (?P<most>{words.any_of(SHORT_RATES)})(?P<doses>)",
)
_GAP = rf"(?:(?P<low>{COUNT}){RANGE})?(?P<high>{COUNT}|an?)? ?(?P<period>{PERIOD}|hourly)"
GAPS = (
    rf"{AT_MOST} (?:(?:once|one dose|one) )?(?:every |q(?=\d)|(?=\S+ hourly)){_GAP}",
    rf"(?:once )?every {_GAP} (?:at (?:the )?most|max(?:imum)?(?! ?(?:of|\d)))",
    rf"(?:with |leav(?:e|ing) |wait |allow )?(?:an? )?(?:at least|min(?:imum)?(?: of)?) {_GAP} "
    r"(?:apart|between(?: (?:each )?doses?)?|gap)",
    r"(?:and )?(?:may |can )?(?:be )?repeat(?:ed)?(?: once|"
    rf" the dose)? (?:after|in) {_GAP}(?= *(?:$|[,;.]|if))",
)
# As in "twice a day and as needed", which is neither the one nor the other.
AS_WELL = (
    rf"\b(?:and|then|plus|also),? (?:(?:take|also|extra|an?|another|doses?|{COUNT}|{amounts.UNIT}) )*"
    rf"(?!(?<=as and )when)(?:{AS_NEEDED}|{IF_NEEDED})"
)
A_FIXED_TIME = rf"{CLOCK}|\b(?:today|tonight|tomorrow)\b"
ANY_LIMIT = r"need|req|necess|p\.? ?r\.? ?n|sos|most|max|mdd|more|exceed|up to|apart|between|gap|repeat"
BARE_REASON = (
    r" (?!(?:for|to|up|every|at|in|with|and|or|but|max\w*|not?|[qx]\S*|daily|once|twice|after|before|"
    rf"{SHORT_FORM}|{COUNT})\b)[a-z]"
)
APART = rf"(?:with |leave )?{_GAP} (?:apart|between(?: doses)?|gap)"

# Instructions. These stay in the text, whatever numbers and time words they hold.
_REST = r"(?:[^\n.;,]|\.(?=\d))*"
_FOOD = r"(?:any |other )?(?:food|eating|drink\w*|an? (?:\w+ )?(?:meal|snack)|meal\b|feeds?|milk|brushing)"
INSTRUCTIONS = (
    rf"(?:(?:at least |about )?{A_WHILE} )?(?:before|after|with or (?:just )?after) "
    rf"{_FOOD}(?:,? (?:or|and) (?:{A_WHILE} )?(?:after|before)(?: {_FOOD})?)?",
    r"(?:weekly|daily|monthly) (?:dispens\w+|supply|script|collection|pick-?up|blister|dosette|nomad)\b"
    + _REST,
    rf"(?:please )?(?:dispens\w+|supply|issue|qty|quantity|mitte)\b{_REST}",
    rf"(?:on |at |(?:{A_WHILE} )?after )?(?:about )?(?:the )?same (?:time|day|"
    r"meal)(?: (?:of )?(?:each|every|the) \w+| daily)?",
    r"(?:until|till) (?:(?:all |the course is |course )?(?:finished|"
    r"gone|completed?|taken|used)|further notice)",
    rf"(?:infus\w+ )?over {A_WHILE}|in (?:d5w|ns|saline)\b(?: \d+ ?ml)?",
    rf"(?:in|with) (?:at least )?(?:{amounts.NUMBER}|an?) ?(?:mls?|oz|"
    r"ounces|(?:full )?glass(?:es)?) (?:of )?\w+",
    r"(?:in|into|to) (?:each|both|one|the|each of the) (?:affected )?(?:nostril|"
    r"eye|ear)(?:s|\(s\))?|each nostril",
    r"as (?:directed|instructed|prescribed|advised)(?! \w+ly)",
)
# A sentence that begins so is advice, unless it gives a rate.
ADVICE = (
    r"(?:[,.;] |(?<=\n))(?:do not|don't|avoid|swallow|shake|keep|store|"
    r"discard|rinse|stay|remain|sit|stand|warning|"
    rf"may cause|read|space|complete|finish the|remove|rotate|review)\b{_REST}"
)
# A sign between the timing and the name, as in "once daily - amlodipine 5 mg".
BEFORE_THE_REST = (
    rf"(?<={Kind.RATE}|{Kind.TIME}|{Kind.LENGTH})(?:,| [-–])(?= (?:{Kind.KEPT}|{drug_words.NAMED}))"
)
# The NHS's dose syntax puts a dash between the parts.
DASH = rf"(?<={MARK}) [-–](?= )| [-–](?= {MARK})"
FILLER = (
    r"(?:to be (?:taken|used|given|applied|inhaled|inserted|injected|instilled|put)|"
    r"sig:|directions:|frequency:?)"
)
ROUTE = (
    rf"{latin('po', 'sc', 'sq', 'sl', 'im', 'iv', 'pr', 'pv', 'ou', 'os')}|by mouth|orally|sub-?q|"
    r"(?:subcut|sublingual|topical|rectal|vaginal|intra)\w*|under the tongue|(?:both|each|left|right) eyes?"
)

# Quantities
VERB = words.any_of(amounts.VERBS)
QUANTITY = rf"(?:(?:{amounts.NUMBER})(?:-| to | or )(?:{amounts.NUMBER})|{amounts.NUMBER}|{COUNT}|i{{1,3}})"
AMOUNT = rf"(?:{amounts.NUMBER}) ?{amounts.UNIT}"
DOSE = rf"(?:{AMOUNT}|(?<![\w:.]){QUANTITY})"
TIMING = rf"{Kind.RATE}|{Kind.TIME}|{Kind.LIMIT}|{CLOCK}|{WEEKDAY}s?\b"
COUNTED = (
    rf"(?<![/×])(?<!\bx)(?<!\b[x×] )(?<!\d[x×] )(?<!\dx)(?P<amount>(?P<n>{QUANTITY}) ?"
    rf"(?P<unit>{amounts.FORM}|units?|mls?))(?:\(s\))?(?!/)"
)
BARE = (
    rf"(?:(?P<verb>{VERB}) )?(?<![/:x×#])(?P<n>{QUANTITY})"
    rf"(?! {Kind.LENGTH})(?=,? ?{MARK}|,? (?:(?:with|in|into|to|on) (?!\d)|for (?!an? |"
    rf"{COUNT}|another)|at \d|every |each |{WEEKDAY}s?\b))"
)
BEFORE_NO_COUNT = (
    rf"(?:\b(?:at|days?|weeks?|by|to|from|until|for|on|of|in|cycle|{words.MONTH})|(?<![a-z])[x×]) "
)
NUMBERED_NAME = r"(?:omega|novomix|mix|vitamin [a-z]) \d\d?|[\d.]+/(?:\d{3}|[4-9]\d|\d+\.\d+)(?= )"
SPOONFULS = (
    rf"(?P<n>{QUANTITY})(?: ?[x×] ?| (?=\S+ ?(?:ml )?spoon))(?P<size>[\d.]+) ?mls?(?: spoon(?:s?fuls?|s)?)?"
)
OF_A_STRENGTH = (
    rf"(?P<count>(?:{VERB} )?(?:[1-4]|(?!\d){QUANTITY})) "
    rf"(?P<strength>[\d.]+ ?{amounts.MEASURE}) (?P<form>{amounts.FORM})"
)
ECHOED = rf"(?P<n>{QUANTITY}) ?\((?P<echo>{QUANTITY})\)"  # "2 (two) times daily"
DOSES = rf"(?P<dose>(?:{VERB} |(?<=: )){QUANTITY}) doses?"
WITHOUT_TIMES = (  # "1 three daily"
    rf"(?P<dose>(?:(?<=: )|(?<=mg )|{VERB} )(?:[12]|one|two)(?: {amounts.FORM})?) "
    r"(?P<n>[2-6]|two|three|four)(?: daily| a day| per day| ?/ ?day)"
)
EVERY_NIGHT = rf"(?P<dose>{DOSE}) on(?= *(?:$|[,;.\n]|for |x|with |{MARK}))"
PER_PERIOD = (
    rf"(?P<dose>{DOSE})(?: (?:an?|per) | ?/ ?)(?P<period>day|week|month)"
    rf"(?! (?:before|after)\b(?! {MEAL}| {MARK})| (?:later|early|off))"
)
_SLOT = r"(?:\d\d?(?:[.,]2?5)?|[½¼]|1/[24])"
BY_SLOTS = (
    r"(?<![:/-])(?<!on )(?<!at )(?<!from )(?<!until )(?<!starting )"
    rf"(?P<slots>{_SLOT}(?: ?[-–+] ?{_SLOT}){{2,3}})(?![:/-]|\.\d)(?P<unit> ?{amounts.UNIT})?"
)
SLOTS = ("in the morning", "at noon", "in the evening", "at night")

# These make a label of a message that names no medicine, or perhaps do.
_A_TIME = (
    rf"(?:(?:{ROUTE}) )?(?:(?:in the |at |each |every )?{PART}|daily|"
    r"weekly|an? day|per day|once|twice|thrice|"
    rf"every|each|q\.? ?(?:day|week|month)|/ ?day|(?:on )?alt(?:ernate)?|"
    rf"(?:up to )?(?:\S+ ?(?:times|x|hourly|hrly)|{SHORT_FORM})|{SIDE} {MEAL}|"
    rf"(?:at|on) the same|{AS_NEEDED}|{IF_NEEDED}|{HALF_OF_DAY} and|o\.? ?n\.?(?: prn|$))(?![a-z])"
)
SURELY_A_LABEL = (
    rf"(?:\b(?:take|inhale|inject|instill?|apply|insert|chew|suck|dissolve) {QUANTITY}|"
    rf"[a-z]: (?:{QUANTITY}|apply|inhale|insert)|\bto be (?:applied|inhaled|instilled))"
    rf" ?(?:{_A_TIME}|at \d\S* ?[ap]m)|"
    rf"(?:\b{QUANTITY}(?: \S+ | ?)|\b{VERB} |: ){SHORT_FORM}(?! on\b)|"
    rf"\b{SHORT_FORM},? (?:for |x ?)\d+(?:/| ?[dw])|\bq\d\d?h\b|\b{QUANTITY} to be taken\b|"
    r"\bapply (?:thinly|sparingly|liberally|to (?:the )?affected)|"
    rf"\b(?:apply|use) (?:once|twice|daily|\S+ times)|"
    r"\dml spoon|: when required|[a-z] (?:\d+ )?(?=\S*0)[012]-[012]-[012](?:-[012])? [a-z]"
)
# A name of a few words, or none, and then a small number and a rate.
PERHAPS_A_LABEL = (
    rf"^(?:[^\W\d][\w-]{{3,}}:? (?:\S+ ){{0,2}})?(?:(?<!at )(?<!for )(?:[1-4]|one|two|half) (?:{_A_TIME})|"
    r"[012]-[012]-[012](?:-[012])?$)"
)
ONLY_LABELS_HAVE = rf"\b(?:{SHORT_FORM}|hourly|meals)"
STAGES = (
    rf"\b(?:then|followed by|after that|alternating|(?:{CHANGE}) (?:by|"
    r"to)|(?:days?|weeks?) \d|off|less)\b|->|→"
)
FIRST_DAY = rf"(?P<dose>{DOSE}) (?:on (?:the )?(?:first|1st) day|on day (?:1|one))(?=,? (?:and )?then)"
SECOND_AMOUNT = rf"(?:{AMOUNT}.*(?:{Kind.TIME}|{CLOCK}|{WEEKDAY})\S*,? and|\bthen) {Kind.QUANTITY}"
OTHER_AMOUNTS = rf"(?:{CHANGE}) (?:by|to)|less|alternat|{AMOUNT}|\bthen \d+\b(?![ -]?{PERIOD})"
# What may change a direction, so that it is never left in the text unasked.
A_LENGTH = rf"\b{COUNT} (?:days|weeks|months)\b"
UNACCOUNTED = (
    rf"\b(?:{AS_NEEDED}|{words.DAYS}|(?=\w\w\w){words.UNIT}|"
    rf"{words.any_of(words.ADVERBS)}|times|twice|once|until|till|"
    r"except|unless|then|if|when|whenever|onset|alternate|up to|max\w*|stat|immediately|now|extra|double|"
    r"(?:increas|reduc|decreas)(?:e|ing)(?! [a-z]{3})|divided|q\d\w*)\b"
)
