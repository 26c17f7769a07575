"""Takes a message apart piece by piece: words that fit a pattern, a person, or a time that has been."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reminderd.actions import care
from reminderd.assistant.commands import targets
from reminderd.core.actor import Actor
from reminderd.store.tables import Link, Reminder
from reminderd.when.grammar.mentions import is_surely_a_time
from reminderd.when.grammar.past import Past, read_past

MOST_WORDS = 16
LONGEST_TIME = 9  # Words.
LONGEST_INNER_TIME = 3
EDGES = " ,.;:!-–"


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

    def take_any(self, patterns: Iterable[str]) -> re.Match[str] | None:
        return next(filter(None, map(self.take, patterns)), None)

    def take_all(self, pattern: str) -> None:
        while self.take(pattern):
            pass

    def take_person(self, actor: Actor, *, anywhere: bool = False) -> Link | None:
        """Removes the name of someone whom the user looks after, which must come first unless `anywhere`."""
        start = "" if anywhere else "^"
        for link in care.links_as(actor, carer=True):
            if self.take(rf"{start}(?:for )?{name_pattern(actor, link)}(?:'s)?"):
                return link
        return None

    def take_past(self, actor: Actor, among: Sequence[Reminder] = ()) -> Past | None:
        """Removes a time, which may be in two places: "yesterday's pill at 9". A reminder's words stay."""
        named = {word for reminder in among for word in targets.keywords(reminder.text)}
        if not (first := self._take_time(actor, named, "")):
            return None
        return read_past(self._take_time(actor, named, first) or first, actor.context)

    def _take_time(self, actor: Actor, named: set[str], other: str) -> str | None:
        """Removes the longest run of words that is a time when joined to `other`, and returns the two."""
        for start, end in self._runs():
            words = re.sub("['’]s$", "", self.text[start:end].strip(EDGES))
            if targets.keywords(words) <= named and not is_surely_a_time(words):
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
