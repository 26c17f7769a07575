"""Takes the words of a plan out of a message. What is left is read as any other request is."""

import re
from functools import lru_cache

from reminderd.when.grammar import stage_words
from reminderd.when.grammar.clauses import LENGTHS, SLOPES, Clause, PlanText, Token, into_clauses
from reminderd.when.grammar.parts import TIME_OF_DAY, WHICH_DAYS, BadPlan, Duration, Parts, Unsettled, merge
from reminderd.when.grammar.rotations import alternating, by_clock_or_weekday
from reminderd.when.grammar.stages import outline_of
from reminderd.when.plan import MOST_STAGES

TIMING = TIME_OF_DAY | WHICH_DAYS | {"repeats"}
MOST_PLAN_WORDS = 5 * MOST_STAGES
_ORDINARY = ("word", "number", "phrase", "separator", "strength", "total", "others")
_CYCLE = ("again", "rounds", "period", "today")
# After the last stage, one of these begins words that belong to the task.
_RESUMES_TASK = re.compile(r"with|to|after|before|on|in|for|about|please|pls|thanks|thx")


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
        raise BadPlan(f"A plan can have up to {MOST_STAGES} stages.", text.typed(0, plan_words[0].start))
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
        detail = fault.detail or "A stage has times or lengths that contradict each other."
        raise BadPlan(detail, _head(text, clauses[0], [])) from None


def _with_totals(tokens: list[Token]) -> list[Token]:
    """Marks the length of a whole cycle: the "for 6 months" before or after "3 weeks on, 1 week off"."""
    marks = [n for n, token in enumerate(tokens) if token.kind in (*LENGTHS, *_CYCLE[:3], "then", "amount")]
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
    first, later = clauses[0], Clause([token for clause in clauses[1:] for token in clause.tokens])
    if later.of(*SLOPES):
        return bool(first.of("amount", "number"))
    if later.of("then") and later.of("amount") and (first.of("after") or later.of("after") or _until(first)):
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
    return bool(goes_on or first.of(*_CYCLE) or later.of(*_CYCLE))


def _is_surely_a_plan(clauses: list[Clause]) -> bool:
    """Tells a plan that went wrong from "book the hotel for 3 days, then the car for 2 days"."""
    everything = Clause([token for clause in clauses for token in clause.tokens])
    repeats = any(token.parts.repeats for token in everything.of("phrase"))
    doses = len(everything.of("amount", *SLOPES))
    if everything.of("on") and everything.of("break", "off"):
        return True
    return doses > 1 or bool((repeats or doses) and everything.of("then", "break", "days", *_CYCLE))


def _with_amounts(clauses: list[Clause]) -> list[Clause]:
    """Takes a bare number for the amount of a stage that has none, and drops a "then" that leads nowhere."""
    joined = [clauses[0]]
    for clause in clauses[1:]:
        if clause.of(*_CYCLE) and not clause.of("amount", "number", *LENGTHS, *SLOPES):  # "then repeat"
            joined[-1] = Clause(joined[-1].tokens + clause.tokens)
        else:
            joined.append(clause)
    varies = any(clause.of("amount", "number", *SLOPES) for clause in joined[1:])
    return [clause.with_number_as_amount() if varies else clause for clause in joined]


def _until(clause: Clause) -> list[Token]:
    """The "until Friday" that gives a stage its length."""
    return (
        [] if clause.of(*LENGTHS, *SLOPES) else [token for token in clause.of("phrase") if token.parts.until]
    )


def _head(text: PlanText, first: Clause, also_cut: list[Token]) -> str:
    """The first clause without its plan words, so the task and the times."""
    cuts = [token for token in first.tokens if token.kind not in _ORDINARY] + also_cut
    for token in reversed(first.tokens):
        if token.kind != "separator" and token not in cuts:
            break
        cuts += [token] * (token not in cuts)
    return text.without(cuts, first.tokens[-1].end if first.tokens else 0)


def _in_stages(text: PlanText, clauses: list[Clause]) -> tuple[str, Parts]:
    first = clauses[0]
    pieces = [_head(text, first, _until(first))]
    timings = [merge(*(token.parts for token in _until(first)))]
    for clause in clauses[1:]:
        own, shared = _sort_phrases(clause, clauses)
        daily = Parts(every=Duration(days=1), repeats=True)
        per_day = [daily for token in clause.of("amount") if token.groups.get("daily")]
        timings.append(merge(*(token.parts for token in own), *per_day))
        pieces += _task_words(text, clause, clauses, own, shared)
    outline = outline_of(text, clauses, timings)
    return ", ".join(filter(None, pieces)), Parts(outline=outline, repeats=True)


def _sort_phrases(clause: Clause, clauses: list[Clause]) -> tuple[list[Token], list[Token]]:
    """Sorts a later clause's phrases into those of its own stage and those of the whole plan."""
    ends = (
        clause.of(*LENGTHS, *SLOPES)
        or [
            token
            for token in clause.of("separator")
            if any(dose.end <= token.start for dose in clause.of("amount"))
        ][:1]
    )
    is_last, opens = clause is clauses[-1], ends[-1].end if ends else None
    earlier = {
        slot for other in clauses[:-1] for token in other.of("phrase") for slot in token.parts.filled()
    }
    own: list[Token] = []
    shared: list[Token] = []
    for token in clause.of("phrase"):
        slots = token.parts.filled()
        trails = is_last and opens is not None and token.start >= opens
        if not slots or token.parts == Parts(start=Parts()):  # "remind me", "from now on"
            continue
        if token in _until(clause) and not trails:
            own.append(token)
        elif slots <= TIMING:
            is_new = not any(slots & group and earlier & group for group in (TIME_OF_DAY, WHICH_DAYS))
            is_break = clause.of("break", "off")
            (shared if (trails and is_new) or is_break else own).append(token)
        elif trails or slots <= {"nag", "nag_every", "warnings", "private", "mention", "zone"}:
            shared.append(token)
        else:
            raise BadPlan(f"I cannot place “{token.text}” in the plan. Give each stage a length instead.")
    return own, shared


def _task_words(
    text: PlanText, clause: Clause, clauses: list[Clause], own: list[Token], shared: list[Token]
) -> list[str]:
    """What a later clause adds to the request. Raises BadPlan for words that may change a stage."""
    known = {token.text for token in clauses[0].of("word", "number")}
    staged = [token for token in clause.tokens if token.kind not in _ORDINARY] + own
    last_staged = max((token.end for token in staged if token.kind not in _CYCLE), default=0)
    if not clause.of("amount", *LENGTHS, *SLOPES) and not own:
        raise BadPlan(
            f"I cannot read “{text.typed(clause.tokens[0].start, clause.tokens[-1].end)[:60]}” as a stage."
        )
    strangers = [
        token
        for token in clause.of("word", "number", "strength", "others")
        if token.text not in known and not stage_words.FILLER.fullmatch(token.text)
    ]
    tail = [token for token in clause.tokens if token.start >= last_staged]
    has_no_task = not known - {"take"}
    if clause is clauses[-1] and has_no_task:  # "3 weeks on, 1 week off, take the pill"
        strangers = strangers or [token for token in tail if token.kind == "word"]
    if not strangers:
        return [text.typed(token.start, token.end) for token in shared + clause.of("total")]
    is_tail = (
        clause is clauses[-1] and strangers[0] in tail and all(token.kind == "word" for token in strangers)
    )
    if not (is_tail and (has_no_task or tail[0].kind != "word" or _RESUMES_TASK.fullmatch(tail[0].text))):
        raise BadPlan(f"I cannot place “{text.typed(*strangers[0][1:3])[:60]}” in the plan.")
    cuts = [Token("cut", 0, tail[0].start, ""), *(token for token in tail if token.kind in _CYCLE)]
    return [
        *(text.typed(token.start, token.end) for token in shared if token not in tail),
        text.without(cuts),
    ]
