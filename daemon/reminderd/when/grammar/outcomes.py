"""Turns parts into a request, or into a question with the requests that may be meant."""

from collections.abc import Iterable

from reminderd.when.grammar.parts import Parts, Unsettled
from reminderd.when.grammar.resolve import resolve
from reminderd.when.grammar.results import Context, Question, Reason, Request
from reminderd.when.instants import MINUTE

MAX_CHOICES = 4


def request_or_question(task: str, parts: Parts, context: Context, *further: Parts) -> Request | Question:
    """Settles the parts. `further` holds the other sides of "Monday at 5 and Friday at 6"."""
    try:
        return _request(task, parts, context, *further)
    except Unsettled as doubt:
        choices = () if further else choices_from(task, doubt.instead, context)
        if doubt.reason is Reason.WHICH_TIMES and doubt.instead and not (choices or further):
            # No times would do, so ask about what is wrong.
            return request_or_question(task, doubt.instead[0], context)
        return Question(doubt.reason, task, choices, doubt.detail)


def _request(task: str, parts: Parts, context: Context, *further: Parts) -> Request:
    nag_every = parts.nag_every.approximately() if parts.nag_every else None
    if nag_every is not None and nag_every < MINUTE:
        raise Unsettled(Reason.BAD_REPEAT)
    return Request(
        task,
        tuple(schedule for group in (parts, *further) for schedule in resolve(group, context)),
        nag=bool(parts.nag),
        nag_every=nag_every,
        warnings=tuple(filter(None, (warning.approximately() for warning in parts.warnings or ()))),
        private=bool(parts.private),
        mention=parts.mention,
    )


def choices_from(task: str, readings: Iterable[Parts], context: Context) -> tuple[Request, ...]:
    """Builds the requests that can be set. An ambiguous reading is replaced by its own readings."""
    found: list[Request] = []
    for parts in readings:
        try:
            found.append(_request(task, parts, context))
        except Unsettled as doubt:
            found += choices_from(task, doubt.instead, context) if doubt.reason is Reason.AMBIGUOUS else ()
    return tuple(dict.fromkeys(found))[:MAX_CHOICES]
