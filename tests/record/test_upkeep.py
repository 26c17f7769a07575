"""What pruning, erasing and exporting do with stocks, links and trips."""

import json
from datetime import timedelta

from sqlalchemy import text

from reminderd.store.tables import JournalEntry, Turn
from reminderd.transfer.export import export_all
from tests.harness import BO, on_both_databases


def prune(bot):
    bot.prune()


def execute(bot, statement):
    with bot.database.writing() as session:
        session.execute(text(statement))


def test_pruning_the_record_does_not_repeat_a_stock_warning(bot, ada):
    bot.restart(history_days=8, record_days=8)
    ada.say("ramipril every day at 9pm")
    ada.say("18 ramipril left")
    warnings = []
    for day in range(11, 25):
        for ring in ada.wait(f"03-{day} 12:00"):
            if "Done" in ring.buttons:
                ada.press(ring, "Done")
            warnings += [day] * ("Refilled" in ring.buttons)
        prune(bot)
    assert warnings == [21]


def test_a_damaged_stock_does_not_stop_the_pruning(bot, ada):
    ada.say("ibuprofen as needed")
    ada.say("20 ibuprofen left")
    execute(bot, "UPDATE stocks SET ledger = '{'")
    bot.clock.now += timedelta(days=91)
    prune(bot)
    assert bot.rows(Turn) == []


def test_a_damaged_reminder_that_is_shared_does_not_stop_the_export(bot, ada, bo):
    ada.say("insulin daily at 8pm, tell Bo if I miss it")
    ada.say("bins tomorrow at 7am")
    execute(bot, "UPDATE reminders SET origin = '{' WHERE text = 'insulin'")
    damaged = []
    with bot.database.reading() as session:
        exported = export_all(session, lambda _, key: damaged.append(key), fallbacks=False)
        lines = list(map(json.loads, exported))
    assert (damaged, [line["text"] for line in lines if "text" in line]) == ([1], ["bins"])


@on_both_databases
def test_forgetting_leaves_no_trace_of_a_trip_that_has_ended(bot, ada, bo):
    for person, city in ((ada, "Tokyo"), (bo, "Lisbon")):
        person.say(f"I'm in {city} from March 12 to March 14")
    ada.wait("03-16 12:00")
    ada.press(ada.say("/forget"), "Delete")
    journal = repr([(entry.before, entry.after) for entry in bot.rows(JournalEntry)])
    assert "Tokyo" not in journal and "Lisbon" in journal


def test_a_carer_who_is_forgotten_leaves_no_name_in_the_other_s_replies(bot, ada, bo):
    ada.say("insulin daily at 8pm, tell Bo if I miss it")
    bo.press(bo.say("/forget"), "Delete")
    assert not any("Bo" in (turn.reply or "") for turn in bot.rows(Turn) if turn.user_id != BO)
