"""Describing the tools to Claude, and running a call safely."""

import logging
from collections.abc import Callable
from functools import cache
from types import MethodType
from typing import Any

from pydantic import ValidationError

from reminderd.assistant.claude import editor, reminder_tools, time_tools  # noqa: F401 (they register)
from reminderd.assistant.claude.loop import ToolResult
from reminderd.assistant.claude.scope import TOOLS, Postponed, Scope
from reminderd.assistant.reply import REFUSALS
from reminderd.store.shapes import Json
from reminderd.store.transactions import DatabaseError, all_or_nothing

log = logging.getLogger(__name__)


@cache
def definitions() -> list[Json]:
    described = [_bound(function, object()).to_dict() for function in TOOLS.values()]
    return [*(_compact(each) for each in described), editor.DEFINITION]


def run(scope: Scope, name: str, arguments: Json) -> ToolResult:
    """A call that fails changes nothing."""
    if (function := editor.edit if name == editor.NAME else TOOLS.get(name)) is None:
        return ToolResult(f"There is no tool called {name}.", is_error=True)
    try:
        with all_or_nothing(scope.actor.session):
            return ToolResult(_bound(function, scope).call(arguments))
    except Postponed as waiting:
        return ToolResult(str(waiting))
    except DatabaseError:
        raise
    except OverflowError:
        return ToolResult("A number is out of range. Use a smaller one.", is_error=True)
    except Exception as error:
        if isinstance(error, (*REFUSALS, editor.EditError)) or isinstance(error.__cause__, ValidationError):
            return ToolResult(str(error), is_error=True)
        log.exception("tool_failed name=%s", name)
        return ToolResult("The tool failed, and changed nothing. Tell the user.", is_error=True)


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
