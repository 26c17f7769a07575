"""A carer's rights, clock and notices are the same through every door. Bo looks after Ada."""

import pytest

from reminderd.store.tables import Share
from tests.harness import ADA, BO, GROUP
from tests.transfer.calendars import calendar, event, load

SHARED = "insulin every day at 8pm, tell Bo if I miss it"
ONLY_ADA = "Only Ada, whose reminder it is, can do that."


@pytest.mark.parametrize(
    ("command", "notice"),
    [
        ("jobs done 1", "has now taken"),
        ("jobs skip 1 --until 2026-03-14", "Skipped"),
        ("jobs pause 1", "Paused: insulin"),
        ("jobs cancel 1", "Cancelled: insulin"),
        (f"users revoke {ADA}", "Paused: insulin"),
    ],
)
def test_a_carer_is_told_what_the_operator_does(cli, ada, bo, command, notice):
    ada.say(SHARED)
    bo.wait("03-10 21:00")
    cli(*command.split())
    assert [notice in message.text for message in bo.wait("03-10 21:01")] == [True]


def test_a_carer_is_told_of_a_dose_that_the_operator_skips(cli, ada, bo):
    ada.say(SHARED)
    cli("jobs", "skip", 1)
    assert ["Ada skipped" in message.text for message in bo.wait("03-10 22:00")] == [True]


@pytest.mark.parametrize(
    "messages",
    [
        ["/move 1 tomorrow 11am"],
        ["no, 11am"],
        ["move it to 11am"],
        ["move #1 to tomorrow 11am"],
        ["/move 1", "tomorrow 11am"],
    ],
)
def test_a_carer_s_new_time_is_on_the_person_s_clock(bot, ada, bo, messages):
    bo.say("/timezone Berlin")
    bo.say("remind Ada to stretch tomorrow at 9am")
    for words in messages:
        bo.say(words)
    assert bot.due() == [("stretch", "2026-03-11 11:00")]


def test_a_carer_s_snooze_and_pause_are_on_the_person_s_clock(bot, ada, bo):
    bo.say("/timezone Berlin")
    bo.say("remind Ada to stretch every day at 8pm")
    ada.wait("03-10 20:05")
    bo.say("/snooze 1.1 until 11pm")
    assert bot.due() == [("stretch", "2026-03-10 23:00")]
    ada.wait("03-11 09:00")
    bo.say("/pause 1 until Friday 9pm")
    assert ada.wait("03-14 19:00") == []


def test_a_carer_s_own_reminder_stays_on_their_clock(bot, ada, bo):
    bo.say("/timezone Berlin")
    bo.say("remind Ada to stretch tomorrow at 9am")
    bo.say("dentist tomorrow at 1pm")
    bo.say("no, 2pm")
    assert sorted(bot.due()) == [("dentist", "2026-03-11 09:00"), ("stretch", "2026-03-11 09:00")]


def test_an_edit_does_not_bring_back_a_withdrawn_share(bot, ada, bo):
    ada.say(SHARED)
    request = bot.last_said
    ada.say("stop sharing the insulin with Bo")
    bot.edit(request, SHARED.replace("8pm", "9pm"))
    assert bot.rows(Share) == [] and "has changed since" in ada.last.text


def test_undoing_an_edit_does_not_bring_back_a_withdrawn_share(bot, ada, bo):
    ada.say("injection at 8pm, tell Bo if I miss it")
    bot.edit(bot.last_said, "injection at 9pm, tell Bo if I miss it")
    receipt = ada.last
    ada.say("stop sharing the injection with Bo")
    ada.press(receipt, "Undo")
    assert bot.rows(Share) == [] and bot.due() == [("injection", "2026-03-10 20:00")]


def test_a_shared_series_can_be_edited_twice_and_an_edit_undone(bot, ada, bo):
    ada.say(SHARED)
    request = bot.last_said
    for clock in ("9pm", "10pm"):
        bot.wait(minutes=1)
        bot.edit(request, SHARED.replace("8pm", clock))
    assert bot.due() == [("insulin", "2026-03-10 22:00")]
    ada.press(ada.last, "Undo")
    assert bot.due() == [("insulin", "2026-03-10 21:00")] and len(bot.rows(Share)) == 1


def test_a_former_carer_cannot_put_back_a_reminder_that_they_removed(bot, ada, bo):
    bo.say("remind Ada to stretch at 8pm")
    bot.edit(bot.last_said, "remind me to call the nurse at 9pm")
    receipt = bo.last
    ada.press(ada.say("/care"), "End")
    assert "no longer shared" in bo.press(receipt, "Undo")
    assert ada.wait("03-11 12:00") == []


def test_a_carer_cannot_undo_setting_what_is_now_only_shared(bot, ada, bo):
    receipt = bo.say("remind Ada to stretch every day at 8pm")
    ada.say("stop sharing the stretch with Bo")
    ada.say("share the stretch with Bo")
    assert bo.press(receipt, "Undo") == ONLY_ADA
    assert bot.due() == [("stretch", "2026-03-10 20:00")]


def test_a_carer_cannot_resume_a_reminder_of_a_revoked_user(bot, cli, ada, bo):
    bo.say("remind Ada to stretch every day at 8pm")
    cli("users", "revoke", ADA)
    bot.settle()
    assert bo.say("/resume 1").text == ONLY_ADA
    assert ada.wait("03-12 12:00") == []


def test_a_carer_cannot_take_back_a_stretch_that_the_person_skipped(ada, bo):
    ada.say(SHARED)
    ada.say("/skip 1 until Saturday")
    assert bo.say("/unskip 1").text == ONLY_ADA
    assert ada.wait("03-13 12:00") == []


def test_a_member_takes_back_another_s_skipped_stretch_only_with_their_word(bot):
    bot.say("/remind bins every day at 8pm", ADA, GROUP)
    bot.say("/skip 1 until Saturday", ADA, GROUP)
    question = bot.say("/unskip 1", BO, GROUP)
    assert "only they can confirm" in question.text and bot.due() != [("bins", "2026-03-10 20:00")]
    bot.press(question, "Confirm", user=ADA)
    assert bot.due() == [("bins", "2026-03-10 20:00")]


def test_a_carer_is_told_when_an_import_cancels_a_shared_reminder(cli, ada, bo):
    load(cli, calendar(event("DTSTART:20260311T140000|RRULE:FREQ=DAILY")))
    ada.say("share the tea with Bo")
    load(cli, calendar("METHOD:CANCEL", event("SEQUENCE:1")), "--update")
    assert ["Cancelled: tea" in message.text for message in bo.wait("03-10 14:01")] == [True]


def test_a_carer_is_told_of_an_earlier_end_and_of_its_undo(ada, bo):
    ada.say(SHARED)
    heard = len(bo.inbox)
    receipt = ada.say("stop the insulin after Friday")
    assert "Mar 13" in bo.last.text
    ada.press(receipt, "Undo")
    assert len(bo.inbox) == heard + 2 and "Mar 13" not in bo.last.text


def test_a_carer_is_not_told_of_new_times_with_the_same_last_day(bot, ada, bo):
    ada.say("insulin every day at 8pm for 5 days, tell Bo if I miss it")
    ada.press(ada.wait("03-10 20:01")[0], "Done")
    heard = len(bo.inbox)
    ada.say("/move 1 every day at 9pm")
    assert bot.due() == [("insulin", "2026-03-11 21:00")] and len(bo.inbox) == heard


@pytest.mark.parametrize("words", ["/snooze 1.1 1h", "/snooze 1.1 until 11pm"])
def test_a_carer_cannot_put_off_a_dose_that_is_only_shared(bot, ada, bo, words):
    ada.say(SHARED)
    ada.wait("03-10 20:05")
    assert bo.say(words).text == ONLY_ADA
    assert bot.due() == [("insulin", "2026-03-11 20:00")]


def test_an_old_export_does_not_bring_back_a_withdrawn_share(bot, cli, ada, bo):
    ada.say(SHARED)
    exported = cli("export").out
    ada.say("stop sharing the insulin with Bo")
    cli("import", "-", stdin=exported)
    assert bot.rows(Share) == []


def test_an_import_that_was_cut_short_brings_its_shares_when_it_is_run_again(cli, ada, bo):
    ada.say(SHARED)
    exported = cli("export").out
    cli.use("new.db")
    cli("import", "-", stdin=exported[: exported.index('{"type": "link"')])
    assert "1 share" in cli("import", "-", stdin=exported).err


@pytest.mark.parametrize(
    "words", ["Ada has 90 insulin left", "refilled 28 insulin for Ada", "stop counting Ada's insulin"]
)
@pytest.mark.parametrize("is_set_by_carer", [False, True])
def test_a_carer_sees_a_stock_but_cannot_change_it(ada, bo, words, is_set_by_carer):
    bo.say("remind Ada to take insulin every day at 8pm") if is_set_by_carer else ada.say(SHARED)
    ada.say("30 insulin left")
    assert bo.say(words).text == ONLY_ADA
    assert "30 left" in bo.say("/stock Ada").text
