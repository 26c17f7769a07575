"""Describing the tools to Claude, and running a call safely."""

import logging
from collections.abc import Callable
from functools import cache, partial
from types import MethodType
from typing import Any

from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError

from reminderd.actions.notes import PREFERENCES
from reminderd.assistant.claude import editor, reminder_tools, time_tools  # noqa: F401 (they register)
from reminderd.assistant.claude.loop import ToolResult
from reminderd.assistant.claude.scope import TOOLS, Scope
from reminderd.assistant.reply import REFUSALS
from reminderd.core import replay
from reminderd.core.actor import Actor
from reminderd.store import journal
from reminderd.store.shapes import Json

log = logging.getLogger(__name__)

HELD = (
    "Not done yet. Outside content is in this conversation, so the user must confirm changes to what "
    "already exists. They get a Confirm button: say so, and do not repeat the call."
)


@cache
def definitions() -> list[Json]:
    described = [_bound(function, object()).to_dict() for function in TOOLS.values()]
    return [*(_compact(each) for each in described), editor.DEFINITION]


def run(scope: Scope, name: str, arguments: Json) -> ToolResult:
    """A call that fails changes nothing."""
    if (function := editor.edit if name == editor.NAME else TOOLS.get(name)) is None:
        return ToolResult(f"There is no tool called {name}.", is_error=True)
    actor, call = scope.actor, partial(_bound(function, scope).call, arguments)
    try:
        if scope.untrusted and _is_risky(actor, call):
            # On top of what is held already, or two edits of one note would each undo the other.
            scope.held = replay.rehearse(actor, lambda: (replay.apply(actor, scope.held), call()))
            return ToolResult(HELD)
        with actor.session.begin_nested():
            return ToolResult(call())
    except DBAPIError:
        raise
    except OverflowError:
        return ToolResult("A number is out of range. Use a smaller one.", is_error=True)
    except Exception as error:
        if isinstance(error, (*REFUSALS, editor.EditError)) or isinstance(error.__cause__, ValidationError):
            return ToolResult(str(error), is_error=True)
        log.exception("tool_failed name=%s", name)
        return ToolResult("The tool failed, and changed nothing. Tell the user.", is_error=True)


def _is_risky(actor: Actor, call: Callable[[], object]) -> bool:
    """Whether a call touches what was there before this turn, or would steer later turns."""
    own = {
        (each.table, each.row_id)
        for each in journal.changes(actor.session, actor.message.id)
        if not each.before
    }
    return any(
        (change.before is not None and (change.table, change.row_id) not in own)
        or (change.after or {}).get("path") == PREFERENCES
        for change in replay.rehearse(actor, call)
    )


def _bound(function: Callable[..., str], scope: object) -> Any:
    from anthropic import beta_tool  # By now access.Claude has loaded it.

    return beta_tool(MethodType(function, scope), eager_input_streaming=True)


def _compact(described: Any) -> Any:
    """Without the titles and line breaks, which cost tokens and say nothing."""
    if not isinstance(described, dict):
        return described
    return {
        key: " ".join(value.split()) if key == "description" else _compact(value)
        for key, value in described.items()
        if key != "title"
    }
