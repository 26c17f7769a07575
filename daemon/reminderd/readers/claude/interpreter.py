"""Has Claude read a turn: runs the tools that it calls, checks the result, and writes the reply."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from reminderd.actions.intake import AnswerInWords
from reminderd.actions.preferences import SetPreference
from reminderd.core.actor import Actor
from reminderd.core.intents import Work
from reminderd.core.messages import ShowProgress, Step, shorten
from reminderd.dialogue import questions, subject
from reminderd.dialogue.reply import Choice, Reply, paragraphs, refusal_of
from reminderd.dialogue.transaction import Batches, TurnTransaction
from reminderd.readers import slash
from reminderd.readers.claude import check, context, toolbox
from reminderd.readers.claude.access import Claude, Refused, SearchRefused, Unavailable
from reminderd.readers.claude.loop import Exchange, ToolResult, has_question_mark, without_receipts
from reminderd.readers.claude.state import ToolState
from reminderd.store import journal
from reminderd.store.shapes import Json, MissingTime, ToolCall
from reminderd.views import receipts
from reminderd.when.amounts import AMOUNT

PROMPT = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
TRACED_LENGTH = 500
NAME_STEM = 5  # Letters. The rest of a name may change with its case or its language.
ONE_SENTENCE = (
    "Automatic note, not from the user: the program's words will be in English. Call no tool, and tell the "
    "user in one sentence of their own language what they say, with any time and amount."
)


class Unfinished(Unavailable):
    """Says that Claude failed part of the way. What its tools did stays done."""

    def __init__(self, cause: Unavailable, reply: Reply) -> None:
        super().__init__(*cause.args)
        self.reply = reply


async def interpret(
    claude: Claude, transaction: TurnTransaction, files: list[Json], show: ShowProgress, deadline: float
) -> Reply:
    """Returns Claude's reply to a turn. Raises Unfinished if Claude fails."""
    state, messages = await transaction.act(partial(_prepare, files))
    translator, user_id = state.actor.translator, state.actor.user.id

    def show_cleaned(steps: Sequence[Step]) -> None:
        show([step if step.tool else Step(None, without_receipts(step.text, translator)) for step in steps])

    def begin() -> ClaudeTurn:
        search = claude.search_tools()
        state.can_search = bool(search)
        tools = [*toolbox.definitions(state.can_search), *search]
        exchange = Exchange(claude, user_id, PROMPT, tools, [*messages], deadline, show_cleaned)
        return ClaudeTurn(transaction, state, exchange)

    with suppress(SearchRefused):
        return await begin().run()
    return await begin().run()  # This time search is left out.


@dataclass
class ClaudeTurn:
    """Runs Claude's calls for one turn, checks the result, and writes the reply."""

    transaction: TurnTransaction
    state: ToolState
    exchange: Exchange

    async def run(self) -> Reply:
        try:
            words = await self.exchange.run(self._run_tool)
        except Unavailable as failure:
            if isinstance(failure, SearchRefused) and self.exchange.rounds == 1:
                raise
            if isinstance(failure, Refused):
                await self.transaction.act(_note_refusal)
            reply, _, _ = await self.transaction.act(partial(self._conclude, "", None))
            raise Unfinished(failure, reply) from None
        reply, difference, note = await self.transaction.act(partial(self._conclude, words, None))
        if note:
            self.exchange.messages.append({"role": "user", "content": note})
            words, self.state.checked_in = "", self.exchange.rounds
            with suppress(Unavailable):  # The receipt and the other reading are still worth sending.
                words = await self.exchange.run(self._run_tool)
            given_up = difference.claudes_reading if difference else None
            reply, _, _ = await self.transaction.act(partial(self._conclude, words, given_up))
        return reply

    async def _run_tool(self, name: str, arguments: Json, fault: str | None) -> ToolResult:
        """Runs a call, and then in batches whatever it has left unfinished."""
        was_untrusted = self.state.untrusted or bool(self.exchange.searches)

        def call(actor: Actor) -> ToolResult:
            self.state.actor, self.state.untrusted, self.state.unfinished = actor, was_untrusted, []
            self.state.round = self.exchange.rounds
            return ToolResult(fault, is_error=True) if fault else toolbox.run(self.state, name, arguments)

        def finish(actor: Actor, result: ToolResult) -> Batches[ToolResult]:
            return Batches(
                Work.of([] if result.is_error else self.state.unfinished),
                then=lambda actor, work: trace(result, actor, work.remarks),
                on_error=lambda actor, error: partial(trace, toolbox.failure(name, error)),
            )

        def trace(result: ToolResult, actor: Actor, remarks: Sequence[str] = ()) -> ToolResult:
            result = replace(result, text=paragraphs(result.text, *remarks))
            state, turn, shown = self._resume(actor), actor.this_turn, result.text[:TRACED_LENGTH]
            traced = ToolCall(name=name, input=arguments, result=shown, is_error=result.is_error)
            turn.trace = [*turn.trace, traced]
            turn.untrusted |= state.untrusted and not was_untrusted
            return result

        if toolbox.TOOLS.get(name) in toolbox.READING:
            return await self.transaction.read_then(call, finish)
        return await self.transaction.run_in_batches(lambda actor: finish(actor, call(actor)))

    def _resume(self, actor: Actor) -> ToolState:
        """Returns the state for a new transaction, in which any searches since the last are recorded."""
        turn, self.state.actor = actor.this_turn, actor
        searched = [search for search in self.exchange.searches.values() if "result" in search]
        turn.trace = [*turn.trace, *(search for search in searched if search not in turn.trace)]
        turn.untrusted |= bool(self.exchange.searches)
        self.state.untrusted |= turn.untrusted
        return self.state

    def _conclude(
        self, words: str, given_up: Choice | None, actor: Actor
    ) -> tuple[Reply, check.Difference | None, str | None]:
        """Writes the reply, and any note for Claude that would make it better.

        If Claude and the grammar have differed, a button offers the other reading.
        """
        state = self._resume(actor)
        toolbox.refresh_views(state)
        difference = check.second_opinion(state)
        lost = difference.grammars_reading if difference else given_up
        is_waiting = state.held or state.unsure
        # Words that came with the calls were written in the belief that all would be done.
        # Those beside a preview may name a line that could not be read.
        is_premature = is_waiting and not state.proposed and self.exchange.was_ended_by_a_call
        if is_premature or state.question:
            words = ""
        words = without_receipts(words, actor.translator)
        asks_in_words = has_question_mark(words) and not state.has_changed_anything()
        is_open = bool(state.question or asks_in_words) and not is_waiting
        reply = Reply(
            paragraphs(self.exchange.with_sources(words), *(view.text for view in state.views)),
            buttons=[row for view in state.views for row in view.buttons],
            intents=state.unsure,
            choices=[lost] if lost and not refusal_of(actor, lost) else [],
            missing_time=MissingTime(by_claude=True, origin=state.origin) if is_open else None,
            asks=is_open,
            may_claim_a_change=not (
                state.question or state.views or state.proposed or (is_waiting and not words)
            ),
        )
        note = None
        if difference and not reply.asks and (difference.is_grave or not self.exchange.was_ended_by_a_call):
            note = difference.objection
        if context.lacks_catalogue(actor) and not (note or words or state.question):
            note = ONE_SENTENCE
        return _with_question(state, reply), difference, note


def _note_refusal(actor: Actor) -> None:
    actor.this_turn.details = actor.this_turn.details | {"refused": True}


def _prepare(files: list[Json], actor: Actor) -> tuple[ToolState, list[Json]]:
    messages, untrusted, known_ids = context.conversation(actor, files)
    asked, since_entry = check.question_answered(actor), journal.last_entry(actor.session)
    origin = questions.missing_time(asked).get("origin", {}) | subject.origin(actor)
    amounts = (
        sum(map(bool, map(AMOUNT.search, turn.text.splitlines())))
        for turn in (asked, actor.this_turn)
        if turn
    )
    may_be_labels = "attachment" in origin or max(amounts) > 1
    return ToolState(
        actor, origin, since_entry, untrusted, asked is not None, known_ids, may_be_labels
    ), messages


def _with_question(state: ToolState, reply: Reply) -> Reply:
    """Adds the reply's one question. Code's own comes before Claude's, so that a yes has one meaning."""
    actor, say = state.actor, state.actor.translator.say
    if state.held:
        warning = say("Outside content is in this conversation, so please confirm this first:")
        if state.proposed and all(isinstance(intent, SetPreference) for intent in state.held_changes()):
            warning = say("Nothing is set until you confirm:") + "\n"
        text = paragraphs(reply.text, f"{warning}\n{receipts.preview(actor, state.held)}", _left_out(state))
        return replace(
            reply, text=text, intents=[], choices=[Choice(say("Confirm"), state.held), *reply.choices]
        )
    if not state.question or reply.missing_time is None:
        return reply
    # The grammar needs the request's text, should Claude be unavailable when the answer comes.
    missing = reply.missing_time | {"text": slash.spelled_out(actor.this_turn.text)}
    options = [
        Choice(option, [AnswerInWords(actor.this_turn.id, state.question, option, missing)])
        for option in state.options
    ]
    return replace(reply, text=paragraphs(reply.text, state.question), choices=[*options, *reply.choices])


def _left_out(state: ToolState) -> str:
    """Names the lines of a list of labels that are not in its preview, if it has fewer than the list."""
    lines = list(filter(AMOUNT.search, state.actor.this_turn.text.splitlines()))
    names = [one.name[:NAME_STEM] for one in state.proposed]
    missing = [line for line in lines if not any(name in line.casefold() for name in names)]
    if not 0 < len(missing) <= len(lines) - len(names) or not names:
        return ""
    heading = state.actor.translator.say("These lines are not in it:")
    return "\n".join([heading, *(f"• {shorten(line, 80)}" for line in missing)])
