"""Having Claude read a turn."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from reminderd.assistant import acting, questions, subject
from reminderd.assistant.claude import check, context, toolbox
from reminderd.assistant.claude.access import Claude
from reminderd.assistant.claude.loop import Exchange, ToolResult, search_tools
from reminderd.assistant.claude.response import Unavailable
from reminderd.assistant.claude.scope import Scope
from reminderd.assistant.reply import Choice, Reply
from reminderd.assistant.transaction import TurnTransaction
from reminderd.core.actor import Actor
from reminderd.core.messages import ShowProgress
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
    claude: Claude, transaction: TurnTransaction, shown: list[Json], show: ShowProgress, deadline: float
) -> Reply:
    """Raises Unfinished if Claude fails."""
    scope, messages, mark = await transaction.act(partial(_prepare, shown))
    await claude.load()
    tools = [*toolbox.definitions(), *search_tools(transaction.settings)]
    exchange = Exchange(claude, scope.actor.user.id, PROMPT, tools, messages, deadline, show)

    def resume(actor: Actor) -> Scope:
        """The scope for a new transaction, in which any searches since the last are recorded."""
        turn, scope.actor = actor.message, actor
        searched = [each for each in exchange.searches.values() if "result" in each]
        turn.trace = [*turn.trace, *(each for each in searched if each not in turn.trace)]
        turn.untrusted |= bool(exchange.searches)
        scope.untrusted |= turn.untrusted
        return scope

    async def run_tool(name: str, arguments: Json, fault: str | None) -> ToolResult:
        return await transaction.act(lambda actor: _call(resume(actor), name, arguments, fault))

    def conclude(words: str, actor: Actor) -> tuple[Reply, check.Objection | None]:
        objection = check.second_opinion(resume(actor), mark, words)
        return _reply(scope, mark, exchange.with_sources(words), check.asks(words), objection), objection

    try:
        words = await exchange.run(run_tool)
    except Unavailable as failure:
        reply, _ = await transaction.act(partial(conclude, ""))
        raise Unfinished(failure, reply) from None
    reply, objection = await transaction.act(partial(conclude, words))
    if objection:
        exchange.messages.append({"role": "user", "content": objection.words})
        words = ""
        with suppress(Unavailable):  # The receipt and the other reading are still worth sending.
            words = await exchange.run(run_tool)
        reply, _ = await transaction.act(partial(conclude, words))
    return reply


def _prepare(shown: list[Json], actor: Actor) -> tuple[Scope, list[Json], int]:
    messages, untrusted = context.conversation(actor, shown)
    asked = check.question_answered(actor)
    origin = questions.missing_time(asked).get("origin", {}) if asked else {}
    scope = Scope(actor, origin | subject.origin(actor), untrusted, continues=asked is not None)
    return scope, messages, journal.last_entry(actor.session)


def _call(scope: Scope, name: str, arguments: Json, fault: str | None) -> ToolResult:
    was_untrusted, turn = scope.untrusted, scope.actor.message
    result = ToolResult(fault, is_error=True) if fault else toolbox.run(scope, name, arguments)
    traced = ToolCall(
        name=name, input=arguments, result=result.text[:TRACED_LENGTH], is_error=result.is_error
    )
    turn.trace = [*turn.trace, traced]
    turn.untrusted |= scope.untrusted and not was_untrusted
    return result


def _reply(scope: Scope, mark: int, text: str, asks: bool, objection: check.Objection | None) -> Reply:
    actor, say = scope.actor, scope.actor.translator.say
    choices, unsure = [objection.choice] if objection else [], scope.unsure
    if scope.held:
        warning = say("Outside content is in this conversation, so please confirm this first:")
        text = f"{text}\n\n{warning}\n{acting.preview(actor, scope.held)}".strip()
        choices, unsure = [*choices, Choice(say("Confirm"), scope.held, by_word=False)], []
    is_open = asks and not journal.changes(actor.session, actor.message.id, since_entry=mark)
    missing = MissingTime(by_claude=True, origin=scope.origin) if is_open else None
    return Reply(text, intents=unsure, choices=choices, missing_time=missing, asks=is_open, by_claude=True)
