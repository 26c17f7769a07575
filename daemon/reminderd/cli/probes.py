"""Asking Telegram and Anthropic whether the settings work. A failure is a Refusal that names the fix."""

from typing import Any
from urllib.parse import urlsplit

from reminderd.settings import Settings
from reminderd.text.language import Refusal

PATIENCE_SECONDS = 10


def call_telegram(settings: Settings, method: str, **parameters: int) -> Any:
    import httpx

    url = f"{settings.telegram_api_url}/bot{settings.telegram_bot_token}/{method}"
    try:
        response = httpx.post(url, json=parameters, timeout=PATIENCE_SECONDS + parameters.get("timeout", 0))
        if response.status_code in (401, 404):
            raise Refusal("Telegram rejected TELEGRAM_BOT_TOKEN. Copy it again from @BotFather.")
        if response.status_code == 409:
            raise Refusal("Another program is reading this bot's messages. Stop it, then try again.")
        if response.is_success:
            return response.json()["result"]
        cause = f"HTTP {response.status_code}"
    except httpx.HTTPError as error:
        cause = settings.redact(str(error)) or type(error).__name__
    except (ValueError, LookupError, TypeError):
        cause = "the answer is not the Bot API's"
    raise Refusal(
        "Cannot reach Telegram at {host} ({cause}). Check the network and REMINDERD_TELEGRAM_API_URL.",
        host=urlsplit(url).hostname,
        cause=cause,
    )


def bot_name(settings: Settings) -> str:
    if not settings.telegram_bot_token:
        raise Refusal("TELEGRAM_BOT_TOKEN is not set. Get one from @BotFather, for `reminderd setup`.")
    return str(call_telegram(settings, "getMe")["username"])


def webhook_host(settings: Settings) -> str | None:
    """The rest of a webhook's address is often a secret."""
    return urlsplit(str(call_telegram(settings, "getWebhookInfo")["url"])).hostname


def check_claude(settings: Settings) -> None:
    """Looks the model up, which costs no tokens."""
    import anthropic

    key, url = settings.anthropic_api_key, settings.anthropic_base_url
    try:
        with anthropic.Anthropic(
            api_key=key, base_url=url, timeout=PATIENCE_SECONDS, max_retries=0
        ) as client:
            client.models.retrieve(settings.model)
    except (anthropic.AuthenticationError, anthropic.PermissionDeniedError):
        raise Refusal("Anthropic rejected ANTHROPIC_API_KEY. Make a new one in the Claude Console.") from None
    except anthropic.NotFoundError:
        raise Refusal(
            "Anthropic has no model {name}. Correct REMINDERD_MODEL.", name=settings.model
        ) from None
    except anthropic.APIError as error:
        raise Refusal(
            "Cannot reach Anthropic ({cause}). Check the network and ANTHROPIC_BASE_URL.",
            cause=settings.redact(error.message[:200]).rstrip("."),
        ) from None
