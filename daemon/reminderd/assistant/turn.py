"""One message, from the inbox to its reply."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import TypeVar

from reminderd.actions.intents import perform
from reminderd.actions.undo import TakeBack
from reminderd.assistant import acting, attachments, closing, import_files, opening
from reminderd.assistant.claude import loop, outside
from reminderd.assistant.claude.access import Claude
from reminderd.assistant.claude.interpreter import Unfinished, interpret
from reminderd.assistant.claude.response import Unavailable
from reminderd.assistant.offline import interpreter
from reminderd.assistant.reply import REFUSALS, Reply
from reminderd.assistant.transaction import TurnTransaction
from reminderd.core import replay
from reminderd.core.actor import Actor
from reminderd.core.clock import Clock
from reminderd.core.messages import Conversation, Message
from reminderd.store import inbox, journal, outbox, steps
from reminderd.store.tables import OutboxKind, Turn
from reminderd.store.transactions import all_or_nothing
from reminderd.text.language import Refusal, in_one_language
from reminderd.transfer.contents import NotImportable

log = logging.getLogger(__name__)

ATTEMPTS_WITH_CLAUDE = 2

T = TypeVar("T")
Reader = Callable[[Actor], Reply | None]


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
    edit_mark: int | None = None  # The journal entry up to which an edit took back its original.

    async def run(self) -> Reply:
        turn, refusal = await opening.begin(self.transaction)
        if turn.attempts > opening.ATTEMPTS + 1:
            return await self.transaction.act(partial(_abandon, self.clock()))
        if turn.attempts > 1:
            await self.transaction.act(_start_over)
        if refusal:
            return await self._finish_with(partial(_refused, refusal=refusal))
        try:
            if turn.details.get("edited"):
                self.edit_mark = await self.transaction.act(_take_back_original)
            if importer := await import_files.importer(self.transaction, turn, self.conversation):
                return await self._finish_with(importer)
        except NotImportable as other_file:
            self.remark = other_file
        except Refusal as error:
            return await self._finish_with(partial(_refused, refusal=error))
        await self._if_possible(attachments.transcribe(self.transaction, turn, self.conversation))
        if self.claude and turn.attempts <= ATTEMPTS_WITH_CLAUDE:
            return await self._with_claude(self.claude, turn)
        return await self._finish_with(interpreter.read_or_ask)

    async def _with_claude(self, claude: Claude, turn: Turn) -> Reply:
        first = (
            interpreter.read_if_certain
            if self.transaction.settings.interpreter == "offline-first"
            else interpreter.read_command
        )
        # An option of Claude's question means what Claude meant by it, even if it reads "Done".
        is_for_claude = "is_option" in turn.details
        if not is_for_claude and (
            reply := await self._finish(lambda actor: outside.read_yes(actor) or first(actor))
        ):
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
        reply = interpreter.read_or_ask(actor)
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
        """Reads the message, runs its intents and closes the turn, in one transaction. None if unread."""

        def transaction(actor: Actor) -> tuple[Reply, str | None, str] | None:
            reply = None
            try:
                with all_or_nothing(actor.session):
                    reply = read(actor)
                    reply = reply and acting.carry_out(actor, reply)
            except REFUSALS as refusal:
                reply = replace(_refused(actor, refusal), intent=reply.intent if reply else None)
            if reply is None:
                return None
            if self.edit_mark is not None and not self._has_changed_anything(actor):
                reply = _keep_original(actor, reply)
            if self.remark:
                reply = replace(
                    reply, text=f"{actor.translator.explain(self.remark)}\n\n{reply.text}".strip()
                )
            return reply, actor.message.details.get("press"), closing.close(actor, reply, self.clock())

        if (closed := await self.transaction.act(partial(_in_one_language, transaction))) is None:
            return None
        reply, press, toast = closed
        if reply.erased:
            await self.transaction.database.erase_log()
        if press:
            if self.wake_delivery:  # The reply need not wait for this call.
                self.wake_delivery()
            await self.conversation.answer_press(press, toast)
        return reply

    def _has_changed_anything(self, actor: Actor) -> bool:
        return bool(journal.changes(actor.session, actor.message.id, since_entry=self.edit_mark or 0))


def _in_one_language(work: Callable[[Actor], T], actor: Actor) -> T:
    if actor.translator.catalogue is None:  # Nothing can be missing, so the savepoint is spared.
        return work(actor)
    return in_one_language(partial(work, actor), partial(all_or_nothing, actor.session))


def _abandon(now: datetime, actor: Actor) -> Reply:
    """Gives up on a turn whose apology failed too.

    It reads nothing of the user's, so the chat is unblocked.
    """
    steps.finish(actor.session)
    actor.message.handled_at, apology = now, str(opening.SET_ASIDE)
    outbox.queue(
        actor.session, actor.chat.id, OutboxKind.SAY, payload={"message": Message(apology).to_json()}
    )
    return Reply(apology, refused=True)


def _refused(actor: Actor, refusal: Exception) -> Reply:
    return Reply(actor.translator.explain(refusal), refused=True)


def _start_over(actor: Actor) -> None:
    turn = actor.message
    replay.revert(actor, journal.changes(actor.session, turn.id))
    journal.erase(actor.session, turn.id)
    turn.trace, turn.undoes = [], None


def _take_back_original(actor: Actor) -> int | None:
    """Takes back what an edited message had changed, and returns the last journal entry of that, if any."""
    session = actor.session
    for version in inbox.earlier_versions(session, actor.message):
        version.question = None
    perform(actor, _taking_back(actor))
    return journal.last_entry(session) if journal.changes(session, actor.message.id) else None


def _taking_back(actor: Actor) -> list[TakeBack]:
    return [TakeBack(version.id) for version in inbox.earlier_versions(actor.session, actor.message)]


def _keep_original(actor: Actor, reply: Reply) -> Reply:
    """Restores the original after an edit that set nothing. Taking one of its choices still replaces it."""
    first = _taking_back(actor)
    _start_over(actor)
    choices = [replace(choice, intents=[*first, *choice.intents]) for choice in reply.choices]
    kept = actor.translator.say("I could not use that edit, so the original still stands.")
    why = reply.text if choices or not reply.missing_time else ""
    return replace(reply, text=f"{kept}\n\n{why}".strip(), choices=choices, missing_time=None, buttons=())
