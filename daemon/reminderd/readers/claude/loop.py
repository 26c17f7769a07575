"""Asks Claude and runs the tools that it calls until it has finished. Then makes its words fit to send."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from reminderd.core.messages import ShowProgress, Step, shorten
from reminderd.dialogue.reply import paragraphs
from reminderd.readers.claude.access import Claude, Refused, Response, Unavailable
from reminderd.store.shapes import Json, ToolCall
from reminderd.text.language import Translator

ROUNDS = 10
MOST_SOURCES = 5
TITLE_LENGTH = 80
CUT_OFF = "This call was not run: its input was cut off or was not valid JSON. Send it again, complete."

# The signs that begin the lines of receipts and rings, and those that could pass for them.
MARKS = "✅☑✔✓🗓📅📆🔁🗑➡✏⏸▶↩⚙📝⏭💤🔔🔕⏰🧳🔒📎🔎"
FROM_A_MARK = re.compile(f"[{MARKS}].*")
MARKDOWN = re.compile(r"\*\*|`|^#{1,6} ", re.MULTILINE)


@dataclass(frozen=True)
class ToolResult:
    text: str
    is_error: bool = False
    is_final: bool = False  # The turn may end with it.


RunTool = Callable[[str, Json, str | None], Awaitable[ToolResult]]


async def deadline(claude: Claude) -> float:
    """Returns when the model's time runs out. Loading the SDK takes none of it."""
    await claude.load()
    return asyncio.get_running_loop().time() + claude.settings.model_timeout


@dataclass
class Exchange:
    """A conversation with Claude, bounded in rounds and in time."""

    claude: Claude
    user_id: int
    system: str
    tools: list[Json]
    messages: list[Json]
    deadline: float
    show: ShowProgress
    searches: dict[str, ToolCall] = field(default_factory=dict)  # By id.
    rounds: int = 0
    was_ended_by_a_call: bool = False
    _found: dict[str, str] = field(default_factory=dict)  # Titles, by address.
    _cited: dict[str, str] = field(default_factory=dict)
    _shown: list[Step] = field(default_factory=list)

    async def run(self, run_tool: RunTool) -> str:
        """Returns Claude's closing words. `run_tool` is also told why a call must not be run, if so."""
        self.was_ended_by_a_call = False
        while self.rounds < ROUNDS:
            response = await self._ask()
            calls = [block for block in response.content if block["type"] == "tool_use"]
            match response.stop_reason:
                case "pause_turn":
                    continue
                case "tool_use" | "max_tokens" | "schema_enforcement_failed" if calls:
                    results = [await _run(call, response, run_tool) for call in calls]
                    self.messages.append({"role": "user", "content": [*map(_as_block, calls, results)]})
                    has_failed = any(result.is_error for result in results)
                    # A search that is called beside a tool runs only with the next request.
                    is_searching = any("result" not in search for search in self.searches.values())
                    if any(result.is_final for result in results) and not (has_failed or is_searching):
                        self.was_ended_by_a_call = True
                        return _closing_words(response)
                case "end_turn" | "stop_sequence":
                    return _closing_words(response)
                case "refusal":
                    raise Refused("stopped with refusal")
                case other:
                    raise Unavailable(f"stopped with {other}")
        raise Unavailable(f"not finished after {ROUNDS} rounds")

    def with_sources(self, words: str) -> str:
        """Adds the sources to Claude's words.

        What Claude puts straight into a tool call has no citation, so then all that it found is shown.
        """
        sources = list((self._cited or self._found).items())[:MOST_SOURCES]
        links = [f"🔗 {shorten(title, TITLE_LENGTH)}\n{url}" for url, title in sources]
        return paragraphs(words, "\n".join(links))

    async def _ask(self) -> Response:
        self.rounds += 1
        earlier = self._shown

        def show(steps: Sequence[Step]) -> None:
            self._shown = [*earlier, *steps]
            self.show(self._shown)

        # Tools come before the system prompt, so this one mark caches both.
        system = [{"type": "text", "text": self.system, "cache_control": {"type": "ephemeral"}}]
        request = {"system": system, "tools": self.tools, "messages": self.messages}
        response = await self.claude.ask(self.user_id, request, self.deadline, show)
        # The API refuses an empty text block, even one of its own.
        if content := [part for part in response.content if part["type"] != "text" or part["text"].strip()]:
            self.messages.append({"role": "assistant", "content": content})
        self._note_sources(response)
        return response

    def _note_sources(self, response: Response) -> None:
        for block in response.content:
            if block["type"] == "server_tool_use":
                self.searches[block["id"]] = {"name": block["name"], "input": block["input"]}
            elif block["type"] == "web_search_tool_result":
                failed = isinstance(content := block["content"], dict)
                found = {} if failed else {page["url"]: page.get("title") or "" for page in content}
                result = content["error_code"] if failed else " ".join(found)
                self.searches[block["tool_use_id"]] |= {"result": result, "is_error": failed}
                self._found |= found
            for citation in block.get("citations") or ():
                if url := citation.get("url"):
                    self._cited.setdefault(url, citation.get("title") or "")


def without_markdown(words: str) -> str:
    return MARKDOWN.sub("", words)


def without_receipts(words: str, translator: Translator) -> str:
    """Takes out what only code may write: a receipt's signs and headings, and its line for no change."""
    headings = tuple(
        heading for speaker in (translator, Translator()) for heading in _headings(speaker) if heading
    )
    kept = []
    for line in without_markdown(words).splitlines():
        rest = FROM_A_MARK.sub("", line).rstrip()
        for speaker in (translator, Translator()):
            rest = rest.replace(speaker.say("No reminders changed."), "").rstrip()
        bare = re.sub(r"^\W+", "", rest).casefold()
        if (bare or rest == line.rstrip()) and not bare.startswith(headings):
            kept.append(rest)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def without_marks(words: str) -> str:
    """Removes the marks from a question or a button, and keeps its words."""
    return re.sub(f"[{MARKS}]\ufe0f? ?", "", without_markdown(words)).strip()


def has_question_mark(words: str) -> bool:
    return any(mark in words for mark in "?？؟")


async def _run(call: Json, response: Response, run_tool: RunTool) -> ToolResult:
    is_whole = response.stop_reason == "tool_use" and call["id"] not in response.unreadable
    return await run_tool(call["name"], call["input"], None if is_whole else CUT_OFF)


def _as_block(call: Json, result: ToolResult) -> Json:
    answer = {"type": "tool_result", "tool_use_id": call["id"], "content": result.text}
    return answer | {"is_error": True} if result.is_error else answer


def _closing_words(response: Response) -> str:
    """Returns Claude's words after its last search. Those before a search only announce it."""
    words = ""
    for block in response.content:
        words = "" if block["type"] == "web_search_tool_result" else words + block.get("text", "")
    return words.strip()


def _headings(translator: Translator) -> list[str]:
    say = translator.say
    lines = [
        say("✅ Reminder set: {text}", text="\0"),
        say("🗑 Cancelled: {text}", text="\0"),
        say("➡️ Moved: {text}", text="\0"),
        say("✏️ Changed: {text}", text="\0"),
        say("⏸ Paused: {text}", text="\0"),
    ]
    return [without_marks(line.partition("\0")[0]).casefold() for line in lines]
