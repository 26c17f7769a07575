"""Defines errors that can be translated, and the one that calendar code raises."""


class Complaint(Exception):
    """Keeps its English sentence apart from its fields, to be translated when it is shown."""

    def __init__(self, reason: str, /, **fields: object) -> None:
        super().__init__(reason.format(**fields) if fields else reason)
        self.reason, self.fields = reason, fields


class TimeError(Complaint, ValueError):
    """A time, zone or rule cannot be used. The message names the cause and the fix."""
