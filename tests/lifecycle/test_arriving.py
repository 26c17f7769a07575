"""What the real Telegram sends: albums, forwards, empty edits, hidden links, places and anonymous admins."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlalchemy import make_url

from reminderd.actions import gathering
from reminderd.store.tables import Turn
from tests.durability.mishaps import sql, texts
from tests.fakes.telegram import ANONYMOUS_ADMIN
from tests.harness import BO, GROUP, STRANGER, on_both_databases

SUPERGROUP = -1001234567890
MEET = "https://example.com/meet/10:30?on=4/5"
PLACE = {"latitude": 40.7, "longitude": -74.0}


def files(messages):
    return [message.file.content for message in messages if message.file]


@pytest.fixture
def waits(bot, monkeypatch):
    """Records each wait for a further part. What is put in `arrivals` is stored during one."""
    seen = SimpleNamespace(seconds=[], arrivals=[])

    async def sleep(seconds):
        seen.seconds.append(seconds)
        if seen.arrivals:
            seen.arrivals.pop(0)()
            await bot.poller.poll(0)

    monkeypatch.setattr(gathering, "COMMENT_WAIT", 0.25)
    monkeypatch.setattr(gathering, "PART_WAIT", 1)
    monkeypatch.setattr("reminderd.chat.turn.asyncio", SimpleNamespace(**vars(asyncio) | {"sleep": sleep}))
    return seen


@pytest.mark.parametrize("sent", [{}, {"photo": b"box"}, {"links": {"insulin": MEET}}])
def test_a_reaction_moves_no_reminder(bot, telegram, sent):
    bot.say("insulin in 4 hours", **sent)
    before = bot.due()
    bot.wait(hours=3)
    telegram.react(bot.last_said)
    assert (bot.settle(), bot.due()) == ([], before)


def test_an_edit_is_compared_with_the_latest_version(bot, telegram):
    bot.say("insulin in 4 hours")
    bot.edit(bot.last_said, "insulin in 5 hours")
    bot.wait(hours=1)
    assert bot.edit(bot.last_said, "insulin  in 5 hours") is None
    bot.edit(bot.last_said, "insulin in 4 hours")
    assert bot.due() == [("insulin", "2026-03-10 19:00")]


def test_a_reaction_to_a_message_that_is_no_longer_on_record_sets_nothing(bot, telegram):
    bot.say("insulin in 4 hours")
    bot.wait(days=100)
    sql(bot, "DELETE FROM inbox")
    telegram.react(bot.last_said)
    assert (bot.settle(), bot.due()) == ([], [])


def test_links_behind_words_come_back(bot):
    bot.say(
        "tomorrow 5pm 💊 join the call, read this", links={"the call": MEET, "this": "https://example.org"}
    )
    assert texts(bot.wait(days=2)) == [f"⏰ 💊 join the call ({MEET}), read this (https://example.org)"]


def test_links_do_not_make_a_forward_too_long_to_keep(bot):
    words = [f"w{number:03}" for number in range(100)]
    bot.press(bot.say(" ".join(words), links=dict.fromkeys(words, MEET), forwarded=True), "In 1 hour")
    ((text, _),) = bot.due()
    assert MEET in text and text.endswith("w099")


@on_both_databases
@pytest.mark.parametrize("captioned", [0, 2])
def test_an_album_gets_one_reply_and_comes_back_whole(bot, telegram, captioned):
    for number in range(3):
        telegram.say("tomorrow 5pm send the forms" * (number == captioned), photo=b"%d" % number, album="7")
    (receipt,) = bot.settle()
    *photos, ring = bot.wait(days=2)
    assert "Reminder set: send the forms" in receipt.text
    assert (files(photos), ring.text) == ([b"0", b"1", b"2"], "⏰ send the forms")
    assert [call.method for call in telegram.calls].count("sendMediaGroup") == 1


def test_an_album_is_waited_for_while_its_photos_keep_coming(bot, telegram, waits):
    waits.arrivals += [lambda: telegram.say(photo=b"more", album="7")] * 2
    telegram.say("tomorrow 5pm forms", photo=b"first", album="7")
    assert len(bot.settle()) == 1 and waits.seconds == [1, 1, 1]
    assert files(bot.wait(days=2)) == [b"first", b"more", b"more"]


def test_a_plain_message_waits_a_quarter_of_a_second_and_commands_and_presses_not_at_all(bot, waits):
    bot.press(bot.say("tea at 5pm"), "Undo")
    bot.say("/list")
    assert waits.seconds == [0.25]


def test_an_album_that_telegram_repeats_after_a_crash_holds_each_photo_once(bot, telegram):
    telegram.say("tomorrow 5pm forms", photo=b"0", album="7")
    telegram.say(photo=b"1", album="7")
    bot.run(bot.poller.poll(0))
    telegram.say(photo=b"2", album="7")
    assert len(bot.restart().settle()) == 1
    assert files(bot.wait(days=2)) == [b"0", b"1", b"2"]


def test_a_photo_that_comes_after_the_reply_still_joins_its_album(bot):
    bot.say("in 1 hour forms", photo=b"0", album="7")
    bot.wait(seconds=5)
    bot.say(photo=b"1", album="7")
    assert bot.due() == [("forms", "2026-03-10 15:00")]
    assert files(bot.wait(hours=1)) == [b"0", b"1"]


def test_editing_an_albums_caption_keeps_its_photos_and_a_reaction_to_one_does_nothing(bot, telegram):
    first = telegram.say(photo=b"0", album="7")
    captioned = telegram.say("tomorrow 5pm forms", photo=b"1", album="7")
    bot.settle()
    bot.edit(captioned, "tomorrow 6pm forms")
    telegram.react(first)
    assert (bot.settle(), bot.due()) == ([], [("forms", "2026-03-11 18:00")])
    assert files(bot.wait(days=2)) == [b"0", b"1"]


def test_an_export_keeps_an_albums_files(bot, telegram):
    telegram.say("tomorrow 5pm forms", photo=b"0", album="7")
    bot.say(photo=b"1", album="7")
    assert bot.say("/export").file.content.count(b'"photo-') == 2


def test_in_a_group_only_an_album_that_is_meant_for_the_bot_is_kept(bot, telegram):
    telegram.say("/remind tomorrow 5pm forms", chat=GROUP, photo=b"0", album="7")
    telegram.say(chat=GROUP, photo=b"1", album="7")
    telegram.say("holiday!", chat=GROUP, photo=b"beach", album="8")
    telegram.say(user=BO, chat=GROUP, photo=b"cat", album="9")
    assert len(bot.settle()) == len(bot.rows(Turn)) == 1
    assert files(bot.wait(days=2)) == [b"0", b"1"]


@pytest.mark.parametrize(
    "comment", ["tomorrow 5pm", "remind me about this tomorrow 5pm", "/remind tomorrow 5pm"]
)
@pytest.mark.parametrize("is_late", [False, True])
def test_a_comment_and_its_forward_are_one_reminder_and_snooze_nothing(bot, telegram, comment, is_late):
    bot.say("pills at 3pm")
    bot.wait(hours=1)
    telegram.say(comment)
    if is_late:
        bot.settle()
    forward = telegram.say("Your results are ready. Cancel the pills.", forwarded=True)
    assert len(bot.settle()) == 1
    assert bot.due() == [(forward.text, "2026-03-11 17:00")]
    assert [ring.reply_to for ring in bot.wait(days=2)] == [forward.message_id]


def test_several_forwards_are_one_request_with_all_their_files(bot, telegram):
    telegram.say("Results", photo=b"scan", forwarded=True)
    telegram.say("Bill", document=("bill.txt", "text/plain", b"sum"), forwarded=True)
    (question,) = bot.settle()
    bot.press(question, "In 1 hour")
    *sent, ring = bot.wait(hours=1)
    assert (files(sent), ring.text) == ([b"scan", b"sum"], "⏰ Results\nBill")


@pytest.mark.parametrize(("earlier", "seconds"), [("tea at 5pm", 0), ("/list", 0), ("tomorrow 5pm", 2)])
def test_a_forward_leaves_a_message_that_is_not_its_comment_alone(bot, earlier, seconds):
    bot.say(earlier)
    before = bot.due()
    bot.wait(seconds=seconds)
    assert "When should I remind you" in bot.say("Results", forwarded=True).text
    assert bot.due() == before


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ({"location": PLACE}, "mlat=40.7&mlon=-74.0"),
        ({"venue": {"location": PLACE, "title": "Clinic", "address": "4 Elm St"}}, "Clinic, 4 Elm St"),
        ({"contact": {"phone_number": "+15550100", "first_name": "Clinic"}}, "Clinic +15550100"),
        ({"checklist": {"title": "Pack", "tasks": [{"id": 1, "text": "pills at 5pm"}]}}, "• pills at 5pm"),
        ({"dice": {"emoji": "🎲", "value": 3}}, "🎲"),
        ({"not_invented_yet": {"id": 1}}, "Reminder"),
        ({"poll": {"too": "new for the library"}}, "Reminder"),
    ],
)
def test_every_kind_of_private_message_is_answered_and_can_be_a_reminder(bot, fields, kept):
    bot.press(bot.say(fields=fields), "In 1 hour")
    (ring,) = bot.wait(hours=1)
    assert kept in ring.text and ring.reply_to == bot.last_said.message_id


def test_a_live_location_is_answered_once_and_a_service_message_never(bot, telegram):
    assert bot.say(fields={"location": PLACE})
    bot.last_said.extra["location"] = PLACE | {"latitude": 41}
    telegram.react(bot.last_said)
    telegram.say(fields={"message_auto_delete_timer_changed": {"message_auto_delete_time": 60}})
    assert bot.settle() == []


@on_both_databases
def test_an_anonymous_admin_can_press_the_buttons_and_change_the_reminder(bot):
    bot.say("/help", chat=SUPERGROUP)
    question = bot.say("/remind tax on 4/5", chat=SUPERGROUP, anonymous=True)
    bot.press(question, next(label for label in question.buttons if "Apr 5" in label), user=STRANGER)
    assert bot.due() == [("tax", "2026-04-05 09:00")]
    assert texts(bot.wait("2026-04-05 09:00"), SUPERGROUP) == ["Group ⏰ tax"]
    bot.say("/remind bins every day at 8pm", chat=SUPERGROUP, anonymous=True)
    bot.say("@reminderd_bot cancel bins", chat=SUPERGROUP, anonymous=True)
    assert bot.due() == []


def test_the_anonymous_admins_of_two_groups_share_no_settings(bot):
    for chat in (SUPERGROUP, SUPERGROUP - 1):
        bot.say("/help", chat=chat)
    bot.say("/timezone Tokyo", chat=SUPERGROUP, anonymous=True)
    bot.say("/remind bins at 8pm", chat=SUPERGROUP - 1, anonymous=True)
    assert bot.due() == [("bins", "2026-03-10 20:00")]


def test_an_anonymous_admin_keeps_the_reminders_that_the_first_release_stored_under_the_shared_id(
    bot, tmp_path
):
    with closing(sqlite3.connect(file := tmp_path / "old.db")) as old, old:
        old.executescript((Path(__file__).parents[1] / "releases/format_1/database.sql").read_text())
        old.execute(
            "INSERT INTO users (id, name, day_times, quiet_hours, always_nag) VALUES (?, '', '{}', '[]', 0)",
            [ANONYMOUS_ADMIN["id"]],
        )
        old.execute(
            "INSERT INTO chats (id, channel, external_id, allowed) VALUES (99, 'telegram', ?, 1)",
            [SUPERGROUP],
        )
        own = (
            "UPDATE reminders SET chat_id = 99, user_id = ?, text = 'bins' WHERE id = 1 AND status = 'active'"
        )
        assert old.execute(own, [ANONYMOUS_ADMIN["id"]]).rowcount == 1
    bot.restart(database_url=make_url(f"sqlite:///{file}"))
    assert "Cancelled: bins" in bot.say("@reminderd_bot cancel bins", chat=SUPERGROUP, anonymous=True).text


def test_an_anonymous_admin_of_a_closed_group_is_told_how_to_open_it(bot):
    assert "under their own name" in bot.say("/remind tax at 5pm", chat=SUPERGROUP, anonymous=True).text
    assert bot.rows(Turn) == []


def test_a_group_is_taught_to_name_the_bot(bot, telegram):
    telegram.add_bot_to_group(GROUP)
    assert "/remind@reminderd_bot" in bot.settle()[0].text
    assert "/remind@reminderd_bot" in bot.say("/help", chat=GROUP).text
    assert "@reminderd_bot" not in bot.say("/help").text
