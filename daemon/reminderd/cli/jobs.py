"""`reminderd jobs`: its commands and their help."""

from typing import ClassVar

import typer

from reminderd.cli.lazy import LazyGroup

EXAMPLES = """\b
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


class Jobs(LazyGroup):
    sources: ClassVar = {
        "list": "job_list:list_jobs",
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


app = typer.Typer(cls=Jobs, help="See and change reminders.", epilog=EXAMPLES)
