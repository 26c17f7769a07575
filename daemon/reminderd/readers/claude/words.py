"""Making Claude's own words fit to send."""

import re

from reminderd.text.language import Translator

# The signs that begin the lines of receipts and rings, and those that could pass for them.
MARKS = "✅☑✔✓🗓📅📆🔁🗑➡✏⏸▶↩⚙📝⏭💤🔔🔕⏰🧳🔒📎🔎"
FROM_A_MARK = re.compile(f"[{MARKS}].*")
MARKDOWN = re.compile(r"\*\*|`|^#{1,6} ", re.MULTILINE)


def without_markdown(words: str) -> str:
    return MARKDOWN.sub("", words)


def without_receipts(words: str, translator: Translator) -> str:
    """Takes out what only code may write: a receipt's signs and headings, and its line for no change."""
    headings = tuple(
        heading for speaker in (translator, Translator()) for heading in _headings(speaker) if heading
    )
    kept = []
    for line in without_markdown(words).splitlines():
        rest = FROM_A_MARK.sub("", line).rstrip()
        for speaker in (translator, Translator()):
            rest = rest.replace(speaker.say("No reminders changed."), "").rstrip()
        bare = re.sub(r"^\W+", "", rest).casefold()
        if (bare or rest == line.rstrip()) and not bare.startswith(headings):
            kept.append(rest)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def without_marks(words: str) -> str:
    """Removes the marks from a question or a button, and keeps its words."""
    return re.sub(f"[{MARKS}]\ufe0f? ?", "", without_markdown(words)).strip()


def has_question_mark(words: str) -> bool:
    return any(mark in words for mark in "?？؟")


def _headings(translator: Translator) -> list[str]:
    say = translator.say
    lines = [
        say("✅ Reminder set: {text}", text="\0"),
        say("🗑 Cancelled: {text}", text="\0"),
        say("➡️ Moved: {text}", text="\0"),
        say("✏️ Changed: {text}", text="\0"),
        say("⏸ Paused: {text}", text="\0"),
    ]
    return [without_marks(line.partition("\0")[0]).casefold() for line in lines]
