"""Reads a formatted message (Bot API 10.1), which python-telegram-bot leaves as JSON.

It goes by fields rather than by types, so that a kind of block that is added later keeps its words too.
"""

from collections.abc import Iterator

from reminderd.store.shapes import Json

TEXT_FIELDS = ("summary", "text", "expression", "alternative_text")


def words(rich_message: Json | None) -> str:
    """Returns a message as plain text, with a line for each paragraph, list item and table row."""
    return "\n".join(_lines(rich_message or {}))


def blocks_in(block: Json | None) -> Iterator[Json]:
    """Yields the blocks within a message or a block, at any depth."""
    for inner in _inner(block or {}):
        yield inner
        yield from blocks_in(inner)


def map_link(place: Json) -> str:
    return f"https://www.openstreetmap.org/?mlat={place['latitude']}&mlon={place['longitude']}"


def _inner(block: Json) -> list[Json]:
    return [*block.get("blocks", ()), *block.get("items", ())]


def _lines(block: Json) -> list[str]:
    lines = [
        _text(block),
        f"📍 {map_link(block['location'])}" if "location" in block else "",
        *(line for inner in _inner(block) for line in _lines(inner)),
        *(" ".join(filter(None, map(_text, row))) for row in block.get("cells", ())),
        *map(_text, (block.get("caption"), block.get("credit"))),
    ]
    lines = [line for line in lines if line.strip()]
    if lines and block.get("has_checkbox"):
        lines[0] = f"[{'x' if block.get('is_checked') else ' '}] {lines[0]}"
    elif lines and "label" in block:  # A number here could be taken for an amount or a time.
        lines[0] = f"• {lines[0]}"
    return lines


def _text(rich: str | list[Json] | Json | None) -> str:
    """Returns the words of a rich text, with the address of each link after them."""
    if isinstance(rich, list):
        return "".join(map(_text, rich))
    if not isinstance(rich, dict):
        return rich or ""
    text, address = "".join(_text(rich.get(name)) for name in TEXT_FIELDS), rich.get("url", "")
    return text if address in text else f"{text} ({address})"
