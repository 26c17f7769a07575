"""Finds an amount, such as "40 mg" or "half a tablet", in a reminder's text."""

import re

_WHOLE = r"(?:\d{1,6}|one|two|three|four|five|six|seven|eight|nine|ten)"
_FRACTION = r"(?:[½¼¾]|[13]/[24])"
NUMBER = (
    rf"{_WHOLE}(?: ?[½¼¾]| [13]/[24]| (?:and|&) a half)|\d{{1,3}} ?[-–] ?\d{{1,3}}|"
    rf"(?:{_FRACTION}|(?:a )?(?:half|quarter))(?: of)?(?: an?\b)?|"
    rf"\d{{1,6}}[.,/]\d{{1,3}}|\.\d{{1,3}}|\d{{1,3}} 000|{_WHOLE}"
)
MEASURE = r"(?:mgs?|mcg|µg|μg|ug|g|mls?|iu|(?:milli|micro)?grams?|units?)"
FORM = (
    r"(?:(?:tablet|tab|pill|capsule|cap|puff|drop|spray|sachet|teaspoon|injection|inhalation|lozenge|scoop)s?|"
    r"patch(?:es)?)"
)
UNIT = rf"(?:{MEASURE}|{FORM})"
AMOUNT = re.compile(rf"(?<![\w.,/])(?P<number>{NUMBER}) ?(?P<unit>{UNIT})(?![\w/])", re.IGNORECASE)
_STRENGTH_OF = re.compile(r" (?:tablets|tabs|pills|capsules|caps)\b", re.IGNORECASE)


def amount_in(text: str) -> str | None:
    """The text's amount. None if it has none, or several."""
    found = [match[0] for match in AMOUNT.finditer(text)]
    return found[0] if len(found) == 1 else None


def strength_in(text: str) -> str:
    """The "5mg" of "5mg tablets", if the text has such words."""
    return next((match[0] for match in AMOUNT.finditer(text) if _STRENGTH_OF.match(text, match.end())), "")


def is_counted(amount: str) -> bool:
    """Whether an amount counts things, such as tablets, rather than measuring."""
    found = AMOUNT.search(amount)
    return not (found and re.fullmatch(MEASURE, found["unit"], re.IGNORECASE))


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
    """The text with this amount in place of its own, or else after it."""
    if not amount:
        return text
    if len(alike := amounts_like(text, amount)) == 1:
        return text[: alike[0].start()] + amount + text[alike[0].end() :]
    return f"{text}{',' if AMOUNT.search(text) else ''} {amount}".lstrip()
