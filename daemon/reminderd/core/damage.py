"""Setting aside a row that cannot be handled, so that it stops nothing else."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from reminderd.core import alerts
from reminderd.settings import Settings
from reminderd.store import inbox, outbox, reminders, trips
from reminderd.store.tables import Outgoing, Reminder, Trip, Turn
from reminderd.store.transactions import DatabaseError, Session, all_or_nothing

log = logging.getLogger(__name__)


@contextmanager
def set_aside_on_error(
    session: Session,
    settings: Settings,
    table: type[Reminder | Outgoing | Turn | Trip],
    row_id: int,
    now: datetime,
) -> Iterator[None]:
    """Takes back a failed block's changes, sets its row aside and tells the owner."""
    try:
        with all_or_nothing(session):
            yield
    except DatabaseError:
        raise  # That is no fault of the row's.
    except Exception as error:
        log.error("row_set_aside table=%s id=%s error=%s", table.__tablename__, row_id, type(error).__name__)
        if table is Turn:
            inbox.set_aside(session, row_id, now)
            text = f"Message {row_id} in the inbox cannot be read and was set aside."
        elif table is Trip:
            trips.discard(session, row_id)
            text = f"Trip {row_id} cannot be read and was dropped, so its user's time zone has not changed."
        elif reminder_id := row_id if table is Reminder else outbox.discard(session, row_id):
            problem = f"unreadable: {type(error).__name__}: {str(error)[:200]}"
            reminders.set_aside(session, reminder_id, problem)
            advice = f"See `reminderd jobs show {reminder_id}`."
            text = f"Reminder {reminder_id} cannot be read and was set aside. {advice}"
        else:
            text = "A reply could not be read from the database, so it was not sent."
            # Once a day, since the alert itself may be the next row to fail.
            alerts.open_incident(session, settings, "outbox", text, f"{now:%F}")
            return
        alerts.tell_owner(session, settings, text)
