"""Medicines in spreadsheets: our own export, and a list that a person or a pharmacy wrote."""

from reminderd.store.tables import Medicine


def sheet(text):
    return ("meds.csv", "text/csv", text.encode())


def test_a_medicine_taken_as_needed_is_exported_and_comes_back_with_its_limits(bot):
    bot.say("ibuprofen 200mg as needed, at most every 6 hours, max 1200 mg a day")
    exported = bot.say("/export csv").file.content.decode()
    assert "Imported before: 1." in bot.say(document=sheet(exported)).text
    question = bot.say(document=sheet(exported), user=1002)
    assert "ibuprofen 200mg: As needed" in question.text
    bot.press(question, "Confirm")
    assert [(row.text, row.kind, row.due_at) for row in bot.rows()] == [
        ("ibuprofen 200mg", "as_needed", None)
    ] * 2
    assert [each.ceiling for each in bot.rows(Medicine)] == [
        {"gap_seconds": 21600, "most": 1200, "unit": "mg"}
    ] * 2
