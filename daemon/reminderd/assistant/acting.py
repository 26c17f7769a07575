"""Running a reply's intents. Where a verb needs someone's word first, the reply becomes that question."""

from collections.abc import Sequence
from dataclasses import replace

from reminderd.actions.intents import Intent, perform, rehearsal
from reminderd.actions.occurrences import Complete, DueTime, NotDueYet
from reminderd.assistant.reply import Choice, Reply
from reminderd.core import events
from reminderd.core.actor import Actor, name_of
from reminderd.store.tables import Cause, OccurrenceState, User
from reminderd.store.transactions import all_or_nothing
from reminderd.views import lists, receipts, wording


def carry_out(actor: Actor, reply: Reply) -> Reply:
    if not reply.intents:
        return reply
    try:
        with all_or_nothing(actor.session):
            outcome = perform(actor, reply.intents)
            asking = _ask_author(actor, outcome.author, outcome.waiting) if outcome.author else None
    except NotDueYet as doubt:
        return _with(reply, [], _ask_which_dose(actor, doubt))
    return _with(reply, outcome.remarks, asking)


def preview(actor: Actor, intents: Sequence[Intent]) -> str:
    """Returns what some intents would do.

    A new zone or an undo reaches other chats too, which this must not show.
    """
    with rehearsal(actor, intents) as changes:
        happened = events.events_of(changes)
        others = [event for event in happened if not isinstance(event, events.ReminderChanged)]
        here = receipts.in_chat(actor, actor.chat.id, events.of_reminders(happened))
        here += [
            event for event in events.of_reminders(happened) if receipts.is_shared_with_user(actor, event)
        ]
        return receipts.receipt(actor, [*others, *here], proposed=True)


def _with(reply: Reply, remarks: list[str], question: Reply | None) -> Reply:
    text = "\n\n".join(filter(None, [reply.text, *remarks, question.text if question else ""]))
    if question:
        reply = replace(reply, choices=question.choices, asks_user=question.asks_user, asks=True)
    return replace(reply, text=text)


def _ask_author(actor: Actor, author: User, intents: Sequence[Intent]) -> Reply:
    say = actor.translator.say
    request = say(
        "{author} set this reminder, so only they can confirm what {name} asks:",
        author=name_of(author),
        name=actor.user.name,
    )
    text = f"{request}\n{preview(replace(actor, user=author), intents)}"
    return Reply(text, choices=[Choice(say("Confirm"), intents, by_word=False)], asks_user=author.id)


def _ask_which_dose(actor: Actor, doubt: NotDueYet) -> Reply:
    reminder, last = actor.reminder(doubt.intent.reminder_id), doubt.last
    actor = actor.about(reminder)
    choices = [Choice(wording.label(actor, reminder), [replace(doubt.intent, meant="named")])]
    question = actor.translator.say("Do you mean the next one?")
    if last and last.state == OccurrenceState.SKIPPED and last.cause != Cause.MOVED:  # A change of mind.
        choices.insert(
            0, Choice(wording.label(actor, reminder, last.due_at), [Complete(reminder.id, DueTime.of(last))])
        )
        question = actor.translator.say("Which do you mean?")
    return Reply(f"{lists.record(actor, [last] if last else [])}\n\n{question}".strip(), choices=choices)
