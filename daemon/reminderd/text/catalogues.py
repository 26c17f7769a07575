"""Finds and reads the translations in `locales`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from gettext import c2py
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages.pofile import read_po

FOLDER = Path(__file__).with_name("locales")
Source = str | tuple[str, str]  # An English sentence, or its singular and plural.


@dataclass(frozen=True)
class Catalogue:
    translations: Mapping[Source, tuple[str, ...]]  # Each has one text, or one for each plural form.
    plural_form: Callable[[int], int]

    def find(self, source: Source, n: int = 1) -> str | None:
        texts = self.translations.get(source)
        return texts[0 if isinstance(source, str) else self.plural_form(n)] if texts else None


@cache
def codes() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.po"))


@lru_cache(maxsize=256)
def find_locale(code: str) -> Locale | None:
    """Returns the locale for a tag such as ja or pt-br."""
    try:
        return Locale.parse(code.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        return None


def for_locale(locale: Locale) -> Catalogue | None:
    """Returns the catalogue of the locale's region, or else of its language or another of its regions."""
    related = [code for code in codes() if code.partition("_")[0] == locale.language]
    regional = f"{locale.language}_{locale.territory}"
    return load(regional if regional in related else related[0]) if related else None


@cache
def load(code: str) -> Catalogue:
    """Reads a catalogue, without the entries that are incomplete or marked fuzzy."""
    with (FOLDER / f"{code}.po").open("rb") as file:
        entries = read_po(file)
    translations: dict[Source, tuple[str, ...]] = {}
    for entry in entries:
        texts = (entry.string,) if isinstance(entry.string, str) else tuple(entry.string or [""])
        if entry.id and all(texts) and not entry.fuzzy:
            translations[entry.id if isinstance(entry.id, str) else (entry.id[0], entry.id[1])] = texts
    return Catalogue(translations, c2py(entries.plural_expr))
