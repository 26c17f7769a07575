"""Having Claude read a turn."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from reminderd.actions.intake import AnswerInWords
from reminderd.core.actor import Actor
from reminderd.core.intents import Work
from reminderd.core.messages import ShowProgress, Step
from reminderd.dialogue import acting, questions, subject
from reminderd.dialogue.reply import Choice, Reply
from reminderd.dialogue.transaction import Job, TurnTransaction
from reminderd.readers import slash
from reminderd.readers.claude import check, context, toolbox
from reminderd.readers.claude.access import Claude
from reminderd.readers.claude.loop import Exchange, ToolResult
from reminderd.readers.claude.response import SearchRefused, Unavailable
from reminderd.readers.claude.scope import Scope
from reminderd.readers.claude.words import has_question_mark, without_receipts
from reminderd.store import journal
from reminderd.store.shapes import Json, MissingTime, ToolCall

PROMPT = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
TRACED_LENGTH = 500


class Unfinished(Unavailable):
    """What the tools did stays done. The reply has its sources and buttons, but no words of Claude's."""

    def __init__(self, cause: Unavailable, reply: Reply) -> None:
        super().__init__(*cause.args)
        self.reply = reply


async def interpret(
    claude: Claude, transaction: TurnTransaction, files: list[Json], show: ShowProgress, deadline: float
) -> Reply:
    """Returns Claude's reply to a turn. Raises Unfinished if Claude fails."""
    scope, messages, mark = await transaction.act(partial(_prepare, files))
    translator, user_id = scope.actor.translator, scope.actor.user.id

    def show_cleaned(steps: Sequence[Step]) -> None:
        show([step if step.tool else Step(None, without_receipts(step.text, translator)) for step in steps])

    def begin() -> ClaudeTurn:
        search = claude.search_tools()
        scope.can_search = bool(search)
        tools = [*toolbox.definitions(scope.can_search), *search]
        exchange = Exchange(claude, user_id, PROMPT, tools, [*messages], deadline, show_cleaned)
        return ClaudeTurn(transaction, scope, exchange, mark)

    with suppress(SearchRefused):
        return await begin().run()
    return await begin().run()  # This time search is left out.


@dataclass
class ClaudeTurn:
    """Runs Claude's calls for one turn, checks the result, and writes the reply."""

    transaction: TurnTransaction
    scope: Scope
    exchange: Exchange
    mark: int  # The last journal entry before Claude's.

    async def run(self) -> Reply:
        try:
            words = await self.exchange.run(self._run_tool)
        except Unavailable as failure:
            if isinstance(failure, SearchRefused) and self.exchange.rounds == 1:
                raise
            reply, _ = await self.transaction.act(partial(self._conclude, "", None))
            raise Unfinished(failure, reply) from None
        reply, difference = await self.transaction.act(partial(self._conclude, words, None))
        if difference and difference.objection and not (reply.asks or self.exchange.was_ended_by_a_call):
            self.exchange.messages.append({"role": "user", "content": difference.objection})
            words = ""
            with suppress(Unavailable):  # The receipt and the other reading are still worth sending.
                words = await self.exchange.run(self._run_tool)
            reply, _ = await self.transaction.act(partial(self._conclude, words, difference.claudes_reading))
        return reply

    async def _run_tool(self, name: str, arguments: Json, fault: str | None) -> ToolResult:
        """Runs a call, and then in batches whatever it has left unfinished."""
        was_untrusted = self.scope.untrusted or bool(self.exchange.searches)

        def call(actor: Actor) -> ToolResult:
            self.scope.actor, self.scope.untrusted, self.scope.unfinished = actor, was_untrusted, []
            return ToolResult(fault, is_error=True) if fault else toolbox.run(self.scope, name, arguments)

        def finish(actor: Actor, result: ToolResult) -> Job[ToolResult]:
            return Job(
                Work.of([] if result.is_error else self.scope.unfinished),
                then=lambda actor, work: trace(
                    replace(result, text=_joined(result.text, *work.remarks)), actor
                ),
                on_error=lambda actor, error: partial(trace, toolbox.failure(name, error)),
            )

        def trace(result: ToolResult, actor: Actor) -> ToolResult:
            scope, turn, shown = self._resume(actor), actor.this_turn, result.text[:TRACED_LENGTH]
            turn.trace = [
                *turn.trace,
                ToolCall(name=name, input=arguments, result=shown, is_error=result.is_error),
            ]
            turn.untrusted |= scope.untrusted and not was_untrusted
            return result

        if name in toolbox.ONLY_READ:
            return await self.transaction.read_then(call, finish)
        return await self.transaction.run_job(lambda actor: finish(actor, call(actor)))

    def _resume(self, actor: Actor) -> Scope:
        """Returns the scope for a new transaction, in which any searches since the last are recorded."""
        turn, self.scope.actor = actor.this_turn, actor
        searched = [search for search in self.exchange.searches.values() if "result" in search]
        turn.trace = [*turn.trace, *(search for search in searched if search not in turn.trace)]
        turn.untrusted |= bool(self.exchange.searches)
        self.scope.untrusted |= turn.untrusted
        return self.scope

    def _conclude(
        self, words: str, given_up: Choice | None, actor: Actor
    ) -> tuple[Reply, check.Difference | None]:
        """Writes the reply. The reading that lost, the grammar's or one that Claude gave up, is a button."""
        scope = self._resume(actor)
        difference = check.second_opinion(scope, self.mark)
        lost = difference.grammars_reading if difference else given_up
        is_waiting = scope.held or scope.unsure
        # Words that came with the calls were written in the belief that all would be done.
        if (is_waiting and self.exchange.was_ended_by_a_call) or scope.question:
            words = ""
        words = without_receipts(words, actor.translator)
        has_changed = journal.changes(actor.session, actor.this_turn.id, since_entry=self.mark)
        is_open = bool(scope.question or (has_question_mark(words) and not has_changed)) and not is_waiting
        reply = Reply(
            _joined(self.exchange.with_sources(words), *(view.text for view in scope.views)),
            buttons=[row for view in scope.views for row in view.buttons],
            intents=scope.unsure,
            choices=[lost] if lost and check.is_possible(actor, lost) else [],
            missing_time=MissingTime(by_claude=True, origin=scope.origin) if is_open else None,
            asks=is_open,
            by_claude=not (scope.question or scope.views or (is_waiting and not words)),
        )
        return _with_question(scope, reply), difference


def _prepare(files: list[Json], actor: Actor) -> tuple[Scope, list[Json], int]:
    messages, untrusted, known_ids = context.conversation(actor, files)
    asked = check.question_answered(actor)
    origin = questions.missing_time(asked).get("origin", {}) if asked else {}
    scope = Scope(actor, origin | subject.origin(actor), untrusted, asked is not None, known_ids)
    return scope, messages, journal.last_entry(actor.session)


def _with_question(scope: Scope, reply: Reply) -> Reply:
    """Adds the reply's one question. Code's own comes before Claude's, so that a yes has one meaning."""
    actor, say = scope.actor, scope.actor.translator.say
    if scope.held:
        warning = say("Outside content is in this conversation, so please confirm this first:")
        text = _joined(reply.text, f"{warning}\n{acting.preview(actor, scope.held)}")
        return replace(reply, text=text, intents=[], choices=[Choice(say("Confirm"), scope.held)])
    if (question := scope.question) is None or reply.missing_time is None:
        return reply
    # The grammar needs the request's text, should Claude be unavailable when the answer comes.
    missing = reply.missing_time | {"text": slash.spelled_out(actor.this_turn.text)}
    options = [
        Choice(option, [AnswerInWords(actor.this_turn.id, question.text, option, missing)])
        for option in question.options
    ]
    return replace(reply, text=_joined(reply.text, question.text), choices=[*options, *reply.choices])


def _joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))
