"""Keeping within Telegram's sending limits. Times are monotonic seconds."""

from reminderd.store.tables import Chat

CHAT_GAP = 1.0
GROUP_GAP = 3.0  # 20 a minute.
SPARE_SHARE = 0.5  # Of the rate, at most.
# Sends are booked ahead, so that a slow commit does not lower the rate.
BOOKING_SECONDS = 0.25


class Pacer:
    def __init__(self, rate: float) -> None:
        """Paces sends at `rate` a second. A rate of 0 turns all pacing off."""
        self._rate = rate
        self._next_send = 0.0
        self._next_spare = 0.0
        self._gap_ends: dict[int, float] = {}

    @property
    def is_on(self) -> bool:
        return bool(self._rate)

    def allowance(self, now: float, wanted: int) -> int:
        """Returns how many of the wanted sends may be booked now."""
        if not self._rate:
            return wanted
        unbooked = now + BOOKING_SECONDS - max(self._next_send, now)
        return min(wanted, int(unbooked * self._rate) + 1) if unbooked >= 0 else 0

    def chats_in_gap(self, now: float) -> set[int]:
        self._gap_ends = {chat: until for chat, until in self._gap_ends.items() if until > now}
        return set(self._gap_ends)

    def book(self, chat: Chat, now: float) -> float:
        """Books a send, and returns when it may start."""
        if not self._rate:
            return now
        start = max(self._next_send, now)
        self._next_send = start + 1 / self._rate
        self._gap_ends[chat.id] = start + (GROUP_GAP if chat.is_group else CHAT_GAP)
        return start

    def take_spare_slot(self, now: float) -> bool:
        """Books a call that can be left out, such as a draft, unless a message needs the slot."""
        if not self._rate:
            return True
        if max(self._next_spare, self._next_send - 1 / self._rate) > now:
            return False
        self._next_send = max(self._next_send, now) + 1 / self._rate
        self._next_spare = now + 1 / (self._rate * SPARE_SHARE)
        return True

    def next_opening(self, since: float) -> float | None:
        """Returns when a send that was not allowed at `since` may be."""
        openings = (self._next_send - BOOKING_SECONDS, *self._gap_ends.values())
        return min((at for at in openings if at > since), default=None)
