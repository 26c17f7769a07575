"""A row that cannot be read is named and passed over, and the rest is exported."""

import pytest
from sqlalchemy import text

DAMAGE = {"stocks": "ledger = '{'", "trips": "wake_at = 'soon'", "shares": "watched = '{'"}


@pytest.mark.parametrize("table", DAMAGE)
def test_a_damaged_row_is_named_and_the_rest_is_exported(bot, cli, ada, bo, table):
    ada.say("insulin daily at 8pm, tell Bo if I miss it")
    ada.say("30 insulin left")
    ada.say("I'm in Tokyo from March 12 to March 14")
    whole = cli("export").out.splitlines()
    with bot.database.writing() as session:
        session.execute(text(f"UPDATE {table} SET {DAMAGE[table]}"))
    outcome = cli("export", exits=1)
    assert f"damaged {table}: 1." in outcome.err
    assert outcome.out.splitlines() == [line for line in whole if f'"type": "{table[:-1]}"' not in line]
    assert b"insulin" in ada.say("/export").file.content
