"""Amounts in the reader's language: "1 Tablette", "28,5" and "5 мл"."""

import re
from collections.abc import Sequence
from decimal import Decimal

from babel.numbers import format_decimal, get_decimal_symbol

from reminderd.core import readings
from reminderd.text.language import Translator, translatable_plural
from reminderd.when import amounts, quantities
from reminderd.when.quantities import Quantity

# Each with the words that a stored amount may have for it. Any other unit is shown as it was written.
UNITS = {
    r"tablet(?:s|ten?|as?)?|tbl|comprimidos?|comprimés?|таб|таблет\w*|錠|정": translatable_plural(
        "{n} tablet", "{n} tablets"
    ),
    r"pills?|pillen?|pastillas?|p[ií]l[ud]\w+|cachets?|알": translatable_plural("{n} pill", "{n} pills"),
    r"c[aá]psul[ea]s?|kapseln?|gélules?|капсул\w*|カプセル|캡슐": translatable_plural(
        "{n} capsule", "{n} capsules"
    ),
    r"puffs?|hub|hübe|bouffées?|jatos?|вдох\w*|吸入|퍼프": translatable_plural("{n} puff", "{n} puffs"),
    r"drops?|tropfen|gotas?|gouttes?|кап[ле]\w*|滴|방울": translatable_plural("{n} drop", "{n} drops"),
    r"sprays?|sprühst\w+": translatable_plural("{n} spray", "{n} sprays"),
    r"sachets?|beutel|sobres?|sachês?|пакетик\w*|包|포": translatable_plural("{n} sachet", "{n} sachets"),
    r"patch(?:es)?|pflaster|parches?|adesivos?|пластыр\w*": translatable_plural("{n} patch", "{n} patches"),
    r"in[jy]e[cç]\w+|spritzen?|укол\w*": translatable_plural("{n} injection", "{n} injections"),
    r"units?|einheit(?:en)?|unidad\w*|unités?|ед|единиц\w*|単位|단위": translatable_plural(
        "{n} unit", "{n} units"
    ),
    r"mls?|мл": translatable_plural("{n} ml", "{n} ml"),
    amounts.MILLIGRAM: translatable_plural("{n} mg", "{n} mg"),
    amounts.MICROGRAM: translatable_plural("{n} mcg", "{n} mcg"),
    "g|г": translatable_plural("{n} g", "{n} g"),
}


def forms_of(unit: str) -> tuple[str, str] | None:
    """Returns the singular and the plural to translate a unit by, if it is known."""
    return next((forms for words, forms in UNITS.items() if re.fullmatch(words, unit, re.IGNORECASE)), None)


def quantity(translator: Translator, number: float, unit: str = "") -> str:
    if not unit and number in (0.25, 0.5, 0.75):
        return str(Quantity(number))
    exact = Decimal(quantities.plain(number))
    digits = format_decimal(exact, locale=translator.locale, group_separator=False)
    if (forms := forms_of(unit)) is None:
        return f"{digits} {quantities.unit_for(number, unit)}".strip()
    return translator.plural(*forms, count_for(translator, number), n=digits)


def count_for(translator: Translator, number: float) -> int:
    """A catalogue has forms for whole numbers. A fraction takes that of 1 or of 2, as its language does."""
    is_singular = translator.locale.plural_form(number) == "one" or (number < 1 and not translator.catalogue)
    return int(number) if number % 1 == 0 else 1 if is_singular else 2


def amount(translator: Translator, words: str) -> str:
    """Returns an amount that code has written, such as a strength, in the reader's language."""
    number, _, unit = words.partition(" ")
    return quantity(translator, float(number), unit) if re.fullmatch(r"\d+(\.\d+)?", number) else words


def reading(translator: Translator, numbers: Sequence[float] | None) -> str:
    return readings.written(numbers).replace(".", get_decimal_symbol(translator.locale))
