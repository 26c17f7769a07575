"""Verbs for a chat's notes. They look like files to Claude, but are rows."""

import re

from reminderd.core import events, limits
from reminderd.core.actor import Actor
from reminderd.core.intents import Intent
from reminderd.store import notes
from reminderd.store.tables import Note
from reminderd.text.language import Refusal

DIRECTORY = "/notes"
PREFERENCES_NOTE = f"{DIRECTORY}/preferences.md"
TO_DO = f"{DIRECTORY}/todo.md"


def path_for(name: str) -> str:
    words = re.sub(r"^to.do$", "todo", name.casefold()).split()
    return f"{DIRECTORY}/{'-'.join(words)}.md"


def title_of(path: str) -> str:
    return path.removeprefix(f"{DIRECTORY}/").removesuffix(".md")


def path_named_in(text: str) -> str | None:
    """Returns the path of the note that words like "the shopping list" mean, even if there is none yet."""
    named = re.search(r"\b(to do|[\w-]{1,40}) (?:list|note)\b", text, re.IGNORECASE)
    return path_for(named[1]) if named else None


def checked_path(path: str) -> str:
    if not re.fullmatch(rf"{DIRECTORY}/\w[\w .-]{{0,63}}", path):
        raise Refusal("A note's name is up to 64 letters and digits, like /notes/shopping.md.")
    return path


def find(actor: Actor, path: str) -> Note:
    if (note := notes.find(actor.session, actor.chat.id, checked_path(path))) is None:
        raise Refusal("There is no note called {name}.", name=title_of(path))
    return note


class WriteNote(Intent):
    path: str
    text: str
    replaces: str | None = None  # The text that this one was made from, which must still be there.

    def run(self, actor: Actor) -> None:
        if self.replaces is not None and find(actor, self.path).text != self.replaces:
            raise Refusal("That note has changed since, so I left it.")
        _write(actor, self.path, self.text)


class AddLine(Intent):
    path: str
    line: str

    def run(self, actor: Actor) -> None:
        note = notes.find(actor.session, actor.chat.id, self.path)
        _write(actor, self.path, _joined([*(note.text.splitlines() if note else ()), self.line]))


class RemoveLine(Intent):
    path: str
    line: str

    def run(self, actor: Actor) -> None:
        lines = find(actor, self.path).text.splitlines()
        kept = [line for line in lines if line.lstrip("-*• ").strip().casefold() != self.line.casefold()]
        if kept == lines:
            raise Refusal("“{line}” is not in the note {name}.", line=self.line, name=title_of(self.path))
        _write(actor, self.path, _joined(kept))


class DeleteNote(Intent):
    path: str

    def run(self, actor: Actor) -> None:
        note = find(actor, self.path)
        events.emit_about(actor.session, note, events.NoteChanged(note.id, note.path))
        notes.remove(actor.session, note)


def _write(actor: Actor, path: str, text: str) -> None:
    if len(text) > limits.NOTE_LENGTH:
        raise Refusal("A note can hold up to {n} characters.", n=limits.NOTE_LENGTH)
    note = notes.find(actor.session, actor.chat.id, checked_path(path))
    if note is None and len(notes.in_chat(actor.session, actor.chat.id)) >= limits.NOTES_PER_CHAT:
        raise Refusal("A chat can have up to {n} notes. Delete one first.", n=limits.NOTES_PER_CHAT)
    if note is None or note.text != text:
        written = note or notes.add(actor.session, actor.chat.id, path, text)
        written.text = text
        events.emit_about(actor.session, written, events.NoteChanged(written.id, path, is_new=note is None))


def _joined(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
