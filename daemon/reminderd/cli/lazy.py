"""Groups that import a command only when it is asked for, so that it starts quickly, and their help."""

from pkgutil import resolve_name
from typing import Any, ClassVar

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup
from typer.main import get_group


class LazyGroup(TyperGroup):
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


def _load(name: str, source: str) -> Any:
    found, holder = resolve_name(f"reminderd.cli.{source}"), typer.Typer(rich_markup_mode=None)
    if isinstance(found, typer.Typer):
        for command in found.registered_commands:
            command.cls = PlainCommand
        holder.add_typer(found, name=name)
    else:
        holder.command(name, cls=PlainCommand)(found)
    return get_group(holder).commands[name]


class PlainCommand(TyperCommand):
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
        return [parameter for parameter in self.params if isinstance(parameter, TyperArgument)]


def _name(argument: TyperArgument) -> str:
    return (argument.metavar or argument.name or "").strip("[].").upper()


def _usage(argument: TyperArgument) -> str:
    name = _name(argument) + "..." * (argument.nargs != 1)
    return name if argument.required else f"[{name}]"
