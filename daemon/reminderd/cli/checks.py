"""What `status` and `doctor` both find out about the daemon and the backups."""

import os
from datetime import date, timedelta

from reminderd.cli.admin import Admin
from reminderd.cli.output import moment
from reminderd.store import backups, people, reminders, upkeep
from reminderd.store.database import CREATED
from reminderd.text.language import Refusal
from reminderd.when.instants import GRACE

BACKUP_LASTS = timedelta(days=2)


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
