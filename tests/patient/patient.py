"""A patient who listens to the bot, and objects when it breaks a rule."""

from datetime import datetime

from tests.patient.model import DONE, SKIPPED, Notice
from tests.patient.reading import milligrams

TWICE = "no dose twice"
DROPPED = "no dose dropped"
STAYS = "what was not mentioned stays"
PAST = "the past stays"
ROWS = "each owed time has a row"
LAST_TAKEN = "a ring soon after a dose says so"
TOGETHER = "the doses of one time of day share one message"
PROMISE = "what a receipt promises is what rings"
TOO_LATE = "a dose that was held up until the next is near gets a notice, and no ring"
NAMES_EARLIER = "a ring soon after another names it"
KEPT = "a wrong clock deletes nothing"
RANG_EARLY = "a time that has rung early gets a notice, and no second ring"
ASKED = "a restore asks once about what it has lost"


class Broken(AssertionError):
    def __init__(self, rule, detail):
        super().__init__(f"{rule}: {detail}")
        self.rule = rule


def expect(holds, rule, detail):
    if not holds:
        raise Broken(rule, detail)


class Patient:
    def __init__(self, expectations):
        self.expectations = expectations  # Each that the rules allow, and that still fits all that was heard.
        self.promised = []
        self.rows = {}

    @property
    def expects(self):
        return self.expectations[0]

    def update(self, step):
        """Applies a step to each expectation. It changes it in place, returns its outcomes, or objects."""
        kept, objections = [], []
        for expectation in self.expectations:
            try:
                outcomes = step(expectation)
                for outcome in [expectation] if outcomes is None else outcomes:
                    if outcome not in kept:
                        kept.append(outcome)
            except Broken as broken:
                objections.append(broken)
        if not kept:
            error = objections[0] if objections else Broken(STAYS, "no future fits the rules")
            for other in dict.fromkeys(map(str, objections[1:6])):
                error.add_note(f"or {other}")
            raise error
        self.expectations = kept

    def hear(self, messages, now):
        rings = [message for message in messages if message.is_ring]
        for at in self.promised:
            expect(
                at > now or any(ring.at == at for ring in rings),
                PROMISE,
                f"nothing rang at {_show(self.expects, at)}",
            )
        self.promised = [at for at in self.promised if at > now]
        expect(not any(message.tells_of_a_restore for message in messages), ASKED, "it asked again")
        doses = [message for message in messages if message.is_about_a_dose]
        self.update(lambda expected: _hear(expected, doses))

    def read_question(self, question, ends, now):
        """Reads what a restore asks, if anything. Its stretch runs to one of `ends`."""
        self.update(lambda expected: [each for end in ends for each in expected.copy().lose(end)])
        self.update(lambda expected: _read_question(expected, question, now))

    def read_receipt(self, receipt):
        expect(
            receipt.text.count("🗓") == len(receipt.moments("🗓 ", self.expects.zone)), PROMISE, "unreadable"
        )
        self.update(lambda expected: _read_receipt(expected, receipt))
        self.promised = _times_in(
            receipt, r"(?:🗓|Next:|Snoozed until|Moved to|ending|pills[ \dmg]*:) ", self.expects
        )
        if "⏸ paused" in receipt.text:  # It says itself that nothing rings for now.
            self.promised = [at for at in self.promised if not self.expects.is_paused(at)]

    def look_up(self, job, rows, now, corrected=False):
        """Compares with `jobs list` and `jobs history`. If `corrected`, the user has just answered one."""
        listed, rows = rows, {_due(row): row for row in rows}
        for key, old in self.rows.items():
            new = rows.get(key, {})
            same = ["due_at", "amount", "number"] + ["state"] * (
                old["state"] in (DONE, SKIPPED) and not corrected
            )
            expect(all(old[name] == new.get(name) for name in same), PAST, f"{old} became {new}")
        self.rows = {key: row for key, row in rows.items() if _due(row) <= now and row["state"] != "waiting"}
        self.update(lambda expected: _compare_job(expected, job))
        self.update(lambda expected: _compare_rows(expected, listed))


def _hear(expected, messages):
    owed, expected.rings = expected.rings, []
    for ring in messages:
        if not ring.is_ring:
            _hear_notice(expected, ring, owed)
            continue
        place = ring.number(r"(\d+) of \d+")
        fits = [each for each in owed if each[0] == ring.at]
        if not fits and (held := _held(expected, ring.at)):
            following = expected.following(held)
            is_clear = not following or following - ring.at >= expected.times.half_gaps[0]
            expect(is_clear, TOO_LATE, f"it rang at {_show(expected, ring.at)}, as a pause ended")
            held.is_held, held.rang_at = False, ring.at
            owed += (fits := [(ring.at, held)])
        if not fits:
            for notice in reversed(expected.notices):
                expect(notice.at != ring.at, _rule_of(notice), f"it rang at {_show(expected, ring.at)}")
            expect(
                not owed or owed[0][0] > ring.at,
                DROPPED,
                owed and f"nothing rang at {_show(expected, owed[0][0])}",
            )
            rule = STAYS if expected.is_silent(ring.at) else TWICE
            raise Broken(rule, f"nothing was owed at {_show(expected, ring.at)}")
        fit = next((each for each in fits if each[1].number == place), fits[0])
        owed.remove(fit)
        dose = fit[1]
        dose.messages += (ring.id,)
        amount = milligrams(ring.text.splitlines()[0])
        expect(amount == dose.amount, DROPPED, f"{ring.text!r} should be of {dose.amount} mg")
        if expected.ends:
            said = place, ring.number(r"\d+ of (\d+)")
            expect(
                said == (dose.number, expected.total),
                DROPPED,
                f"{ring.text!r} is {dose.number} of {expected.total}",
            )
        least, most = expected.times.half_gaps
        since = ring.at - (expected.last_taken or ring.at - 2 * most)
        if not least <= since <= most:
            expect(
                ("last taken" in ring.text) == (since < least), LAST_TAKEN, f"{ring.text!r}, {since} after"
            )
        _check_earlier_is_named(expected, ring, dose)
        dose.asked_at = ring.at
    expect(not owed, DROPPED, owed and f"nothing rang at {_show(expected, owed[0][0])}")
    for notice in expected.notices:
        expect(notice.is_optional, _rule_of(notice), f"no notice came at {_show(expected, notice.at)}")
    expected.notices = []


def _held(expected, at):
    """Returns the dose that a pause has held up, once that is over."""
    held = [dose for dose in expected.doses if dose.is_held and not dose.answer]
    return held[-1] if held and not expected.is_silent(at) else None


def _check_earlier_is_named(expected, ring, dose):
    """A dose that was put off may ring again soon, and one that was skipped is no longer asked for."""
    since = ring.at - expected.times.half_gaps[0]
    if "last taken" in ring.text:
        return
    if (at := expected.stray_ring_at) and at > since:
        expect(" rang " in ring.text, NAMES_EARLIER, f"a wrong clock rang at {_show(expected, at)}")
    asked = [
        d for d in expected.doses if d is not dose and not d.answer and d.asked_at and d.asked_at > since
    ]
    named = {at for other in asked for at in expected.times_of(other)}
    said = {expected.meant_by(at) for zone in expected.zones for at in ring.moments("The one due ", zone)}
    expect(
        not asked or named & said,
        NAMES_EARLIER,
        asked and f"{_show(expected, ring.at)} follows {_show(expected, asked[-1].asked_at)}",
    )


def _hear_notice(expected, message, rings):
    rule = TOO_LATE if message.is_too_late else RANG_EARLY
    owed = [notice for notice in expected.notices if (notice.at, _rule_of(notice)) == (message.at, rule)]
    own, *others = _times_in(message, "", expected) or [message.at]
    notice = next((each for each in owed if not each.is_optional or each.dose.due == own), None)
    if not notice and message.is_too_late and (held := _held(expected, message.at)):
        following = expected.following(held)
        if following and following - message.at < expected.times.half_gaps[1]:
            held.is_held = False
            expected.notices.append(notice := Notice(message.at, held, following))
    is_ring_owed = any(at == message.at for at, _ in rings)
    expect(notice, DROPPED if is_ring_owed else rule, f"no notice was owed at {_show(expected, message.at)}")
    expected.notices.remove(notice)
    dose = notice.dose
    dose.messages += (message.id,)
    expect(milligrams(message.text) == dose.amount, DROPPED, f"{message.text!r} is of {dose.amount} mg")
    if notice.following:
        expect(
            own in expected.times_of(dose) and others == [notice.following],
            rule,
            f"it should name {_show(expected, dose.due)} and {_show(expected, notice.following)}",
        )
    else:
        dose.asked_at = message.at


def _rule_of(notice):
    return TOO_LATE if notice.following else RANG_EARLY


def _read_question(expected, question, now):
    """A long list begins with how many it leaves out."""
    by_now = expected.copy().live(now)[0]  # A trip may have begun since the stretch.
    named = _times_in(question, "· ", by_now) if question else []
    unanswered = [dose for dose in expected.doses[: expected.counted] if not dose.answer]
    asked = [dose for dose in unanswered if set(named) & set(expected.times_of(dose))]
    expect(len(asked) == len(named), ASKED, "it asks about a dose that was not owed, or was answered")
    left_out = [dose for dose in unanswered if dose.is_in_question and dose not in asked]
    earlier = (question and question.number(r"…(\d+) earlier")) or 0
    expect(
        len(left_out) <= earlier and all(dose.due < min(named) for dose in left_out),
        ASKED,
        left_out and f"it does not ask about {_show(expected, left_out[-1].due)}",
    )
    for dose in (*left_out, *asked):
        dose.is_lost, dose.is_in_question, dose.is_held = True, False, False
        dose.rings_at = dose.snooze = None


def _read_receipt(expected, receipt):
    doses, border = expected.to_ring(), expected.zone_changes_at
    due = [dose.rings_at for dose in doses]
    said = _times_in(receipt, "🗓 ", expected)
    for at, owed in zip(said, [*due, None, None, None], strict=False):
        if not border or min(at, owed or at) < border:
            rule = TWICE if not owed or at < owed else DROPPED
            expect(
                at == owed,
                STAYS if expected.is_silent(at) else rule,
                f"🗓 {_show(expected, at)} should be {_show(expected, owed)}",
            )
    if expected.ends and not border:
        for end in _times_in(receipt, "ending ", expected):
            rule = DROPPED if due and end < due[-1] else PROMISE
            expect(end in due[-1:], rule, f"the end should be {_show(expected, due and due[-1])}")
        total = receipt.number(r"(\d+) in all")
        expect(total in (None, expected.total), PROMISE, f"there are {expected.total} in all")
        short = receipt.number(r"(\d+) doses? short")
        if not _is_paused_for_good(expected):
            expect(short in (None, expected.short), PROMISE, f"the course is {expected.short} short")


def _compare_job(expected, job):
    if _is_paused_for_good(expected):
        expect(job["status"] != "active", STAYS, "the pause has gone")
        return
    doses = expected.to_ring(len(expected.steps) if expected.ends else 40)
    owed, border = doses[0].rings_at if doses else None, expected.zone_changes_at
    at = job["next_at"] and datetime.fromisoformat(job["next_at"])
    if job["status"] != "paused" and not (border and owed and owed >= border):
        rule = TWICE if at and (not owed or at < owed) else DROPPED
        expect(
            at == owed,
            STAYS if at and expected.is_silent(at) else rule,
            f"next_at {_show(expected, at)} should be {_show(expected, owed)}",
        )
    if not expected.ends:
        expect(job["left"] is None, STAYS, f"a plan with no end has {job['left']} left")
    elif not border:
        fresh = sum(not dose.rang_at for dose in doses)
        expect(job["left"] is not None, STAYS, "the end has gone")
        expect(fresh <= job["left"] <= len(doses), DROPPED, f"{job['left']} are left, and {fresh} should be")


def _compare_rows(expected, rows):
    """A time that was silenced may get its row as late as the next ring."""
    by_time = {_due(row): row for row in rows}
    expect(len(by_time) == len(rows), TWICE, f"a time has two rows: {rows}")
    exact = [
        by_time.pop(dose.due, None) if dose.answer == DONE or not dose.is_loose else None
        for dose in expected.doses
    ]
    others = sorted(by_time.values(), key=_due)
    for dose, row in zip(expected.doses[: expected.counted], exact, strict=False):
        what = f"dose {dose.number} at {_show(expected, dose.due)}, {dose.amount} mg, {dose.answer}"
        row = others.pop(0) if dose.is_loose and others and not row else row
        since = expected.doses[dose.number : expected.counted]
        if not row and dose.is_silenced and not any(later.rang_at for later in since):
            continue
        expect(row, ROWS, f"{what} has no row")
        state = SKIPPED if dose.is_left_out else dose.answer
        expect(state == (row["state"] if row["state"] in (DONE, SKIPPED) else None), ROWS, f"{what} is {row}")
        if not (dose.is_loose and dose.is_left_out):
            expect(milligrams(row["amount"]) == dose.amount, DROPPED, f"{what} is {row}")
        expect(not expected.ends or row["number"] == dose.number, DROPPED, f"{what} is {row}")
    extra = [row for row in others if _due(row) <= expected.through]
    expect(not extra, ROWS, f"nothing was owed for {extra}")


def _times_in(receipt, before, expected):
    return [expected.meant_by(at) for at in receipt.moments(before, expected.zone)]


def _is_paused_for_good(expected):
    return any(stretch.resumes.year == 9999 for stretch in expected.stretches)


def _due(row):
    return datetime.fromisoformat(row["due_at"])


def _show(expected, moment):
    return f"{moment.astimezone(expected.zone):%a %b %d %R}" if moment else "none"
