"""Plans as versions, doses with serials, and events in the journal.

The journal's entries give each reminder its earlier versions, so that old Undo buttons still work.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from json import loads
from types import SimpleNamespace
from typing import Any

import sqlalchemy as sa
from alembic import op

from reminderd.transfer import format_2
from reminderd.transfer.format_2 import amount_in, version_of

revision = "0008"
down_revision = "0007"

Json = dict[str, Any]
JSON = sa.JSON(none_as_null=True)
DAMAGE = (ValueError, TypeError, LookupError, AttributeError)  # Firing sets such a row aside, as before.
PAGE = 500

RENAMED = {
    "plan": "stages",
    "exceptions": "omitted",
    "counted": "before",
    "made_up": "added",
    "skips": "overrides",
    "paused_by": "stopped_by",
}
OLD_JSON = ("plan", "exceptions", "made_up", "skips", "amounts")
OLD_PLAIN = ("id", "text", "anchor", "timezone", "rule", "follows_user", "counted", "paused_by")
OLD_TIMES = ("created_at", "fired_through", "paused_until")
# What format 1 did not have yet.
NOTHING = {"plan": None, "made_up": [], "skips": [], "amounts": []}
# The first of these whose columns an entry changes gives its event, and why the version was made.
TOLD_BY = [
    ({"paused_by", "paused_until"}, "paused", "pause"),
    ({"timezone"}, "moved", "zone"),
    ({"anchor"}, "moved", "times"),
    ({"made_up"}, "repeat changed", "make_up"),
    ({"rule", "plan"}, "repeat changed", "end"),
    ({"text"}, "reworded", "amount"),
    ({"amounts"}, "amount changed", "amount"),
    ({"skips"}, "skips changed", "skip"),
    ({"nag_seconds"}, "nags changed", None),
    ({"warnings"}, "warnings changed", None),
    ({"medicine_id"}, "medicine changed", None),
    ({"follows_user", "origin"}, "changed", "zone"),
]


def table(name: str, plain: str, json: str = "", times: str = "") -> sa.TableClause:
    """Names some of a table's columns, as they are at this revision."""
    typed = [(plain, None), (json, JSON), (times, sa.DateTime())]
    return sa.table(name, *(sa.column(column, kind) for names, kind in typed for column in names.split()))


reminders = table("reminders", "id amount come why stopped_by", "omitted overrides ahead", "made_at")
occurrences = table("occurrences", "id reminder_id serial", times="due_at")
old_versions = table("old_versions", "reminder_id", "fields", "replaced_at")
journal = table("journal", "id table_name row_id reminder_id", "before after event", "at")


def upgrade() -> None:
    connection = op.get_bind()
    _add_columns()
    _add_events(connection)
    for old, entries, rows in _reminders(connection):
        with suppress(*DAMAGE):
            _bring_across(connection, old, entries, rows)
    op.execute("UPDATE reminders SET stopped_by = NULL WHERE stopped_by = 'user'")
    for name in ("amounts", "paused_until"):  # Alembic would copy the whole table on SQLite.
        op.execute(f"ALTER TABLE reminders DROP COLUMN {name}")


def _add_columns() -> None:
    for old, new in RENAMED.items():
        op.execute(f'ALTER TABLE reminders RENAME COLUMN "{old}" TO "{new}"')
    for name, kind, default in (
        ("before_course", sa.Integer(), "0"),
        ("made_at", sa.DateTime(), "1970-01-01 00:00:00.000000"),
        ("why", sa.Text(), "set"),
        ("come", sa.Integer(), "0"),
        ("ahead", sa.JSON(), "[]"),
    ):
        op.add_column("reminders", sa.Column(name, kind, nullable=False, server_default=default))
    op.add_column("reminders", sa.Column("amount", sa.Text(), nullable=True))
    op.add_column("occurrences", sa.Column("serial", sa.Integer(), nullable=True))
    op.add_column("journal", sa.Column("event", sa.JSON(), nullable=True))
    op.create_table(
        "old_versions",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "reminder_id", sa.Integer(), sa.ForeignKey("reminders.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("replaced_at", sa.DateTime(), nullable=False),
        sa.Column("fields", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("old_versions_by_reminder", "old_versions", ["reminder_id"])


def _reminders(connection: sa.Connection) -> Iterator[tuple[Json, list[Any], list[Any]]]:
    """Yields each reminder's old fields as the journal has them, its entries, and its rows that lie ahead.

    One that was removed is among them, since Undo can put it back.
    """
    columns = [f'"{RENAMED.get(name, name)}" AS "{name}"' for name in OLD_PLAIN]
    columns += [f'CAST("{RENAMED.get(name, name)}" AS TEXT) AS "{name}"' for name in (*OLD_JSON, *OLD_TIMES)]
    page = sa.text(f"SELECT {', '.join(columns)} FROM reminders WHERE id > :last ORDER BY id LIMIT {PAGE}")
    entries = defaultdict(list)
    for entry in connection.execute(
        sa.select(journal).where(journal.c.reminder_id.is_not(None)).order_by(journal.c.id)
    ):
        entries[entry.reminder_id].append(entry)
    last = 0
    while found := connection.execute(page, {"last": last}).mappings().all():
        last = found[-1]["id"]
        for row in found:
            own = entries.pop(row["id"], [])
            with suppress(*DAMAGE):
                old = dict(row) | {name: loads(row[name] or "null") for name in OLD_JSON}
                old |= {name: row[name] and _utc(row[name]).isoformat() for name in OLD_TIMES}
                query = sa.select(occurrences.c.id, occurrences.c.due_at).filter_by(reminder_id=row["id"])
                query = query.where(occurrences.c.due_at > _utc(row["fired_through"]).replace(tzinfo=None))
                rows = connection.execute(query).all() if old["exceptions"] else []
                yield old, own, [SimpleNamespace(id=key, due_at=_utc(at), serial=None) for key, at in rows]
    for own in entries.values():
        yield {}, own, []


def _bring_across(connection: sa.Connection, old: Json, entries: list[Any], rows: list[Any]) -> None:
    answered = {
        side["due_at"]
        for entry in entries
        for side in _sides(entry)
        if entry.table_name == "occurrences" and "due_at" in side
    }
    answered |= {row.due_at.isoformat() for row in rows}
    stamp = _follow_in_journal(connection, old, entries, answered)
    if not old:
        return
    new = SimpleNamespace(**_version(old, ()) | stamp, fired_through=_utc(old["fired_through"]))
    new.made_at = _utc(new.made_at)
    format_2.number_doses(new, rows)
    values = {name: getattr(new, name) for name in ("amount", "come", "why", "omitted", "overrides", "ahead")}
    connection.execute(
        sa.update(reminders)
        .filter_by(id=old["id"])
        .values(values | {"made_at": new.made_at.replace(tzinfo=None)})
    )
    for row in rows:
        connection.execute(sa.update(occurrences).filter_by(id=row.id).values(serial=row.serial))
    version = version_of(new)
    for entry in (entry for entry in entries if entry.table_name == "occurrences" and entry.after is None):
        if (due := _utc(entry.before["due_at"])) > new.fired_through:  # Undo would put this row back.
            before = entry.before | {"serial": version.serial_at(due)}
            connection.execute(sa.update(journal).filter_by(id=entry.id).values(before=before))


def _follow_in_journal(connection: sa.Connection, old: Json, entries: list[Any], answered: set[str]) -> Json:
    """Rewrites a reminder's entries and keeps the versions they replaced. Returns the present one's stamp."""
    steps, state = [], old
    for entry in reversed([entry for entry in entries if entry.table_name == "reminders"]):
        earlier = NOTHING | state | (entry.before or {})
        steps.append((entry, earlier, state))
        state = earlier
    stamp = {"made_at": state.get("created_at"), "why": "set"}
    for entry, earlier, later in reversed(steps):
        before = _version(earlier, answered) | stamp if entry.before else None
        after = _version(later, answered) | stamp if entry.after else None
        if before and after and before != after:
            why = next((why for names, _, why in TOLD_BY if why and names & entry.after.keys()), "times")
            stamp = {"made_at": _utc(entry.at).isoformat(), "why": why}
            after |= stamp
            if old and not (why == "times" and "X-FROM" in (later["rule"] or "")):
                connection.execute(
                    sa.insert(old_versions).values(reminder_id=old["id"], fields=before, replaced_at=entry.at)
                )
        sides = {"before": _side(entry.before, before, after), "after": _side(entry.after, after, before)}
        connection.execute(sa.update(journal).filter_by(id=entry.id).values(sides))
    return stamp


def _version(old: Json, answered: Any) -> Json:
    """Returns the new columns of a plan. The times in `answered` have rows, and are no longer omitted."""
    pause = format_2.pause_of(
        old["paused_by"], old["paused_until"] and _utc(old["paused_until"]), old["timezone"]
    )
    return {
        **{name: old[name] for name in ("anchor", "timezone", "rule")},
        "stages": old["plan"],
        "omitted": [at for at in old["exceptions"] if at not in answered],
        "follows_user": bool(old["follows_user"]),
        "amount": amount_in(old["text"]),
        "overrides": format_2.overrides_of(old["amounts"], old["skips"]) + pause,
        "before": old["counted"],
        "before_course": 0,
        "added": old["made_up"],
    }


def _side(fields: Json | None, version: Json | None, other: Json | None) -> Json | None:
    """Returns one side of an entry in the new columns."""
    if fields is None or version is None:
        return None
    gone = {*RENAMED, "amounts", "paused_until", *(["fired_through"] if other else [])}
    kept = {name: value for name, value in fields.items() if name not in gone}
    if other is None:
        through = SimpleNamespace(**version, fired_through=_utc(fields["fired_through"]))
        format_2.number_doses(through, [])
        kept["come"] = through.come
    return kept | {name: value for name, value in version.items() if other is None or other[name] != value}


def _add_events(connection: sa.Connection) -> None:
    """Gives each entry the event that its columns tell of."""
    for entry in connection.execute(sa.select(journal)).all():
        with suppress(*DAMAGE):
            if event := _event(entry, (entry.before or {}) | (entry.after or {})):
                connection.execute(sa.update(journal).filter_by(id=entry.id).values(event=event))


def _event(entry: Any, fields: Json) -> Json | None:
    key, about = entry.row_id, {"type": "ReminderEvent", "reminder_id": entry.reminder_id}
    match entry.table_name:
        case "reminders" if entry.after is None:
            return about | {"what": "removed", "removed": [fields["text"], fields["chat_id"]]}
        case "reminders":
            what = _to_reminder(entry)
            old_zone = (entry.before or {}).get("timezone")
            return what and about | {
                "what": what,
                "old_zone": old_zone,
                "has_new_end": what == "repeat changed",
            }
        case "occurrences":
            return (what := _to_occurrence(entry)) and about | {"what": what, "occurrence_id": key}
        case "shares":
            return about | {"what": "sharing changed", "link_id": fields.get("link_id")}
        case "users":
            return {"type": "SettingChanged", "column": next(iter(fields))}
        case "notes":
            return {"type": "NoteChanged", "note_id": key, "path": fields.get("path", "")}
        case "trips":
            return {"type": "TripChanged", "trip_id": key, "zone": fields.get("zone", "")}
        case "links":
            pair = {name: fields.get(name, 0) for name in ("person_id", "carer_id")}
            return {"type": "LinkChanged", "link_id": key} | pair
        case "invitations":
            return {"type": "InvitationChanged", "invitation_id": key}
        case "chats" | "holds":
            return {"type": "HoldChanged"}
    return None


def _to_reminder(entry: Any) -> str | None:
    if entry.before is None:
        return "set"
    if "cancelled_at" in entry.after:
        return "cancelled" if entry.after["cancelled_at"] else "restored"
    if entry.after.get("paused_by", True) is None:
        return "resumed"
    return next((what for names, what, _ in TOLD_BY if names & entry.after.keys()), None)


def _to_occurrence(entry: Any) -> str | None:
    before, after = entry.before or {}, entry.after or {}
    if after.get("answered_at"):
        return {"done": "marked done", "skipped": "skipped"}.get(after.get("state"), "snoozed")
    if before.get("answered_at"):
        return "reopened"
    return "corrected" if entry.before and after.keys() & {"taken_at", "taken_amount"} else None


def _sides(entry: Any) -> list[Json]:
    return [side for side in (entry.before, entry.after) if side]


def _utc(moment: str | datetime) -> datetime:
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
