"""Asking Telegram and Anthropic whether the settings work. A failure is a Refusal that names the fix."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

from reminderd.settings import Settings
from reminderd.text.language import Refusal

TIMEOUT_SECONDS = 10


def call_telegram(settings: Settings, method: str, **parameters: int) -> Any:
    """Calls the Bot API once, with the daemon's own client."""
    from telegram import error

    from reminderd.channels.telegram.bot import connect

    async def call() -> Any:
        async with connect(settings) as bot:
            seconds = TIMEOUT_SECONDS + parameters.get("timeout", 0)
            return await bot.do_api_request(method, parameters, read_timeout=seconds)

    try:
        return asyncio.run(call())
    except error.InvalidToken:
        raise Refusal("Telegram rejected TELEGRAM_BOT_TOKEN. Copy it again from @BotFather.") from None
    except error.Conflict:
        raise Refusal("Another program is reading this bot's messages. Stop it, then try again.") from None
    except error.TelegramError as failure:
        raise _unreachable(settings, failure.message) from None


def _unreachable(settings: Settings, cause: str) -> Refusal:
    return Refusal(
        "Cannot reach Telegram at {host} ({cause}). "
        "Check the network, REMINDERD_TELEGRAM_PROXY and REMINDERD_TELEGRAM_API_URL.",
        host=urlsplit(settings.telegram_api_url).hostname,
        cause=settings.redact(cause)[:300],
    )


def _ask_for(settings: Settings, method: str, field: str) -> str:
    answer = call_telegram(settings, method)
    if not isinstance(answer, dict) or field not in answer:
        raise _unreachable(settings, "the answer is not the Bot API's")
    return str(answer[field])


def bot_name(settings: Settings) -> str:
    if not settings.telegram_bot_token:
        raise Refusal("TELEGRAM_BOT_TOKEN is not set. Get one from @BotFather, for `reminderd setup`.")
    return _ask_for(settings, "getMe", "username")


def webhook_host(settings: Settings) -> str | None:
    """Returns only the host of the bot's webhook, since the rest of its address is often a secret."""
    return urlsplit(_ask_for(settings, "getWebhookInfo", "url")).hostname


def check_claude(settings: Settings) -> None:
    """Checks the key and model by counting the real prompt and tools, which is free.

    The count takes no search tool.
    """
    import anthropic

    from reminderd.readers.claude import interpreter, toolbox
    from reminderd.readers.claude.client import reason_of, workspace_header

    greeting: Any = {"model": settings.model, "messages": [{"role": "user", "content": "Hello"}]}
    tools: Any = toolbox.definitions(settings.web_search)
    try:
        with anthropic.Anthropic(
            api_key=settings.anthropic_api_key,
            base_url=settings.anthropic_base_url,
            default_headers=workspace_header(settings),
            timeout=settings.model_timeout,
            max_retries=0,
        ) as client:
            try:
                client.messages.count_tokens(**greeting, system=interpreter.PROMPT, tools=tools)
            except anthropic.APIStatusError as error:
                if not (settings.anthropic_base_url and error.status_code in (404, 405, 501)):
                    raise
                client.messages.create(**greeting, max_tokens=1)  # Another server may lack the count.
    except (anthropic.AuthenticationError, anthropic.PermissionDeniedError):
        raise Refusal("Anthropic rejected ANTHROPIC_API_KEY. Make a new one in the Claude Console.") from None
    except anthropic.NotFoundError:
        raise Refusal(
            "Anthropic has no model {name}. Correct REMINDERD_MODEL, or any ANTHROPIC_BASE_URL.",
            name=settings.model,
        ) from None
    except anthropic.BadRequestError as error:
        raise Refusal(
            "Anthropic refused the request ({cause}). Check the account and ANTHROPIC_WORKSPACE_ID.",
            cause=reason_of(error, settings).rstrip("."),
        ) from None
    except anthropic.APIError as error:
        raise Refusal(
            "Cannot reach Anthropic ({cause}). Check the network and ANTHROPIC_BASE_URL.",
            cause=reason_of(error, settings).rstrip("."),
        ) from None
