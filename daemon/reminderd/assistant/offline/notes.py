"""Notes and lists, by short phrases."""

from reminderd.assistant.offline.targets import NoMatch
from reminderd.assistant.reply import Reply
from reminderd.core.actions import notes
from reminderd.core.actor import Actor
from reminderd.core.views import lists
from reminderd.store.notes import in_chat


def show(actor: Actor, name: str = "") -> Reply:
    if not name:
        return Reply.page(lists.note_titles(actor))
    for note in in_chat(actor.session, actor.chat.id):
        if name == f"#{note.id}" or note.path == notes.path_for(name):
            text = note.text.strip() or actor.voice.say("(empty)")
            return Reply(f"📝 {notes.title_of(note.path)}\n{text}", is_page=True)
    raise NoMatch("There is no note called {name}.", name=name)


def add(actor: Actor, line: str, name: str) -> Reply:
    notes.add_line(actor, notes.path_for(name), line)
    return Reply()


def remove(actor: Actor, line: str, name: str) -> Reply:
    notes.remove_line(actor, notes.path_for(name), line)
    return Reply()


def delete(actor: Actor, name: str) -> Reply:
    notes.delete(actor, notes.path_for(name))
    return Reply()
