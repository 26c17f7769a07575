"""Claude's tools for the record and for carers. Its replies are scripted, and measure no model."""

import json
import re
from datetime import timedelta

import pytest

from tests.fakes.claude import call
from tests.harness import GROUP, at
from tests.record.people import record


@pytest.fixture
def use(bot, claude):
    """Has Claude answer someone's message with some final calls, and returns the bot's reply."""

    def use(person, *calls, saying="please see to that", **details):
        bot.with_claude(model_timeout=120)
        claude.script([call(name, **arguments, final=True) for name, arguments in calls], "No.")
        reply = person.say(saying, **details)
        claude.queue.clear()
        return reply

    return use


def about(tool, name="pills", reminder_id=1, **arguments):
    return tool, {"reminder_id": reminder_id, "medicine_name": name, **arguments}


def marking(mark, name="pills", **arguments):
    return about("mark_occurrence", name, mark=mark, **arguments)


LOG = {
    "content": "ibuprofen",
    "medicine": {"name": "ibuprofen", "as_needed": True, "gap_hours": 6},
    "stock": 20,
}


def test_claude_records_and_corrects_a_dose_with_no_offer_of_a_reminder(bot, ada, use):
    ada.say("pills every day at 8pm")
    ada.wait("03-11 21:00")
    reply = use(ada, marking("done", at="2026-03-11T20:15", amount="half"), saying="swallowed one at 8:15")
    assert list(reply.buttons) == ["Undo"]
    use(ada, marking("skipped", which="2026-03-10T20:00"))
    assert record(bot) == ["10 20:00 skipped", "11 20:00 done 11 20:15 ½"]


def test_claude_keeps_a_log_and_a_stock_and_sends_a_report(bot, ada, use, charts):
    reply = use(ada, ("set_reminder", LOG), saying="ibuprofen every 6 hours at most")
    assert "never rings" in reply.text and not any("instead" in label for label in reply.buttons)
    ada.wait("03-10 15:00")
    assert "not before 21:00" in use(ada, marking("done", "ibuprofen")).text
    assert "19 left" in use(ada, ("show", {"view": "stock"})).text
    use(ada, ("send_report", {}))
    assert [message.file.name for message in ada.inbox if message.file] == [
        "doses.csv",
        "doses.png",
        "doses.pdf",
    ]


def test_claude_reaches_a_linked_person_and_only_what_they_share(bot, ada, bo, use, claude):
    ada.say("secret diary every day at 7am")
    bo.say("/timezone Berlin")
    setting = {"content": "insulin", "timestamp": "2026-03-10T20:00", "repeat": "FREQ=DAILY"}
    reply = use(ada, ("set_reminder", setting), about("share_reminder", "insulin", 2, shared=True))
    assert "tell Bo if it has no answer" in reply.text
    use(bo, ("set_reminder", setting | {"person": "Ada", "content": "drops"}))
    assert ("drops", "2026-03-10 20:00") in bot.due()
    asked = len(claude.requests)
    use(bo, ("show", {"view": "reminders", "person": "Ada"}))
    assert "insulin" in bo.last.text and "secret" not in json.dumps(claude.requests[asked:]) + bo.last.text


def test_a_forward_cannot_share_a_reminder_without_the_user_s_word(ada, bo, use):
    ada.say("secret diary every day at 7am")
    reply = use(ada, ("share_reminder", {"shared": True, "reminder_id": 1}), forwarded=True)
    assert "Confirm" in reply.buttons and "secret" not in bo.last.text


def test_a_moved_dose_can_be_marked_by_its_new_time(bot, ada, use):
    ada.say("pills every day at 8pm")
    ada.say("move today's pills to 11pm")
    ada.wait("03-10 22:30")
    use(ada, marking("done", which="2026-03-10T23:00", amount="half"))
    assert record(bot) == ["10 20:00 done 10 22:30 ½"]


@pytest.mark.parametrize(
    ("tool", "arguments", "rings"),
    [
        ("change_reminder", {"timestamp": "2026-03-10T22:00"}, "03-10 22:00"),
        ("change_reminder", {"times": ["22:00"]}, "03-10 22:00"),
        ("pause_reminder", {"paused": True, "until": "2026-03-11T21:00"}, "03-12 20:00"),
        (
            "move_occurrence",
            {"which": "2026-03-10T20:00", "to": "2026-03-10T23:00"},
            "03-10 23:00",
        ),
    ],
)
def test_claude_reads_a_carer_s_times_on_the_person_s_clock(bot, ada, bo, use, tool, arguments, rings):
    bo.say("/timezone Berlin")
    bo.say("remind Ada to stretch every day at 8pm")
    use(bo, (tool, {"reminder_id": 1, **arguments}))
    bot.clock.now = at(f"2026-{rings}") - timedelta(minutes=1)
    assert not any("Done" in message.buttons for message in bot.settle())
    assert ["stretch" in message.text for message in ada.wait(rings)] == [True]


def test_a_delay_that_claude_counts_for_a_carer_is_the_same_instant_for_the_person(bot, ada, bo, claude):
    bo.say("/timezone Berlin")
    bo.say("remind Ada to stretch at 8pm")
    bot.with_claude(model_timeout=120)
    claude.script(
        [
            call("add_duration_to_datetime", datetime_str="2026-03-10T19:00", duration=1, unit="hours"),
        ],
        [call("change_reminder", reminder_id=1, timestamp="2026-03-10T20:00:00+01:00", final=True)],
    )
    bo.say("please see to that")
    assert bot.due() == [("stretch", "2026-03-10 15:00")]


TWICE = {"timestamp": "2026-03-10T20:00", "repeat": "FREQ=DAILY", "times": ["08:00", "20:00"]}
BY_TIME = TWICE | {"content": "insulin", "amounts": ["10 units", "6 units"]}
PLAIN = TWICE | {"content": "insulin 6 units"}
LATER = {"times": ["09:00", "21:00"]}
EIGHT = about("change_doses", "insulin", amount="8 units")


def change(**arguments):
    return about("change_reminder", "insulin", **arguments)


@pytest.mark.parametrize(
    ("setting", "is_snoozed", "calls", "amounts"),
    [
        (BY_TIME, False, [change(**LATER, amounts=["12 units", "8 units"])], ["8", "12"]),
        (BY_TIME, False, [change(**LATER, amounts=["6 units", "10 units"])], ["10", "6"]),
        (BY_TIME, True, [change(times=["08:00", "20:00"], amounts=["12 units", "8 units"])], ["8", "12"]),
        (PLAIN, False, [change(**LATER), EIGHT], ["8", "8"]),
        (
            PLAIN,
            False,
            [
                about("change_medicine", "insulin", content="insulin 8 units", medicine={"name": "insulin"}),
                change(**LATER),
            ],
            ["8", "8"],
        ),
        (PLAIN, True, [EIGHT], ["8", "8"]),
    ],
)
def test_a_dose_that_rings_again_has_the_new_amount(ada, use, setting, is_snoozed, calls, amounts):
    use(ada, ("set_reminder", setting))
    ada.wait("03-10 20:10")
    if is_snoozed:
        ada.say("/snooze 1.1 1h")
    use(ada, *calls)
    assert [re.search(r"(\d+) units", ring.text)[1] for ring in ada.wait("03-11 10:00")] == amounts


def test_naming_an_old_dose_does_not_rewrite_when_it_was_taken(bot, ada, use):
    ada.say("pills every day at 8pm")
    ada.wait("03-10 23:00")
    ada.say("done")
    ada.wait("03-12 09:00")
    use(ada, marking("done", which="2026-03-10T20:00"))
    use(ada, marking("done", which="2026-03-11T20:00", amount="half"))
    assert record(bot) == ["10 20:00 done 10 23:00", "11 20:00 done 11 20:00 ½"]


def test_a_reply_to_an_old_receipt_shows_claude_nothing_that_is_no_longer_shared(ada, bo, use, claude):
    receipt = bo.say("remind Ada to stretch every day at 8pm")
    ada.say("stop sharing the stretch with Bo")
    ada.say("/rename 1 to secret diary")
    use(bo, ("show", {"view": "reminders"}), reply_to=receipt)
    assert claude.requests and "secret" not in json.dumps(claude.requests)


def test_a_reminder_that_a_carer_replies_to_is_described_on_the_person_s_clock(ada, bo, use, claude):
    bo.say("/timezone Berlin")
    receipt = bo.say("remind Ada to stretch every day at 8pm")
    use(bo, ("show", {"view": "reminders"}), reply_to=receipt)
    assert "next 2026-03-10T20:00:00-04:00" in json.dumps(claude.requests)


def test_in_a_group_a_stock_goes_to_the_log_just_set_and_not_to_a_namesake(bot, ada, bo, use):
    bo.say("/remind ibuprofen as needed", chat=GROUP)
    use(ada, ("set_reminder", LOG), saying="@reminderd_bot mine too", chat=GROUP)
    assert "20 left" in ada.say("/stock #2", chat=GROUP).text
    assert "20 left" not in ada.say("/stock #1", chat=GROUP).text


def test_claude_changes_the_terms_of_a_link_and_a_carer_then_manages(bot, ada, bo, use):
    assert "Bo can manage" in use(ada, ("change_care", {"change": "manage", "name": "Bo"})).text
    use(bo, ("set_reminder", LOG | {"person": "Ada"}))
    assert "20 left" in ada.last.text and "6 hours" in ada.last.text
    assert "21:30" in use(bo, ("change_care", {"change": "glance", "name": "Ada", "at": "21:30"})).text
    assert "Stop sending this" in use(bo, ("show", {"view": "days", "person": "Ada"})).buttons
    use(bo, ("change_care", {"change": "unmanage", "name": "Ada"}))
    assert "I have asked Ada" in use(bo, ("change_care", {"change": "manage", "name": "Ada"})).text
