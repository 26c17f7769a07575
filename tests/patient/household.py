"""A state machine of Ada's record, stock and carers, checked against a small model after every step.

Bo and Cy may each become her carer. Every medicine has a name of its own, so a message shows what it reveals.
"""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from reminderd.actions import intake
from reminderd.core import doses
from reminderd.store import inbox, people
from reminderd.store.tables import Occurrence
from tests.harness import ADA, BO, NEW_YORK, at
from tests.patient.chat import DirectBot, DirectChannel

CY = 1003
NAMES = {ADA: "Ada", BO: "Bo", CY: "Cy"}
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
START = at("2026-06-09 07:03")
TIMED = {"insulin": (8, 1), "warfarin": (13, 2), "lithium": (20, 1)}  # Its hour, and tablets in a dose.
AS_NEEDED, GAP = "codeine", 6 * HOUR
MEDICINES = (*TIMED, AS_NEEDED)
PROBES = (
    *("/show {id}", "/history Ada", "/history Ada {name}", "/stock Ada", "/refill {id}", "/care", "/list"),
    *(
        "what does Ada have tomorrow?",
        "did Ada take anything today?",
        "/export",
        "/undo 3",
        "/mark {id}.0 done",
    ),
)

carers, timed = st.sampled_from([BO, BO, CY]), st.sampled_from(list(TIMED))
waits = st.sampled_from([1, 1, 20, 75, 310, 430, 1000])


class Phones(DirectChannel):
    """Also notes to whom each message went."""

    def __init__(self, clock):
        super().__init__(clock)
        self.received = []

    async def send(self, chat, message):
        self.received.append((chat.external_id, f"{message.text} {message.buttons}"))
        return await super().send(chat, message)

    async def replace(self, chat, message_id, message):
        self.received.append((chat.external_id, f"{message.text} {message.buttons}" if message else ""))
        await super().replace(chat, message_id, message)


class HouseholdBot(DirectBot):
    def __init__(self):
        super().__init__(START, NEW_YORK)
        self.telegram, self.speaker = Phones(self.clock), ADA
        self.settings = replace(self.settings, allowed_users=tuple(map(str, NAMES)))
        self.restart()

    def _admit(self, text, message_id, **details):
        key, now, user = str(next(self.telegram.ids)), self.clock.now, self.speaker
        incoming = intake.Incoming(
            key, people.TELEGRAM, user, user, now, text, NAMES[user], "en", message_id, details
        )
        with self.database.writing() as session:
            intake.admit(session, self.settings, incoming, now)
            waiting = inbox.next_in_each_chat(session, people.TELEGRAM)
        return self.settle(waiting[0][1])


@dataclass
class Dose:
    due: datetime
    taken: datetime | None = None
    share: float = 1
    is_skipped: bool = False


@dataclass
class Model:
    record: dict = field(default_factory=lambda: {name: [] for name in MEDICINES})
    stock: dict = field(default_factory=dict)  # By medicine: when it was counted, and the count plus refills.
    linked: set = field(default_factory=set)
    shared: dict = field(default_factory=dict)  # By carer and medicine: since when they are alerted.
    alerts: Counter = field(default_factory=Counter)  # By carer and medicine.

    def live(self, start, end):
        for name, (hour, _) in TIMED.items():
            first = START.astimezone(NEW_YORK).replace(hour=hour, minute=0)
            dues = (first + n * DAY for n in range((end - START).days + 2))
            self.record[name] += [Dose(due) for due in dues if start < due <= end]
        for (carer, name), since in self.shared.items():
            open_ = (dose for dose in self.record[name] if not (dose.taken or dose.is_skipped))
            self.alerts[carer, name] += sum(max(start, since) < dose.due + HOUR <= end for dose in open_)

    def left(self, name):
        counted_at, quantity = self.stock[name]
        taken = (dose for dose in self.record[name] if dose.taken and dose.taken > counted_at)
        return quantity - sum(dose.share * TIMED[name][1] for dose in taken)


class Household(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.bot, self.model, self.checked = HouseholdBot(), Model(), 0
        self.could_see = set()  # What was shared at any moment since the last check.
        for name, (hour, tablets) in TIMED.items():
            self.say(f"{name} {tablets} tablets every day at {hour:02}:00")
        self.say(f"{AS_NEEDED} as needed, at most every 6 hours")
        self.link(BO, "ask")

    def teardown(self):
        self.bot.close()

    @property
    def now(self):
        return self.bot.clock.now

    def say(self, text, user=ADA):
        self.bot.speaker = user
        return self.bot.say(text)

    def press(self, heard, label, user=ADA):
        self.bot.speaker = user
        message = next(message for message in heard if message.button(label))
        return self.bot.press(message, message.button(label))

    def wait(self, minutes):
        start = self.now
        self.bot.wait(minutes=minutes)
        self.model.live(start, self.now)

    @rule(carer=carers, kind=st.sampled_from(["ask", "offer"]))
    def link(self, carer, kind):
        if carer not in self.model.linked:
            maker, taker = (ADA, carer) if kind == "ask" else (carer, ADA)
            code = re.search(r"start=(\S+)", self.say(f"/care {kind}", maker)[0].text)[1]
            self.press(self.say(f"/start {code}", taker), "Accept", taker)
            self.model.linked.add(carer)

    @rule(carer=carers, by_ada=st.booleans(), wait=waits)
    def end_the_link(self, carer, by_ada, wait):
        self.wait(wait)
        if carer in self.model.linked:
            user = ADA if by_ada else carer
            self.press(self.say("/care", user), f"^End(: {NAMES[carer]})?$", user)
            self.model.linked.remove(carer)
            self.model.shared = {key: since for key, since in self.model.shared.items() if key[0] != carer}

    @rule(carer=carers, name=timed, wait=waits)
    def share(self, carer, name, wait):
        self.say(f"tell {NAMES[carer]} if I miss my {name}")
        if carer in self.model.linked:
            self.model.shared.setdefault((carer, name), self.now)
            self.could_see.add((carer, name))
        self.wait(wait)

    @precondition(lambda self: self.model.shared)
    @rule(data=st.data())
    def stop_sharing(self, data):
        carer, name = data.draw(st.sampled_from(sorted(self.model.shared)))
        self.say(f"stop telling {NAMES[carer]} about the {name}")
        del self.model.shared[carer, name]

    @rule(
        name=timed, wait=waits, how=st.sampled_from(["at", "half", "skip"]), user=st.sampled_from(list(NAMES))
    )
    def give_an_account(self, name, wait, how, user):
        self.wait(wait)
        dose = next(reversed(self.model.record[name]), None)
        if dose is None or (how == "skip" and dose.due.date() != self.now.astimezone(NEW_YORK).date()):
            return
        if user != ADA and user not in self.model.linked:
            return
        taken = min(dose.due + timedelta(minutes=2), self.now)
        when = f"on {taken.astimezone(NEW_YORK):%B %-d at %H:%M}"
        who = "I" if user == ADA else "Ada"
        words = {
            "at": f"took {name} {when}",
            "half": f"took half {name} {when}",
            "skip": f"skipped {name} today",
        }
        self.say(f"{who} {words[how]}", user)
        if user == ADA or (user, name) in self.model.shared:
            dose.share = 0.5 if how == "half" else dose.share if dose.taken else 1
            dose.taken, dose.is_skipped = None if how == "skip" else taken, how == "skip"

    @rule(wait=waits, undoes=st.booleans())
    def take_one_as_needed(self, wait, undoes):
        self.wait(wait)
        log = self.model.record[AS_NEEDED]
        heard = self.say(f"took {AS_NEEDED}")
        assert ("sooner" in heard[0].text) == bool(log and self.now - log[-1].due < GAP), heard[0].text
        if undoes:
            self.press(heard, "Undo")
        else:
            log.append(Dose(self.now, self.now))

    @rule(name=timed, wait=waits, quantity=st.sampled_from([20, 28, 90]), is_refill=st.booleans())
    def keep_stock(self, name, wait, quantity, is_refill):
        self.wait(wait)
        self.say(f"refilled {quantity} {name}" if is_refill else f"{quantity} {name} left")
        since, held = self.model.stock.get(name, (self.now, 0)) if is_refill else (self.now, 0)
        self.model.stock[name] = since, held + quantity
        self.wait(3)  # So that no dose is taken in the very minute of the count.

    @rule(carer=carers, name=st.sampled_from(MEDICINES), probe=st.sampled_from(PROBES), wait=waits)
    def look_around(self, carer, name, probe, wait):
        self.wait(wait)
        number = MEDICINES.index(name) + 1
        self.say(probe.format(id=number, name=f"#{number}"), carer)

    @rule(wait=waits)
    def restart(self, wait):
        self.bot.restart()
        self.wait(wait)

    @invariant()
    def nobody_sees_what_was_not_shared(self):
        received = self.bot.telegram.received
        for user, text in received[self.checked :]:
            is_own_words = text.startswith("I found no")
            for name in MEDICINES if user != ADA and not is_own_words else ():
                assert name not in text or (user, name) in self.could_see, f"{NAMES[user]} saw: {text}"
        self.checked, self.could_see = len(received), set(self.model.shared)

    @invariant()
    def each_unanswered_dose_is_told_once(self):
        alerts = (
            (user, re.search(r"has not answered “(\w+)", text)) for user, text in self.bot.telegram.received
        )
        assert Counter((user, found[1]) for user, found in alerts if found) == +self.model.alerts

    @invariant()
    def the_record_is_what_was_said(self):
        rows = sorted(self.bot.rows(Occurrence), key=lambda row: (row.reminder_id, row.due_at))
        stored = [(row.due_at, doses.taken_at(row), doses.mark_of(row) == "skipped") for row in rows]
        said = [dose for name in MEDICINES for dose in self.model.record[name]]
        assert stored == [(dose.due, dose.taken, dose.is_skipped) for dose in said]

    @invariant()
    def the_stock_is_the_ledger_less_the_doses(self):
        shown = self.say("/stock")[0].text if self.model.stock else ""
        assert all(f"{name}: {self.model.left(name):g} left" in shown for name in self.model.stock), shown

    @invariant()
    def what_is_taken_as_needed_never_rings(self):
        assert not any(text.startswith(f"⏰ {AS_NEEDED}") for _, text in self.bot.telegram.received)
