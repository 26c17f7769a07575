"""Requests, time, crashes and send faults in any order, against a model of what is owed."""

import re
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.durability.mishaps import crash
from tests.fakes.claude import FakeClaude
from tests.fakes.telegram import DROP, FakeTelegram, RetryAfter
from tests.harness import ADA, BO, START, Bot, FakeClock, at

pytestmark = pytest.mark.slow

MINUTES = st.integers(1, 40).map(lambda minutes: timedelta(minutes=minutes))


@dataclass
class Promise:
    user: int
    due: datetime
    cancelled_after: int | None = None  # How many messages had been sent by then.


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.resources, self.clock = ExitStack(), FakeClock(at(START))
        folder = self.resources.enter_context(TemporaryDirectory())
        self.telegram = self.resources.enter_context(FakeTelegram(now=self.clock))
        claude = self.resources.enter_context(FakeClaude())
        self.bot = Bot(f"sqlite:///{folder}/model.db", self.telegram, claude, self.clock)
        self.resources.callback(self.bot.close)
        self.promises, self.crashes, self.crashes_in_a_row = {}, 0, 0

    @rule(user=st.sampled_from([ADA, BO]), delay=MINUTES)
    def ask(self, user, delay):
        words = f"parcel p{len(self.promises)}"
        self.telegram.say(f"in {delay.seconds // 60} minutes, {words}", user)
        self.promises[words] = Promise(user, self.clock.now + delay)

    @precondition(lambda self: self.cancellable())
    @rule(data=st.data())
    def undo(self, data):
        receipt = data.draw(st.sampled_from(self.cancellable()))
        self.promises[_words(receipt)].cancelled_after = len(self.telegram.sent)
        self.telegram.press(receipt, "Undo")

    @rule(length=MINUTES)
    def lose_time(self, length):
        self.clock.now += length

    @rule()
    def work(self):
        self.bot.settle()
        self.crashes_in_a_row = 0

    @precondition(lambda self: self.crashes_in_a_row < 3)  # More, and a message is rightly set aside.
    @rule(steps=st.integers(1, 9), committed=st.booleans())
    def work_and_crash(self, steps, committed):
        crashed = crash(self.bot, steps, committed)
        self.crashes += crashed
        self.crashes_in_a_row += crashed

    @rule(fault=st.sampled_from([500, 502, DROP, RetryAfter(20)]))
    def spoil_a_send(self, fault):
        self.telegram.fail("sendMessage", fault)

    @invariant()
    def nothing_rings_early_elsewhere_or_after_undo(self):
        for place, message in enumerate(self.telegram.sent):
            if message.original.startswith("⏰"):
                promise = self.promises[_words(message)]
                assert message.chat == promise.user
                assert datetime.fromtimestamp(message.date, UTC) >= promise.due
                assert promise.cancelled_after is None or place < promise.cancelled_after

    @invariant()
    def a_receipt_has_exactly_one_reminder_behind_it(self):
        stored = Counter(each.text for each in self.bot.rows())
        for receipt in self.sent("✅"):
            assert stored[_words(receipt)] == 1 or self.promises[_words(receipt)].cancelled_after is not None

    def teardown(self):
        with self.resources:
            for _ in range(2 + len(self.telegram._faults["sendMessage", None])):
                self.bot.jump(hours=1)
            self.nothing_rings_early_elsewhere_or_after_undo()
            receipts, rings = (Counter(map(_words, self.sent(mark))) for mark in ("✅", "⏰"))
            assert receipts.keys() == self.promises.keys()
            assert rings.keys() == {
                words for words, each in self.promises.items() if each.cancelled_after is None
            }
            # Each of the two chats has one send in flight at most.
            assert receipts.total() - len(receipts) + rings.total() - len(rings) <= 2 * self.crashes

    def sent(self, mark):
        return [each for each in self.telegram.sent if each.original.startswith(mark)]

    def cancellable(self):
        standing = [(each, self.promises[_words(each)]) for each in self.sent("✅")]
        return [each for each, owed in standing if owed.cancelled_after is None and owed.due > self.clock.now]


def _words(message):
    return re.search(r"parcel p\d+", message.original)[0]


TestPromises = Promises.TestCase
TestPromises.settings = settings(max_examples=10, stateful_step_count=30)
