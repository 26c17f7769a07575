"""docs/using.md promises only what is tested, and its limits are the real ones."""

import ast
import re
from pathlib import Path

from reminderd.core import limits

HERE = Path(__file__).parent
MANUAL = (HERE.parents[1] / "docs/using.md").read_text(encoding="utf-8")


def test_every_phrase_in_the_manual_is_said_in_a_test():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in HERE.glob("test_*.py")]
    said = {node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    phrases = re.findall(r"`(.+?)`", MANUAL)
    assert len(phrases) > 50
    assert [phrase for phrase in phrases if phrase not in said] == []


def test_the_manual_states_the_limits_that_the_code_has():
    stated = re.findall(r"\d(?:[\d,.]*\d)?", MANUAL.partition("## Limits")[2])
    sizes = (limits.IMAGE_BYTES, limits.PDF_BYTES, limits.CALENDAR_BYTES, limits.VOICE_BYTES)
    assert [float(number.replace(",", "")) for number in stated] == [
        *(limits.REMINDERS_PER_USER, limits.TEXT_LENGTH, limits.YEARS_AHEAD),
        *(limits.NAGS, limits.NAG_INTERVALS[1].days, limits.WARNINGS),
        *(limits.NOTES_PER_CHAT, limits.NOTE_LENGTH, limits.MESSAGES_A_MINUTE),
        *(size / 1e6 for size in sizes),
        limits.VOICE_SECONDS,
    ]


def test_each_limit_is_refused_by_name_and_stores_nothing(bot):
    for words, reason in (
        (f"at 5pm {'x' * 3001}", "the limit is 3000 characters"),
        ("tea in 60 years", "more than 50 years away"),
        ("tea every 10 seconds", "at most once a minute"),
        (
            "tea in 9 days, warn me 1 day, 2 days, 3 days, 4 days, 5 days and 6 days before",
            "up to 5 warnings",
        ),
    ):
        assert reason in bot.say(words).text
    assert bot.rows() == []


def test_a_setting_that_is_already_so_says_that(bot):
    assert bot.say("/timezone New York").text == "That is how it is already set."
