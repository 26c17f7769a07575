"""Which medicines some words mean, and whose. Unlike `targets`, it also finds shared and ended ones."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from reminderd.actions import care
from reminderd.assistant import subject
from reminderd.assistant.commands import targets
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.store import reminders
from reminderd.store.tables import Link, Reminder, ReminderKind, ReminderStatus
from reminderd.when import amounts

# These stand for any medicine, unless a reminder has them in its text.
ANY_MEDICINE = targets.keywords(
    "meds medicine medication pills tablets doses drugs anything everything all any both"
)
NOT_A_NAME = targets.keywords("her their your yet already just only it them this that ever so far in")


def nameable(actor: Actor, link: Link | None) -> tuple[Actor, list[Reminder]]:
    """Returns the reminders that words can mean, ended ones too, and the actor on their clock."""
    if link:
        return replace(actor, person=link.person), care.shared_through(actor, link)
    return actor, own(actor)


def own(actor: Actor) -> list[Reminder]:
    found = reminders.in_chat(actor.session, actor.chat.id, list(ReminderStatus))
    return [reminder for reminder in found if reminder.kind != ReminderKind.AGENDA]


def own_as_needed(actor: Actor) -> list[Reminder]:
    return list(filter(doses.is_as_needed, not_cancelled(own(actor))))


def meant_by_it(actor: Actor, among: Sequence[Reminder]) -> list[Reminder]:
    return [reminder for reminder in subject.meant_by_it(actor) if reminder in among]


def link_in_view(actor: Actor) -> Link | None:
    """Returns the link with the person whose reminder has just been spoken of, as after an alert."""
    last = subject.in_view(actor) if not actor.chat.is_group else None
    reminder = reminders.get(actor.session, last.reminder_id) if last and last.reminder_id else None
    share = actor.share_of(reminder) if reminder else None
    return share.link if share else None


def name_words(words: str) -> set[str]:
    return targets.keywords(words) - NOT_A_NAME


def named(words: str, among: Sequence[Reminder], *, loosely: bool = False) -> list[Reminder]:
    """Returns the reminders that have all the words, or all medicines for words like "my meds".

    `loosely`, most of the words are enough.
    """
    if number := re.fullmatch(r"#?(\d{1,10})", words):
        return [reminder for reminder in among if reminder.id == int(number[1])]
    wanted = name_words(words)
    among = [reminder for reminder in among if not targets.is_errand_for(reminder, wanted or {""})]
    texts = {reminder: targets.keywords(reminder.text) for reminder in among}
    for needed in (wanted, wanted - ANY_MEDICINE, name_words(amounts.AMOUNT.sub("", words)) - ANY_MEDICINE):
        if found := [reminder for reminder in among if needed and needed <= texts[reminder]]:
            return found
    if len(several := re.split(r"(?i),? and |, ", words)) > 1:
        each_named = [named(name, among) for name in several]
        if all(map(name_words, several)) and all(each_named):
            return list(dict.fromkeys(reminder for found in each_named for reminder in found))
    if not wanted - ANY_MEDICINE:
        return list(filter(doses.is_medicine, among))
    return _with_most_words(wanted, texts) if loosely else []


def not_cancelled(found: Sequence[Reminder]) -> list[Reminder]:
    return [reminder for reminder in found if not reminder.cancelled_at]


def unfinished(found: Sequence[Reminder]) -> list[Reminder]:
    return [reminder for reminder in dict.fromkeys(found) if reminder.status in reminders.UNFINISHED]


def _with_most_words(wanted: set[str], texts: Mapping[Reminder, set[str]]) -> list[Reminder]:
    # One word in common is too little where both have others: "call Mum" is not "call Bo".
    counts = {
        reminder: len(common)
        for reminder, words in texts.items()
        if (common := wanted & words) and (len(common) > 1 or common == words)
    }
    return [reminder for reminder, count in counts.items() if count == max(counts.values())]
