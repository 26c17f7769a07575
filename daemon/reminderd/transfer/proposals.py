"""Compares the entries of a calendar or a spreadsheet with a chat's reminders.

Nothing here changes the database. The result is a proposal, whose intents the caller may run.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property

from reminderd.actions import imports
from reminderd.actions.imports import AddFromFile, FollowEvent
from reminderd.core import doses, timing
from reminderd.core.actor import Actor
from reminderd.core.checks import check_room, check_time, checked_text
from reminderd.medicines import cabinet, dependants, names
from reminderd.store import medicines, reminders, versions
from reminderd.store.shapes import EventCopy
from reminderd.store.tables import Reminder, ReminderStatus
from reminderd.text.language import Refusal
from reminderd.transfer.contents import Contents, Entry, Remark, Start
from reminderd.when.amounts import with_amount
from reminderd.when.errors import TimeError
from reminderd.when.instants import SECOND
from reminderd.when.plan import Plan

# The uid of a moved time or an extra date is that of its series, with an ending. So is that of a later
# stage or a snoozed time in an export.
PART_OF = re.compile(r"(.+)/(?:[0-9a-f]{32}|\d{8}T\d{6}Z)")
EXPORTED_PART_OF = re.compile(r"(.+)/(?:\d{1,4}|\d{8}T\d{6}Z)")
MOST_DUPLICATES = 20


@dataclass
class Proposal:
    new: list[AddFromFile] = field(default_factory=list)
    changes: list[FollowEvent] = field(default_factory=list)
    # To be added only with the changes. Alone, these would make a time ring twice.
    with_changes: list[AddFromFile] = field(default_factory=list)
    undated: list[AddFromFile] = field(default_factory=list)  # To be added only if they may start today.
    doubles: bool = False  # Whether any is of a medicine that is set already.
    conflicts: list[FollowEvent] = field(default_factory=list)  # Not to be run: the user has changed these.
    known: int = 0
    skipped: list[Remark] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


def propose(actor: Actor, contents: Contents) -> Proposal:
    comparison = _Comparison(actor, contents)
    comparison.find_changes()
    comparison.find_new()
    return comparison.proposal


class _Comparison:
    def __init__(self, actor: Actor, contents: Contents) -> None:
        self.actor, self.entries = actor, {entry.uid: entry for entry in contents.entries}
        repeated = len(contents.entries) - len(self.entries)
        self.proposal = Proposal(
            known=repeated, skipped=list(contents.skipped), remarks=list(contents.remarks)
        )
        stored = reminders.in_chat(actor.session, actor.chat.id, list(ReminderStatus))
        self.stored = {reminder.uid: reminder for reminder in stored}
        self.dropped_parts = defaultdict(list)  # By the uid of their series.
        for reminder in stored:
            if reminder.uid not in self.entries and reminder.status in reminders.CURRENT:
                self.dropped_parts[_series_of(reminder)].append(reminder)
        self.changing: set[str] = set()
        self.left_alone: set[str] = set()

    def find_changes(self) -> None:
        self._take_out_moved_times()
        for entry in self.entries.values():
            if (reminder := self.stored.get(entry.uid)) and not imports.was_withdrawn(reminder):
                with self._skipping(entry):
                    self._compare(entry, reminder)

    def find_new(self) -> None:
        held = reminders.count_of_user(self.actor.session, self.actor.user.id)
        duplicates = self._by_text_and_time()
        for entry in self.entries.values():
            if (earlier := self.stored.get(entry.uid)) and not imports.was_withdrawn(earlier):
                continue
            with self._skipping(entry):
                adding = self._adding(entry, earlier)
                alike = duplicates.get((adding.text, adding.plan.after(self.actor.now)), [])[:MOST_DUPLICATES]
                running = self._same_medicine(adding)
                if (
                    self._is_our_own(entry)
                    or any(self._is_same(adding, reminder) for reminder in alike)
                    or any(self._rings_already(adding, reminder) for reminder in running)
                ):
                    self.proposal.known += 1
                    continue
                check_room(held)
                held += 1
                self._add(entry, adding, doubles=bool(running))

    def _add(self, entry: Entry, adding: AddFromFile, *, doubles: bool) -> None:
        proposal = self.proposal
        if doubles and entry.series not in self.stored:
            proposal.doubles = True
            self._remark(entry, Refusal("That medicine is set already. This is another as well."))
        if entry.start is Start.TODAY:
            self._remark(entry, Refusal("The file gives no first day, so it counts from today."))
        if not entry.has_own_times:
            self._remark(entry, Refusal("The file gives no times of day, so I chose them. Check them."))
        if entry.start is Start.UNKNOWN:
            proposal.undated.append(adding)
        else:
            (proposal.with_changes if entry.series in self.changing else proposal.new).append(adding)

    def _remark(self, entry: Entry, words: Refusal) -> None:
        self.proposal.remarks.append(Remark(entry.text, words))

    @cached_property
    def _medicines(self) -> dict[str, list[Reminder]]:
        """The user's reminders in use, by each name of their medicine. A feed has those of every chat."""
        session, found = self.actor.session, defaultdict[str, list[Reminder]](list)
        for medicine in medicines.in_any_chat(session, self.actor.user.id):
            for name in medicine.all_names:
                found[name] += cabinet.in_use(session, medicine)
        return found

    def _same_medicine(self, adding: AddFromFile) -> list[Reminder]:
        """Returns the reminders of an entry's medicine, other than those that the file itself has."""
        actor, known = self.actor, self._medicines
        if not (known and names.medicine_in(adding.text, known, repeats=bool(adding.plan.rule))):
            return []
        whose = dependants.surely(cabinet.dependants_in(actor.session, actor.chat, actor.user, adding.text))
        name = cabinet.read_name(adding.text, whose)
        related = (each for own, found in known.items() if names.are_related(own, name) for each in found)
        apart = (each for each in related if each.uid not in self.entries and each.uid not in self.changing)
        return [each for each in apart if each.dependant == whose and not each.problem]

    def _rings_already(self, adding: AddFromFile, reminder: Reminder) -> bool:
        """Whether a reminder has an entry's times and words. A calendar app may have given it a new uid."""

        def has(at: datetime) -> bool:
            dose = timing.dose_at(reminder, at)
            text = with_amount(reminder.text, dose.amount if dose else None)
            return bool(dose or at == reminder.due_at) and text == adding.text

        if adding.is_as_needed:
            return doses.is_as_needed(reminder) and reminder.text == adding.text
        return all(map(has, adding.plan.upcoming(self.actor.now, imports.TIMES_COMPARED)))

    def _by_text_and_time(self) -> dict[tuple[str, datetime | None], list[Reminder]]:
        """Returns the reminders that an entry may repeat under another uid."""
        found, texts = defaultdict(list), {entry.text for entry in self.entries.values()}
        for uid, reminder in self.stored.items():
            is_coming = reminder.status in reminders.CURRENT and not reminder.problem
            if is_coming and reminder.text in texts and uid not in self.changing and uid not in self.entries:
                for at in {reminder.due_at, versions.plan_of(reminder).after(self.actor.now)}:
                    found[reminder.text, at].append(reminder)
        return found

    @contextmanager
    def _skipping(self, entry: Entry) -> Iterator[None]:
        try:
            yield
        except (Refusal, TimeError) as reason:
            self.proposal.skipped.append(Remark(entry.text, reason))

    def _adding(self, entry: Entry, withdrawn: Reminder | None) -> AddFromFile:
        if entry.plan is None:
            raise _why_it_is_over(entry)
        if entry.series in self.left_alone:
            raise Refusal("It belongs to a series that I left as it is.")
        if withdrawn and entry.copy and _is_older(entry.copy, imports.copy_of(withdrawn)):
            raise _older()
        if self._was_deleted(entry):
            raise _older()
        check_time(self.actor, max(entry.plan.first, self.actor.now))
        text = checked_text(entry.text)
        return AddFromFile(
            text,
            entry.uid,
            entry.plan,
            warnings=entry.warnings,
            details=entry.details,
            is_paused=entry.is_paused,
            copy=entry.copy,
            medicine=entry.medicine,
            is_as_needed=entry.is_as_needed,
        )

    def _was_deleted(self, entry: Entry) -> bool:
        """Whether it moves a time that a later copy of its series no longer has."""
        series = self.stored.get(entry.series or "")
        if not (series and entry.instead_of and entry.copy) or series.problem:
            return False
        at, known = entry.instead_of.first, imports.copy_of(series)
        is_gone = series.cancelled_at or versions.plan_of(series).after(at - SECOND) != at
        return bool(is_gone) and at > self.actor.now and _is_later(known, entry.copy)

    def _compare(self, entry: Entry, reminder: Reminder) -> None:
        copy, known = entry.copy, imports.copy_of(reminder)
        is_our_export = _exceeds_icalendar(reminder) and (not known or f"{entry.uid}/1" in self.entries)
        if copy is None or is_our_export or (known and known["digest"] == copy["digest"]):
            self._nothing_new(entry)
            if not (copy or is_our_export) and self._differs(entry, reminder):
                why = Refusal("Its reminder has another text or time, and I left it as it is.")
                self._remark(entry, why)
            return
        change, dropped = self._difference(entry, copy, reminder), self.dropped_parts[entry.uid]
        is_older = _is_older(copy, known) or any(_is_later(imports.copy_of(part), copy) for part in dropped)
        if is_older and (change or dropped):
            self.left_alone.add(entry.uid)
            raise _older()
        if change:
            self._offer(change, reminder)
        else:
            self._nothing_new(entry)
        for part in () if entry.uid in self.left_alone else dropped:
            gone = (own := imports.copy_of(part)) and own | {"digest": ""}
            self._offer(FollowEvent(part.text, part.id, gone or copy, own, cancels=True), part)

    def _differs(self, entry: Entry, reminder: Reminder) -> bool:
        if entry.plan is None or reminder.problem:
            return False
        if entry.is_as_needed:
            return entry.text != reminder.text
        return entry.text != reminder.text or not self._has_times(reminder, entry.plan)

    def _nothing_new(self, entry: Entry) -> None:
        if entry.plan is None:
            self.proposal.skipped.append(Remark(entry.text, _why_it_is_over(entry)))
        else:
            self.proposal.known += 1

    def _difference(self, entry: Entry, copy: EventCopy, reminder: Reminder) -> FollowEvent | None:
        same = FollowEvent(reminder.text, reminder.id, copy, imports.copy_of(reminder))
        if entry.plan is None:
            is_to_come = reminder.status in reminders.CURRENT and (
                entry.is_cancelled or timing.next_time(reminder)
            )
            return replace(same, cancels=True) if is_to_come else None
        check_time(self.actor, max(entry.plan.first, self.actor.now))
        warnings = tuple(timedelta(seconds=lead) for lead in sorted(reminder.warnings))
        keeps_warnings = warnings == entry.warnings or warnings != imports.imported_warnings(reminder)
        change = replace(
            same,
            text=checked_text(entry.text),
            plan=None if reminder.problem or self._has_times(reminder, entry.plan) else entry.plan,
            warnings=None if keeps_warnings else entry.warnings,
            details=None if entry.details == reminder.origin.get("details", "") else entry.details,
        )
        return None if change == same else change

    def _offer(self, change: FollowEvent, reminder: Reminder) -> None:
        if reminder.user_id != self.actor.user.id:
            self.left_alone.add(reminder.uid)
            self.proposal.skipped.append(
                Remark(reminder.text, Refusal("Someone else set its reminder, so I left it."))
            )
        elif imports.has_changed_since_import(self.actor, reminder):
            self.left_alone.add(reminder.uid)
            self.proposal.conflicts.append(change)
        else:
            self.changing |= {reminder.uid, _series_of(reminder) or reminder.uid}
            self.proposal.changes.append(change)

    def _take_out_moved_times(self) -> None:
        """Proposes to skip the times of a stored series that the file moves or cancels singly."""
        moved = defaultdict(list)
        for entry in self.entries.values():
            if entry.instead_of and entry.series in self.stored:
                moved[entry.series].append((entry, entry.instead_of.first))
        for uid, pairs in moved.items():
            reminder, (first, _) = self.stored[uid or ""], pairs[0]
            if reminder.problem or not (reminder.rule and first.copy):
                continue
            plan, known = self._calendars_plan(reminder), imports.copy_of(reminder)
            gone = {at for _, at in pairs if at > self.actor.now and plan.after(at - SECOND) == at}
            if gone:
                rest = replace(plan, skipped=plan.skipped | gone)
                copy = known or EventCopy(digest="", sequence=0, stamp="")
                change = FollowEvent(reminder.text, reminder.id, copy, known, plan=rest)
                self._offer(replace(change, cancels=rest.after(self.actor.now) is None), reminder)

    def _calendars_plan(self, reminder: Reminder) -> Plan:
        return replace(versions.plan_of(reminder), zone_named=not reminder.follows_user)

    def _has_times(self, reminder: Reminder, plan: Plan) -> bool:
        if not (reminder.rule or plan.rule):
            return plan.first in (versions.plan_of(reminder).first, reminder.due_at)
        answered = timing.answered_ahead(reminder)  # Our own export leaves those out, and others' do not.
        ours, theirs = (
            replace(each, skipped=each.skipped | answered) for each in (versions.plan_of(reminder), plan)
        )
        return imports.have_same_times(ours, theirs, self.actor.now)

    def _is_same(self, adding: AddFromFile, reminder: Reminder) -> bool:
        details = reminder.origin.get("details", "")
        is_told_apart = details and adding.details and details != adding.details
        return not is_told_apart and self._has_times(reminder, adding.plan)

    def _is_our_own(self, entry: Entry) -> bool:
        found = EXPORTED_PART_OF.fullmatch(entry.uid)
        return bool(found and found[1] in self.stored and not entry.series)


def _series_of(reminder: Reminder) -> str | None:
    if copy := imports.copy_of(reminder):
        return copy.get("series")
    return found[1] if (found := PART_OF.fullmatch(reminder.uid)) else None


def _exceeds_icalendar(reminder: Reminder) -> bool:
    """Whether a reminder has stages, amounts, skips or a rule that a calendar cannot express."""
    return bool(
        reminder.stages
        or any("start" in each for each in reminder.overrides)
        or "X-" in (reminder.rule or "")
    )


def _is_older(copy: EventCopy, known: EventCopy | None) -> bool:
    if known is None or copy["sequence"] != known["sequence"]:
        return known is not None and copy["sequence"] < known["sequence"]
    return "" < copy["stamp"] < known["stamp"]


def _is_later(one: EventCopy | None, other: EventCopy) -> bool:
    """Compares a series with its moved time. Each has its own sequence, so the stamps come first."""
    return one is not None and (one["stamp"], one["sequence"]) > (other["stamp"], other["sequence"])


def _older() -> Refusal:
    return Refusal("It is older than the copy that I have.")


def _why_it_is_over(entry: Entry) -> Refusal:
    return Refusal("It was cancelled or completed.") if entry.is_cancelled else Refusal("It is in the past.")
