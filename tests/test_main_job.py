"""A message in, a stored reminder, a notification out."""

from tests.fakes.claude import Reply, call
from tests.harness import on_both_databases


@on_both_databases
def test_the_dentist_through_claudes_three_tools(bot, claude):
    claude.script(
        call("get_current_datetime"),
        call("add_duration_to_datetime", datetime_str="2026-03-10 14:00:00", duration=3, unit="days"),
        call("set_reminder", content="dentist", timestamp="2026-03-13T14:00:00-04:00"),
        Reply("Will do."),
    )
    receipt = bot.with_claude().say("remind me about the dentist in 3 days")

    results = [request.tool_results[0]["text"] for request in claude.requests[1:]]
    assert results[0].startswith("2026-03-10T14:00:00-04:00 (Tuesday, America/New_York)")
    assert results[1] == "2026-03-13T14:00:00-04:00 (Friday, America/New_York)"
    assert receipt.text.startswith("Will do.\n\n✅ Reminder set: dentist\n🗓 Fri, Mar 13 at 14:00")
    assert list(receipt.buttons) == ["That zone is right", "Undo"]

    assert bot.restart().wait("2026-03-13 13:59:59") == []
    (ring,) = bot.wait(seconds=1)
    assert (ring.text, list(ring.buttons)) == ("⏰ dentist", ["Done", "10 min", "1 h", "Tomorrow"])
    assert len(claude.requests) == 4

    assert bot.press(ring, "Done") == "✅ Done: Fri, Mar 13 at 14:00"
    assert ring.text == "⏰ dentist\n✅ Done: Fri, Mar 13 at 14:00"
    assert bot.wait(days=7) == []


@on_both_databases
def test_the_dentist_without_claude(bot):
    receipt = bot.say("remind me about the dentist in 3 days")
    assert "Fri, Mar 13 at 14:00" in receipt.text
    assert [ring.text for ring in bot.wait(days=30)] == ["⏰ the dentist"]
