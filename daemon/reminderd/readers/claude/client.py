"""One streamed call to the Messages API."""

import json
import re
from typing import Any

import anthropic
import httpx2

from reminderd.core.messages import ShowProgress, Step
from reminderd.readers.claude.access import AccountProblem, BadRequest, Outage, Response, Unavailable
from reminderd.settings import Settings
from reminderd.store.shapes import Json

MAX_TOKENS = 8_000  # Thinking counts too.


class Client:
    def __init__(self, settings: Settings, silence_seconds: float) -> None:
        self._settings = settings
        self._sdk = anthropic.AsyncAnthropic(
            api_key=settings.anthropic_api_key,
            base_url=settings.anthropic_base_url,
            default_headers=workspace_header(settings),
            timeout=silence_seconds,
            max_retries=1,
            http_client=anthropic.DefaultAsyncHttpxClient(event_hooks={"response": [_forbid_a_long_wait]}),
        )

    async def close(self) -> None:
        await self._sdk.close()

    async def stream(self, request: Json, response: Response, show: ShowProgress) -> None:
        """Fills in `response` as it arrives, so that a failed call's tokens are counted too."""
        steps: dict[int, Step] = {}
        try:
            events = await self._sdk.messages.create(
                model=self._settings.model, max_tokens=MAX_TOKENS, stream=True, **request
            )
            async with events:
                async for event in events:
                    _absorb(event.to_dict(mode="json", warnings=False), response, steps)
                    show(list(steps.values()))
        except anthropic.APIStatusError as error:
            raise self._explain(error) from None
        except (anthropic.APIError, httpx2.HTTPError, ValueError, LookupError) as error:
            raise Outage(type(error).__name__) from None
        if response.stop_reason is None:
            raise Outage("the stream ended early")
        for index, step in steps.items():
            if step.tool and step.text:
                _read_input(response.content[index], step.text, response)

    def _explain(self, error: anthropic.APIStatusError) -> Unavailable:
        status, detail = error.status_code, reason_of(error, self._settings)
        if status in (401, 403):
            return AccountProblem(f"Anthropic rejected the key ({status}): check ANTHROPIC_API_KEY.")
        if status == 404:
            return AccountProblem("Anthropic knows no such model: check REMINDERD_MODEL.")
        about_money = any(word in detail.lower() for word in ("credit balance", "spend limit", "usage limit"))
        if status == 402 or about_money or "spend_limit" in (error.error_code or ""):
            return AccountProblem(f"Anthropic refused for a billing reason ({status}): check the account.")
        if status == 400:
            return BadRequest(detail)
        return (Unavailable if status == 413 else Outage)(f"{status}: {detail}")


def workspace_header(settings: Settings) -> dict[str, str]:
    workspace = settings.anthropic_workspace_id
    return {"anthropic-workspace-id": workspace} if workspace else {}


def reason_of(error: anthropic.APIError, settings: Settings) -> str:
    """Returns the server's own words, without the id that differs for each request."""
    match error.body:
        case {"error": {"message": str(reason)}}:
            return settings.redact(reason)[:300]
    return settings.redact(error.message)[:300]


async def _forbid_a_long_wait(response: httpx2.Response) -> None:
    """Stops the SDK from retrying when the wait would be long.

    The SDK would wait as long as it is told to, and try a spent limit again. The grammar is quicker.
    """
    wait = response.headers.get("retry-after", "" if response.status_code == 429 else "0")
    if not re.fullmatch(r"[0-3](\.\d+)?", wait):
        response.headers["x-should-retry"] = "false"


def _absorb(event: Any, response: Response, steps: dict[int, Step]) -> None:
    """Adds a streamed event to the response.

    The SDK's own accumulator would repair cut-off JSON silently, or raise on invalid JSON.
    """
    match event:
        case {"type": "message_start", "message": {"usage": usage}}:
            _count(usage, response)
        case {"type": "content_block_start", "index": index, "content_block": block}:
            response.content.append(block)
            if block["type"] == "text" and index - 1 in steps and not steps[index - 1].tool:
                steps[index] = steps.pop(index - 1)  # A citation cuts a sentence into several blocks.
            elif block["type"] in ("text", "tool_use", "server_tool_use"):
                steps[index] = Step(block.get("name"), block.get("text", ""))
        case {"type": "content_block_delta", "index": index, "delta": delta}:
            block = response.content[index]
            for name in delta.keys() & {"text", "thinking", "signature"}:
                block[name] = block.get(name, "") + delta[name]
            if "citation" in delta:
                block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
            if index in steps:
                steps[index].text += delta.get("text", "") + delta.get("partial_json", "")
        case {"type": "message_delta", "delta": delta}:
            response.stop_reason = delta.get("stop_reason")
            _count(event.get("usage") or {}, response)


def _count(usage: Json, response: Response) -> None:
    """Counts the tokens used. Each report is a running total."""
    counts = {
        "calls": 1,
        "input_tokens": (usage.get("input_tokens") or 0) + (usage.get("cache_creation_input_tokens") or 0),
        "cached_tokens": usage.get("cache_read_input_tokens") or 0,
        "output_tokens": usage.get("output_tokens") or 0,
        "searches": (usage.get("server_tool_use") or {}).get("web_search_requests") or 0,
    }
    response.usage = {name: max(count, response.usage.get(name, 0)) for name, count in counts.items()}


def _read_input(block: Json, text: str, response: Response) -> None:
    try:
        arguments = json.loads(text)
        # Python reads NaN and half a surrogate pair, but neither could be sent back or stored.
        json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        arguments = None
    if isinstance(arguments, dict):
        block["input"] = arguments
    else:
        response.unreadable.add(block["id"])
