"""The one question that a turn may leave open: choices behind buttons, a missing time, or both."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta

from reminderd.actions.doses import MarkDose
from reminderd.actions.occurrences import Complete, NotDueYet, Skip, Snooze
from reminderd.actions.reminders import Cancel, CancelAll, Reschedule
from reminderd.actions.undo import CloseQuestion
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.core.intents import Intent, ReminderIntent, rehearsal
from reminderd.core.messages import Button, Keyboard, shorten
from reminderd.dialogue import subject
from reminderd.dialogue.reply import MOST_CHOICES, Choice, Reply, do
from reminderd.store import inbox
from reminderd.store.shapes import MissingTime, StoredChoice, StoredQuestion
from reminderd.store.tables import Reminder, Turn
from reminderd.text.language import Refusal
from reminderd.views import wording
from reminderd.when.plan import Plan

OPEN_FOR = timedelta(days=1)
TYPED_ANSWER_WITHIN = timedelta(hours=12)
LABEL_LENGTH = 100


def leave_open(actor: Actor, reply: Reply, choices: Sequence[Choice]) -> list[list[Button]]:
    """Stores the turn's question, and returns the buttons of its choices."""
    turn = actor.this_turn
    if choices or reply.missing_time:
        stored, user_id = [choice.to_json() for choice in choices], reply.chooser_id or turn.user_id
        turn.question = {"choices": stored, "missing_time": reply.missing_time, "user_id": user_id}
    return [
        [Button(shorten(choice.label, LABEL_LENGTH), f"/pick {turn.id} {number}")]
        for number, choice in enumerate(choices, start=1)
    ]


def open_to(actor: Actor, asked: Turn) -> StoredQuestion:
    """Returns a turn's question. Refuses unless it is still open, and is for this user."""
    if (asked.question["user_id"] if asked.question else actor.user.id) != actor.user.id:
        raise Refusal("That question was for someone else.")
    if asked.question is None or actor.now - asked.sent_at > OPEN_FOR:
        raise Refusal("That question is no longer open.")
    return asked.question


def choose(actor: Actor, asked: Turn, number: int) -> Reply:
    """Returns the reply that closes a question and runs one of its choices.

    Number 0 declines all the choices. Whoever raised the question may do that too.
    """
    if number == 0 and asked.question and asked.user_id == actor.user.id:
        return do(CloseQuestion(asked.id))
    choices = open_to(actor, asked)["choices"]
    if number > len(choices):
        raise Refusal("That question is no longer open.")
    chosen = choices[number - 1]["intents"] if number else []
    return do(CloseQuestion(asked.id), *map(Intent.from_json, chosen))


def waiting_for_time(actor: Actor) -> Turn | None:
    """Returns the turn whose missing time this message would give: the one replied to, or the last."""
    details = actor.this_turn.details
    if (replied_to := subject.replied_to(actor)) and replied_to.turn_id:
        asked = inbox.get(actor.session, replied_to.turn_id)
    elif "quoted" in details or "attachment" in details:
        return None
    else:
        asked = inbox.previous(actor.session, actor.this_turn)
    is_recent = asked and asked.user_id == actor.user.id and actor.now - asked.sent_at < TYPED_ANSWER_WITHIN
    return asked if is_recent and missing_time(asked) else None


def missing_time(asked: Turn | None) -> MissingTime:
    return (asked and asked.question and asked.question["missing_time"]) or {}


def is_claudes(asked: Turn | None) -> bool:
    """Returns whether Claude put the question, and so alone knows what an answer means."""
    return "by_claude" in missing_time(asked)


def time_buttons(actor: Actor) -> Keyboard:
    translator = actor.translator
    phrases = {
        translator.say("In 1 hour"): "in 1 hour",
        translator.say("In 3 hours"): "in 3 hours",
        translator.say("Tomorrow morning"): "tomorrow morning",
        translator.say("In a week"): "in 1 week",
    }
    buttons = [Button(label, f"/when {actor.this_turn.id} {phrase}") for label, phrase in phrases.items()]
    return [buttons[:2], buttons[2:]]


def just_offered(actor: Actor) -> tuple[Turn, list[StoredChoice]] | None:
    """Returns the turn whose choices are the last thing that the user has seen, and those choices."""
    asked, last = inbox.previous(actor.session, actor.this_turn), subject.in_view(actor)
    choices = asked.question["choices"] if asked and asked.question else []
    return (asked, choices) if asked and choices and last and last.turn_id == asked.id else None


def for_each(actor: Actor, found: Sequence[Reminder], verb: Callable[[int], Intent]) -> list[Choice]:
    """Returns a choice for each reminder, which applies the verb to it."""
    return [Choice(wording.label(actor, reminder), [verb(reminder.id)]) for reminder in found]


def ask_which(actor: Actor, found: Sequence[Reminder], command: str) -> Reply:
    """Offers a button for each reminder, which sends the command with its number."""
    buttons = [[Button(wording.label(actor, reminder), f"{command} {reminder.id}")] for reminder in found]
    return Reply(actor.translator.say("Which do you mean?"), buttons[:MOST_CHOICES], asks=True)


def as_question(actor: Actor, reply: Reply) -> Reply:
    """Offers a change instead of making it. One that would be refused is refused at once."""
    if not reply.intents:
        return reply
    with suppress(NotDueYet), rehearsal(actor, reply.intents):
        pass
    choice = labelled(actor, reply.intents)
    return Reply(actor.translator.say("Do you mean this?"), choices=[choice], asks=True)


def labelled(actor: Actor, intents: Sequence[Intent]) -> Choice:
    """Returns a choice whose button says what it does, and names the day and time that it would touch."""
    translator, intent = actor.translator, intents[0]
    if isinstance(intent, CancelAll):
        return Choice(translator.say("Cancel all reminders"), intents)
    if len(intents) > 1:
        return Choice(translator.say("All {n}", n=len(intents)), intents)
    if not isinstance(intent, ReminderIntent):
        return Choice(translator.say("Yes"), intents)
    at = intent.due.at if isinstance(intent, Complete | Skip | Snooze | MarkDose) else None
    text = wording.label(actor, actor.reminder(intent.reminder_id), at)
    match intent:
        case MarkDose(mark=Mark.UNMARKED):
            return Choice(translator.say("Unmark: {text}", text=text), intents)
        case Complete() | MarkDose(mark=Mark.DONE):
            return Choice(translator.say("Mark done: {text}", text=text), intents)
        case Cancel():
            return Choice(translator.say("Cancel: {text}", text=text), intents)
        case Skip() | MarkDose():
            return Choice(translator.say("Skip: {text}", text=text), intents)
        case Snooze(until=new) | Reschedule(plan=Plan(first=new)):
            text = f"{text} → {translator.brief(new, actor.now)}"
    return Choice(translator.say("Yes: {text}", text=text), intents)
