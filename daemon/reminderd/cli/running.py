"""`reminderd run`, `chat` and `parse`, which start the bot. Its code is imported only once they run."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from reminderd.cli.admin import AsJson
from reminderd.cli.output import as_json, escape_controls, tell
from reminderd.core.clock import system_clock
from reminderd.settings import Settings, SettingsError, load_settings, unknown_variables
from reminderd.store.shapes import Json
from reminderd.text.language import Refusal
from reminderd.when.errors import TimeError
from reminderd.when.instants import localize, parse_moment
from reminderd.when.zones import find_zone

Case = tuple[str, datetime, ZoneInfo]  # A message to parse, when it is sent, and its sender's zone.


def run() -> None:
    """Run the Telegram bot."""
    settings = load_settings()
    if not settings.telegram_bot_token:
        raise SettingsError(
            "TELEGRAM_BOT_TOKEN is not set: run `reminderd setup`, or try `reminderd chat`, which needs none."
        )
    from reminderd.service import daemon, logs

    logs.start(settings, settings.log_level)
    for name in unknown_variables():
        tell(f"{name} is not a setting, and is ignored.")
    asyncio.run(daemon.serve(settings))


def chat() -> None:
    """Talk to the bot in the terminal. It needs no account or key."""
    settings = load_settings()
    from reminderd.service import chat, logs

    logs.start(settings, "error")
    with suppress(KeyboardInterrupt):
        asyncio.run(chat.chat(settings))
    tell("Your reminders are saved. Those set here ring only while `reminderd chat` runs.")


def parse(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="A message.")] = None,
    batch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSON Lines with text, now and tz on each row.")
    ] = None,
    now: Annotated[str | None, typer.Option(metavar="T", help="When it is sent, in ISO 8601.")] = None,
    tz: Annotated[str | None, typer.Option(metavar="ZONE", help="The sender's time zone.")] = None,
    interpreter: Annotated[
        str | None, typer.Option(metavar="NAME", help="claude, offline or offline-first.")
    ] = None,
    in_json: AsJson = False,
) -> None:
    """Show how a message is read, with any tool calls. Nothing is stored.

    Example: reminderd parse "bins every Tuesday at 8pm" --tz Europe/Berlin
    """
    if (text is None) == (batch is None):
        raise typer.BadParameter("Give either TEXT or --batch FILE")
    settings = load_settings(interpreter=interpreter)
    cases = list(_cases(batch, settings, now, tz)) if batch else [_case(settings, text or "", now, tz)]
    asyncio.run(_read_all(settings, cases, in_json or batch is not None))


async def _read_all(settings: Settings, cases: list[Case], in_json: bool) -> None:
    from reminderd.service import logs, parse_run

    logs.start(settings, "warning")
    failures = 0
    async for reading in parse_run.read_each(settings, cases):
        failures += reading["claude_failed"]
        print(as_json(reading) if in_json else _in_words(reading))
    if failures:
        tell(f"Claude gave no answer to {failures} of {len(cases)}, so the offline grammar read those.")


def _case(settings: Settings, text: str, now: str | None, tz: str | None) -> Case:
    zone = find_zone(tz) if tz else settings.timezone
    return text, localize(parse_moment(now), zone) if now else system_clock().replace(microsecond=0), zone


def _cases(path: Path, settings: Settings, now: str | None, tz: str | None) -> Iterator[Case]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeError:
        raise Refusal("{path} is not UTF-8 text. Save it as UTF-8.", path=path) from None
    for number, line in enumerate(lines, start=1):
        try:
            match json.loads(line) if line.strip() else ...:
                case {"text": str(text), **row}:
                    given = (row.get("now") or now, row.get("tz") or tz)
                    yield _case(settings, text, *(str(value) if value else None for value in given))
                case found if found is not ...:
                    raise ValueError('Each row needs a "text".')
        except (json.JSONDecodeError, RecursionError):
            raise TimeError(
                f"{path}, line {number} is not JSON. Put one whole object on each line."
            ) from None
        except (ValueError, TimeError) as error:
            raise TimeError(f"{path}, line {number}: {error}") from None


def _in_words(reading: Json) -> str:
    lines = [
        f"🔧 {call['name']} {as_json(call['input'])} → {call.get('result', '')}"
        for call in reading["tool_calls"]
    ]
    for reminder in reading["reminders"]:
        lines.append(reminder["text"] + (f" ({reminder['repeat']})" if reminder["repeat"] else ""))
        lines += [f"  {datetime.fromisoformat(at):%a} {at}" for at in reminder["times"]]
    if not reading["reminders"]:
        lines += [*reading["reply"].splitlines(), *(f"  [{choice}]" for choice in reading["choices"])]
    return "\n".join(map(escape_controls, lines))
