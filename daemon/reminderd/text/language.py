"""Words, dates and clock times in a reader's language."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError
from babel.dates import format_skeleton
from babel.lists import format_list
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.units import format_unit

CATALOGUES = Path(__file__).with_name("locales")
NEAR = timedelta(days=180)
Day = date  # Within Translator, the name `date` is its method.


class Refusal(Exception):
    """A request that cannot be met. Like any other words, the reason is translated when it is shown."""

    def __init__(self, reason: str, **fields: object) -> None:
        super().__init__(reason.format(**fields))
        self.reason, self.fields = reason, fields


@dataclass(frozen=True)
class Translator:
    language: str = "en"
    zone: ZoneInfo = ZoneInfo("UTC")  # noqa: RUF009 (zones are immutable)
    hours: int | None = 24  # None follows the language.
    today: Day | None = None

    @property
    def locale(self) -> Locale:
        return find_locale(self.language) or Locale("en")

    def say(self, words: str, /, **fields: object) -> str:
        return _catalogue(self.locale.language).gettext(words).format(**fields)

    def plural(self, one: str, many: str, n: int, /, **fields: object) -> str:
        return _catalogue(self.locale.language).ngettext(one, many, n).format(n=n, **fields)

    def explain(self, error: Exception) -> str:
        return self.say(error.reason, **error.fields) if isinstance(error, Refusal) else str(error)

    def join(self, items: Sequence[str]) -> str:
        return format_list(list(items), locale=self.locale)

    def clock(self, moment: time | datetime) -> str:
        if isinstance(moment, datetime):
            moment = moment.astimezone(self.zone).time()
        # Plain "en" is spoken everywhere, and 09:00 cannot be misread; en-US still gets am and pm.
        usual = 24 if self.language == "en" or "H" in self.locale.time_formats["short"].pattern else 12
        return self._format(
            "Hm" if (self.hours or usual) == 24 else "hm", datetime.combine(date.today(), moment)
        )

    def date(self, day: date) -> str:
        """A date within half a year of today needs no year."""
        is_near = self.today and abs(day - self.today) <= NEAR
        return self._format("MMMEd" if is_near else "yMMMEd", datetime.combine(day, time()))

    def moment(self, instant: datetime) -> str:
        day = self.date(instant.astimezone(self.zone).date())
        return self.say("{date} at {time}", date=day, time=self.clock(instant))

    def brief(self, instant: datetime, now: datetime) -> str:
        """A moment, without its date if that is today."""
        is_today = instant.astimezone(self.zone).date() == now.astimezone(self.zone).date()
        return self.clock(instant) if is_today else self.moment(instant)

    def duration(self, length: timedelta) -> str:
        """In the largest unit that is exact, or in several where that would take three digits."""
        seconds = int(length.total_seconds())
        units = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
        unit = next(unit for unit, size in units.items() if seconds % size == 0)
        counts = {unit: seconds // units[unit]}
        if counts[unit] >= 100:
            for name, size in units.items():
                counts[name], seconds = divmod(seconds, size)
        used = [name for name in units if counts.get(name)] or [unit]
        return self.join([format_unit(counts[name], f"duration-{name}", locale=self.locale) for name in used])

    def rough_duration(self, length: timedelta) -> str:
        """To the nearest minute, hour or day."""
        minutes = length / timedelta(minutes=1)
        unit, size = (
            ("minute", 1) if minutes < 120 else ("hour", 60) if minutes < 72 * 60 else ("day", 24 * 60)
        )
        return format_unit(round(minutes / size), f"duration-{unit}", locale=self.locale)

    def _format(self, skeleton: str, moment: datetime) -> str:
        # CLDR puts a narrow space before am and pm, which many terminals cannot draw.
        return format_skeleton(skeleton, moment, locale=self.locale).replace("\u202f", " ")


@cache
def find_locale(code: str) -> Locale | None:
    """The locale for a tag such as ja or pt-br."""
    try:
        return Locale.parse(code.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        return None


@cache
def _catalogue(language: str) -> NullTranslations:
    path = CATALOGUES / f"{language}.po"
    if not path.exists():
        return NullTranslations()
    compiled = BytesIO()
    with path.open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)
