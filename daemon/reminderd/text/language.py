"""Words, dates and clock times in a reader's language."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Self, TypeVar
from zoneinfo import ZoneInfo

from babel import Locale
from babel.dates import format_skeleton
from babel.lists import format_list

from reminderd.text import catalogues
from reminderd.text.catalogues import Catalogue, Source, find_locale
from reminderd.when.errors import Complaint

T = TypeVar("T")
ENGLISH = Locale("en")
NEAR = timedelta(days=180)
Day = date  # Within Translator, the name `date` is its method.


class Refusal(Complaint):
    """A request that cannot be met."""


def translatable(words: str) -> str:
    """Marks words in a table for the catalogues. `Translator.say` translates the one that is picked."""
    return words


def translatable_plural(one: str, many: str) -> tuple[str, str]:
    """Marks a singular and its plural in a table, for `Translator.plural`."""
    return one, many


UNITS = {
    "seconds": translatable_plural("{n} second", "{n} seconds"),
    "minutes": translatable_plural("{n} minute", "{n} minutes"),
    "hours": translatable_plural("{n} hour", "{n} hours"),
    "days": translatable_plural("{n} day", "{n} days"),
    "weeks": translatable_plural("{n} week", "{n} weeks"),
    "months": translatable_plural("{n} month", "{n} months"),
    "years": translatable_plural("{n} year", "{n} years"),
}
# A catalogue lists, between commas, what its readers type for each of these.
BARE_WORDS = {
    "done": translatable("Words typed for: done"),
    "snooze": translatable("Words typed for: snooze"),
    "skip": translatable("Words typed for: skip"),
    "undo": translatable("Words typed for: undo"),
    "yes": translatable("Words typed for: yes"),
    "no": translatable("Words typed for: no"),
}


class Inflected(str):
    """Words with a form for each case or gender. Where they fill `{field:2}`, the second is used."""

    forms: Sequence[str]

    @classmethod
    def of(cls, *forms: str) -> Self:
        words = cls(forms[0])
        words.forms = forms
        return words

    def __format__(self, number: str) -> str:
        return self.forms[min(int(number or 1), len(self.forms)) - 1]


@dataclass
class _Attempt:
    """One attempt at composing a message."""

    is_english: bool
    lacks_translation: bool = False


class _Discarded(Exception):
    """Raised through `atomic`, to roll back an attempt that lacked a translation."""


_attempt: ContextVar[_Attempt | None] = ContextVar("attempt", default=None)


def in_one_language(
    compose: Callable[[], T], atomic: Callable[[], AbstractContextManager[object]] = nullcontext
) -> T:
    """Composes a message, and composes it again all in English if a translation was missing.

    If composing changes anything, `atomic` must take that back when an exception passes through it.
    """
    outer = _attempt.set(attempt := _Attempt(is_english=False))
    try:
        with suppress(_Discarded), atomic():
            message = compose()
            if attempt.lacks_translation:
                raise _Discarded
            return message
        attempt.is_english = True
        return compose()
    finally:
        _attempt.reset(outer)


@dataclass(frozen=True)
class Translator:
    language: str = "en"
    zone: ZoneInfo = ZoneInfo("UTC")  # noqa: RUF009 (zones are immutable)
    hours: int | None = 24  # None follows the language.
    today: Day | None = None

    @property
    def wanted(self) -> Locale:
        """The reader's own locale, whether or not it has a catalogue."""
        return find_locale(self.language) or ENGLISH

    @property
    def catalogue(self) -> Catalogue | None:
        """The translations to use, or None where the message is to be English."""
        attempt = _attempt.get()
        return None if attempt and attempt.is_english else catalogues.for_locale(self.wanted)

    @property
    def locale(self) -> Locale:
        """The locale of dates and lists, which must be in the language of the words around them."""
        return self.wanted if self.catalogue or self.wanted.language == "en" else ENGLISH

    @property
    def _has_24_hours(self) -> bool:
        # Plain "en" is spoken everywhere, and 09:00 cannot be misread; en-US still gets am and pm.
        usual = 24 if self.language == "en" or "H" in self.wanted.time_formats["short"].pattern else 12
        return (self.hours or usual) == 24

    def say(self, words: str, /, **fields: object) -> str:
        return self._fill(self._find(words) or words, fields)

    def plural(self, one: str, many: str, n: int, /, **fields: object) -> str:
        return self._fill(self._find((one, many), n) or (one if n == 1 else many), {"n": n, **fields})

    def explain(self, error: Exception) -> str:
        """Puts an error into words.

        Any error but a Complaint has only English words, and so makes its message English.
        """
        if isinstance(error, Complaint):
            return self.say(error.reason, **error.fields)
        self._note_missing()
        return str(error)

    def bare_word(self, text: str) -> str | None:
        """Returns the English for a message that is only one of BARE_WORDS in the reader's language."""
        if catalogue := catalogues.for_locale(self.wanted):
            typed = text.strip(" .!¡。！").replace("'", "’").casefold()
            for english, source in BARE_WORDS.items():
                if typed and typed in (catalogue.find(source) or "").casefold().split(", "):
                    return english
        return None

    def labelled(self, label: str, value: str) -> str:
        """Puts a colon between the two, with the spaces that the language gives it."""
        return self.say("{label}: {value}", label=label, value=value)

    def join(self, items: Sequence[str]) -> str:
        count = max((len(item.forms) for item in items if isinstance(item, Inflected)), default=1)
        forms = (
            [format(item, str(number)) if isinstance(item, Inflected) else item for item in items]
            for number in range(1, count + 1)
        )
        return _inflected([format_list(form, locale=self.locale) for form in forms])

    def clock(self, moment: time | datetime) -> str:
        if isinstance(moment, datetime):
            moment = moment.astimezone(self.zone).time()
        return self._format("Hm" if self._has_24_hours else "hm", datetime.combine(date.today(), moment))

    def hour(self, moment: time) -> int:
        """Returns the hour as the clock shows it. It picks the plural form, as in "a la 1:00, a las 2:00"."""
        return moment.hour if self._has_24_hours else moment.hour % 12 or 12

    def date(self, day: date) -> str:
        """Formats a day. A date within half a year of today needs no year."""
        is_near = self.today and abs(day - self.today) <= NEAR
        return self._format("MMMEd" if is_near else "yMMMEd", datetime.combine(day, time()))

    def moment(self, instant: datetime) -> str:
        local = instant.astimezone(self.zone)
        day, clock, hour = self.date(local.date()), self.clock(instant), self.hour(local.time())
        return self.plural("{date} at {time}", "{date} at {time}", hour, date=day, time=clock)

    def brief(self, instant: datetime, now: datetime) -> str:
        """Returns a moment, without its date if that is today."""
        is_today = instant.astimezone(self.zone).date() == now.astimezone(self.zone).date()
        return self.clock(instant) if is_today else self.moment(instant)

    def length(self, n: int, unit: str) -> str:
        """Puts a count of one of UNITS into words."""
        return self.plural(*UNITS[unit], n)

    def duration(self, length: timedelta) -> str:
        """Puts a length into words, in the largest exact unit, or in several if that takes three digits."""
        seconds = int(length.total_seconds())
        units = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
        unit = next(unit for unit, size in units.items() if seconds % size == 0)
        counts = {unit: seconds // units[unit]}
        if counts[unit] >= 100:
            for name, size in units.items():
                counts[name], seconds = divmod(seconds, size)
        used = [name for name in units if counts.get(name)] or [unit]
        return self.join([self.length(counts[name], name) for name in used])

    def rough_duration(self, length: timedelta) -> str:
        """Puts a length into words, to the nearest minute, hour or day."""
        minutes = length / timedelta(minutes=1)
        unit, size = (
            ("minutes", 1) if minutes < 120 else ("hours", 60) if minutes < 72 * 60 else ("days", 24 * 60)
        )
        return self.length(round(minutes / size), unit)

    def _find(self, source: Source, n: int = 1) -> str | None:
        if (catalogue := self.catalogue) is None:
            return None
        if (found := catalogue.find(source, n)) is None:
            self._note_missing()
        return found

    def _note_missing(self) -> None:
        if self.catalogue and (attempt := _attempt.get()):
            attempt.lacks_translation = True

    def _fill(self, text: str, fields: dict[str, object]) -> str:
        values = {
            name: self.explain(value) if isinstance(value, Exception) else value
            for name, value in fields.items()
        }
        forms = [form.format(**values) if fields else form for form in text.split("|")]
        # A date can end in a full stop, as "10 дек." does, and then the sentence needs no other.
        if text.endswith("}.") and str(values.get(text[text.rfind("{") + 1 : -2])).endswith("."):
            forms[-1] = forms[-1][:-1]
        return _inflected(forms)

    def _format(self, skeleton: str, moment: datetime) -> str:
        # CLDR puts a narrow space before am and pm, which many terminals cannot draw.
        return format_skeleton(skeleton, moment, locale=self.locale).replace("\u202f", " ")


def _inflected(forms: Sequence[str]) -> str:
    return Inflected.of(*forms) if forms[1:] else forms[0]
