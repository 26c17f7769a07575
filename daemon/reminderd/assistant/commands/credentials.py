"""/token and /calendar, which give a user the secrets for the HTTP routes."""

from reminderd.actions.accounts import WithdrawCredential
from reminderd.assistant.reply import Reply
from reminderd.core.actor import Actor
from reminderd.core.messages import SECRET_PLACE
from reminderd.store import people
from reminderd.store.tables import CredentialKind
from reminderd.text.language import Refusal


def token(actor: Actor) -> Reply:
    text = actor.translator.say(
        "Your token:\n{secret}\n\n"
        "With it, a script or a shortcut can write to me as you. It posts {body} to {address} "
        "with the header “{header}” and the token, and I answer here.\n\n"
        "Keep it secret. /token replaces it, and /token off ends it.",
        secret=SECRET_PLACE,
        body='{"text": "laundry in 1 hour"}',
        address=f"{_address(actor)}/say",
        header="Authorization: Bearer",
    )
    return _with_new_secret(text, CredentialKind.TOKEN)


def calendar(actor: Actor) -> Reply:
    text = actor.translator.say(
        "Subscribe to this address in your calendar app:\n{address}\n\n"
        "Anyone who has it can read your reminders. /calendar replaces it, and /calendar off ends it.",
        address=f"{_address(actor)}/calendar/{SECRET_PLACE}.ics",
    )
    return _with_new_secret(text, CredentialKind.FEED)


def end_token(actor: Actor) -> Reply:
    text = actor.translator.say("No token of yours works now.")
    return Reply(text, intents=[WithdrawCredential(CredentialKind.TOKEN)], is_page=True)


def end_calendar(actor: Actor) -> Reply:
    text = actor.translator.say("No calendar address of yours works now.")
    return Reply(text, intents=[WithdrawCredential(CredentialKind.FEED)], is_page=True)


def _with_new_secret(text: str, kind: CredentialKind) -> Reply:
    return Reply(text, intents=[WithdrawCredential(kind)], credential=kind, is_page=True)


def _address(actor: Actor) -> str:
    if actor.chat.is_group or actor.chat.channel != people.TELEGRAM:
        raise Refusal("That is a secret, so ask me for it in a private chat in Telegram.")
    if not (address := actor.settings.http_url):
        raise Refusal("That needs HTTP, which is off. Whoever runs this bot can set REMINDERD_HTTP.")
    return address
