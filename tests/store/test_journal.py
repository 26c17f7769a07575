"""The journal records what a row held before, however the session came by it."""

from reminderd.store import journal, people
from tests.harness import ADA


def test_an_expired_field_is_journalled_with_its_old_value(bot):
    bot.say("/help")
    with bot.database.writing() as session:
        journal.record(session, None, bot.clock.now)
        session.expire(user := people.ensure_user(session, ADA))  # As rolling back a savepoint does.
        user.always_nag = True
        (change,) = journal.changes(session, None)
    assert (change.before, change.after) == ({"always_nag": False}, {"always_nag": True})
