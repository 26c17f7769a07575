"""Verbs that change a user's time zone, now or for the days of a trip."""

from contextlib import AbstractContextManager, nullcontext
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from reminderd.actions.checks import check_time
from reminderd.actions.intents import Duplicate, Intent
from reminderd.core import limits, zones
from reminderd.core.actor import Actor
from reminderd.core.damage import set_aside_on_error
from reminderd.store import reminders, trips
from reminderd.store.tables import Reminder, Trip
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

    def run(self, actor: Actor) -> None:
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
                trips.remove(actor.session, other)  # The new dates correct it.
        actor.user.zone = actor.zone.key  # A zone that was only assumed is now home.
        trip.wake_at = localize(datetime.combine(self.first_day, time()), actor.zone)
        trips.add(actor.session, trip)
        if trip.wake_at <= actor.now:
            advance(actor, trip)


class CancelTrips(Intent):
    """Calls off the trips to a zone, or all. From one that has begun, the user is back home."""

    zone: ZoneInfo | None = None

    def run(self, actor: Actor) -> None:
        planned = trips.of_user(actor.session, actor.user.id)
        if not (found := [trip for trip in planned if self.zone is None or trip.zone == self.zone.key]):
            raise Refusal("You have no such trip.")
        for trip in found:
            if trip.home:
                _move_routines(actor, ZoneInfo(trip.home))
            trips.remove(actor.session, trip)


def set_zone(actor: Actor, zone: ZoneInfo) -> None:
    """Changes the user's zone now. That ends a trip to somewhere else, or begins one that was about to."""
    for trip in trips.of_user(actor.session, actor.user.id):
        if trip.home and trip.zone != zone.key:
            trips.remove(actor.session, trip)
        elif not trip.home and trip.zone == zone.key and trip.wake_at - actor.now < ARRIVED_EARLY:
            advance(actor, trip)
    _move_routines(actor, zone)


def advance(actor: Actor, trip: Trip) -> None:
    """Begins a trip, or ends one that has begun. The routines move first, so this can be run again."""
    if trip.home:
        _move_routines(actor, ZoneInfo(trip.home))
        trips.remove(actor.session, trip)
        return
    home = actor.zone.key
    _move_routines(actor, ZoneInfo(trip.zone))
    for other in trips.of_user(actor.session, actor.user.id):
        if other.home:  # One trip runs into the next.
            home = other.home
            trips.remove(actor.session, other)
    trip.home, trip.wake_at = home, ends_at(trip)


def ends_at(trip: Trip) -> datetime:
    return localize(datetime.fromisoformat(trip.last_day) + timedelta(days=1), ZoneInfo(trip.zone))


def zone_changes(actor: Actor, user_id: int) -> list[tuple[datetime, ZoneInfo]]:
    """Returns when the trips ahead will change a user's zone, and to which."""
    planned = trips.of_user(actor.session, user_id)
    changes: list[tuple[datetime, ZoneInfo]] = []
    for trip in planned:
        if not trip.home:
            changes = [
                *(change for change in changes if change[0] < trip.wake_at),
                (trip.wake_at, ZoneInfo(trip.zone)),
            ]
        changes.append((ends_at(trip), ZoneInfo(planned[0].home or trip.user.zone or actor.zone.key)))
    return changes


def _move_routines(actor: Actor, zone: ZoneInfo) -> None:
    """Moves the user's routines to another zone.

    If the old zone was only assumed, one-offs set by the clock move too.
    """
    was_assumed = actor.zone_is_assumed
    following = reminders.ids_of_user(actor.session, actor.user.id, follows_user=True)
    for reminder in reminders.one_by_one(actor.session, following):
        if reminder.rule or was_assumed:
            with nullcontext() if actor.turn else _setting_aside(actor, reminder):
                zones.change_zone(actor, reminder, zone, rings_late=not was_assumed)
    actor.user.zone = zone.key


def _setting_aside(actor: Actor, reminder: Reminder) -> AbstractContextManager[None]:
    """Sets a damaged reminder aside. With no turn to take back, it would leave the rest half moved."""
    return set_aside_on_error(actor.session, actor.settings, Reminder, reminder.id, actor.now)
