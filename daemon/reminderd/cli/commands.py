"""Which commands there are, how their help is laid out, and how their errors are reported."""

import sys
import traceback
from contextlib import suppress
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup
from typer.main import get_group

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
JOBS_EXAMPLES = """\b
T is ISO 8601. Without an offset it is wall time in the reminder's zone.
A date alone means the user's default time in add, the reminder's own time
in move and snooze, and otherwise the start of that day.
LENGTH is like 20m, 3h or 1d.
STAGE is its days, then an amount, an RRULE or "off": "3d 40 mg", "7d off".
Examples:
  reminderd jobs add bins --chat 1001 --at 2030-05-06T19:00 --repeat FREQ=WEEKLY
  reminderd jobs add pill --chat 1001 --at 2030-05-06T21:00 --repeat FREQ=DAILY \\
    --stage 21d --stage "7d off" --cycle
  reminderd jobs list --all --search dentist
  reminderd jobs history 7
  reminderd jobs snooze 7 --for 20m
"""
USERS_EXAMPLES = """\b
Examples:
  reminderd users allow 1002
  reminderd users fallback 1002 < url.txt
"""
EXTRAS: dict[str | None, str] = {"psycopg": "postgres", "apprise": "apprise"}


class LazyGroup(TyperGroup):
    """A group that imports a command only when it is asked for, so that it starts quickly."""

    # For each command's name, the "module:name" in `cli` of its function or of its own group.
    sources: ClassVar[dict[str, str]]

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self.sources)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # For an unknown name all are loaded, so that Typer can suggest one.
        for name in [cmd_name] if cmd_name in self.sources else self.sources:
            if name not in self.commands:
                self.commands[name] = _load(name, self.sources[name])
        return self.commands.get(cmd_name)


class Commands(LazyGroup):
    sources: ClassVar = {
        "run": "running:run",
        "chat": "running:chat",
        "parse": "running:parse",
        "setup": "setup:setup",
        "doctor": "doctor:doctor",
        "status": "status:status",
        "export": "files:export_file",
        "import": "files:import_file",
        "meds": "meds:list_medicines",
        "report": "report:report",
        "backup": "backups:backup",
        "restore": "backups:restore",
        "jobs": "commands:jobs",
        "users": "commands:users",
    }


class Jobs(LazyGroup):
    sources: ClassVar = {
        "list": "job_views:list_jobs",
        "show": "job_views:show",
        "history": "job_views:history",
        "add": "job_changes:add",
        "cancel": "job_changes:cancel",
        "pause": "job_changes:pause",
        "resume": "job_changes:resume",
        "reword": "job_changes:reword",
        "amount": "job_changes:set_amount",
        "move": "job_changes:move",
        "nag": "job_changes:set_nag",
        "warn": "job_changes:set_warnings",
        "done": "job_changes:done",
        "skip": "job_changes:skip",
        "unskip": "job_changes:unskip",
        "make-up": "job_changes:make_up",
        "snooze": "job_changes:snooze",
        "retry": "job_changes:retry",
    }


class Users(LazyGroup):
    sources: ClassVar = {
        "list": "users:list_users",
        "allow": "users:allow",
        "revoke": "users:revoke",
        "delete": "users:delete",
        "trip": "users:trip",
        "fallback": "users:fallback",
    }


app = typer.Typer(cls=Commands, epilog=EXAMPLES, rich_markup_mode=None, pretty_exceptions_enable=False)
jobs = typer.Typer(cls=Jobs, help="See and change reminders.", epilog=JOBS_EXAMPLES)
users = typer.Typer(cls=Users, help="Choose who may use the bot.", epilog=USERS_EXAMPLES)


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


def _load(name: str, source: str) -> Any:
    found, holder = resolve_name(f"reminderd.cli.{source}"), typer.Typer(rich_markup_mode=None)
    if isinstance(found, typer.Typer):
        holder.add_typer(found, name=name)
    else:
        holder.command(name, cls=PlainCommand)(found)
    return get_group(holder).commands[name]


class PlainCommand(TyperCommand):
    """A command whose help shows arguments as `ID...` or `[FILE]`, without Python's types."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *map(_usage, self._arguments)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        options = (option for option in self.get_params(ctx) if not isinstance(option, TyperArgument))
        sections = {
            "Arguments": [(_name(argument), argument.help) for argument in self._arguments if argument.help],
            "Options": [record for option in options if (record := option.get_help_record(ctx))],
        }
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    @property
    def _arguments(self) -> list[TyperArgument]:
        return [each for each in self.params if isinstance(each, TyperArgument) and not each.hidden]


def _name(argument: TyperArgument) -> str:
    return (argument.metavar or argument.name or "").strip("[].").upper()


def _usage(argument: TyperArgument) -> str:
    name = _name(argument) + "..." * (argument.nargs != 1)
    return name if argument.required else f"[{name}]"
