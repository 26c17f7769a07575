"""The terminal as a chat: commands stand in for buttons."""

import asyncio
import re
import sys
import threading
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import chain, count

from reminderd.core.messages import DownloadFailed, Message, Sent, ShowProgress, Step, escape_controls
from reminderd.store.shapes import Attachment
from reminderd.store.tables import Chat

CHOICE = re.compile(r"/pick \d+ ([1-9])")
LEAVING = ("exit", "quit", "bye", "q", ":q")


class TerminalChannel:
    def __init__(self, streams: bool = True) -> None:
        self._streams = streams
        self._message_ids = count(time.time_ns() // 1_000)
        self._streamed = ""  # Claude's closing words, which the reply need not repeat.
        self._mid_line = False
        self._keys: dict[str, str] = {}  # What can be typed for each button of the last message.

    def command_for(self, line: str) -> str:
        """Returns the command of the button whose label or number was typed, or else the line itself."""
        return self._keys.get(line.casefold(), line)

    async def send(self, chat: Chat, message: Message) -> Sent:
        text = message.text.removeprefix(f"{self._streamed}\n\n")
        if text != message.text:
            self._streamed = ""
        keys, self._keys = [], {}
        for key in chain.from_iterable(message.buttons):
            number = choice[1] if (choice := CHOICE.fullmatch(key.command)) else ""
            keys.append(f"{number:1} [{key.label}] {key.command}")
            self._keys |= dict.fromkeys(filter(None, [number, key.label.casefold()]), key.command)
        self._end_line()
        _write("\n".join([text, *keys, "", ""]))
        return Sent(next(self._message_ids))

    async def replace(self, chat: Chat, message_id: int, message: Message | None) -> None:
        """Does nothing, since what is printed stays.

        The receipt that follows says the same as the edit would.
        """

    async def answer_press(self, press: str, toast: str) -> None:
        _write(f"{toast}\n")

    async def download(self, attachment: Attachment) -> bytes:
        raise DownloadFailed

    @asynccontextmanager
    async def progress(self, chat: Chat, topic: int | None, turn_id: int) -> AsyncIterator[ShowProgress]:
        printed = ""

        def show(steps: Sequence[Step]) -> None:
            nonlocal printed
            so_far = "\n".join(f"🔧 {step.tool} {step.text}" if step.tool else step.text for step in steps)
            _write(new := so_far[len(printed) :])
            self._mid_line |= bool(new)
            printed, self._streamed = so_far, steps[-1].text.strip() if steps and not steps[-1].tool else ""

        try:
            yield show if self._streams else lambda steps: None
        finally:
            self._end_line()

    def _end_line(self) -> None:
        _write("\n" if self._mid_line else "")
        self._mid_line = False


async def typed_lines() -> AsyncIterator[str]:
    async for line in _edited_lines() if sys.stdin.isatty() else _piped_lines():
        if line.strip().casefold().removeprefix("/") in LEAVING:
            return
        if line.strip():
            yield line.strip()


async def _edited_lines() -> AsyncIterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.patch_stdout import patch_stdout

    prompt: PromptSession[str] = PromptSession("> ")
    _write("Say what to remind you of, and when. /help shows more, and exit or Ctrl-D leaves.\n")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            with patch_stdout():  # A reminder that rings appears above what is being typed.
                line = await prompt.prompt_async()
            yield line


async def _piped_lines() -> AsyncIterator[str]:
    """Yields the lines of a pipe.

    A daemon thread reads them, since a blocked read must not keep the process alive.
    """
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str | None]()

    def read() -> None:
        with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as stream:
            for line in chain(stream, [None]):
                loop.call_soon_threadsafe(lines.put_nowait, line)

    threading.Thread(target=read, daemon=True).start()
    while (line := await lines.get()) is not None:
        yield line


def _write(text: str) -> None:
    lines = re.split(r"\r?\n", text)  # CSV and calendar files end their lines with CRLF.
    sys.stdout.write("\n".join(map(escape_controls, lines)))
    sys.stdout.flush()
