"""Notes and lists, by short phrases."""

import re

from reminderd.actions import notes
from reminderd.assistant.commands.targets import NoMatch, NoTask
from reminderd.assistant.reply import Reply, do
from reminderd.core.actor import Actor
from reminderd.store.notes import in_chat
from reminderd.store.tables import Note
from reminderd.views import lists


def show(actor: Actor, name: str = "", the: str = "") -> Reply:
    if not name and not (the and len(in_chat(actor.session, actor.chat.id)) == 1):
        return Reply.page(lists.note_titles(actor))
    note = _named(actor, name)
    text = note.text.strip() or actor.translator.say("(empty)")
    return Reply(f"📝 {notes.title_of(note.path)}\n{text}", is_page=True)


def add(actor: Actor, line: str, name: str = "") -> Reply:
    path = notes.path_for(name) if name else _named(actor, name).path
    return do(*(notes.AddLine(path, item) for item in _items(line)))


def remove(actor: Actor, line: str, name: str = "") -> Reply:
    return do(*(notes.RemoveLine(_named(actor, name).path, item) for item in _items(line)))


def delete(actor: Actor, name: str) -> Reply:
    return do(notes.DeleteNote(_named(actor, name).path))


def _named(actor: Actor, name: str) -> Note:
    """Returns the note with a name or, with none, the chat's only note."""
    found = in_chat(actor.session, actor.chat.id)
    if not name and len(found) != 1:
        raise NoTask("Please name the list, like: add milk to my shopping list")
    for note in found:
        if name in ("", f"#{note.id}") or note.path == notes.path_for(name):
            return note
    raise NoMatch("There is no note called {name}.", name=name)


def _items(line: str) -> list[str]:
    """Splits a line into items at its commas. Without one, "salt and pepper" is one thing."""
    return re.split(r", (?:and )?| and (?!.*, )", line) if ", " in line else [line]
