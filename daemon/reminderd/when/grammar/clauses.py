"""Cuts a message into tokens, and groups those into one clause for each stage that it names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from reminderd.when import amounts
from reminderd.when.grammar import stage_words
from reminderd.when.grammar.parts import Form, Parts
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
_SHORTHAND = {
    re.compile(
        rf"(?<= )(?:{short})\b\.?(?= *(?:$|[\n,;:\d]|(?:for|x|at|then|with|and)(?![a-z])))", re.I
    ): meant
    for short, meant in stage_words.SHORTHAND.items()
}
_PIECE = re.compile(
    rf"(?P<number>(?<!\.)(?<!omega )(?<!\b[bdk] ){stage_words.NUMBER}(?![\w%]))|"
    rf"(?P<separator>{stage_words.SEPARATOR.pattern})|(?P<word>\w[\w'%-]*)"
)
# In "at 8am, 4 for 3 days", the 4 is an amount and not a second time.
_NUMBER_BEFORE_LENGTH = re.compile(rf"(?<=[^\d][,;:] ){stage_words.NUMBER} $")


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
        for short, meant in _SHORTHAND.items():
            text = short.sub(meant, text)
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
