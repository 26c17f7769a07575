"""Reads and writes an RRULE (RFC 5545), with the extensions X-HOLIDAYS, X-FROM and X-STEP."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from types import MappingProxyType
from typing import get_args

from reminderd.when.errors import Complaint, TimeError
from reminderd.when.instants import Unit

MOST_COUNTED = 10_000
DAY_SECONDS = 86400
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
# Months and years are nominal: their lengths only rank and limit rules.
SECONDS = {
    "SECONDLY": 1,
    "MINUTELY": 60,
    "HOURLY": 3600,
    "DAILY": DAY_SECONDS,
    "WEEKLY": 7 * DAY_SECONDS,
    "MONTHLY": 30 * DAY_SECONDS,
    "YEARLY": 365 * DAY_SECONDS,
}
_UNITS: dict[str, Unit] = dict(zip(SECONDS, get_args(Unit), strict=True))
END_PARTS = frozenset({"COUNT", "UNTIL"})
CLOCK_PARTS = frozenset({"BYHOUR", "BYMINUTE", "BYSECOND"})
DAY_PARTS = frozenset({"BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"})
FILTER_PARTS = CLOCK_PARTS | DAY_PARTS | {"BYMONTH", "BYSETPOS", "X-HOLIDAYS"}
_MAX_LENGTH = 2000
_MAX_INTERVAL_YEARS = 50
_SAMPLE_YEAR = 2026  # Fixed, so that whether a region is asked for does not change with the date.

_RANGES = {
    "INTERVAL": (1, 1_000_000),
    "COUNT": (1, MOST_COUNTED),
    "BYSECOND": (0, 59),
    "BYMINUTE": (0, 59),
    "BYHOUR": (0, 23),
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
}
_WEEKDAY = f"({'|'.join(WEEKDAYS)})"
_NTH_WEEKDAY = rf"([+-]?[1-9]\d?)?{_WEEKDAY}"
_FORMS = {
    "FREQ": ("|".join(SECONDS), Complaint("MINUTELY, HOURLY, DAILY, WEEKLY, MONTHLY or YEARLY")),
    "UNTIL": (r"\d{8}(T\d{6}Z?)?", Complaint("a date or time like 20270131 or 20270131T090000Z")),
    "BYDAY": (f"{_NTH_WEEKDAY}(,{_NTH_WEEKDAY})*", Complaint("weekdays like MO,TH or -1FR")),
    "WKST": (_WEEKDAY, Complaint("a weekday like MO")),
    "X-HOLIDAYS": ("[A-Z]{2}(-[A-Z0-9]{1,3})?", Complaint("a country code like DE or DE-BY")),
    "X-FROM": ("DONE", "DONE"),
    "X-STEP": ("BYDAY", "BYDAY"),
}


@dataclass(frozen=True, eq=False)
class Rule:
    parts: Mapping[str, str]
    numbers: Mapping[str, tuple[int, ...]]  # The numeric parts, each sorted.
    weekdays: tuple[tuple[int, int], ...]  # (weekday, nth), with Monday 0 and nth 0 for "every".
    until: datetime | None  # Naive for wall time.
    text: str
    freq: str
    interval: int
    count: int | None

    def by(self, name: str) -> tuple[int, ...]:
        return self.numbers.get(f"BY{name}", ())

    @property
    def unit(self) -> Unit:
        return _UNITS[self.freq]

    @property
    def step(self) -> int:
        return SECONDS[self.freq] * self.interval

    @property
    def is_sub_daily(self) -> bool:
        return SECONDS[self.freq] < DAY_SECONDS

    @property
    def is_plain(self) -> bool:
        """Whether it is a bare interval, with nothing that picks days or times."""
        return FILTER_PARTS.isdisjoint(self.parts)

    @property
    def is_elapsed(self) -> bool:
        return self.is_sub_daily and self.is_plain

    @property
    def steps_by_match(self) -> bool:
        """Whether its interval counts only the days that match, as in "every 3 workdays"."""
        return "X-STEP" in self.parts

    @property
    def week_start(self) -> int:
        return WEEKDAYS.index(self.parts.get("WKST", "MO"))

    def every_period(self) -> "Rule":
        """Drops an interval of days or more: "every other Friday" starts on whichever Friday is next."""
        return self if self.is_sub_daily else parse_rule(write_rule({**self.parts, "INTERVAL": 1}))


def write_rule(parts: Mapping[str, object]) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items())


def write_numbers(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def without_end(parts: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in parts.items() if name not in END_PARTS}


@lru_cache(maxsize=1024)
def parse_rule(text: str) -> Rule:
    """Reads a rule. Raises TimeError for any fault that does not depend on its start."""
    if len(text) > _MAX_LENGTH:
        raise TimeError("The repeat rule is too long. Keep it within {n} characters.", n=_MAX_LENGTH)
    pairs = [part.partition("=") for part in text.strip().upper().removeprefix("RRULE:").split(";") if part]
    parts = {name: value for name, _, value in pairs}
    if "FREQ" not in parts:
        raise TimeError(
            "{words!r} is not a repeat rule. Write an RRULE like FREQ=WEEKLY;BYDAY=MO.", words=text[:60]
        )
    if len(parts) < len(pairs):
        raise TimeError("The repeat rule has a part twice. Give it once, with commas between its values.")
    for name, value in parts.items():
        if name not in _FORMS and name not in _RANGES:
            raise TimeError("{words!r} is not a part of a repeat rule. Leave it out.", words=name[:60])
        if name in _FORMS and not re.fullmatch(_FORMS[name][0], value, re.ASCII):
            raise TimeError(
                "{part} cannot be {value!r}. Use {form}.", part=name, value=value[:60], form=_FORMS[name][1]
            )
    numbers = {name: _numbers(name, value) for name, value in parts.items() if name in _RANGES}
    days = re.findall(_NTH_WEEKDAY, parts.get("BYDAY", ""))
    rule = Rule(
        parts=MappingProxyType(parts),
        numbers=numbers,
        weekdays=tuple(sorted({(WEEKDAYS.index(day), int(nth or 0)) for nth, day in days})),
        until=_until(parts["UNTIL"]) if "UNTIL" in parts else None,
        text=write_rule(parts),
        freq=parts["FREQ"],
        interval=int(parts.get("INTERVAL", 1)),
        count=int(parts["COUNT"]) if "COUNT" in parts else None,
    )
    _check_combination(rule)
    return rule


@lru_cache(maxsize=1024)
def public_holidays(region: str, year: int) -> frozenset[date]:
    import holidays  # Slow to import, and few rules need it.

    country, _, subdivision = region.partition("-")
    try:
        return frozenset(holidays.country_holidays(country, subdivision or None, years=year))
    except NotImplementedError:
        raise TimeError(
            "No public holidays are known for {region}. Use a code like DE or DE-BY.", region=region
        ) from None


@lru_cache(maxsize=64)
def regions_to_choose_from(country: str) -> dict[str, str]:
    """Gives a country's regions by code, if its own list lacks a holiday that over a third of them keep.

    Britain's lacks Easter Monday. For any other country, and for a region, it is empty.
    """
    import holidays

    if country not in holidays.list_supported_countries():
        return {}
    whole = holidays.country_holidays(country)
    names = {code: name for name, code in reversed(whole.subdivisions_aliases.items())}
    regions = {f"{country}-{code}": names.get(code, code) for code in whole.subdivisions}
    regions = {code: name for code, name in regions.items() if re.fullmatch(_FORMS["X-HOLIDAYS"][0], code)}
    shared = public_holidays(country, _SAMPLE_YEAR)
    extra = Counter(day for code in regions for day in public_holidays(code, _SAMPLE_YEAR) - shared)
    return regions if any(3 * n > len(regions) for day, n in extra.items() if day.weekday() < 5) else {}


def check_region(country: str) -> None:
    """Refuses a country whose public holidays depend on the region."""
    if regions := regions_to_choose_from(country):
        raise TimeError(
            "Public holidays differ by region there. Tell me yours once, like: /settings country {code}\n"
            "{regions}",
            code=next(iter(regions)),
            regions=", ".join(f"{name} ({code})" for code, name in regions.items()),
        )


def _numbers(name: str, value: str) -> tuple[int, ...]:
    low, high = _RANGES[name]
    items = value.split(",") if name.startswith("BY") else [value]
    for item in items:
        number = int(item) if re.fullmatch(r"[+-]?[0-9]+", item) else None
        if number is None or not low <= number <= high or (low < 0 and number == 0):
            fields = {"part": name, "value": item[:60], "low": low, "high": high}
            if low < 0:
                raise TimeError(
                    "{part} cannot be {value!r}. Use a whole number from {low} to {high}, except 0.", **fields
                )
            raise TimeError("{part} cannot be {value!r}. Use a whole number from {low} to {high}.", **fields)
    return tuple(sorted(set(map(int, items))))


def _until(value: str) -> datetime:
    try:
        return datetime.fromisoformat(value if "T" in value else f"{value}T235959")
    except ValueError:
        raise TimeError(
            "UNTIL={value} is not on the calendar. Use {form}.", value=value, form=_FORMS["UNTIL"][1]
        ) from None


def _check_combination(rule: Rule) -> None:
    if rule.step < 60 or len(rule.by("SECOND")) > 1:
        raise TimeError("That repeats more often than once a minute. Use a minute or longer.")
    if rule.step > _MAX_INTERVAL_YEARS * SECONDS["YEARLY"]:
        raise TimeError("That interval is too long. Use {n} years or less.", n=_MAX_INTERVAL_YEARS)
    if rule.count and rule.until:
        raise TimeError("A repeat rule cannot have both COUNT and UNTIL. Keep one of them.")
    most = {"MONTHLY": 5, "YEARLY": 5 if rule.by("MONTH") else 53}.get(rule.freq, 0)
    if any(abs(nth) > most for _, nth in rule.weekdays):
        raise TimeError("That numbered weekday never comes. Use a rule like FREQ=MONTHLY;BYDAY=2TU.")
    if rule.by("WEEKNO") and rule.freq != "YEARLY":
        raise TimeError("BYWEEKNO counts the weeks of a year. Use it with FREQ=YEARLY.")
    if rule.by("MONTHDAY") and rule.freq == "WEEKLY":
        raise TimeError("A weekly rule cannot have BYMONTHDAY. Use FREQ=MONTHLY.")
    if rule.steps_by_match and not (rule.freq == "DAILY" and rule.weekdays):
        raise TimeError("X-STEP counts the days of BYDAY. Use it with FREQ=DAILY and BYDAY.")
    if "X-FROM" in rule.parts:
        if rule.count:  # Each Done starts the series afresh, so the count would never run out.
            raise TimeError("A rule counted from Done cannot have a COUNT. End it with UNTIL.")
        one_time = {part for part in CLOCK_PARTS if "," not in rule.parts.get(part, "")}
        refused = FILTER_PARTS if rule.is_sub_daily else FILTER_PARTS - one_time
        if extra := refused.intersection(rule.parts):
            raise TimeError(
                "A rule counted from Done is a plain interval. Leave out {part}.", part=min(extra)
            )
    if region := rule.parts.get("X-HOLIDAYS"):
        public_holidays(region, 2000)  # Any year shows whether the region is known.
