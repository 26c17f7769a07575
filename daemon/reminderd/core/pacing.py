"""Keeping within Telegram's sending limits. Times are monotonic seconds."""

from reminderd.store.tables import Chat

CHAT_GAP = 1.0
GROUP_GAP = 3.0  # 20 a minute.


class Pacer:
    def __init__(self, rate: float) -> None:
        """A rate of 0 turns all pacing off."""
        self._rate = rate
        self._next_send = 0.0
        self._resting: dict[int, float] = {}

    def allowance(self, now: float, wanted: int) -> int:
        if not self._rate:
            return wanted
        # A tenth of a second's unused turns are kept, so that a slow commit does not lower the rate.
        self._next_send = max(self._next_send, now - 0.1)
        return min(wanted, int((now - self._next_send) * self._rate) + 1) if now >= self._next_send else 0

    def resting_chats(self, now: float) -> set[int]:
        self._resting = {chat: until for chat, until in self._resting.items() if until > now}
        return set(self._resting)

    def spend(self, chat: Chat, now: float) -> None:
        if self._rate:
            self._next_send += 1 / self._rate
            self._resting[chat.id] = now + (GROUP_GAP if chat.is_group else CHAT_GAP)

    def next_opening(self, since: float) -> float | None:
        """When a send that was not allowed at `since` may be."""
        return min((at for at in (self._next_send, *self._resting.values()) if at > since), default=None)
