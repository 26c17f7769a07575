"""A carer who sees all of someone's medicines, manages them, and gets each day at a glance."""

import json
from pathlib import Path

import pytest

from reminderd.store.tables import Link, Share
from tests.harness import OWNER
from tests.record.people import Person, link

ALL, MANAGE = "tell Bo if I miss any of my medicines", "let Bo manage my medicines"


@pytest.fixture(autouse=True)
def regimen(ada, bo):
    for words in (
        "ramipril 5mg every day at 8pm",
        "sertraline 50mg every day at 8am",
        "bins every day at 7pm",
    ):
        ada.say(words)


def shared(bot):
    ids = {share.reminder_id for share in bot.rows(Share)}
    return sorted(row.text.split()[0] for row in bot.rows() if row.id in ids)


def terms(bot):
    return next((row.shares_medicines, row.may_manage) for row in bot.rows(Link))


@pytest.mark.parametrize(
    "words",
    [ALL, "tell Bo if I miss any of my pills", "share all my medicines with Bo", "let Bo see my meds"],
)
def test_all_medicines_are_shared_and_no_chore(bot, ada, bo, words):
    assert "but not manage them" in ada.say(words).text
    assert "present and future" in bo.last.text
    assert shared(bot) == ["ramipril", "sertraline"]


@pytest.mark.parametrize(
    "steps",
    [
        ["zinc 10mg every day at 8pm"],
        ["zinc 10mg as needed"],
        ["zinc-ish every day at 9pm", "zinc-ish is a medicine"],
    ],
)
def test_a_later_medicine_is_shared_however_it_is_made(bot, ada, steps):
    for words in (ALL, *steps, "call Cy every day at 5pm", "Emma's amoxicillin 5ml every day at 6pm"):
        ada.say(words)
    assert [name[:4] for name in shared(bot)] == ["rami", "sert", "zinc"]


def test_a_pasted_list_is_shared_and_the_carer_hears_of_it_once(bot, ada, bo):
    ada.say(ALL)
    heard = len(bo.inbox)
    ada.press(ada.say("zinc 10mg one each morning\naspirin 75mg one at night"), "Confirm")
    assert shared(bot) == ["aspirin", "ramipril", "sertraline", "zinc"]
    assert len(bo.inbox) == heard + 1


@pytest.mark.parametrize("is_withheld", [False, True])
def test_an_edit_of_a_medicine_keeps_it_shared_or_hidden(bot, ada, is_withheld):
    ada.say("zinc 10mg every day at 9am")
    request = bot.last_said
    for words in [ALL, "stop sharing the zinc with Bo"][: 1 + is_withheld]:
        ada.say(words)
    bot.edit(request, "zinc 10mg every day at 10am")
    assert ("zinc" in shared(bot)) != is_withheld


def test_what_turns_out_to_be_a_chore_is_no_longer_shared(bot, ada):
    for words in (ALL, "lemon drops every day at 9am", "the lemon drops are not a medicine"):
        ada.say(words)
    assert shared(bot) == ["ramipril", "sertraline"]


def test_a_medicine_that_was_stopped_before_stays_private(bot, ada, bo):
    for words in ("cancel the sertraline", MANAGE):
        ada.say(words)
    assert shared(bot) == ["ramipril"]
    assert "Only Ada" in bo.say("rename Ada's ramipril to sertraline 5mg").text


def test_one_medicine_stays_unshared_whatever_becomes_of_it(bot, ada):
    for words in (ALL, "stop sharing the sertraline with Bo", MANAGE, "cancel the sertraline"):
        ada.say(words)
    ada.say("sertraline 100mg every day at 9am")
    assert shared(bot) == ["ramipril"]
    ada.say("share the sertraline with Bo")
    assert shared(bot) == ["ramipril", "sertraline"]


@pytest.mark.parametrize("start", [ALL, MANAGE, "share all my meds with Bo,"])
def test_an_exception_is_never_shown(bot, ada, bo, start):
    ada.say(f"{start} except the sertraline")
    assert shared(bot) == ["ramipril"]
    assert not any("sertraline" in message.text for message in bo.inbox)


def test_undoing_the_sharing_takes_later_medicines_and_the_managing_with_it(bot, ada):
    receipt = ada.say(ALL)
    ada.say("zinc 10mg every day at 8pm")
    ada.say(MANAGE)
    ada.press(receipt, "Undo")
    assert (shared(bot), terms(bot)) == ([], (False, False))


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("change Ada's ramipril to 10mg", "10mg"),
        ("move Ada's ramipril to every day at 9pm", "21:00"),
        ("pause Ada's ramipril", "Paused"),
        ("pause all Ada's medicines", "Paused: sertraline"),
        ("Ada has 30 ramipril left", "30 left"),
        ("Ada's ramipril max 2 doses a day", "2 doses"),
        ("Ada's ibuprofen 400mg as needed, at most every 6 hours", "6 hours"),
    ],
)
def test_only_a_carer_who_manages_can_change_things_and_the_person_is_told(ada, bo, words, told):
    before = ada.say(ALL)
    assert "Only Ada" in bo.say(words).text
    assert ada.last.text == before.text
    ada.say(MANAGE)
    receipt = bo.say(words)
    assert "From your carer, Bo" in ada.last.text
    assert told in ada.last.text
    ended = ada.say("stop Bo managing my medicines")
    bo.press(receipt, "Undo")
    assert ada.last.text == ended.text


@pytest.mark.parametrize("words", ["Ada's zinc 10mg", "Ada takes zinc 10mg", "zinc 10mg for Ada"])
def test_a_new_medicine_from_a_carer_who_manages_is_the_persons(bot, ada, bo, words):
    ada.say(MANAGE)
    bo.say(f"{words} every day at 9am")
    assert [(row.text, row.user_id) for row in bot.rows()][-1] == ("zinc 10mg", ada.id)
    ada.say("stop Bo managing my medicines")
    assert "Only Ada" in bo.say("pause Ada's zinc").text


@pytest.mark.parametrize("words", ["Bo will count my pills", "can Bo manage my medicines?"])
def test_words_that_may_be_no_consent_are_asked_about(bot, ada, words):
    asked = ada.say(words)
    assert "may they manage them" in asked.text
    assert terms(bot) == (False, False)
    bot.press(asked, next(iter(asked.buttons)), user=ada.id, name=ada.name)
    assert terms(bot) == (True, True)


def test_managing_does_not_reach_a_shared_chore(ada, bo):
    ada.say(MANAGE)
    ada.say("share the bins with Bo")
    assert "Only Ada" in bo.say("pause Ada's bins").text


def test_a_carer_can_ask_and_gets_nothing_until_the_person_agrees(bot, ada, bo):
    assert "I have asked Ada" in bo.say("can I manage Ada's medicines?").text
    assert (shared(bot), terms(bot)) == ([], (False, False))
    ada.press(ada.last, "Only see")
    assert terms(bot) == (True, False)
    bo.press(bo.say("/care"), "Ask to manage")
    ada.press(ada.last, "Yes")
    assert "Bo can manage them" in bo.last.text


def test_undo_gives_back_the_managing_only_to_the_person_and_only_at_once(bot, ada, bo):
    ada.say(MANAGE)
    ada.press(slip := ada.say("stop Bo managing my medicines"), "Undo")
    assert terms(bot) == (True, True)
    bo.press(bo.say("stop managing Ada's medicines"), "Undo")
    assert terms(bot) == (True, False)
    ada.say(MANAGE)
    slip = ada.say("stop Bo managing my medicines")
    bot.wait(minutes=11)
    assert "agreed afresh" in ada.press(slip, "Undo")


def test_an_edit_does_not_grant_again_what_was_ended(bot, ada, bo):
    ada.say(MANAGE)
    granted = bot.last_said
    bo.say("stop managing Ada's medicines")
    bot.edit(granted, "let Bo manage all my medicines")
    assert terms(bot) == (True, False)


@pytest.mark.parametrize(
    "view", ["how is Mum doing?", "/meds Ada", "/history Ada", "did Ada take her pills?"]
)
def test_a_view_says_that_it_is_partial_only_if_it_is(ada, bo, view):
    ada.say(ALL)
    ada.wait("03-11 09:30")
    assert "partial" not in bo.say(view).text
    ada.say("stop sharing the ramipril with Bo")
    shown = bo.say(view).text
    assert "partial" in shown
    assert "ramipril" not in shown
    assert "ramipril" not in bo.say("/export").file.content.decode()


def test_a_partial_report_says_so_on_paper(ada, bo, charts):
    ada.say("share the ramipril with Bo")
    ada.wait("03-10 20:30")
    bo.say("/report Ada")
    assert charts
    assert all("partial" in " ".join(report["notes"]) for report in charts)


def test_the_operators_import_shares_a_new_medicine_and_no_withheld_one(bot, ada, cli, database_url):
    ada.say(ALL)
    cli.use(database_url)
    cli.now, file = bot.clock.now, Path("all.jsonl")
    cli("export", file)
    ada.say("stop sharing the sertraline with Bo")
    added = {"type": "reminder", "chat_id": ada.id, "text": "zinc 10mg", "next_at": "2026-03-12T09:00:00Z"}
    file.write_text(f"{file.read_text()}{json.dumps(added)}\n")
    cli("import", file)
    assert shared(bot) == ["ramipril", "zinc"]


def test_the_glance_has_what_was_taken_what_is_to_come_and_what_runs_low(ada, bo):
    for words in (ALL, "3 ramipril left"):
        ada.say(words)
    ada.wait("03-11 08:05")
    ada.say("done")
    shown = bo.say("how is Ada doing?").text
    for words in ("1 of 1 taken", "✅ 08:00 sertraline 50mg: taken 08:05", "• 20:00 ramipril", "3 left"):
        assert words in shown


def test_the_glance_comes_each_evening_until_it_is_stopped(ada, bo):
    ada.say("share all my medicines with Bo")
    bo.say("tell me how Ada is doing every evening at 9:30")
    assert not bo.wait("03-10 21:29")
    first, second = bo.wait("03-11 21:31")
    assert "Mar 10" in first.text
    assert "Mar 11" in second.text
    bo.press(second, "Stop sending")
    assert not bo.wait("03-12 23:00")


def test_another_carer_is_told_of_what_one_adds(bot, ada, bo):
    link(ada, cy := Person(bot, OWNER, "Cy"))
    ada.say("tell Cy if I miss any of my medicines")
    bo.say("remind Ada to take zinc 10mg every day at 9am")
    assert "zinc" in cy.last.text
    assert "Cy" not in bo.last.text
