"""Who may use the bot, and which chats it can reach."""

import logging
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from reminderd.core import alerts, events, series
from reminderd.core.actor import Actor, name_of, translator_of
from reminderd.core.events import Happened
from reminderd.core.intents import Intent, Result
from reminderd.core.messages import Message
from reminderd.settings import Settings
from reminderd.store import credentials, erasing, links, outbox, people, reminders, watches
from reminderd.store.tables import (
    Chat,
    Credential,
    CredentialKind,
    Link,
    OutboxKind,
    ReminderStatus,
    StoppedBy,
    User,
)
from reminderd.store.transactions import Session, one_batch
from reminderd.text.language import Refusal, Translator

log = logging.getLogger(__name__)

FIRST_PROBE = timedelta(minutes=5)
MOST_NAMED = 20


class Forget(Intent):
    """Deletes all that the user has stored. It cannot be undone."""

    cleared_to: int = 0  # As `erasing.erase_some_history` gives it.

    def run(self, actor: Actor) -> Result:
        if (cleared_to := erasing.erase_some_history(actor.session, actor.user, self.cleared_to)) is not None:
            return [Forget(cleared_to)]  # For the next page.
        words = actor.translator.say(
            "All your data has been deleted. The nightly backups keep a copy for about a week more, "
            "and one that the owner has made lasts until they delete it."
        )
        tell_links_end(actor.session, actor.settings, actor.user)
        erasing.erase_user(
            actor.session,
            actor.user,
            actor.now,
            cleared_to=self.cleared_to,
            except_turn_id=actor.this_turn.id,
        )
        return words


class WithdrawCredential(Intent):
    """Ends the user's secret of one kind. It is outside the journal, so Undo cannot revive it."""

    kind: CredentialKind

    def run(self, actor: Actor) -> None:
        credentials.withdraw(actor.session, actor.user.id, self.kind)


class ConfirmAccess(Intent):
    """Gives back the links and secrets that open the user's data, which a restore has suspended."""

    def run(self, actor: Actor) -> str:
        waiting = suspended_access(actor)
        if not waiting:
            raise Refusal("That question is no longer open.")
        for row in waiting:
            row.suspended = False
            if isinstance(row, Link):
                events.emit_about(actor.session, row, events.LinkChanged.of(row))
        return actor.translator.say("Confirmed.")


def suspended_access(actor: Actor) -> list[Link | Credential]:
    """Returns what waits for the user's word. It is shown only in their private chat."""
    if actor.chat.external_id != actor.user.id:
        return []
    linked = links.of_user(actor.session, actor.user.id)
    own = [link for link in linked if link.suspended and link.person_id == actor.user.id]
    return [*own, *credentials.suspended(actor.session, actor.user.id, actor.now)]


def tell_links_end(session: Session, settings: Settings, user: User) -> None:
    """Tells all who are linked with a user about to be erased, so that no carer counts on alerts."""
    for link in links.of_user(session, user.id):
        other = links.other_than(link, user)
        words = link_ended(translator_of(other, settings), name_of(user))
        chat = people.ensure_chat(session, people.TELEGRAM, other.id)
        outbox.queue(session, chat.id, OutboxKind.SAY, payload={"message": Message(words).to_json()})


def link_ended(translator: Translator, name: str) -> str:
    return translator.say(
        "Your link with {name} has ended. Nothing more is shared, and nobody is alerted.", name=name
    )


def allow(session: Session, user_id: int, now: datetime) -> None:
    """Lets a user in, and resumes what a revocation paused."""
    resume_revoked(session, let_in(session, user_id), now)


def let_in(session: Session, user_id: int) -> Sequence[int]:
    """Gives a user the right to use the bot, and returns the ids of the reminders to be resumed."""
    people.ensure_user(session, user_id).allowed = True
    watches.wake_carer(session, user_id)
    return [each.id for each in reminders.of_user(session, user_id) if each.stopped_by == StoppedBy.REVOKED]


def resume_revoked(session: Session, reminder_ids: Iterable[int], now: datetime) -> int:
    """Returns how many now ring again. One that its user had paused stays so."""
    resumed = 0
    for reminder in filter(None, (reminders.get(session, key) for key in reminder_ids)):
        series.carry_on(session, reminder, now)
        if not reminder.is_paused:
            events.emit(session, reminder, Happened.RESUMED)
            resumed += 1
    return resumed


def revoke(session: Session, user_id: int, now: datetime) -> None:
    """Shuts a user out, and pauses their reminders."""
    pause_revoked(session, shut_out(session, user_id), now)


def shut_out(session: Session, user_id: int) -> Sequence[int]:
    """Takes away a user's right to use the bot, and returns the ids of the reminders to be paused."""
    people.ensure_user(session, user_id).allowed = False
    credentials.withdraw(session, user_id, *CredentialKind)
    watches.wake_carer(session, user_id)
    # One that would wake by itself, at a date or when the chat is back, must not.
    own = reminders.of_user(session, user_id)
    return [each.id for each in own if not each.is_paused or each.stopped_by or each.wake_at]


def pause_revoked(session: Session, reminder_ids: Iterable[int], now: datetime) -> None:
    for reminder in filter(None, (reminders.get(session, key) for key in reminder_ids)):
        if not reminder.is_paused:
            events.emit(session, reminder, Happened.PAUSED)
        series.stop(session, [reminder], StoppedBy.REVOKED, now)


def set_fallback(session: Session, user_id: int, url: str | None) -> None:
    """Sets or removes a user's Apprise URL. Only the operator may, and the journal never sees the secret."""
    people.ensure_user(session, user_id)
    chat = people.ensure_chat(session, people.APPRISE, user_id)
    if url:
        chat.url, chat.failing_since, chat.retry_at = url, None, None
    else:
        people.remove_chat(session, chat)


def note_reach(session: Session, chat: Chat, lost_at: datetime | None) -> None:
    """Records that a chat is out of reach, or with None that it is back. Its user may be someone's carer."""
    if bool(chat.lost_at) != bool(lost_at):
        chat.lost_at = lost_at
        watches.wake_carer(session, chat.external_id)


def lose_chat(session: Session, chat: Chat, now: datetime) -> None:
    chat.allowed = False
    note_reach(session, chat, now)
    active = reminders.in_chat(session, chat.id, [ReminderStatus.ACTIVE])
    series.stop(
        session, [reminder for reminder in active if not reminder.problem], StoppedBy.UNREACHABLE, now
    )
    watches.wake(session, [reminder.id for reminder in active])


def lose(session: Session, settings: Settings, chat: Chat, cause: str, now: datetime) -> None:
    """Pauses the chat's reminders, tells the owner which, and queues a probe that finds when it is back."""
    before = set(_paused_ids(session, chat))
    lose_chat(session, chat, now)
    queue_probe(session, chat.id, now + FIRST_PROBE)
    if paused := [number for number in _paused_ids(session, chat) if number not in before]:
        log.warning("chat_lost chat_id=%s paused=%s", chat.external_id, len(paused))
        alerts.tell_owner(
            session,
            settings,
            f"Chat {chat.external_id} is out of reach ({cause}), so I paused its {_named(paused)}. "
            "I will keep trying, and resume when it is back. `reminderd jobs list` shows them.",
        )


def reopen(session: Session, chat: Chat, now: datetime, *, by_allowed_user: bool) -> None:
    """Marks a chat as reachable, and retries what could not be delivered to it.

    Only an allowed user gives a group's members the use of the bot back.
    """
    chat.allowed = by_allowed_user or chat.allowed or not chat.is_group
    note_reach(session, chat, None)
    alerts.close_incident(session, f"chat {chat.id}")
    stopped = iter(reminders.stopped_in_chat(session, chat.id))
    for reminder in one_batch(stopped):
        series.retry(session, reminder, now)
    for reminder in stopped:
        reminder.wake_at = now  # Firing takes up the rest.
    outbox.retry_now(session, chat)


def queue_probe(session: Session, chat_id: int, at: datetime) -> None:
    if not any(outgoing.kind == OutboxKind.PROBE for outgoing in outbox.unsent(session, chat_id)):
        outbox.queue(session, chat_id, OutboxKind.PROBE, not_before=at)


def probe_lost_chats(session: Session, channel: str, now: datetime) -> None:
    """Queues a probe for each lost chat that has none, as after an upgrade or an import."""
    for chat_id in outbox.lost_chat_ids(session, channel):
        queue_probe(session, chat_id, now)


def _paused_ids(session: Session, chat: Chat) -> list[int]:
    stopped = reminders.stopped_in_chat(session, chat.id)
    return sorted(reminder.id for reminder in stopped if reminder.status == ReminderStatus.PAUSED)


def _named(ids: Sequence[int]) -> str:
    rest = f" and {len(ids) - MOST_NAMED} more" if len(ids) > MOST_NAMED else ""
    return f"reminder{'s' * (len(ids) > 1)} {', '.join(map(str, ids[:MOST_NAMED]))}{rest}"
