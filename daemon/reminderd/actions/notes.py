"""Verbs for a chat's notes. They look like files to Claude, but are rows."""

import re

from reminderd.core import limits
from reminderd.core.actor import Actor
from reminderd.store import notes
from reminderd.store.tables import Note
from reminderd.text.language import Refusal

DIRECTORY = "/notes"
PREFERENCES = f"{DIRECTORY}/preferences.md"


def path_for(name: str) -> str:
    words = re.sub(r"^to.do$", "todo", name.casefold()).split()
    return f"{DIRECTORY}/{'-'.join(words)}.md"


def title_of(path: str) -> str:
    return path.removeprefix(f"{DIRECTORY}/").removesuffix(".md")


def path_named_in(text: str) -> str | None:
    """The note that words such as "the shopping list" would refer to, whether or not it exists yet."""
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


def write(actor: Actor, path: str, text: str) -> None:
    if len(text) > limits.NOTE_LENGTH:
        raise Refusal("A note can hold up to {n} characters.", n=limits.NOTE_LENGTH)
    if note := notes.find(actor.session, actor.chat.id, checked_path(path)):
        note.text = text
    elif len(notes.in_chat(actor.session, actor.chat.id)) >= limits.NOTES_PER_CHAT:
        raise Refusal("A chat can have up to {n} notes. Delete one first.", n=limits.NOTES_PER_CHAT)
    else:
        actor.session.add(Note(chat_id=actor.chat.id, path=path, text=text))


def add_line(actor: Actor, path: str, line: str) -> None:
    note = notes.find(actor.session, actor.chat.id, path)
    write(actor, path, "".join(f"{each}\n" for each in (*(note.text.splitlines() if note else ()), line)))


def remove_line(actor: Actor, path: str, line: str) -> None:
    lines = find(actor, path).text.splitlines()
    kept = [each for each in lines if each.lstrip("-*• ").strip().casefold() != line.casefold()]
    if kept == lines:
        raise Refusal("“{line}” is not in the note {name}.", line=line, name=title_of(path))
    write(actor, path, "".join(f"{each}\n" for each in kept))


def delete(actor: Actor, path: str) -> None:
    actor.session.delete(find(actor, path))
