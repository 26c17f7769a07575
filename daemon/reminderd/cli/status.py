"""`reminderd status`."""

from datetime import datetime, timedelta
from typing import Annotated

import typer

from reminderd.cli import checks
from reminderd.cli.admin import Admin, AsJson, as_admin
from reminderd.cli.output import as_json, moment, print_fields
from reminderd.store import overview, people, reminders, upkeep, usage
from reminderd.store.shapes import Json
from reminderd.transfer.records import iso
from reminderd.when.instants import GRACE


def status(
    json: AsJson = False,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 unless the daemon is healthy.")] = False,
) -> None:
    """Show the daemon, backlog, failures, last backup and token use."""
    with as_admin() as admin:
        figures = _figures(admin)
        if json:
            print(as_json(figures))
        else:
            print_fields(_in_words(admin, figures))
        if check:
            checks.check_daemon(admin)


def _figures(admin: Admin) -> Json:
    session, now, zone = admin.session, admin.now, admin.settings.timezone
    following, heartbeat = overview.next_due(session), admin.heartbeat
    poll_failing_since = admin.poll_failing_since
    delays = overview.delays(session, now - timedelta(days=1))
    backup = upkeep.last_backup(session)
    return {
        "database": admin.database.location,
        "daemon": {
            "running": admin.daemon_is_running,
            "heartbeat": heartbeat and iso(heartbeat, zone),
            "poll_failing_since": poll_failing_since and iso(poll_failing_since, zone),
        },
        "reminders": overview.by_status(session),
        "next": following and {"id": following[0], "at": iso(following[1], zone)},
        "backlog": {
            "due": reminders.count_due(session, people.TELEGRAM, now),
            "unsent": overview.unsent(session),
            "unanswered": overview.unanswered(session),
        },
        "failures": {
            "deliveries": overview.failed_deliveries(session),
            "set_aside": overview.set_aside(session),
            "chats_retrying": overview.failing_chats(session),
        },
        "incidents": overview.incidents(session),
        "backup": {
            "at": backup and iso(backup.at, zone),
            "file": backup and backup.file,
            "problem": checks.backup_problem(admin),
        },
        "last_day": {
            "sent": len(delays),
            "late": sum(delay > GRACE for delay in delays),
            "median_seconds": delays[len(delays) // 2].total_seconds() if delays else None,
            "worst_seconds": delays[-1].total_seconds() if delays else None,
        },
        "claude_today": usage.totals(session, now.date()),
        "budget": {"spent": usage.tokens_spent(session, now.date()), "limit": admin.settings.daily_tokens},
    }


def _in_words(admin: Admin, figures: Json) -> dict[str, object]:
    def when(text: str) -> str | None:
        return moment(datetime.fromisoformat(text), admin.settings.timezone)

    def listed(counts: Json) -> str:
        return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items() if count)

    daemon, following, day = figures["daemon"], figures["next"], figures["last_day"]
    failures, budget = listed(figures["failures"]), figures["budget"]
    lateness = (
        "{sent:,} sent, {late:,} late; median delay {median_seconds:.1f} s, worst {worst_seconds:.1f} s"
    )
    return {
        "Database": figures["database"],
        "Daemon": ("running" if daemon["running"] else "not running")
        + (f", last heartbeat {when(daemon['heartbeat'])}" if daemon["heartbeat"] else ""),
        "Polling": daemon["poll_failing_since"] and f"failing since {when(daemon['poll_failing_since'])}",
        "Reminders": listed(figures["reminders"]) or "none",
        "Next": f"{when(following['at'])}, reminder {following['id']}" if following else "nothing",
        "Backlog": listed(figures["backlog"]) or "none",
        "Failures": f"{failures}; see `reminderd jobs list --failed`" if failures else "none",
        "Incidents": ", ".join(figures["incidents"]),
        "Backups": checks.last_backup_in_words(admin),
        "Warning": figures["backup"]["problem"],
        "Last 24 h": lateness.format(**day) if day["sent"] else "nothing sent",
        "Claude today": listed(figures["claude_today"]) or "not used",
        "Budget": "{spent:,} of {limit:,} tokens".format(**budget) if budget["limit"] else "no limit",
    }
