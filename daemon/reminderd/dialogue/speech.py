"""Speech to text on this machine, with the `voice` extra.

Each note is heard in a process of its own. That can be ended at once, gives the model's memory back, and
keeps a decoder that crashes on a bad file away from the deliveries.
"""

import asyncio
import logging
import subprocess
import sys
import wave
from asyncio.subprocess import PIPE
from contextlib import suppress
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from reminderd.core import limits
from reminderd.text.language import Refusal

log = logging.getLogger(__name__)

LISTENER = (sys.executable, "-P", "-m", __name__)
SECONDS = 180  # The first note waits for the model's download too.
SAMPLES_A_SECOND = 16_000
TOO_LONG, NOT_DOWNLOADED = 3, 4  # The listener's exit statuses.
OFFLINE = "--offline"  # Tells the listener not to download a model.

_one_at_a_time = asyncio.Lock()  # Each transcription already uses every core.


def is_installed() -> bool:
    return find_spec("faster_whisper") is not None


def check(seconds: float) -> None:
    if seconds > limits.VOICE_SECONDS:
        raise _too_long()
    if not is_installed():
        raise Refusal(
            "Voice notes need the voice extra. "
            "My owner can add it with `deploy/install.sh voice` or `make run EXTRAS=voice`."
        )


async def transcribe(model: str, audio: bytes) -> str:
    async with _one_at_a_time:
        listener = await asyncio.create_subprocess_exec(
            *LISTENER, model, stdin=PIPE, stdout=PIPE, stderr=PIPE
        )
        try:
            heard, errors = await asyncio.wait_for(listener.communicate(audio), SECONDS)
        except TimeoutError:
            heard, errors = b"", b"it took too long"
        finally:
            with suppress(ProcessLookupError):
                listener.kill()
            status = await listener.wait()
    if status == TOO_LONG:
        raise _too_long()
    if status:
        cause = errors.decode(errors="replace").strip()[-300:]
        log.error("transcription_failed REMINDERD_WHISPER_MODEL=%s status=%s cause=%r", model, status, cause)
        raise Refusal("I could not listen to that voice note.")
    if not heard:
        raise Refusal("I heard no words in that voice note.")
    return heard.decode()


def try_out(model: str) -> bool:
    """Listens to a second of silence, and raises a Refusal if that fails.

    It downloads nothing. False means that audio is decoded, but the model is not on this machine yet.
    """
    with wave.open(silence := BytesIO(), "wb") as file:
        file.setparams((1, 2, SAMPLES_A_SECOND, 0, "NONE", ""))
        file.writeframes(bytes(2 * SAMPLES_A_SECOND))
    try:
        ended = subprocess.run(
            [*LISTENER, model, OFFLINE], input=silence.getvalue(), capture_output=True, timeout=SECONDS
        )
    except subprocess.TimeoutExpired:
        cause = "it took too long"
    else:
        if ended.returncode in (0, NOT_DOWNLOADED):
            return ended.returncode == 0
        cause = (
            ended.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {ended.returncode}"
        )
    raise Refusal(
        "Voice notes fail ({cause}). Check REMINDERD_WHISPER_MODEL, or install the voice extra again.",
        cause=RuntimeError(cause[:300]),
    )


def _too_long() -> Refusal:
    return Refusal("I listen to voice notes of up to {n} seconds.", n=limits.VOICE_SECONDS)


def _listen(name: str, audio: bytes, may_download: bool) -> str:
    from faster_whisper import WhisperModel, decode_audio

    samples = decode_audio(BytesIO(audio), SAMPLES_A_SECOND)
    if len(samples) // SAMPLES_A_SECOND > limits.VOICE_SECONDS:  # The stated length is the sender's claim.
        sys.exit(TOO_LONG)
    try:  # Otherwise the model hub would be asked about every note.
        model = WhisperModel(name, compute_type="int8", local_files_only=True)
    except (OSError, RuntimeError):
        if Path(name).is_dir():
            raise
        if not may_download:
            sys.exit(NOT_DOWNLOADED)
        model = WhisperModel(name, compute_type="int8")
    segments, _ = model.transcribe(samples, vad_filter=True)
    return "".join(segment.text for segment in segments).strip()


if __name__ == "__main__":
    sys.stdout.buffer.write(_listen(sys.argv[1], sys.stdin.buffer.read(), OFFLINE not in sys.argv).encode())
