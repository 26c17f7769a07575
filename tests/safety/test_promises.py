"""A promise to tell a carer is true or is taken back, and what is private stays so."""

import pytest
from sqlalchemy import make_url, text

from reminderd.actions import accounts
from reminderd.store import erasing
from reminderd.store.tables import Row
from tests.durability.mishaps import attempts, texts, tick
from tests.fakes.telegram import Refusal
from tests.harness import ADA, BO, OWNER, on_both_databases

AWAY, BACK = "I cannot reach Bo", "I can reach Bo again"


def blocks(bot):
    bot.telegram.block(BO, notify=True)
    return lambda: bot.telegram.unblock(BO, notify=True)


def blocks_unannounced(bot):
    bot.telegram.block(BO)
    return lambda: bot.telegram.unblock(BO)


def is_revoked(bot):
    def allow():
        with bot.database.writing() as session:
            accounts.allow(session, BO, bot.clock.now)

    with bot.database.writing() as session:
        accounts.revoke(session, BO, bot.clock.now)
    return allow


def is_no_longer_listed(bot):
    listed = bot.settings.allowed_users
    bot.restart(allowed_users=(str(OWNER), str(ADA)))
    return lambda: bot.restart(allowed_users=listed)


def count(person, words):
    return sum(words in message.text for message in person.inbox)


@pytest.mark.parametrize("leaving", [blocks, blocks_unannounced, is_revoked, is_no_longer_listed])
def test_the_patient_is_told_once_and_receipts_are_true(bot, ada, bo, leaving):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    ada.say("statin every day at 9pm, tell Bo if I miss it")
    known, come_back = len(bo.inbox), leaving(bot)
    bot.settle()
    bot.wait("2026-03-13 12:00")
    assert count(ada, AWAY) == 1
    receipt = ada.say("move the insulin to 7pm every day").text + ada.say("/show 1").text
    ada.say("pause the statin")
    assert AWAY in receipt and "I will tell Bo" not in receipt and bo.inbox[known:] == []

    come_back()
    bot.wait(hours=7)
    assert count(ada, BACK) == 1 and "I will tell Bo" in ada.say("/show 1").text


@on_both_databases
@pytest.mark.parametrize("fault", [502, Refusal(400, "Bad Request: something new")])
def test_a_carer_whose_alerts_keep_failing_is_out_of_reach(bot, telegram, ada, bo, fault):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    telegram.fail("sendMessage", *[fault] * 99, chat=BO)
    bot.wait("2026-03-10 21:00")
    assert texts(tick(bot, 240)) == []
    assert [AWAY in text for text in texts(tick(bot, 600))] == [True]


def test_an_outage_of_all_telegram_blames_no_carer(bot, telegram, ada, bo):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    bot.wait("2026-03-10 20:59")
    telegram.fail("sendMessage", *[502] * 20)
    bot.engine.unread.are_fetched = False
    for _ in range(50):
        bot.engine.unread.note_poll(is_answered=False)
        tick(bot, 30)
    assert count(ada, AWAY) == 0 and count(bo, "not answered") == 1


def test_no_message_or_edit_invites_telegram_to_fetch_a_link(bot):
    bot.restart(http=("127.0.0.1", 8080)).say("/calendar")
    bot.say("read https://example.org/private in 1 minute")
    bot.press(bot.wait(minutes=1)[0], "Done")
    calls = attempts(bot) + attempts(bot, "editMessageText")
    assert [call.params["link_preview_options"] for call in calls] == [{"is_disabled": True}] * 4


@pytest.mark.parametrize("page", [1, 1_000])
def test_forgetting_leaves_neither_the_name_nor_the_medicine_in_a_carers_messages(
    bot, ada, bo, monkeypatch, page
):
    monkeypatch.setattr(erasing, "PAGE", page)
    monkeypatch.setattr(erasing, "TURNS", page)
    bo.say("remind Ada to take her apixaban every day at 9am")
    request = bot.last_said
    bo.say("move it to 10am")
    bo.press(bo.say("remind Ada to take her digoxin at 5pm"), "Undo")
    bo.say("/history Ada")
    bo.say("dentist on Friday at 10am")
    ada.press(reply := ada.say("/forget"), "Delete")
    assert "backups keep a copy for about a week" in ada.last.text + reply.text
    with bot.database.reading() as session:
        stored = str([session.execute(text(f"SELECT * FROM {name}")).all() for name in Row.metadata.tables])
    assert "dentist on Friday" in stored
    assert [word for word in ("Ada", "apixaban", "digoxin") if word in stored] == []
    bot.telegram.react(request)
    assert bot.settle() == []


def test_an_undo_button_from_an_earlier_database_undoes_nothing(bot, tmp_path):
    receipt = bot.say("dentist on Friday at 10am")
    bot.restart(database_url=make_url(f"sqlite:///{tmp_path}/new.db")).say("insulin every day at 8pm")
    assert "no longer on record" in bot.press(receipt, "Undo")
    assert bot.due() == [("insulin", "2026-03-10 20:00")]


def test_an_old_export_does_not_bring_back_a_link_that_ended_long_ago(bot, cli, ada, bo):
    ada.say("insulin every day at 8pm, tell Bo if I miss it")
    cli.use(str(bot.settings.database_url))
    cli("export", "all.jsonl")
    ada.press(ada.say("/care"), "End")
    bot.jump(days=200)
    bot.prune()
    cli("import", "all.jsonl")
    assert "not linked" in ada.say("/care").text
