"""What a turn changed, written from the journal and the rows as they now stand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reminderd.actions.notes import title_of
from reminderd.core.actor import Actor
from reminderd.store.journal import Change
from reminderd.store.shapes import Json
from reminderd.store.tables import Note, Occurrence, Reminder
from reminderd.views import wording

MOST_ENTRIES = 20
NOTE_SHOWN = 1_000
RESCHEDULING = {"anchor", "timezone"}


def by_reminder(changes: Sequence[Change]) -> dict[int, list[Change]]:
    grouped = defaultdict(list)
    for change in changes:
        if change.reminder_id:
            grouped[change.reminder_id].append(change)
    return grouped


def chat_of(actor: Actor, changes: Sequence[Change]) -> int:
    """The chat of the one reminder that some changes are about, even if they removed it."""
    reminder = actor.session.get(Reminder, changes[0].reminder_id)
    return reminder.chat_id if reminder else int(_removed(changes)["chat_id"])


def receipt(actor: Actor, changes: Sequence[Change]) -> str:
    translator = actor.translator
    groups = list(by_reminder(changes).values())
    # A group must not see what happened in someone's private chat.
    shown = [group for group in groups if not actor.chat.is_group or chat_of(actor, group) == actor.chat.id]
    blocks = [_other(actor, change) for change in changes if not change.reminder_id]
    blocks += [_entry(actor, group) for group in shown[:MOST_ENTRIES]]
    if (more := len(shown) - MOST_ENTRIES) > 0:
        blocks.append(translator.plural("…and {n} more reminder.", "…and {n} more reminders.", more))
    if len(shown) < len(groups):
        blocks.append(translator.say("🔒 Done. The details are in your private chat."))
    if actor.user.zone is None and any(each.table == "reminders" and each.before is None for each in changes):
        blocks.append(
            translator.say(
                "I assumed the time zone {zone}. To change it: /timezone Tokyo", zone=actor.zone.key
            )
        )
    if groups and (held := wording.hold(actor)) and held not in blocks:
        blocks.append(held)
    return "\n\n".join(blocks)


def _removed(changes: Sequence[Change]) -> Json:
    return next(change.before for change in changes if change.table == "reminders" and change.before)


def _entry(actor: Actor, changes: Sequence[Change]) -> str:
    translator, reminder = actor.translator, actor.session.get(Reminder, changes[0].reminder_id)
    if reminder is None:
        return translator.say("🗑 Removed: {text}", text=_removed(changes)["text"])
    if reminder.cancelled_at:
        return translator.say("🗑 Cancelled: {text}", text=reminder.text)
    own = next((change for change in changes if change.table == "reminders"), None)
    fields = set(own.after or ()) if own else set()
    answered = [
        occurrence
        for change in changes
        if change.table == "occurrences" and {"state", "answered_at"} & set(change.after or ())
        if (occurrence := actor.session.get(Occurrence, change.row_id))
        and (occurrence.answered_at or (change.before or {}).get("answered_at"))
    ]
    if own and own.before is None:
        heading = translator.say("✅ Reminder set: {text}", text=reminder.text)
    elif "cancelled_at" in fields:
        heading = translator.say("↩️ Restored: {text}", text=reminder.text)
    elif fields & {"paused_by", "paused_until"}:
        paused = translator.say("⏸ Paused: {text}", text=reminder.text)
        heading = paused if reminder.paused_by else translator.say("▶️ Resumed: {text}", text=reminder.text)
    elif answered:
        return "\n".join([reminder.text, *_answers(actor, answered), *_next(actor, reminder, answered)])
    elif fields & RESCHEDULING:
        heading = translator.say("➡️ Moved: {text}", text=reminder.text)
    else:
        heading = translator.say("✏️ Changed: {text}", text=reminder.text)
    if actor.chat.is_group and reminder.user_id != actor.user.id:
        heading += f" ({actor.user.name})"
    lines = [heading, *_answers(actor, answered), *wording.plan(actor, reminder)]
    if own and own.before and "nag_seconds" in fields and not reminder.nag_seconds:
        lines.append(wording.nags(translator, None))
    return "\n".join(lines)


def _answers(actor: Actor, answered: Sequence[Occurrence]) -> Iterator[str]:
    for occurrence in answered:
        if occurrence.reminder.rule:
            yield actor.translator.say("The one due {when}:", when=actor.translator.moment(occurrence.due_at))
        yield wording.answer(actor, occurrence)


def _next(actor: Actor, reminder: Reminder, answered: Sequence[Occurrence]) -> list[str]:
    already_shown = [occurrence.ring_at for occurrence in answered]
    coming = [
        at for at in wording.coming_times(actor, reminder, len(answered) + 1) if at not in already_shown
    ]
    return [actor.translator.say("Next: {when}", when=actor.translator.moment(at)) for at in coming[:1]]


def _other(actor: Actor, change: Change) -> str:
    translator = actor.translator
    if change.table == "users":
        return "\n".join(f"⚙️ {wording.setting(actor, name)}" for name in change.after or ())
    if change.table == "chats":
        return wording.hold(actor) or translator.say("▶️ Reminders are no longer held.")
    if note := actor.session.get(Note, change.row_id):
        text = note.text if len(note.text) <= NOTE_SHOWN else f"…{note.text[-NOTE_SHOWN:]}"
        heading = translator.say("📝 Note saved: {name}", name=title_of(note.path))
        return f"{heading}\n{text}".strip()
    return translator.say("🗑 Note removed: {name}", name=title_of((change.before or {})["path"]))
