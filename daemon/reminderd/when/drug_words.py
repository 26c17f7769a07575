"""The words by which a medicine is told from a chore. Each list is a pattern for any one of its entries."""

import re

from reminderd.when import amounts


def any_of(entries: str) -> str:
    """Entries are separated by spaces, and "_" stands for a space within one."""
    return rf"\b(?:{'|'.join(entries.split()).replace('_', ' ')})\b"


# Often prescribed, and without one of the endings below. Brands are among them.
COMMON_NAMES = any_of(
    """abilify acenocoumarol acetaminophen actrapid adderall advair advil aldactone aleve alfacalcidol altace
    ambien amiodarone amoxil anastrozole aricept aspirin ativan augmentin azathioprine b12 baclofen
    bactrim basaglar beclometasone benadryl betahistine bisacodyl brilinta buccolam budesonide
    bumetanide buprenorphine bupropion buscopan buspirone calcium calpol carbimazole cefalexin
    cephalexin chlorphenamine ciclosporin cipro claritin clenil clexane clobazam clonidine clopidogrel
    clozaril co-amoxiclav co-codamol co-dydramol codeine colchicine concerta coreg coumadin cozaar
    creatine crestor cyclobenzaprine cymbalta depakote dilantin diltiazem dioralyte diovan donepezil
    dupixent effexor eliquis entresto epilim epipen eplerenone estradiol estrogen ezetimibe farxiga
    fentanyl ferrous fiasp fish_oil flagyl flecainide flomax flonase folate folic forxiga fosamax
    fostair fybogel gaviscon gliclazide glimepiride glipizide glucophage humalog humira humulin
    hydralazine hydroxychloroquine hydroxyzine imodium indapamide insulin isosorbide ivabradine jantoven
    januvia jardiance keflex keppra klonopin lacosamide lactulose lamictal lamotrigine lanoxin lantus
    lasix laxido levemir levetiracetam levodopa lexapro lipitor lithium lixiana loperamide lopressor
    lovenox lyrica macrobid madopar magnesium melatonin meloxicam memantine mesalazine methadone
    methylphenidate metoclopramide miralax morphine motrin mounjaro movicol multivitamins? mycophenolate
    naproxen neurontin nexium nitrofurantoin nitroglycerin norvasc novolog novomix novorapid nurofen
    oestrogen omega oramorph oxybutynin oxycontin ozempic panadol paxil phenindione phenobarbital
    phenytoin piriton plavix potassium pradaxa pramipexole pred prilosec primidone progesterone prograf
    promethazine protonix prozac quinine risperdal ritalin ropinirole rybelsus senna seretide seroquel
    sinemet singulair sinthrome spiriva spironolactone strattera suboxone symbicort synthroid tacrolimus
    tamoxifen tegretol testosterone thiamine ticagrelor topiramate toprol toujeo trazodone trelegy
    tresiba trileptal trimethoprim trulicity tylenol valium valproate venlafaxine ventolin verapamil
    victoza vimpat vyvanse wegovy wellbutrin xanax xarelto zestril zinc zithromax zocor zofran zoloft
    zolpidem zonisamide zopiclone zyprexa zyrtec"""
)
# These say what sort of medicine it is, and not which.
CLASSES = any_of(
    """antacids? antibiotics? anticoagulants? anticonvulsants? antidepressants? antihistamines? antivirals?
    beta_blockers? birth_control blood_thinners? chemo contraceptives? diuretics? hrt laxatives?
    painkillers? probiotics? statins? steroids? supplements? vitamins?"""
)
# The endings that mark families of drugs in their international names.
ENDINGS = r"\b[a-z]{2,}" + any_of(
    """adol afil amol apine azepam azepine azole azosin caine cillin codone coxib cycline dipine dronate
    dronic farin fenac fenacin floxacin formin gabalin gatran gliflozin gliptin glutide goxin idone ilol
    isolone isone izine lukast methasone micin mycin olol opram oprost osin ovir avir oxetine parin pentin
    pril profen purinol sartan semide setron statin steride tadine terol thiazide thyroxine ticasone
    tidine tinib traline trexate triptan triptyline tropium umab imab xaban zolam"""
).removeprefix(r"\b")
# These make something a medicine without naming it, also in the bot's other languages.
KINDS = (
    any_of(
        """meds? medicines? medications? doses? pills? tablets? tabs? capsules? inhalers? injections?
        jabs? drops eyedrops lozenges? ointment suppository suppositories nebuli[sz]er puffer nasal_spray
        cough_syrup (?:my|nicotine)_patch tabletten? medikamente? pillen? tropfen pastillas? medicamentos?
        comprimidos? remédios? gotas médicaments? comprimés? cachets? pilules? gélules? gouttes
        insulin[ae] таблет\\w+ лекарств\\w+ капли инсулин\\w*"""
    )
    + "|薬|錠剤|インスリン|(?<![가-힣])(?:알|물|안|혈압|감기)?약(?:[을은이도]|(?![가-힣]))|인슐린"
)
ERRANDS = any_of(
    """appointments? ask asking blood_test book bring buy call cancel change(?!.*\\bpatch) charge check
    chemist clinic collect count discuss dishwasher drop_off email fetch fill get_(?:more|some)
    ^get(?!.*\\d) levels? order organi[sz]er pack pay pharmacy phone pick_up pickup prescriptions?
    re-?order refill renew request restock review ring script sort text throw"""
)
FOOD = any_of(
    "add bake bottle coffee cook drink eat feed flour food formula milk protein sugar tea water weigh"
)
# What people "take" that is no medicine.
NOT_SWALLOWED = any_of(
    """a an the some out off in to up down back over home away attendance bins? blood bp break bus car
    care dogs? garbage inventory keys? kids laptop lunch meter minutes nap notes photos? picture pulse
    readings? recycling register rubbish shower stock temperature train trash umbrella vitals walk
    weight"""
)

# None of these is part of a name.
AFTER_AN_AMOUNT = r"(?<=  )(?:de\b|von\b|d['’])"  # "1 comprimé de", once the amount has become a space.
FILLERS = rf"{AFTER_AN_AMOUNT}|(?<!vitamin )" + any_of(
    """a an apply change drink give her his inhale inject my of our please put some swallow take taking
    the their use your dose doses daily nightly each every thinly sparingly liberally insert instill?
    both_(?:eyes|ears|nostrils) suck
    it them chew dissolve po sc sq subq sl im iv ou subcutaneous(?:ly)? sublingual(?:ly)? topically"""
)
TIMES_OF_DAY = any_of("afternoon am bedtime evening lunchtime morning night pm")
FORMS = any_of(
    "chewable inhalers? liquid meds? medications? medicines? pens? shot soluble solution suspension syrup"
)
# These tell two medicines apart only where there is no proper name, as in "eye drops" and "ear drops".
DESCRIPTIONS = any_of(
    """allergy blood blue brown cough ear eye heart nasal nose pain pink pressure red sleeping thyroid
    water white"""
)
INSTRUCTION_WORDS = any_of("after as at before by for if in into on orally to under until when with without")


NAMED = f"{COMMON_NAMES}|{CLASSES}|{ENDINGS}"
# A clause begins at a mark or at a word of instruction.
CLAUSE = re.compile(rf"(?=[,;:(–—+](?!\d)| - |(?<=\S) {INSTRUCTION_WORDS})", re.IGNORECASE)
ASKING = r"^.*?\b(?:remind\w*|forget|remember|need)\b.*?\b(?:to|about|for) "


def is_errand(said: str) -> bool:
    """Whether a text in lower case is something to do about a medicine, and no dose of it."""
    doing = CLAUSE.split(re.sub(ASKING, "", said))[0]  # "Ramipril, and call the GP if dizzy" is a dose.
    return bool(re.search(ERRANDS, doing)) and not re.match("(?:take|give|inject|use) ", doing)


def has_amount(said: str) -> bool:
    """Whether a text has an amount, other than one of food."""
    units = [amount["unit"] for amount in amounts.AMOUNT.finditer(said)]
    is_food = units and re.search(FOOD, CLAUSE.split(said)[0])
    return any(not (is_food and re.fullmatch("g|mls?", unit)) for unit in units)


def speaks_of_a_dose(said: str) -> bool:
    return bool(re.search(f"{NAMED}|{KINDS}", said)) or has_amount(re.sub(ASKING, "", said))
