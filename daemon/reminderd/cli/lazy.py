"""Groups that import a command only when it is asked for, so that a short command starts quickly."""

from pkgutil import resolve_name
from typing import Any, ClassVar

import typer
from typer.core import TyperGroup
from typer.main import get_group

from reminderd.cli.help import PlainCommand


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
