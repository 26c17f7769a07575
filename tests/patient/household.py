"""A state machine of Ada's record, stock and carers, checked against a small model after every step.

Bo and Cy may each become her carer. Every medicine has a name of its own, so a message shows what it reveals.
"""

import re
import sys
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import ClassVar
from zoneinfo import ZoneInfo

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.patient.chat import ADA, BO, CY, NAMES, DirectBot
from tests.patient.machine import YEARS
from tests.patient.patient import ASKED, PROMISE, TOGETHER, expect
from tests.patient.reading import at

PRIVATE = "nobody sees what is not shared with them"
ALERTS = "a carer is told once of each dose that goes unanswered"
RECORD = "the record is what was said"
STOCK = "the stock is the count less the doses, and says if some may be missing"
WARNINGS = "each stock warning comes once"
LIMITS = "another dose is allowed only on a whole record"
OUT_OF_REACH = "the patient is told once that a carer is out of reach"
WHOLE = "a carer sees all that is shared, and is told if that is not everything"
MANAGING = "only a carer who manages can count, and the patient is told"
GLANCES = "a carer who asks for it gets each day at a glance, once"

ZONE = ZoneInfo("America/New_York")
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
START = at("2026-06-09 07:03", ZONE)
# Each one's hour, and the tablets in a dose.
TIMED = {"insulin": (8, 1), "digoxin": (8, 1), "ramipril": (8, 1), "warfarin": (13, 2), "lithium": (20, 1)}
AS_NEEDED, GAP = "codeine", 6 * HOUR
LATER = "tramadol"  # It is added along the way.
MEDICINES = (*TIMED, AS_NEEDED, LATER)
WARNED_AHEAD = 7 * DAY, 2 * DAY
FAILS_FOR = 5 * MINUTE  # Then a carer whose alert does not get through is out of reach.
PROBES = (
    *("/show {id}", "/history Ada", "/history Ada {name}", "/stock Ada", "/refill {id}", "/care", "/list"),
    *(
        "what does Ada have tomorrow?",
        "did Ada take anything today?",
        "/export",
        "how is Ada doing?",
        "/meds Ada",
        "/undo 3",
        "/mark {id}.0 done",
    ),
)

carers, timed = st.sampled_from([BO, BO, CY]), st.sampled_from(list(TIMED))
waits = st.sampled_from([1, 1, 20, 75, 310, 430, 1000])


@dataclass
class Dose:
    due: datetime
    taken: datetime | None = None
    share: float = 1
    is_skipped: bool = False
    asked_at: datetime | None = None  # By a restore.

    @property
    def alert_at(self):
        return (self.asked_at or self.due) + HOUR

    @property
    def is_open(self):
        return not (self.taken or self.is_skipped)


@dataclass
class Stock:
    counted_at: datetime
    quantity: int  # With refills.
    warnings: int = 0  # How many have come due.


@dataclass
class Absence:
    how: str
    is_known: bool  # To the bot, which otherwise learns of it when an alert fails.


@dataclass
class Model:
    record: dict = field(default_factory=lambda: {name: [] for name in MEDICINES})
    stock: dict = field(default_factory=dict)  # By medicine.
    linked: dict = field(default_factory=dict)  # By carer: a number that tells one link from the next.
    suspended: set = field(default_factory=set)
    shared: dict = field(default_factory=dict)  # By carer and medicine: since when they are alerted.
    all_shared: dict = field(default_factory=dict)  # By carer: the medicines that are exceptions.
    managers: set = field(default_factory=set)
    glancing: set = field(default_factory=set)
    glanced: set = field(default_factory=set)  # Each carer and day.
    medicines: tuple = MEDICINES[:-1]
    away: dict = field(default_factory=dict)  # By carer.
    said_to_be_away: set = field(default_factory=set)
    # Each alert is a carer, a medicine and a due time. One that was held up may never come.
    alerts_due: dict = field(default_factory=dict)  # With its time.
    alerts_owed: set = field(default_factory=set)
    alerts_heard: set = field(default_factory=set)
    warnings_owed: Counter = field(default_factory=Counter)  # By medicine, less those heard.
    lost_until: datetime = START - DAY

    @property
    def seen(self):
        return {key: since for key, since in self.shared.items() if key[0] not in self.suspended}

    def live(self, start, end):
        self.add_doses(start, end)
        self.owe_alerts(start, end)
        for name, stock in self.stock.items():
            if (passed := self.warnings_passed(name, end)) > stock.warnings:
                self.warnings_owed[name] += 1
                stock.warnings = passed

    def add_doses(self, start, end):
        for name in TIMED:
            dues = (first_dose(name) + n * DAY for n in range((end - START).days + 2))
            self.record[name] += [Dose(due) for due in dues if start < due <= end]

    def owe_alerts(self, start, end):
        """Of several that come due at once, only the latest must be told."""
        for (carer, name), since in self.seen.items():
            late = [d for d in self.record[name] if d.is_open and since < d.due + HOUR and d.alert_at <= end]
            fresh = [dose for dose in late if (carer, name, dose.due) not in self.alerts_due]
            for dose in fresh:
                self.alerts_due[carer, name, dose.due] = dose.alert_at
                if absence := self.away.get(carer):
                    absence.is_known |= max(start, dose.alert_at) + FAILS_FOR <= end
                elif dose is fresh[-1] or start < dose.due + HOUR == dose.alert_at:
                    self.alerts_owed.add((carer, name, dose.due))

    def left(self, name):
        stock = self.stock[name]
        taken = (dose for dose in self.record[name] if dose.taken and dose.taken > stock.counted_at)
        return stock.quantity - sum(dose.share * TIMED[name][1] for dose in taken)

    def warnings_passed(self, name, now):
        """Doses that are not marked count as used. It runs out at the last dose that it covers."""
        doses = self.record[name]
        unmarked = sum(dose.is_open and dose.due >= self.stock[name].counted_at for dose in doses)
        covered = self.left(name) // TIMED[name][1] - unmarked
        runs_out = first_dose(name) + (len(doses) + covered - 1) * DAY
        return sum(runs_out - ahead <= now for ahead in WARNED_AHEAD)

    def unlink(self, carer):
        del self.linked[carer]
        self.suspended.discard(carer)
        self.said_to_be_away.discard(carer)
        self.glancing.discard(carer)
        self.glanced = {key for key in self.glanced if key[0] != carer}
        self.unshare_all(carer)

    def unshare_all(self, carer):
        self.all_shared.pop(carer, None)
        self.managers.discard(carer)
        self.shared = {key: since for key, since in self.shared.items() if key[0] != carer}

    def keep_withdrawn(self, later):
        for carer, link in list(self.linked.items()):
            if later.linked.get(carer) != link:
                self.unlink(carer)
        self.shared = {key: since for key, since in self.shared.items() if key in later.shared}
        for carer in list(self.all_shared):
            self.all_shared[carer] |= later.all_shared.get(carer, set())
            if carer not in later.all_shared:
                del self.all_shared[carer]
        self.managers &= later.managers
        self.glancing &= later.glancing
        self.suspended = later.suspended & self.linked.keys()

    def lose(self, start, end, now):
        """Whatever had no answer may have had one, so a carer waits until Ada has been asked."""
        self.add_doses(start, end)
        self.lost_until = end
        for name in TIMED:
            for dose in self.record[name]:
                if dose.is_open and (dose.due + DAY > start or dose.alert_at > start):
                    dose.asked_at = now


def first_dose(name):
    return START.astimezone(ZONE).replace(hour=TIMED[name][0], minute=0)


class Household(RuleBasedStateMachine):
    most_steps = 15
    tally: ClassVar = Counter()

    def __init__(self):
        super().__init__()
        self.bot, self.model, self.log = DirectBot(START, ZONE), Model(), []
        self.backups = []  # Each with the model as it then stood.
        self.withdrawn = set()  # The news that a share has ended may be held up.
        self.rounds = []  # The rings and alerts that have All taken, each with its doses' time.
        self.question, self.has_been_ahead = None, False
        for name, (hour, tablets) in TIMED.items():
            self.say(f"{name} {tablets} tablets every day at {hour:02}:00")
        self.say(f"{AS_NEEDED} as needed, at most every 6 hours")
        self.link(BO, "ask")
        self.share(BO, "insulin", 1)
        self.share(BO, "digoxin", 1)
        self.keep_stock("warfarin", 1, days=8, is_refill=False)

    def teardown(self):
        self.tally["histories"] += sys.exception() is None
        self.bot.close()

    @property
    def now(self):
        return self.bot.clock.now

    # Links

    @rule(carer=carers, kind=st.sampled_from(["ask", "offer"]))
    def link(self, carer, kind):
        if carer not in self.model.linked and carer not in self.model.away:
            maker, taker = (ADA, carer) if kind == "ask" else (carer, ADA)
            code = re.search(r"start=(\S+)", self.say(f"/care {kind}", maker)[0].text)[1]
            self.press(self.say(f"/start {code}", taker), "Accept")
            self.model.linked[carer] = self.bot.last_said

    @rule(carer=carers, by_ada=st.booleans(), wait=waits)
    def end_the_link(self, carer, by_ada, wait):
        self.wait(wait)
        if carer in self.model.linked:
            user = ADA if by_ada or carer in self.model.away else carer
            self.press(self.say("/care", user), f"^End(: {NAMES[carer]})?$")
            self.model.unlink(carer)

    @rule(carer=carers, name=timed, wait=waits)
    def share(self, carer, name, wait):
        if carer in self.model.linked and carer not in self.model.suspended:
            self.model.shared.setdefault((carer, name), self.now)
            self.model.all_shared.get(carer, set()).discard(name)
        self.say(f"tell {NAMES[carer]} if I miss my {name}")
        self.wait(wait)

    @precondition(lambda self: self.model.seen)
    @rule(data=st.data())
    def stop_sharing(self, data):
        carer, name = data.draw(st.sampled_from(sorted(self.model.seen)))
        self.withdrawn.add((carer, name))
        self.say(f"stop telling {NAMES[carer]} about the {name}")
        del self.model.shared[carer, name]
        self.model.all_shared.get(carer, set()).add(name)

    @rule(carer=carers, managing=st.sampled_from([None, "let", "asked"]), wait=waits)
    def share_all(self, carer, managing, wait):
        model, name = self.model, NAMES[carer]
        if carer in model.linked and carer not in model.suspended:
            model.all_shared[carer] = set()
            model.shared = {(carer, each): self.now for each in model.medicines} | model.shared
            self.say(f"tell {name} if I miss any of my medicines")
            if managing == "let":
                self.say(f"let {name} manage my medicines")
                model.managers.add(carer)
            elif managing and carer not in {*model.managers, *model.away}:
                asked = self.hear(f"{name} asks", self.bot.say("let me manage Ada's medicines", carer))
                self.press(asked, "^Yes")
                model.managers.add(carer)
            self.tally["all shared"] += 1
        self.wait(wait)

    @precondition(lambda self: self.model.all_shared.keys() - self.model.suspended)
    @rule(data=st.data(), by_ada=st.booleans(), only_managing=st.booleans())
    def end_the_terms(self, data, by_ada, only_managing):
        carer = data.draw(st.sampled_from(sorted(self.model.all_shared.keys() - self.model.suspended)))
        verb = "managing" if only_managing else "seeing"
        if by_ada or carer in self.model.away:
            self.say(f"stop {NAMES[carer]} {verb} my medicines")
        elif (heard := self.say(f"stop {verb} Ada's medicines", carer))[0].button("Undo"):
            self.press(heard, "Undo")  # That must not bring it back.
        self.model.managers.discard(carer)
        if not only_managing:
            self.model.unshare_all(carer)

    @precondition(lambda self: LATER not in self.model.medicines)
    @rule()
    def add_a_medicine(self):
        self.model.medicines += (LATER,)
        covered = (carer for carer, but in self.model.all_shared.items() if LATER not in but)
        self.model.shared |= {(carer, LATER): self.now for carer in covered}
        self.say(f"{LATER} as needed")

    @rule(carer=carers, name=timed, wait=waits)
    def count_for_ada(self, carer, name, wait):
        self.wait(wait)
        if carer in self.model.linked and carer not in self.model.away:
            words = f"Ada has {28 * TIMED[name][1]} {name} left"
            heard = self.hear(f"{NAMES[carer]}> {words}", self.bot.say(words, carer))
            is_told = any(message.to == ADA and f"📦 {name}" in message.text for message in heard)
            may = carer in self.model.managers and (carer, name) in self.model.seen
            expect(is_told == may, MANAGING, f"Ada was {'' if is_told else 'not '}told")
            if may:
                self.model.stock[name] = Stock(self.now, 28 * TIMED[name][1])
                self.tally["counted by a carer"] += 1
            self.wait(3)

    @rule(carer=carers, is_on=st.booleans(), wait=waits)
    def ask_for_each_evening(self, carer, is_on, wait):
        model = self.model
        if carer in model.linked and carer not in {*model.away, *model.suspended}:
            (model.glancing.add if is_on else model.glancing.discard)(carer)
            self.say("tell me how Ada is doing every evening" if is_on else "stop the evening summary", carer)
            self.wait(wait)
            now = self.now.astimezone(ZONE)
            is_owed = is_on and now.hour >= 21
            expect(not is_owed or (carer, now.date()) in model.glanced, GLANCES, "none came")

    @rule(carer=carers, name=st.sampled_from(MEDICINES), probe=st.sampled_from(PROBES), wait=waits)
    def look_around(self, carer, name, probe, wait):
        self.wait(wait)
        number = MEDICINES.index(name) + 1
        if carer not in self.model.away:
            self.say(probe.format(id=number, name=f"#{number}"), carer)

    # Doses and stock

    @rule(
        name=timed, wait=waits, how=st.sampled_from(["at", "half", "skip"]), user=st.sampled_from(list(NAMES))
    )
    def give_an_account(self, name, wait, how, user):
        self.wait(wait)
        dose = next(reversed(self.model.record[name]), None)
        if dose is None or (how == "skip" and dose.due.date() != self.now.astimezone(ZONE).date()):
            return
        if user != ADA and (user not in self.model.linked or user in self.model.away):
            return
        taken = min(dose.due + timedelta(minutes=2), self.now)
        when = f"on {taken.astimezone(ZONE):%B %-d at %H:%M}"
        who = "I" if user == ADA else "Ada"
        words = {
            "at": f"took {name} {when}",
            "half": f"took half {name} {when}",
            "skip": f"skipped {name} today",
        }
        self.say(f"{who} {words[how]}", user)
        if user == ADA or (user, name) in self.model.seen:
            dose.share = 0.5 if how == "half" else dose.share if dose.taken else 1
            dose.taken, dose.is_skipped = None if how == "skip" else taken, how == "skip"
            self.model.live(self.now, self.now)

    @rule(wait=waits, back=st.sampled_from([1, 1, 2, 3]))
    def press_all_taken(self, wait, back):
        """It marks what its message showed, has no mark, and for a carer is still shared."""
        self.wait(wait)
        for message, due in self.rounds[-back:][:1]:
            if message.to in self.model.away:
                return
            self.press([message], "All taken")
            for name in names_in(message):
                dose = next(dose for dose in self.model.record[name] if dose.due == due)
                if dose.is_open and (message.to == ADA or (message.to, name) in self.model.seen):
                    dose.taken, dose.share = self.now, 1
            self.model.live(self.now, self.now)
            self.tally["All taken"] += 1

    @rule(wait=waits, undoes=st.booleans())
    def take_one_as_needed(self, wait, undoes):
        self.wait(wait)
        heard = self.say(f"took {AS_NEEDED}")
        expect(("sooner" in heard[0].text) == self.is_too_soon, LIMITS, heard[0].text)
        if undoes:
            self.press(heard, "Undo")
        else:
            self.model.record[AS_NEEDED].append(Dose(self.now, self.now))

    @rule(name=timed, wait=waits, days=st.sampled_from([9, 10, 28]), is_refill=st.booleans())
    def keep_stock(self, name, wait, days, is_refill):
        self.wait(wait)
        quantity, stock = days * TIMED[name][1], self.model.stock
        self.say(f"refilled {quantity} {name}" if is_refill else f"{quantity} {name} left")
        old = stock[name] if is_refill and name in stock else Stock(self.now, 0)
        stock[name] = Stock(old.counted_at, old.quantity + quantity)
        self.wait(3)  # So that no dose is taken in the very minute of the count.

    # Mishaps

    @rule(wait=waits)
    def restart(self, wait):
        self.bot.restart()
        self.wait(wait)

    @rule(hours=st.sampled_from([3, 11, 30, 40 * 24, YEARS]), restart=st.booleans(), wait=waits)
    def have_a_wrong_clock(self, hours, restart, wait):
        """The alerts and warnings that a wrong clock sends do not count."""
        self.hear(f"The clock jumps {hours} h ahead", self.bot.jump(hours=hours), counts=False)
        self.bot.keep_house(timedelta())
        if restart:
            self.bot.restart()
        self.hear("The clock is put right", self.bot.jump(hours=-hours))
        for name, stock in self.model.stock.items():  # Also one that a skip has put ahead again.
            stock.warnings = self.model.warnings_passed(name, self.now)
        self.wait(wait)
        self.has_been_ahead = True
        self.tally["wrong clock"] += 1

    @precondition(lambda self: self.backups and not self.model.away)
    @rule(
        wait=waits,
        steps_back=st.sampled_from([1, 2, 3]),
        is_lost=st.booleans(),
        minutes=st.sampled_from([0, 100]),
        answers=st.booleans(),
    )
    def restore(self, wait, steps_back, is_lost, minutes, answers):
        self.wait(wait)
        self.the_limit_is_told_truly()  # Ada has now written in the stretch, so she must be told of it.
        self.all_that_was_owed_has_come()
        (backup, model), stopped = self.backups[-steps_back:][0], self.now
        heard = self.bot.restore(backup, is_lost, minutes * MINUTE)
        if is_lost:
            model.suspended = set(model.linked)
        else:
            model.keep_withdrawn(self.model)
        self.model, self.backups, self.rounds = model, [], []
        what = f"Restored to {show(backup.at)}, database {'lost' if is_lost else 'kept'}"
        told = [message for message in heard if message.tells_of_a_restore]
        users = [message.to for message in told]
        expect(len(set(users)) == len(users) and ADA in users, ASKED, f"it told {users}")
        self.question = told[users.index(ADA)]
        # After a wrong clock, the replaced database may not show when it last ran.
        runs_to_now = is_lost or (self.has_been_ahead and self.now in self.question.moments(" to ", ZONE))
        model.lose(backup.at, end := self.now if runs_to_now else stopped, self.now)
        model.live(end, self.now)
        self.hear(what, heard)
        if is_lost:
            warned = {message.to for message in told if "are suspended" in message.text}
            expect(warned == model.suspended, PRIVATE, f"{warned} heard that their alerts are suspended")
        if answers:
            self.mark_all_as_taken()
        self.tally["restore, database lost" if is_lost else "restore"] += 1

    @precondition(lambda self: self.model.suspended)
    @rule(wait=waits)
    def confirm_the_links(self, wait):
        self.wait(wait)
        self.model.suspended = set()
        self.model.live(self.now, self.now)
        self.press([self.question], "Confirm")
        self.tally["confirm"] += 1

    @rule(carer=carers, how=st.sampled_from(["block", "silent block", "outage", "revocation"]), wait=waits)
    def lose_a_carer(self, carer, how, wait):
        if carer in self.model.linked and carer not in self.model.away:
            self.model.away[carer] = Absence(how, is_known=how in ("block", "revocation"))
            if "block" in how:
                heard = self.bot.block(carer, is_announced=how == "block")
            else:
                heard = self.bot.fail(carer) if how == "outage" else self.bot.revoke(carer)
            self.hear(f"{NAMES[carer]} is lost: {how}", heard)
            self.tally[f"carer: {how}"] += 1
        self.wait(wait)

    @precondition(lambda self: self.model.away)
    @rule(wait=waits)
    def get_a_carer_back(self, wait):
        self.wait(wait)
        self.all_that_was_owed_has_come()
        start, (carer, absence) = self.now, self.model.away.popitem()
        if absence.how == "outage":
            heard = self.bot.recover(carer) + self.bot.wait(seconds=30)
        else:
            heard = self.bot.unblock(carer) if "block" in absence.how else self.bot.allow(carer)
        self.model.live(start, self.now)
        self.hear(f"{NAMES[carer]} is back", heard)

    # After each step

    @invariant()
    def all_is_well(self):
        self.the_record_is_what_was_said()
        self.the_stock_is_the_ledger_less_the_doses()
        self.the_limit_is_told_truly()
        self.all_that_was_owed_has_come()
        self.each_carer_sees_what_is_shared()
        if not self.model.away:
            self.backups.append((self.bot.back_up(), deepcopy(self.model)))

    def the_record_is_what_was_said(self):
        for name in MEDICINES:
            said = [(dose.due, dose.taken, dose.is_skipped) for dose in self.model.record[name]]
            expect((stored := self.record_of(name)) == said, RECORD, f"{name} has {stored}, and not {said}")

    def the_stock_is_the_ledger_less_the_doses(self):
        shown = self.say("/stock", is_logged=False)[0].text
        for name, stock in self.model.stock.items():
            own = re.search(f"📦 {name}: {self.model.left(name):g} left[^📦]*", shown)
            is_whole = stock.counted_at > self.model.lost_until
            expect(own and ("may be missing" in own[0]) != is_whole, STOCK, shown)

    def each_carer_sees_what_is_shared(self):
        model = self.model
        for carer in sorted(model.linked.keys() - {*model.away, *model.suspended}):
            shown = self.say("/meds Ada", carer, is_logged=False)[0].text
            shared = {name for name in model.medicines if (carer, name) in model.seen}
            expect(all(name in shown for name in shared), WHOLE, shown)
            expect(("partial" in shown) == (shared != set(model.medicines)), WHOLE, shown)

    def the_limit_is_told_truly(self):
        answer = self.say(f"when can I take {AS_NEEDED} again?", is_logged=False)[0].text
        since_the_loss = self.now - self.model.lost_until
        if since_the_loss < GAP:
            expect("may be missing" in answer, LIMITS, answer)
        elif since_the_loss > GAP:
            expect(("allow another now" in answer) != self.is_too_soon, LIMITS, answer)

    def all_that_was_owed_has_come(self):
        model = self.model
        for alert in sorted(model.alerts_owed):
            carer, name, due = alert
            expect(alert in model.alerts_heard, ALERTS, f"{NAMES[carer]} missed the {name} due {show(due)}")
        expect(not any(model.warnings_owed.values()), WARNINGS, f"owed, less heard: {model.warnings_owed}")
        for carer in {carer for carer, _ in model.seen if carer in model.away and model.away[carer].is_known}:
            expect(carer in model.said_to_be_away, OUT_OF_REACH, f"she was not told of {NAMES[carer]}")

    # Each message

    def hear(self, what, heard, counts=True):
        self.log += [f"{show(self.now)} {what}"] if what else []
        self.log += [f"  {show(m.at)} to {NAMES[m.to]}: {' | '.join(m.text.splitlines())}" for m in heard]
        sent = Counter()
        for message in heard:
            is_alert = "has not answered" in message.text
            names = names_in(message) if message.is_ring or is_alert else []
            expect(AS_NEEDED not in names, PROMISE, "what is taken as needed rang")
            if message.to == ADA:
                self.check_news_of_carers(message)
                is_unsure = message.at - self.model.lost_until < GAP
                expect(not (is_unsure and "allow another now" in message.text), LIMITS, message.text)
            else:
                self.check_is_shared(message)
            if counts and message.button("Stop sending") and "how is" not in (what or ""):
                self.check_glance(message)
            if counts and names:
                today = message.at.astimezone(ZONE).replace(hour=TIMED[names[0]][0], minute=0, second=0)
                due = [*message.moments("(?<!one )due ", ZONE), today][0]
                sent[key := (message.to, message.at, due)] += 1
                expect(sent[key] == 1, TOGETHER, f"{message.text!r} came by itself")
                self.rounds += [(message, due)] if names[1:] else []
                for name in names if is_alert else ():
                    self.check_alert(message, (message.to, name, due))
            if counts and message.to == ADA and "Time for a refill" in message.text:
                self.model.warnings_owed[re.search(r"📦 (\w+)", message.text)[1]] -= 1
                self.tally["stock warnings"] += 1
        return heard

    def check_is_shared(self, message):
        known = self.withdrawn if "no longer shares" in message.text else self.model.seen
        if not message.text.startswith("I found no"):  # That repeats the carer's own words.
            shown = f"{message.text} {message.buttons}".replace("like: 30 ramipril left", "")  # An example.
            for name in (name for name in MEDICINES if name in shown):
                expect((message.to, name) in known, PRIVATE, f"{NAMES[message.to]} saw {name}")

    def check_glance(self, message):
        key = message.to, message.at.astimezone(ZONE).date()
        expect(message.to in self.model.glancing, GLANCES, "it was not asked for")
        expect(key not in self.model.glanced or self.has_been_ahead, GLANCES, "it came twice")
        self.model.glanced.add(key)
        self.tally["glances"] += 1

    def check_alert(self, message, alert):
        due_at = self.model.alerts_due.get(alert)
        expect(due_at and due_at <= message.at, ALERTS, f"the alert at {show(message.at)} was not due")
        expect(alert not in self.model.alerts_heard, ALERTS, f"the alert at {show(message.at)} came before")
        self.model.alerts_heard.add(alert)
        self.tally["alerts"] += 1

    def check_news_of_carers(self, message):
        told = self.model.said_to_be_away
        for carer in (BO, CY):
            name, absence = NAMES[carer], self.model.away.get(carer)
            if message.text.startswith(f"⚠️ I cannot reach {name}"):
                expect(absence and carer not in told, OUT_OF_REACH, f"it is no news that {name} is away")
                told.add(carer)
                absence.is_known = True
            elif f"I can reach {name} again" in message.text:
                told.discard(carer)
            if f"I will tell {name}" in message.text:
                expect(not (absence and absence.is_known), OUT_OF_REACH, "a receipt still promises an alert")

    # What the rules share

    @property
    def is_too_soon(self):
        return any(self.now - dose.due < GAP for dose in self.model.record[AS_NEEDED])

    def record_of(self, name):
        """Returns each dose up to now: when it was due and taken, and whether it was skipped."""
        rows = [row for job in self.bot.jobs() if name in job["text"] for row in self.bot.history(job)]
        doses = [
            (instant(row["due_at"]), instant(row["taken_at"]), row["state"] == "skipped") for row in rows
        ]
        return [dose for dose in doses if dose[0] <= self.now]

    def mark_all_as_taken(self):
        """The record may have a dose as taken on time, or now."""
        for label in [label for label in self.question.buttons if label.startswith("✅")]:
            self.press([self.question], label)
            name = label.split()[4] if label.split()[4:] else re.search(r"▫️ (\w+)", self.question.text)[1]
            dose = next(dose for dose in self.model.record[name] if f"{dose.due:%b %-d %R}" in label)
            dose.taken = self.now if (dose.due, self.now, False) in self.record_of(name) else dose.due
        self.model.live(self.now, self.now)

    def say(self, text, user=ADA, is_logged=True):
        length = len(self.log)
        heard = self.hear(f"{NAMES[user]}> {text}", self.bot.say(text, user))
        if not is_logged:
            del self.log[length:]
        return [message for message in heard if message.to == user]

    def press(self, heard, pattern):
        message = next(message for message in heard if message.button(pattern))
        label = message.button(pattern)
        return self.hear(f"{NAMES[message.to]}> [{label}]", self.bot.press(message, label))

    def wait(self, minutes):
        start, heard = self.now, self.bot.wait(minutes=minutes)
        self.model.live(start, self.now)
        self.hear(None, heard)


def names_in(message):
    return [words.split()[0] for words in message.doses]


def instant(text):
    return text and datetime.fromisoformat(text)


def show(moment):
    return f"{moment.astimezone(ZONE):%a %d %R}"
