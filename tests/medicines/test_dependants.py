"""Children and pets: each has their own medicines, and a dose is given once."""

import pytest

from reminderd.medicines import dependants
from reminderd.store.tables import Medicine, Occurrence, Stock
from reminderd.views import reports
from tests.fakes.claude import call
from tests.harness import ADA, BO, GROUP, on_both_databases
from tests.record.people import Person, link

CALPOL = "calpol 5ml at most every 4 hours"
TWICE = "amoxicillin 5ml every day at 8am and 8pm"


@pytest.fixture
def ada(bot):
    return Person(bot, ADA, "Ada")


@pytest.fixture
def bo(bot):
    return Person(bot, BO, "Bo")


def medicines(bot):
    in_use = {one.medicine_id for one in bot.rows()}
    return sorted((one.dependant, one.name) for one in bot.rows(Medicine) if one.id in in_use)


def in_group(person, text):
    """The bot hears only replies to it there."""
    return person.say(text, chat=GROUP, reply_to=person.say("/timezone", chat=GROUP))


def given(bot):
    return [row.label for row in bot.rows(Occurrence) if row.state == "done"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Emma's amoxicillin 5ml", "Emma"),
        ("emmas amoxicillin", "Emma"),
        ("Zainab’s amoxicillin", "Zainab"),
        ("James' inhaler", "James"),
        ("Mary Jane's calpol", "Mary Jane"),
        ("remind Emma to take her iron", "Emma"),
        ("calpol 5ml for tom", "Tom"),
        ("calpol for my daughter Emma, with food", "Emma"),
        ("give Oisín his drops", "Oisín"),
        ("give 5ml calpol to the baby", "Baby"),
        ("the dog's worming tablet", "Dog"),
        ("Zoe: cetirizine 5mg", "Zoe"),
        ("calpol for zainab", "Zainab?"),
        ("Addison's tablets", "Addison?"),
        *((f"ibuprofen for {why}", "") for why in ("pain", "sleep", "5 days", "Migraine", "my knee", "me")),
        *((f"{whose}'s tablets", "") for whose in ("Parkinson", "Crohn", "today", "tonight", "Monday")),
        *((text, "") for text in ("St John's wort", "cat's claw 500mg", "baby aspirin", "give insulin")),
        *(
            (text, "")
            for text in ("children's ibuprofen", "insulin before Tom's party", "pills for cat allergy")
        ),
    ],
)
def test_whom_a_text_is_for(text, name):
    assert "".join(one.name + "?" * (not one.is_sure) for one in dependants.named_in(text)) == name


def test_each_person_has_their_own_limit(bot, ada):
    for whom in (" for tom", " for amy", ""):
        assert "Undo" in ada.say(f"calpol 5ml{whom} at most every 4 hours").buttons
    assert medicines(bot) == [("", "calpol"), ("Amy", "calpol"), ("Tom", "calpol")]
    ada.say("gave tom calpol")
    assert "not before" in ada.say("can Tom have more calpol?").text
    assert "allow another now" in ada.say("when can I give Amy calpol?").text
    assert "allow another now" in ada.say("can I take calpol?").text
    bot.wait(minutes=1)
    assert len(ada.say("gave the calpol").buttons) == 3 and given(bot) == ["calpol 5ml for tom"]


def test_a_word_that_may_be_a_name_is_asked_about(bot, ada):
    ada.press(ada.say("ibuprofen 5ml for zainab every day at 9pm"), "For Zainab")
    ada.press(ada.say("Addison's tablets every day at 9pm"), "For me")
    assert medicines(bot) == [("", "addison's"), ("Zainab", "ibuprofen")]
    assert "one for each" in ada.say("vitamin d for Tom and Amy every day at 9am").text


def test_someone_with_an_account_is_no_dependant(bot, ada, bo):
    link(ada, bo)
    bo.press(bo.say("Ada's drops every day at 9am"), "Remind only me")
    bo.say("Bo's ramipril 5mg every day at 9am")
    assert [dependant for dependant, _ in medicines(bot)] == ["", ""]


def test_my_meds_are_only_mine(bot, ada):
    for text in (f"Emma's {TWICE}", "Emma's iron every day at 8pm", "ramipril 5mg every day at 8pm"):
        ada.say(text)
    hers, _ = ada.wait("03-10 20:00")
    ada.say("took my meds", reply_to=hers)
    assert given(bot) == ["ramipril 5mg"]
    for command in ("/meds", "/history", "/report"):
        assert "amoxicillin" not in ada.say(command).text
        text = ada.say(f"{command} emma").text
        assert "amoxicillin" in text and "ramipril" not in text
    ada.say("pause all my medicines")
    assert not any(one.is_paused for one in bot.rows() if "Emma" in one.text)
    ada.say("gave Emma her meds")
    assert len(given(bot)) == 3


@pytest.mark.parametrize("text", [CALPOL, "calpol 5ml every day at 2:01pm"])
def test_a_second_gave_is_asked_about_first(bot, ada, bo, text):
    ada.say(f"/remind Emma's {text}", chat=GROUP)
    bot.wait(minutes=5)
    in_group(bo, "gave Emma her calpol")
    bot.wait(minutes=20)
    warning = in_group(ada, "gave emma calpol")
    assert "14:05 (Bo)" in warning.text and len(given(bot)) == 1
    assert "given 14:05 (Bo)" in ada.say("/today", chat=GROUP).text
    ada.press(warning, "Another dose")
    assert len(given(bot)) == 2


def test_the_other_parent_uses_the_same_log_and_asks_for_new_limits(bot, ada, bo):
    ada.say(f"/remind Emma's {CALPOL}", chat=GROUP)
    for text in (f"Emma's {CALPOL}", "give emma calpol 5ml as needed"):
        assert "already set" in bo.say(f"/remind {text}", chat=GROUP).text
    asked = bo.say("/remind Emma's calpol at most every 6 hours", chat=GROUP)
    assert bot.rows(Medicine)[0].ceiling == {"gap_seconds": 4 * 3600}
    ada.press(asked, "Confirm")
    assert bot.rows(Medicine)[0].ceiling == {"gap_seconds": 6 * 3600} and len(bot.rows()) == 1
    ada.press(in_group(ada, "Gran gave Emma her calpol"), "Yes")
    assert "given 14:00" in in_group(bo, "how is Emma doing today?").text


@on_both_databases
def test_two_parents_share_one_medicine_which_outlasts_either(bot, ada, bo):
    ada.say(f"/remind Emma's {CALPOL}", chat=GROUP)
    in_group(ada, "100 ml of Emma's calpol left")
    asked = bo.say("/remind calpol 5ml for emma every day at 9pm", chat=GROUP)
    assert "Change it" not in asked.buttons
    bo.press(asked, "Add another")
    assert len(bot.rows(Medicine)) == 1
    ada.press(ada.say("/forget"), "Delete")
    (medicine,) = bot.rows(Medicine)
    assert (medicine.user_id, medicine.ceiling, len(bot.rows(Stock))) == (BO, {"gap_seconds": 14400}, 1)
    bo.press(bo.say("/forget"), "Delete")
    assert bot.rows(Medicine) == []


@pytest.mark.parametrize(
    ("words", "whom", "text"),
    [
        ("no, that's for Leo", "Leo", "Leo's calpol 5ml"),
        ("the calpol is Leo's, not Emma's", "Leo", "Leo's calpol 5ml"),
        ("rename #1 to calpol 5ml for Leo", "Leo", "calpol 5ml for Leo"),
        ("rename #1 to calpol 5ml with food", "Emma", "Emma: calpol 5ml with food"),
        ("it's mine", "", "calpol 5ml"),
    ],
)
def test_a_correction_takes_the_limit_along_and_can_be_undone(bot, ada, words, whom, text):
    ada.say(f"Emma's {CALPOL}")
    ada.say("gave Emma calpol")
    receipt = ada.say(words)
    assert medicines(bot) == [(whom, "calpol")] and bot.rows()[0].text == text
    assert "not before" in ada.say(f"can {whom or 'I'} take calpol?").text
    ada.press(receipt, "Undo")
    assert medicines(bot) == [("Emma", "calpol")] and given(bot) == ["Emma's calpol 5ml"]
    assert "not before" in ada.say("can Emma have calpol?").text


def test_a_correction_keeps_a_word_that_was_no_name_and_changes_no_medicine(bot, ada):
    ada.press(ada.say("Addison's tablets every day at 9pm"), "For Addison")
    ada.say("those are mine")
    ada.say(f"Emma's {CALPOL}")
    assert "another medicine" in ada.say("rename #2 to Leo's nurofen 5ml").text
    assert medicines(bot) == [("", "addison's"), ("Emma", "calpol")]


def test_a_parent_s_own_direction_leaves_the_child_s_alone(bot, ada):
    ada.say(f"Emma's {TWICE}")
    ada.say("Emma's ibuprofen 5ml at most every 8 hours")
    ada.say("ibuprofen as needed at most every 4 hours")
    ada.say("amoxicillin 500mg for 7 days")
    assert [each.ceiling for each in bot.rows(Medicine)][1:] == [{"gap_seconds": n * 3600} for n in (8, 4)]
    assert ada.wait("03-10 20:00")[0].text == "⏰ Emma's amoxicillin 5ml"
    assert "Undo" not in ada.say("I took amoxicillin").buttons


def test_a_carer_reaches_only_the_child_s_medicine_that_is_shared(bot, ada, bo):
    link(ada, bo)
    ada.say(f"Emma's {TWICE}, tell Bo if I miss it")
    ada.say(f"Leo's {CALPOL}")
    ada.wait("03-10 20:00")
    bo.say("gave Emma her amoxicillin")
    assert "Bo" in ada.say("did Emma have it?").text
    assert "calpol" not in bo.say("/meds Leo").text + bo.say("/meds Ada").text


def test_claude_sets_shows_and_corrects_one(bot, claude):
    bot.with_claude(model_timeout=120)

    def use(*calls, saying="bitte"):
        claude.script(*calls)
        return bot.say(saying)

    fields, nightly = (
        {"name": "amoxicillin", "for": "Jürgen"},
        {"timestamp": "2026-03-10T21:00", "repeat": "FREQ=DAILY"},
    )
    use(call("set_reminder", content="Amoxicillin 5 ml", medicine=fields, final=True, **nightly))
    assert medicines(bot) == [("Jürgen", "amoxicillin")] and bot.rows()[0].text == "Jürgen: Amoxicillin 5 ml"
    assert "Amoxicillin" in use(call("show", view="medicines", person="jürgen", final=True)).text
    assert "Dependants, who have no account" in str(claude.requests[-1])
    use(call("change_medicine", reminder_id=1, medicine=fields | {"for": "me"}, final=True))
    assert medicines(bot) == [("", "amoxicillin")] and bot.rows()[0].text == "Amoxicillin 5 ml"


def test_a_report_has_one_person_s_name_and_medicines(bot, ada, monkeypatch):
    drawn = []

    async def draw(*shown):
        drawn.append(shown[-1])
        return [[b"drawn"]] * len(shown)

    monkeypatch.setattr(reports, "draw", draw)
    for text in (
        f"Emma's {CALPOL}",
        CALPOL,
        "gave Emma calpol",
        "took calpol",
        "/report Emma",
        "/report calpol",
    ):
        ada.say(text)
    assert [(each["title"], [row["name"] for row in each["rows"]]) for each in drawn] == [
        ("Medicines · Emma", ["Emma's calpol 5ml"]),
        ("Medicines · Ada", ["calpol 5ml"]),
    ]
