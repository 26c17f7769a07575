"""Finds an amount, such as "40 mg" or "half a tablet", in a reminder's text."""

import re
from functools import lru_cache

NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WHOLE = rf"(?:\d{{1,6}}|{'|'.join(NUMBER_WORDS)})"
_FRACTION = r"(?:[½¼¾]|[13]/[24])"
NUMBER = (
    rf"{_WHOLE}(?: ?[½¼¾]| [13]/[24]| (?:and|&) a half)|\d{{1,3}} ?[-–] ?\d{{1,3}}|"
    rf"(?:{_FRACTION}|(?:a )?(?:half|quarter))(?: of)?(?: an?\b)?|"
    rf"\d{{1,6}}[.,/]\d{{1,3}}|\.\d{{1,3}}|\d{{1,3}} 000|{_WHOLE}"
)
MEASURE = r"(?:mgs?|mcg|µg|μg|ug|g|mls?|iu|(?:milli|micro)?grams?|units?)"
FORM = (
    r"(?:(?:tablet|tab|pill|capsule|caplet|cap|puff|drop|gtt|spray|sachet|teaspoon(?:ful)?|tsp|injection|"
    r"inhalation|lozenge|scoop|ampoule|vial|nebule|applicator(?:ful)?)s?|patch(?:es)?|(?:suppositor|pessar)(?:y|ies))"
)
# A number between one of these and a comma is an amount, though it has no unit: "naproxen 250mg, take 2".
VERBS = (
    *("take", "use", "give", "apply", "inhale", "inject", "insert"),
    *("instil", "instill", "chew", "dissolve", "suck"),
)
_AFTER_VERB = "|".join(f"(?<=, {verb} )" for verb in VERBS)
UNIT = rf"(?:{MEASURE}|{FORM})"

# The grammar reads only English, but a text that came through Claude can be in any of the bot's languages.
MILLIGRAM = r"mgs?|milligrams?|milligramm(?:es?)?|miligram[ao]s?|мг|миллиграмм\w*|ｍｇ|㎎|ミリグラム|밀리그램"
MICROGRAM = r"mcg|[µμu]g|micrograms?|mi[ck]rogramm(?:es?)?|microgram[ao]s?|мкг|マイクログラム|마이크로그램"
GRAM = r"g|grams?|gramm(?:es?)?|gram[ao]s?|(?<!\d{4})(?<!\d{4} )г|грамм\w*|グラム|그램"  # Not after a year.
DRAWN = (
    r"mls?|iu|units?|(?<=\d)u|ie|i\.e\.|ui|einheit(?:en)?|unidad(?:es?)?|unités?|мл|ме|ед|единиц\w*|"
    r"ｍｌ|ミリリットル|単位|밀리리터|단위"
)
ANY_MEASURE = rf"(?:{MILLIGRAM}|{MICROGRAM}|{GRAM}|{DRAWN})"
_OTHER_FORM = (
    r"(?:tabletten?|tbl|kapseln?|pillen?|tropfen|hub|hübe|beutel|pflaster|spritzen?|sprühst(?:oß|öße)|"
    r"(?:comprimido|pastilla|tableta|píldora|pílula|cápsula|gota|sobre|parche|sachê|adesivo|jato|cucharada)s?|"
    r"inhalaci(?:ón|ones)|inyecci(?:ón|ones)|inje(?:ção|ções)|"
    r"(?:comprimé|gélule|cachet|pilule|goutte|bouffée)s?|"
    r"таб|(?:таблет|капсул|пакетик|вдох|укол|пластыр)\w*|кап(?:л[яиюе]|ель)|"
    r"錠|カプセル|包|滴|粒|吸入|정|알|캡슐|포|방울|퍼프)"
)
_OTHER_NUMBER = (
    r"(?:eine?n? )?(?:halbe|ganze)n?|eine?n?|zwei|drei|medi[ao]|mei[ao]|un[ae]?|uma?|dos|dois|duas|tr[eê]s|"
    r"(?:une? )?demie?-?|deux|trois|пол(?:овин[ау])?|одн[ау]|один|дв[ае]|три|[半一二三]|[반한두세]"
)
# Japanese and Korean put no space around an amount. Of Korean syllables, only a particle follows a unit.
_LETTER = r"[^\W\u3040-\u9fff\uac00-\ud7af]"
_BEGINS = rf"(?<!{_LETTER})(?<![.,/])"
_ENDS = rf"(?!{_LETTER}|/|(?<=[가-힣])(?![을를씩은는이가과와만도으로])[가-힣])"
AMOUNT = re.compile(
    rf"{_BEGINS}(?<!limit )(?<!than )(?P<bare>{_AFTER_VERB})?"
    rf"(?P<number>{NUMBER}|(?<![가-힣])(?:{_OTHER_NUMBER})(?= ?{_OTHER_FORM})) ?"
    rf"(?P<unit>{ANY_MEASURE}|{FORM}|{_OTHER_FORM}|(?(bare)(?=[,.] |$)|(?!))){_ENDS}",
    re.IGNORECASE,
)
_STRENGTH_OF = re.compile(
    r" (?:tablets|tabs|pills|capsules|caps|tabletten|kapseln|comprimidos|cápsulas|"
    r"comprimés|gélules|таблетки)\b|錠",
    re.IGNORECASE,
)
_NUMBER_AND_UNIT = re.compile(rf"(?:{NUMBER}) ?(?P<unit>[^\W\d].*)", re.IGNORECASE)


@lru_cache(maxsize=1)  # The search is slow, and a new reminder's text is asked about three times running.
def amounts_in(text: str) -> tuple[re.Match[str], ...]:
    return tuple(AMOUNT.finditer(text))


def amount_in(text: str) -> str | None:
    """The text's amount. None if it has none, or several, or only a strength.

    In "200mg 2 tablets" the weight is a strength too.
    """
    found = list(amounts_in(text))
    if len(found) == 2 and len(counts := [match for match in found if is_counted(match[0])]) == 1:
        found = counts
    return found[0][0] if len(found) == 1 and not _STRENGTH_OF.match(text, found[0].end()) else None


def strength_in(text: str) -> str:
    """The "5mg" of "5mg tablets", if the text has such words."""
    return next((match[0] for match in AMOUNT.finditer(text) if _STRENGTH_OF.match(text, match.end())), "")


def form_with_strength(text: str) -> str:
    """The "tablet" of "5mg tablets"."""
    found = (_STRENGTH_OF.match(text, match.end()) for match in AMOUNT.finditer(text))
    return next((form[0].strip().casefold().removesuffix("s") for form in found if form), "")


def is_counted(amount: str) -> bool:
    """Whether an amount counts things, such as tablets, rather than measuring."""
    found = AMOUNT.search(amount)
    return not (found and re.fullmatch(ANY_MEASURE, found["unit"], re.IGNORECASE))


def amounts_like(text: str, amount: str) -> list[re.Match[str]]:
    """The amounts in a text that this one could stand in for.

    A strength is not among them: "5mg" is unlike "2 tablets", and that of "5mg tablets" is unlike "40mg".
    """
    return [
        match
        for match in AMOUNT.finditer(text)
        if is_counted(match[0]) == is_counted(amount) and not _STRENGTH_OF.match(text, match.end())
    ]


def with_amount(text: str, amount: str | None) -> str:
    """The text with this amount in place of its own, or else after it.

    A weight is that of the whole dose, so a number of tablets gives way to it.
    """
    if not amount:
        return text
    found = list(amounts_in(text))
    counts = [match for match in found if is_counted(match[0])]
    is_weight = re.search(f"(?i){MILLIGRAM}|{MICROGRAM}|{GRAM}", amount) and not is_counted(amount)
    if len(found) == 2 and len(counts) == 1 and is_weight:
        before, after = text[: counts[0].start()], text[counts[0].end() :]
        if strength_in(text):
            return before + amount + after
        text = (re.sub(rf"(?i)[,:]? *(?:(?:{'|'.join(VERBS)}) )?$", "", before) + after).strip(" ,")
    for alike in (_in_unit_of(text, amount), amounts_like(text, amount)):
        if len(alike) == 1:
            return text[: alike[0].start()] + amount + text[alike[0].end() :]
    is_bare = found and re.fullmatch(NUMBER, amount)
    return f"{text}{',' * bool(found)} {'take ' * bool(is_bare)}{amount}".lstrip()


def _in_unit_of(text: str, amount: str) -> list[re.Match[str]]:
    """The numbers in a text that are followed by the amount's own unit, even one that is not known here."""
    if not (given := _NUMBER_AND_UNIT.fullmatch(amount)):
        return []
    found = re.finditer(rf"{_BEGINS}(?:{NUMBER}) ?{re.escape(given['unit'])}{_ENDS}", text, re.IGNORECASE)
    return [match for match in found if not _STRENGTH_OF.match(text, match.end())]
