"""A loopback Messages API that sends scripted replies in the real event and block shapes."""

import json
import uuid
from collections import deque
from dataclasses import dataclass

from tests.fakes import claude_rules as rules
from tests.fakes.loopback import Loopback, Refusal

KEY = "sk-ant-fake-key-for-tests"
STALL = object()  # The stream starts, then hangs.
PIECE = 7  # Characters in a delta: few enough to split every word and JSON token somewhere.
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass(frozen=True)
class Failure:
    """An HTTP error or, among a Reply's blocks, an error event in the middle of the stream."""

    status: int = 529
    type: str | None = None
    message: str = "Scripted failure"
    retry_after: float | None = None
    code: str | None = None

    @property
    def body(self):
        kind = self.type or ERROR_TYPES.get(self.status, "api_error")
        details = {"details": {"error_code": self.code}} if self.code else {}
        return {"type": "error", "error": {"type": kind, "message": self.message} | details}


class Reply:
    """One response. A block may be a string, a Failure or STALL; `usage` overrides token counts."""

    def __init__(self, *blocks, stop=None, delay=0, usage=None, thinking=True):
        nested = (block if isinstance(block, list) else [block] for block in blocks)
        flat = [text(block) if isinstance(block, str) else block for group in nested for block in group]
        self.blocks = [block for block in flat if isinstance(block, dict)]
        self.ending = next((block for block in flat if not isinstance(block, dict)), None)
        self.stop = stop or ("tool_use" if self.count("tool_use") else "end_turn")
        self.delay, self.usage, self.thinking = delay, usage or {}, thinking

    def count(self, kind):
        return sum(block["type"] == kind for block in self.blocks)


def text(words, cites=()):
    """A text block that cites (url, title) pairs."""
    common = {"type": "web_search_result_location", "cited_text": words[:150], "encrypted_index": "Eo8B"}
    citations = [common | {"url": url, "title": title} for url, title in cites]
    return {"type": "text", "text": words} | ({"citations": citations} if cites else {})


def call(name, /, **arguments):
    return raw_call(name, json.dumps(arguments, ensure_ascii=False))


def raw_call(name, partial_json):
    """A tool call whose input streams exactly as given, valid or not."""
    return {"type": "tool_use", "name": name, "input": partial_json, "caller": {"type": "direct"}}


def search(query, results=()):
    """A web search that finds (url, title) pairs."""
    common = {"type": "web_search_result", "encrypted_content": "EqgfCioIARgB", "page_age": None}
    return _searched(query, [common | {"url": url, "title": title} for url, title in results])


def search_begun(query):
    """A search that is called beside a tool. Its `search_result` opens the next reply."""
    return search(query)[0]


def search_result(results=()):
    return search("", results)[1]


def search_error(code, query="anything"):
    return _searched(query, {"type": "web_search_tool_result_error", "error_code": code})


def _searched(query, content):
    use = call("web_search", query=query) | {"type": "server_tool_use"}
    return [use, {"type": "web_search_tool_result", "content": content}]


class Request(dict):
    """A request's body."""

    @property
    def tool_names(self):
        return [tool["name"] for tool in self.get("tools", [])]

    @property
    def tool_results(self):
        """The last turn's results, each with `is_error` and with its content as `text`."""
        return [
            {"is_error": False, "text": _text_of(rules.blocks_of(block.get("content", []))), **block}
            for block in rules.turns(self)[-1][1]
            if block["type"] == "tool_result"
        ]

    @property
    def last_user_text(self):
        texts = [_text_of(blocks) for role, blocks in rules.turns(self) if role == "user"]
        return next(filter(None, reversed(texts)), "")


class FakeClaude(Loopback):
    def __init__(self, key=KEY):
        super().__init__()
        self.key = key
        self.models = {"claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5"}
        self.requests = []
        self.counted = []  # The requests for a token count.
        self.can_count = True
        self.workspace = None  # If set, the key needs this workspace id.
        self.queue = deque()
        self.respond = None  # Called with the request when the queue is empty.
        self._paused, self._cached = set(), set()

    def script(self, *replies):
        """Queue replies: each a Reply, a lone block, a Failure, STALL, or a function of the request."""
        self.queue.extend(replies)

    def serve(self, exchange):
        path = exchange.path.partition("?")[0]
        try:
            bearer = exchange.headers.get("authorization", "").removeprefix("Bearer ")
            if self.key not in (bearer, exchange.headers.get("x-api-key")):
                raise Refusal(401, "invalid API key")
            if self.workspace and exchange.headers.get("anthropic-workspace-id") != self.workspace:
                exchange.send(400, Failure(400, message="anthropic-workspace-id is required").body)
            elif (exchange.command, path) == ("POST", "/v1/messages"):
                self._answer(exchange, Request(json.loads(exchange.body)))
            elif (exchange.command, path) == ("POST", "/v1/messages/count_tokens") and self.can_count:
                exchange.send(200, self._count(Request(json.loads(exchange.body))))
            else:
                raise Refusal(404, f"not found: {path}")
        except Refusal as refusal:
            self.refused.append(refusal.reason)
            failure = Failure(refusal.status, message=refusal.reason)
            exchange.send(refusal.status, failure.body, {"x-should-retry": "false"})

    def _check(self, request):
        rules.check(request, self._paused)
        if request["model"] not in self.models:
            raise Refusal(404, f"model: {request['model']}")

    def _count(self, request):
        self.counted.append(request)
        self._check(request | {"max_tokens": 1})
        if "web_search" in request.tool_names:
            raise Refusal(400, "Server tools are not supported in the count_tokens endpoint")
        return {"input_tokens": len(json.dumps(request)) // 4}

    def _answer(self, exchange, request):
        reply = self._next_reply(request)
        self._stopped.wait(reply.delay)
        failure = reply.ending if isinstance(reply.ending, Failure) else None
        if request.get("stream") and (reply.blocks or not failure):
            exchange.stream(_events(self._message(request, reply), reply.ending, exchange))
        elif failure:
            headers = {} if failure.retry_after is None else {"retry-after": failure.retry_after}
            exchange.send(failure.status, failure.body, headers)
        elif reply.ending is STALL:
            exchange.hang()
        else:
            message = self._message(request, reply)
            exchange.send(200, message | {"content": [_whole(block) for block in message["content"]]})

    def _next_reply(self, request):
        with self._changed:
            self.requests.append(request)
            self._changed.notify_all()
            self._check(request)
            reply = self.queue.popleft() if self.queue else self.respond
        try:
            reply = reply(request) if callable(reply) else reply
        except Exception as error:  # Raised on a server thread, the test would never see it.
            raise Refusal(500, f"the script raised {error!r}") from error
        if reply is None:
            raise Refusal(500, f"unscripted request: {request.last_user_text!r}")
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if reply.count("server_tool_use") and "web_search" not in request.tool_names:
            raise Refusal(500, "the script searches, but the request offers no web_search tool")
        return reply

    def _message(self, request, reply):
        context = rules.context(request)
        if reply.stop == "pause_turn":
            self._paused.add(context)
        content = []
        if reply.thinking:
            thought = "Let me work out what is being asked."
            content.append({"type": "thinking", "thinking": thought})
            content[0]["signature"] = rules.signature(thought, context)
        for block in map(dict, reply.blocks):
            if "input" in block:
                block["id"] = _new_id("toolu" if block["type"] == "tool_use" else "srvtoolu")
            elif block["type"] == "web_search_tool_result":
                earlier = [each for _, turn in rules.turns(request) for each in turn]
                begun = [each for each in [*earlier, *content] if each["type"] == "server_tool_use"]
                block["tool_use_id"] = begun[-1]["id"]
            content.append(block)
        message = {"type": "message", "id": _new_id("msg"), "role": "assistant", "model": request["model"]}
        message |= {"content": content, "stop_reason": reply.stop, "stop_sequence": None}
        return message | {"usage": self._usage(request, reply) | reply.usage}

    def _usage(self, request, reply):
        """Four characters count as a token, and only the tools and system prompt are ever cached."""
        prefix = json.dumps([request.get("tools"), request.get("system")])
        whole = json.dumps(request)
        cached = len(prefix) // 4 if '"cache_control"' in whole and len(prefix) // 4 >= 512 else 0
        hit = prefix in self._cached
        self._cached.add(prefix)
        results = [block["content"] for block in reply.blocks if block["type"] == "web_search_tool_result"]
        searches = sum(isinstance(result, list) for result in results)  # Failed searches are not billed.
        return {
            "input_tokens": len(whole) // 4 - cached,
            "output_tokens": len(json.dumps(reply.blocks)) // 4 + 1,
            "cache_creation_input_tokens": 0 if hit else cached,
            "cache_read_input_tokens": cached if hit else 0,
            "server_tool_use": {"web_search_requests": searches, "web_fetch_requests": 0}
            if results
            else None,
        }


def _events(message, ending, exchange):
    opening = message["usage"] | {"output_tokens": 1, "server_tool_use": None}
    yield {
        "type": "message_start",
        "message": message | {"content": [], "stop_reason": None, "usage": opening},
    }
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        start, deltas = _split(block)
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    if ending is STALL:
        exchange.hang()
    elif ending:
        yield ending.body
    else:
        delta = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        yield {"type": "message_delta", "delta": delta, "usage": message["usage"]}
        yield {"type": "message_stop"}


def _split(block):
    """A block as it starts, and the deltas that complete it."""
    match block["type"]:
        case "thinking":
            signed = {"type": "signature_delta", "signature": block["signature"]}
            deltas = [*_pieces("thinking_delta", "thinking", block["thinking"]), signed]
            return block | {"thinking": "", "signature": ""}, deltas
        case "text":
            cited = [{"type": "citations_delta", "citation": each} for each in block.get("citations", [])]
            start = {"type": "text", "text": ""} | ({"citations": []} if cited else {})
            return start, cited + _pieces("text_delta", "text", block["text"])
        case "tool_use" | "server_tool_use":
            deltas = [{"type": "input_json_delta", "partial_json": ""}]
            if block["input"] != "{}":  # A call with no arguments streams no JSON at all.
                deltas += _pieces("input_json_delta", "partial_json", block["input"])
            return block | {"input": {}}, deltas
    return block, []


def _pieces(kind, key, value):
    return [{"type": kind, key: value[start : start + PIECE]} for start in range(0, len(value), PIECE)]


def _whole(block):
    return block | {"input": json.loads(block["input"])} if "input" in block else block


def _text_of(blocks):
    return "\n".join(block["text"] for block in blocks if block["type"] == "text")


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"
