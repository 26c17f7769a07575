"""Notes and lists."""

import re

from reminderd.actions import notes
from reminderd.core.actor import Actor
from reminderd.dialogue.reply import NoMatch, NoTask, Reply, do
from reminderd.readers.english.frames import Frame
from reminderd.readers.handlers.registry import handles
from reminderd.store.notes import in_chat
from reminderd.store.tables import Note
from reminderd.views import lists


@handles("show")
def show_note(actor: Actor, frame: Frame) -> Reply:
    """Shows a note or, with no name, all their titles. "The list" is the only one."""
    if not frame.name and not (frame.how == "only" and len(in_chat(actor.session, actor.chat.id)) == 1):
        return Reply.page(lists.note_titles(actor))
    note = _named(actor, frame.name)
    text = note.text.strip() or actor.translator.say("(empty)")
    return Reply(f"📝 {notes.title_of(note.path)}\n{text}", is_page=True)


@handles("other")
def add_lines(actor: Actor, frame: Frame) -> Reply:
    path = notes.path_for(frame.name) if frame.name else _named(actor, "").path
    return do(*(notes.AddLine(path, item) for item in _items(frame.text)))


@handles("other")
def remove_lines(actor: Actor, frame: Frame) -> Reply:
    return do(*(notes.RemoveLine(_named(actor, frame.name).path, item) for item in _items(frame.text)))


@handles("other")
def delete_note(actor: Actor, frame: Frame) -> Reply:
    return do(notes.DeleteNote(_named(actor, frame.name).path))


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
