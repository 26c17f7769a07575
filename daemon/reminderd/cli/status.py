"""`reminderd status`, and the checks of the daemon and the backups that `doctor` shares with it."""

import os
from datetime import date, datetime, timedelta
from typing import Annotated

import typer

from reminderd.cli.admin import Admin, AsJson, as_admin
from reminderd.cli.output import as_json, moment, print_fields
from reminderd.store import backups, overview, people, reminders, upkeep, usage
from reminderd.store.database import CREATED
from reminderd.store.shapes import Json
from reminderd.text.language import Refusal
from reminderd.transfer.records import iso
from reminderd.when.instants import GRACE

BACKUP_LASTS = timedelta(days=2)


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
            check_daemon(admin)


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
            "problem": backup_problem(admin),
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
        "Backups": last_backup_in_words(admin),
        "Warning": figures["backup"]["problem"],
        "Last 24 h": lateness.format(**day) if day["sent"] else "nothing sent",
        "Claude today": listed(figures["claude_today"]) or "not used",
        "Budget": "{spent:,} of {limit:,} tokens".format(**budget) if budget["limit"] else "no limit",
    }


def check_daemon(admin: Admin) -> None:
    zone = admin.settings.timezone
    if not admin.daemon_is_running:
        last = moment(admin.heartbeat, zone)
        raise Refusal(
            "The daemon {state}. Start it with `reminderd run` or `systemctl restart reminderd`.",
            state=f"has been silent since {last}" if last else "is not running on this database",
        )
    if since := moment(admin.poll_failing_since, zone):
        raise Refusal("The daemon has not heard from Telegram since {since}. Read its log.", since=since)
    if overdue := reminders.count_due(admin.session, people.TELEGRAM, admin.now - GRACE):
        raise Refusal("The daemon is behind (reminders overdue: {overdue}). Read its log.", overdue=overdue)


def backup_problem(admin: Admin) -> str | None:
    session, last = admin.session, upkeep.last_backup(admin.session)
    created = upkeep.system_value(session, CREATED) or ""
    if earlier := backups.of_earlier_database(admin.settings.backup_folder, created):
        return (
            f"This database is new, but {earlier.file} holds the reminders of an earlier one. "
            f"Run `reminderd restore {earlier.file}`, or move the old backups away."
        )
    if failure := upkeep.system_value(session, "backup failure"):
        return f"The nightly backup failed. {failure}"
    night = upkeep.system_value(session, "backup night")
    has_stopped = night and admin.now.date() - date.fromisoformat(night) > BACKUP_LASTS
    if has_stopped and not (last and admin.now - last.at <= BACKUP_LASTS):
        return f"There has been no nightly backup since {night}. The daemon makes them while it runs."
    return None


def last_backup_in_words(admin: Admin) -> str:
    if last := upkeep.last_backup(admin.session):
        where = last.file if os.access(last.file, os.F_OK) else "since moved or deleted"
        return f"last good one {moment(last.at, admin.settings.timezone)}, {where}"
    return f"none yet; the daemon makes one each night in {admin.settings.backup_folder}"
