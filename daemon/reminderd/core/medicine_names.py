"""Reads from a reminder's text whether it is a dose of a medicine, and of which. It needs no database.

There is no drug database. A name is whatever is left without the amounts and the instructions.
"""

import re
from collections.abc import Collection

from reminderd.when import amounts

NAME_LENGTH = 60


def _any_of(words: str) -> str:
    return rf"\b(?:{'|'.join(words.split()).replace('_', ' ')})\b"


COMMON_NAMES = _any_of(
    """acetaminophen adderall advil aleve ambien amiodarone antacids? antibiotics? antidepressants?
    antihistamines? aspirin b12 benadryl birth_control budesonide bupropion calpol carbimazole chemo
    claritin clopidogrel clozapine co-codamol codeine colchicine concerta contraceptives? coumadin creatine
    diltiazem donepezil eliquis entresto epipen estradiol ezetimibe fentanyl ferrous fish_oil folate folic
    gaviscon gliclazide glipizide heparin hrt humira hydroxychloroquine indapamide insulin jardiance keppra
    lactulose lamotrigine lantus laxatives? levetiracetam levodopa lexapro lipitor lithium loperamide
    losartan magnesium melatonin memantine methadone methylphenidate mirtazapine morphine mounjaro
    multivitamins? naproxen nitrofurantoin novorapid nurofen oestrogen omega ozempic painkillers? pred
    probiotics? progesterone prozac ritalin ropinirole senna spironolactone statins? steroids? supplements?
    synthroid tacrolimus tamoxifen testosterone topiramate trazodone trimethoprim tylenol valproate
    venlafaxine ventolin verapamil vitamins? vyvanse wegovy wellbutrin xanax xarelto zinc zoloft zolpidem
    zopiclone zyrtec calcium potassium"""
)
# The stems that the World Health Organization gives to families of drugs, and a few like them.
ENDINGS = r"\b[a-z]{2,}(?:%s)\b" % "|".join(  # noqa: UP031
    [
        "adol",
        "afil",
        "amol",
        "apine",
        "azepam",
        "azole",
        "azosin",
        "caine",
        "cillin",
        "codone",
        "coxib",
        "cycline",
        "dipine",
        "dronate",
        "dronic",
        "farin",
        "fenac",
        "floxacin",
        "formin",
        "gabalin",
        "gatran",
        "gliflozin",
        "gliptin",
        "glutide",
        "goxin",
        "idone",
        "isolone",
        "isone",
        "izine",
        "lukast",
        "methasone",
        "ilol",
        "olol",
        "micin",
        "mycin",
        "opram",
        "oprost",
        "osin",
        "ovir",
        "avir",
        "oxetine",
        "parin",
        "pentin",
        "pril",
        "profen",
        "purinol",
        "sartan",
        "semide",
        "setron",
        "statin",
        "steride",
        "tadine",
        "terol",
        "thiazide",
        "thyroxine",
        "tidine",
        "tinib",
        "traline",
        "trexate",
        "triptan",
        "triptyline",
        "tropium",
        "umab",
        "imab",
        "xaban",
        "zolam",
    ]
)
# Words that make something a medicine without naming it, also in the bot's other languages.
KINDS = (
    _any_of(
        """meds? medicines? medications? doses? pills? tablets? tabs? capsules? inhalers? injections? jabs?
    drops lozenges? ointment suppository suppositories nebuli[sz]er puffer eyedrops
    nasal_spray (?:my|nicotine)_patch cough_syrup tabletten? medikamente? pillen? tropfen
    pastillas? medicamentos?
    comprimidos? remédios? gotas médicaments? comprimés? cachets? pilules? gélules? gouttes insulina insuline
    таблет\\w+ лекарств\\w+ капли инсулин\\w*"""
    )
    + "|薬|錠剤|インスリン|(?<![가-힣])(?:알|물|안|혈압|감기)?약(?:[을은이도]|(?![가-힣]))|인슐린"
)
ERRANDS = _any_of(
    """appointments? ask asking blood_test book bring buy call cancel change(?!_(?:my|the)_patch)
    charge check chemist collect count
    discuss drop_off email fetch fill get_more levels? order organi[sz]er pack pay pharmacy phone pick_up
    pickup prescriptions? re-?order refill renew request restock review ring script sort text"""
)
FOOD = _any_of("add bake coffee cook drink eat feed flour food milk protein sugar tea water weigh")
# What people "take" that is no medicine.
NOT_TAKEN_BY_MOUTH = _any_of(
    """a an the some out off in to up down back over home away bins? blood break bus car care dogs? garbage
    keys? kids laptop lunch meter nap notes photos? picture pulse readings? recycling rubbish shower
    temperature train trash umbrella vitals walk weight bp"""
)

NUMBERS = (
    rf"^\s*(?:{amounts.NUMBER})(?: |$)|"
    r"\b\d+ ?[x×](?= |$)|(?<= )[x×] ?\d+\b|[\d.]+ ?\w+/[\d.]* ?(?:ml|dose)\b"
)
AROUND_THE_NAME = r"(?<!vitamin )" + _any_of(
    """a an apply change give her his inhale inject my of our please remember some swallow take taking
    the their time use your dose doses daily nightly"""
)
INSTRUCTIONS = re.compile(
    r"[;:(–—]| - |,(?! ?\d)(?!(?: [\w-]+,?){1,4} and [\w -]+$)|(?<=\S) "
    + _any_of("after as at before by for if in into on orally to under until when with without"),
    re.IGNORECASE,
)
FORMS = rf"\b{amounts.FORM}\b|" + _any_of(
    "chewable cream gel inhalers? liquid meds? medications? medicines? ointment pen shot soluble syrup"
)
# These tell two medicines apart only where there is no proper name, as in "eye drops" and "ear drops".
DESCRIPTIONS = _any_of(
    """afternoon allergy am bedtime blood blue brown cough ear evening eye heart lunchtime morning nasal
    night nose pain pink pm pressure red sleeping thyroid water white yellow"""
)
TIMES_OF_DAY = _any_of("afternoon am bedtime evening lunchtime morning night pm")


def medicine_in(text: str, known: Collection[str] = (), *, repeats: bool = False) -> str | None:
    """Returns the medicine that a text is a dose of, or None. `known` are the person's names."""
    words, name = text.casefold(), name_in(text)
    doing = _clauses(words)[0]  # "Ramipril, and call the GP if dizzy" is a dose.
    if re.search(ERRANDS, doing) and not re.match("(?:take|give|inject|use) ", doing):
        return None
    if name in known or re.search(f"{COMMON_NAMES}|{ENDINGS}", name) or re.search(KINDS, doing):
        return name
    if any(is_part_of(own, name) and not _is_used_as_verb(own, words) for own in known):
        return name
    if amounts.AMOUNT.search(words) and not re.search(FOOD, doing):
        return name
    is_taken = repeats and re.match(r"take (?:my )?\S+(?: \S+)?$", doing.strip())
    return name if (is_taken and not re.search(NOT_TAKEN_BY_MOUTH, doing)) or name == "iron" else None


def name_in(text: str) -> str:
    """Returns a text without amounts and instructions: "ramipril" for "take ramipril 5mg with food"."""
    words = text.casefold()
    bare = (
        re.sub(NUMBERS, " ", re.sub(AROUND_THE_NAME, " ", amounts.AMOUNT.sub(" ", part)))
        for part in _clauses(words)
    )
    described = next(filter(None, map(_tidy, bare)), "")
    proper = _tidy(re.sub(f"{FORMS}|{TIMES_OF_DAY}", " ", described))
    name = proper if _tidy(re.sub(DESCRIPTIONS, " ", proper)) else described
    forms = (found["unit"] for found in amounts.AMOUNT.finditer(words))
    return (name or next(forms, words))[:NAME_LENGTH]


def _clauses(words: str) -> list[str]:
    """Splits off the instructions. What comes before "and take" is another task."""
    return INSTRUCTIONS.split(
        re.sub(r"^.* (?:and|then) (?=take |inject )|^(?:it's )?time (?:for|to) ", "", words)
    )


def is_part_of(shorter: str, name: str) -> bool:
    """Returns whether a name holds another, as "insulin glargine" holds "insulin"."""
    return f" {shorter} " in f" {name.replace(',', '')} "


def ingredients(name: str) -> list[str]:
    """Returns the names in a mixture such as "iron and zinc". Any other name is its only ingredient."""
    return re.split(r", | and | & | \+ ", name)


def _is_used_as_verb(name: str, words: str) -> bool:
    """As in "iron the shirts"."""
    return bool(re.search(rf"\b{re.escape(name)} (?:the|my|a|some|your|shirts?|clothes)\b", words))


def _tidy(words: str) -> str:
    return " ".join(words.split()).strip(" .,!?/-").replace(" ,", ",")
