"""Lists the tools, describes them to Claude, and runs a call safely."""

import logging
import re
from collections.abc import Callable
from functools import cache
from json import dumps, loads
from types import MethodType
from typing import Any

from pydantic import ValidationError

from reminderd.dialogue.reply import REFUSALS
from reminderd.readers.claude import change_tools, medicine_tools, plan_tools, slips, view_tools
from reminderd.readers.claude.loop import ToolResult
from reminderd.readers.claude.state import Postponed, ToolError, ToolState
from reminderd.store.shapes import Json
from reminderd.store.transactions import DatabaseError, all_or_nothing

log = logging.getLogger(__name__)

Tool = Callable[..., str]

# A tool takes a ToolState first. Its other parameters and its docstring are what Claude is told of it.
CHANGING: list[Tool] = [
    plan_tools.set_reminder,
    plan_tools.change_reminder,
    medicine_tools.change_medicine,
    medicine_tools.change_doses,
    medicine_tools.count_stock,
    medicine_tools.refill_stock,
    medicine_tools.change_stock,
    change_tools.mark_occurrence,
    change_tools.move_occurrence,
    change_tools.skip_days,
    change_tools.pause_reminder,
    change_tools.pause_medicines,
    change_tools.cancel_reminder,
    change_tools.cancel_all_reminders,
    change_tools.share_reminder,
    change_tools.change_care,
    change_tools.hold_reminders,
    change_tools.change_setting,
    change_tools.plan_trip,
    change_tools.undo_last_change,
    change_tools.delete_note,
]
COUNTING: list[Tool] = [
    view_tools.get_current_datetime,
    view_tools.add_duration_to_datetime,
    view_tools.preview_repeat,
]
OTHERS: list[Tool] = [medicine_tools.send_report, view_tools.ask]
READING: list[Tool] = [view_tools.list_reminders, view_tools.list_occurrences, view_tools.show]
TOOLS: dict[str, Tool] = {tool.__name__: tool for tool in [*CHANGING, *COUNTING, *READING, *OTHERS]}
# Claude can mark a call to one of these as the last of its turn.
MAY_BE_FINAL = [*CHANGING, view_tools.show, medicine_tools.send_report, change_tools.edit_note]
# These describe a parameter wherever its tool's docstring does not. `run` itself takes the last two.
COMMON = {
    "reminder_id": "Its id.",
    "person": "The name of someone whom the user looks after.",
    "first_day": "The first day.",
    "last_day": "The last day.",
    "which": 'Its due time, or "next". Default: the one that rang.',
    "unit": '"ml", "units", or which tablets: "5 mg". Default: the dose\'s.',
    "medicine_name": "Required for a medicine: the name of the one meant.",
    "final": "Ends your turn.",
}
NEEDLESS = ("title", "default", "additionalProperties")


@cache
def definitions(can_search: bool) -> list[Json]:
    described = [_compact(_inlined(_bound(function, object()).to_dict())) for function in TOOLS.values()]
    for definition in described:
        parameters = definition["input_schema"]["properties"]
        if TOOLS[definition["name"]] in CHANGING and "reminder_id" in parameters:
            parameters["medicine_name"] = {"type": "string"}
        if TOOLS[definition["name"]] in MAY_BE_FINAL:
            parameters["final"] = {"type": "boolean"}
        for name in parameters.keys() & COMMON.keys():
            parameters[name].setdefault("description", COMMON[name])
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
    fields = given.get("medicine")
    named = str(
        given.pop("medicine_name", "") or (fields.get("name", "") if isinstance(fields, dict) else "")
    )
    try:
        with state.about(given.get("reminder_id")) as reminder, all_or_nothing(state.actor.session):
            if reminder and function in CHANGING:
                slips.check_name(state, reminder, named)
            result = _bound(function, state).call(given)
            state.shown += [given] * (function is view_tools.show)
            return ToolResult(result, is_final=is_final)
    except Postponed as waiting:
        return ToolResult(str(waiting), is_final=is_final)
    except DatabaseError:
        raise
    except Exception as error:
        return failure(name, error)


def refresh_views(state: ToolState) -> None:
    """Draws again what was shown before a change. An old "another is allowed" must not reach the user."""
    if state.has_stale_views:
        calls, state.shown, state.views, state.has_stale_views = state.shown, [], [], False
        for arguments in calls:
            run(state, "show", arguments)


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


def _inlined(definition: Json) -> Json:
    """Puts each object's schema where it is used. A reference is longer, and harder for a model to follow."""
    schema = definition["input_schema"]
    objects = schema.pop("$defs", {})
    text = re.sub(r'"\$ref": "#/\$defs/(\w+)"', lambda name: dumps(objects[name[1]])[1:-1], dumps(schema))
    return definition | {"input_schema": loads(text)}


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
        elif key == "properties":
            kept[key] = {name: _compact(inner) for name, inner in value.items()}
        elif isinstance(value, dict):
            kept[key] = _compact(value)
    return kept
