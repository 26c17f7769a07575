"""Takes the words of a plan out of a message. What is left is read as any other request is."""

from functools import lru_cache

from reminderd.when.errors import TimeError
from reminderd.when.grammar.clauses import (
    CYCLE_WORDS,
    LEFT_IN_TEXT,
    LENGTHS,
    SLOPES,
    Clause,
    PlanText,
    Token,
    into_clauses,
    sort_phrases,
    words_for_request,
)
from reminderd.when.grammar.parts import TIMING, BadPlan, Parts, Unsettled, merge
from reminderd.when.grammar.rotations import alternating, by_clock_or_weekday
from reminderd.when.grammar.stages import outline_of
from reminderd.when.plan import MOST_STAGES

MOST_PLAN_WORDS = 5 * MOST_STAGES


@lru_cache(maxsize=256)  # A turn puts several questions to the same text.
def split_plan(message: str) -> tuple[str, Parts]:
    """The message without its plan, and the plan's parts. A plain message comes back as it is.

    Raises BadPlan for stages that cannot all be read.
    """
    text = PlanText(message)
    plan_words = text.plan_words()
    if found := alternating(text, plan_words):
        return found
    if not plan_words:
        return message, Parts()
    if len(plan_words) > MOST_PLAN_WORDS:
        raise BadPlan("A plan can have up to {n} stages.", text.typed(0, plan_words[0].start), n=MOST_STAGES)
    clauses = into_clauses(_with_totals(text.tokens(plan_words)))
    if not _has_stages(clauses):
        if found := by_clock_or_weekday(text, clauses):
            return found
        stop = [token for clause in clauses for token in clause.of("stop") if clause.of("length")]
        return text.without(stop) if stop else message, Parts()
    clauses = _with_amounts(clauses)
    try:
        return _in_stages(text, clauses)
    except Unsettled as fault:
        if not _is_surely_a_plan(clauses):
            return message, Parts()
        detail = fault.detail or TimeError("A stage has times or lengths that contradict each other.")
        raise BadPlan(detail, _head(text, clauses[0], [])) from None


def _with_totals(tokens: list[Token]) -> list[Token]:
    """Marks the length of a whole cycle: the "for 6 months" before or after "3 weeks on, 1 week off"."""
    relevant = (*LENGTHS, "again", "rounds", "period", "then", "amount")
    marks = [n for n, token in enumerate(tokens) if token.kind in relevant]
    kinds = [tokens[n].kind for n in marks]
    tokens = list(tokens)
    for place, n in enumerate(marks):
        after_cycle = place and kinds[place - 1] in ("break", "off", "again", "period")
        is_last = "amount" not in kinds[place:] and "then" not in kinds[place:]
        before_cycle = kinds[place + 1 : place + 2] == ["on"]
        if kinds[place] == "length" and (before_cycle or (after_cycle and is_last)):
            tokens[n] = tokens[n]._replace(kind="total")
    return tokens


def _has_stages(clauses: list[Clause]) -> bool:
    """Whether the clauses name stages that follow one another."""
    first, later = clauses[0], Clause.joined(clauses[1:])
    if later.of(*SLOPES):
        return bool(first.of("amount", "number"))
    if later.of("then") and later.of("amount") and (first.of("after") or later.of("after") or first.until()):
        return True
    if not first.of(*LENGTHS):
        return any(token.groups["each"] for token in later.of("length"))
    if first.of("break", "off"):
        return False
    is_timed = any(token.parts.filled() & TIMING for token in later.of("phrase"))
    has_number = later.of("number") and (first.of("amount") or later.of(*LENGTHS))
    # A second length alone is no stage: "pack for 3 days, 2 nights".
    goes_on = later.of("amount", "break", "off") or (later.of("then", *LENGTHS) and (is_timed or has_number))
    goes_on = goes_on or (later.of("then") and later.of(*LENGTHS))
    return bool(goes_on or first.of(*CYCLE_WORDS) or later.of(*CYCLE_WORDS))


def _is_surely_a_plan(clauses: list[Clause]) -> bool:
    """Tells a plan that went wrong from "book the hotel for 3 days, then the car for 2 days"."""
    everything = Clause.joined(clauses)
    doses = len(everything.of("amount", *SLOPES))
    if everything.of("on") and everything.of("break", "off"):
        return True
    goes_on = everything.of("then", "break", "days", *CYCLE_WORDS)
    return doses > 1 or bool((everything.repeats or doses) and goes_on)


def _with_amounts(clauses: list[Clause]) -> list[Clause]:
    """Takes a bare number for the amount of a stage that has none, and drops a "then" that leads nowhere."""
    joined = [clauses[0]]
    for clause in clauses[1:]:
        if clause.of(*CYCLE_WORDS) and not clause.of("amount", "number", *LENGTHS, *SLOPES):  # "then repeat"
            joined[-1] = Clause(joined[-1].tokens + clause.tokens)
        else:
            joined.append(clause)
    varies = any(clause.of("amount", "number", *SLOPES) for clause in joined[1:])
    return [clause.with_number_as_amount() if varies else clause for clause in joined]


def _head(text: PlanText, first: Clause, also_cut: list[Token]) -> str:
    """The first clause without its plan words, so the task and the times."""
    cuts = [token for token in first.tokens if token.kind not in LEFT_IN_TEXT] + also_cut
    for token in reversed(first.tokens):
        if token.kind != "separator" and token not in cuts:
            break
        if token not in cuts:
            cuts.append(token)
    return text.without(cuts, first.tokens[-1].end if first.tokens else 0)


def _in_stages(text: PlanText, clauses: list[Clause]) -> tuple[str, Parts]:
    first = clauses[0]
    pieces = [_head(text, first, first.until())]
    timings = [merge(*(token.parts for token in first.until()))]
    for clause in clauses[1:]:
        own, shared = sort_phrases(clause, clauses)
        timings.append(merge(*(token.parts for token in own)))
        pieces += words_for_request(text, clause, clauses, own, shared)
    outline = outline_of(text, clauses, timings)
    return ", ".join(filter(None, pieces)), Parts(outline=outline, repeats=True)
