"""Loopback stand-ins for Telegram and Claude, for use through the real client libraries."""
