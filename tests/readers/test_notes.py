"""Notes, through Anthropic's text editor tool."""

import pytest

from reminderd.core import limits
from reminderd.store.tables import Note
from tests.fakes.claude import call

SHOPPING = "/notes/shopping.md"
LIST = "milk\neggs\noat milk\n"


def edit(command, path=SHOPPING, **arguments):
    return call("str_replace_based_edit_tool", command=command, path=path, **arguments)


def notes(bot):
    return {each.path: each.text for each in bot.rows(Note)}


@pytest.fixture(autouse=True)
def shopping(use):
    use(edit("create", file_text=LIST))


def test_a_note_a_range_and_the_directory_can_be_viewed(claude, use):
    reply = use(edit("view"), edit("view", view_range=[2, -1]), edit("view", "/notes/"))

    shown = ["1: milk\n2: eggs\n3: oat milk", "2: eggs\n3: oat milk", SHOPPING]
    assert [each["text"] for each in reply.results] == shown
    assert {"type": "text_editor_20250728", "name": "str_replace_based_edit_tool"} in claude.requests[0][
        "tools"
    ]


@pytest.mark.parametrize(
    ("change", "after"),
    [
        (edit("str_replace", old_str="eggs", new_str="6 eggs"), {SHOPPING: "milk\n6 eggs\noat milk\n"}),
        (edit("str_replace", old_str="eggs\n"), {SHOPPING: "milk\noat milk\n"}),
        (edit("insert", insert_line=3, insert_text="tea"), {SHOPPING: f"{LIST}tea\n"}),
        (edit("create", "/notes/買い物.md", file_text="卵"), {SHOPPING: LIST, "/notes/買い物.md": "卵"}),
        (call("delete_note", path=SHOPPING), {}),
    ],
)
def test_an_edit_is_made_and_can_be_undone(bot, use, change, after):
    reply = use(change)
    assert notes(bot) == after

    bot.restart().press(reply, "Undo")
    assert notes(bot) == {SHOPPING: LIST}


@pytest.mark.parametrize(("insists", "after"), [(False, LIST), (True, "tea")])
def test_a_note_that_exists_is_created_anew_only_if_claude_insists(bot, claude, insists, after):
    anew = edit("create", "/notes/Shopping.md", file_text="tea")
    claude.script([anew, anew], *[anew] * insists, "Fine.")
    bot.say("Tee auf die Liste")
    assert "3: oat milk" in claude.requests[3].tool_results[1]["text"]
    assert notes(bot) == {SHOPPING: after}


def test_a_bad_edit_changes_nothing_and_says_how_to_mend_it(bot, use):
    mistakes = [
        (edit("str_replace", old_str="milk", new_str="tea"), "2 matches"),
        (edit("str_replace", old_str="jam", new_str="tea"), "0 matches"),
        (edit("str_replace", new_str="tea"), "0 matches"),
        (edit("insert", insert_line=4, insert_text="tea"), "from 0 to 3"),
        (edit("view", view_range=[7, 9]), "lines 1 to 3"),
        (edit("view", "/notes/jobs.md"), "no note called jobs"),
        (edit("create"), "needs file_text"),
        (edit("undo_edit"), "'str_replace'"),
        (edit("insert", insert_line=0, insert_text="x" * limits.NOTE_LENGTH), "up to 10000 characters"),
    ]
    reply = use(*(mistake for mistake, _ in mistakes))

    for error, (_, advice) in zip(reply.errors, mistakes, strict=True):
        assert advice in error
    assert notes(bot) == {SHOPPING: LIST}


def test_no_path_reaches_a_file(bot, use, tmp_path):
    (diary := tmp_path / "diary.md").write_text("private")
    paths = [str(diary), f"/notes/..{diary}"]
    reply = use(*(edit(command, path, file_text="x") for path in paths for command in ("view", "create")))

    assert len(reply.errors) == 4
    assert (diary.read_text(), notes(bot)) == ("private", {SHOPPING: LIST})


def test_a_chat_holds_fifty_notes(bot, use):
    reply = use(*(edit("create", f"/notes/{number}.md", file_text="x") for number in range(50)))
    assert reply.errors == ["A chat can have up to 50 notes. Delete one first."]
    assert len(notes(bot)) == 50


def test_a_list_is_delivered_as_it_stands_on_the_day_with_no_model(bot, claude, use):
    use(call("set_reminder", content="shop", timestamp="2026-03-14 10:00", note=SHOPPING))
    use(edit("insert", insert_line=0, insert_text="tea"))
    asked = len(claude.requests)

    assert [ring.text for ring in bot.wait(days=7)] == ["⏰ shop\n\ntea\nmilk\neggs\noat milk"]
    assert len(claude.requests) == asked
    assert "shopping" in bot.say("/notes").text


def test_the_preferences_note_goes_with_every_later_message(bot, claude, use):
    use(edit("create", "/notes/preferences.md", file_text="after work is 18:30"))
    bot.jump(days=5)
    use(call("list_reminders"))
    assert "after work is 18:30" in claude.requests[-1].last_user_text


def test_export_and_forget_cover_notes(bot):
    assert b"oat milk" in bot.say("/export").file.content

    question = bot.say("/forget")
    bot.press(question, next(iter(question.buttons)))
    assert notes(bot) == {}
