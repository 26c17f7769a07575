"""The units that a form offers, and amounts in the user's own words."""

from babel.numbers import get_decimal_symbol

from reminderd.text.language import Translator, translatable_plural
from reminderd.views.units import count_for, forms_of
from reminderd.when import quantities


def _known(*units: str) -> dict[str, tuple[str, str]]:
    return {unit: forms for unit in units if (forms := forms_of(unit))}


# The keys are what the verbs are given. A translation must be one that `when.amounts` knows.
DOSES = _known("tablet", "capsule", "drop", "puff", "sachet", "unit", "ml", "mg")
STRENGTHS = {
    **_known("mg", "mcg", "g"),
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
