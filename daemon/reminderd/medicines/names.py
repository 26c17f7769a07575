"""Reads from a reminder's text whether it is a dose of a medicine, and of which. It needs no database.

There is no drug database. A name is whatever is left without the amounts and the instructions. In doubt it
keeps more words, since two medicines under one name are worse than one under two: see `are_related`.
"""

import re
from collections.abc import Collection
from difflib import SequenceMatcher

from reminderd.when import amounts
from reminderd.when import drug_words as words
from reminderd.when.drug_words import CLAUSE, NAMED

NAME_LENGTH = 60
ALIKE = 0.8  # The share of its letters that a misspelt name has right.
MUCH_ALIKE = 0.85  # The same, where both names may be those of drugs.
# What may come before the dose itself, as in "check sugar, then insulin".
LEAD_IN = (
    r"^.* (?:and|then) (?=take |inject )|^(?:check|test|measure) .*?,? then |^(?:it's )?time (?:for|to) |"
    r"^(?:i )?(?:need to|have to|must|remember to|don't forget to) |"
    r"^(?:keep(?= taking)|continue|carry on|(?:re)?start|commence)(?: with| on)? "
)
# Counts and strengths that have no unit of their own. Those of "omega 3" and "NovoMix 30" are none.
NUMBERS = (
    rf"^\s*(?:{amounts.NUMBER})(?: |$)|\b\d+ ?[x×](?= |$)|(?<= )[x×] ?\d+\b|"
    r"[\d.]+ ?\w+/[\d.]* ?(?:ml|dose|hr?|hour)\b|[\d.]+ ?%|(?<= )(?<!mix )(?:\d{2,}|\d*\.\d+)(?= |$)"
)
MAY_BE_NAMED = re.compile(f"take |iron|{NAMED}|{words.KINDS}")


def may_be_a_dose(text: str) -> bool:
    """A quick test, which every new medicine passes and few chores do. That matters in a large import."""
    return bool(amounts.amounts_in(text) or MAY_BE_NAMED.search(text.casefold()))


def medicine_in(text: str, known: Collection[str] = (), *, repeats: bool = False) -> str | None:
    """Returns the medicine that a text is a dose of, or None. `known` are the person's own names."""
    if not (known or may_be_a_dose(text)):
        return None
    said = _without_lead_in(text).casefold()
    name, doing = name_in(text), CLAUSE.split(said)[0]
    if words.is_errand(said):
        return None
    is_own = any(_holds(name, own) and not _is_a_verb(own, said) for own in known)
    is_taken = repeats and re.fullmatch(r"take (?:my )?\S+(?: \S+)?", doing)
    is_medicine = (
        is_own
        or words.has_amount(said)
        or name == "iron"
        or re.search(NAMED, name)
        or re.search(words.KINDS, doing)
        or (is_taken and not re.search(words.NOT_SWALLOWED, doing))
    )
    return name if is_medicine else None


def name_in(text: str) -> str:
    """Returns a text without amounts and instructions: "ramipril" for "take ramipril 5mg with food".

    Further medicines join it with "and". So does whom it is for, and with no proper name what it is for.
    """
    first, *rest = CLAUSE.split(_without_lead_in(text)) or [text]
    if rest and rest[0].startswith(":") and not re.search(NAMED, first.casefold()):  # "Mum: donepezil"
        first = f"{first} {rest.pop(0)[1:]}"
    name = _proper_name(first)
    is_proper = bool(re.sub(words.DESCRIPTIONS, "", name).strip())
    if not is_proper:
        forms = (amount["unit"] for amount in amounts.AMOUNT.finditer(first.casefold()))
        name = _without_amounts(first) or next(forms, "")
    for clause in rest:
        if re.search(r"(?i)\b(?:not?|never|instead|avoid|without)\b", clause):
            break
        other = _proper_name(re.sub(r"(?i)^(?:[,;:+]| with| -)(?: and)?", "", clause))
        has_amount = other and amounts.AMOUNT.search(clause) and not re.search(words.FOOD, other)
        is_medicine = has_amount or re.search(NAMED, other)
        is_joined = re.match(r"(?i)[,;+]| with", clause) or (not is_proper and re.match(" - |:", clause))
        if is_joined and is_medicine and len(other.split()) <= 3:
            name = f"{name} and {other}" if is_proper else other
        elif re.match(r" for [A-Z][a-z]+\b", clause) or (
            not is_proper and re.match(r" (?:for|in)|\(", clause)
        ):
            name = f"{name} {_without_amounts(clause)}"
    return (name.strip() or " ".join(text.casefold().split()))[:NAME_LENGTH]


def is_named(text: str) -> bool:
    """Returns whether a text has any word beside amounts and instructions."""
    name = _proper_name(CLAUSE.split(f"a {text}")[0])
    return bool(re.search(r"[^\W\d]", re.sub(r"(?i)\b(?:and|then|only)\b", "", name)))


def only_names(text: str) -> bool:
    """Returns whether a text is no more than a name of a word or two, and an amount."""
    return len(CLAUSE.split(text)) == 1 and len(_without_amounts(text).split()) <= 2


def are_related(one: str, other: str) -> bool:
    """Returns whether two names may be the same drug's: one holds the other, or is spelt much like it.

    So "paracetamol" is related to "paracetamol extra" and to "paracetamol and codeine". Only the user can say
    that they are one medicine, but a request or a limit must not overlook them.
    """
    one, other = (re.sub(r" [\d./]+/[\d.]+", "", name) for name in (one, other))  # "Co-codamol 30/500"
    return _overlap(one, other) or _are_spelt_alike(one, other)


def only_corrects(old: str, new: str) -> bool:
    """Returns whether a new name only puts an old one right: one is vague, misspelt or incomplete."""
    if _overlap(old, new):
        return len(ingredients(old)) == len(ingredients(new))
    if _is_vague(old) or _is_vague(new):  # But the blue inhaler is not the brown one.
        return _is_vague(old) != _is_vague(new)
    return not re.search(NAMED, old) and SequenceMatcher(None, old, new).ratio() >= ALIKE


def ingredients(name: str) -> list[str]:
    """Returns the names in a mixture such as "iron and zinc". Any other name is its only ingredient."""
    return re.split(" and | & ", name)


def _without_lead_in(text: str) -> str:
    """Drops what comes before the dose. If that is a dose too, the two are joined as in a list."""
    lead_in = re.match(LEAD_IN, text, re.IGNORECASE)
    before = lead_in[0].casefold() if lead_in else ""
    if (re.search(NAMED, before) or amounts.AMOUNT.search(before)) and not re.search(words.ERRANDS, before):
        return re.sub(r"(?i),?(?: and| then)+ (?=take |inject )", ", ", text)
    return text[lead_in.end() :] if lead_in else text


def _overlap(one: str, other: str) -> bool:
    return _holds(one, other) or _holds(other, one)


def _are_spelt_alike(one: str, other: str) -> bool:
    """Compares the words that differ. Short ones, as in "vitamin c" and "vitamin d", are no slips."""
    first, second = (
        " ".join(w for w in a.split() if w not in b.split()) for a, b in ((one, other), (other, one))
    )
    is_near = first.isalpha() and second.isalpha() and len(first) > 5 and abs(len(first) - len(second)) <= 2
    return is_near and SequenceMatcher(None, first, second).ratio() >= MUCH_ALIKE


def _holds(name: str, part: str) -> bool:
    return f" {part} " in f" {name} "


def _without_amounts(clause: str) -> str:
    bare = re.sub(words.FILLERS, " ", amounts.AMOUNT.sub(" ", clause.casefold()))
    return " ".join(re.sub(NUMBERS, " ", re.sub(r"[()]", " ", bare)).split()).strip(" .,!?/-")


def _proper_name(clause: str) -> str:
    forms = rf"\b{amounts.FORM}\b|{words.FORMS}|{words.TIMES_OF_DAY}"
    return " ".join(re.sub(forms, " ", _without_amounts(clause)).split())


def _is_vague(name: str) -> bool:
    return not re.sub(f"{words.DESCRIPTIONS}|{words.CLASSES}", "", _proper_name(name)).strip()


def _is_a_verb(name: str, said: str) -> bool:
    """As in "iron the shirts"."""
    return bool(re.search(rf"\b{re.escape(name)} (?:the|my|a|some|your|shirts?|clothes)\b", said))
