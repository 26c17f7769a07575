"""A synthesised Opus voice note, through a real Whisper model, to a stored reminder.

It needs espeak-ng and the `voice` extra. The model is REMINDERD_WHISPER_MODEL, or else `tiny`.
"""

import os
import shutil
import subprocess
from io import BytesIO

import pytest

from reminderd.core import limits
from reminderd.dialogue import speech
from reminderd.text.language import Refusal

av = pytest.importorskip("av", reason="The voice extra is not installed: run `make test-voice`")


@pytest.fixture
def bot(bot):
    return bot.restart(whisper_model=os.environ.get("REMINDERD_WHISPER_MODEL") or "tiny")


def voice_note(markup):
    """Ogg Opus and its length, as Telegram's apps send them."""
    assert shutil.which("espeak-ng"), "Install espeak-ng, which speaks the test's voice notes."
    spoken = subprocess.check_output(["espeak-ng", "-m", "-v", "en-us", "-s", "140", "--stdout", markup])
    note, seconds = BytesIO(), 0
    with av.open(BytesIO(spoken)) as source, av.open(note, "w", format="ogg") as target:
        stream = target.add_stream("libopus", rate=48_000, layout="mono")
        stream.bit_rate = 32_000
        for frame in source.decode(audio=0):
            seconds += frame.samples / frame.sample_rate
            target.mux(stream.encode(frame))
        target.mux(stream.encode(None))
    return note.getvalue(), round(seconds)


def test_a_voice_note_becomes_a_reminder_that_rings(bot):
    reply = bot.say(voice=voice_note("Remind me to call the doctor in twenty minutes."))

    assert reply.text.startswith("🎤 “Remind me to call the doctor in"), reply.text
    assert bot.due() == [("call the doctor", "2026-03-10 14:20")]
    assert [ring.text for ring in bot.wait(minutes=20)] == ["⏰ call the doctor"]


def test_a_spoken_clock_time_is_read_however_whisper_spells_it(bot):
    """Small models mishear a word or two of this voice, so the text is compared with the quote."""
    reply = bot.say(voice=voice_note("Remind me to water the plants tomorrow at seven thirty P M."))

    ((text, due),) = bot.due()
    assert due == "2026-03-11 19:30"
    assert reply.text.startswith(f"🎤 “Remind me to {text} tomorrow")


def test_silence_sets_nothing(bot):
    assert "heard no words" in bot.say(voice=voice_note('<break time="3s"/>')).text
    assert bot.rows() == []


def test_a_file_that_is_no_audio_is_answered(bot):
    assert "could not listen" in bot.say(voice=(b"OggS and then nonsense", 3)).text


def test_a_note_that_is_longer_than_it_claims_is_refused(bot):
    audio, seconds = voice_note("This goes on and on and on. " * 60)
    assert seconds > limits.VOICE_SECONDS
    assert "up to 120 seconds" in bot.say(voice=(audio, 3)).text


def test_a_folder_without_a_model_is_named_in_the_log(bot, tmp_path, caplog):
    assert "could not listen" in bot.restart(whisper_model=str(tmp_path)).say(voice=voice_note("Hello.")).text
    assert f"REMINDERD_WHISPER_MODEL={tmp_path}" in caplog.text


def test_doctors_check_tells_a_model_that_is_still_to_download_from_a_broken_one(tmp_path):
    assert speech.try_out("example/not-downloaded") is False
    with pytest.raises(Refusal, match=r"model\.bin"):
        speech.try_out(str(tmp_path))
