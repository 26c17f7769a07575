"""Emptying the outbox. One transaction records the sends that have ended and picks the next."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Collection, Mapping
from datetime import datetime

from reminderd.core.clock import Clock, Signal
from reminderd.core.damage import set_aside_on_error
from reminderd.core.messages import Channel, Message, SendFailure, Sent, UnknownFailure
from reminderd.delivery import late
from reminderd.delivery.pacing import Pacer
from reminderd.delivery.rendering import PreparedSend, prepare
from reminderd.delivery.results import Result, ResultRecorder
from reminderd.settings import Settings
from reminderd.store import outbox
from reminderd.store.database import Database
from reminderd.store.tables import Chat, Outgoing
from reminderd.store.transactions import DatabaseError, Session, all_or_nothing, one_batch

log = logging.getLogger(__name__)

IN_FLIGHT = 32  # Picked, with no result committed. A crash can repeat no more than this.
UNRECORDED = 1  # With pacing on, no send starts while more than this many have ended unrecorded.
GATHER_SECONDS = 0.05  # In an unpaced burst, sends that end this soon are all recorded in one commit.
# What is sent to strangers is not stored. It counts as one chat, so it goes at one chat's pace.
UNSTORED = 0
MOST_UNSTORED = 100


class Sender:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        channels: Mapping[str, Channel],
        clock: Clock,
        pacer: Pacer,
    ) -> None:
        self.signal = Signal()
        self._database, self._settings, self._channels, self._clock = database, settings, channels, clock
        self._running_since = clock()
        self._pacer = pacer
        self._stopping = False
        self._sending: dict[int, asyncio.Task[Result]] = {}  # By chat: each has one at most.
        self._unstored: deque[PreparedSend] = deque(maxlen=MOST_UNSTORED)
        self._recorded = asyncio.Event()
        self._rings_first = False
        self._fired_for, self._resumes_at = self._running_since, 0.0  # One instant, on both clocks.
        self.unread = late.UnreadMessages(self.signal.set)

    @property
    def is_busy(self) -> bool:
        return bool(self._sending)

    def send_when_idle(self, channel: str, external_id: int, text: str) -> None:
        """Sends a text after all that is in the outbox. It is tried once, and never stored."""
        chat = Chat(id=UNSTORED, channel=channel, external_id=external_id)
        self._unstored.append(PreparedSend(UNSTORED, chat, Message(text)))
        self.signal.set()

    def hold_until(self, instant: datetime) -> float:
        """Lets no new send start before an instant that is moments away. Returns it in monotonic time."""
        seconds = (instant - self._clock()).total_seconds()
        self._fired_for, self._resumes_at = instant, time.monotonic() + seconds
        return self._resumes_at

    async def run(self) -> None:
        """Sends until `stop`, and then records the sends under way, so that a restart repeats none."""
        try:
            while self._sending or not self._stopping:
                began = time.monotonic()
                await self._step(0 if self._stopping else IN_FLIGHT)
                if not self._pacer.is_on and len(self._sending) > IN_FLIGHT // 2:
                    await asyncio.wait(self._sending.values(), timeout=GATHER_SECONDS)
                if self._sending or not self._stopping:
                    await self.signal.wait(until=self._pacer.next_opening(began))
        finally:
            for task in self._sending.values():
                task.cancel()

    def stop(self) -> None:
        self._stopping = True
        self.signal.set()

    async def _step(self, in_flight: int) -> bool:
        ended = {chat_id: task.result() for chat_id, task in self._sending.items() if task.done()}
        busy = self._sending.keys() - ended.keys()
        now = time.monotonic()
        room = self._pacer.allowance(now, max(0, in_flight - len(busy)))
        waiting = busy | self._pacer.chats_in_gap(now)

        def record_and_pick(session: Session) -> list[PreparedSend | None]:
            recorder = ResultRecorder(session, self._settings, self._running_since, self.unread.are_fetched)
            recorder.record(list(ended.values()))
            return self._pick(session, waiting, room)

        picked = await self._database.write(record_and_pick)
        for chat_id in ended:
            del self._sending[chat_id]
        self._recorded.set()
        if picked:  # When both are backed up, replies and overdue rings take turns.
            self._rings_first = not self._rings_first
        if self._unstored and len(picked) < room and UNSTORED not in waiting:
            picked.append(self._unstored.popleft())
        for prepared in filter(None, picked):
            start = self._pacer.book(prepared.chat, max(time.monotonic(), self._resumes_at))
            self._sending[prepared.chat.id] = task = asyncio.create_task(self._send(prepared, start))
            task.add_done_callback(self._on_sent)
        if None in picked:
            self.signal.set()
        return bool(picked)

    def _pick(self, session: Session, waiting_chats: Collection[int], room: int) -> list[PreparedSend | None]:
        """Prepares the next sends. A None stands for a row that was withdrawn, or did not fit."""
        now = self._fired_for if time.monotonic() < self._resumes_at else self._clock()
        ids = outbox.next_ids(session, self._channels.keys(), now, waiting_chats, room, self._rings_first)
        try:
            return self._prepare(session, ids, now)
        except DatabaseError:
            raise
        except Exception:
            return [send for outgoing_id in ids for send in self._prepare_alone(session, outgoing_id, now)]

    def _prepare(self, session: Session, ids: list[int], now: datetime) -> list[PreparedSend | None]:
        rows = sorted(outbox.load(session, ids), key=lambda row: ids.index(row[0].id))
        rows = [row for row in rows if not self.unread.holds_back(session, row[0], now)]
        sends = [prepare(session, self._settings, outgoing, now) for outgoing, _ in one_batch(rows)]
        for (outgoing, _), prepared in zip(rows, sends, strict=False):
            if prepared is None:
                outbox.withdraw(session, outgoing)
        return sends + [None] * (len(rows) - len(sends))

    def _prepare_alone(self, session: Session, outgoing_id: int, now: datetime) -> list[PreparedSend | None]:
        with set_aside_on_error(session, self._settings, Outgoing, outgoing_id, now):
            try:
                with all_or_nothing(session):
                    return self._prepare(session, [outgoing_id], now)
            except Exception as error:  # One damaged dose must not silence the rest of its round.
                if isinstance(error, DatabaseError) or not outbox.split_round(session, outgoing_id):
                    raise
        return [None]

    async def _send(self, prepared: PreparedSend, start: float) -> Result:
        await asyncio.sleep(start - time.monotonic())
        # While the database is busy, each further send would be one more for a crash to repeat.
        while self._pacer.is_on and sum(task.done() for task in self._sending.values()) > UNRECORDED:
            self._recorded.clear()
            await self._recorded.wait()
            await asyncio.sleep(self._pacer.book(prepared.chat, time.monotonic()) - time.monotonic())
        channel, began = self._channels[prepared.chat.channel], self._clock()
        outcome: Sent | SendFailure = Sent(prepared.replaces)
        try:
            if prepared.replaces:
                await channel.replace(prepared.chat, prepared.replaces, prepared.message)
            elif prepared.message:
                outcome = await channel.send(prepared.chat, prepared.message)
        except SendFailure as failure:
            outcome = failure
        except (Exception, asyncio.CancelledError) as error:  # A library may let a cancellation leak out.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            log.exception("send_raised outbox_id=%s", prepared.outgoing_id)
            outcome = UnknownFailure(type(error).__name__)
        # The user may see a message long before its answer is read here, as when the host is suspended.
        return Result(prepared, outcome, began if isinstance(outcome, Sent) else self._clock())

    def _on_sent(self, task: object) -> None:
        # In an unpaced burst of slower sends, half are recorded while the other half are under way.
        if self._pacer.is_on or sum(not send.done() for send in self._sending.values()) <= IN_FLIGHT // 2:
            self.signal.set()
