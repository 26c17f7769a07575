"""Questions about what has rung and what was done, answered from the record."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reminderd.assistant import subject
from reminderd.assistant.commands import dose_targets, record
from reminderd.assistant.commands.record import Selection
from reminderd.assistant.commands.said import Said
from reminderd.assistant.commands.targets import NoTask
from reminderd.assistant.reply import Reply
from reminderd.core import doses, timing
from reminderd.core.actor import Actor
from reminderd.core.doses import Mark
from reminderd.store import occurrences
from reminderd.store.tables import Link, Occurrence, Reminder
from reminderd.views import lists, medicines, wording
from reminderd.when.grammar.past import Past, read_past
from reminderd.when.grammar.words import REMINDER
from reminderd.when.instants import DAY

MOST_IN_FULL = 6
TOOK = r"(?:(?:took|taken|put) out|took|taken|did|done(?: with)?|had|paid|finished)"
OPENING = (
    r"^(?:(?P<last>when(?: was the last time)?|what time)|"
    r"(?P<count>how (?:many(?: times)?|much|often)|what|which)"
    r"(?P<which>(?: (?!did |have |has )[^\s?]+){0,4}))? ?(?:did|have|has|(?<=time )(?=i ))"
)
MISSED = r"^(?:miss(?:ed)?|skip(?:ped)?|forg[eo]t(?:ten)?(?: to)?|not)"
VERB = r"^(?:ever |already |last )*(?:take|taken|took|have|had|do|done|use|used)"
ABOUT_THE_LIST = re.compile(
    rf"{REMINDER}|\bcalendar\b|^what (?:did|have) i miss(?:ed)?\??$|"
    r"\b(?:did|have) i (?:got|set|list|schedule|ask you|tell you|(?:want|need) to)",
    re.IGNORECASE,
)
FOR_ME = r"^(?:(?:send|give|make|get) me|show(?: me)?)(?: an?| my| the)?|^my"
PAPER = r"^(?P<which>(?:\S+ ){0,3}?)(?P<paper>history|report)(?: for (?:my|the) doctor)?"


def read(actor: Actor, text: str) -> Reply | None:
    if ABOUT_THE_LIST.search(text):
        return None
    words = text.rstrip("?")
    return _paper(actor, Said(words)) or _question(actor, Said(words), has_mark=text.endswith("?"))


def last_rang(actor: Actor) -> Reply:
    if not (rang := list(subject.rang(actor))):
        raise NoTask("No reminder has rung in the past week.")
    return Reply(lists.record(actor, rang[:1]), about=rang[0].reminder_id)


def _paper(actor: Actor, said: Said) -> Reply | None:
    """Reads "ramipril history" and "send me a report for last month". "Report on Friday" is a task."""
    is_for_me, asked = said.take(FOR_ME), said.take(PAPER)
    if not asked or (said.text and not (is_for_me and said.take("^(?:of|for)"))) or said.take("at"):
        return None
    try:
        selection = record.select(actor, f"{asked['which']}{said.text}".strip())
    except NoTask:
        if asked["which"] or said.text:
            return None
        raise
    if not all(map(doses.is_medicine, selection.reminders)):
        return None
    return selection.page() if asked["paper"].casefold() == "history" else selection.report()


def _question(actor: Actor, said: Said, has_mark: bool) -> Reply | None:
    """Reads an opening, whose doses, a verb, a time and a medicine. Only the first two must be there."""
    link = None
    if opening := said.take(OPENING):
        if not (said.take("^(?:i|we)") or (link := said.take_person(actor))):
            link = dose_targets.link_in_view(actor) if said.take("^(?:s?he|they)") else None
            if link is None:
                return None
    elif not (
        has_mark
        and (said.take(rf"^(?:i |i'?ve |i have )?(?:already )?{TOOK}") or said.take("(?:done|taken|paid)$"))
    ):
        return None
    is_last, is_missed = bool(said.take("^last") or (opening and opening["last"])), bool(said.take(MISSED))
    said.take(VERB)
    actor, among = dose_targets.nameable(actor, link)
    past = said.take_past(actor, among)
    if past and past.start > actor.now and not past.start < _today(actor).end:
        return None  # "What did I have tomorrow?" is about the plan.
    words = f"{(opening and opening['which']) or ''} {said.text}".strip()
    found = _meant(actor, words, among, link)
    is_listed = is_missed or bool(opening and opening["count"])
    left_out = Mark.DONE if is_missed else None
    if past:
        return _within(actor, found, past, left_out=left_out, is_listed=is_listed)
    if is_listed:
        return Selection.lately(actor, found).page(left_out)
    return _latest(actor, found) if is_last else _within(actor, found, _today(actor), names_day=False)


def _meant(actor: Actor, words: str, among: Sequence[Reminder], link: Link | None) -> list[Reminder]:
    spoken_of = dose_targets.meant_by_it(actor, among) if words.casefold() in ("it", "them", "that") else []
    if found := spoken_of or dose_targets.named(words, among, loosely=True):
        return found
    if link:
        raise NoTask("Nothing like that is shared with you.")
    raise NoTask("Nothing like that has come due lately, so I have no record of it.")


def _within(
    actor: Actor,
    found: Sequence[Reminder],
    past: Past,
    *,
    left_out: Mark | None = None,
    is_listed: bool = False,
    names_day: bool = True,
) -> Reply:
    """Shows the doses in a stretch. If it is recent and has none, the latest dose is shown instead."""
    selection = Selection.during(actor, found, past)
    rows = doses.within(actor.session, found, selection.start, selection.end, actor.now)
    if rows and (is_listed or len(rows) > MOST_IN_FULL or past.end - past.start > 2 * DAY):
        return selection.page(left_out)
    if rows:
        return _in_full(actor, rows)
    if not past.start <= actor.now < past.end + DAY * (past.start >= _today(actor).start):
        raise NoTask("Nothing like that came due then, so I have no record of it.")
    latest = _latest(actor, found, or_unmarked=True)
    if not (names_day or any(doses.is_as_needed(one) or timing.plan_of(one).is_frequent for one in found)):
        return latest
    if past == _today(actor):
        none = actor.translator.say(
            "None has come due on {day}. This is the latest:", day=actor.translator.date(actor.today)
        )
    else:
        none = actor.translator.say("None came due then. This is the latest:")
    return replace(latest, text=f"{none}\n\n{latest.text}")


def _latest(actor: Actor, found: Sequence[Reminder], or_unmarked: bool = False) -> Reply:
    """Returns each reminder's last dose that was taken, or else its last."""
    rows = []
    for reminder in found:
        taken = None if or_unmarked else occurrences.last_done(actor.session, reminder.id)
        recent = occurrences.around(actor.session, reminder.id, actor.now)
        come = sorted((row for row in recent if doses.is_dose(row, actor.now)), key=lambda row: row.due_at)
        rows += [taken] if taken else come[-1:]
    if not rows:
        raise NoTask("Nothing like that has come due lately, so I have no record of it.")
    rows.sort(key=lambda row: row.due_at)
    running = [row for row in rows if doses.is_medicine(row.reminder) and not row.reminder.cancelled_at]
    return _in_full(actor, (running or rows[-1:])[-MOST_IN_FULL:])


def _in_full(actor: Actor, rows: Sequence[Occurrence]) -> Reply:
    reminders = list(dict.fromkeys(row.reminder for row in rows))
    limits = medicines.after_logging(actor, reminders[0], []) if len(reminders) == 1 else []
    text = "\n".join([*wording.whose(actor), lists.record(actor, rows), *limits])
    return Reply(text, about=reminders[0].id if len(reminders) == 1 else None)


def _today(actor: Actor) -> Past:
    today = read_past("today", actor.context)
    assert today
    return today
