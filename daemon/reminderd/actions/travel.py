"""Verbs that change a user's time zone, now or for the days of a trip."""

from contextlib import nullcontext
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from reminderd.core import events, limits, planning
from reminderd.core.actor import Actor
from reminderd.core.checks import check_time
from reminderd.core.damage import set_aside_on_error
from reminderd.core.intents import Duplicate, Intent
from reminderd.plans.changes import NewZone
from reminderd.store import reminders, trips
from reminderd.store.tables import Reminder, Trip
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal
from reminderd.when.instants import localize

ARRIVED_EARLY = timedelta(days=2)


class PlanTrip(Intent):
    """Stores a stay in another zone.

    The zone changes as the first day begins at home, and back once the last day has ended there.
    """

    zone: ZoneInfo
    first_day: date
    last_day: date

    def run(self, actor: Actor) -> list[Intent]:
        first, last = self.first_day.isoformat(), self.last_day.isoformat()
        if last < first:
            raise Refusal("That trip would end before it begins.")
        trip = Trip(user=actor.user, chat=actor.chat, zone=self.zone.key, first_day=first, last_day=last)
        check_time(actor, ends_at(trip))
        others = trips.of_user(actor.session, actor.user.id)
        if len(others) >= limits.TRIPS:
            raise Refusal("You can have up to {n} trips ahead.", n=limits.TRIPS)
        for other in others:
            if (other.zone, other.first_day, other.last_day) == (trip.zone, first, last):
                raise Duplicate("That trip is already set.")
            if not other.home and other.first_day < last and first < other.last_day:
                _remove(actor, other)  # The new dates correct it.
        _put_user_in(actor, actor.zone.key)  # A zone that was only assumed is now home.
        trip.wake_at = actor.start_of(self.first_day)
        trips.add(actor.session, trip)
        _emit(actor, trip)
        if trip.wake_at > actor.now:
            return []
        advance(actor, trip)
        return moves_to(actor, self.zone, was_assumed=False)


class CancelTrips(Intent):
    """Calls off the trips to a zone, or all. From one that has begun, the user is back home."""

    zone: ZoneInfo | None = None

    def run(self, actor: Actor) -> list[Intent]:
        planned = trips.of_user(actor.session, actor.user.id)
        if not (found := [trip for trip in planned if self.zone is None or trip.zone == self.zone.key]):
            raise Refusal("You have no such trip.")
        has_begun = any(trip.home for trip in found)
        for trip in found:
            if trip.home:
                _put_user_in(actor, trip.home)
            _remove(actor, trip)
        return moves_to(actor, actor.zone, was_assumed=False) if has_begun else []


class MoveToZone(Intent):
    """Puts one reminder that follows its user on another zone's clock."""

    reminder_id: int
    zone: ZoneInfo
    was_assumed: bool

    def run(self, actor: Actor) -> None:
        # With no turn to take back, one damaged reminder would leave the rest half moved.
        guard = set_aside_on_error(actor.session, actor.settings, Reminder, self.reminder_id, actor.now)
        with nullcontext() if actor.turn else guard:
            if reminder := reminders.get(actor.session, self.reminder_id):
                planning.change(actor, reminder, NewZone(self.zone, was_assumed=self.was_assumed))


def moves_to(actor: Actor, zone: ZoneInfo, *, was_assumed: bool) -> list[Intent]:
    """Returns the intents that move the user's routines to a zone.

    If the old zone was only assumed, one-offs set by the clock move too.
    """
    ids = reminders.ids_to_move(actor.session, actor.user.id, zone.key, with_one_offs=was_assumed)
    return [MoveToZone(reminder_id, zone, was_assumed) for reminder_id in ids]


def set_zone(actor: Actor, zone: ZoneInfo) -> list[Intent]:
    """Changes the user's zone now, and returns the intents that bring their routines along.

    That ends a trip to somewhere else, or begins one that was about to.
    """
    was_assumed = actor.zone_is_assumed
    for trip in trips.of_user(actor.session, actor.user.id):
        if trip.home and trip.zone != zone.key:
            _remove(actor, trip)
        elif not trip.home and trip.zone == zone.key and trip.wake_at - actor.now < ARRIVED_EARLY:
            advance(actor, trip)
    moves = moves_to(actor, zone, was_assumed=was_assumed)
    _put_user_in(actor, zone.key)
    return moves


def advance(actor: Actor, trip: Trip) -> None:
    """Begins a trip, or ends one that has begun. The caller moves the routines."""
    if trip.home:
        _put_user_in(actor, trip.home)
        _remove(actor, trip)
        return
    home = actor.zone.key
    _put_user_in(actor, trip.zone)
    for other in trips.of_user(actor.session, actor.user.id):
        if other.home:  # One trip runs into the next.
            home = other.home
            _remove(actor, other)
    trip.home, trip.wake_at = home, ends_at(trip)
    _emit(actor, trip)


def ends_at(trip: Trip) -> datetime:
    return localize(datetime.fromisoformat(trip.last_day) + timedelta(days=1), ZoneInfo(trip.zone))


def zone_changes(actor: Actor, user_id: int) -> list[tuple[datetime, ZoneInfo]]:
    """Returns when the trips ahead will change a user's zone, and to which."""
    return changes_ahead(actor.session, user_id, actor.zone.key)


def changes_ahead(session: Session, user_id: int, usual_zone: str) -> list[tuple[datetime, ZoneInfo]]:
    """Does the same with no actor. `usual_zone` is the home of a user who has set none."""
    planned = trips.of_user(session, user_id)
    changes: list[tuple[datetime, ZoneInfo]] = []
    for trip in planned:
        if not trip.home:
            changes = [
                *(change for change in changes if change[0] < trip.wake_at),
                (trip.wake_at, ZoneInfo(trip.zone)),
            ]
        changes.append((ends_at(trip), ZoneInfo(planned[0].home or trip.user.zone or usual_zone)))
    return changes


def _put_user_in(actor: Actor, zone: str) -> None:
    if actor.user.zone != zone:
        actor.user.zone = zone
        events.emit_about(actor.session, actor.user, events.SettingChanged("zone"))


def _remove(actor: Actor, trip: Trip) -> None:
    _emit(actor, trip)
    trips.remove(actor.session, trip)


def _emit(actor: Actor, trip: Trip) -> None:
    events.emit_about(actor.session, trip, events.TripChanged(trip.id, trip.zone))
