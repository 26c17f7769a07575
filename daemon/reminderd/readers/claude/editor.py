"""Anthropic's text editor tool, over a chat's notes. No path reaches the host's files."""

from collections.abc import Sequence
from typing import Literal

from reminderd.actions import notes
from reminderd.core.intents import rehearsal
from reminderd.readers.claude.scope import Scope, ToolError, tool
from reminderd.store.notes import in_chat

NAME = "str_replace_based_edit_tool"
DEFINITION = {"type": "text_editor_20250728", "name": NAME}


def edit(
    scope: Scope,
    command: Literal["view", "create", "str_replace", "insert"],
    path: str,
    view_range: tuple[int, int] | None = None,
    file_text: str | None = None,
    old_str: str = "",
    new_str: str = "",
    insert_line: int | None = None,
    insert_text: str | None = None,
) -> str:
    actor, path = scope.actor, path.casefold()  # "The Shopping list" must find it too.
    if command == "view" and path.rstrip("/") in (notes.DIRECTORY, ""):
        return "\n".join(note.path for note in in_chat(actor.session, actor.chat.id)) or "There are no notes."
    if command == "view":
        return _numbered(notes.find(actor, path).text.splitlines(), *view_range or (1, -1))
    if command == "create":
        if file_text is None:
            raise ToolError("create needs file_text.")
        scope.perform(notes.WriteNote(path, file_text))
        return f"Saved {path}."
    with rehearsal(actor, scope.held):  # Or two edits that wait for Confirm would each undo the other.
        old = notes.find(actor, path).text
    if command == "str_replace":
        text = _replaced(old, old_str, new_str)
    else:
        text = _inserted(old.splitlines(), insert_line, insert_text or new_str)
    scope.perform(notes.WriteNote(path, text, replaces=old))
    return f"Saved {path}."


@tool
def delete_note(scope: Scope, path: str) -> str:
    """Deletes a whole note or list."""
    scope.perform(notes.DeleteNote(path.casefold()))
    return "Deleted."


def _numbered(lines: Sequence[str], first: int, last: int) -> str:
    if not lines:
        return "(empty)"
    if not 1 <= first <= len(lines) or (last != -1 and last < first):
        raise ToolError(f"view_range must be within lines 1 to {len(lines)}.")
    shown = lines[first - 1 : None if last == -1 else last]
    return "\n".join(f"{number}: {line}" for number, line in enumerate(shown, start=first))


def _replaced(text: str, old: str, new: str) -> str:
    if (matches := text.count(old) if old else 0) != 1:
        advice = "Include more of the text around it." if matches else "View the note and copy it exactly."
        raise ToolError(f"old_str must match exactly once, but it has {matches} matches. {advice}")
    return text.replace(old, new)


def _inserted(lines: list[str], after: int | None, text: str) -> str:
    if after is None or not 0 <= after <= len(lines) or not text:
        raise ToolError(f"insert needs insert_text, and an insert_line from 0 to {len(lines)}.")
    return "".join(f"{line}\n" for line in (*lines[:after], *text.splitlines(), *lines[after:]))
