"""A user's fallback, such as ntfy or e-mail, with the `apprise` extra."""

import asyncio

from reminderd.core.messages import Message, Rejected, RetryLater, Sent
from reminderd.store.tables import Chat


class AppriseChannel:
    async def send(self, chat: Chat, message: Message) -> Sent:
        await asyncio.to_thread(_notify, chat.url or "", message.text)
        return Sent()

    async def replace(self, chat: Chat, message_id: int, message: Message | None) -> None:
        raise Rejected("a notification cannot be changed")


def _notify(url: str, text: str) -> None:
    try:
        import apprise
    except ImportError:
        raise RetryLater("the apprise extra is not installed") from None
    services = apprise.Apprise()
    if not services.add(url):
        raise Rejected("Apprise cannot read the fallback's URL")
    if not services.notify(text, title="Reminder", body_format=apprise.NotifyFormat.TEXT):
        raise RetryLater("the fallback service did not take it")
