"""Claude gives a medicine as data, and its slips go back to it. The replies are scripted."""

import json

import pytest

from reminderd.store.tables import Medicine, Stock
from reminderd.text import catalogues
from reminderd.text.language import Translator
from reminderd.views import units
from tests.fakes.claude import Reply, call
from tests.harness import GROUP
from tests.record.people import record

NIGHTLY = {"timestamp": "2026-03-10T21:00", "repeat": "FREQ=DAILY"}
THRICE = NIGHTLY | {"times": ["07:00", "14:30", "21:00"]}


def setting(content, name="enalapril", fields=None, **more):
    return call("set_reminder", content=content, medicine={"name": name, **(fields or {})}, **NIGHTLY | more)


def about(tool, name="enalapril", reminder_id=1, **arguments):
    return call(tool, reminder_id=reminder_id, medicine_name=name, **arguments)


def left_after(bot, until):
    for ring in bot.wait(until):
        if "Done" in ring.buttons:
            bot.press(ring, "Done")
    return bot.say("/stock").text.splitlines()[0].partition(": ")[2]


@pytest.mark.parametrize(
    ("content", "fields", "uses", "left"),
    [
        ("medio comprimido de enalapril", {"quantity": 0.5}, "0.5 tablet", "29 left"),
        ("enalapril, due compresse", {"quantity": 2, "strength": "5 mg"}, "2 tablets × 5 mg", "26 left"),
        ("enalapril 5mg", {"quantity": 0.5, "strength": "10 mg"}, "0.5 tablet × 10 mg", "29 left"),
        ("enalapril 半錠", {"quantity": 0.5, "unit": "tablet"}, "0.5 tablet", "29 left"),
        (
            "enalapril",
            {"quantity": 2.5, "unit": "ml", "strength": "1 mg/ml"},
            "2.5 ml (2.5 mg)",
            "25 ml left",
        ),
    ],
)
def test_one_call_sets_a_medicine_and_its_stock_in_any_language(bot, claude, content, fields, uses, left):
    claude.script(setting(content, fields=fields, stock=30, final=True))
    assert f"One dose uses {uses}." in bot.say("ecco").text
    assert left_after(bot, "2026-03-11 22:00").startswith(left)


def test_a_taper_is_made_up_from_tablets_of_its_strength(bot, use):
    stages = [{"days": 1, "amount": "20 mg"}, {"days": 1, "amount": "7.5 mg"}]
    use(setting("pred", "prednisolone", {"strength": "5 mg"}, stages=stages, stock=30))
    assert left_after(bot, "2026-03-11 22:00").startswith("24.5 left")


def test_a_new_weight_takes_more_of_the_same_tablets(bot, use):
    use(setting("enalapril 5mg", fields={"quantity": 0.5, "strength": "10 mg"}, stock=30))
    assert "a dose uses 2" in use(about("change_doses", amount="20 mg")).results[0]["text"]
    assert left_after(bot, "2026-03-10 22:00").startswith("28 left")


@pytest.mark.parametrize(
    ("arguments", "total"),
    [
        (THRICE | {"days": 7}, 21),
        ({"repeat": "FREQ=HOURLY;INTERVAL=6", "days": 5}, 20),
        ({"repeat": "FREQ=WEEKLY", "days": 28}, 4),
        ({"stages": [{"days": 2}, {"days": 1, "off": True}], "cycle": True, "days": 9}, 6),
    ],
)
def test_code_counts_the_doses_of_a_course(use, arguments, total):
    assert f"times left {total} of {total}" in use(setting("enalapril", **arguments)).results[0]["text"]


def test_a_course_is_extended_in_days(use):
    use(setting("enalapril", **THRICE, days=2))
    assert "times left 15 of 15" in use(about("change_reminder", days=5)).results[0]["text"]


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (call("set_reminder", content="zwei Tabletten Enalapril", **NIGHTLY), "medicine.quantity"),
        (setting("enalapril 2 tablets", fields={"quantity": 1}), "not the one in medicine"),
        (setting("enalapril 5mg", fields={"strength": "50 mg"}), "not the one in medicine"),
        (setting("enalapril", fields={"dose": 2}), "dose"),
        (setting("enalapril", fields={"as_needed": True}), "has no times"),
        (setting("enalapril", times=["08:00", "21:00"], amounts=["una", "due compresse"]), "digits"),
        (setting("enalapril", weekday="Tuesday"), "FREQ=WEEKLY"),
        (setting("enalapril", repeat="FREQ=WEEKLY;BYDAY=FR"), "an extra dose"),
        (setting("enalapril", **THRICE | {"repeat": "FREQ=DAILY;COUNT=7"}), "give days"),
        (setting("enalapril", **THRICE | {"repeat": "FREQ=DAILY;COUNT=6"}), "give days"),
        (setting("enalapril", repeat="FREQ=DAILY;COUNT=3", days=3), "not both"),
    ],
)
def test_a_slip_in_a_new_medicine_is_sent_back(bot, use, slip, advice):
    assert advice in use(slip, saying="dreimal am Tag, sechs Tage").errors[0]
    assert bot.rows() == []


def test_a_count_that_fits_the_days_in_the_message_passes(use):
    course = setting("enalapril", **THRICE | {"repeat": "FREQ=DAILY;COUNT=21"})
    assert use(course, saying="dreimal am Tag, 7 Tage").errors == []


def test_a_second_log_is_sent_back_and_then_asked_about(bot, claude):
    bot.say("/remind ibuprofen 400mg as needed")
    again = call("set_reminder", content="Ibu 400", medicine={"name": "ibuprofen", "as_needed": True})
    claude.script([again, again], again, "Bitte wählen.")
    assert "Add another" in bot.say("Ibu bei Bedarf").buttons
    assert ["Reminder 1" in each["text"] for each in claude.requests[1].tool_results] == [True, True]
    assert len(bot.rows()) == 1


@pytest.fixture
def two(bot):
    bot.say("/remind warfarin 3mg every day at 6pm")
    bot.say("/remind wellbutrin 150mg every day at 8am")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("wellbutrin", "another's: Reminder 2"), (None, "give medicine_name"), ("warfarin", "names Reminder 2")],
)
def test_a_change_needs_a_name_that_agrees_with_its_id_and_the_message(bot, use, two, name, advice):
    assert advice in use(about("cancel_reminder", name), saying="Wellbutrin abgesetzt").errors[0]
    assert len(bot.due()) == 2


def test_a_refill_that_is_given_twice_counts_once(bot, use, two):
    use(about("count_stock", "warfarin", quantity=10))
    reply = use(*[about("refill_stock", "warfarin", quantity=28)] * 2)
    assert (len(reply.errors), left_after(bot, "2026-03-10 15:00")) == (1, "38 left")


def test_a_stock_is_given_a_warning_and_dropped(bot, use, two):
    use(about("count_stock", "warfarin", quantity=10), about("change_stock", "warfarin", warn_days=3))
    assert bot.rows(Stock)[0].warn_days == 3
    use(about("change_stock", "warfarin", stop=True))
    assert bot.rows(Stock) == []


def test_the_text_and_the_numbers_of_a_dose_change_together(bot, use):
    def change(**arguments):
        return use(call("change_medicine", reminder_id=1, **arguments)).errors

    use(setting("enalapril, mezza compressa", fields={"quantity": 0.5, "strength": "10 mg"}, stock=30))
    name, whole = {"name": "enalapril"}, "enalapril, una compressa"
    assert "change_medicine" in use(about("change_reminder", content=whole)).errors[0]
    assert "Give quantity" in change(content=whole, medicine=name)[0]
    assert "give content too" in change(medicine=name | {"quantity": 1})[0]
    assert change(medicine=name | {"gap_hours": 12}) == []
    assert left_after(bot, "2026-03-10 22:00") == "29.5 left"
    assert change(content=whole, medicine=name | {"quantity": 1}) == []
    assert left_after(bot, "2026-03-11 22:00") == "28.5 left"
    assert [row.ceiling for row in bot.rows(Medicine)] == [{"gap_seconds": 43_200}]


def test_tablets_of_a_new_strength_do_not_come_off_the_old_count(bot, use):
    use(setting("enalapril 5mg", stock=30))
    stronger = {"name": "enalapril", "strength": "10 mg", "quantity": 1}
    reply = use(call("change_medicine", reminder_id=1, content="enalapril 10mg", medicine=stronger))
    assert "no count of tablets of this strength" in reply.text
    assert left_after(bot, "2026-03-10 22:00") == "30 left (5 mg)"


def test_a_new_amount_does_not_ring_beside_the_old_one(use):
    use(setting("enalapril, mezza compressa", fields={"quantity": 0.5}))
    assert "mezza compressa 1 tablet" in use(about("change_doses", amount="1 tablet")).errors[0]


def test_an_errand_about_a_medicine_is_no_dose(bot, use, two):
    use(call("set_reminder", content="Warfarin abholen", timestamp="2026-03-11T17:00", is_chore=True))
    assert [bool(row.medicine_id) for row in bot.rows()] == [True, True, False]


def test_the_context_has_each_medicine_and_a_log_is_kept_to_its_limits(bot, claude, use):
    fields = {"name": "ibuprofen", "as_needed": True, "quantity": 2, "strength": "200 mg", "gap_hours": 6}
    use(call("set_reminder", content="Ibuprofen", medicine=fields | {"most_amount": "1200 mg"}, stock=20))
    bot.wait(hours=1)
    assert "not before 21:00" in use(about("mark_occurrence", "ibuprofen", mark="done")).text
    reply = use(*(call("show", view=view) for view in ("limits", "stock", "medicines")))
    assert all(part in reply.text for part in ("400 mg. Your most: 1200 mg", "18 left", "💊 Ibuprofen"))
    told = claude.requests[-2].last_user_text
    assert 'medicine "ibuprofen"; next dose: quantity 2, unit tablet, strength 200 mg' in told
    assert "gap_hours 6; most in 24 hours 1200 mg; last taken 2026-03-10T15:00" in told
    assert "stock 18 of 200 mg (a dose uses 2)" in told


def test_a_dose_that_is_taken_early_keeps_its_amount(bot, use, two):
    use(about("mark_occurrence", "warfarin", mark="done", which="next", amount="1.5 mg"))
    assert record(bot) == ["10 18:00 done 10 14:00 1.5 mg"]


def test_a_carer_sets_stages_and_an_alert_in_one_call(bot, ada, bo, claude):
    bo.say("/timezone Berlin")
    stages = [{"days": 1, "amount": "10 mg"}, {"amount": "5 mg"}]
    claude.script(setting("enalapril", stages=stages, person="Ada", alert_minutes=30, final=True))
    assert "tell you if it has no answer after 30 minutes" in bo.say("bitte").text
    assert "enalapril 10 mg" in ada.wait("03-10 21:00")[-1].text
    bot.wait(minutes=30)
    assert "not answered" in bo.last.text


@pytest.mark.parametrize("more", [{"stock": 30}, {"fields": {"most_doses": 9}}])
def test_a_carer_gives_no_stock_and_no_limit(bot, bo, use, more):
    assert "Only Ada" in use(setting("enalapril", person="Ada", **more), user=bo.id, name="Bo").errors[0]
    assert bot.rows() == []


def test_a_label_s_limit_does_not_keep_a_carer_from_setting_it(bot, bo):
    reply = bot.restart(interpreter="offline").say(
        "remind Ada to take codeine 30mg every 6 hours, max 4 doses a day", bo.id
    )
    assert "Only Ada can give" in reply.text and [row.ceiling for row in bot.rows(Medicine)] == [None]


def test_a_photo_of_labels_gets_the_preview_of_a_pasted_list(bot, claude):
    pasted = "ramipril 5mg take one at night\nsenna 7.5mg 2 tablets nocte"
    expected = bot.say(f"/remind {pasted}")
    texts = [line[5:] for line in expected.text.splitlines() if line.startswith("Set: ")]
    labels = [setting(text, text.split()[0], timestamp="2026-03-10T20:00", final=True) for text in texts]
    for message in ({"text": pasted}, {"photo": b"\xff\xd8 two labels"}):
        claude.script(labels)
        preview = bot.say(**message)
        assert (preview.text, list(preview.buttons)) == (expected.text, ["Confirm", "Never mind"])
    assert bot.rows() == []
    bot.press(preview, "Confirm")
    assert [(row.text, row.origin) for row in bot.rows()] == [(text, {}) for text in texts] and texts[1:]


def test_an_amount_and_times_are_changed_for_a_while(bot, use, two):
    tonight = about("change_doses", "warfarin", amount="4mg", until="2026-03-11T00:00")
    later = about(
        "change_doses", "warfarin", times=["19:00"], start="2026-03-11T00:00", until="2026-03-12T00:00"
    )
    assert use(tonight, later, about("cancel_reminder", "wellbutrin", 2)).errors == []
    assert [ring.text for ring in bot.wait("2026-03-11 18:30")] == ["⏰ warfarin 4mg"]
    assert bot.wait("2026-03-11 19:00")[0].text.startswith("⏰ warfarin 3mg")
    assert bot.due() == [("warfarin 3mg", "2026-03-12 18:00")]


def test_a_meal_s_time_is_a_setting_that_the_context_gives(claude, use):
    use(call("change_setting", name="breakfast", value="07:30"))
    use(call("list_reminders"))
    assert "breakfast 07:30" in claude.requests[-2].last_user_text


def test_a_carer_s_context_has_only_what_is_shared_and_only_in_private(bot, ada, bo, claude, use):
    use(setting("enalapril", fields={"gap_hours": 7}, stock=30, carer="Bo"), name="Ada")
    ada.say("/remind sertraline 50mg every day at 9pm")
    ada.wait("03-10 21:10")
    views = [call("show", view=view, person="Ada") for view in ("days", "medicines", "record", "limits")]
    asked, as_bo = len(claude.requests), {"user": bo.id, "name": "Bo"}
    reply = use(
        *views, setting("sertraline", "sertraline", person="Ada", timestamp="2026-03-11T21:00"), **as_bo
    )
    told = json.dumps([each["messages"] for each in claude.requests[asked:]])
    assert reply.errors == [] and "waits for Ada" in reply.text
    assert "rang and not marked done" in claude.requests[asked].last_user_text and "stock 30" in told
    assert "50mg" not in told + reply.text and "gap_hours" not in told and "7 hours" not in told
    use(call("list_reminders"), saying="@reminderd_bot well?", chat=GROUP, **as_bo)
    assert "enalapril" not in json.dumps(claude.requests[-1]["messages"])


@pytest.mark.parametrize("words", [[], ["Impostato per le 21."]])
def test_a_language_with_no_catalogue_gets_a_sentence_above_the_receipt(bot, claude, words):
    claude.script([*words, setting("enalapril", final=True)], *([] if words else ["Impostato per le 21."]))
    assert bot.say("ogni sera", language="it").text.startswith("Impostato per le 21.\n\n✅ Reminder set")


def test_a_refused_message_is_left_out_and_after_two_so_is_all_before(bot, claude):
    def history(*replies):
        claude.script(*replies)
        for place in range(len(replies)):
            bot.say(f"Nachricht {len(claude.requests)} von {place}")
        return len(claude.requests[-1]["messages"]) // 2

    refusal = Reply("Nein", stop="refusal")
    assert history("Ja.", refusal, "Ja.") == 1
    assert history(refusal, refusal, "Ja.") == 0


@pytest.mark.parametrize(
    ("language", "stored", "shown"),
    [
        ("de", "1 Tabletten", "1 Tablette"),
        ("de", "28.5", "28,5"),
        ("de", "0.5 tablet", "0,5 Tabletten"),
        ("ru", "2 tablets", "2 таблетки"),
        ("ru", "5 tablets", "5 таблеток"),
        ("ru", "1.5 tablets", "1,5 таблетки"),
        ("en", "1200.5 mg", "1200.5 mg"),
        ("en", "2 scoop", "2 scoops"),
    ],
)
def test_units_and_numbers_are_in_the_reader_s_language(monkeypatch, language, stored, shown):
    forms = {"de": ("{n} Tablette", "{n} Tabletten"), "ru": ("{n} таблетка", "{n} таблетки", "{n} таблеток")}
    for code, texts in forms.items():
        monkeypatch.setitem(catalogues.load(code).translations, ("{n} tablet", "{n} tablets"), texts)
    assert units.amount(Translator(language), stored) == shown


def tablets(quantity, strength=None):
    return {"quantity": quantity, "unit": "tablet"} | ({"strength": strength} if strength else {})


def change(content, fields, name="enalapril"):
    return about("change_medicine", name, content=content, medicine={"name": name, **fields})


def test_other_tablets_of_the_same_dose_get_a_stock_of_their_own(bot, use):
    use(setting("enalapril 10 mg, 1 Tablette", fields=tablets(1, "10 mg"), stock=30))
    use(change("enalapril 5 mg, 2 Tabletten", tablets(2, "5 mg")), about("refill_stock", quantity=100))
    assert [line for line in bot.say("/stock").text.splitlines() if "left" in line] == [
        "📦 enalapril: 30 left (10 mg)",
        "📦 enalapril: 100 left (5 mg)",
    ]
    assert "30 left (10 mg)\nThe present dose does not come from these." in bot.say("/stock").text


def test_a_new_number_of_tablets_keeps_their_strength_or_asks_for_it(bot, use):
    use(setting("enalapril 5 mg, una pastilla", fields=tablets(1, "5 mg")))
    assert "2 tablets × 5 mg" in use(change("enalapril 5 mg, dos pastillas", tablets(2))).text
    assert "give strength too" in use(change("enalapril 15 mg", tablets(3))).errors[0]


def test_a_new_text_that_names_another_drug_goes_back(use):
    use(setting("enalapril 5 mg"))
    assert "content names" in use(change("ramipril 10 mg", {"strength": "10 mg"})).errors[0]


def test_a_refill_shows_the_count_before_it_and_is_not_added_again_unseen(use):
    use(setting("enalapril 5 mg", stock=30))
    assert "The count before this was 30." in use(about("refill_stock", quantity=56)).text
    assert "counted already" in use(about("refill_stock", quantity=56)).errors[0]


@pytest.mark.parametrize(
    ("name", "strength", "goes_back"),
    [
        ("эналаприл", "10 mg", True),
        ("renitec", "5 mg", True),
        ("renitec", "2 mg", False),
        ("amlodipine", "5 mg", False),
    ],
)
def test_what_may_be_another_name_of_a_medicine_goes_back(use, name, strength, goes_back):
    use(setting("enalapril 5 mg"))
    assert bool(use(setting(name, name, {"strength": strength})).errors) == goes_back


def test_a_daily_dose_goes_back_if_the_message_speaks_of_a_week(use):
    reply = use(setting("Methotrexat 15 mg", "methotrexat"), saying="Methotrexat einmal pro Woche")
    assert "speaks of a week" in reply.errors[0]


def test_all_but_one_may_name_only_the_other(bot, use):
    use(setting("enalapril 5 mg"), setting("aspirin 75 mg", "aspirin"))
    bot.wait(hours=7)
    assert not use(about("mark_occurrence", mark="done"), saying="alle außer Aspirin genommen").errors


def test_limits_that_were_shown_before_a_dose_are_drawn_again(use):
    use(
        call(
            "set_reminder",
            content="enalapril",
            medicine={"name": "enalapril", "as_needed": True, "gap_hours": 6},
        )
    )
    reply = use(call("show", view="limits"), about("mark_occurrence", mark="done"))
    assert "allow another now" not in reply.text and reply.text.count("not before") == 2


def test_a_preview_names_the_line_that_was_left_out(use):
    calls = setting("Losartana 50 mg", "losartana"), setting("Omeprazol 20 mg", "omeprazol")
    reply = use(*calls, saying="Losartana 50 mg à noite\nSinvastatina 20 mg à noite\nOmeprazol 20 mg à noite")
    assert reply.text.endswith("These lines are not in it:\n• Sinvastatina 20 mg à noite")


def test_a_receipt_says_once_what_a_dose_uses(bot, claude):
    fields = {"name": "ibuprofen", "as_needed": True, "quantity": 2, "strength": "200 mg"}
    fields["most_amount"] = "1200 mg"
    claude.script(call("set_reminder", content="Ibuprofen", medicine=fields, stock=20, final=True))
    told = [line for line in bot.say("ecco").text.splitlines() if "One dose" in line]
    assert told == ["One dose uses 2 tablets × 200 mg.", "One dose counts as 400 mg."]
