"""The terminal as a chat: commands stand in for buttons."""

import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import count

from reminderd.core.messages import Attachment, DownloadFailed, Message, Sent, ShowProgress, Step, harmless
from reminderd.store.tables import Chat


class TerminalChannel:
    def __init__(self) -> None:
        self._message_ids = count(time.time_ns() // 1_000)
        self._streamed = ""  # Claude's closing words, which the reply need not repeat.

    async def send(self, chat: Chat, message: Message) -> Sent:
        text = message.text.removeprefix(self._streamed).strip("\n")
        keys = [f"  [{each.label}] {each.command}" for row in message.buttons for each in row]
        _write("\n".join([text, *keys, "", ""]))
        return Sent(next(self._message_ids))

    async def replace(self, chat: Chat, message_id: int, message: Message | None) -> None:
        """What is printed stays. The receipt that follows says the same as the edit would."""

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
            _write(so_far[len(printed) :])
            printed, self._streamed = so_far, steps[-1].text.strip() if steps and not steps[-1].tool else ""

        try:
            yield show
        finally:
            _write("\n" if printed else "")


def _write(text: str) -> None:
    sys.stdout.write("\n".join(map(harmless, text.split("\n"))))
    sys.stdout.flush()
