"""Finding an amount, such as "40 mg" or "half a tablet", in a reminder's text."""

import re

NUMBER = r"\d{1,6}(?:[.,/]\d{1,3})?|[½¼¾]|half an?|one|two|three|four|five|six"
UNIT = (
    r"(?:mg|mcg|µg|μg|ug|g|ml|iu|(?:milli|micro)?grams?|"
    r"(?:unit|tablet|tab|pill|capsule|puff|drop|spray|sachet|teaspoon)s?|patch(?:es)?)"
)
AMOUNT = re.compile(rf"(?<![\w.,/])(?P<number>{NUMBER}) ?(?P<unit>{UNIT})(?![\w/])", re.IGNORECASE)


def amount_in(text: str) -> str | None:
    """The text's amount. None if it has none, or several."""
    found = [match[0] for match in AMOUNT.finditer(text)]
    return found[0] if len(found) == 1 else None


def with_amount(text: str, amount: str | None) -> str:
    """The text with this amount in place of its own, or else after it."""
    if not amount:
        return text
    return AMOUNT.sub(lambda _: amount, text) if amount_in(text) else f"{text} {amount}"
