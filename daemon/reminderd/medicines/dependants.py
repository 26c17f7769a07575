"""Reads from a text whom a medicine is for. A dependant has a name and no account. It needs no database."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from reminderd.core.checks import checked_text
from reminderd.medicines import names
from reminderd.text.language import Refusal
from reminderd.when.drug_words import CLAUSE, INSTRUCTION_WORDS, KINDS, NAMED
from reminderd.when.people_words import AILMENTS, FIRST_NAMES, KIN, NOBODY

NAME_LENGTH = 30
ARTICLE = r"(?:the|my|our) "
OWNS = r"(?:['’]s|(?<=s)['’])"
# With these, a name is part of another thing's: "cat's claw", "Wilson's disease", "baby aspirin".
NO_OWNER = rf"(?!{OWNS}? (?:claw|mane|wort|foot|disease|syndrome|milk|bite)\b| allerg|(?<=baby) aspirin)"
ENDS = rf"(?= ?$| ?[,.;:()-]| (?:\d|and\b|every\b|daily\b|{INSTRUCTION_WORDS}|{NAMED}))"
SURNAME = rf" (?-i:[A-Z][a-z]+)(?={OWNS})"
FORMS = r"\b(?:inhaler|drops|puffs?|cream|spray|syrup|ointment)\b"
WAYS = {
    "owner": rf"(?<!\bst )(?<!\bst\. )(?<!saint )WHO{OWNS}(?= |$)",
    "give": r"\b(?:give|inject) WHO(?= )",
    "for": rf"\bfor WHO{ENDS}",
    "other": rf"\b(?:to|and) WHO{ENDS}",
    "first": r"^(?:give |remind |(?:it's )?time for )?WHO(?=[: ,])" + f"(?!{SURNAME})",
}


class Named(NamedTuple):
    name: str
    is_sure: bool


def named_in(text: str, known: Collection[str] = ()) -> list[Named]:
    """Returns whom a medicine's text may be for, the sure ones first. `known` are the chat's dependants."""
    spelt = {name.casefold(): name for name in known}
    own = "".join(rf"{re.escape(name)}s?\b|" for name in sorted(known, key=len, reverse=True))
    who = (
        rf"(?<![\w'’-])(?P<article>{ARTICLE})?(?:(?:little|{KIN}) (?={own}{FIRST_NAMES}))?"
        rf"(?P<name>{own}{FIRST_NAMES}{SURNAME}|"
        rf"[^\W\d_]{{2,{NAME_LENGTH}}}(?:-[^\W\d_]+)?\b){NO_OWNER}"
    )
    found = [
        named
        for way, pattern in WAYS.items()
        for match in re.finditer(pattern.replace("WHO", who), text, re.IGNORECASE)
        for named in _judged(way, match, spelt)
    ]
    return sorted(dict.fromkeys(found), key=lambda named: not named.is_sure)


def _judged(way: str, match: re.Match[str], spelt: dict[str, str]) -> Iterator[Named]:
    word, before, after = match["name"], match.string[: match.start()], match.string[match.end() :]
    if way == "owner" and CLAUSE.search(f"{before}x") and not re.search(r"(?i)(?:\bfor|:) $", before):
        return  # "Insulin before Emma's party"
    if way == "other" and not re.search(r"(?i)\b(?:give|for)\b", before) and match[0][:2].lower() == "to":
        return
    stem = word.removesuffix("s") if way in ("first", "give") else word  # "emmas calpol"
    for name in (stem, word):
        if name.casefold() in spelt or re.fullmatch(f"{KIN}|{FIRST_NAMES}", name.casefold()):
            yield Named(spelt.get(name.casefold()) or checked_name(name), is_sure=True)
            return
    other_things = rf"(?:{NOBODY}|{AILMENTS}|{NAMED}|{KINDS}|{INSTRUCTION_WORDS})"
    if match["article"] or not names.is_named(word):
        return
    if any(re.fullmatch(other_things, each) for each in (word.lower(), word.lower().removesuffix("s"))):
        return
    has_drug = bool(
        re.search(f"{NAMED}|{FORMS}" if way == "owner" else NAMED, CLAUSE.split(after.lower().lstrip(":"))[0])
    )
    is_handed = bool(re.match(" (?:her|his|their) ", after))
    if way in ("owner", "for"):
        yield Named(checked_name(word), is_sure=way == "owner" and has_drug)
    elif way == "give" and (is_handed or has_drug):
        yield Named(checked_name(word), is_sure=is_handed or word.istitle())
    elif way == "first" and has_drug and (after[0] == ":" or (stem != word and len(stem) > 3)):
        yield Named(checked_name(word if after[0] == ":" else stem), is_sure=False)


def surely(found: Collection[Named]) -> str:
    """Returns the one dependant whom a text is surely for, or else ""."""
    sure = {named.name for named in found if named.is_sure}
    return sure.pop() if len(sure) == 1 else ""


def is_name_of(name: str, whole: str) -> bool:
    return name.casefold() in (whole.casefold(), *whole.casefold().split()[:1])


def checked_name(name: str) -> str:
    """Returns a dependant's name as it is stored: "Dog" for "the dog"."""
    name = re.sub(f"(?i)^{ARTICLE}", "", " ".join(name.split()))
    if len(name) > NAME_LENGTH or not name[:1].isalpha():
        raise Refusal("A name must begin with a letter, and can have up to {n} characters.", n=NAME_LENGTH)
    return checked_text(name[0].upper() + name[1:])


def without(text: str, name: str) -> str:
    """Returns a text without the words that say it is for a dependant."""
    return " ".join(re.sub(_mention(name), " ", text, count=1).split()) if name else text


def is_in(text: str, name: str) -> bool:
    return bool(re.search(_mention(name), text))


def labelled(text: str, name: str) -> str:
    """Returns a text that names its dependant, so that every ring, list and file says whose it is."""
    return text if not name or is_in(text, name) else f"{name}: {text}"


def renamed(text: str, old: str, new: str) -> str:
    """Returns a text as it reads for another. For the user, a word that may be no name stays."""
    if not old or is_in(text, new or "\0"):
        return labelled(without(text, old), new)
    if new:
        return re.sub(rf"(?i)(?<!\w)(?:{ARTICLE})?{re.escape(old)}(?=s?\b)", lambda _: new, text, count=1)
    is_a_name = re.fullmatch(f"{KIN}|{FIRST_NAMES}", old.casefold()) or text.startswith(f"{old}:")
    return without(text, old) if is_a_name or re.search(NAMED, text.casefold()) else text


def _mention(name: str) -> str:
    who = rf"(?:{ARTICLE})?(?:(?:little|{KIN}) )?{re.escape(name)}"
    return (
        rf"(?i)(?<!\w)(?:(?:for|to|remind) {who}s?(?!['’])|{who}(?:{OWNS}|s)?)(?!\w)"
        r"(?:[:,]| -| (?:needs|takes|has|gets|is on)\b)?(?: to(?= (?:take|have|use) ))?"
    )
