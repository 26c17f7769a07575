"""The words by which a person or a pet is told from an illness, a day or a brand."""

from reminderd.when.drug_words import any_of

KIN = any_of(
    """aunt auntie baby boys? brother bunny cats? child dad daddy daughter dogs? eldest father girls? gran
    grandad granddaughter grandma grandpa grandson granny hamster horse husband kids? kitten mam mom mother
    mum mummy nan nana nephew niece parrot partner pony pup puppy rabbit sister son toddler twins uncle wife
    youngest"""
)
# Any other name is asked about. So are those that are also words or brands, such as Rose, Max and Yasmin.
FIRST_NAMES = any_of(
    """aaron abby abigail adam ahmed aiden aisha alex alexander alfie ali alice amelia amy andrew anna annie
    archie aria arthur ava bella ben benjamin beth bob carlos caleb charlie charlotte chloe chris claire
    clara daniel david dylan eleanor eli elijah elizabeth ella ellie elsie emily emma ethan eva evelyn evie
    fatima felix finn freddie freya gabriel george grace hannah harper harry henry hugo isaac isabel
    isabella isla jack jacob jake james jamie jane jess jessica joe john joseph josh joshua julia kate katie
    laura layla leah leo liam lily logan louis luca lucas lucy luis luke luna maria mary mason mateo matthew
    maya mia michael mila millie milo mohammed molly muhammad nathan nina noah nora oliver olivia ollie omar
    oscar owen paul peter phoebe priya rachel rex rosie ruby ryan sam samuel sara sarah sebastian sofia
    sophia sophie theo thomas tim toby tom tommy william zoe"""
)
# These stand where a name could: illnesses that are called after someone, days, brands and small words.
NOBODY = any_of(
    """\\w+day tonight tomorrow day night week weekend month year noon midnight now later ever good life
    once breakfast lunch dinner supper tea bed january february march july september october november
    december christmas lent ramadan it that this there here he she what who let me myself us him them you
    yourself everyone one two three half both all another more extra next last new usual other first second
    note reminder remember important urgent adult children infant men women doctor dr gp nurse vet pharmacy
    hospital school work home travel emergency alzheimer asperger athlete barrett behcet bell crohn cushing
    dupuytren graves grave hashimoto hodgkin huntington meniere ménière paget parkinson raynaud sjogren
    sjögren tourette traveler traveller beecham boot brewer burt dakin fisherman hyland lugol nature phillip
    vick
    winter summer spring autumn holiday ages while sure free today"""
)
# What a medicine is taken for.
AILMENTS = any_of(
    """\\w*(?:ache|itis|osis|emia|algia|[ts]ion|ing|ness|ity|ism|pain|fever|ure|ment|ance|ence|rrhoea|rrhea)
    acid acne adhd af afib allergy allergies angina anxiety asthma back bladder blood bone bowel bp cancer
    chest cholesterol cold copd cough covid cramp diabetes dementia ear eczema energy epilepsy eye flea flu
    fluid focus gas gerd gout hair head health heart heartburn hip hive hormone ibs immunity insomnia itch
    joint kidney knee liver lupus malaria menopause migraine mood ms nausea nerve ocd panic pcos period
    pneumonia pregnancy prostate psoriasis ptsd rash reflux relief shingles sinus skin sleep spasm stomach
    stress stroke sugar teeth throat thrush thyroid tick tremor tummy ulcer uti vertigo water weight wheeze
    worm"""
)
