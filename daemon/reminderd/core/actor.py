"""Who is acting, where and when. Every action reaches rows through this, so scope is checked once."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from reminderd.settings import Settings
from reminderd.store import inbox, links, occurrences, outbox, people, reminders
from reminderd.store.tables import Chat, Occurrence, Reminder, Share, Turn, User
from reminderd.store.transactions import Session
from reminderd.text.language import Refusal, Translator
from reminderd.when.grammar.results import Context, DayTimes
from reminderd.when.instants import localize
from reminderd.when.zones import country_of

LARGEST_ID = 2**31 - 1
ANY_DEPENDANT = "*"


def zone_of(user: User, settings: Settings) -> ZoneInfo:
    return ZoneInfo(user.zone) if user.zone else settings.timezone


def is_allowed(user: User, settings: Settings) -> bool:
    """Returns whether a user may use the bot in private. The database's word overrides the settings'."""
    return settings.lists(user.id) if user.allowed is None else user.allowed


def is_allowed_in(user: User, chat: Chat, settings: Settings) -> bool:
    """Returns whether a user may use their private chat. The terminal's user needs no listing."""
    return user.allowed is not False if chat.channel == people.TERMINAL else is_allowed(user, settings)


def name_of(user: User) -> str:
    return user.name or str(user.id)


def translator_of(user: User, settings: Settings) -> Translator:
    return Translator(user.language or user.app_language or "en", zone_of(user, settings), user.hours)


def context_of(user: User, settings: Settings, now: datetime) -> Context:
    times = {name: time.fromisoformat(at) for name, at in user.day_times.items()}
    zone = zone_of(user, settings)
    return Context(now, zone, DayTimes(**times), user.country or country_of(zone))


@dataclass(frozen=True)
class Actor:
    session: Session
    settings: Settings
    user: User
    chat: Chat
    now: datetime  # When the message was sent, however late it is read.
    turn: Turn | None = None  # None when the operator acts for the user.
    person: User | None = None  # Someone whom the user looks after, and whose clock applies.
    dependant: str | None = None  # Narrows what words can mean to one dependant's, or with "" to nobody's.

    @property
    def this_turn(self) -> Turn:
        """The turn, for code that runs only within one."""
        assert self.turn
        return self.turn

    @property
    def zone(self) -> ZoneInfo:
        return zone_of(self.person or self.user, self.settings)

    @property
    def zone_is_assumed(self) -> bool:
        is_from_setup = self.settings.timezone_confirmed and self.user.id == self.settings.owner
        return self.user.zone is None and not is_from_setup

    @property
    def today(self) -> date:
        return self.day_of(self.now)

    @property
    def translator(self) -> Translator:
        return replace(translator_of(self.user, self.settings), zone=self.zone, today=self.today)

    @property
    def context(self) -> Context:
        return context_of(self.person or self.user, self.settings, self.now)

    def day_of(self, instant: datetime) -> date:
        return instant.astimezone(self.zone).date()

    def start_of(self, day: date) -> datetime:
        return localize(datetime.combine(day, time()), self.zone)

    def share_of(self, reminder: Reminder) -> Share | None:
        """Returns the share through which the user sees another's reminder.

        It counts only in their private chat.
        """
        is_private = self.chat.external_id == self.user.id and reminder.user_id != self.user.id
        return links.share(self.session, reminder.id, self.user.id) if is_private else None

    def can_see(self, reminder: Reminder) -> bool:
        return reminder.chat_id == self.chat.id or self.share_of(reminder) is not None

    def has_in_scope(self, reminder: Reminder) -> bool:
        """Returns whether a reminder is of whomever the actor is narrowed to. A chore is if it names them."""
        if self.dependant in (None, ANY_DEPENDANT):
            return self.dependant is None or bool(reminder.dependant)
        if reminder.medicine_id or not self.dependant:
            return reminder.dependant == self.dependant
        return bool(re.search(rf"(?i)\b{re.escape(self.dependant)}s?\b", reminder.text))

    def about(self, reminder: Reminder) -> "Actor":
        """Returns the actor on the clock of the reminder's user, if the actor is that user's carer."""
        is_cared_for = reminder.chat_id != self.chat.id and reminder.user_id != self.user.id
        return replace(self, person=reminder.user) if is_cared_for else self

    def reminder(self, reminder_id: int) -> Reminder:
        """Returns a reminder of this chat, or one shared with the user.

        Any other is as if it did not exist.
        """
        found = reminders.get(self.session, reminder_id) if 0 < reminder_id <= LARGEST_ID else None
        if found is None or not self.can_see(found):
            raise Refusal("There is no reminder #{id} in this chat.", id=reminder_id)
        return found

    def occurrence(self, reminder: Reminder, occurrence_id: int) -> Occurrence:
        found = occurrences.get(self.session, occurrence_id) if 0 < occurrence_id <= LARGEST_ID else None
        if found is None or found.reminder_id != reminder.id:
            raise Refusal("That one is no longer on record.")
        return found

    def earlier_turn(self, turn_id: int) -> Turn:
        found = inbox.get(self.session, turn_id) if 0 < turn_id <= LARGEST_ID else None
        if found is None or found.chat_id != self.chat.id or self._is_button_older_than(found):
            raise Refusal("That message is no longer on record.")
        return found

    def _is_button_older_than(self, turn: Turn) -> bool:
        """Whether the pressed button was sent by an earlier database, where its number meant another turn."""
        pressed_on = self.turn.details.get("pressed_on") if self.turn else None
        if not pressed_on or (turn.message_id and turn.message_id < pressed_on):
            return False
        return outbox.behind_message(self.session, self.chat.id, pressed_on) is None
