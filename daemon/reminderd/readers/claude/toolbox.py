"""Lists the tools, describes them to Claude, and runs a call safely."""

import logging
from collections.abc import Callable
from functools import cache
from types import MethodType
from typing import Any

from pydantic import ValidationError

from reminderd.dialogue.reply import REFUSALS
from reminderd.readers.claude import change_tools, medicine_tools, plan_tools, view_tools
from reminderd.readers.claude.loop import ToolResult
from reminderd.readers.claude.state import Postponed, ToolError, ToolState
from reminderd.store.shapes import Json
from reminderd.store.transactions import DatabaseError, all_or_nothing

log = logging.getLogger(__name__)

Tool = Callable[..., str]

# A tool takes a ToolState first. Its other parameters and its docstring are what Claude is told of it.
CHANGING: list[Tool] = [
    medicine_tools.carer,
    change_tools.delete_note,
    medicine_tools.medicine,
    plan_tools.set_reminder,
    plan_tools.change_reminder,
    change_tools.cancel_reminder,
    change_tools.cancel_all_reminders,
    change_tools.pause_reminder,
    change_tools.answer_occurrence,
    change_tools.hold_reminders,
    change_tools.change_setting,
    change_tools.plan_trip,
    change_tools.undo_last_change,
]
COUNTING: list[Tool] = [
    view_tools.get_current_datetime,
    view_tools.add_duration_to_datetime,
    view_tools.find_weekday,
    view_tools.preview_repeat,
]
READING: list[Tool] = [view_tools.list_reminders, view_tools.list_occurrences, view_tools.show]
TOOLS: dict[str, Tool] = {tool.__name__: tool for tool in [*CHANGING, *COUNTING, *READING, view_tools.ask]}
# Claude can mark a call to one of these as the last of its turn.
MAY_BE_FINAL = [*CHANGING, view_tools.show, change_tools.edit_note]
NEEDLESS = ("title", "default", "additionalProperties")


@cache
def definitions(can_search: bool) -> list[Json]:
    described = [_compact(_bound(function, object()).to_dict()) for function in TOOLS.values()]
    for definition in described:
        parameters = definition["input_schema"]["properties"]
        if TOOLS[definition["name"]] in MAY_BE_FINAL:
            parameters["final"] = {"type": "boolean"}
        if not can_search:
            parameters.pop("look_up", None)
    return [*described, change_tools.EDITOR]


def run(state: ToolState, name: str, arguments: Json) -> ToolResult:
    """Runs one call. One that fails changes nothing."""
    function = change_tools.edit_note if name == change_tools.EDITOR["name"] else TOOLS.get(name)
    if function is None:
        return ToolResult(f"There is no tool called {name}.", is_error=True)
    is_final = function is view_tools.ask or (function in MAY_BE_FINAL and arguments.get("final") is True)
    # A model often sends null for what it means to leave out.
    given = {key: value for key, value in arguments.items() if key != "final" and value is not None}
    try:
        with state.about(given.get("reminder_id")), all_or_nothing(state.actor.session):
            return ToolResult(_bound(function, state).call(given), is_final=is_final)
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


def _bound(function: Tool, state: object) -> Any:
    from anthropic import beta_tool  # By now access.Claude has loaded it.

    return beta_tool(MethodType(function, state), eager_input_streaming=True)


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
