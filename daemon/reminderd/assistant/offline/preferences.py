"""A user's settings, from a name and a value in words."""

import re
from datetime import time

from reminderd.actions import preferences
from reminderd.assistant.offline.targets import NoMatch, NoTask
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.core.messages import shorten
from reminderd.store import journal
from reminderd.text.language import Refusal
from reminderd.views import lists, wording
from reminderd.when.errors import TimeError
from reminderd.when.zones import find_zone


def show(actor: Actor) -> Reply:
    return Reply.page(lists.settings(actor))


def show_zone(actor: Actor) -> Reply:
    how = actor.translator.say("To change it: /timezone Tokyo. For more: /help")
    return Reply(f"{wording.setting(actor, 'zone')}\n{how}", is_page=True)


def travel(actor: Actor, place: str) -> Reply | None:
    place = re.sub(r"^the (?=[A-Z]|uk|us)", "", place)
    try:
        find_zone(place)
    except TimeError:
        if re.match(r"(?:an?|the|my) |bed\b", place, re.IGNORECASE):
            return None  # "I'm in a meeting"
        raise NoTask("I know no time zone for “{place}”.", place=shorten(place, 60)) from None
    return change(actor, "timezone", place)


def change(actor: Actor, name: str, value: str) -> Reply:
    off = value.casefold() in ("off", "no", "none")
    match name.casefold():
        case "timezone" | "zone":
            preferences.set_zone(actor, find_zone(value))
        case "language":
            preferences.set_language(actor, value)
        case "clock":
            preferences.set_hours(actor, {"12": 12, "24": 24}.get(value[:2], 0))
        case "country":
            preferences.set_country(actor, value)
        case "nag" if off or value.casefold() in ("on", "yes"):
            preferences.set_always_nag(actor, not off)
        case "agenda":
            preferences.set_agenda(actor, None if off else _clock(value))
        case "quiet":
            start, _, end = re.sub(r"–| to | until ", "-", value).partition("-")
            preferences.set_quiet_hours(actor, None if off else _night(start, end))
        case part if part in preferences.DAY_PARTS:
            preferences.set_day_time(actor, part, _clock(value, late=part not in ("morning", "day")))
        case _:
            raise Refusal("I do not know that setting or value. /settings shows examples.")
    actor.session.flush()
    if journal.changes(actor.session, actor.message.id):
        return Reply()
    return Reply(actor.translator.say("That is how it is already set."))


def _night(start: str, end: str) -> tuple[time, time]:
    """In "10 to 7", the 10 is in the evening."""
    return _clock(start, late=_clock(start) > _clock(end)), _clock(end)


def _clock(words: str, late: bool = False) -> time:
    """With `late`, a bare 7 is in the evening."""
    found = re.fullmatch(r"([01]?\d|2[0-3])(?:[:.]([0-5]\d))? ?(am|pm)?", words.strip().casefold(), re.ASCII)
    if found is None or (found[3] and not 1 <= int(found[1]) <= 12):
        raise NoMatch("I could not read “{words}” as a time.", words=shorten(words, 60))
    hour = int(found[1])
    if found[3] or (late and hour < 12 and not found[1].startswith("0")):
        hour = hour % 12 + (0 if found[3] == "am" else 12)
    return time(hour, int(found[2] or 0))
