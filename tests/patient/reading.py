"""Reading the bot's messages as a person would."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

MOMENT = r"\w{3}, (\w{3} \d+)(?:, 2026)? at (\d\d:\d\d)(?: \(([\w/]+)\))?"
AMOUNT = r"(\d+) ?mg"


@dataclass
class Heard:
    id: int
    to: int
    at: datetime
    text: str
    buttons: dict[str, str]
    is_edit: bool = False

    @property
    def is_ring(self):
        return self.text.startswith("⏰") and not self.is_edit

    @property
    def is_too_late(self):
        """The notice of a dose that was held up, and does not ring."""
        return "could not remind you in time" in self.text and not self.is_edit

    @property
    def has_rung_early(self):
        """The notice, at its real time, of a dose that rang under a wrong clock."""
        return "already rang earlier" in self.text and not self.is_edit

    @property
    def is_about_a_dose(self):
        return self.is_ring or self.is_too_late or self.has_rung_early

    @property
    def tells_of_a_restore(self):
        return "restored from a backup" in self.text and not self.is_edit

    @property
    def doses(self):
        """The words of each dose that a ring or an alert asks about."""
        lone = re.findall(r"^⏰ (.*)|has not answered “(.*?)”", self.text)
        return re.findall("^💊 (.*)", self.text, re.MULTILINE) or ["".join(words) for words in lone]

    def button(self, pattern):
        return next((label for label in self.buttons if re.search(pattern, label)), None)

    def number(self, pattern):
        found = re.search(pattern, self.text)
        return int(found[1]) if found else None

    def moments(self, before, zone):
        return moments(self.text, before, zone)


def moments(text, before, zone):
    """Returns each time that follows a pattern. It is in `zone` unless it names another."""
    return [
        datetime.strptime(f"2026 {day} {clock}", "%Y %b %d %H:%M")
        .replace(tzinfo=ZoneInfo(named) if named else zone)
        .astimezone(UTC)
        for day, clock, named in re.findall(before + MOMENT, text)
    ]


def at(wall, zone):
    return datetime.fromisoformat(wall).replace(tzinfo=zone).astimezone(UTC)


def milligrams(text):
    found = re.findall(AMOUNT, text or "")
    return int(found[0]) if len(found) == 1 else tuple(found) or None
