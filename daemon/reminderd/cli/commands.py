"""The commands, and how their errors are told."""

import sys
import traceback
from contextlib import suppress
from typing import Annotated, ClassVar

import typer

from reminderd.cli.lazy import LazyGroup
from reminderd.cli.output import escape_controls
from reminderd.settings import SettingsError, load_settings
from reminderd.store.backups import BackupError
from reminderd.store.database import DatabaseUnusable
from reminderd.store.transactions import DatabaseError
from reminderd.text.language import Refusal
from reminderd.when.errors import TimeError

EXAMPLES = """\b
Examples:
  reminderd chat
  reminderd parse "dentist next Friday at 3pm"
  reminderd setup && reminderd run
  reminderd jobs add "water the plants" --chat 1001 --at 2030-05-01T09:00
  reminderd jobs list --search plants
"""
EXTRAS: dict[str | None, str] = {"psycopg": "postgres", "apprise": "apprise"}


class Commands(LazyGroup):
    sources: ClassVar = {
        "run": "running:run",
        "chat": "running:chat",
        "parse": "parse:parse",
        "setup": "setup:setup",
        "doctor": "doctor:doctor",
        "status": "status:status",
        "export": "files:export_file",
        "import": "files:import_file",
        "meds": "meds:list_medicines",
        "report": "report:report",
        "backup": "backups:backup",
        "restore": "backups:restore",
        "jobs": "jobs:app",
        "users": "users:app",
    }


app = typer.Typer(cls=Commands, epilog=EXAMPLES, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def options(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """A Telegram reminder bot. Settings come from the environment and from .env."""
    if version:
        from importlib import metadata

        print("reminderd", metadata.version("reminderd"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help(), file=sys.stderr)
        raise typer.Exit(2)


def dispatch() -> int:
    """Runs the command line, and returns its exit status."""
    try:
        return app(prog_name="reminderd", standalone_mode=False) or 0
    except Exception as error:
        code, message = _explain(error)
    with suppress(SettingsError):
        message = load_settings().redact(message)
    print(*map(escape_controls, message.splitlines()), sep="\n", file=sys.stderr)
    return code


def _explain(error: Exception) -> tuple[int, str]:
    """Returns the exit status, and a sentence that names the cause. Only a bug gets a traceback."""
    match error:
        case typer.Abort():
            return 1, "Stopped."
        case typer.TyperException():
            context = getattr(error, "ctx", None)
            hint = f" See `{context.command_path} --help`." if context else ""
            return error.exit_code, f"{error.format_message().rstrip('.')}.{hint}"
        case SettingsError() | TimeError():
            return 2, str(error)
        case ModuleNotFoundError(name=name) if name in EXTRAS:
            return 2, f"{name} is not installed. Install reminderd with its {EXTRAS[name]} extra."
        case Refusal() | DatabaseUnusable() | BackupError():
            return 1, str(error)
        case DatabaseError():
            cause = " ".join(str(error.orig).split())
            return 1, f"The database failed ({cause}). Try again, or run `reminderd doctor`."
        case OSError():
            return 1, f"Cannot use {error.filename or 'a file'}: {error.strerror or error}."
    return 1, "".join(traceback.format_exception(error))
