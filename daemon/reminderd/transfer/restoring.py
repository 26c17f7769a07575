"""The verb that takes back one line of a user's own export."""

from reminderd.actions.imports import FileItem
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent


class RestoreLine(FileItem):
    number: int
    line: str

    def apply(self, actor: Actor) -> list[Intent]:
        from reminderd.transfer import lines, own_export  # Their models are slow to import.

        return own_export.restore(actor, self.number, lines.read_line(self.number, self.line.encode()))
