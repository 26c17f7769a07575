"""What a user keeps beside reminders: settings, trips and notes, and exports, secrets and erasing."""

import re
from zoneinfo import ZoneInfo

from reminderd.actions import notes
from reminderd.actions.accounts import WithdrawCredential
from reminderd.actions.preferences import SetPreference
from reminderd.actions.travel import CancelTrips, PlanTrip
from reminderd.core.actor import Actor
from reminderd.core.messages import SECRET_PLACE, Button, shorten
from reminderd.dialogue.reply import NoMatch, NoTask, Reply, do
from reminderd.readers.english.frames import Frame
from reminderd.readers.handlers import times
from reminderd.readers.handlers.registry import handles
from reminderd.store import people, trips
from reminderd.store.notes import in_chat
from reminderd.store.tables import CredentialKind, Note
from reminderd.text.language import Refusal
from reminderd.transfer import spreadsheet_export
from reminderd.transfer.export import export_user, log_damage, scope_of
from reminderd.views import lists
from reminderd.when.errors import TimeError
from reminderd.when.zones import find_zone


@handles("other")
def change_setting(actor: Actor, frame: Frame) -> Reply:
    return do(SetPreference(frame.name, frame.text or frame.how))


@handles("other")
def change_zone(actor: Actor, frame: Frame) -> Reply | None:
    return do(SetPreference("timezone", zone.key)) if (zone := _zone_of(frame.name)) else None


@handles("other")
def plan_trip(actor: Actor, frame: Frame) -> Reply | None:
    """Plans a stay in another zone. But "flying to Rome on Friday", with one day, is a task."""
    period = times.period(actor, frame.day)
    zone = None if frame.how == "if_long" and period.first_day >= period.last_day else _zone_of(frame.name)
    return do(PlanTrip(zone, period.first_day, period.last_day)) if zone else None


@handles("other")
def cancel_trip(actor: Actor, frame: Frame) -> Reply | None:
    """Calls off a trip. With no trip planned, the words are about a reminder."""
    if not trips.of_user(actor.session, actor.user.id):
        return None
    return do(CancelTrips(_zone_of(frame.name) if frame.name else None))


@handles("show")
def show_note(actor: Actor, frame: Frame) -> Reply:
    """Shows a note or, with no name, all their titles. "The list" is the only one."""
    if not frame.name and not (frame.how == "only" and len(in_chat(actor.session, actor.chat.id)) == 1):
        return Reply.page(lists.note_titles(actor))
    note = _note_called(actor, frame.name)
    text = note.text.strip() or actor.translator.say("(empty)")
    return Reply(f"📝 {notes.title_of(note.path)}\n{text}", is_page=True)


@handles("other")
def add_lines(actor: Actor, frame: Frame) -> Reply:
    path = notes.path_for(frame.name) if frame.name else _note_called(actor, "").path
    return do(*(notes.AddLine(path, item) for item in _items(frame.text)))


@handles("other")
def remove_lines(actor: Actor, frame: Frame) -> Reply:
    return do(*(notes.RemoveLine(_note_called(actor, frame.name).path, item) for item in _items(frame.text)))


@handles("other")
def delete_note(actor: Actor, frame: Frame) -> Reply:
    return do(notes.DeleteNote(_note_called(actor, frame.name).path))


@handles("other")
def export(actor: Actor, frame: Frame) -> Reply:
    say, scope = actor.translator.say, scope_of(actor.user, actor.chat)
    if frame.how == "calendar":
        from reminderd.transfer import calendar_export  # icalendar is slow to import.

        chunks = calendar_export.export_calendar(actor.session, actor.now, log_damage, **scope)
        return Reply(b"".join(chunks).decode(), file_name="reminders.ics", is_page=True)
    if frame.how == "csv":
        rows = spreadsheet_export.export_spreadsheet(actor.session, actor.now, log_damage, **scope)
        return Reply("".join(rows), file_name="reminders.csv", is_page=True)
    if not (lines := [line.rstrip("\n") for line in export_user(actor.session, actor.user, actor.chat)]):
        raise Refusal("There is nothing to export.")
    others = [
        Button(say("As a calendar"), "/export calendar"),
        Button(say("As a spreadsheet"), "/export csv"),
    ]
    return Reply("\n".join([*lines, ""]), [others], file_name="reminders.jsonl", is_page=True)


@handles("other")
def explain_import(actor: Actor, frame: Frame) -> Reply:
    words = actor.translator.say(
        "Send me a calendar (.ics), a spreadsheet (.csv) with columns such as Task and When, "
        "a zip file of those, or the file that /export gave you."
    )
    return Reply(words, is_page=True)


@handles("other")
def forget(actor: Actor, frame: Frame) -> Reply:
    """Asks whether to erase all of the user's data."""
    say = actor.translator.say
    warning = say(
        "This deletes all your reminders, notes, settings and history, in every chat. "
        "It cannot be undone; /export gives you a copy first."
    )
    confirm = Button(say("Delete all my data"), f"/forget {actor.this_turn.id}")
    return Reply(warning, [[confirm], [Button(say("Keep it"), "/list")]], is_page=True)


@handles("other")
def give_token(actor: Actor, frame: Frame) -> Reply:
    if frame.how == "off":
        return _ending(actor.translator.say("No token of yours works now."), CredentialKind.TOKEN)
    text = actor.translator.say(
        "Your token:\n{secret}\n\n"
        "With it, a script or a shortcut can write to me as you. It posts {body} to {address} "
        "with the header “{header}” and the token, and I answer here.\n\n"
        "Keep it secret. /token replaces it, and /token off ends it.",
        secret=SECRET_PLACE,
        body='{"text": "laundry in 1 hour"}',
        address=f"{_address(actor)}/say",
        header="Authorization: Bearer",
    )
    return _ending(text, CredentialKind.TOKEN, is_replaced=True)


@handles("other")
def give_calendar(actor: Actor, frame: Frame) -> Reply:
    if frame.how == "off":
        return _ending(actor.translator.say("No calendar address of yours works now."), CredentialKind.FEED)
    text = actor.translator.say(
        "Subscribe to this address in your calendar app:\n{address}\n\n"
        "Anyone who has it can read your reminders. /calendar replaces it, and /calendar off ends it.",
        address=f"{_address(actor)}/calendar/{SECRET_PLACE}.ics",
    )
    return _ending(text, CredentialKind.FEED, is_replaced=True)


@handles("other")
def give_pages(actor: Actor, frame: Frame) -> Reply:
    if frame.how == "off":
        ended = _ending(actor.translator.say("Every browser is signed out."), CredentialKind.SIGN_IN)
        return ended.starting_with(WithdrawCredential(CredentialKind.BROWSER))
    text = actor.translator.say(
        "Open this to see your day, your medicines and your record:\n{address}\n\n"
        "It works once, for ten minutes. Do not pass it on. /app off signs every browser out.",
        address=f"{_address(actor, people.CHANNELS)}/app/enter/{SECRET_PLACE}",
    )
    return _ending(text, CredentialKind.SIGN_IN, is_replaced=True)


def _ending(text: str, kind: CredentialKind, is_replaced: bool = False) -> Reply:
    """Returns a reply that ends the user's secret of a kind, and may give a new one."""
    return Reply(
        text, intents=[WithdrawCredential(kind)], credential=kind if is_replaced else None, is_page=True
    )


def _address(actor: Actor, channels: tuple[str, ...] = (people.TELEGRAM,)) -> str:
    if actor.chat.is_group or actor.chat.channel not in channels:
        raise Refusal("That is a secret, so ask me for it in a private chat in Telegram.")
    if not actor.settings.http:
        raise Refusal("That needs HTTP, which is off. Whoever runs this bot can set REMINDERD_HTTP.")
    if not (address := actor.settings.http_url):
        raise Refusal("I have no address to link to. Whoever runs this bot can set REMINDERD_PUBLIC_URL.")
    return address


def _zone_of(place: str) -> ZoneInfo | None:
    """Returns a place's zone, or None for somewhere that is not on a map, as in "I'm in a meeting"."""
    place = re.sub(r"^the (?=[A-Z]|uk|us)", "", place)
    try:
        return find_zone(place)
    except TimeError:
        if re.match(r"(?:an?|the|my) |bed\b", place, re.IGNORECASE):
            return None
        raise NoTask("I know no time zone for “{place}”.", place=shorten(place, 60)) from None


def _note_called(actor: Actor, name: str) -> Note:
    """Returns the note with a name or, with none, the chat's only note."""
    found = in_chat(actor.session, actor.chat.id)
    if not name and len(found) != 1:
        raise NoTask("Please name the list, like: add milk to my shopping list")
    for note in found:
        if name in ("", f"#{note.id}") or note.path == notes.path_for(name):
            return note
    raise NoMatch("There is no note called {name}.", name=name)


def _items(line: str) -> list[str]:
    """Splits a line into items at its commas. Without one, "salt and pepper" is one thing."""
    return re.split(r", (?:and )?| and (?!.*, )", line) if ", " in line else [line]
