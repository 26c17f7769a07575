"""Speech to text on this machine, with the `voice` extra.

Each note is heard in a process of its own. That can be ended at once, gives the model's memory back, and
keeps a decoder that crashes on a bad file away from the deliveries.
"""

import asyncio
import logging
import sys
from asyncio.subprocess import PIPE
from contextlib import suppress
from importlib.util import find_spec
from io import BytesIO

from reminderd.core import limits
from reminderd.text.language import Refusal

log = logging.getLogger(__name__)

LISTENER = (sys.executable, "-P", "-m", __name__)
SECONDS = 180  # The first note waits for the model's download too.
SAMPLES_A_SECOND = 16_000
TOO_LONG = 3  # The listener's exit status.

_one_at_a_time = asyncio.Lock()  # Each transcription already uses every core.


def check(seconds: float) -> None:
    if seconds > limits.VOICE_SECONDS:
        raise _too_long()
    if find_spec("faster_whisper") is None:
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


def _too_long() -> Refusal:
    return Refusal("I listen to voice notes of up to {n} seconds.", n=limits.VOICE_SECONDS)


def _listen(name: str, audio: bytes) -> str:
    from faster_whisper import WhisperModel, decode_audio

    samples = decode_audio(BytesIO(audio), SAMPLES_A_SECOND)
    if len(samples) // SAMPLES_A_SECOND > limits.VOICE_SECONDS:  # The stated length is the sender's claim.
        sys.exit(TOO_LONG)
    try:  # Otherwise the model hub would be asked about every note.
        model = WhisperModel(name, compute_type="int8", local_files_only=True)
    except (OSError, RuntimeError):
        model = WhisperModel(name, compute_type="int8")
    segments, _ = model.transcribe(samples, vad_filter=True)
    return "".join(segment.text for segment in segments).strip()


if __name__ == "__main__":
    sys.stdout.buffer.write(_listen(sys.argv[1], sys.stdin.buffer.read()).encode())
