"""Sorts the words of a clause after the first: some are its stage's, and some are the whole request's."""

import re

from reminderd.when.grammar import stage_words
from reminderd.when.grammar.clauses import CYCLE_WORDS, LEFT_IN_TEXT, LENGTHS, SLOPES, Clause, PlanText, Token
from reminderd.when.grammar.parts import DAILY, TIME_OF_DAY, TIMING, WHICH_DAYS, BadPlan, Parts

OPTIONS = {"nag", "nag_every", "warnings", "private", "mention", "zone"}
# After the last stage, one of these begins words that belong to the task.
_RESUMES_TASK = re.compile(r"with|to|after|before|on|in|for|about|please|pls|thanks|thx")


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
