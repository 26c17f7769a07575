"""What a patient expects, from what they said and from the rules for changing a plan.

Where the rules leave a choice, a change returns each outcome that they allow, and what the bot then says and
does must fit one of them. These are the choices and the exemptions:

- With uneven times or a change of the clocks, "half the gap" is anything from half the shortest to half the
  longest. It may count from when the last dose was due, rang or was taken.
- A move may wait for the day of the next dose, and a new zone for that dose's time on its clock.
- A ring that waits may take a new time that is near it. If it does not, the next keeps half a gap from a
  snoozed one, and may from a moved one.
- The button for the other choice overrides the half gap.
- A time that was skipped or moved ahead of a change may pass to a new time near it, or stay where it was.
- A skip is for its day. It lapses if a change ends the course, or begins a cycle's break, before that day.
- With another number of doses a day, one dose is still given if the last day has no time left.
- A dose that was put off rings at that time even in a skipped stretch. A pause holds it up or drops it.
- A dose that was put off to the very time of the next is overtaken by it, so that two do not ring at once.
- In a repeat that counts from Done, a late Done voids the later ring that is still open, unless by the time
  taken another is due.
- A time in a pause or a skipped stretch may get its row as late as the next ring.
- "All, from" starts a repeat of so many hours at the time on its button, however far off that is.
- After Undo, an old time that has passed meanwhile may ring late, if the next is half a gap away.
- A taper never goes back a stage: doses that are added for a stage that is over have the present amount.
- Of several doses that were held up, only the latest rings, and only it must get a notice.
- While a clock is wrong, the bot is judged by that clock.
- A snooze that began under a wrong clock keeps its length or its time.
- A snooze does not come back with the clock if a later dose has been taken since.
- A dose that rang only minutes early under a wrong clock needs no notice, nor does one that is paused.
- A restore may also ask about a dose that was unanswered at the backup, which then does not ring again.
"""

from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import count, islice, pairwise, product, takewhile
from typing import NamedTuple
from zoneinfo import ZoneInfo

DAY, TICK = timedelta(days=1), timedelta(seconds=1)
ON_TIME, HARDLY_EARLY = timedelta(minutes=2), timedelta(minutes=10)
SMALL_STEP_BACK = timedelta(hours=12)
DONE, SKIPPED = "done", "skipped"


def instant(day, clock, zone):
    return datetime.combine(day, clock, zone).astimezone(UTC)


def midnight(day, zone):
    return instant(day, time(), zone)


@dataclass(frozen=True)
class Times:
    """Clock times on some days, or else every so many hours from a start."""

    clocks: tuple[time, ...] = ()
    weekdays: tuple[int, ...] = ()
    every_days: int = 1
    first_day: date = date.min
    hours: int = 0
    start: datetime | None = None
    from_done: bool = False

    def after(self, moment, zone):
        if self.hours:
            step = timedelta(hours=self.hours)
            yield from (self.start + n * step for n in count((moment - self.start) // step + 1))
        for day in (moment.astimezone(zone).date() + n * DAY for n in count()):
            if (
                day.weekday() in (self.weekdays or range(7))
                and not (day - self.first_day).days % self.every_days
            ):
                yield from (due for clock in self.clocks if (due := instant(day, clock, zone)) > moment)

    @property
    def a_day(self):
        return 24 / self.hours if self.hours else len(self.clocks)

    @property
    def half_gaps(self):
        """Half of the shortest gap and half of the longest, with an hour for a change of the clocks."""
        some = islice(self.after(datetime(2026, 1, 1, tzinfo=UTC), UTC), 5)
        gaps, leeway = [b - a for a, b in pairwise(some)], timedelta(hours=0 if self.hours else 1)
        return (min(gaps) - leeway) / 2, (max(gaps) + leeway) / 2


class Step(NamedTuple):
    """A dose that is still to come."""

    amount: int | None = None
    days_off: int = 0  # The break that follows it.


class Stretch(NamedTuple):
    first_day: date
    resumes: date
    is_pause: bool


class Trip(NamedTuple):
    zone: ZoneInfo
    first_day: date
    last_day: date
    home: ZoneInfo | None = None  # Set once it has begun.


@dataclass
class Dose:
    due: datetime
    number: int = 0
    amount: int | None = None
    answer: str | None = None
    rings_at: datetime | None = None
    rang_at: datetime | None = None
    taken_at: datetime | None = None
    is_silenced: bool = False  # By a pause or a skipped stretch.
    is_put_off: bool = False  # To a time that was asked for, which a skipped stretch then does not silence.
    is_held: bool = False  # A pause kept it from ringing again, so it may ring as that ends.
    is_loose: bool = (
        False  # It was dealt with ahead of a change, so its row may have the old time or the new.
    )
    zone: ZoneInfo | None = None  # If so, the one that applied.
    jumped_at: datetime | None = None  # Its time in a new zone, if that had passed and it rang at once.
    messages: tuple[int, ...] = ()
    asked_at: datetime | None = None  # When a message last asked for it.
    snooze: tuple[datetime, datetime] | None = None  # When it was last put off, and to when.
    is_lost: bool = False  # A restore has lost what became of it.
    is_in_question: bool = False  # And has yet to ask.

    @property
    def is_left_out(self):
        return self.answer == SKIPPED or (self.is_silenced and not self.answer)


class Notice(NamedTuple):
    """What comes in place of a ring."""

    at: datetime
    dose: Dose
    following: datetime | None = None  # The dose that is too near. With none, this one has rung early.
    is_optional: bool = False


@dataclass
class Expectation:
    zone: ZoneInfo
    times: Times
    steps: tuple[Step, ...]  # A plan with no end has more than any history uses.
    ends: bool
    through: datetime  # Each time up to here has been counted.
    counted: int = 0
    doses: list[Dose] = field(default_factory=list)  # Those counted, and any dealt with ahead of time.
    break_ends: date = date(2000, 1, 1)
    stretches: tuple[Stretch, ...] = ()
    amounts: tuple[tuple[date, int], ...] = ()
    prescribed: tuple[int | None, ...] = ()  # A course's amounts, in order.
    stage: int | None = None  # The one of them that was counted last.
    trip: Trip | None = None
    zone_left: ZoneInfo | None = None  # When a trip last began or ended.
    rings: list[tuple[datetime, Dose]] = field(default_factory=list)  # Expected, and not yet heard.
    notices: list[Notice] = field(default_factory=list)  # The same.
    stray_ring_at: datetime | None = None  # When a clock that was far ahead really rang.
    earlier: "Expectation | None" = None  # How things stood before the last change.

    def copy(self, **changes):
        twins = {id(dose): copy(dose) for dose in self.doses}
        rings = [(at, twins[id(dose)]) for at, dose in self.rings]
        notices = [notice._replace(dose=twins[id(notice.dose)]) for notice in self.notices]
        return replace(self, **{"doses": list(twins.values()), "rings": rings, "notices": notices} | changes)

    def day(self, moment):
        return moment.astimezone(self.zone).date()

    @property
    def zones(self):
        """Each zone in which a message may give a time."""
        return [self.zone, *filter(None, [self.zone_left, self.trip and self.trip.zone])]

    def meant_by(self, moment):
        """In the hour that the clocks repeat, a time in words is the one at which something is due."""
        second = max(moment.astimezone(zone).replace(fold=1).astimezone(UTC) for zone in self.zones)
        doses = [*self.doses, *islice(self.coming(), 40)] if second != moment else []
        return second if any(second in (dose.due, dose.rings_at) for dose in doses) else moment

    # The future

    def coming(self):
        """Yields each dose that has not been counted."""
        ahead = {dose.due: dose for dose in self.doses[self.counted :]}
        slots = self.times.after(max(self.through, midnight(self.break_ends, self.zone) - TICK), self.zone)
        for number, step in enumerate(self.steps, self.counted + 1):
            due = next(slots)
            dose, day = ahead.get(due) or Dose(due, rings_at=due), self.day(due)
            dose.number = number
            if not (dose.rang_at or dose.answer == DONE):
                dose.amount = self.amount_on(day, step)
                dose.is_silenced = not dose.is_put_off and self.is_silent(due)
            yield dose
            if step.days_off:
                slots = self.times.after(
                    midnight(day + (step.days_off + 1) * DAY, self.zone) - TICK, self.zone
                )

    def amount_on(self, day, step):
        return next((amount for since, amount in reversed(self.amounts) if day >= since), step.amount)

    def is_silent(self, moment):
        return any(first <= self.day(moment) < resumes for first, resumes, _ in self.stretches)

    def is_paused(self, moment):
        return any(first == date.min and self.day(moment) < resumes for first, resumes, _ in self.stretches)

    def to_ring(self, most=40):
        """Returns the doses that will ring, soonest first."""
        doses = [*self.doses[: self.counted], *islice(self.coming(), most)]
        return sorted(
            (d for d in doses if d.rings_at and not (d.is_silenced or self.is_paused(d.rings_at))),
            key=lambda d: d.rings_at,
        )

    @property
    def total(self):
        return self.counted + len(self.steps) if self.ends else None

    @property
    def short(self):
        """How many doses of a course are left out. A pause with no end uses them up only as they come."""
        doses = [*self.doses[: self.counted], *self._unpaused().coming()]
        return len(self.prescribed) - sum(not dose.is_left_out for dose in doses)

    def _unpaused(self):
        return self.copy(stretches=tuple(each for each in self.stretches if each.resumes != date.max))

    @property
    def last_taken(self):
        return max((dose.taken_at for dose in self.doses if dose.taken_at), default=None)

    @property
    def zone_changes_at(self):
        if trip := self.trip:
            return midnight(trip.last_day + DAY if trip.home else trip.first_day, self.zone)
        return None

    # Time passes

    def live(self, until, gets_through=True):
        while True:
            following = next(self.coming(), None)
            waiting = min((d for d in self.doses if d.rings_at), key=lambda d: d.rings_at, default=None)
            counts_at, rings_at = following and following.due, waiting and waiting.rings_at
            at = min(filter(None, (counts_at, rings_at, self.zone_changes_at, until + TICK)))
            if at > until:
                return [self]
            if at == rings_at:
                waiting.rings_at = None
                is_overtaken = at == counts_at == following.rings_at and not following.is_silenced
                if waiting.is_put_off and self.is_paused(at):
                    waiting.is_held = True
                elif not (waiting.is_silenced or is_overtaken):
                    waiting.rang_at = at if gets_through else waiting.rang_at
                    self.rings.append((at, waiting))
            elif at == counts_at:
                self.count(following)
            else:
                trip, self.zone_left = self.trip, self.zone
                self.trip = None if trip.home else trip._replace(home=self.zone)
                moved = self.travel(at, trip.home or trip.zone)
                return [each for outcome in moved for each in outcome.live(until, gets_through)]

    def sleep(self, until):
        """Nothing gets through. Afterwards the latest time is sent, and the others count as missed."""
        for each in self.live(until, gets_through=False):
            if not each.rings:
                yield each
                continue
            held_up, each.rings = sorted(each.rings, key=lambda ring: ring[1].due), []
            for (_, dose), (_, following) in pairwise(held_up):
                each.notices.append(Notice(until, dose, following.due, is_optional=True))
            yield from each.send_late(*held_up[-1], until)

    def send_late(self, meant_for, dose, now):
        """It rings, unless the next is less than half a gap away."""
        least, most = self.times.half_gaps
        following = self.following(dose)
        if following and following - now < most and meant_for < now:
            noticed = self.copy()
            noticed.notices.append(Notice(now, noticed.doses[self.doses.index(dose)], following))
            yield noticed
        if not following or following - now >= least or now - meant_for <= ON_TIME:
            dose.rang_at = now
            self.rings.append((now, dose))
            yield self

    def following(self, dose):
        """Returns the time of the dose after this one."""
        later = (d for d in (*self.doses, *islice(self.coming(), 40)) if d.due > dose.due)
        times = (d.rings_at or d.due for d in later if not (d.is_left_out or self.is_paused(d.due)))
        return min(times, default=None)

    def outlast_wrong_clock(self, now, rang):
        """The clock was far ahead until now. `rang` has the real time of each ring, and the time it named."""
        self.stray_ring_at = max((at for at, _ in rang), default=self.stray_ring_at)
        for each in self.sleep(now):
            yield each
            owed = [*each.rings, *(notice for notice in each.notices if not notice.is_optional)]
            for _, dose, *_ in owed:  # It need not come twice, unless it was far too early.
                named = (at for at, named in rang if named in each.times_of(dose))
                for at in (at for at in named if dose.due - at <= SMALL_STEP_BACK):
                    once = each.copy(rings=[], notices=[])
                    twin = once.doses[each.doses.index(dose)]
                    twin.rang_at = twin.asked_at = at
                    yield once

    def set_back(self, to, by, wrong_since):
        """A small step back. What lies ahead again with no answer rings, or gets a notice if it has rung."""
        outcomes = [self]
        if self.stray_ring_at and self.stray_ring_at > wrong_since:
            self.stray_ring_at -= by
        for dose in self.doses:
            if dose.asked_at and dose.asked_at > wrong_since:
                dose.asked_at -= by
        for place, dose in enumerate(self.doses):
            if not (dose.answer or dose.is_silenced or dose.is_held):
                outcomes = [each for outcome in outcomes for each in outcome._owe_again(place, to)]
        return [*outcomes, *(each for outcome in outcomes for each in outcome.copy()._send_overtaken(to))]

    def _send_overtaken(self, now):
        """The latest dose may be sent late, if it never rang and no later one has."""
        past = [dose for dose in self.doses if dose.due <= now and not dose.is_left_out]
        for dose in past[-1:]:
            has_rung = any(other.rang_at for other in self.doses if other.due >= dose.due)
            if not (has_rung or dose.answer or dose.rings_at or dose.is_lost):
                yield from self.send_late(dose.due, dose, now)

    def _owe_again(self, place, now):
        dose = self.doses[place]
        is_overtaken = any(d.due > dose.due and d.taken_at and d.taken_at > now for d in self.doses)
        asked, until = (not is_overtaken and dose.snooze) or (now, now)
        if dose.rings_at:
            if asked > now:
                yield self.copy()
                dose.rings_at, dose.snooze = now + (until - asked), (now, now + (until - asked))
        elif asked <= now < until:
            dose.rings_at = until
        elif dose.due > now and (dose.is_lost or not dose.rang_at):
            dose.rings_at, dose.rang_at, dose.asked_at = dose.due, None, None
        elif (due := dose.jumped_at or dose.due) > now and dose.rang_at > now:
            self.notices.append(
                Notice(due, dose, is_optional=due - now < HARDLY_EARLY or self.is_paused(due))
            )
        yield self

    def lose(self, until):
        """A restore has lost all up to a time. What was to ring in that stretch may have been taken."""
        for each in self.live(until):
            for at, dose in each.rings:
                dose.is_in_question, dose.asked_at = True, at
            each.rings = []
            yield each

    def count(self, dose):
        self.keep(dose)
        self.stage = self.steps[0].amount
        if self.steps[0].days_off:
            self.break_ends = self.day(dose.due) + (self.steps[0].days_off + 1) * DAY
        self.through, self.counted, self.steps = dose.due, self.counted + 1, self.steps[1:]

    def keep(self, dose):
        if not any(dose is known for known in self.doses):
            self.doses[self.counted :] = sorted([*self.doses[self.counted :], dose], key=lambda d: d.due)

    # One dose

    def find(self, due=None, message=None):
        doses, due = [*self.doses, *islice(self.coming(), 40)], due and self.meant_by(due)
        dose = next((d for d in doses if message in d.messages or (due and due in self.times_of(d))), None)
        if dose:
            self.keep(dose)
        return dose

    def times_of(self, dose):
        """Returns each time by which the bot may name a dose."""
        there = dose.zone and self._there(dose, self.zone)
        return dose.due, dose.rings_at, dose.jumped_at, there

    def take(self, dose, now, is_on_time=False):
        dose.answer, dose.taken_at, dose.rings_at = DONE, dose.due if is_on_time else now, None
        if not self.times.from_done:
            return [self]
        if dose.number > self.counted:  # No time before it will come now.
            self.doses.insert(self.counted, self.doses.pop(self.doses.index(dose)))
            self.count(dose)
            dose.number = self.counted
        is_overdue = self.last_taken + timedelta(hours=self.times.hours) <= now
        for later in () if is_overdue else self.doses[dose.number :]:
            is_closed = later.answer or later.is_lost or (later.messages and not later.rang_at)
            if not is_closed and (later.rings_at or later.number == self.counted):
                self.skip(later)  # It came only because this one had not been done.
        skipped = self.doses[self.counted :]  # Each passes to a new time near it, if there is one.
        del self.doses[self.counted :]
        self.times, self.through = replace(self.times, start=self.last_taken), now
        return [*self._with_marks(skipped, self.zone), *self._with_marks(skipped[1:], self.zone)]

    def skip(self, dose):
        dose.answer, dose.taken_at, dose.rings_at = SKIPPED, None, None

    def put_off(self, dose, now, until):
        dose.answer, dose.taken_at, dose.rings_at = None, None, until
        dose.is_put_off, dose.is_silenced, dose.is_lost, dose.snooze = True, False, False, (now, until)

    def count_through(self, dose):
        while any(dose is ahead for ahead in self.doses[self.counted :]):
            following = next(self.coming())
            following.is_loose, following.zone = True, self.zone
            self.count(following)

    # Stretches

    def silence(self, first_day, resumes, is_pause):
        self.stretches += (Stretch(first_day, resumes, is_pause),)
        for dose in self.doses:
            if dose.rings_at and first_day <= self.day(dose.rings_at) < resumes:
                self.skip(dose)

    def pause(self, resumes=date.max):
        """A pause from now takes the place of the one before."""
        self.stretches = tuple(each for each in self.stretches if each.first_day != date.min)
        self.stretches += (Stretch(date.min, resumes, is_pause=True),)

    def resume(self, now):
        """Ends the pause that it is in, or else those to come."""
        pauses = [each for each in self.stretches if each.is_pause and each.resumes > self.day(now)]
        ended = [each for each in pauses if each.first_day <= self.day(now)] or pauses
        self.stretches = tuple(each for each in self.stretches if each not in ended)
        self.keep_count(now)

    def unskip(self, now):
        """Takes back the skips to come, or else the one that has just passed."""
        skips = [each for each in self.stretches if not each.is_pause and each.resumes > self.day(now)]
        ahead = [dose for dose in self.doses[self.counted :] if dose.answer != SKIPPED]
        if not skips and len(ahead) == len(self.doses) - self.counted and self.counted:
            last = self.doses[self.counted - 1]
            last.answer, last.is_silenced, last.rings_at = None, False, None if last.rang_at else now
            last.is_put_off |= self.is_paused(now)  # The pause holds it.
        self.stretches = tuple(each for each in self.stretches if each not in skips)
        self.doses[self.counted :] = ahead
        self.keep_count(now)

    def keep_count(self, now):
        """Doses that were added go again when those that they stood for come back."""
        if self.ends and self.short < 0:
            self.make_up(now)

    def make_up(self, now):
        """The doses that ring are the rest of the course, in order."""
        self.through = self.through if self.steps else max(self.through, now)
        over = self.prescribed.index(self.stage) if self.stage in self.prescribed else 0
        had = sum(not dose.is_left_out for dose in self.doses[: self.counted])
        owed = [*[self.stage] * over, *self.prescribed[over:]][had:]
        longer, self.steps = self._unpaused(), ()
        longer.steps = (Step(),) * 999
        for dose in takewhile(lambda _: owed, longer.coming()):
            self.steps += (Step(owed[0] if dose.is_left_out else owed.pop(0)),)

    # Changing the plan

    def travel(self, now, zone):
        if self.times.hours:
            return [self.copy(zone=zone)]
        return self.change(now, self.times, zone)

    def change(self, now, times, zone=None, any_gap=False):
        """Returns each future that the rules allow, with new times or in a new zone."""
        outcomes, settled = [], self.copy()
        for dose in settled.doses[settled.counted :]:
            if dose.answer == DONE or dose.rang_at:
                settled.count_through(dose)
        while True:
            outcomes += settled._restarts(now, times, zone, any_gap)
            # A time that was skipped or moved ahead stays as it is, or passes to a new time near it.
            following = next(settled.coming(), None)
            if not any(following is dose for dose in settled.doses):
                return outcomes
            settled.count_through(following)

    def _restarts(self, now, times, zone, any_gap):
        least, most = times.half_gaps
        old, marked = (
            list(islice(self.coming(), 200 if times.a_day != self.times.a_day else 1)),
            self.doses[self.counted :],
        )
        new = self.copy(times=times, zone=zone or self.zone)
        del new.doses[new.counted :]
        slots = list(islice(times.after(max(now, midnight(new.break_ends, new.zone)) - TICK, new.zone), 24))
        had = [dose for dose in new.doses if dose.answer or dose.rang_at or dose.is_loose]
        binding = [d for d in had if d.answer or d.rings_at or (zone and d.rang_at)]
        earliest = max((self._clear_of(dose, new) for dose in binding), default=now)
        surely = max(
            (max(filter(None, (d.due, d.rang_at, d.rings_at, d.taken_at))) + most for d in had), default=now
        )
        surely = max([surely, *(d.rings_at + most for d in new.doses if d.is_put_off and d.rings_at)])
        if new.doses:
            surely = max(surely, new.doses[-1].due + most)
        if old and not zone:  # A move may begin on the day of the next dose.
            surely = max(surely, old[0].due if times.hours else midnight(self.day(old[0].due), self.zone))
        elif old:
            surely = max(surely, self._there(old[0], zone))
        if any_gap:
            earliest, surely = now, surely + 2 * most

        starts = []
        last = new.doses[-1] if new.doses else None
        if last and not last.answer and (last.rings_at or (last.rang_at and not zone)):
            # A ring that waits takes the new time if that is near, also if a break follows it.
            first = next(times.after(now - TICK, new.zone))
            if abs(first - last.due) <= most or (times.a_day == 1 and new.day(first) == new.day(last.due)):
                taking = new.copy(through=first)
                taking.put_off(taking.doses[-1], now, first)
                starts.append(taking)
        jumped = self._there(old[0], zone) if zone and old else None
        if jumped and jumped <= now and now >= earliest and slots[0] - now >= least:
            at_once = new.copy(through=now - TICK)
            dose = next(at_once.coming())
            dose.due = dose.rings_at = now
            passed = takewhile(lambda at: at <= now, times.after(jumped - TICK, zone))
            dose.jumped_at = max(passed, default=jumped)
            dose.is_loose, dose.is_silenced = True, at_once.is_silent(jumped)
            dose.amount = at_once.amount_on(new.day(jumped), new.steps[0])
            at_once.count(dose)
            starts.append(at_once)
            if now >= surely and slots[0] - now >= most and not dose.is_silenced and not marked:
                slots = []
        for slot in slots:
            if slot >= earliest:
                starts.append(new.copy(through=slot - TICK))
            if slot >= surely and slot > now:
                break
        for start in starts:
            if times.a_day != self.times.a_day:
                start._keep_days(old)
            yield from start._with_marks(marked, self.zone)

    def _clear_of(self, dose, new):
        """Returns the soonest that the next may ring. A time dealt with ahead must not come round again."""
        least, _ = new.times.half_gaps
        if dose.rang_at or not dose.zone:
            return min(dose.due, dose.rang_at or dose.due, dose.taken_at or dose.due) + least
        own = self._there(dose, new.zone)
        passed = min(own + least, midnight(new.day(own) + DAY, new.zone))
        return max(passed, dose.taken_at + least) if dose.taken_at else passed

    def _there(self, dose, zone):
        """Returns when another zone's clock shows a dose's time."""
        return dose.due.astimezone(dose.zone or self.zone).replace(tzinfo=zone).astimezone(UTC)

    def _keep_days(self, old):
        """With another number of doses a day, each day keeps its first amount, and the last day stays."""
        if not old:
            return
        by_day = {self.day(dose.due): step for dose, step in reversed([*zip(old, self.steps, strict=False)])}
        first, last = min(by_day), max(by_day)
        slots = self.times.after(max(self.through, midnight(self.break_ends, self.zone) - TICK), self.zone)
        days = map(self.day, slots)
        days = [next(days), *takewhile(lambda day: day <= last, days)]
        self.steps = tuple(by_day.get(day, by_day[first if day < first else last]) for day in days)
        self.prescribed = tuple(each.amount for each in (*self.doses, *self.steps))

    def _with_marks(self, marked, old_zone):
        _, most = self.times.half_gaps
        slots = [dose.due for dose in islice(self.coming(), 40)] if marked else []

        def near(dose):
            day = dose.due.astimezone(old_zone).date()
            is_over = 0 < len(slots) < 40 and day > self.day(slots[-1])
            is_off = any(step.days_off for step in self.steps) and day not in map(self.day, slots)
            if dose.answer == SKIPPED and (is_over or is_off):
                yield None
            for slot in slots:
                if abs(slot - dose.due) <= most or self.day(slot) == day:
                    yield replace(dose, due=slot)
                    if dose.rings_at:
                        yield replace(dose, due=slot, rings_at=slot)

        for doses in product(*map(near, marked)):
            outcome = self.copy()
            outcome.doses += {dose.due: copy(dose) for dose in doses if dose}.values()
            yield outcome
