"""A state machine that lives one patient's history in the chat. Each step lets time pass, and then acts."""

import re
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from typing import ClassVar, NamedTuple
from zoneinfo import ZoneInfo

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.patient.chat import ADA, DirectBot
from tests.patient.model import DAY, DONE, SKIPPED, SMALL_STEP_BACK, TICK, Expectation, Step, Times, Trip
from tests.patient.patient import ASKED, DROPPED, KEPT, PROMISE, TWICE, Patient, expect
from tests.patient.reading import at, moments

ENDLESS = 150
LONG_AGO = datetime.min.replace(tzinfo=UTC)
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
PLACES = {
    "New York": "America/New_York",
    "London": "Europe/London",
    "Chicago": "America/Chicago",
    "Los Angeles": "America/Los_Angeles",
    "Dubai": "Asia/Dubai",
    "Kolkata": "Asia/Kolkata",
    "Tokyo": "Asia/Tokyo",
    "Auckland": "Pacific/Auckland",
}
# An ordinary week, and the days before the clocks go forward and back.
STARTS = [
    ("New York", "2026-06-09"),
    ("New York", "2026-03-06"),
    ("New York", "2026-10-30"),
    ("London", "2026-03-27"),
    ("London", "2026-10-23"),
    ("Auckland", "2026-04-03"),
]
CLOCKS = {
    1: ["08:00", "09:00", "06:15", "13:00", "18:00", "21:00", "23:30", "02:30"],
    2: ["08:00 20:00", "09:00 21:00", "08:00 20:30", "07:15 18:00", "11:00 23:00"],
    3: ["08:00 14:00 20:00", "07:00 15:00 23:00", "06:30 13:15 21:45"],
}
KINDS = ["daily", "course", "hours", "hours course", "weekly", "taper", "alternating", "cycle", "from done"]
YEARS = 3 * 365 * 24
# How many hours a clock is ahead, and for how many minutes.
WRONG_CLOCKS = [
    (3, 0),
    (3, 70),
    (11, 0),
    (11, 430),
    (20, 0),
    (20, 70),
    (70, 0),
    (288, 70),
    (YEARS, 0),
    (YEARS, 3000),
]
ON_A_NOTICE = {"Done": "Taken just now", "Skip": "Skipped"}

clock_sets = st.tuples(st.sampled_from([1, 1, 2, 2, 3]), st.integers(0, 39))
places = st.sampled_from(list(PLACES))
days = st.integers(1, 3)
notice_labels = st.sampled_from([None, "Taken on time", "Done", "Skip"])


class Wait(NamedTuple):
    rings: int
    takes: bool  # Whether each is marked done as it rings.
    minutes: int  # After the last.


waits = st.builds(
    Wait, st.sampled_from([0, 0, 1, 1, 2]), st.booleans(), st.sampled_from([1, 7, 7, 50, 200, 430, 790, 1310])
)


class Change(NamedTuple):
    """What Undo would take back."""

    receipt: object
    step: int
    inverse: object  # How to take it back once other things have happened.
    upsets: int = 0


class Memory(NamedTuple):
    """A backup, and how things stood when it was made."""

    backup: object
    expectations: list
    rows: dict
    rings: list


def pick_clocks(a_day, index):
    return tuple(map(time.fromisoformat, CLOCKS[a_day][index % len(CLOCKS[a_day])].split()))


def spoken(clocks):
    *others, last = (f"{clock:%-I:%M%p}".lower() for clock in clocks)
    return f"{', '.join(others)} and {last}" if others else last


def is_undone(message):
    """A zone goes back even if a later change to the plan stays."""
    return "Undone" in message.text or "Time zone:" in message.text


def plan(kind, clocks, length, now):
    """Returns what to say, with {} for the clock times, and the times, the steps and whether they end."""
    times, a_day = Times(clocks), len(clocks)
    hours = (12, 8, 6)[a_day - 1]
    by_hours = Times(hours=hours, start=now)
    match kind:
        case "daily":
            return "pills 5 mg every day at {}", times, [Step(5)] * ENDLESS, False
        case "course":
            return (
                f"pills every day at {{}} for {length + 2} days",
                times,
                [Step()] * (length + 2) * a_day,
                True,
            )
        case "hours":
            return f"pills every {hours} hours", by_hours, [Step()] * ENDLESS, False
        case "hours course":
            return (
                f"pills every {hours} hours for {length + 1} days",
                by_hours,
                [Step()] * ((length + 1) * 24 // hours),
                True,
            )
        case "weekly":
            weekly = Times(clocks[:1], weekdays=(0, 3))
            return (
                f"pills every Monday and Thursday at {{}} for {length + 3} doses",
                weekly,
                [Step()] * (length + 3),
                True,
            )
        case "taper":
            words = (
                f"pills every day at {{}}: 40mg for {length} days, then 20mg for 2 days, then 10mg for 2 days"
            )
            return words, times, [Step(mg) for mg in [40] * length + [20, 20, 10, 10] for _ in clocks], True
        case "alternating":
            return (
                "pills daily at {}, alternating 5mg and 3mg",
                Times(clocks[:1]),
                [Step(5), Step(3)] * ENDLESS,
                False,
            )
        case "cycle":
            steps = [*[Step()] * length, Step(days_off=2)] * ENDLESS
            return (
                f"pills every day at {{}}, {length + 1} days on 2 days off",
                Times(clocks[:1]),
                steps,
                False,
            )
        case "from done":
            return (
                f"pills {hours} hours after I last did it",
                replace(by_hours, from_done=True),
                [Step()] * ENDLESS,
                False,
            )


class History(RuleBasedStateMachine):
    most_steps = 16  # The first sets the plan.
    tally: ClassVar = Counter()
    distinct: ClassVar = set()

    def __init__(self):
        super().__init__()
        self.bot, self.log, self.rings, self.questions, self.changes = None, [], [], [], []
        self.last_receipt = self.last_move = None
        self.has_added = self.has_been_ahead = False
        self.memories, self.hold_ended_at = [], LONG_AGO
        self.steps = 0
        self.events = 0  # Counts what makes a snapshot stale.
        self.upsets = 0  # Counts what may stand in the way of Undo: answers, trips and wrong clocks.

    @property
    def now(self):
        return self.bot.clock.now

    @property
    def expects(self):
        return self.patient.expects

    @property
    def today(self):
        return self.expects.day(self.now)

    @initialize(
        start=st.sampled_from(STARTS),
        hour=st.sampled_from(["14:03", "05:11", "10:41", "22:19"]),
        kind=st.sampled_from(KINDS),
        clocks=clock_sets,
        length=days,
    )
    def set_a_plan(self, start, hour, kind, clocks, length):
        zone = ZoneInfo(PLACES[start[0]])
        self.bot = DirectBot(at(f"{start[1]} {hour}", zone), zone)
        self.kind, (self.words, times, steps, ends) = kind, plan(kind, pick_clocks(*clocks), length, self.now)
        self.patient = Patient(
            [
                Expectation(
                    zone, times, tuple(steps), ends, self.now, prescribed=tuple(step.amount for step in steps)
                )
            ]
        )
        self.log.append(f"In {zone}, {start[1]} {hour}")
        (receipt,) = self.say(self.words.format(times.clocks and spoken(times.clocks)))
        expect("Undo" in receipt.buttons, DROPPED, "the plan was not set")
        self.first_message = self.bot.last_said
        self.patient.read_receipt(receipt)
        self.tally[f"plan: {kind}"] += 1

    # Answers

    @rule(
        wait=waits,
        back=st.sampled_from([1, 1, 1, 2, 3]),
        label=st.sampled_from(["Done", "Done", "1 h", "10 min", "Skip"]),
    )
    def answer_a_ring(self, wait, back, label):
        self.wait(wait._replace(rings=wait.rings or not self.rings, takes=False))
        if self.rings:
            self.answer(self.rings[-min(back, len(self.rings))], label)

    @rule(wait=waits)
    def take_it_early(self, wait):
        self.wait(wait)
        heard = self.choose(self.say("already took the pills"), "^pills")
        self.one_dose("done early", heard, lambda expected, dose: expected.take(dose, self.now))

    @rule(wait=waits, day=st.integers(0, 3))
    def skip_one(self, wait, day):
        self.wait(wait)
        heard = self.say(f"skip the pills on {self.date(day)}" if day else "skip the next pills")
        self.one_dose("skip one", self.choose(heard, "^Skip:"), Expectation.skip)

    # Stretches

    @rule(wait=waits, first=days, length=days, is_pause=st.booleans())
    def leave_out_some_days(self, wait, first, length, is_pause):
        self.wait(wait)
        words = "pause the pills from {} until {}" if is_pause else "skip the pills from {} to {}"
        stretch = self.today + first * DAY, self.today + (first + length + 1) * DAY, is_pause
        heard = self.say(words.format(self.date(first), self.date(first + length + is_pause)))
        self.changed(
            "pause later" if is_pause else "skip a stretch",
            heard,
            lambda expected: expected.silence(*stretch),
        )

    @precondition(lambda self: self.expects.doses[self.expects.counted :] or self.expects.stretches)
    @rule(wait=waits)
    def unskip(self, wait):
        self.wait(wait)
        self.changed("unskip", self.say("unskip the pills"), lambda expected: expected.unskip(self.now))

    @rule(wait=waits, length=st.integers(0, 3))
    def pause(self, wait, length):
        self.wait(wait)
        until = [self.today + (length + 1) * DAY] if length else []
        heard = self.say(f"pause the pills until {self.date(length + 1)}" if length else "pause the pills")

        def pause(expected):
            expected.pause(*until)
            expected.keep_count(self.now)

        self.changed("pause", heard, pause)

    @precondition(lambda self: any(stretch.is_pause for stretch in self.expects.stretches))
    @rule(wait=waits)
    def resume(self, wait):
        self.wait(wait)
        self.changed("resume", self.say("resume the pills"), lambda expected: expected.resume(self.now))

    @precondition(lambda self: self.offer("^Add"))
    @rule(wait=waits)
    def add_them_at_the_end(self, wait):
        offer = self.offer("^Add")
        self.wait(wait)
        self.has_added = True
        self.changed("add at the end", self.press(offer, "^Add"), lambda expected: expected.make_up(self.now))

    # Changes

    @rule(
        wait=waits,
        clocks=clock_sets,
        same_number=st.booleans(),
        choice=st.sampled_from(["All", "All", "Only", None]),
    )
    def move(self, wait, clocks, same_number, choice):
        self.wait(wait)
        times = self.expects.times
        if times.from_done or (times.hours and not self.expects.to_ring(12)):
            return
        is_plain = self.kind in ("daily", "course", "taper", "hours", "hours course") and not self.has_added
        a_day = clocks[0] if is_plain and not same_number else len(times.clocks) or 1
        new = pick_clocks(a_day, clocks[1])
        if a_day == 1 and len(times.clocks) > 1:
            heard = self.say(f"move the pills to every day at {spoken(new)}")
        else:
            heard = self.say(f"move the pills to {spoken(new)}")
        if heard[0].button("^All"):
            self.questions.append((heard[0], new))
            if choice:
                self.answer_question(choice)
        elif not (times.hours and a_day == 1):
            self.retime("new times", heard, Times(new, times.weekdays))
            if "Undo" in heard[0].buttons and len(times.clocks) == a_day:
                self.last_move = self.bot.last_said, self.last_receipt

    @precondition(lambda self: self.questions)
    @rule(wait=waits)
    def press_an_old_choice(self, wait):
        self.wait(wait)
        self.answer_question("All")

    @precondition(lambda self: self.offer(" instead"))
    @rule()
    def take_the_other_choice(self):
        self.steps += 1
        heard = self.press(self.offer(" instead"), " instead")
        self.changed("the other choice", heard, lambda e: e.change(self.now, e.times, any_gap=True))

    @precondition(lambda self: self.expects.times.clocks and "{}" in self.words and not self.changes)
    @rule(wait=waits, index=st.integers(0, 39))
    def edit_the_request(self, wait, index):
        self.wait(wait)
        times = self.expects.times
        times = replace(times, clocks=pick_clocks(len(times.clocks), index))
        self.retime("edit", self.edit(self.first_message, self.words.format(spoken(times.clocks))), times)

    @precondition(
        lambda self: self.last_move and self.changes[-1:] and self.changes[-1].receipt is self.last_move[1]
    )
    @rule(wait=waits, index=st.integers(0, 39))
    def edit_a_move(self, wait, index):
        self.wait(wait._replace(takes=False))
        times = self.expects.times
        if len(times.clocks) > 1:
            times = replace(times, clocks=pick_clocks(len(times.clocks), index))
            heard = self.edit(self.last_move[0], f"move the pills to {spoken(times.clocks)}")
            earlier = self.changes[-1]

            def again(expected):
                before = expected.earlier if earlier.step == self.events else expected
                return [*expected.change(self.now, times), *before.change(self.now, times)]

            self.changed("edit a move", heard, again)
            self.changes = self.changes[-1:] and [self.changes[-1]._replace(step=None, inverse=None)]

    @rule(wait=waits, day=days, amount=st.sampled_from([15, 25]))
    def change_the_amount(self, wait, day, amount):
        self.wait(wait)
        since = self.today + day * DAY

        def change(expected):
            expected.amounts = tuple(sorted((dict(expected.amounts) | {since: amount}).items()))

        self.changed("new amount", self.say(f"from {self.date(day)} the pills is {amount} mg"), change)

    @precondition(lambda self: not self.expects.trip)
    @rule(wait=waits, place=places)
    def fly(self, wait, place):
        self.wait(wait)
        zone, home = ZoneInfo(PLACES[place]), self.expects.zone
        if zone != home:
            heard = self.say(f"I'm in {place} now")
            self.changed(
                "zone", heard, lambda e: e.travel(self.now, zone), lambda e: e.travel(self.now, home)
            )

    @precondition(lambda self: not self.expects.trip)
    @rule(wait=waits, place=places, first=st.integers(1, 2), length=days)
    def plan_a_trip(self, wait, place, first, length):
        self.wait(wait)
        trip = Trip(ZoneInfo(PLACES[place]), self.today + first * DAY, self.today + (first + length) * DAY)
        if trip.zone != self.expects.zone:
            heard = self.say(f"I'm in {place} from {self.date(first)} to {self.date(first + length)}")
            self.changed("trip", heard, lambda expected: [expected.copy(trip=trip)])

    @precondition(lambda self: self.changes and self.changes[-1].receipt)
    @rule(wait=waits)
    def undo(self, wait):
        change = self.changes[-1]
        self.wait(wait if change.inverse else Wait(0, False, 1))
        is_fresh = change.step == self.events
        if not (is_fresh or change.inverse):
            return
        heard = self.press(change.receipt, "Undo")
        took = any(map(is_undone, heard))
        expect(took or change.upsets != self.upsets, PROMISE, "Undo was refused, though nothing has changed")

        def take_back(expected):
            before = expected.earlier.copy()
            if not is_fresh:
                return change.inverse(expected)
            following = next(before.coming(), None)
            if not (change.inverse and following and following.due <= self.now):
                return [before]
            soonest = self.now + before.times.half_gaps[0]
            late = [e for e in before.sleep(self.now) if all(d.rings_at >= soonest for d in e.to_ring(12))]
            return [*change.inverse(expected), *late]

        self.changed(
            "undo" if is_fresh else "undo later",
            heard,
            take_back,
            took=took,
        )
        self.changes, self.questions = [Change(None, None, None)], []

    # Mishaps

    @rule(wait=waits, hours=st.sampled_from([0, 3, 14, 22, 50]), label=notice_labels)
    def go_down(self, wait, hours, label):
        self.wait(wait)
        self.answer_a_notice(self.sleep(hours * HOUR), label)
        self.tally["downtime" if hours else "restart"] += 1

    @rule(
        wait=waits,
        cause=st.sampled_from(["outage", "block", "silent block", "hold"]),
        hours=st.sampled_from([3, 14, 22, 50]),
        label=notice_labels,
    )
    def be_held_up(self, wait, cause, hours, label):
        self.wait(wait)
        if cause == "hold":
            (receipt,) = self.say(f"hold everything for {hours} hours")
            expect("Holding" in receipt.text, PROMISE, "the hold was refused")
            heard = self.bot.wait(hours=hours)
            self.hold_ended_at = self.now
        elif cause == "outage":
            heard = self.note("Telegram fails", self.bot.fail(ADA))
            heard += self.bot.wait(seconds=hours * 3600 - 30) + self.bot.recover(ADA)
        else:
            heard = self.note(f"A {cause} begins", self.bot.block(ADA, is_announced=cause == "block"))
            heard += self.bot.wait(hours=hours) + self.bot.unblock(ADA)
        self.upsets += 1
        self.answer_a_notice(self.catch_up(self.note(f"The {cause} ends", heard)), label)
        self.tally[cause] += 1

    @rule(wait=waits, error=st.sampled_from(WRONG_CLOCKS), restart=st.booleans())
    def have_a_wrong_clock(self, wait, error, restart):
        self.wait(wait)
        began, ahead, lasts = self.now, error[0] * HOUR, error[1] * MINUTE
        past = {due for due in self.due_times() if due <= began}  # A trip may move a later one.
        heard = self.note(f"The clock jumps {ahead} ahead", self.bot.jump(seconds=ahead.total_seconds()))
        if is_small := ahead <= SMALL_STEP_BACK:
            self.catch_up(heard)
            self.pass_time(lasts)
        else:
            heard += self.note(None, self.bot.wait(seconds=lasts.total_seconds()))
        self.bot.keep_house(lasts)
        expect(past <= self.due_times(), KEPT, "rows have gone")
        if restart:
            self.bot.restart()
        if is_small:
            self.set_back(ahead, began)
        else:
            self.put_right(ahead, [message for message in heard if message.is_ring])
        self.bot.keep_house(timedelta())
        self.has_been_ahead = True
        self.tally["clock hours ahead" if is_small else "clock far ahead"] += 1

    @rule(wait=waits, hours=st.sampled_from([1, 5, 11]))
    def have_the_clock_set_back(self, wait, hours):
        self.wait(wait)
        if self.now - hours * HOUR < self.hold_ended_at:
            return  # The hold would be in force again, which the model does not follow.
        self.set_back(hours * HOUR, LONG_AGO)
        self.tally["clock set back"] += 1

    @rule(
        wait=waits,
        steps_back=st.sampled_from([1, 1, 2, 3]),
        is_lost=st.booleans(),
        minutes=st.sampled_from([0, 20, 840]),
        sign=st.sampled_from([None, "✅", "⏭"]),
    )
    def restore(self, wait, steps_back, is_lost, minutes, sign):
        """The backup is from the start of this step, or of an earlier one."""
        self.wait(wait)
        memory, stopped = self.memories[-steps_back:][0], self.now
        heard = self.bot.restore(memory.backup, is_lost, minutes * MINUTE)
        self.patient.expectations, self.patient.rows = memory.expectations, memory.rows
        self.patient.promised, self.rings, self.memories = [], memory.rings, []
        self.changes, self.questions, self.last_receipt = [Change(None, None, None)], [], None
        made = memory.backup.at.astimezone(self.expects.zone)
        self.note(f"Restored to {made:%a %d %R}, " + ("database lost" if is_lost else "database kept"), heard)

        question = next((message for message in heard if message.tells_of_a_restore), None)
        expect(question or not is_lost, ASKED, "nobody was told")
        # After a wrong clock, the replaced database may not show when it last ran.
        ends = [stopped] * (not is_lost) + [self.now] * (is_lost or self.has_been_ahead)
        self.patient.read_question(question, ends, self.now)
        self.catch_up([message for message in heard if message is not question])
        if question and sign and question.button(sign):
            self.answer_for_the_lost(question, sign)
        self.tally["restore, database lost" if is_lost else "restore"] += 1

    def teardown(self):
        """Hears the next ring, and checks the days after it by the rows that a long downtime leaves."""
        if self.bot:
            try:
                if sys.exception() is None:
                    self.wait(Wait(1, False, 0), is_step=False)
                    self.sleep(6 * DAY)
                    self.tally.update(histories=1, steps=self.steps)
                    self.distinct.add(hash(tuple(self.log)))
            finally:
                self.bot.close()

    # What the rules share

    def wait(self, wait, is_step=True):
        self.steps += is_step
        if is_step:
            expectations = [each.copy() for each in self.patient.expectations]
            self.memories.append(Memory(self.bot.back_up(), expectations, self.patient.rows, [*self.rings]))
        for _ in range(wait.rings):
            coming = self.expects.to_ring(12)
            rings = self.pass_time(coming[0].rings_at - self.now if coming else DAY)
            if rings and wait.takes:
                self.answer(rings[-1], "Done")
        if wait.minutes:
            self.pass_time(wait.minutes * MINUTE)

    def pass_time(self, length):
        return self.listen(self.note(None, self.bot.wait(seconds=length.total_seconds())), may_rest=True)

    def sleep(self, length):
        self.bot.restart()
        return self.catch_up(self.note(f"Down for {length}", self.bot.jump(seconds=length.total_seconds())))

    def catch_up(self, heard):
        """Checks what came after a stretch in which nothing got through."""
        # A late ring may change which dose is the first of a trip.
        self.patient.promised = [
            at for at in self.patient.promised if at > self.now and not self.expects.trip
        ]
        before = self.progress
        self.patient.update(lambda expected: expected.sleep(self.now))
        self.events += before != self.progress
        return self.listen(heard)

    def set_back(self, by, wrong_since):
        """Lives through the hours that the clock repeats, and stops whenever a notice may be due."""
        end = self.now
        heard = self.note(f"The clock goes back {by}", self.bot.jump(seconds=-by.total_seconds()))
        self.patient.update(lambda expected: expected.set_back(self.now, by, wrong_since))
        stops = {notice.at for expected in self.patient.expectations for notice in expected.notices}
        for stop in sorted({*stops, end}):
            heard += self.note(None, self.bot.wait(seconds=(stop - self.now).total_seconds()))
        self.listen(heard)
        self.events += 1
        self.upsets += 1

    def put_right(self, ahead, rings):
        """Nothing that happened while the clock was far ahead counts."""
        rang = [
            (ring.at - ahead, [*ring.moments("it was due ", zone), ring.at][0])
            for ring in rings
            for zone in self.expects.zones
        ]
        heard = self.note("The clock is put right", self.bot.jump(seconds=-ahead.total_seconds()))
        self.patient.update(lambda expected: expected.outlast_wrong_clock(self.now, rang))
        self.patient.promised = []
        self.listen(heard)
        self.events += 1
        self.upsets += 1

    def due_times(self):
        rows = (row for job in self.bot.jobs() for row in self.bot.history(job))
        return {datetime.fromisoformat(row["due_at"]) for row in rows}

    @property
    def progress(self):
        return self.expects.counted, self.expects.zone

    def listen(self, heard, corrected=False, may_rest=False):
        """Checks what rang up to now, and the public record. Returns the rings and the notices."""
        before = self.progress
        self.upsets += bool(self.expects.trip)
        self.patient.update(lambda expected: expected.live(self.now))
        self.patient.hear(heard, self.now)
        self.rings += (rings := [message for message in heard if message.is_about_a_dose])
        self.events += bool(rings) or before != self.progress
        self.tally.update("rings" if ring.is_ring else "notices" for ring in rings)
        if may_rest and not heard:
            return []
        jobs = [job for job in self.bot.jobs() if job["status"] != "cancelled"]
        expect(len(jobs) == 1, TWICE if jobs else DROPPED, f"one plan is {len(jobs)} reminders")
        self.patient.look_up(jobs[0], self.bot.history(jobs[0]), self.now, corrected)
        return rings

    def answer(self, ring, label):
        button = ON_A_NOTICE.get(label, label) if ring.is_too_late else label
        if button not in ring.buttons:
            return
        heard = self.press(ring, button)
        edit = next((message for message in heard if message.is_edit and message.id == ring.id), None)
        answer_so_far = self.expects.find(message=ring.id).answer
        took = bool(edit and edit.button("Undo")) and (
            not answer_so_far or (label, answer_so_far) == ("Done", SKIPPED)
        )
        is_sure = label == "Done" or ring.is_too_late
        expect(took or answer_so_far or not is_sure, PROMISE, f"{button} was not taken")

        def answer(expected):
            dose = expected.find(message=ring.id)
            if label in ("Done", "Taken on time"):
                return expected.take(dose, self.now, is_on_time=label != "Done")
            if label == "Skip":
                return expected.skip(dose)
            return expected.put_off(dose, self.now, self.now + (HOUR if label == "1 h" else 10 * MINUTE))

        if took:
            waited_for = self.expects.find(message=ring.id).rings_at
            self.patient.promised = [at for at in self.patient.promised if at != waited_for]
            self.patient.update(answer)
            self.upsets += 1
            self.events += 1
            if label != "Done" or self.expects.times.from_done:
                self.patient.promised = []
            if edit.button("^Add"):
                self.last_receipt = edit
        self.tally[f"press {label}" + " (refused)" * (not took)] += 1
        self.listen(heard, corrected=took)

    def answer_a_notice(self, heard, label):
        if label and heard and heard[-1].is_too_late:
            expect(len(heard[-1].buttons) == 3, PROMISE, "it cannot be put on record")
            self.answer(heard[-1], label)

    def answer_for_the_lost(self, question, sign):
        """Marks the latest dose that a restore asks about. It may be put down as taken on time, or now."""
        label = [label for label in question.buttons if label.startswith(sign)][-1]
        heard = self.press(question, label)

        def answer(expected):
            dose = [dose for dose in expected.doses if dose.is_lost and not dose.answer][-1]
            if sign == "⏭":
                return expected.skip(dose)
            twin = expected.copy()
            on_time = twin.take(twin.find(due=dose.due), self.now, is_on_time=True)
            return [*on_time, *expected.take(dose, self.now)]

        self.patient.update(answer)
        self.listen(heard, corrected=True)

    def answer_question(self, choice):
        question, clocks = self.questions.pop()
        if not (label := question.button(f"^{choice}")):
            return
        (first,) = moments(label, "", self.expects.zone)
        heard = self.press(question, f"^{choice}")
        times = self.expects.times
        if choice == "Only":
            self.one_dose("move one", heard, lambda expected, dose: expected.put_off(dose, self.now, first))
        elif times.hours:
            self.retime("move all", heard, replace(times, start=first), not_before=first)
        else:
            self.retime("move all", heard, replace(times, clocks=clocks))

    def retime(self, what, heard, times, not_before=None):
        old = self.expects.times

        def change(expected):
            outcomes = expected.change(self.now, times)
            if not_before:
                outcomes += [
                    each.copy(through=not_before - TICK)
                    for each in outcomes
                    if each.through < not_before
                    and all(dose.due >= not_before for dose in each.doses[each.counted :])
                ]
            return outcomes

        self.changed(
            what, heard, change, (lambda e: e.change(self.now, old)) if old.a_day == times.a_day else None
        )
        self.questions = []

    def one_dose(self, what, heard, act):
        """The receipt says which dose it was."""
        text, zone = "\n".join(message.text for message in heard), self.expects.zone
        named = moments(text, "The one due ", zone)[:1]
        if self.expects.times.clocks:  # A dose that a trip will move keeps its clock time.
            named[:0] = moments(re.sub(r" \([\w/]+\)", "", text), "The one due ", zone)[:1]

        def change(expected):
            dose = next(filter(None, map(expected.find, named)), None) if named else expected.doses[-1]
            expect(dose, PROMISE, f"no dose is due at {named}")
            expect(dose.answer != DONE, TWICE, "that dose was taken")
            return act(expected, dose)

        self.changed(what, heard, change, corrected=True)

    def changed(self, what, heard, change, inverse=None, took=None, corrected=False):
        """Follows a request. One that got no receipt was refused, and must have changed nothing."""
        receipt = next((m for m in heard if "Undo" in m.buttons and not m.text.startswith("⏰")), None)
        receipt = receipt or next((m for m in heard if "Undo" in m.buttons or (took and is_undone(m))), None)
        self.tally[what + " (refused)" * (not receipt)] += 1
        if receipt:

            def step(expected):
                before = expected.copy(earlier=None)
                outcomes = change(expected)
                outcomes = [expected] if outcomes is None else outcomes
                for outcome in outcomes:
                    outcome.earlier = before
                return outcomes

            self.patient.update(step)
            self.patient.promised = []
            rang = any(message.is_ring for message in heard)
            if not rang:
                self.patient.read_receipt(receipt)
            self.events += 1
            self.changes.append(Change(receipt, self.events, inverse, self.upsets))
            self.last_receipt = receipt
        self.listen(heard, corrected=bool(receipt) and (corrected or what.startswith("undo")))

    def offer(self, pattern):
        return self.last_receipt if self.last_receipt and self.last_receipt.button(pattern) else None

    def choose(self, heard, pattern):
        is_asked = "Never mind" in heard[0].buttons and heard[0].button(pattern)
        return self.press(heard[0], pattern) if is_asked else heard

    def date(self, days_ahead):
        return f"{self.today + days_ahead * DAY:%B %-d}"

    def say(self, text):
        return self.note(f"> {text}", self.bot.say(text))

    def edit(self, message_id, text):
        return self.note(f"> (edited) {text}", self.bot.edit(message_id, text))

    def press(self, message, pattern):
        label = message.button(pattern)
        heard = self.bot.press(message, label)
        return self.note(f"> [{label}] on #{message.id} {self.bot.telegram.toasts[-1]}", heard)

    def note(self, what, heard):
        """Keeps a transcript, to show with a failure."""
        zone = self.expects.zone
        if what:
            self.log.append(f"{self.now.astimezone(zone):%a %d %R} {what}")
        for message in heard:
            if not (message.is_edit and message.text.startswith("⏰")):
                text = " | ".join(message.text.splitlines())
                self.log.append(f"  {message.at.astimezone(zone):%a %d %R} #{message.id} {text}")
        return heard


def live(kind, steps):
    """Lives one history. Each step is the name of a rule, and its arguments."""
    state = kind()
    with _showing(lambda: state.log), ExitStack() as at_the_end:
        at_the_end.callback(state.teardown)
        for name, *arguments in steps:
            getattr(state, name)(*arguments)
            for invariant in kind.setup_state().invariants:
                invariant.function(state)


def run(kind, first_seed, histories, only=None):
    """Lives some histories, and raises at the first that breaks a rule, with its steps and transcript.

    `kind` is the state machine. `only` names kinds of step.
    """
    rules = {each.function.__name__: each.function for each in kind.setup_state().rules}
    plain = {name: rules[name] for name in rules if name not in (only or rules)}
    lived, kind = [], type(kind.__name__, (kind,), plain)

    def machine():
        lived[:] = [kind()]
        return lived[0]

    options = settings(
        max_examples=histories,
        stateful_step_count=kind.most_steps,
        phases=[Phase.generate],
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    with _showing(lambda: lived[0].log if lived else []):
        run_state_machine_as_test(seed(first_seed)(machine), settings=options)


@contextmanager
def _showing(transcript):
    try:
        yield
    except Exception as error:
        error.add_note("\n".join(transcript()))
        raise
