"""The `reminderd` command."""

import gc
import sys


def main() -> None:
    # What the imports create lives until exit. Searching it for garbage would add a fifth to a short command.
    gc.disable()
    from reminderd.cli.commands import dispatch

    gc.freeze()
    gc.enable()
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    sys.exit(dispatch())
