"""Photos, PDFs, calendars and voice notes. tests/voice has the real speech model."""

import base64
import sys

import pytest

from reminderd.core import limits
from reminderd.dialogue import speech
from tests.fakes.claude import Failure, call

JPEG, PNG, PDF = b"\xff\xd8 a card", b"\x89PNG a card", b"%PDF-1.7 a ticket"
DENTIST = call("set_reminder", content="Dentist, 4 Elm Street", timestamp="2026-03-19 11:15")
CALENDAR = b"""BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:one@example.org
SUMMARY:Dentist
DTSTART:20260319T151500Z
END:VEVENT
END:VCALENDAR
"""


def files_in(request):
    *files, _ = request["messages"][-1]["content"]
    return [(f["type"], f["source"]["media_type"], base64.b64decode(f["source"]["data"])) for f in files]


@pytest.mark.parametrize(
    ("attached", "seen"),
    [
        ({"photo": JPEG}, ("image", "image/jpeg", JPEG)),
        ({"document": ("card.png", "image/png", PNG)}, ("image", "image/png", PNG)),
        ({"document": ("misnamed.jpg", "image/jpeg", PNG)}, ("image", "image/png", PNG)),
        ({"document": ("ticket.pdf", "application/pdf", PDF)}, ("document", "application/pdf", PDF)),
    ],
)
def test_claude_reads_a_file_and_it_comes_back_with_the_reminder(bot, claude, use, attached, seen):
    reply = use(DENTIST, saying="", **attached)
    assert files_in(claude.requests[0]) == [seen]
    assert "Reminder set: Dentist, 4 Elm Street" in reply.text

    file, ring = bot.wait(days=10)
    assert (file.file.content, ring.text) == (seen[2], "⏰ Dentist, 4 Elm Street")


def test_a_file_is_sent_once_and_stays_with_the_request_through_a_question(bot, claude, use):
    claude.script("The card says 19 March at 11:15. When shall I remind you?")
    bot.say(photo=JPEG)
    use(DENTIST, saying="at that time")

    assert base64.b64encode(JPEG).decode() not in str(claude.requests[1])
    assert bot.wait(days=10)[0].file.content == JPEG


@pytest.mark.parametrize(
    ("document", "remark"),
    [
        (("big.jpg", "image/jpeg", JPEG.ljust(limits.IMAGE_BYTES + 1)), "the limit is 3.75 MB"),
        (("big.pdf", "application/pdf", PDF.ljust(limits.PDF_BYTES + 1)), "the limit is 5 MB"),
        (("page.pdf", "application/pdf", b"<html>"), "not a JPEG, PNG, GIF, WebP or PDF"),
    ],
    ids=["large image", "large PDF", "false name"],
)
def test_a_file_that_cannot_be_read_is_not_sent_but_can_be_the_reminder(bot, claude, use, document, remark):
    assert remark in use(DENTIST, document=document).text
    assert files_in(claude.requests[0]) == []
    assert bot.wait(days=10)[0].file.name == document[0]


def test_a_failed_download_is_admitted(telegram, use):
    telegram.fail("download", 502)
    assert use(DENTIST, photo=JPEG).text.startswith("I could not download that file")


@pytest.mark.parametrize("has_key", [True, False])
def test_a_photo_can_be_the_reminder_without_claude(bot, claude, has_key):
    if has_key:
        claude.script(Failure(400, message="Could not process image"))
    else:
        bot.restart(anthropic_api_key=None)
    bot.press(bot.say(photo=JPEG), "In 1 hour")
    assert bot.wait(hours=1)[0].file.content == JPEG


def test_a_calendar_is_imported_once_without_claude_and_can_be_undone(bot):
    reply = bot.say(document=("invite.ICS", "application/octet-stream", CALENDAR))
    bot.say(document=("invite.ics", "text/calendar", CALENDAR))
    assert bot.due() == [("Dentist", "2026-03-19 11:15")]

    bot.press(reply, "Undo")
    assert bot.due() == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [(CALENDAR[:-20], "calendar"), (CALENDAR.ljust(limits.CALENDAR_BYTES + 1), "the limit is 2 MB")],
    ids=["cut off", "large"],
)
def test_a_bad_calendar_is_refused(bot, content, cause):
    assert cause in bot.say(document=("invite.ics", "text/calendar", content)).text
    assert bot.rows() == []


@pytest.fixture
def listener(monkeypatch):
    """Puts a small program in the place of the one that runs Whisper."""

    def install(program):
        monkeypatch.setattr(speech, "find_spec", lambda name: True)
        monkeypatch.setattr(speech, "LISTENER", (sys.executable, "-c", f"import sys, time; {program}"))

    return install


def test_without_the_extra_the_bot_says_what_to_install_and_keeps_the_note(bot, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    reply = bot.say(voice=(b"OggS", 3))
    assert "deploy/install.sh voice" in reply.text

    bot.press(reply, "In 1 hour")
    assert bot.wait(hours=1)[0].file.kind == "voice"


def test_what_was_heard_is_quoted_and_only_its_text_goes_to_claude(bot, claude, use, listener):
    listener("sys.stdout.write(sys.stdin.read())")
    reply = use(DENTIST, saying="", voice=(b"The dentist, as on my card.", 3))

    assert reply.text.startswith("🎤 “The dentist, as on my card.”")
    assert claude.requests[0].last_user_text.endswith("The dentist, as on my card.")
    assert [ring.file for ring in bot.wait(days=10)] == [None]


@pytest.mark.parametrize(
    ("program", "seconds", "remark"),
    [
        ("print('tea at 5pm')", limits.VOICE_SECONDS + 1, "up to 120 seconds"),
        ("sys.exit('no such model')", 3, "could not listen"),
        ("time.sleep(60)", 3, "could not listen"),
        ("pass", 3, "heard no words"),
    ],
)
def test_a_voice_note_that_is_not_heard_says_why(bot, listener, monkeypatch, program, seconds, remark):
    listener(program)
    monkeypatch.setattr(speech, "SECONDS", 1 if "sleep" in program else 60)
    assert remark in bot.say(voice=(b"OggS", seconds)).text
    assert bot.rows() == []


def test_claude_sees_every_photo_of_an_album_in_one_request(bot, claude, telegram, use):
    telegram.say(photo=JPEG, album="7")
    use(DENTIST, photo=PNG, album="7")
    assert [content for *_, content in files_in(claude.requests[0])] == [JPEG, PNG]


def test_each_calendar_of_an_album_is_imported(bot, telegram):
    for calendar in (CALENDAR, CALENDAR.replace(b"one@", b"two@").replace(b"Dentist", b"Vet")):
        telegram.say(document=("invite.ics", "text/calendar", calendar), album="7")
    bot.settle()
    assert [text for text, _ in bot.due()] == ["Dentist", "Vet"]


def test_a_file_is_read_from_the_disk_of_a_local_bot_api_server(claude, telegram, use, tmp_path):
    telegram.local_folder = tmp_path
    use(DENTIST, photo=JPEG)
    assert files_in(claude.requests[0]) == [("image", "image/jpeg", JPEG)]


def test_too_many_files_are_not_read_but_all_come_back(bot, claude, telegram, use):
    for _ in range(limits.FILES_AT_ONCE):
        telegram.say(photo=JPEG, album="7")
    assert "the limit is 10 at once" in use(DENTIST, photo=JPEG, album="7").text
    assert files_in(claude.requests[0]) == []
    assert sum(message.file is not None for message in bot.wait(days=10)) == 11
