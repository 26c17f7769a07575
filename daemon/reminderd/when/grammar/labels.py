"""Finds the parts of a medicine's label in a message, and marks each. The order of the steps matters."""

import re
from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache

from reminderd.when import amounts, drug_words
from reminderd.when.grammar import label_words as said
from reminderd.when.grammar import words
from reminderd.when.grammar.label_limits import find_limits, settle_limits
from reminderd.when.grammar.marks import MARK, Kind, Label, Moment, Need, Piece, Rate, compiled, whole
from reminderd.when.grammar.spelling import respelled
from reminderd.when.grammar.stage_words import count_in
from reminderd.when.instants import MINUTE
from reminderd.when.quantities import Quantity, number_of, plain

LONGEST = 2_000  # Characters.
USUAL_OFFSET = 30 * MINUTE  # Of "before breakfast" and "after lunch".
MAIN_MEALS = ("breakfast", "lunch", "dinner")
SURELY_A_COUNT = 4  # A larger number may be a clock time or a strength.


@lru_cache(maxsize=256)  # A turn puts several questions to the same text.
def read_label(text: str, is_dose: bool = False) -> Label:
    """Marks the parts of a label. In a message about anything else, only meals and limits are looked for."""
    if len(text) > LONGEST or re.search(MARK, text):
        return Label(text)
    label = Label(re.sub(r"[^\S\n]+", " ", text), is_dose=is_dose)
    label.keep(words.QUOTED)
    label.text = respelled(label.text)
    for pattern, meant in said.SPELLINGS.items():
        label.text = compiled(pattern).sub(meant, label.text)
    if not (is_dose or drug_words.is_errand(lower := label.text.casefold())):
        is_direction = bool(label.has(said.SURELY_A_LABEL))
        label.is_label = is_direction and not label.has(rf"\bremind|{said.CLOCK}")
        label.is_dose = is_direction or drug_words.speaks_of_a_dose(lower)
        if not label.is_dose and label.has(said.PERHAPS_A_LABEL) and not label.has(r"\bremind"):
            label.is_dose = label.is_doubtful = True
    need = find_limits(label)
    if label.is_dose:
        _find_direction(label)
    elif label.of(Kind.LIMIT):
        _find_rates(label)
    else:
        _find_meals(label)
    settle_limits(label, need)
    return label if label.is_dose or label.need is not Need.NO or label.of(Kind.TIME) else Label(text)


def _find_direction(label: Label) -> None:
    if not label.has(said.STAGES) and label.has(said.SURELY_A_LABEL):
        label.text = re.sub(r"(?<=[,;:.]) ?\n+", " ", label.text).replace("\n", ", ")
    label.text = compiled(rf"(?<![a-z])(\d)(?={said.SHORT_FORM})").sub(r"\1 ", label.text)  # "1tds"
    label.rewrite(
        said.ECHOED, lambda found: found["n"] if _digits(found["n"]) == _digits(found["echo"]) else None
    )
    label.is_label |= label.rewrite(f" ?{said.FILLER}", lambda found: "")
    if label.rewrite(said.BY_SLOTS, _by_slots):
        label.is_label = label.is_daily = True
    if not label.has(said.STAGES):
        label.rewrite(r"(for \d+) cycles", lambda found: f"{found[1]} doses")
    label.is_doubtful |= label.rewrite(said.WITHOUT_TIMES, lambda it: f"{it['dose']} {it['n']} times a day")
    label.rewrite(said.FIRST_DAY, lambda found: f"{found['dose']} daily for 1 day")
    _spell_out_times(label)
    label.find(Kind.KEPT, said.ADVICE, lambda found: _advice(label, found))
    label.find(Kind.KEPT, rf"(?:[,;.] )?{words.any_of(said.INSTRUCTIONS)}", _instruction)
    _find_label_rates(label)
    if not label.rates and (
        same := re.search(r"(?i)same \w+ (?:of )?(?:each|every) (\w+)", label.as_typed(label.text))
    ):
        label.text += f" every {same[1]}"  # "At the same time each day" is its only rate.
        _find_rate(label, said.EVERY)
    label.find(Kind.LENGTH, said.SHORT_LENGTH, _length)
    label.find(Kind.LENGTH, said.LENGTH, _length)
    label.find(Kind.LENGTH, said.BARE_LENGTH, _length)
    _find_meals(label)
    label.find(Kind.TIME, said.AT_PARTS, lambda found: _at_parts(label, found))
    label.keep(f"{said.ROUTE}|{said.NUMBERED_NAME}")
    label.text = compiled(said.DASH).sub(",", label.text)
    _find_quantities(label)
    label.find(Kind.KEPT, said.BEFORE_THE_REST, lambda found: Piece(found[0]))


def _by_slots(found: re.Match[str]) -> str | None:
    """Spells out "1-0-1". A date has no zero, and larger numbers."""
    given = re.split(r" ?[-–+] ?", found["slots"])
    sizes = [number_of(slot) or 0 for slot in given]
    if not any(sizes) or (min(sizes) and max(sizes) > SURELY_A_COUNT and not found["unit"]):
        return None
    doses = zip(given, sizes, said.SLOTS, strict=False)
    verb, unit = ("", found["unit"]) if found["unit"] else ("take ", "")
    return " and ".join(f"{verb}{slot}{unit} {time}" for slot, size, time in doses if size)


def _spell_out_times(label: Label) -> None:
    """Puts words for short forms such as "nocte". "On" and "am" count only straight after a dose."""

    def in_half(found: re.Match[str]) -> str:
        return f"{found['dose']} in the {'morning' if found['half'][0] in 'aA' else 'evening'}"

    for pattern, meant in said.SHORT_TIMES.items():
        if label.rewrite(pattern, _always(meant)):
            label.is_label = True
            label.is_daily |= meant == "at bedtime"
    if not label.has(r"\b(?:put|off|patch)\b"):
        label.is_label |= label.rewrite(said.EVERY_NIGHT, lambda found: f"{found['dose']} every night")
    label.is_label |= label.rewrite(rf"(?P<dose>{said.AMOUNT}) {said.HALF_OF_DAY}", in_half)
    if label.has(r"(?<!at )\b[12] a\.?m\b"):  # Few take a tablet at one in the morning.
        is_changed = label.rewrite(rf"(?<!at )(?P<dose>[12]) {said.HALF_OF_DAY}", in_half)
        label.is_doubtful |= is_changed
    # "1d" may also be in one day.
    if label.rewrite(said.BY_INITIAL, lambda it: f"take {it['dose']} {said.INITIALS[it['initial'].lower()]}"):
        label.is_doubtful = True


def _always(meant: str) -> Callable[[re.Match[str]], str]:
    return lambda found: meant


def _advice(label: Label, found: re.Match[str]) -> Piece | None:
    gives_rate = compiled(whole(f"{said.HOW_OFTEN}|{said.SHORT_FORM}|daily|every|until")).search(found[0])
    return None if gives_rate else Piece(re.sub(r"^\.", ",", label.as_typed(found[0])))


def _instruction(found: re.Match[str]) -> Piece:
    """Sets an instruction apart with a comma where it could be taken for a part of the name."""
    is_apart = compiled(f"[,;.]|{drug_words.INSTRUCTION_WORDS}").match(found[0]) or not found.start()
    return Piece(found[0] if is_apart else f", {found[0]}")


def _find_rate(label: Label, pattern: str, rate: Rate | None = None, *, times: bool = False) -> bool:
    """Marks the rate that a pattern stands for, or else the one that its groups give."""

    def read(found: re.Match[str]) -> Piece | None:
        if not min((meant := rate or Rate.of(found, times=times)).numbers):
            return None
        if found.groupdict().get("up_to"):
            label.need = Need.PERHAPS
        return Piece(found[0], rate=meant)

    return label.find(Kind.RATE, pattern, read)


def _find_rates(label: Label) -> None:
    label.is_label |= bool(label.has(whole(rf"q\.? ?\d\S*|{said.N_HOURLY}")))
    _find_rate(label, said.HOW_OFTEN, times=True)
    _find_rate(label, said.EVERY)
    _find_rate(label, said.N_HOURLY)


def _find_label_rates(label: Label) -> None:
    """Marks every rate of a dose. The short forms come first, or "q.d.s." would be read as "q.d."."""
    for pattern, rate in said.SHORT_RATES.items():
        if rate.a_day == 1 and label.has(rf"(?:drop|gtt).*(?:{Kind.RATE}|daily|every|times)"):
            label.keep(said.latin("od"))  # The right eye.
        label.is_label |= _find_rate(label, f"(?P<up_to>up ?to )?(?:{pattern})", rate)
    _find_rates(label)
    if not label.has(said.AMOUNTS_IN_TURN):
        _find_rate(label, said.ALTERNATE_DAYS, Rate((2,), "day"))
    # "1 injection 12 weekly" is every 12 weeks, but "2.5mg 6 weekly" may be six tablets each week.
    if (found := label.has(whole(said.N_WEEKLY))) and not label.precedes(found, f"{said.VERB} "):
        if label.precedes(found, rf"(?:{amounts.FORM}|\b(?:1|one))(?:,? \S+){{0,3}}? "):
            _find_rate(label, said.N_WEEKLY)
        else:
            label.is_doubtful = True
    _find_rate(label, said.ADVERB)
    label.rewrite(said.PER_PERIOD, lambda found: f"{found['dose']} every {found['period']}")
    _find_rate(label, said.EVERY)


def _length(found: re.Match[str]) -> Piece:
    unit = {"d": "days", "7": "days", "w": "weeks", "5": "weeks", "1": "months"}[found["unit"][0].lower()]
    return Piece(found[0], f"for {count_in(found['n'].lower())} {unit}")


def _find_meals(label: Label) -> None:
    def read(found: re.Match[str]) -> Piece | None:
        side, are_all = found["side"].lower(), bool(compiled(said.ALL_MEALS).search(found["meals"]))
        names = _names_in(f"{side} {found['meals']}", said.MEALS)
        if side.endswith("on") and (names != ["waking"] and "retiring" not in found[0].lower()):
            return None  # "Work on dinner"
        if not label.is_dose and (are_all or side.startswith("with")):
            return None  # "Help with dinner"
        if label.has(said.CLOCK) and not label.precedes(found, rf"(?:\band|&|(?:then|and|,) {said.DOSE}) "):
            return None  # It is a remark on the clock time.
        given, sign = _while(found["offset"] or ""), {"before": -1, "after": 1}.get(side, 0)
        moments = tuple(
            Moment(name, sign * (given or USUAL_OFFSET * (name in MAIN_MEALS)))
            for name in dict.fromkeys([*MAIN_MEALS * are_all, *names])
        )
        label.is_daily |= are_all
        return Piece(f", {found[0]}" if found["offset"] else found[0], moments=moments)

    label.find(Kind.TIME, said.AT_MEALS, read)
    if label.is_dose:
        label.find(Kind.KEPT, said.AT_MEALS, _instruction)


def _names_in(text: str, table: dict[str, str]) -> list[str]:
    return [name for name, pattern in table.items() if compiled(rf"\b(?:{pattern})\b").search(text)]


def _while(typed: str) -> timedelta:
    """Reads "30 min" or "half an hour". Of a range it takes the first."""
    size = 0.5 if re.match(r"(?i)half|1/2|½", typed) else count_in(typed.lower()) or bool(typed)
    return size * (MINUTE if compiled(said.MINUTES).search(typed) else 60 * MINUTE)


def _at_parts(label: Label, found: re.Match[str]) -> Piece | None:
    link, names = found["link"].lower().strip(), _names_in(found["parts"], said.PARTS)
    if label.precedes(found, rf"(?:(?:\bat|@) ?{said.QUANTITY}|\d[:.]\d\d|[ap]m|clock|{words.NAMED_DAY}s?) "):
        return None  # "At 8 in the morning", "Friday night"
    if label.has(
        rf"{re.escape(found[0])},? (?:(?:at|by|around) |@ ?)?(?:\d\d?(?::|"
        rf"\.\d\d\b| ?[ap]m))|{re.escape(found[0])} at \d"
    ):
        return None  # "Every night at 10"
    if not (
        link or names[1:] or label.precedes(found, rf"(?:{said.DOSE}|{Kind.RATE}|{Kind.TIME} and),? \(?")
    ):
        return None  # "Morning pills"
    if not link and found["parts"].lower().endswith("s") and label.precedes(found, r"\d |\bfor \S+ "):
        return None  # "For 5 nights"
    label.is_daily |= link in ("each", "every", "q") or found["parts"].lower().endswith("s")
    return Piece(found[0], " every 2 days" if "alternate" in link else "", moments=tuple(map(Moment, names)))


def _find_quantities(label: Label) -> None:
    """Gives each quantity a spelling that can be read from a reminder's text, and marks it."""
    label.rewrite(said.SPOONFULS, _in_millilitres)
    if not label.has(said.STAGES):
        label.rewrite(said.OF_A_STRENGTH, lambda found: found.expand(r"\g<strength>, \g<count> \g<form>"))
    label.rewrite(said.DOSES, lambda found: found["dose"] + " puffs" * bool(label.has("inhal")))
    label.find(Kind.QUANTITY, said.COUNTED, _counted)
    label.find(Kind.QUANTITY, said.BARE, lambda found: _bare(label, found))
    # A weight before the first quantity is each tablet's strength, and no stage of a plan.
    if not label.has(
        rf"(?:{said.TIMING}|{Kind.LENGTH}|\bfor \d).*?{next(iter(label.of(Kind.QUANTITY)), '')}"
    ):
        label.keep(rf"{said.AMOUNT}(?=.*{Kind.QUANTITY})")
    # "Two a day, morning and night" may be two each time, or two in all.
    label.is_doubtful |= any(
        rate.a_day == 1 and sum(len(piece.moments) for piece in label.of(Kind.TIME).values()) == 2
        for rate in label.rates
        if label.has(f"{Kind.QUANTITY},? {Kind.RATE},? {Kind.TIME}") and not label.has(said.STAGES)
    )
    if label.of(Kind.QUANTITY) and not label.has(rf"\bremind|{said.CLOCK}"):
        label.is_label |= bool(label.has(f"{Kind.RATE}|{Kind.TIME}|{Kind.LIMIT}"))
        label.is_daily |= bool(label.has(rf"{Kind.QUANTITY}(?:,? ?{Kind.KEPT})*,? {Kind.TIME}"))


def _digits(typed: str) -> str:
    """Writes "one or two" as "1-2", and "ii" as "2". Gives nothing for what is no number."""
    if re.fullmatch("(?i)i+", typed):
        return str(len(typed))
    sizes = [number_of(end) or count_in(end.lower()) or 0 for end in compiled(said.RANGE).split(typed)]
    return "-".join(str(Quantity(size)) for size in sizes) if all(sizes) else ""


def _in_millilitres(found: re.Match[str]) -> str | None:
    counts, size = map(number_of, _digits(found["n"]).split("-")), number_of(found["size"]) or 0
    ends = [plain(count * size) for count in counts if count]
    return f"{'-'.join(ends)}ml" if ends and size else None


def _counted(found: re.Match[str]) -> Piece | None:
    typed, digits = found["amount"], _digits(found["n"])
    amount = typed if amounts.AMOUNT.fullmatch(typed) else f"{digits} {found['unit']}"
    return Piece(amount, amount) if digits else None


def _bare(label: Label, found: re.Match[str]) -> Piece | None:
    """Reads a number that has no unit, unless it belongs to a date, a clock time or a name."""
    digits, verb = _digits(found["n"]), (found["verb"] or "").lower()
    if not (digits and label.has(said.TIMING)) or (not verb and label.precedes(found, said.BEFORE_NO_COUNT)):
        return None
    is_small = (number_of(digits) or 0) <= SURELY_A_COUNT or not found["n"][0].isdigit()
    if verb or label.precedes(found, r": |\bthen "):
        pass
    elif label.precedes(
        found, rf"(?:{said.CLOCK})\S*(?: [ap]m)?(?:,| and|, and) "
    ):  # "At 8am and 6 at night"
        if not label.has(
            rf"(?:{Kind.QUANTITY}|{said.DOSE}),? at \S+(?: [ap]m)?(?:,| and|, and) \S+ (?:at|{Kind.TIME})"
        ):
            return None
        label.is_doubtful |= not compiled(r" at \d").match(label.text, found.end())
    elif label.precedes(found, rf"^|(?:{said.AMOUNT}|{amounts.FORM}|[,;.%)–-]|\band|{MARK}) "):
        label.is_doubtful |= not (is_small or label.of(Kind.QUANTITY) or label.has(said.STAGES))
    elif found["n"].lower() == "i" or (found["n"][0].isdigit() and (number_of(digits) or 0) > 2):
        return None  # "Warfarin 3" is more likely milligrams.
    label.is_label |= not label.has(said.CLOCK)
    return Piece(f", {verb or 'take'} {digits},", f"take {digits},")
