"""Speech to text on this machine, with the `voice` extra."""

import logging
import threading
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from typing import Any

from reminderd.core.language import Refusal

log = logging.getLogger(__name__)

_one_at_a_time = threading.Lock()  # Each transcription already uses every core.


def require_extra() -> None:
    if find_spec("faster_whisper") is None:
        raise Refusal("To understand voice notes I need an extra: pip install 'reminderd[voice]'")


def transcribe(model: str, audio: bytes) -> str:
    """Blocks, so call it from a thread."""
    try:
        with _one_at_a_time:
            segments, _ = _load(model).transcribe(BytesIO(audio), vad_filter=True)
            heard = "".join(segment.text for segment in segments).strip()
    except Exception as error:
        log.error("transcription_failed REMINDERD_WHISPER_MODEL=%s cause=%r", model, str(error))
        raise Refusal("I could not listen to that voice note.") from None
    if not heard:
        raise Refusal("I heard no words in that voice note.")
    return heard


@cache
def _load(model: str) -> Any:
    from faster_whisper import WhisperModel

    return WhisperModel(model, compute_type="int8")
