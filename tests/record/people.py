"""Users who talk to the bot under their own names, and ways to look at their record."""

import re
from dataclasses import dataclass

from reminderd.core import doses
from reminderd.store.tables import Occurrence
from tests.harness import NEW_YORK, Bot


@dataclass
class Person:
    bot: Bot
    id: int
    name: str

    def say(self, text, **details):
        return self.bot.say(text, self.id, name=self.name, **details)

    def press(self, message, start):
        """Presses the first button whose label starts so, and returns the toast."""
        label = next(label for label in message.buttons if label.startswith(start))
        return self.bot.press(message, label, user=self.id, name=self.name)

    def wait(self, until):
        """Returns what this user was sent until a time in 2026."""
        return [message for message in self.bot.wait(f"2026-{until}") if message.chat == self.id]

    @property
    def last(self):
        return self.inbox[-1]

    @property
    def inbox(self):
        return [message for message in self.bot.telegram.sent if message.chat == self.id]


def code_in(message):
    return re.search(r"https://t\.me/\w+\?start=([\w-]+)", message.text)[1]


def link(person, carer):
    carer.press(carer.say(f"/start {code_in(person.say('/care ask'))}"), "Accept")


def record(bot):
    """Each dose as its day of the month and time, its mark, and when and how much was taken."""

    def line(row):
        taken = doses.taken_at(row)
        parts = (f"{row.due_at.astimezone(NEW_YORK):%d %R}", doses.mark_of(row))
        return " ".join(
            filter(None, (*parts, taken and f"{taken.astimezone(NEW_YORK):%d %R}", row.taken_amount))
        )

    return [line(row) for row in sorted(bot.rows(Occurrence), key=lambda row: row.due_at)]
