"""A clock that believes a jump only once the new time has held through days of real running.

Whatever deletes by age goes by this clock. To it, downtime is a jump like any other.
"""

from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from reminderd.store import upkeep

HOLDS_FOR = timedelta(days=3)
STEP_BACK = timedelta(hours=12)  # A larger one begins the trial again.
STEADY, ON_TRIAL, HELD_SECONDS = "steady clock", "clock on trial", "clock held seconds"


def read(session: Session, now: datetime) -> datetime:
    return upkeep.system_instant(session, STEADY) or now


def advance(session: Session, now: datetime, ran: timedelta) -> datetime:
    """Moves the steady clock on by the time that the process `ran`, and returns it.

    A trial clock starts from the wall clock, runs likewise, and is set back if the wall is behind it.
    After HOLDS_FOR the steady clock catches up with it, and a new trial starts.
    """
    steady = read(session, now - ran) + ran
    tried_to = upkeep.system_instant(session, ON_TRIAL) or now
    held = timedelta(seconds=float(upkeep.system_value(session, HELD_SECONDS) or 0)) + ran
    on_trial, held = min(tried_to + ran, now), held if tried_to - now < STEP_BACK else timedelta()
    if held >= HOLDS_FOR:
        steady, on_trial, held = min(max(steady, on_trial), now), now, timedelta()
    upkeep.set_system_value(session, STEADY, steady.isoformat())
    upkeep.set_system_value(session, ON_TRIAL, on_trial.isoformat())
    upkeep.set_system_value(session, HELD_SECONDS, str(held.total_seconds()))
    return steady
