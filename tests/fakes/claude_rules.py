"""What the Messages API rejects in a request."""

import base64
import hashlib
import itertools
import json
import re

from tests.fakes.loopback import Refusal

BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
BOUNDS |= {"minLength", "maxLength", "maxItems"}
MAGIC = {
    "image": {
        "image/jpeg": b"\xff\xd8",
        "image/png": b"\x89PNG",
        "image/gif": b"GIF8",
        "image/webp": b"RIFF",
    },
    "document": {"application/pdf": b"%PDF"},
}
MAX_BASE64 = {"image": 5 * 2**20, "document": 32 * 2**20}


def check(body, paused):
    """Raise a Refusal for the first rule broken. `paused` holds the contexts that may be resumed."""
    for name in ("model", "max_tokens", "messages"):
        _require(body.get(name), f"{name}: field required")
    for name in ("temperature", "top_p", "top_k"):
        _require(name not in body, f"{name} is not supported for this model")
    _require("budget_tokens" not in body.get("thinking", {}), "thinking budgets are not supported")
    conversation, tools = turns(body), body.get("tools", [])
    _require(conversation[0][0] == "user", "messages: the first message must use the user role")
    _require(
        conversation[-1][0] == "user" or context(body) in paused,
        "this model does not support assistant message prefill",
    )
    _require(all(message["content"] for message in body["messages"]), "messages: content must be non-empty")
    blocks = [*blocks_of(body.get("system", [])), *(block for _, turn in conversation for block in turn)]
    blocks += [
        inner for block in _of("tool_result", blocks) for inner in blocks_of(block.get("content") or [])
    ]
    marks = sum(bool(part.get("cache_control")) for part in (body, *tools, *blocks))
    _require(marks <= 4, f"a maximum of 4 blocks with cache_control may be provided; found {marks}")
    for block in blocks:
        _check_block(block)
    _check_turns(body, conversation)
    _check_tools(tools)


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def turns(body):
    """(role, blocks) pairs, with neighbours of one role joined as the API joins them."""
    runs = itertools.groupby(body["messages"], lambda message: message["role"])
    return [
        (role, [block for message in run for block in blocks_of(message["content"])]) for role, run in runs
    ]


def context(body, turn=None):
    """A digest of all that precedes an assistant turn, by default the one being written."""
    earlier = turns(body)[:turn]
    if earlier[-1][0] == "assistant":
        earlier.pop()
    parts = [blocks_of(body.get("system", [])), body.get("tools", []), *(blocks for _, blocks in earlier)]
    unmarked = [[part | {"cache_control": None} for part in group] for group in parts]
    return hashlib.sha256(json.dumps(unmarked, sort_keys=True).encode()).hexdigest()


def signature(thinking, digest):
    return base64.b64encode(hashlib.sha256((digest + thinking).encode()).digest()).decode()


def _check_block(block):
    kind = block["type"]
    if kind == "text":
        _require(block["text"].strip(), "text content blocks must contain non-whitespace text")
        extra = block.keys() - {"type", "text", "citations", "cache_control"}
        _require(not extra, f"text: extra inputs are not permitted: {sorted(extra)}")
    elif kind == "tool_use":
        _require(isinstance(block.get("input"), dict), "tool_use.input: input should be an object")
    elif kind == "tool_result":
        _require(block.get("content") or not block.get("is_error"), "tool_result: an error needs content")
    elif kind in MAGIC and block["source"]["type"] == "base64":
        media_type, data = block["source"]["media_type"], block["source"]["data"]
        _require(media_type in MAGIC[kind], f"{kind}: media_type should be one of {list(MAGIC[kind])}")
        _require(len(data) <= MAX_BASE64[kind], f"{kind} exceeds {MAX_BASE64[kind]} bytes")
        matches = base64.b64decode(data[:16]).startswith(MAGIC[kind][media_type])
        _require(matches, f"{kind} does not match the provided media type {media_type}")


def _check_turns(body, conversation):
    asked = []
    for index, (role, blocks) in enumerate(conversation):
        _require(role in ("user", "assistant"), f"messages: unexpected role {role!r}")
        answered = [block["tool_use_id"] for block in _of("tool_result", blocks)]
        _require(set(answered) <= set(asked), "each tool_result needs a tool_use in the previous message")
        leading = [block.get("tool_use_id", "") for block in blocks[: len(asked)]]
        _require(
            sorted(leading) == sorted(answered) == sorted(asked),
            "tool_use ids were found without tool_result blocks immediately after",
        )
        asked = [block["id"] for block in _of("tool_use", blocks)]
        for block in _of("thinking", blocks):
            _require(
                block.get("signature") == signature(block["thinking"], context(body, index)),
                "invalid signature in thinking block: it, or something before it, has changed",
            )


def _check_tools(tools):
    names = [tool["name"] for tool in tools]
    _require(len(set(names)) == len(names), "tools: tool names must be unique")
    _require(all(re.fullmatch(r"[\w-]{1,128}", name, re.ASCII) for name in names), "tools: invalid name")
    strict = [tool["input_schema"] for tool in tools if tool.get("strict")]
    optional = unions = 0
    for schema in itertools.chain.from_iterable(map(_subschemas, strict)):
        bounds = schema.keys() & BOUNDS | ({"minItems"} if schema.get("minItems", 0) > 1 else set())
        _require(not bounds, f"strict tools do not support {sorted(bounds)}")
        if schema.get("type") == "object":
            _require(schema.get("additionalProperties") is False, "additionalProperties must be false")
        for name, parameter in schema.get("properties", {}).items():
            optional += name not in schema.get("required", [])
            unions += "anyOf" in parameter or isinstance(parameter.get("type"), list)
    _require(len(strict) <= 20, f"too many strict tools ({len(strict)}); the limit is 20")
    _require(optional <= 24, f"too many optional parameters ({optional}); the limit is 24")
    _require(unions <= 16, f"too many parameters with union types ({unions}); the limit is 16")


def _subschemas(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    children += [*schema.get("anyOf", []), *schema.get("allOf", []), schema.get("items")]
    for child in filter(None, children):
        yield from _subschemas(child)


def _of(kind, blocks):
    return [block for block in blocks if block["type"] == kind]


def _require(condition, reason):
    if not condition:
        raise Refusal(400, reason)
