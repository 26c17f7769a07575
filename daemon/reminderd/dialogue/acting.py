"""The reply once its intents have run. Where a verb needs someone's word first, it becomes that question."""

from collections.abc import Sequence
from dataclasses import replace

from reminderd.actions.occurrences import Complete, DueTime, NotDueYet
from reminderd.care.linking import DoubtForPerson
from reminderd.core import events
from reminderd.core.actor import Actor, name_of
from reminderd.core.intents import Doubt, Intent, Work, rehearsal
from reminderd.dialogue import notices
from reminderd.dialogue.reply import REFUSALS, Choice, Reply
from reminderd.store import people
from reminderd.store.tables import Cause, OccurrenceState, User
from reminderd.views import lists, receipts, wording


def after_work(actor: Actor, reply: Reply, work: Work) -> Reply:
    """Adds to a reply what came of its intents."""
    author = people.find_user(actor.session, work.author_id) if work.author_id else None
    passed_on = [doubt for _, doubt in work.doubts if isinstance(doubt, DoubtForPerson)]
    remarks = [*work.remarks, *(notices.ask_person(actor, doubt) for doubt in passed_on)]
    own = [(intent, doubt) for intent, doubt in work.doubts if doubt not in passed_on]
    return _with(
        reply, remarks, _ask_author(actor, author, work.waiting) if author else _ask_first(actor, own)
    )


def after_error(actor: Actor, reply: Reply, error: Exception) -> Reply:
    """Returns what to say when a reply's intents were refused. Any other error is raised again."""
    if isinstance(error, NotDueYet):
        return _with(reply, [], _ask_which_dose(actor, error))
    if isinstance(error, REFUSALS):
        return Reply(actor.translator.explain(error), refused=True, purpose=reply.purpose)
    raise error


def preview(actor: Actor, intents: Sequence[Intent]) -> str:
    """Returns what some intents would do.

    A new zone or an undo reaches other chats too, which this must not show.
    """
    with rehearsal(actor, intents) as (since_entry, left_out):
        happened = events.of_turn(actor.session, actor.this_turn.id, since_entry=since_entry)
        happened += (events.ReminderChanged(key, [events.Happened.CHANGED]) for key in left_out)
        others = [event for event in happened if not isinstance(event, events.ReminderChanged)]
        here = receipts.in_chat(actor, actor.chat.id, events.of_reminders(happened))
        here += [
            event for event in events.of_reminders(happened) if receipts.is_shared_with_user(actor, event)
        ]
        return receipts.receipt(actor, [*others, *here], proposed=True)


def _with(reply: Reply, remarks: Sequence[str], question: Reply | None) -> Reply:
    text = "\n\n".join(filter(None, [reply.text, *remarks, question.text if question else ""]))
    if question:
        reply = replace(reply, choices=question.choices, asks_user=question.asks_user, asks=True)
    return replace(reply, text=text)


def _ask_first(actor: Actor, doubts: Sequence[tuple[Intent, Doubt]]) -> Reply | None:
    """Puts the first of some questions. Each answer runs the other intents again, which raises the next."""
    if not doubts:
        return None
    (_, first), later = doubts[0], [intent for intent, _ in doubts[1:]]
    choices = [Choice(label, [*intents, *later], by_word=False) for label, intents in first.choices]
    if not later:
        return Reply(first.question, choices=choices)
    more = actor.translator.plural(
        "{n} more is not set yet. I will ask next.", "{n} more are not set yet. I will ask next.", len(later)
    )
    return Reply(
        f"{first.question}\n{more}",
        choices=[*choices, Choice(actor.translator.say("Leave it out"), later, by_word=False)],
    )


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
