"""Takes one message from the inbox to its reply: counts the attempt, reads it, and runs its intents."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from reminderd.actions import gathering, undo
from reminderd.chat import closing, imports
from reminderd.core import limits
from reminderd.core.actor import Actor
from reminderd.core.clock import Clock
from reminderd.core.events import Event
from reminderd.core.intents import Intent, Work
from reminderd.core.messages import Conversation, Message
from reminderd.dialogue import attachments
from reminderd.dialogue.reply import REFUSALS, Reply, do, paragraphs, refuse
from reminderd.dialogue.transaction import Batches, Checkpoint, TurnTransaction
from reminderd.readers import reading
from reminderd.readers.claude import loop
from reminderd.readers.claude.access import Claude, Unavailable
from reminderd.readers.claude.interpreter import Unfinished, interpret
from reminderd.store import inbox, journal, outbox, people
from reminderd.store.tables import OutboxKind, Turn
from reminderd.text.language import Refusal
from reminderd.transfer.contents import NotImportable

log = logging.getLogger(__name__)

ATTEMPTS_WITH_CLAUDE = 2
ATTEMPTS = 4
SET_ASIDE = Refusal("Sorry: that message kept breaking me, so I have set it aside unread.")
MANY_LINES = 5  # Each takes the grammar some hundredths of a second.
MANY_EVENTS = 10  # Describing one may mean counting years of times.

Reader = Callable[[Actor], Reply | None]  # With None it leaves the message to another reader.


class Closed(NamedTuple):
    """A turn whose reply has been queued."""

    reply: Reply
    press: str | None  # The button press that is to be answered, with `toast`.
    toast: str


@dataclass
class TurnHandler:
    """One attempt at a turn. After a crash, the next attempt reverts what this one left and reads again."""

    transaction: TurnTransaction
    conversation: Conversation
    claude: Claude | None
    clock: Clock
    wake_delivery: Callable[[], None] | None = None
    remark: Refusal | None = None  # What could not be done on the way, to be said before the reply.
    claude_failed: bool = False
    is_long: bool = False  # It takes long to read, even if that loads few rows.
    edit_mark: int | None = None  # For an edit, the last journal entry of taking back its original.

    async def run(self) -> Reply:
        turn, refusal = await _count_attempt(self.transaction)
        self.transaction = replace(self.transaction, user_id=turn.user_id)
        self.is_long = turn.text.count("\n") >= MANY_LINES
        if turn.attempts > ATTEMPTS + 1:
            return await self.transaction.act(partial(_abandon, self.clock()))
        if turn.attempts > 1:
            await self.transaction.run_in_batches(_start_over)
        if refusal:
            return await self._finish_with(partial(refuse, error=refusal))
        if (stored := turn.details.get("intents")) is not None:
            return await self._finish_with(lambda actor: do(*map(Intent.from_json, stored)))
        if turn.details.get("edited"):
            try:
                self.edit_mark = await self.transaction.run_in_batches(_take_back_original)
            except Refusal as error:
                await self.transaction.run_in_batches(_start_over)
                return await self._finish_with(partial(refuse, error=error))
        try:
            if importer := await imports.importer(self.transaction, turn, self.conversation):
                self.is_long = True
                return await self._finish_with(importer)
        except NotImportable as other_file:
            self.remark = other_file
        except Refusal as error:
            return await self._finish_with(partial(refuse, error=error))
        await self._if_possible(attachments.transcribe(self.transaction, turn, self.conversation))
        if self.claude and turn.attempts <= ATTEMPTS_WITH_CLAUDE:
            return await self._with_claude(self.claude, turn)
        return await self._finish_with(reading.read_or_ask)

    async def _with_claude(self, claude: Claude, turn: Turn) -> Reply:
        # An option of Claude's question means what Claude meant by it, even if it reads "Done".
        if "is_option" not in turn.details and (reply := await self._finish(reading.read_before_claude)):
            return reply
        try:
            await claude.check(turn.user_id)
            async with self.conversation.progress(turn.chat, turn.details.get("topic"), turn.id) as show:
                deadline = await loop.deadline(claude)
                shown = await self._if_possible(attachments.for_claude(turn, self.conversation))
                answer = await interpret(claude, self.transaction, shown or [], show, deadline)
        except Unavailable as failure:
            log.warning("claude_unavailable turn_id=%s cause=%r", turn.id, str(failure))
            self.claude_failed = True
            return await self._finish_with(partial(self._without_claude, failure=failure))
        return await self._finish_with(lambda actor: answer)

    def _without_claude(self, actor: Actor, failure: Unavailable) -> Reply:
        if isinstance(failure, Unfinished) and self._has_changed_anything(actor):
            self.remark = Refusal("Claude stopped before it had finished. This is all that was done.")
            return failure.reply
        reply = reading.read_or_ask(actor)
        if reply.missing_time or reply.refused:
            self.remark = failure.excuse
        return reply

    async def _if_possible(self, step: Awaitable[attachments.Blocks | None]) -> attachments.Blocks | None:
        try:
            return await step
        except Refusal as refusal:
            self.remark = refusal
            return None

    async def _finish_with(self, read: Callable[[Actor], Reply]) -> Reply:
        reply = await self._finish(read)
        assert reply
        return reply

    async def _finish(self, read: Reader) -> Reply | None:
        """Reads the message, runs its intents and closes the turn. Returns None if it is left unread.

        All that is one transaction, unless the reading, the intents or the receipt are long.
        """
        transaction = replace(self.transaction, keeps_one_language=True)
        closed = await transaction.read_then(partial(_read, read), self._carry_out, is_long=self.is_long)
        if isinstance(closed, Reply):
            happened, receipt = await transaction.read_aside(closing.long_receipt)
            closed = await transaction.act(partial(self._close, closed, happened=happened, receipt=receipt))
        if closed is None:
            return None
        reply, press, toast = closed
        if reply.erased:
            await self.transaction.database.erase_log()
        if press:
            if self.wake_delivery:  # The reply need not wait for this call.
                self.wake_delivery()
            await self.conversation.answer_press(press, toast)
        return reply

    def _carry_out(self, actor: Actor, reply: Reply | None) -> Batches[Closed | Reply | None]:
        if reply is None:
            return Batches(Work(), then=lambda actor, work: None)
        return Batches(
            Work.of(reply.intents),
            then=lambda actor, work: self._conclude(closing.after_work(actor, reply, work), actor),
            on_error=lambda actor, error: partial(self._conclude, closing.after_error(actor, reply, error)),
        )

    def _conclude(self, reply: Reply, actor: Actor) -> Closed | Reply | Batches[Closed | Reply | None]:
        """Closes the turn, or returns the reply if its receipt is too long to write here.

        An edit that has set nothing first puts its original back.
        """
        if self.edit_mark is not None and not self._has_changed_anything(actor):
            return _beginning(actor).go_back(actor, partial(self._close, _keeping_original(actor, reply)))
        happened = closing.events_of_turn(actor)
        if len(happened) > (0 if self.is_long else MANY_EVENTS):
            return reply
        return self._close(reply, actor, happened)

    def _close(
        self, reply: Reply, actor: Actor, happened: Sequence[Event] | None = None, receipt: str | None = None
    ) -> Closed:
        if self.remark:
            reply = replace(reply, text=paragraphs(actor.translator.explain(self.remark), reply.text))
        happened = closing.events_of_turn(actor) if happened is None else happened
        toast = closing.close(actor, reply, happened, receipt, self.clock())
        _answer_on_page(actor, reply)
        return Closed(reply, actor.this_turn.details.get("press"), toast)

    def _has_changed_anything(self, actor: Actor) -> bool:
        return bool(journal.changes(actor.session, actor.this_turn.id, since_entry=self.edit_mark or 0))


async def _count_attempt(transaction: TurnTransaction) -> tuple[Turn, Refusal | None]:
    """Counts an attempt, once no further message has joined the turn for a moment.

    The count is committed before the message is read, so that a crash cannot take it back.
    Returns the turn, and any reason not to read it.
    """

    def count_or_wait(parts_seen: int, actor: Actor) -> tuple[Turn, Refusal | None] | gathering.Wait:
        turn = actor.this_turn
        # A damaged row must still use up its attempts.
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            if (wait := gathering.awaited(actor.session, turn)) and wait.parts > parts_seen:
                return wait
        turn.attempts += 1
        return turn, _reason_not_to_read(actor)

    outcome = await transaction.act(partial(count_or_wait, 0))
    while isinstance(outcome, gathering.Wait):
        await asyncio.sleep(outcome.seconds)
        outcome = await transaction.act(partial(count_or_wait, outcome.parts))
    return outcome


def _reason_not_to_read(actor: Actor) -> Refusal | None:
    turn = actor.this_turn
    if turn.attempts > ATTEMPTS:
        log.error("turn_set_aside turn_id=%s", turn.id)
        return SET_ASIDE
    if limits.length(turn.text) > limits.MESSAGE_LENGTH:
        return Refusal("That text is too long: the limit is {n} characters.", n=limits.TEXT_LENGTH)
    is_remote = actor.chat.channel != people.TERMINAL
    if is_remote and inbox.count_in_last_minute(actor.session, turn) > limits.MESSAGES_A_MINUTE:
        return Refusal(
            "The limit is {n} messages a minute, so I did not read that one. Please send it again shortly.",
            n=limits.MESSAGES_A_MINUTE,
        )
    return None


def _answer_on_page(actor: Actor, reply: Reply) -> None:
    """Keeps the reply for the page that the turn came from, if any. Files and secrets go only to the chat."""
    turn = actor.this_turn
    if reply.erased or reply.file_name or reply.credential or "answer_on" not in turn.details:
        return
    if queued := outbox.reply_to(actor.session, turn):
        turn.details = turn.details | {"answer": queued.payload["message"]}
        if turn.details["answer_on"] == "page":
            outbox.withdraw(actor.session, queued)


def _read(read: Reader, actor: Actor) -> Reply | None:
    try:
        return read(actor)
    except REFUSALS as refusal:
        return refuse(actor, refusal)


def _abandon(now: datetime, actor: Actor) -> Reply:
    """Gives up on a turn whose apology failed too. It reads nothing of the user's, so the chat moves on."""
    actor.this_turn.handled_at, apology = now, Message(str(SET_ASIDE))
    outbox.queue(actor.session, actor.chat.id, OutboxKind.SAY, payload={"message": apology.to_json()})
    return Reply(apology.text, refused=True)


def _beginning(actor: Actor) -> Checkpoint:
    return Checkpoint(entry=0, details=actor.this_turn.details, undoes=None, trace=[])


def _start_over(actor: Actor) -> Batches[None]:
    return _beginning(actor).go_back(actor, then=lambda actor: None)


def _take_back_original(actor: Actor) -> Batches[int | None]:
    """Takes back what an edited message had changed. The result is the last journal entry of that, if any."""

    def finish(actor: Actor, work: Work) -> int | None:
        for version in inbox.earlier_versions(actor.session, actor.this_turn):
            inbox.withdraw_questions(actor.session, version)
        has_changed = journal.changes(actor.session, actor.this_turn.id)
        return journal.last_entry(actor.session) if has_changed else None

    return Batches(Work.of(_taking_back(actor)), finish)


def _taking_back(actor: Actor) -> list[undo.TakeBack]:
    return [undo.TakeBack(version.id) for version in inbox.earlier_versions(actor.session, actor.this_turn)]


def _keeping_original(actor: Actor, reply: Reply) -> Reply:
    """Returns the reply to an edit that set nothing. Any of its choices still replaces the original."""
    first = _taking_back(actor)
    choices = [replace(choice, intents=[*first, *choice.intents]) for choice in reply.choices]
    kept = actor.translator.say("I could not use that edit, so the original still stands.")
    why = reply.text if choices or not reply.missing_time else ""
    return replace(reply, text=paragraphs(kept, why), choices=choices, missing_time=None, buttons=())
