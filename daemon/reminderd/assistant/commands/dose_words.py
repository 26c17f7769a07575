"""Takes what is said about doses apart: whose, which medicine, when and how much."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reminderd.actions import care
from reminderd.assistant import subject
from reminderd.assistant.commands import targets
from reminderd.core import doses
from reminderd.core.actor import Actor
from reminderd.store import reminders
from reminderd.store.tables import Link, Reminder, ReminderKind, ReminderStatus
from reminderd.when import amounts
from reminderd.when.grammar import words as time_words
from reminderd.when.grammar.past import Past, read_past

MOST_WORDS = 16
LONGEST_TIME = 9  # Words.
LONGEST_INNER_TIME = 3
EDGES = " ,.;:!-–"
# Where a length of time ends. The grammar says what it is.
LENGTH = rf"(?:(?:{amounts.NUMBER}|an?) ?)?{time_words.UNIT}(?: (?:and )?\d{{1,2}} ?{time_words.UNIT})?"
# These stand for any medicine, unless a reminder has them in its text.
ANY_MEDICINE = targets.keywords(
    "meds medicine medication pills tablets doses drugs anything everything all any both"
)
NOT_A_NAME = targets.keywords("her their your yet already just only it them this that ever so far in")


@dataclass
class Said:
    """The words that are left of a message, as its parts are taken out one by one."""

    text: str

    def take(self, pattern: str) -> re.Match[str] | None:
        """Removes the first whole words that fit. ^ and $ are the ends of what is left."""
        pattern = pattern.replace("'", "['’]")
        if found := re.search(rf"(?<![\w@])(?:{pattern})(?!\w)", self.text, re.IGNORECASE):
            self._cut(*found.span())
        return found

    def take_person(self, actor: Actor) -> Link | None:
        """Removes the name of someone whom the user looks after, if it comes first."""
        for link in care.links_as(actor, carer=True):
            if self.take(rf"^(?:for )?{name_pattern(actor, link)}(?:'s)?"):
                return link
        return None

    def take_past(self, actor: Actor, among: Sequence[Reminder] = ()) -> Past | None:
        """Removes a time, which may be in two places: "yesterday's pill at 9". A reminder's words stay."""
        named = {word for reminder in among for word in targets.keywords(reminder.text)}
        if not (first := self._take_time(actor, named, "")):
            return None
        return read_past(self._take_time(actor, named, first) or first, actor.context)

    def _take_time(self, actor: Actor, named: set[str], other: str) -> str | None:
        for start, end in self._runs():
            words = re.sub("['’]s$", "", self.text[start:end].strip(EDGES))
            if targets.keywords(words) <= named and not re.match(r"(?i)(at|on|this|last|yesterday)\b", words):
                continue
            for joined in dict.fromkeys([f"{other} {words}".strip(), f"{words} {other}".strip()]):
                if read_past(joined, actor.context):
                    self._cut(start, end)
                    return joined
        return None

    def _runs(self) -> Iterator[tuple[int, int]]:
        """Yields each run of words, the longest first. A long one must be at the start or the end."""
        words = [word.span() for word in re.finditer(r"\S+", self.text)][:MOST_WORDS]
        for length in range(min(len(words), LONGEST_TIME), 0, -1):
            for first in reversed(range(len(words) - length + 1)):
                if length <= LONGEST_INNER_TIME or first in (0, len(words) - length):
                    yield words[first][0], words[first + length - 1][1]

    def _cut(self, start: int, end: int) -> None:
        self.text = f"{self.text[:start].rstrip(EDGES)} {self.text[end:].lstrip(EDGES)}".strip()


def name_pattern(actor: Actor, link: Link) -> str:
    name = care.other_of(actor, link)
    return f"@?(?:{'|'.join(map(re.escape, [name, *name.split()[:1]]))})"


def nameable(actor: Actor, link: Link | None) -> tuple[Actor, list[Reminder]]:
    """Returns the reminders that words can mean, ended ones too, and the actor on their clock."""
    if link:
        return replace(actor, person=link.person), care.shared_through(actor, link)
    found = reminders.in_chat(actor.session, actor.chat.id, list(ReminderStatus))
    return actor, [reminder for reminder in found if reminder.kind != ReminderKind.AGENDA]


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
    own = {reminder: targets.keywords(reminder.text) for reminder in among}
    for needed in (wanted, wanted - ANY_MEDICINE, name_words(amounts.AMOUNT.sub("", words)) - ANY_MEDICINE):
        if found := [reminder for reminder in among if needed and needed <= own[reminder]]:
            return found
    if len(several := re.split(r"(?i),? and |, ", words)) > 1:
        each_named = [named(name, among) for name in several]
        if all(map(name_words, several)) and all(each_named):
            return list(dict.fromkeys(reminder for found in each_named for reminder in found))
    if not wanted - ANY_MEDICINE:
        return list(filter(doses.is_medicine, among))
    # One word in common is too little where both have others: "call Mum" is not "call Bo".
    shared = {r: len(both) for r in among if len(both := wanted & own[r]) > 1 or (both and both == own[r])}
    return [reminder for reminder in shared if loosely and shared[reminder] == max(shared.values())]


def in_use(found: Sequence[Reminder]) -> list[Reminder]:
    return [reminder for reminder in found if not reminder.cancelled_at]
