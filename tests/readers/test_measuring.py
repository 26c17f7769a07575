"""The call counts, the size of the fixed prompt, and the judge behind `make eval`."""

import json

import pytest

from benchmarks import calls, conversations
from reminderd.readers.claude import interpreter, toolbox
from tests.fakes.claude import call

MOVE = {
    "language": "de",
    "given": ["vet tomorrow at 9am"],
    "say": ["Verschieb das auf 16 Uhr"],
    "reminders": [{"task": "vet", "times": ["03-11 16:00"]}],
}


@pytest.mark.parametrize("name", calls.SCRIPTS)
def test_an_everyday_message_needs_no_more_calls_than_the_manual_says(name):
    assert calls.count(calls.SCRIPTS[name]) == calls.SCRIPTS[name].target


def test_the_fixed_prompt_is_under_8000_tokens():
    fixed = json.dumps([interpreter.PROMPT, toolbox.definitions(True)], separators=(",", ":"))
    assert len(fixed) / 3.5 < 8_000


def test_each_tool_and_each_parameter_is_described():
    def undescribed(schema):
        for name, inner in schema.get("items", schema).get("properties", {}).items():
            yield from [name] * ("description" not in inner) + list(undescribed(inner))

    for tool in toolbox.definitions(True)[:-1]:
        assert tool["description"].count(". ") in (2, 3), tool["name"]
        assert list(undescribed(tool["input_schema"])) == []


@pytest.mark.parametrize(
    ("response", "verdict"),
    [
        (call("change_reminder", reminder_id=1, timestamp="2026-03-11T16:00", final=True), "right"),
        (call("set_reminder", content="vet", timestamp="2026-03-11T16:00", final=True), "wrong"),
        ("Verschoben!", "wrong"),
        (call("ask", question="Heute oder morgen?"), "asked"),
    ],
)
def test_a_conversation_is_judged_by_its_stored_rows(bot, claude, response, verdict):
    claude.script(response)
    result = conversations.play(bot, MOVE, bot.settings)
    assert (result.verdict, result.calls) == (verdict, 1)


@pytest.mark.parametrize(("quantity", "verdict"), [(0.5, "right"), (1, "wrong")])
def test_a_carer_s_medicine_is_judged_by_its_numbers(bot, claude, quantity, verdict):
    wanted = {"task": "enalapril", "times": ["03-10 21:00"], "quantity": 0.5, "alert_minutes": 30}
    case = {"language": "es", "by_carer": True, "say": ["la mitad, para Ada"], "reminders": [wanted]}
    setting = {"content": "enalapril", "timestamp": "2026-03-10T21:00", "person": "Ada", "alert_minutes": 30}
    claude.script(
        call("set_reminder", **setting, medicine={"name": "enalapril", "quantity": quantity}, final=True)
    )
    assert conversations.play(bot, case, bot.settings).verdict == verdict
