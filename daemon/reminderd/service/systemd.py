"""Telling systemd how the service is doing. Outside systemd this does nothing."""

import os
import socket
from contextlib import suppress


def notify(*states: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
            channel.setblocking(False)
            channel.sendto("\n".join(states).encode(), f"\0{address[1:]}" if address[0] == "@" else address)


def watchdog_seconds(at_most: float) -> float:
    """Returns how often to tell systemd's watchdog that the service is alive."""
    return min(at_most, int(os.environ.get("WATCHDOG_USEC", 0)) / 3e6 or at_most)
