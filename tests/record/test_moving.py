from datetime import timedelta

import pytest

from reminderd.store import holes
from reminderd.store.tables import Link
from reminderd.text.language import Refusal
from reminderd.transfer.export import export_all
from reminderd.transfer.importer import FileImporter
from reminderd.transfer.reading import read_lines
from tests.fakes.telegram import FakeTelegram
from tests.harness import BO, Bot
from tests.record.people import Person, record


def export(bot):
    with bot.database.reading() as session:
        return [line.encode() for line in export_all(session, print, fallbacks=False)]


def load(bot, lines):
    with bot.database.writing() as session:
        importer = FileImporter(session, bot.settings, bot.clock.now)
        importer.store(session, [list(read_lines(lines))])
        importer.finish(session)
    return importer


def test_everything_carries_on_after_a_move(bot, ada, bo, claude, tmp_path):
    for words in (
        "insulin daily at 8pm, tell Bo if I miss it",
        "9 insulin left",
        "codeine at most every 6 hours",
    ):
        ada.say(words)
    ada.say("took 2 codeine at 1pm")
    ada.wait("03-10 22:00")
    with FakeTelegram(now=bot.clock) as telegram:
        moved = Bot(f"sqlite:///{tmp_path}/new.db", telegram, claude, bot.clock)
        load(moved, lines := export(bot))
        assert not sum(load(moved, lines).added.values())
        assert (export(moved), record(moved)) == (lines, record(bot))
        heard = [message.text.split()[1] for message in Person(moved, BO, "Bo").wait("03-11 22:00")]
        moved.close()
    assert heard == ["Time", "Ada"]  # The stock's first warning, and only the second dose's alert.


def test_a_limit_still_says_that_doses_may_be_missing_after_a_move(bot, ada, claude, tmp_path):
    question = "when can I take codeine again?"
    ada.say("codeine at most every 6 hours")
    whole = ada.say(question).text
    with bot.database.writing() as session:
        holes.add(session, bot.clock.now - timedelta(hours=2), bot.clock.now, is_restore=True)
    with FakeTelegram(now=bot.clock) as telegram:
        moved = Bot(f"sqlite:///{tmp_path}/new.db", telegram, claude, bot.clock)
        load(moved, export(bot))
        answer = moved.say(question).text
        moved.close()
    assert answer == ada.say(question).text != whole


def test_an_old_export_does_not_bring_back_a_link_that_has_ended(bot, ada, bo):
    lines = export(bot)
    ada.press(ada.say("/care"), "End")
    load(bot, lines)
    assert [bool(link.ended_at) for link in bot.rows(Link)] == [True]


@pytest.mark.parametrize(
    ("line", "field"),
    [
        (
            '"stock", "chat_id": 1, "user_id": 1, "name": "x", "ledger": [{"at": "soon", "quantity": 1}]',
            "ledger",
        ),
        ('"link", "person_id": 1, "carer_id": 1', "must differ"),
        ('"share", "person_id": 1, "carer_id": 2, "uid": "x", "alert_seconds": 0', "alert_seconds"),
    ],
)
def test_a_bad_line_is_refused_by_its_field(bot, line, field):
    with pytest.raises(Refusal, match=field):
        load(bot, [f'{{"type": {line}}}'.encode()])


def test_a_user_s_own_export_brings_back_their_stock_and_no_link(bot, ada, bo):
    for words in ("insulin daily at 8pm, tell Bo if I miss it", "30 insulin left"):
        ada.say(words)
    saved = ada.say("/export").file.content
    ada.press(ada.say("/forget"), "Delete")
    ada.press(ada.say("", document=("reminders.jsonl", "application/json", saved)), "Confirm")
    assert "insulin: 30 left" in ada.say("/stock").text and bot.rows(Link) == []
