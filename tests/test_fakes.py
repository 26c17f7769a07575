"""The fakes are worth testing against only if the real clients accept them and they reject bad requests."""

import asyncio
import base64

import anthropic
import pytest
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, MessageEntity, ReplyParameters, error

from tests.fakes.claude import KEY, STALL, Failure, Reply, call, raw_call, search, text
from tests.fakes.telegram import DROP, HANG, TOKEN, FakeTelegram, RetryAfter

HELLO = {"role": "user", "content": "hello"}
SEARCH = {"type": "web_search_20250305", "name": "web_search"}
MARKED = {"type": "text", "text": "x", "cache_control": {"type": "ephemeral"}}


@pytest.fixture
def telegram():
    with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def bot(telegram):
    """Call a method of the real client and wait for its result."""
    real = Bot(TOKEN, base_url=f"{telegram.url}/bot", base_file_url=f"{telegram.url}/file/bot")
    with asyncio.Runner() as runner:
        runner.run(real.initialize())
        yield lambda method, *args, on=real, **named: runner.run(getattr(on, method)(*args, **named))
        runner.run(real.shutdown())


def ask(claude, *messages, key=KEY, timeout=10, **options):
    request = {"model": "claude-haiku-5-5", "max_tokens": 1000, "messages": messages or [HELLO], **options}
    client = anthropic.Anthropic(api_key=key, base_url=claude.url, max_retries=0, timeout=timeout)
    with client, client.messages.stream(**request) as stream:
        return stream.get_final_message()


def keyboard(data):
    return InlineKeyboardMarkup([[InlineKeyboardButton("Done", callback_data=data)]])


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def image(media_type, content):
    source = {"type": "base64", "media_type": media_type, "data": base64.b64encode(content).decode()}
    return {"type": "image", "source": source}


def strict_tool(count, schema):
    properties = {f"p{number}": schema for number in range(count)}
    parameters = {"type": "object", "properties": properties, "additionalProperties": False}
    return {"name": "tool", "strict": True, "input_schema": parameters}


def test_an_update_is_repeated_until_an_offset_confirms_it(telegram, bot):
    telegram.say("🦷 /list@reminderd_bot", chat=-5, topic=3)
    (update,) = bot("get_updates")
    assert list(update.message.parse_entities().values()) == ["/list@reminderd_bot"]
    assert bot("get_updates") == (update,)
    assert bot("get_updates", offset=update.update_id + 1) == ()


def test_a_webhook_blocks_polling_until_deleted(telegram, bot):
    telegram.webhook = "https://example.org/hook"
    with pytest.raises(error.Conflict):
        bot("get_updates")
    bot("delete_webhook")
    assert bot("get_webhook_info").url == ""


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"text": " "}, "empty"),
        ({"text": "🦷" * 2049}, "too long"),
        ({"reply_markup": keyboard("é" * 33)}, "BUTTON_DATA_INVALID"),
        ({"entities": [MessageEntity("bold", 1, 2)]}, "entities"),
        ({"reply_parameters": ReplyParameters(99)}, "replied not found"),
    ],
)
def test_telegram_refuses_a_bad_message(telegram, bot, options, reason):
    with pytest.raises(error.BadRequest, match=f"(?i){reason}"):
        bot("send_message", 1001, **{"text": "hi", **options})
    assert (telegram.sent, len(telegram.refused)) == ([], 1)


def test_a_press_is_answered_once_and_an_edit_must_change_something(telegram, bot):
    bot("send_message", 1001, "123", reply_markup=keyboard("done:1"))
    (sent,) = telegram.messages(1001)
    telegram.press(sent, "Done")
    query = bot("get_updates")[0].callback_query
    bot("answer", query.data, on=query)
    bot("edit_message_text", "456", on=query)
    assert (sent.original, sent.text, sent.buttons, telegram.answers) == ("123", "456", {}, ["done:1"])
    with pytest.raises(error.BadRequest, match="too old"):
        bot("answer", on=query)
    with pytest.raises(error.BadRequest, match="not modified"):
        bot("edit_message_text", "456", on=query)


def test_each_unreachable_chat_fails_in_its_own_way(telegram, bot):
    telegram.block(1, notify=True)
    telegram.delete_chat(2)
    telegram.close_topic(-3, 7)
    telegram.migrate(-4, -1000000000004, notify=True)
    failures = {1: "blocked", 2: "Chat not found", -3: "Topic_closed", -4: "New chat id: -1000000000004"}
    for chat, reason in failures.items():
        with pytest.raises(error.TelegramError, match=reason):
            bot("send_message", chat, "hi", message_thread_id=7)
    blocked, _, migrated = bot("get_updates")
    assert blocked.my_chat_member.new_chat_member.status == "kicked"
    assert migrated.message.migrate_from_chat_id == -4


@pytest.mark.filterwarnings("ignore:.*retry_after")
def test_faults_come_in_order_and_only_a_hung_send_arrives(telegram, bot):
    telegram.fail("sendMessage", 502, RetryAfter(3), DROP, chat=1001)
    for failure in (error.NetworkError, error.RetryAfter, error.NetworkError):
        with pytest.raises(failure):
            bot("send_message", 1001, "lost")
    telegram.fail("sendMessage", HANG)
    with pytest.raises(error.TimedOut):
        bot("send_message", 1001, "hung", read_timeout=0.05)
    assert [sent.text for sent in telegram.wait_for(telegram.messages)] == ["hung"]


def test_files_travel_intact_both_ways(telegram, bot):
    content = bytes(range(256)) + b"\r\n\n\r"
    telegram.say("card", photo=content)
    photo = bot("get_updates")[0].message.photo[-1]
    assert bot("download_as_bytearray", on=bot("get_file", photo.file_id)) == content
    bot("send_photo", 1001, photo.file_id)
    bot("send_document", 1001, content, filename="all.ics", caption="é")
    assert [(sent.text, sent.file.content) for sent in telegram.sent] == [("", content), ("é", content)]


def test_a_tool_loop_must_return_results_and_keep_its_thinking(claude):
    claude.script(call("set_reminder", content="🦷 dentist"), lambda request: request.tool_results[0]["text"])
    reply = ask(claude)
    thinking, use = reply.content
    assert (reply.stop_reason, use.input) == ("tool_use", {"content": "🦷 dentist"})
    result = user({"type": "tool_result", "tool_use_id": use.id, "content": "stored"})
    forged = {"role": "assistant", "content": [thinking.model_copy(update={"thinking": "other"}), use]}
    for messages, reason in [
        ([HELLO, reply.to_param(), HELLO], "without tool_result"),
        ([HELLO, forged, result], "signature"),
        ([user(MARKED), reply.to_param(), result], "signature"),
    ]:
        with pytest.raises(anthropic.BadRequestError, match=reason):
            ask(claude, *messages)
    assert ask(claude, HELLO, reply.to_param(), result).content[-1].text == "stored"


def test_a_paused_search_resumes_with_citations(claude):
    page = ("https://example.org/fixtures", "Fixtures")
    claude.script(Reply(search("next match", [page]), stop="pause_turn"), text("Sunday", cites=[page]))
    paused = ask(claude, tools=[SEARCH])
    assert paused.usage.server_tool_use.web_search_requests == 1
    (citation,) = ask(claude, HELLO, paused.to_param(), tools=[SEARCH]).content[-1].citations
    assert (citation.url, citation.title) == page


def test_cut_off_tool_input_reaches_the_client_as_it_was_cut(claude):
    claude.script(Reply(raw_call("set_reminder", '{"content": "pills", "timest'), stop="max_tokens"))
    assert ask(claude).content[-1].input == {"content": "pills"}


@pytest.mark.parametrize(
    ("messages", "options", "reason"),
    [
        ([HELLO], {"key": "wrong"}, "API key"),
        ([HELLO], {"extra_body": {"temperature": 0}}, "temperature"),
        ([HELLO, {"role": "assistant", "content": "{"}], {}, "prefill"),
        ([{"role": "assistant", "content": "hi"}, HELLO], {}, "first message"),
        ([user(text(" "))], {}, "non-whitespace"),
        ([user({"type": "tool_result", "tool_use_id": "toolu_1"})], {}, "needs a tool_use"),
        ([user(*[MARKED] * 5)], {}, "cache_control"),
        ([user(image("image/heic", b"ftyp"))], {}, "media_type"),
        ([user(image("image/png", b"\xff\xd8"))], {}, "does not match"),
        ([HELLO], {"tools": [strict_tool(1, {"type": "integer", "minimum": 1})]}, "minimum"),
        ([HELLO], {"tools": [strict_tool(25, {"type": "string"})]}, "optional"),
        ([HELLO], {"tools": [strict_tool(17, {"type": ["string", "null"]})]}, "union"),
        ([HELLO], {}, "unscripted"),
    ],
)
def test_claude_refuses_a_bad_request(claude, messages, options, reason):
    with pytest.raises(anthropic.APIStatusError, match=reason):
        ask(claude, *messages, **options)
    assert len(claude.refused) == 1


def test_claude_fails_before_and_during_a_stream(claude):
    claude.script(Failure(429, retry_after=5), Reply("Half an ans", Failure(529)), STALL)
    with pytest.raises(anthropic.RateLimitError):
        ask(claude)
    with pytest.raises(anthropic.APIStatusError, match="overloaded_error"):
        ask(claude)
    with pytest.raises(Exception, match="timed out"):
        ask(claude, timeout=0.2)
