"""Describing the tools to Claude, and running a call safely."""

import logging
from collections.abc import Callable
from functools import cache
from types import MethodType
from typing import Any

from pydantic import ValidationError

from reminderd.dialogue.reply import REFUSALS
from reminderd.readers.claude import (  # noqa: F401 (they register)
    carer_tools,
    editor,
    medicine_tools,
    plan_tools,
    reminder_tools,
    time_tools,
    view_tools,
)
from reminderd.readers.claude.loop import ToolResult
from reminderd.readers.claude.scope import TOOLS, WITHOUT_FINAL, Postponed, Scope, ToolError
from reminderd.store.shapes import Json
from reminderd.store.transactions import DatabaseError, all_or_nothing

log = logging.getLogger(__name__)

ONLY_READ = ("list_reminders", "list_occurrences", "show")
NEEDLESS = ("title", "default", "additionalProperties")


@cache
def definitions(can_search: bool) -> list[Json]:
    described = [_compact(_bound(function, object()).to_dict()) for function in TOOLS.values()]
    for definition in described:
        parameters = definition["input_schema"]["properties"]
        if definition["name"] not in WITHOUT_FINAL:
            parameters["final"] = {"type": "boolean"}
        if not can_search:
            parameters.pop("look_up", None)
    return [*described, editor.DEFINITION]


def run(scope: Scope, name: str, arguments: Json) -> ToolResult:
    """Runs one call. One that fails changes nothing."""
    if (function := editor.edit if name == editor.NAME else TOOLS.get(name)) is None:
        return ToolResult(f"There is no tool called {name}.", is_error=True)
    is_final = function is view_tools.ask or (name not in WITHOUT_FINAL and arguments.get("final") is True)
    # A model often sends null for what it means to leave out.
    given = {key: value for key, value in arguments.items() if key != "final" and value is not None}
    try:
        with scope.about(given.get("reminder_id")), all_or_nothing(scope.actor.session):
            return ToolResult(_bound(function, scope).call(given), is_final=is_final)
    except Postponed as waiting:
        return ToolResult(str(waiting), is_final=is_final)
    except DatabaseError:
        raise
    except Exception as error:
        return failure(name, error)


def failure(name: str, error: Exception) -> ToolResult:
    """Tells Claude why a call has changed nothing."""
    if isinstance(error, OverflowError):
        return ToolResult("A number is out of range. Use a smaller one.", is_error=True)
    if isinstance(error, (*REFUSALS, ToolError)) or isinstance(error.__cause__, ValidationError):
        return ToolResult(str(error), is_error=True)
    log.error("tool_failed name=%s", name, exc_info=error)
    return ToolResult("The tool failed, and changed nothing. Tell the user.", is_error=True)


def _bound(function: Callable[..., str], scope: object) -> Any:
    from anthropic import beta_tool  # By now access.Claude has loaded it.

    return beta_tool(MethodType(function, scope), eager_input_streaming=True)


def _compact(schema: Json) -> Json:
    """Returns a schema without what costs tokens and says nothing: titles, defaults, nulls, line breaks."""
    kept = {key: value for key, value in schema.items() if key not in NEEDLESS}
    match kept:
        case {"anyOf": [only, {"type": "null"}], **rest}:
            return _compact(only | rest)
        case {"format": "time"}:  # JSON Schema's time would need seconds and an offset.
            del kept["format"]
    for key, value in kept.items():
        if key == "description":
            kept[key] = " ".join(value.split())
        elif key in ("properties", "$defs"):
            kept[key] = {name: _compact(inner) for name, inner in value.items()}
        elif isinstance(value, dict):
            kept[key] = _compact(value)
    return kept
