"""Builds the pyparsing expressions that the phrases are written in. Each yields its meaning."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import pyparsing as pp
from pyparsing import ParserElement

from reminderd.when.grammar import words
from reminderd.when.grammar.parts import Parts, Unsettled, merge

MAX_LISTED = 12


def word(pattern: str) -> ParserElement:
    """Matches words that must be there, and yields nothing."""
    return pp.Regex(rf"(?:{pattern})(?![^\W\d])").suppress()


def maybe(pattern: str) -> ParserElement:
    return mark(rf"(?:\s*(?:{pattern})(?![^\W\d]))?")


def mark(pattern: str) -> ParserElement:
    """Matches punctuation, or tests what comes next, and yields nothing."""
    return pp.Regex(pattern).leave_whitespace().suppress()


def means(expression: ParserElement, meaning: Callable[..., object]) -> ParserElement:
    """Yields `meaning` of what the expression yields. There is no match where that is None."""

    def action(text: str, position: int, values: pp.ParseResults) -> list[object]:
        try:
            if (value := meaning(*values)) is not None:
                return [value]
        except Unsettled:
            pass
        raise pp.ParseException(text, position)

    # Unnamed, each expression would spell out all those inside it, which comes to over 100 MB.
    return pp.And([expression]).set_name("phrase").add_parse_action(action, call_during_try=True)


def token(pattern: str, meaning: Callable[..., object]) -> ParserElement:
    """Yields `meaning` of the pattern's groups."""
    return means(pp.Regex(pattern, as_match=True), lambda match: meaning(*match.groups("")))


def one_of(table: Mapping[str, object], suffix: str = "") -> ParserElement:
    def look_up(found: str) -> object:
        return next(value for pattern, value in table.items() if re.fullmatch(pattern, found))

    return token(rf"({words.any_of(table)}){suffix}(?![^\W\d])", look_up)


def fills(expression: ParserElement, *slots: str, **fixed: Any) -> ParserElement:
    """Yields parts: what the expression yields goes to `slots`, in order."""
    return means(expression, lambda *values: Parts(**dict(zip(slots, values, strict=False)), **fixed))


def merged(expression: ParserElement, **fixed: Any) -> ParserElement:
    return means(expression, lambda *parts: merge(*parts, Parts(**fixed)))


def within(number: ParserElement, least: int, most: int) -> ParserElement:
    return means(number, lambda value: value if least <= value <= most else None)


def listed(item: ParserElement, separator: str = r" ?(?:,? ?(?:and\b|&)|,)") -> ParserElement:
    return means(item + (mark(separator) + item)[0, MAX_LISTED], lambda *items: items)


def whole(expression: ParserElement, text: str) -> list[Any] | None:
    """Gives what the expression yields, if it matches all of the text."""
    try:
        return list(expression.parse_string(text, parse_all=True))
    except pp.ParseException:
        return None
