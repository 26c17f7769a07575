"""Bo looks after Ada, whose insulin rings at 20:00."""

import json
from datetime import datetime

import pytest

from reminderd.core import limits
from reminderd.store.tables import Invitation, Link, Share, Stock, Turn, User
from tests.harness import ADA, BO, GROUP, NEW_YORK, OWNER, STRANGER, on_both_databases
from tests.record.people import Person, code_in, link, record


@pytest.fixture
def insulin(ada, bo):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    ada.say("secret diary every day at 7am")


def told(messages):
    return [f"{datetime.fromtimestamp(m.date, NEW_YORK):%R} {m.original.split(' “')[0]}" for m in messages]


@on_both_databases
def test_a_carer_is_told_once_and_again_when_it_is_answered(bot, ada, bo, insulin):
    bo.say("quiet hours 8pm to 7am")
    bo.say("hold everything until tomorrow")
    assert bo.wait("03-10 20:59") == []
    bot.restart()
    assert told(bo.wait("03-10 23:00")) == ["21:00 ⚠️ Ada has not answered"]
    assert bot.restart().settle() == []
    ada.press(ada.last, "Done")
    assert told([bo.last]) == ["23:00 ✅ Ada has now taken"]


def test_a_dose_answered_in_time_is_not_told_unless_that_is_undone(ada, bo, insulin):
    (ring,) = ada.wait("03-10 20:30")
    known = len(bo.inbox)
    ada.press(ring, "Done")
    ada.wait("03-10 22:00")
    assert bo.inbox[known:] == []
    ada.press(ring, "Undo")
    assert told(bo.inbox[known:]) == ["22:00 ⚠️ Ada has not answered"]


def test_a_skip_is_told_as_a_skip(ada, bo, insulin):
    ada.press(ada.wait("03-10 20:10")[0], "Skip")
    assert told([bo.last, *bo.wait("03-11 12:00")]) == ["20:10 ⏭ Ada skipped"]


@pytest.mark.parametrize(("snooze", "alert"), [("snooze 90 min", "22:30"), ("snooze 10 hours", "00:00")])
def test_a_snooze_puts_the_alert_off_but_not_for_ever(ada, bo, insulin, snooze, alert):
    ada.wait("03-10 20:00")
    ada.say(snooze)
    assert told(bo.wait("03-11 12:00")) == [f"{alert} ⚠️ Ada has not answered"]


def test_a_paused_or_moved_dose_raises_no_false_alarm(ada, bo, insulin):
    ada.say("move today's insulin to 11pm")
    assert told(bo.wait("03-11 12:00")) == ["00:00 ⚠️ Ada has not answered"]
    ada.say("pause the insulin until Saturday")
    assert "Paused" in bo.last.text and bo.wait("03-14 19:00") == []


def test_each_dose_that_cannot_be_delivered_is_told_at_its_time(telegram, bo, insulin):
    telegram.block(ADA)
    alerts = bo.wait("03-11 22:00")
    assert told(alerts) == ["20:00 ⚠️ Ada has not answered"] * 2
    assert all("could not be delivered" in alert.text for alert in alerts)


def test_the_carer_marks_it_from_the_alert_and_the_record_says_so(bot, ada, bo, insulin):
    (alert,) = bo.wait("03-10 21:00")
    ring = ada.last
    bo.press(alert, "Taken")
    assert record(bot) == ["10 20:00 done 10 21:00"] and bo.last is alert
    assert "(Bo)" in ring.text and "· Bo" in ada.say("/history").text


def test_the_carer_gets_the_stock_warning_of_a_shared_medicine_alone(ada, bo, insulin):
    ada.say("3 diary left")
    ada.say("3 insulin left")
    assert [("insulin" in m.text, list(m.buttons)) for m in bo.inbox if "refill" in m.text] == [(True, [])]


def test_a_reminder_set_by_a_carer_is_the_other_s_and_rings_on_their_clock(bot, ada, bo):
    bo.say("/timezone Berlin")
    bo.say("remind Ada to take her pills every day at 8pm")
    notice = ada.last
    bo.press(bo.say("move Ada's pills to 9pm"), "All")
    assert bot.due() == [("take her pills", "2026-03-10 21:00")] and "Moved" in ada.last.text
    assert [message.chat for message in bot.wait(days=1)] == [ADA]
    ada.press(notice, "Cancel")
    assert bot.due() == [] and "Cancelled" in bo.last.text


def test_a_carer_s_edit_does_not_double_a_dose(bot, ada, bo):
    bo.say("remind Ada to take her pills every day at 8pm")
    request = bot.last_said
    ada.press(ada.wait("03-10 20:10")[0], "Done")
    bot.edit(request, "remind Ada to take her pills every day at 9pm")
    assert bot.due() == [("take her pills", "2026-03-11 21:00")]


@pytest.mark.parametrize("words", ["cancel Ada's insulin", "/pause 1", "/rename 1 to x", "/nag 1"])
def test_a_carer_cannot_change_what_was_only_shared(bo, insulin, words):
    assert bo.say(words).text == "Only Ada, whose reminder it is, can do that."


def test_a_carer_sees_nothing_that_was_not_shared(bot, ada, bo, insulin, charts):
    ada.say("20 diary left")
    ada.wait("03-11 12:00")
    for words in (
        *("/show 2", "/done 2.2", "/mark 2.2 done", "/refill 2", "/history Ada", "/history Ada #2", "/care"),
        *(
            "/report Ada",
            "/stock Ada",
            "/export",
            "/list",
            "what does Ada have tomorrow?",
            "Ada took her diary",
        ),
        *("did Ada take anything today?", "cancel Ada's diary", "tell me if Ada misses her diary"),
    ):
        bo.say(words)
    shown = [message.file.content.decode() if message.file else message.original for message in bo.inbox]
    assert "secret" not in json.dumps([shown, charts]) and "20 left" not in str(shown)
    bo.say("/show 1", chat=GROUP)
    assert "insulin" not in bot.telegram.sent[-1].text


@pytest.mark.parametrize("ender", [ADA, BO])
def test_either_ends_the_link_at_once_and_the_other_is_told(bot, ada, bo, insulin, ender):
    (alert,) = bo.wait("03-10 21:00")
    one, other = (ada, bo) if ender == ADA else (bo, ada)
    one.press(ended := one.say("/care"), "End")
    assert "has ended" in other.last.text
    assert "no reminder #1" in bo.press(alert, "Taken")
    assert bo.wait("03-12 12:00") == []
    assert "has ended" in one.press(ended, "Undo")
    link(ada, bo)
    assert "no reminder #1" in bo.say("/show 1").text


def test_ending_a_link_by_a_slip_can_be_undone(ada, bo, insulin):
    ada.wait("03-10 20:30")
    ada.press(ended := ada.say("/care"), "End")
    ada.press(ended, "Undo")
    assert told(bo.wait("03-10 22:00")) == ["21:00 ⚠️ Ada has not answered"]


def test_a_former_carer_cannot_undo_or_edit_what_they_set(bot, ada, bo):
    receipt = bo.say("remind Ada to stretch at 8pm")
    request = bot.last_said
    ada.press(ada.say("/care"), "End")
    assert "no longer shared" in bo.press(receipt, "Undo")
    bot.edit(request, "remind Ada to stretch at 9pm")
    assert bot.due() == [("stretch", "2026-03-10 20:00")]


@pytest.mark.parametrize(
    "words",
    ["remind @bo to stretch at 8pm", "remind Bo to stretch at 8pm", "pills at 8pm, tell Bo if I miss them"],
)
def test_without_a_link_nobody_is_messaged_and_the_reply_says_how_to_make_one(bot, ada, words):
    bot.say("/start", BO, name="Bo")
    assert "/care" in ada.say(words).text
    assert {message.chat for message in bot.wait(days=1)} == {ADA}


def test_a_link_works_once_for_a_week_and_shares_nothing_until_it_is_accepted(bot, ada):
    bo, owner = Person(bot, BO, "Bo"), Person(bot, OWNER, "Olu")
    first, second = code_in(ada.say("/care offer")), code_in(ada.say("/care ask"))
    assert "your own link" in ada.say(f"/start {first}").text
    assert "has expired or is wrong" in owner.say("/care accept 1").text
    question = bo.say(f"/start {first}")
    assert "Ada offers to be your carer" in question.text and "sees only" in question.text
    assert "has been used" in owner.say(f"/start {first}").text
    bo.press(question, "Decline")
    assert "has been used" in bo.say("/care accept 1").text
    bot.jump(days=7)
    assert "has expired" in bo.say(f"/start {second}").text
    assert bot.rows(Link) == [] and not any(first in row.digest for row in bot.rows(Invitation))


def test_only_the_owner_s_links_let_a_stranger_in(bot, ada):
    owner, sam = Person(bot, OWNER, "Olu"), Person(bot, STRANGER, "Sam")
    assert "Only the bot's owner" in ada.say("/invite").text
    sam.say(f"/start {code_in(ada.say('/care ask'))}")
    assert STRANGER not in [user.id for user in bot.rows(User)]
    link(owner, sam)
    assert "Undo" in sam.say("stretch at 5pm").buttons


@pytest.mark.parametrize("user", [BO, STRANGER])
def test_tries_at_a_code_are_limited(bot, user):
    code = code_in(bot.say("/care ask", OWNER))
    for number in range(limits.CODE_TRIES):
        bot.telegram.say(f"/start {number:032}", user)
    bot.say(f"/start {code}", user)
    assert bot.rows(Invitation)[0].opened_by is None
    bot.jump(hours=1)
    assert "Accept" in bot.say(f"/start {code}", user).buttons


@on_both_databases
def test_forgetting_ends_the_link_and_leaves_nothing_with_the_carer(bot, ada, bo, insulin):
    ada.say("30 insulin left")
    bo.say("when will Ada's insulin run out?")
    ada.press(ada.say("/forget"), "Delete")
    assert "has ended" in bo.last.text
    assert [bot.rows(table) for table in (Link, Share, Stock, Invitation)] == [[]] * 4
    assert not any("insulin" in (turn.reply or "") for turn in bot.rows(Turn))


def test_what_a_carer_says_of_a_medicine_that_is_not_shared_sets_no_reminder(bot, bo):
    assert bo.say("Ada skipped warfarin at 5pm").text == "Nothing like that is shared with you."
    assert bot.rows() == []


@pytest.mark.parametrize("medicine", ["donepezil", "doxycycline", "do the eye drops"])
def test_a_carer_can_be_named_whatever_the_request_begins_with(bot, ada, bo, medicine):
    ada.say(f"{medicine} every day at 8pm, tell Bo if I miss it")
    assert bot.due() == [(medicine, "2026-03-10 20:00")] and len(bot.rows(Share)) == 1


@pytest.mark.parametrize("refusal", ["don't tell", "but do not tell", "never alert"])
def test_nothing_is_shared_with_someone_who_is_not_to_be_told(bot, ada, bo, refusal):
    ada.say(f"insulin every day at 8pm, {refusal} Bo if I miss it")
    assert bot.rows(Share) == []


def test_a_carer_named_on_the_next_line_gets_that_request_and_no_earlier_one(bot, ada, bo):
    ada.say("secret diary every day at 7am")
    ada.say("insulin every day at 8pm\ntell Bo if I miss it")
    assert [share.reminder_id for share in bot.rows(Share)] == [2]


def test_my_carers_means_all_of_them(bot, ada, bo):
    link(ada, Person(bot, OWNER, "Olga"))
    ada.say("insulin every day at 8pm, tell my carers if I miss it")
    assert len(bot.rows(Share)) == 2


@pytest.mark.parametrize("is_typed", [True, False])
def test_a_carer_is_asked_for_a_missing_time_and_it_is_on_the_person_s_clock(bot, ada, bo, is_typed):
    bo.say("/timezone Berlin")
    question = bo.say("remind Ada to stretch, tell me if she misses it")
    assert question.text == "When should I remind Ada?" and "Add to the to-do list" not in question.buttons
    bo.say("tomorrow at 9am") if is_typed else bo.press(question, "Tomorrow morning")
    assert bot.due() == [("stretch", "2026-03-11 09:00")]
    assert told(bo.wait("03-11 11:00")) == ["10:00 ⚠️ Ada has not answered"]


def test_a_time_that_is_given_after_the_link_has_ended_sets_nothing(bot, ada, bo):
    bo.say("remind Ada to stretch")
    ada.press(ada.say("/care"), "End")
    assert "no such link" in bo.say("tomorrow at 9am").text and bot.due() == []


def test_a_request_is_still_shared_when_its_time_comes_later(bot, ada, bo):
    ada.say("remind me to take insulin, tell Bo if I miss it by 30 minutes")
    ada.say("every day at 8pm")
    assert told(bo.wait("03-10 22:00")) == ["20:30 ⚠️ Ada has not answered"]


def test_a_line_for_the_person_that_has_no_time_does_not_join_the_line_before(bot, ada, bo):
    reply = bo.say("remind Ada to stretch at 8pm\nremind Ada to call the nurse")
    assert "• remind Ada to call the nurse" in reply.text and bot.due() == [("stretch", "2026-03-10 20:00")]
