"""Keeping within Telegram's sending limits. Times are monotonic seconds."""

from reminderd.core.timing import LEAD
from reminderd.store.tables import Chat

CHAT_GAP = 1.0
GROUP_GAP = 3.0  # 20 a minute.
# Sends are booked ahead, so that a slow commit does not lower the rate.
BOOKING_SECONDS = LEAD.total_seconds()


class Pacer:
    def __init__(self, rate: float) -> None:
        """A rate of 0 turns all pacing off."""
        self._rate = rate
        self._next_send = 0.0
        self._resting: dict[int, float] = {}

    def allowance(self, now: float, wanted: int) -> int:
        if not self._rate:
            return wanted
        unbooked = now + BOOKING_SECONDS - max(self._next_send, now)
        return min(wanted, int(unbooked * self._rate) + 1) if unbooked >= 0 else 0

    def resting_chats(self, now: float) -> set[int]:
        self._resting = {chat: until for chat, until in self._resting.items() if until > now}
        return set(self._resting)

    def book(self, chat: Chat, earliest: float) -> float:
        """Returns when the send may start."""
        if not self._rate:
            return earliest
        start = max(self._next_send, earliest)
        self._next_send = start + 1 / self._rate
        self._resting[chat.id] = start + (GROUP_GAP if chat.is_group else CHAT_GAP)
        return start

    def next_opening(self, since: float) -> float | None:
        """When a send that was not allowed at `since` may be."""
        openings = (self._next_send - BOOKING_SECONDS, *self._resting.values())
        return min((at for at in openings if at > since), default=None)
