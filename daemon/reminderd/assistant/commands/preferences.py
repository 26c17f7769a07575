"""Showing and changing a user's settings, and where they are or will be."""

import re
from zoneinfo import ZoneInfo

from reminderd.actions.preferences import PREFERENCES, SetPreference
from reminderd.actions.travel import CancelTrips, PlanTrip
from reminderd.assistant.commands import times
from reminderd.assistant.commands.targets import NoMatch, NoTask
from reminderd.assistant.reply import Reply, do
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import trips
from reminderd.views import lists
from reminderd.when.errors import TimeError
from reminderd.when.grammar.parser import read_clock, read_clock_range
from reminderd.when.zones import find_zone


def show(actor: Actor) -> Reply:
    return Reply.page(lists.settings(actor))


def show_zone(actor: Actor) -> Reply:
    how = actor.translator.say("To change it: /timezone Tokyo. For more: /help")
    return Reply(f"{PREFERENCES['timezone'].describe(actor)}\n{how}", is_page=True)


def keep_zone(actor: Actor) -> Reply:
    """Confirms the zone that applies now, so that an old button cannot take a traveller back."""
    return change(actor, "timezone", actor.zone.key)


def change(actor: Actor, name: str, value: str) -> Reply:
    return do(SetPreference(name, value))


def change_time(actor: Actor, name: str, value: str) -> Reply:
    """Changes a setting that is a time.

    A phrase such as "agenda meeting tomorrow" is about a setting only if it gives a time.
    """
    if read_clock(value) is None and read_clock_range(value) is None and value.casefold() != "off":
        raise NoMatch("I could not read “{words}” as a time.", words=shorten(value, 60))
    return change(actor, name, value)


def travel(actor: Actor, place: str) -> Reply | None:
    return change(actor, "timezone", zone.key) if (zone := _zone_of(place)) else None


def stay(actor: Actor, place: str, day: str) -> Reply | None:
    within, zone = times.stretch(actor, day), _zone_of(place)
    return do(PlanTrip(zone, within.first_day, within.last_day)) if zone else None


def journey(actor: Actor, place: str, day: str) -> Reply | None:
    """Plans a trip, if the words give several days.

    With one day, "flying to Rome on Friday" is something to be reminded of.
    """
    within = times.stretch(actor, day)
    return stay(actor, place, day) if within.first_day < within.last_day else None


def cancel_trip(actor: Actor, place: str = "") -> Reply | None:
    """Calls off a trip. With no trip planned, the words are about a reminder."""
    if not trips.of_user(actor.session, actor.user.id):
        return None
    return do(CancelTrips(_zone_of(place) if place else None))


def _zone_of(place: str) -> ZoneInfo | None:
    """Returns a place's zone, or None for somewhere that is not on a map, as in "I'm in a meeting"."""
    place = re.sub(r"^the (?=[A-Z]|uk|us)", "", place)
    try:
        return find_zone(place)
    except TimeError:
        if re.match(r"(?:an?|the|my) |bed\b", place, re.IGNORECASE):
            return None
        raise NoTask("I know no time zone for “{place}”.", place=shorten(place, 60)) from None
