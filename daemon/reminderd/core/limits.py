"""The stated limits. Each is set well above real use."""

from datetime import timedelta

MESSAGE_LENGTH = 4_096
TEXT_LENGTH = 3_000
REMINDERS_PER_USER = 2_000
MESSAGES_A_MINUTE = 60
YEARS_AHEAD = 50
FURTHEST = timedelta(days=366 * (YEARS_AHEAD + 1))
TRIPS = 20
WARNINGS = 5
WARNING_LEAD = timedelta(days=366)
NAGS = 6
NAG_INTERVALS = (timedelta(minutes=1), timedelta(days=7))
LONGEST_GAP = timedelta(days=31)  # Between doses taken as needed.
OTHER_NAMES = 10  # Of one medicine.
STOCKS_PER_CHAT = 50
LARGEST_STOCK = 100_000
LEDGER_ENTRIES = 500
LINKS = 10
OPEN_INVITATIONS = 20
CODE_TRIES = 10  # In an hour.
LONGEST_ALERT_DELAY = timedelta(days=7)
DOSES_AT_ONCE = 20_000  # In one history or report.
NOTE_LENGTH = 10_000
NOTES_PER_CHAT = 50
IMAGE_BYTES = 3_750_000  # Claude takes 5 MB once it is in base64.
PDF_BYTES = 5_000_000
FILES_AT_ONCE = 10  # That Claude reads, or that are imported.
ALL_FILES_BYTES = 20_000_000
CALENDAR_BYTES = 2_000_000  # Also of a spreadsheet or a zip file.
EXPORT_BYTES = 5_000_000
UNPACKED_BYTES = 5_000_000
UNPACKED_BYTES_FOR_OPERATOR = 100_000_000
IMPORTED_ROWS = 5_000  # Of a spreadsheet, or of an export that is sent to the bot.
VOICE_BYTES = 2_000_000
VOICE_SECONDS = 120


def length(text: str) -> int:
    """Returns a text's length in UTF-16 units, as Telegram counts."""
    return len(text.encode("utf-16-le", "replace")) // 2
