"""Cuts a message into tokens, and groups those into one clause for each stage that it names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from reminderd.when import amounts
from reminderd.when.grammar import stage_words
from reminderd.when.grammar.parts import DAILY, TIME_OF_DAY, TIMING, WHICH_DAYS, BadPlan, Form, Parts
from reminderd.when.grammar.phrases import find_phrases
from reminderd.when.grammar.spelling import fold

# Groups of the kinds of token.
LENGTHS = {"length", "on", "days", "nth", "break", "off"}
SLOPES = {"slope", "less"}
CYCLE_WORDS = ("again", "rounds", "period", "today")
LEFT_IN_TEXT = ("word", "number", "phrase", "separator", "strength", "total", "others")

_PATTERNS = {kind: re.compile(pattern) for kind, pattern in stage_words.TOKENS.items()}
_UNNAMED = {kind: re.sub(r"\?P<\w+>", "?:", pattern) for kind, pattern in stage_words.TOKENS.items()}
_TOKEN = re.compile(
    rf"(?P<arrow>-+>|→|=>)|(?:(?<!\w)(?<!\d[.,:/])(?!(?<=\.)\d)|(?<=[a-z])(?=x ?\d))"
    rf"(?:(?P<ordinary>{stage_words.ORDINARY})|"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _UNNAMED.items())
    + ")"
)
_PIECE = re.compile(
    rf"(?P<number>(?<!\.)(?<!omega )(?<!\b[bdk] ){stage_words.NUMBER}(?![\w%]))|"
    rf"(?P<separator>{stage_words.SEPARATOR.pattern})|(?P<word>\w[\w'%-]*)"
)
# In "at 8am, 4 for 3 days", the 4 is an amount and not a second time.
_NUMBER_BEFORE_LENGTH = re.compile(rf"(?<=[^\d][,;:] ){stage_words.NUMBER} $")

OPTIONS = {"nag", "nag_every", "warnings", "private", "mention", "zone"}
# After the last stage, one of these begins words that belong to the task.
_RESUMES_TASK = re.compile(r"with|to|after|before|on|in|for|about|please|pls|thanks|thx")


class Token(NamedTuple):
    """A plan word (a key of stage_words.TOKENS), or a "phrase", "number", "separator" or "word"."""

    kind: str
    start: int
    end: int
    text: str  # In lower case.
    groups: Mapping[str, str | None] = {}
    parts: Parts = Parts()  # Of a phrase.


@dataclass
class Clause:
    """The tokens that speak of one stage."""

    tokens: list[Token] = field(default_factory=list)

    @classmethod
    def joined(cls, clauses: list["Clause"]) -> "Clause":
        return cls([token for clause in clauses for token in clause.tokens])

    @property
    def repeats(self) -> bool:
        return any(token.parts.repeats for token in self.of("phrase"))

    def of(self, *kinds: str) -> list[Token]:
        return [token for token in self.tokens if token.kind in kinds]

    def first(self, *kinds: str) -> Token | None:
        return next(iter(self.of(*kinds)), None)

    def until(self) -> list[Token]:
        """Finds the "until Friday" that gives it a length, if it has no other."""
        phrases = [] if self.of(*LENGTHS, *SLOPES) else self.of("phrase")
        return [token for token in phrases if token.parts.until]

    def with_number_as_amount(self) -> "Clause":
        """Takes its last bare number for its amount, if it has none: the "30" of "then 30 for 3 days"."""
        numbers = [] if self.of("amount") else self.of("number")[-1:]
        return Clause([token._replace(kind="amount") if token in numbers else token for token in self.tokens])


class PlanText:
    """A message with single spaces, and the means to cut parts out of it."""

    def __init__(self, text: str) -> None:
        text = re.sub(r"(?m)^ ?\d\d?[.)] ", "", re.sub(r"[^\S\n]+", " ", text))  # A numbered list.
        self.lower, self._typed = fold(text, keep_labels=True)
        self._masked = fold(text)[0]

    def typed(self, start: int, end: int | None = None) -> str:
        return "".join(self._typed[start:end])

    def without(self, cuts: list[Token], end: int | None = None) -> str:
        """What was typed up to `end`, less some tokens and the punctuation that they leave."""
        cuts = sorted(cuts, key=lambda cut: cut.start)
        starts, ends = [0, *(cut.end for cut in cuts)], [*(cut.start for cut in cuts), end]
        text = " ".join(map(self.typed, starts, ends))
        text = re.sub(r"\(\W*\)", "", " ".join(text.split()))
        return re.sub(r"(?: ?[,;:/](?= |$))+", lambda marks: marks[0].strip()[0], text).strip(" ,;:.–—-")

    def plan_words(self) -> list[Token]:
        """Finds the words that may speak of stages, such as amounts, lengths and "then"."""
        found = []
        for match in _TOKEN.finditer(self.lower):
            if (kind := match.lastgroup or "") == "arrow":
                found.append(Token("then", *match.span(), match[0]))
            elif kind != "ordinary" and (again := _PATTERNS[kind].match(self.lower, match.start())):
                found.append(Token(kind, *match.span(), match[0], again.groupdict()))
        return found

    def tokens(self, plan_words: list[Token]) -> list[Token]:
        """The plan words, with the phrases and other words between them."""
        found: list[Token] = []
        start = 0
        for token in plan_words:
            end = token.start
            if token.kind == "length" and (number := _NUMBER_BEFORE_LENGTH.search(self.lower, start, end)):
                end = number.start()
            found += [*self._between(start, end), *self._pieces(end, token.start), token]
            start = token.end
        return [*found, *self._between(start, len(self.lower))]

    def _between(self, start: int, end: int) -> Iterator[Token]:
        base = start
        for phrase in find_phrases(self._masked[start:end]) if self._masked[start:end].strip(" ,;") else ():
            if phrase.form is not Form.LENGTH:
                yield from self._pieces(start, base + phrase.start)
                opens, start = base + phrase.start, base + phrase.end
                yield Token("phrase", opens, start, self.lower[opens:start], parts=phrase.parts)
        yield from self._pieces(start, end)

    def _pieces(self, start: int, end: int) -> Iterator[Token]:
        for piece in _PIECE.finditer(self.lower, start, end):
            yield Token(piece.lastgroup or "word", *piece.span(), piece[0])


def into_clauses(tokens: list[Token]) -> list[Clause]:
    """Starts a clause at "then", and at the separator before a second amount or a second length."""
    clauses = [Clause()]
    for token in _without_strength(tokens):
        current = clauses[-1]
        if token.kind in ("then", "except"):
            if current.of("amount", "number", "phrase", *LENGTHS, *SLOPES) or len(clauses) == 1:
                clauses.append(Clause())
        elif taken := _clashes(token, current, is_first=len(clauses) == 1):
            since = current.tokens.index(taken[-1])
            cuts = [n for n, old in enumerate(current.tokens) if n > since and old.kind == "separator"]
            cut = cuts[-1] if cuts else len(current.tokens)
            clauses[-1:] = [Clause(current.tokens[:cut]), Clause(current.tokens[cut:])]
        clauses[-1].tokens.append(token)
    return clauses


def _clashes(token: Token, clause: Clause, *, is_first: bool) -> list[Token]:
    """Finds the tokens that keep a new one out of their clause, such as its first amount."""
    said = clause.of("amount", *LENGTHS, *SLOPES, *(() if is_first else ("number",)))
    if token.kind in ("break", "off", *SLOPES):
        return said or (clause.of("number") if token.kind in SLOPES else [])
    if token.kind in LENGTHS:
        return clause.of(*LENGTHS)
    after_separator = bool(clause.tokens) and clause.tokens[-1].kind == "separator"
    if token.kind == "amount" or (token.kind == "number" and after_separator):
        # In the first clause, a bare number is the task's, unless it has a length.
        numbers = clause.of("number") if not is_first or clause.of(*LENGTHS) else []
        return clause.of("amount", "break", "off", *SLOPES) or numbers
    return []


def _without_strength(tokens: list[Token]) -> list[Token]:
    """Leaves to the task the "5mg" of "prednisolone 5mg tablets: 8 tablets for 3 days"."""
    marks = [token for token in tokens if token.kind in ("amount", "then", "except", *LENGTHS, *SLOPES)]
    doses = [token for token in marks if token.kind == "amount"]
    if (
        len(doses) < 2
        or marks[0] is not doses[0]
        or any(mark.kind in ("then", "except") for mark in marks[: marks.index(doses[1])])
    ):
        return tokens
    first, second = (token.groups["amount"] or "" for token in doses[:2])
    n = tokens.index(doses[0])
    names_form = re.fullmatch(amounts.FORM, tokens[n + 1].text) and not any(
        re.fullmatch(amounts.FORM, token.text) for token in tokens[tokens.index(doses[1]) :]
    )
    have_units = all(re.search(amounts.UNIT, amount) for amount in (first, second))
    if names_form or (have_units and amounts.is_counted(first) != amounts.is_counted(second)):
        kind = "strength"
    elif first.replace(" ", "") == second.replace(" ", "") and marks[1] is doses[1] and len(doses) > 2:
        kind = "echo"  # "prednisolone 40mg daily: 40mg for 3 days, then…"
    else:
        return tokens
    return [*tokens[:n], doses[0]._replace(kind=kind), *tokens[n + 1 :]]


def sort_phrases(clause: Clause, clauses: list[Clause]) -> tuple[list[Token], list[Token]]:
    """Sorts a clause's phrases into those of its own stage and those of the whole plan."""
    trailing = _after_stage(clause) if clause is clauses[-1] else []
    earlier = {
        slot for other in clauses[:-1] for token in other.of("phrase") for slot in token.parts.filled()
    }
    own: list[Token] = []
    shared: list[Token] = []
    for token in clause.of("phrase"):
        slots, trails = token.parts.filled(), token in trailing
        if not slots or token.parts == Parts(start=Parts()):  # "remind me", "from now on"
            continue
        if token in clause.until() and not trails:
            own.append(token)
        elif slots <= TIMING:
            is_new = not any(slots & group and earlier & group for group in (TIME_OF_DAY, WHICH_DAYS))
            if clause.of("break", "off"):
                shared.append(token)
            elif trails and is_new:
                _check_is_for_all(token, trailing)
                shared.append(token)
            else:
                own.append(token)
        elif trails or slots <= OPTIONS:
            shared.append(token)
        else:
            raise BadPlan(
                "I cannot place “{words}” in the plan. Give each stage a length instead.", words=token.text
            )
    return own, shared


def words_for_request(
    text: PlanText, clause: Clause, clauses: list[Clause], own: list[Token], shared: list[Token]
) -> list[str]:
    """Gives what a clause adds to the request. Raises BadPlan for words that may change a stage."""
    if not (clause.of("amount", *LENGTHS, *SLOPES) or own):
        said = text.typed(clause.tokens[0].start, clause.tokens[-1].end)
        raise BadPlan("I cannot read “{words}” as a stage.", words=said[:60])
    known = {token.text for token in clauses[0].of("word", "number")}
    staged = [token for token in clause.tokens if token.kind not in (*LEFT_IN_TEXT, *CYCLE_WORDS)] + own
    stage_end = max(token.end for token in staged)
    tail = [token for token in clause.tokens if token.start >= stage_end] if clause is clauses[-1] else []
    unknown = [
        token
        for token in clause.of("word", "number", "strength", "others")
        if token.text not in known and not stage_words.FILLER.fullmatch(token.text)
    ]
    if has_no_task := not known - {"take"}:  # "3 weeks on, 1 week off, take the pill"
        unknown = unknown or Clause(tail).of("word")
    if not unknown:
        return [text.typed(token.start, token.end) for token in shared + clause.of("total")]
    are_last_words = all(token in tail and token.kind == "word" for token in unknown)
    if not (
        are_last_words and (has_no_task or tail[0].kind != "word" or _RESUMES_TASK.fullmatch(tail[0].text))
    ):
        raise BadPlan(
            "I cannot place “{words}” in the plan.", words=text.typed(unknown[0].start, unknown[0].end)[:60]
        )
    cuts = [Token("cut", 0, tail[0].start, ""), *Clause(tail).of(*CYCLE_WORDS)]
    return [
        *(text.typed(token.start, token.end) for token in shared if token not in tail),
        text.without(cuts),
    ]


def _after_stage(clause: Clause) -> list[Token]:
    """Finds the tokens after a stage's length. With no length, they start at a separator after its amount."""
    if lengths := clause.of(*LENGTHS, *SLOPES):
        return [token for token in clause.tokens if token.start >= lengths[-1].end]
    amount = clause.first("amount")
    comma = next((token for token in clause.of("separator") if amount and token.start >= amount.end), None)
    return [token for token in clause.tokens if comma and token.start >= comma.start]


def _check_is_for_all(phrase: Token, trailing: list[Token]) -> None:
    """Refuses "…, then 20mg for a week every other day", which may be said of one stage or of all."""
    parts = phrase.parts
    is_once_daily = not parts.filled() & WHICH_DAYS or (parts.every == DAILY and (parts.times_each or 1) == 1)
    is_set_apart = any(token.kind == "separator" and token.end <= phrase.start for token in trailing)
    if not (is_once_daily or is_set_apart):
        raise BadPlan(
            "I cannot tell whether “{words}” is for the last stage or for all. Put it earlier.",
            words=phrase.text,
        )
