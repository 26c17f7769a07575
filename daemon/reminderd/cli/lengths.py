"""Lengths of time and stages, as the command line takes them."""

import re
from datetime import timedelta

import typer

from reminderd.when.instants import Unit
from reminderd.when.plan import GivenStage

UNITS: dict[str, Unit] = {"m": "minutes", "h": "hours", "d": "days"}
STAGE = re.compile(r"(?:([0-9]{1,6})d(?: |$))?(.*?) ?((?:RRULE:)?FREQ=\S+)?", re.IGNORECASE)


def count_and_unit(text: str) -> tuple[int, Unit]:
    if not (found := re.fullmatch(r"([0-9]{1,6})([mhd])", text)):
        raise typer.BadParameter(f"{text!r} is not a length like 20m, 3h or 1d")
    return int(found[1]), UNITS[found[2]]


def length(text: str) -> timedelta:
    count, unit = count_and_unit(text)
    return timedelta(**{unit: count})


def lengths(texts: list[str] | None) -> tuple[timedelta, ...]:
    return tuple(filter(None, map(length, texts or ())))


def step(text: str) -> GivenStage:
    """Reads "3d 40 mg", "7d off" or "7d 5 mg FREQ=DAILY;INTERVAL=2". The last stage needs no days."""
    found = STAGE.fullmatch(" ".join(text.split()))
    assert found  # Every part is optional.
    days, is_break = int(found[1]) if found[1] else None, found[2].casefold() == "off"
    return GivenStage(days, amount=None if is_break else found[2] or None, rule=found[3], is_break=is_break)
