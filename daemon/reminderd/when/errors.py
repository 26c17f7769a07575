"""Defines the one error that calendar code raises."""


class TimeError(ValueError):
    """A time, zone or rule cannot be used. The message names the cause and the fix."""
