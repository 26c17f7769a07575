"""What an answer may carry besides its mark: a reading, such as a blood pressure, and a note."""

import re
from collections.abc import Sequence

from reminderd.core import doses
from reminderd.core.messages import UNPRINTABLE
from reminderd.store import occurrences
from reminderd.store.reminders import Outline
from reminderd.store.tables import Reminder
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal
from reminderd.when.measurements import MOST_NUMBERS, NUMBER, READING

LONGEST_NOTE = 200
LARGEST = 1e9
OF_HEALTH = re.compile(
    r"(?i)\b(?:pressure|bp|sugars?|glucose|ketones?|weigh(?:t|-in)?|temp(?:erature)?|pulse|heart rate|oxygen|"
    r"sats|spo2|peak flow|inr|(?:pain|mood) (?:score|level)|blutdruck|blutzucker|wiegen|gewicht|tensi[oó]n|"
    r"glyc[eé]mie|poids|presi[oó]n|press[aã]o|glucosa|glicose|peso|давление|сахар|вес)\b|血圧|血糖|体重|体温"
)
OF_THINGS = re.compile(r"(?i)(?<!parking )\b(?:meters?|readings|odometer|mileage|measure\w*|zähler\w*)\b")
CHECKED = re.compile(r"(?i)\b(?:check|measure|test|record|log|read|weigh)\b")


def is_asked_by(reminder: Outline | Reminder) -> bool:
    """Returns whether a reminder asks for a measurement. "Blood pressure tablets" does not."""
    is_only_a_dose = doses.is_medicine(reminder) and not CHECKED.search(reminder.text)
    return bool(OF_HEALTH.search(reminder.text) or OF_THINGS.search(reminder.text)) and not is_only_a_dose


def is_for_doctor(session: Session, reminder: Reminder) -> bool:
    """Returns whether a record shows a reminder unasked: a medicine, or readings of someone's health."""
    return doses.is_medicine(reminder) or bool(
        OF_HEALTH.search(reminder.text) and occurrences.has_readings(session, reminder.id)
    )


def parse(words: str) -> tuple[float, ...]:
    """Returns the numbers of "138/86 72" or "82,5 kg". A comma before three digits parts thousands."""
    if not re.fullmatch(READING, words.strip(), re.IGNORECASE):
        raise Refusal("Give a reading like 138/86, 7.2 or 82 kg.")
    found = re.findall(NUMBER, re.sub(r"(?i)m3", "", words))
    return tuple(checked([float(re.sub(r",(?=\d{3}\b)", "", each).replace(",", ".")) for each in found]))


def checked(numbers: Sequence[float]) -> list[float]:
    if not 0 < len(numbers) <= MOST_NUMBERS or not all(abs(number) < LARGEST for number in numbers):
        raise Refusal("A reading has up to {n} numbers, each of up to nine digits.", n=MOST_NUMBERS)
    return [int(number) if number == int(number) else number for number in numbers]


def checked_note(words: str) -> str | None:
    if len(note := " ".join(UNPRINTABLE.sub(" ", words).split())) > LONGEST_NOTE:
        raise Refusal("The notes on one dose can have up to {n} characters.", n=LONGEST_NOTE)
    return note or None


def written(numbers: Sequence[float] | None) -> str:
    """Returns a reading as `parse` takes it: "138/86 72"."""
    return " ".join(f"{number:.12g}" for number in numbers or ()).replace(" ", "/", 1)
