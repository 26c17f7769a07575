"""A clock that believes a jump only once the new time has held through days of real running.

Whatever deletes by age goes by this clock. To it, downtime is a jump like any other.
"""

from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from reminderd.store import upkeep

HOLDS_FOR = timedelta(days=3)
STEADY, ON_TRIAL, HELD_SECONDS = "steady clock", "clock on trial", "clock held seconds"


def read(session: Session, now: datetime) -> datetime:
    return upkeep.system_instant(session, STEADY) or now


def advance(session: Session, now: datetime, ran: timedelta) -> datetime:
    """Counts some real running, and returns the steady time.

    A second clock is set by the wall, and then also runs on by itself. If the wall is not behind it
    for HOLDS_FOR, it is believed, and the next trial begins.
    """
    steady = read(session, now - ran) + ran
    on_trial = min((upkeep.system_instant(session, ON_TRIAL) or now) + ran, now)
    held = timedelta(seconds=float(upkeep.system_value(session, HELD_SECONDS) or 0)) + ran
    if held >= HOLDS_FOR:
        steady, on_trial, held = min(max(steady, on_trial), now), now, timedelta()
    upkeep.set_system_value(session, STEADY, steady.isoformat())
    upkeep.set_system_value(session, ON_TRIAL, on_trial.isoformat())
    upkeep.set_system_value(session, HELD_SECONDS, str(held.total_seconds()))
    return steady
