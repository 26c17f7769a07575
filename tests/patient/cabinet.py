"""A state machine of a patient with two or three medicines and a chore, checked after every step.

A step names a medicine or a reminder by a number, which counts round those that it can act on.
"""

import re
import sys
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from datetime import date, time, timedelta
from itertools import count
from typing import ClassVar, NamedTuple

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.patient.chat import DirectBot
from tests.patient.household import HOUR, MINUTE, RECORD, START, instant, show
from tests.patient.machine import spoken as spoken_clocks
from tests.patient.medicines import CHORE, KINDS, MIXTURE, ZONE, Model, Reminder, Stock, day_of, spoken
from tests.patient.model import DAY, ON_TIME, TICK
from tests.patient.patient import DROPPED, PROMISE, STAYS, TOGETHER, TWICE, expect

ALLOWED = "another dose is allowed just when every limit allows it, whatever became of those not marked"
LEFT = "what is left is the count, plus refills, less losses and the doses taken since"
ASKED = "what could double a medicine or lose its counts is asked about"
FROZEN = "a dose keeps its words and its amount"
CHORES = "a chore is no medicine"
EXTRA = "an extra dose says how long it was since the last"
STAY = "a pause of all medicines is asked about once a week, and resuming lists them"
TODAY = "/meds gives each medicine with today's amount"

# The reminders that a medicine begins with, by their hours. One with none is taken as needed.
SHAPES = {"both": [(8, 20), ()], "daily": [(9,)], "as needed": [()], "two reminders": [(8,), (19,)]}
BEGINS = START + timedelta(seconds=30)  # So that nothing is counted or pressed at the very time of a dose.
SAME, DIFFERENT = "The same medicine", "A different medicine"


class Wait(NamedTuple):
    minutes: int
    takes: bool = False  # Whether each is marked done as it rings.


class Question(NamedTuple):
    message: object
    wanted: Reminder
    changes: Reminder | None  # The one that Change it is meant for, as it was.


class Change(NamedTuple):
    """What Undo would take back."""

    receipt: object
    kinds: set
    before: Model


waits = st.builds(Wait, st.sampled_from([75, 1, 20, 190, 310, 430, 1000]), st.sampled_from([True, False]))
numbers = st.sampled_from(range(12))
answers = st.sampled_from(["Change it", "Add another", "Never mind"])
shapes = st.sampled_from([*SHAPES, "both"])
limits = st.sampled_from([0, 1, 2, 4 * HOUR, 6 * HOUR])  # The number of a most, or a gap.
parts = st.sampled_from(["took", "took half", "took less"])


def pick(things, number):
    return things[number % len(things)] if things else None


def plain(words):
    """The bot may space an amount in its own way."""
    return words.replace(" ", "")


def amounts_in(text, unit):
    found = re.findall(rf"([\d.]+|½) ?{unit}", text.replace("1½", "1.5"))
    return [0.5 if number == "½" else float(number) for number in found]


def some_of(medicine, strength, number):
    unit = " ml" * (medicine.kind.unit == "ml")
    return f"{number}{unit} {medicine.names[-1]} {spoken(strength, 'mg')}".strip()


def on(moment):
    return f"on {moment.astimezone(ZONE):%B %-d at %H:%M}"


class Cabinet(RuleBasedStateMachine):
    most_steps = 16  # The first fills it.
    tally: ClassVar = Counter()

    def __init__(self):
        super().__init__()
        self.bot, self.model, self.log = DirectBot(BEGINS, ZONE), Model(), []
        self.changes = []  # Those that no later change to their medicine has followed.
        self.rings, self.questions = [], []  # Not yet checked, and not yet answered.
        self.minutes = count(5)  # Each set of times has its own, by which a button tells its reminder.

    def teardown(self):
        """A last day shows what the last steps have left to ring."""
        try:
            if sys.exception() is None and self.model.reminders:
                self.wait(Wait(24 * 60))
                self.all_is_well()
                self.tally["histories"] += 1
        finally:
            self.bot.close()

    @initialize(
        which=st.lists(st.sampled_from([0, *range(len(KINDS))]), min_size=2, max_size=3, unique=True),
        shapes=st.tuples(shapes, shapes, shapes),
        limits=st.tuples(limits, limits, limits),
        counted=st.sampled_from([3, 3, 1]),
        together=st.sampled_from([True, True, False]),
    )
    def fill(self, which, shapes, limits, counted, together=False):
        """Medicines that are `together` are due in the same minute, and so is the chore."""
        for place, kind in enumerate(KINDS[number] for number in which):
            medicine = self.model.ensure(kind, kind.name)
            for amount, hours in zip(kind.amounts, SHAPES[shapes[place]], strict=False):
                shared = tuple(time(8 if hour == 9 else hour) for hour in hours)
                self.ask_for(medicine, shared if together else self.clocks(hours), amount, "Add another")
            if self.model.log_of(medicine):
                self.limit(medicine, limits[place])
            if place < counted:
                self.count(medicine, kind.strengths[-1], 90)
        chore_at = (time(8),) if together else self.clocks((10,))
        self.ask_for(self.model.ensure(CHORE, CHORE.name), chore_at, None, None)
        self.changes = []

    # Doses

    @rule(wait=waits, which=numbers, back=st.sampled_from([1, 1, 2]), label=st.sampled_from(["Done", "Skip"]))
    def answer_a_ring(self, wait, which, back, label):
        self.wait(wait._replace(takes=False))
        doses = [dose for each in self.model.running for dose in each.doses[-back:][:1] if dose.ring]
        if dose := pick([dose for dose in doses if dose.is_open and self.button_of(dose, label)], which):
            self.change(dose, press=(dose.ring, f"^{re.escape(self.button_of(dose, label))}$"))
            dose.mark(self.now if label == "Done" else None, is_skipped=label == "Skip")

    @rule(wait=waits, which=numbers, label=st.sampled_from(["All taken", "All taken", "Skip all"]))
    def answer_a_whole_ring(self, wait, which, label):
        """However old it is, that reaches only the doses which it showed, and which have no mark."""
        self.wait(wait._replace(takes=False))
        doses = [dose for each in self.model.running for dose in each.doses if dose.ring]
        if not (ring := pick([dose.ring for dose in reversed(doses) if label in dose.ring.buttons], which)):
            return
        self.press(ring, label)
        left = [dose for dose in doses if dose.ring is ring and dose.is_open]
        for dose in left:
            dose.mark(self.now if label == "All taken" else None, is_skipped=label == "Skip all")
        self.forget_changes({dose.kind for dose in left})
        self.tally["whole rings answered"] += 1

    @rule(
        wait=waits,
        which=numbers,
        back=st.sampled_from([1, 1, 2, 3]),
        how=parts | st.sampled_from(["skipped", "unmark"]),
    )
    def correct_a_dose(self, wait, which, back, how):
        self.wait(wait)
        if not (reminder := pick([each for each in self.running if each.clocks and each.doses], which)):
            return
        dose = reminder.doses[-back:][0]
        if dose.due <= self.medicine_of(dose).settled_at or dose.kind != reminder.kind or dose.is_extra:
            return
        if how.startswith("took"):
            taken = min(dose.due + 2 * MINUTE, self.now.replace(second=0))
            if self.tell_of(reminder, dose, f"I {self.took(how, reminder, dose.amount)} {on(taken)}"):
                dose.mark(taken, None if how == "took" else 0.5)
        elif self.tell_of(reminder, dose, f"{how} {self.name_of(reminder)} {on(dose.due)}"):
            dose.mark(is_skipped=how == "skipped")

    @rule(wait=waits, which=numbers, ago=st.sampled_from([0, 0, 100]), how=parts)
    def log_a_dose(self, wait, which, ago, how):
        self.wait(wait)
        log = pick([each for each in self.running if not each.clocks], which)
        taken = self.now.replace(second=0) - ago * MINUTE if ago else self.now
        # One that is said twice is logged once.
        if not log or any(abs(dose.due - taken) <= 15 * MINUTE for dose in log.doses):
            return
        words = self.took(how, log, log.amount_on(self.today)) + f" {on(taken)}" * bool(ago)
        if taken > self.medicine_of(log).settled_at and (receipt := self.tell_of(log, None, words)):
            log.add_dose(taken, self.today).mark(taken, None if how == "took" else 0.5)
            self.check_limits(log, receipt.text)

    @rule(wait=waits, which=numbers, ago=st.sampled_from([0, 0, 100]), half=st.booleans())
    def take_an_extra_dose(self, wait, which, ago, half):
        """It counts in the stock and the limits, and every dose of the plan still rings."""
        self.wait(wait)
        reminder = pick([each for each in self.running if each.clocks and len(each.amounts) == 1], which)
        taken = self.now.replace(second=0) - ago * MINUTE if ago else self.now
        if not reminder or taken <= (medicine := self.medicine_of(reminder)).settled_at:
            return
        if any(
            abs(dose.due - taken) <= 15 * MINUTE or dose.amount != reminder.written for dose in reminder.doses
        ):
            return
        words = f"took {'half ' * half}an extra dose of #{reminder.id}" + f" {on(taken)}" * bool(ago)
        receipt = self.change(reminder, words)
        has_last = any(dose.taken and dose.taken < taken for dose in self.model.doses_of(medicine))
        expect(not has_last or "after the last dose" in receipt.text, EXTRA, receipt.text)
        dose = reminder.add_dose(taken, self.today)
        dose.mark(taken, 0.5 if half else None)
        dose.is_extra = True
        self.tally["extra doses"] += 1

    @rule(
        wait=waits, hours=st.sampled_from([3, 30, 30, 200]), words=st.sampled_from(["I'm in hospital", None])
    )
    def stay_in_hospital(self, wait, hours, words):
        """The chore rings on. No dose rings meanwhile, and none of those afterwards."""
        self.wait(wait)
        if not (timed := [each for each in self.running if each.clocks]):
            return
        self.press(self.question_about(words, "Yes"), "^Yes") if words else self.say("pause all my medicines")
        for reminder in timed:
            reminder.is_paused = True
        since = len(self.log)
        self.wait(Wait(hours * 60))
        asked = sum("still hold" in line for line in self.log[since:])
        expect(asked == hours // (7 * 24), STAY, f"it asked {asked} times in {hours} hours")
        listed = self.question_about("resume my medicines", "Yes")
        expect(listed.text.count("💊") == len(timed), STAY, listed.text)
        self.press(listed, "^Yes")
        for reminder in timed:
            reminder.is_paused = False
        self.forget_changes({each.kind for each in timed})
        self.tally["stays"] += 1

    @rule(wait=waits, words=st.sampled_from(["took my meds", "did I take my meds today?", "/history"]))
    def speak_of_all_medicines(self, wait, words):
        """Whatever that marks is undone."""
        self.wait(wait)
        heard = self.say(words)
        if heard[0].button("^All"):
            heard += self.press(heard[0], "^All")
        for message in heard:
            expect(CHORE.name not in f"{message.text} {message.buttons}", CHORES, message.text)
        if receipt := self.receipt_in(heard):
            self.press(receipt, "Undo")

    # Stock and limits

    @rule(wait=waits, which=numbers, strength=numbers, quantity=st.sampled_from([60, 75]), adds=st.booleans())
    def keep_stock(self, wait, which, strength, quantity, adds):
        self.wait(wait)
        if medicine := pick(self.in_use, which):
            self.count(medicine, pick(medicine.kind.strengths, strength), quantity, adds)

    @rule(wait=waits, which=numbers, strength=numbers, verb=st.sampled_from(["threw away", "I lost"]))
    def throw_away(self, wait, which, strength, verb):
        self.wait(wait)
        if medicine := pick([each for each in self.in_use if each.stocks], which):
            strength = pick(list(medicine.stocks), strength)
            self.change(medicine, f"{verb} {some_of(medicine, strength, 3)}")
            medicine.stocks[strength].quantity -= 3
            self.tally["thrown away"] += 1

    @rule(wait=waits, which=numbers, strength=numbers, has_day=st.booleans())
    def log_a_refill_late(self, wait, which, strength, has_day):
        """She takes more than she counted, and those come out of the refill."""
        self.wait(wait)
        if medicine := pick(self.in_use, which):
            strength, day = pick(medicine.kind.strengths, strength), f" on {self.today:%B %-d}"
            self.count(medicine, strength, 1)
            self.wait(Wait(1500, takes=True))
            self.tally["refills after running out"] += self.model.left(medicine, strength) < 0
            self.change(medicine, f"refilled {some_of(medicine, strength, '4 boxes of 100')}{day * has_day}")
            medicine.stocks[strength].quantity += 400
            self.forget_changes({medicine.kind})  # The model has no stock below nothing.

    @rule(wait=waits, which=numbers, limit=limits)
    def set_a_limit(self, wait, which, limit):
        self.wait(wait)
        if medicine := pick(list(filter(self.model.log_of, self.in_use)), which):
            self.limit(medicine, limit)

    # Names

    @rule(wait=waits, which=numbers, shape=shapes, limit=limits, strength=numbers, merges=st.none() | waits)
    def set_a_brand(self, wait, which, shape, limit, strength, merges):
        """It is a medicine of its own until she `merges` it."""
        self.wait(wait)
        if kind := pick([each.kind for each in self.in_use if not self.model.named(each.kind.brand)], which):
            brand = self.model.ensure(kind, kind.brand)
            self.ask_for(brand, self.clocks(SHAPES[shape][-1]), kind.amounts[1], None)
            self.count(brand, pick(kind.strengths, strength), 70)
            if self.model.log_of(brand):
                self.limit(brand, limit)
            if merges:
                self.give_another_name(merges, which)

    @rule(wait=waits, which=numbers)
    def give_another_name(self, wait, which):
        """Two medicines become one if she has both. The rules do not say how unlike units are compared."""
        self.wait(wait)
        found = [each for each in self.in_use if each.names == [each.kind.name]]
        if not (
            medicine := pick([each for each in found if self.model.named(each.kind.brand)] or found, which)
        ):
            return
        brand = self.model.ensure(medicine.kind, medicine.kind.brand)
        if not (brand.most and medicine.most and brand.most[1] != medicine.most[1]):
            self.change(medicine, f"{medicine.kind.brand} is my {medicine.kind.name}")
            self.tally["merged" if self.model.reminders_of(brand) else "other names"] += 1
            self.model.merge(brand, medicine, self.now)

    @rule(wait=waits, hour=st.sampled_from([13, 21]))
    def set_a_mixture(self, wait, hour):
        self.wait(wait)
        if not self.model.named(MIXTURE.name):
            self.ask_for(self.model.ensure(MIXTURE, MIXTURE.name), self.clocks((hour,)), 1, "Add another")

    @rule(wait=waits, which=numbers, to=st.none() | numbers, answer=st.sampled_from([SAME, DIFFERENT]))
    def rename(self, wait, which, to, answer):
        """To its brand, or `to` another drug."""
        self.wait(wait)
        if not (reminder := pick([each for each in self.running if each.doses], which)):
            return
        old, kind = self.medicine_of(reminder), reminder.kind if to is None else pick(KINDS, to)
        new = replace(reminder, kind=kind, name=kind.brand if to is None else kind.name, direction="")
        new.amounts = reminder.amounts if kind == reminder.kind else {date.min: kind.amounts[0]}
        new.written, known = new.amount_on(self.today), self.model.named(new.name)
        running = self.model.reminders_of(known, *self.model.related_to(known)) if known else []
        is_second_log = not reminder.clocks and any(not each.clocks for each in running)
        is_part = any(new.name in name for name in old.names)
        if (
            is_part
            or is_second_log
            or (known is None and new.name in MIXTURE.name and self.model.named(MIXTURE.name))
        ):
            return
        words, press = f"rename #{reminder.id} to {new.words(self.today)}", None
        if running or old.stocks or old.gap or old.most:
            answer = "Add another" if running else answer if kind == old.kind and not known else DIFFERENT
            press = self.question_about(words, answer), answer
        is_same = press and answer == SAME
        if not self.change(old, words, press, may_be_so=not is_same and len(reminder.amounts) > 1, also=kind):
            return  # Amounts that were planned for one medicine must not pass to another.
        self.tally[f"renamed: {press[1] if press else 'unasked'}"] += 1
        if is_same:
            old.names.append(new.name)
        else:
            self.model.ensure(kind, new.name)
            new.amounts = {date.min: new.amount_on(self.today)}
        vars(reminder).update(vars(new))

    # Changes

    @rule(wait=waits, which=numbers, amount=numbers, days=st.sampled_from([0, 0, 1, 2]))
    def change_the_amount(self, wait, which, amount, days):
        self.wait(wait)
        if reminder := pick([each for each in self.running if each.clocks], which):
            since = self.today + days * DAY
            amount = pick(reminder.other_amounts(since), amount)
            words = f"from {since:%B %-d} {self.name_of(reminder)} is {spoken(amount, reminder.kind.unit)}"
            self.change(reminder, words)
            reminder.amounts[since] = amount

    @rule(wait=waits, which=numbers, amount=st.none() | numbers)
    def reword(self, wait, which, amount):
        """With no new amount, it gains or loses a direction."""
        self.wait(wait)
        if reminder := pick(self.running, which):
            new = replace(reminder, amounts=dict(reminder.amounts))
            if amount is None:
                new.direction = "" if reminder.direction else "with food"
            else:
                new.amounts[self.today] = pick(reminder.other_amounts(self.today), amount)
            new.written = new.amount_on(self.today)
            if amount is None or new.written != reminder.written:
                self.change(reminder, f"rename #{reminder.id} to {new.words(self.today)}")
                vars(reminder).update(vars(new))

    @rule(wait=waits, which=numbers)
    def cancel(self, wait, which):
        self.wait(wait)
        if reminder := pick(self.running, which):
            self.change(reminder, f"cancel {self.name_of(reminder)}")
            reminder.is_cancelled = True

    @rule(wait=waits, which=numbers, answer=st.sampled_from(["Add another", "Never mind"]))
    def cancel_set_again_and_undo(self, wait, which, answer):
        self.wait(wait)
        if reminder := pick([each for each in self.running if each.clocks], which):
            receipt = self.change(reminder, f"cancel {self.name_of(reminder)}")
            reminder.is_cancelled = True
            self.ask_for(
                self.medicine_of(reminder), self.clocks((13,)), reminder.kind.amounts[0], "Add another"
            )
            question = next((each for each in self.press(receipt, "Undo") if answer in each.buttons), None)
            expect(question, ASKED, "Undo did not ask")
            self.press(question, answer)
            reminder.is_cancelled = answer == "Never mind"
            self.forget_changes({reminder.kind})

    @precondition(lambda self: self.changes)
    @rule(wait=waits, which=numbers)
    def undo(self, wait, which):
        """Takes back the last change to one medicine, whatever has been done to the others since."""
        self.changes.remove(change := pick(self.changes[::-1], which))
        self.wait(wait)
        receipt, kinds, before = change
        olds = {each.id: each for each in before.reminders}
        touched = [each for each in self.model.reminders if each.kind in kinds]
        since = {each.id: [dose for dose in each.doses if dose.due > receipt.at] for each in touched}
        if any(
            old.times(self.now) != [d.due for d in since[old.id]] for old in olds.values() if old.id in since
        ):
            return  # Whether a time that has passed meanwhile rings is for `model.py`.
        if not any(
            "Undone" in each.text or each.button("^Done|^All taken") for each in self.press(receipt, "Undo")
        ):
            expect(any(since.values()), PROMISE, "Undo was refused, though nothing has happened")
            return
        later = [each for each in self.model.medicines if each.kind not in kinds]
        self.model.medicines = later + [each for each in before.medicines if each.kind in kinds]
        for reminder in touched:
            old, clocks = (
                olds.get(reminder.id) or replace(reminder, is_cancelled=True, doses=[]),
                reminder.clocks,
            )
            vars(reminder).update(
                vars(old), doses=old.doses + since[old.id], through=max(old.through, self.now)
            )
            for named in (reminder, *reminder.doses):
                self.model.ensure(named.kind, named.name)
            if old.clocks != clocks:
                self.start_again(reminder)
        self.tally["undone"] += 1

    # A second request

    @rule(
        wait=waits,
        which=numbers,
        hours=st.sampled_from(["the same", "the same", (), (8,), (8, 20), (13,), (21,)]),
        amount=numbers,
        answer=answers | st.none(),
    )
    def ask_again(self, wait, which, hours, amount, answer):
        """With no answer, the question waits."""
        self.wait(wait)
        medicine = pick([each for each in self.model.medicines if each.kind in KINDS], which)
        running = self.model.reminders_of(medicine)
        had = {each.amount_on(self.today) for each in running}
        clocks = next((each.clocks for each in running), ()) if hours == "the same" else self.clocks(hours)
        if amount := pick([each for each in medicine.kind.amounts if each not in had], amount):
            self.ask_for(medicine, clocks, amount, answer)

    @rule(wait=waits, which=numbers, hours=st.sampled_from(["the same", (8, 20), (13,)]), amount=numbers)
    def change_it(self, wait, which, hours, amount):
        self.ask_again(wait, which, hours, amount, "Change it")

    @precondition(lambda self: self.questions)
    @rule(wait=waits, answer=answers)
    def answer_later(self, wait, answer):
        self.wait(wait)
        self.answer(self.questions.pop(), answer)

    @rule(wait=waits, which=numbers)
    def ask_for_a_single_dose(self, wait, which):
        """It is near the dose before or the next. Only one that is not marked can be changed."""
        self.wait(wait)
        alone = [
            each for each in self.running if each.clocks and self.rivals(self.medicine_of(each)) == [each]
        ]
        if not (reminder := pick(alone, which)):
            return
        following, last = (
            reminder.times(self.now + 3 * DAY)[0],
            [d for d in reminder.doses if not d.is_extra][-1:],
        )
        is_just_marked = bool(last) and not last[0].is_open and self.now - last[0].due < 3 * HOUR
        near = self.now + HOUR if is_just_marked else following + HOUR
        if not is_just_marked or following - near > 4 * HOUR:
            question = self.question_about(f"{reminder.words(self.today)} {on(near)}", "Add another")
            expect(("Change it" in question.buttons) != is_just_marked, ASKED, list(question.buttons))
            self.press(question, "Never mind")

    @rule(wait=waits, hours=st.sampled_from([0, 3, 7, 14, 30]))
    def go_down(self, wait, hours):
        self.wait(wait)
        self.bot.restart()
        self.note(f"Down for {hours} h", self.bot.jump(hours=hours))
        self.live()
        for dose in (dose for dose in self.model.doses if dose.rings_at):
            rings = [ring for ring in self.rings if self.is_ring_of(dose, ring)]
            dues = [ring.moments("it was due ", ZONE) for ring in rings]
            is_heard = [dose.due] in dues or ([] in dues and self.now - dose.due <= ON_TIME)
            dose.rings_at = self.now if is_heard else None
        self.tally["restarts"] += 1

    # After each step

    @invariant()
    def all_is_well(self):
        if not self.model.reminders:
            return
        self.check_rings()
        self.check_reminders()
        shown = self.look("/meds")
        expect(CHORE.name not in shown, CHORES, shown)
        self.check_stock(shown)
        self.check_amounts(shown)
        for medicine in (each for each in self.in_use if each.gap or each.most):
            logs = [each for each in self.model.reminders_of(medicine) if not each.clocks]
            if len(logs) == 1:  # A merge can leave two, and the question does not say which she means.
                self.check_limits(logs[0], self.look(f"when can I take {medicine.names[-1]} again?"))
        self.tally["steps"] += 1

    def check_rings(self):
        owed = [dose for dose in self.model.doses if dose.rings_at and dose.rings_at <= self.now]
        rounds = Counter()
        for ring in self.rings:
            for words in ring.doses:
                due = [dose for dose in owed if dose.rings_at == ring.at]
                expect(due, TWICE, f"{ring.text!r} was not owed at {show(ring.at)}")
                dose = next((dose for dose in due if plain(dose.words) == plain(words)), None)
                expect(dose, STAYS, f"{words!r} should be one of {[dose.words for dose in due]}")
                owed.remove(dose)
                dose.ring, dose.rings_at = ring, None
            if dose.kind != CHORE:
                rounds[key := (ring.at, dose.due)] += 1
                expect(rounds[key] == 1, TOGETHER, f"{ring.text!r} came by itself")
            self.tally["rings of several" if ring.doses[1:] else "rings"] += 1
        self.rings = []
        expect(not owed, DROPPED, owed and f"{owed[0].words} did not ring at {show(owed[0].rings_at)}")

    def check_reminders(self):
        jobs = {job["id"]: job for job in self.bot.jobs()}
        for reminder in self.model.reminders:
            job = jobs.pop(reminder.id, None)
            is_cancelled = not job or job["status"] == "cancelled"
            expect(is_cancelled == reminder.is_cancelled, STAYS, f"#{reminder.id} is {job}")
            self.check_record(reminder, self.bot.history(job) if job else [])
        expect(not jobs, ASKED, f"she did not agree to {list(jobs.values())}")

    def check_record(self, reminder, rows):
        rows = {instant(row["due_at"]): row for row in rows}
        for dose in reminder.doses:
            row = rows.pop(dose.due, None)
            what = f"{dose.words}, due {show(dose.due)}, is {row}"
            said = dose.taken, dose.is_skipped
            expect(row and (instant(row["taken_at"]), row["state"] == "skipped") == said, RECORD, what)
            if dose.kind != CHORE:
                expect(plain(row["label"]) == plain(dose.words), FROZEN, what)
                expect(amounts_in(row["amount"] or row["label"], dose.kind.unit) == [dose.used], FROZEN, what)
        others = [row for due, row in rows.items() if due <= self.now and row["state"] != "skipped"]
        expect(not others, RECORD, f"#{reminder.id} also has {others}")

    def check_stock(self, shown):
        found = re.findall(r"📦 (\w+): ([\d.,]+) (?:ml )?left(?: \((\d+) mg\))?", shown)
        left = {(name, int(mg) if mg else None): float(n.replace(",", "")) for name, n, mg in found}
        owned = {(m.names[0], mg): round(self.model.left(m, mg), 2) for m in self.in_use for mg in m.stocks}
        expect(left == owned, LEFT, f"{left} should be {owned}")

    def check_amounts(self, shown):
        lines = {int(number): line for line, number in re.findall(r"💊 (.*)\n#(\d+)", shown)}
        expect(lines.keys() == {each.id for each in self.running}, TODAY, shown)
        for reminder in self.running:
            line = lines[reminder.id]
            must, may = reminder.todays_amounts(self.now, self.medicine_of(reminder).names)
            said = set(amounts_in(line, reminder.kind.unit))
            is_right = line.startswith(reminder.name) and said and must <= said <= may
            expect(is_right, TODAY, f"#{reminder.id} is {line!r}, and today has {may}")

    def check_limits(self, log, answer):
        if (medicine := self.medicine_of(log)).gap or medicine.most:
            allows = self.model.allows_another(medicine, log.amount_on(self.today), self.now)
            expect(("allow another now" in answer) == allows, ALLOWED, answer)
            self.tally["another allowed" if allows else "another not allowed"] += 1

    # What the rules share

    @property
    def now(self):
        return self.bot.clock.now

    @property
    def today(self):
        return day_of(self.now)

    @property
    def running(self):
        return [reminder for reminder in self.model.running if reminder.kind != CHORE]

    @property
    def in_use(self):
        return [each for each in self.model.medicines if each.kind in KINDS and self.model.reminders_of(each)]

    def medicine_of(self, thing):
        return self.model.named(thing.name)

    def rivals(self, medicine):
        return self.model.reminders_of(medicine, *self.model.related_to(medicine))

    def job_of(self, reminder):
        return next(job for job in self.bot.jobs() if job["id"] == reminder.id)

    def name_of(self, reminder):
        medicine = self.medicine_of(reminder)
        return medicine.names[-1] if self.rivals(medicine) == [reminder] else f"#{reminder.id}"

    def clocks(self, hours):
        minute = next(self.minutes)
        return tuple(time(hour, minute) for hour in hours)

    def took(self, how, reminder, amount):
        less = f"took {spoken(amount / 2, reminder.kind.unit)} of"
        return f"{less if how == 'took less' else how} {self.name_of(reminder)}"

    def is_ring_of(self, dose, ring):
        return plain(dose.words) in map(plain, ring.doses)

    def button_of(self, dose, label):
        """Among several, a dose has only a button that marks it done. They are in the order of the list."""
        ring = dose.ring
        if not ring.doses[1:]:
            return label if label in ring.buttons else None
        is_plain = label == "Done" and len(set(ring.doses)) == len(ring.doses)
        return is_plain and list(ring.buttons)[1 + list(map(plain, ring.doses)).index(plain(dose.words))]

    def count(self, medicine, strength, quantity, adds=False):
        number = quantity * 5 if medicine.kind.unit == "ml" or strength == 1 else quantity
        what = some_of(medicine, strength, number)
        self.change(medicine, f"refilled {what}" if adds else f"{what} left")
        if medicine.stocks and strength not in medicine.stocks:
            self.model.settle(medicine, self.now)
            self.tally["second strengths"] += 1
        old = medicine.stocks[strength] if adds and strength in medicine.stocks else Stock(self.now, 0)
        medicine.stocks[strength] = Stock(old.counted_at, old.quantity + number)

    def limit(self, medicine, limit):
        name = medicine.names[-1]
        if isinstance(limit, timedelta):
            self.change(
                medicine, f"{name} at most every {limit // HOUR} hours", may_be_so=medicine.gap == limit
            )
            medicine.gap = limit
        else:
            most = medicine.kind.mosts[limit]
            self.change(medicine, f"{name} max {spoken(*most)} a day", may_be_so=medicine.most == most)
            medicine.most = most

    def tell_of(self, reminder, dose, words):
        """Speaks of a dose, or of a new one for a log. Returns the receipt, if there is one."""
        receipt = self.change(dose or reminder, words, may_be_so=True, also=reminder.kind)
        expect(
            receipt or (dose and (not dose.is_open or words.startswith("unmark"))), PROMISE, "it was refused"
        )
        return receipt

    def ask_for(self, medicine, clocks, amount, answer):
        wanted = Reminder(medicine.kind, medicine.names[-1], clocks, {date.min: amount}, self.now)
        wanted.written = amount
        words = wanted.words(self.today) + (
            f" every day at {spoken_clocks(clocks)}" if clocks else " as needed"
        )
        if not self.rivals(medicine):
            self.change(medicine, words)
            self.add(wanted)
            return
        alike = [each for each in self.model.reminders_of(medicine) if bool(each.clocks) == bool(clocks)]
        changes = next((each for each in alike if each.clocks == clocks), pick(alike, 0))
        question = Question(self.question_about(words, "Change it"), wanted, changes and replace(changes))
        if answer:
            self.answer(question, answer)
        else:
            self.questions.append(question)

    def question_about(self, words, label):
        message, *_ = self.say(words)
        expect(message.button(f"^{label}"), ASKED, f"{list(message.buttons)} has no {label}")
        return message

    def answer(self, question, answer):
        """She keeps one log of a medicine at most, and never two reminders for the same times."""
        message, wanted, changes = question
        running = self.model.reminders_of(self.model.ensure(wanted.kind, wanted.name))
        reminder = next((each for each in running if changes and each.id == changes.id), None)
        twin = next((each for each in running if each.clocks == wanted.clocks), None)
        ending = f":{changes.clocks[0].minute:02}" if changes and changes.clocks else "As needed"
        changing = reminder and twin in (None, reminder) and message.button(f"^Change it($|.*{ending}$)")
        if answer == "Never mind" or (twin and not changing):
            self.press(message, "Never mind")
            self.tally["Never mind"] += 1
            return
        is_change = changing and (answer == "Change it" or twin)
        label = re.escape(changing) if is_change else "Add another"
        if not self.change(wanted, press=(message, label), may_be_so=message.at < self.now):
            return
        self.tally["Change it" if is_change else "Add another"] += 1
        if is_change and not reminder.clocks:
            reminder.is_cancelled = self.job_of(reminder)["status"] == "cancelled"
        if not is_change or reminder.is_cancelled:
            self.add(wanted)
            return
        reminder.name, reminder.direction, reminder.written = wanted.name, "", wanted.written
        reminder.amounts[self.today] = wanted.amount_on(self.today)
        if reminder.clocks != wanted.clocks:
            reminder.clocks = wanted.clocks
            self.start_again(reminder)

    def add(self, reminder):
        reminder.id, reminder.through = max(job["id"] for job in self.bot.jobs()), self.now
        self.model.reminders.append(reminder)

    def start_again(self, reminder):
        """The bot says which time is next. It may pass over those of a day and a half."""
        job, reminder.through = self.job_of(reminder), self.now
        first = instant(job["next_at"])
        expect(first in reminder.times(self.now + 2.5 * DAY), DROPPED, f"the next is {first}")
        reminder.through = first - TICK
        waiting = {instant(row["due_at"]): row for row in self.bot.history(job) if row["state"] == "waiting"}
        if dose := next((each for each in reminder.doses if each.is_open and each.due in waiting), None):
            dose.rings_at = reminder.through = first
            if plain(waiting[dose.due]["label"]) != plain(dose.words):
                dose.words, dose.amount = reminder.words(day_of(first)), reminder.amount_on(day_of(first))
            self.wait(Wait((first - self.now) // MINUTE + 1))
            self.forget_changes({reminder.kind})

    def change(self, thing, words=None, press=None, may_be_so=False, also=None):
        """Presses or says something about a medicine, or `also` a second, and returns the receipt.

        There need be none if it `may_be_so` already.
        """
        receipt = self.receipt_in(self.press(*press) if press else self.say(words))
        expect(receipt or may_be_so, PROMISE, "it was refused")
        if receipt:
            self.forget_changes(kinds := {thing.kind, also or thing.kind})
            self.changes.append(Change(receipt, kinds, deepcopy(self.model)))
        return receipt

    def forget_changes(self, kinds):
        self.changes = [change for change in self.changes if not change.kinds & kinds]

    def receipt_in(self, heard):
        """A ring that was answered by a press is its own receipt."""
        receipts = [message for message in heard if "Undo" in message.buttons]
        return min(receipts, key=lambda message: message.text.startswith("⏰"), default=None)

    def wait(self, wait):
        self.check_rings()
        end = self.now + wait.minutes * MINUTE
        dues = {due for each in self.running for due in each.times(end)} if wait.takes else ()
        for stop in sorted({*(due + (BEGINS - START) / 2 for due in dues), end}):
            self.note(None, self.bot.wait(seconds=(stop - self.now).total_seconds()))
            self.live()
            rings = self.rings
            self.check_rings()
            for ring in rings if wait.takes else ():
                if doses := [dose for dose in self.model.doses if dose.ring is ring and dose.kind != CHORE]:
                    self.press(ring, "^Done|^All taken")
                for dose in doses:
                    dose.mark(self.now)

    def live(self):
        for reminder in self.model.running:
            reminder.live(self.now)

    def say(self, text):
        return self.note(f"> {text}", self.bot.say(text))

    def look(self, text):
        """Asks something, and keeps it out of the transcript."""
        return "\n".join(message.text for message in self.bot.say(text))

    def press(self, message, pattern):
        label = message.button(pattern)
        expect(label, PROMISE, f"{list(message.buttons)} has no {pattern}")
        heard = self.bot.press(message, label)
        return self.note(f"> [{label}] on #{message.id} {self.bot.telegram.toasts[-1]}", heard)

    def note(self, what, heard):
        self.log += [f"{show(self.now)} {what}"] if what else []
        for message in heard:
            if not (message.is_edit and message.text.startswith("⏰")):
                self.log.append(f"  {show(message.at)} #{message.id} {' | '.join(message.text.splitlines())}")
            if CHORE.name in message.text:
                said = f"{message.text} {list(message.buttons)}"
                expect(not re.search("💊|📦|[Tt]aken|[Dd]ose", said), CHORES, said)
        self.rings += [message for message in heard if message.is_ring]
        return heard
