"""The units that a form offers, and amounts in the user's own words."""

from babel.numbers import get_decimal_symbol

from reminderd.text.language import Translator, translatable_plural
from reminderd.views.units import count_for
from reminderd.when import quantities

# The keys are what the verbs are given. A translation must be one that `when.amounts` knows.
DOSES = {
    "tablet": translatable_plural("{n} tablet", "{n} tablets"),
    "capsule": translatable_plural("{n} capsule", "{n} capsules"),
    "drop": translatable_plural("{n} drop", "{n} drops"),
    "puff": translatable_plural("{n} puff", "{n} puffs"),
    "sachet": translatable_plural("{n} sachet", "{n} sachets"),
    "unit": translatable_plural("{n} unit", "{n} units"),
    "ml": translatable_plural("{n} ml", "{n} ml"),
    "mg": translatable_plural("{n} mg", "{n} mg"),
}
STRENGTHS = {
    "mg": DOSES["mg"],
    "mcg": translatable_plural("{n} mcg", "{n} mcg"),
    "g": translatable_plural("{n} g", "{n} g"),
    "iu": translatable_plural("{n} IU", "{n} IU"),
    "mg/ml": translatable_plural("{n} mg/ml", "{n} mg/ml"),
    "mg/5 ml": translatable_plural("{n} mg/5 ml", "{n} mg/5 ml"),
}
MOSTS = {"": translatable_plural("{n} dose", "{n} doses")} | DOSES


def names(translator: Translator, units: dict[str, tuple[str, str]]) -> dict[str, str]:
    return {key: translator.plural(*forms, 2, n="").strip() for key, forms in units.items()}


def in_words(translator: Translator, number: float, unit: str) -> str:
    """Returns an amount as the user would write it, such as "1,5 Tabletten"."""
    written = quantities.plain(number).replace(".", get_decimal_symbol(translator.locale))
    return translator.plural(*(DOSES | STRENGTHS)[unit], count_for(translator, number), n=written)


def as_field(number: float | None, unit: str) -> str | None:
    return f"{quantities.plain(number)} {unit}".strip() if number else None
