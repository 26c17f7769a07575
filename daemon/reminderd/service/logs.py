"""Logs on stderr, one line each, with no secret in them."""

import logging
import os
import sys
import textwrap
import traceback
from typing import Any, TextIO

from reminderd.settings import Settings

SYSLOG_LEVELS = {"DEBUG": 7, "INFO": 6, "WARNING": 4, "ERROR": 3, "CRITICAL": 2}


class Formatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings, self._to_journal = settings, _is_journal(sys.stderr)

    def format(self, record: logging.LogRecord) -> str:
        line = self._settings.redact(super().format(record))
        if self._to_journal:  # journald adds the time, and reads the level from this prefix.
            return textwrap.indent(line, f"<{SYSLOG_LEVELS.get(record.levelname, 6)}>")
        return f"{self.formatTime(record, '%Y-%m-%dT%H:%M:%S%z')} {record.levelname.lower()} {line}"

    def formatException(self, ei: Any) -> str:
        """Formats a traceback. The exception's text may quote a user, so only the debug level shows it."""
        if self._settings.log_level == "debug":
            return super().formatException(ei)
        kind, _, trace = ei
        return "".join([*traceback.format_tb(trace), kind.__name__])


def _is_journal(stream: TextIO) -> bool:
    """Whether a stream goes to journald.

    A desktop's terminals inherit the variable, so it must name this stream.
    """
    try:
        opened = os.fstat(stream.fileno())
    except OSError:
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{opened.st_dev}:{opened.st_ino}"


def start(settings: Settings, level: str) -> None:
    """Starts logging.

    Libraries stay at warnings: below that they log tokens, fallback URLs and users' messages.
    """
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(Formatter(settings))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("apprise").setLevel(logging.CRITICAL)
    logging.getLogger("reminderd").setLevel(level.upper())
