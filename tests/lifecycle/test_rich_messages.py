"""Formatted messages, quotes and replies to other chats keep their words."""

import pytest

from reminderd.channels.telegram.rich_messages import words

PLACE = {"latitude": 40.7, "longitude": -74.0}


def paragraph(*text):
    return {"type": "paragraph", "text": list(text)}


def listing(*items):
    return {
        "type": "list",
        "items": [{"label": "1.", "blocks": [paragraph(text)]} | more for text, more in items],
    }


@pytest.mark.parametrize(
    ("block", "text"),
    [
        (paragraph("a ", {"type": "bold", "text": [{"type": "italic", "text": "b"}, "c"]}), "a bc"),
        (
            paragraph({"type": "url", "text": "form", "url": "https://example.org"}),
            "form (https://example.org)",
        ),
        (paragraph({"type": "custom_emoji", "custom_emoji_id": "1", "alternative_text": "💊"}), "💊"),
        ({"type": "details", "summary": "More", "blocks": [paragraph("fast")]}, "More\nfast"),
        ({"type": "blockquote", "blocks": [paragraph("rest")], "credit": "GP"}, "rest\nGP"),
        ({"type": "table", "cells": [[{"text": "a"}, {}, {"text": "b"}], [{"text": "c"}]]}, "a b\nc"),
        ({"type": "map", "location": PLACE}, "📍 https://www.openstreetmap.org/?mlat=40.7&mlon=-74.0"),
        ({"type": "divider"}, ""),
        ({"type": "not_invented_yet", "text": "kept"}, "kept"),
    ],
)
def test_each_kind_of_block_gives_its_words(block, text):
    assert words({"blocks": [block]}) == text


def test_a_formatted_list_sets_each_item_that_is_not_ticked(bot):
    ticked = {"has_checkbox": True, "is_checked": True}
    bot.say(blocks=[listing(("vet tomorrow at 3pm", {}), ("bins at 6pm", ticked), ("call Bo at 7pm", {}))])
    assert bot.due() == [("vet", "2026-03-11 15:00"), ("call Bo", "2026-03-10 19:00")]


def test_a_formatted_message_can_be_edited(bot, telegram):
    bot.say(blocks=[paragraph("vet at 3pm")])
    bot.last_said.extra["rich_message"] = {"blocks": [paragraph("vet at 4pm")]}
    bot.edit(bot.last_said, "")
    assert bot.due() == [("vet", "2026-03-10 16:00")]


def test_a_photo_within_a_formatted_message_comes_back(bot, telegram):
    photo = telegram._store("photo", b"jpeg").as_field()
    bot.say(
        blocks=[
            {"type": "collage", "blocks": [{"type": "photo"} | photo], "caption": {"text": "rash at 3pm"}}
        ]
    )
    assert [each.file.content for each in bot.wait(hours=1) if each.file] == [b"jpeg"]


def test_a_forwarded_formatted_message_is_not_obeyed(bot):
    bot.say(blocks=[paragraph("vet at 3pm")], forwarded=True)
    assert bot.due() == []


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ({"quote": "Bring the form", "elsewhere": {}}, "Bring the form"),
        ({"elsewhere": {"contact": {"phone_number": "+15550100", "first_name": "GP"}}}, "GP +15550100"),
    ],
)
def test_a_reply_to_another_chat_is_about_that_message(bot, reply, text):
    bot.say("remind me about this at 3pm", **reply)
    (ring,) = bot.wait(hours=1)
    assert text in ring.text and ring.reply_to is None and bot.rows()[0].origin["quoted"]


def test_a_reply_is_about_the_part_that_it_quotes(bot, telegram):
    long = telegram.say(blocks=[paragraph("Bring the form. Park behind.")], user=1002, chat=-5)
    bot.say("/remind at 3pm", chat=-5, reply_to=long, quote="Park behind.")
    bot.say("/remind at 4pm", chat=-5, reply_to=long)
    assert [text for text, _ in bot.due()] == ["Park behind.", "Bring the form. Park behind."]


def test_joining_a_community_gets_no_answer(bot):
    assert bot.say(fields={"community_chat_added": {"community": {"id": 1, "name": "Street"}}}) is None
    assert bot.say(fields={"community_chat_removed": {}}) is None
