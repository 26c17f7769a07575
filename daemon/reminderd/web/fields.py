"""Reading a form's fields, and keeping what is wrong with each."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime, time
from typing import TypeVar

from reminderd.dialogue.reply import REFUSALS
from reminderd.text.language import Refusal
from reminderd.when import quantities
from reminderd.when.instants import check_year

T = TypeVar("T")
NEEDED = Refusal("Please fill this in.")


class Form:
    """What was typed. Each reader returns None for a field that is empty or wrong."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values, self.errors = dict(values), dict[str, Exception]()

    @classmethod
    def starting_with(cls, values: Mapping[str, str]) -> "Form":
        """Returns a form that carries its first values along, so that only what the user changes is saved."""
        return cls({**values, **{f"was-{name}": value for name, value in values.items()}})

    def text(self, name: str) -> str:
        return self.values.get(name, "").replace("\0", "").replace("\r\n", "\n").strip()

    def has_changed(self, *names: str) -> bool:
        return any(self.text(name) != self.text(f"was-{name}") for name in names)

    def digest(self, *without: str) -> str:
        filled = sorted(pair for pair in self.values.items() if pair[1] and pair[0] not in without)
        return hashlib.sha256(json.dumps(filled).encode()).hexdigest()

    def refuse(self, name: str, error: Exception) -> None:
        self.errors.setdefault(name, error)

    def require(self, *names: str) -> None:
        for name in names:
            if not self.text(name):
                self.refuse(name, NEEDED)

    @contextmanager
    def checking(self, name: str) -> Iterator[None]:
        """Puts a refusal within the block beside a field."""
        try:
            yield
        except REFUSALS as refusal:
            self.refuse(name, refusal)

    def choice(self, name: str, among: Collection[str]) -> str:
        if self.text(name) not in among:
            self.refuse(name, NEEDED)
        return self.text(name) if self.text(name) in among else next(iter(among))

    def count(self, name: str) -> int | None:
        return self._read(name, _count, Refusal("Give a whole number, from 1 up."))

    def number(self, name: str, may_be_zero: bool = False) -> float | None:
        number = self._read(name, _number, Refusal("Give a number like 2, 0.5 or 1000."))
        if number == 0 and not may_be_zero:
            self.refuse(name, Refusal("Give a number above 0, or leave this empty."))
        return number

    def day(self, name: str) -> date | None:
        moment = self.moment(name)
        return moment.date() if moment else None

    def moment(self, name: str) -> datetime | None:
        return self._read(name, _moment, Refusal("Give a date like 2030-05-01."))

    def clock(self, name: str) -> time | None:
        return self._read(
            name, lambda text: datetime.strptime(text, "%H:%M").time(), Refusal("Give a time like 08:30.")
        )

    def _read(self, name: str, read: Callable[[str], T], complaint: Refusal) -> T | None:
        try:
            return read(self.text(name)) if self.text(name) else None
        except (ValueError, *REFUSALS):
            self.refuse(name, complaint)
            return None


def _count(text: str) -> int:
    if not 0 < int(text) < 1_000_000:
        raise ValueError(text)
    return int(text)


def _number(text: str) -> float:
    """Takes a point or a comma. It refuses "1.000", which is a thousand in only some countries."""
    is_clear = re.fullmatch(r"(?![1-9]\d{0,2}[.,]\d{3})\d{1,6}([.,]\d{1,3})?|\d? ?[½¼¾]", text, re.ASCII)
    if not is_clear or (number := quantities.number_of(text.replace(",", "."))) is None:
        raise ValueError(text)
    return number


def _moment(text: str) -> datetime:
    return check_year(datetime.fromisoformat(text).replace(tzinfo=None))
