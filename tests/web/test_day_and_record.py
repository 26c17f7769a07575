"""Answering doses, correcting the record, and what a carer sees."""

import pytest

from reminderd.store.tables import Medicine, Occurrence, Turn
from reminderd.views import reports
from reminderd.web.visits import PAGE
from tests.harness import on_both_databases
from tests.record.people import record


@pytest.fixture
def ring(ada):
    ada.say("ramipril 5mg every day at 3pm")
    return ada.wait("03-10 15:05")[0]


@on_both_databases
def test_done_has_its_receipt_and_undo_and_the_ring_follows(bot, ada, ring, browser):
    sent = len(ada.inbox)
    assert "Done: Tue, Mar 10 at 15:05" in browser.press("Done").text
    assert record(bot) == ["10 15:00 done 10 15:05"] and "✅" in ring.text and len(ada.inbox) == sent
    browser.press("Undo")
    assert record(bot) == ["10 15:00 unmarked"] and "Done" in ring.buttons


def test_skip_and_snooze(bot, ada, ring, browser):
    assert "Snoozed until Tue, Mar 10 at 16:05" in browser.press("In 1 hour").text
    assert len(ada.wait("03-10 16:05")) == 1
    browser.open("/app").press("Skip")
    assert record(bot) == ["10 15:00 skipped"]


def test_all_taken_marks_the_doses_of_one_time_and_no_chore(bot, ada, browser):
    for what in ("ramipril 5mg", "aspirin 75mg", "metformin 500mg", "water the plants"):
        ada.say(f"{what} every day at 3pm")
    together = next(ring for ring in ada.wait("03-10 15:00") if "aspirin" in ring.text)
    browser.open("/app")
    ada.say("/skip 3")
    browser.press("All taken")
    assert [row.state for row in bot.rows(Occurrence)] == ["done", "done", "skipped", "open"]
    assert together.text.count("Done") == 2 and "All taken" not in together.buttons


def test_a_form_that_is_sent_twice_logs_one_dose(bot, ada, browser):
    ada.say("ibuprofen 400mg as needed, at most every 6 hours")
    form = browser.open("/app").form("Taken just now")
    for _ in range(2):
        assert "not before 20:00" in browser.open(*form).text
        bot.wait(minutes=1)
    assert record(bot) == ["10 14:00 done 10 14:00"]


def test_the_box_takes_a_request_and_its_question_is_answered_on_the_page(bot, ada, ring, browser):
    assert "set already" in browser.press("Send", text="ramipril 10mg every day at 3pm").text
    assert "set already" in ada.last.text
    browser.press("Change it")
    assert bot.due() == [("ramipril 10mg", "2026-03-11 15:00")]


def test_today_keeps_what_is_overdue_and_shows_markup_as_text(ada, browser):
    ada.say("/remind <b>post</b> the letter at 5pm")
    ada.wait("03-13 09:00")
    assert "Waiting for an answer Tue, Mar 10 at 17:00 <b>post</b> the letter" in browser.open("/app").text


def test_a_dose_that_the_next_has_overtaken_is_put_down_as_taken_on_time(bot, ada, browser):
    ada.say("insulin 4 units every day at 3pm and 7pm")
    ada.wait("03-10 19:30")
    browser.open("/app").press("Taken")
    assert record(bot) == ["10 15:00 done 10 15:00", "10 19:00 unmarked"]


def test_a_dose_is_corrected_from_the_month(bot, ada, ring, browser):
    ada.wait("04-02 09:00")
    browser.open("/app/record?day=2026-03-10")
    assert "0 of 22 taken" in browser.text
    browser.open("/app/record/1.1").press("Save", mark="done", at="2026-05-01T10:00")
    assert "still to come" in browser.page.errors["at"]
    browser.press("Save", at="2026-03-10T15:30", amount="lots")
    assert list(browser.page.errors) == ["amount"]
    browser.press("Save", amount="2,5 mg")
    assert record(bot)[0] == "10 15:00 done 10 15:30 2.5 mg" and "1 of 22 taken" in browser.text
    browser.open("/app/record/1.1").press("Save", mark="skipped")
    assert record(bot)[0] == "10 15:00 skipped"


def test_the_files_cover_the_chosen_days(ada, ring, browser, monkeypatch):
    async def draw(report):
        return [[report["subtitle"].encode()]]

    monkeypatch.setattr(reports, "draw", draw)
    ada.wait("03-14 09:00")
    period = "?first=2026-03-11&last=2026-03-12"
    assert len(browser.open(f"/app/record/doses.csv{period}").body.splitlines()) == 3
    assert browser.open(f"/app/record/doses.pdf{period}").text.startswith("Mar 11, 2026 – Mar 12, 2026")
    assert browser.headers["Content-Type"] == "application/pdf"
    assert list(browser.open("/app/record/doses.pdf?first=2026-03-11&last=2026-03-01").page.errors) == [
        "last"
    ]


def test_long_lists_are_paged_and_searched(ada, browser):
    ada.say("\n".join(f"task{number} at 5pm" for number in range(15)))
    ada.say("stretch every 10 minutes")
    assert "Page 1 of 2" in browser.open("/app").text and browser.text.count("More") == PAGE
    found = browser.open("/app/reminders?words=TASK12").text
    assert "task12" in found and "task11" not in found


@pytest.mark.parametrize("query", ["day=0001-01-01", "day=9999-12-31", "day=x&page=²&turn=9999999999"])
def test_a_strange_address_is_no_failure(ring, browser, query):
    assert {browser.open(f"/app{path}?{query}").status for path in ("", "/record")} <= {200, 404}


def test_another_users_ids_open_nothing(bot, server, ada, bo, ring):
    theirs = server.sign_in(bo)
    fields = theirs.form("Send")[1] | {"doses": "1.1", "mark": "done", "text": "mine"}
    for path in ("/reminders/1", "/record/1.1", "/medicines/1?for=1", "?for=2"):
        assert theirs.open(f"/app{path}").status == 404
    for path in ("/reminders/1", "/reminders/1/pause", "/record/1.1", "/taken", "/log/1"):
        assert theirs.open(f"/app{path}", fields).status == 404
    assert "no reminder #1" in theirs.open("/app/press", fields | {"command": "/done 1.1"}).text
    assert not any("ramipril" in theirs.open(f"/app?turn={turn}").text for turn in range(1, 6))
    assert record(bot) == ["10 15:00 unmarked"]


def test_a_carer_sees_and_answers_only_what_is_shared(bot, server, ada, bo, ring):
    ada.say("secretol 1mg every day at 3:10pm")
    ada.say("30 ramipril left")
    ada.say("tell Bo if I miss my ramipril")
    ada.wait("03-10 15:10")
    theirs = server.sign_in(bo)
    assert "ramipril" not in theirs.text and "/app?for=1" in theirs.page.links
    for path in (
        "/record/doses.csv?first=2026-03-01&last=2026-03-10&",
        "/reminders?",
        "/medicines?",
        "/record?",
        "?",
    ):
        assert "ramipril" in theirs.open(f"/app{path}for=1").text and "secretol" not in theirs.text
    assert "In 1 hour" not in theirs.text
    theirs.press("Done")
    assert "✅" in ring.text and "Bo" in ring.text and "for=1" in theirs.url
    assert "Preview" not in theirs.open("/app/medicines/1?for=1").text and "Cancel" not in theirs.text
    ada.say("/care end 1")
    assert theirs.open("/app?for=1").status == 404


def test_a_carers_pages_keep_nothing_of_someone_who_is_erased(bot, server, ada, bo, ring):
    ada.say("tell Bo if I miss my ramipril")
    assert "ramipril" in server.sign_in(bo).press("Send", text="/show 1").text
    ada.press(ada.say("/forget"), "Delete")
    assert "ramipril" not in str([turn.details for turn in bot.rows(Turn)])


def test_a_carers_preview_tells_nothing_of_a_medicine_that_is_not_shared(server, ada, bo, ring):
    ada.say("30 ramipril left")
    theirs = server.sign_in(bo).open("/app/medicines/new?for=1")
    shown = theirs.press("Preview", name="Ramipril", strength="10", time0="21:00").text
    assert "Ramipril 10 mg 🔁 every day at 21:00" in shown and "📦" not in shown and "5mg" not in shown
    theirs.press("Save")
    assert "5mg" not in theirs.text and "set already" in ada.last.text


def test_a_carers_form_cannot_give_limits(bot, server, ada, bo):
    theirs = server.sign_in(bo).open("/app/medicines/new?for=1")
    address, fields = theirs.form("Preview", name="Donepezil", time0="21:00")
    seen = theirs.open(address, fields | {"gap": "4"}).form("Preview")[1]["seen"]
    theirs.open(address, fields | {"gap": "4", "seen": seen, "save": "yes"})
    assert not any(medicine.ceiling for medicine in bot.rows(Medicine))


def test_a_carer_who_manages_has_the_whole_form(bot, server, ada, bo, ring):
    ada.say("let Bo manage my medicines")
    theirs = server.sign_in(bo)
    assert "partial" not in theirs.open("/app/medicines?for=1").text
    theirs.open("/app/medicines/1?for=1").save(stock="30", gap="4")
    assert "30 left" in ada.last.text and "4 hours" in ada.last.text
    theirs.open("/app/medicines/new?for=1").save(name="Ibuprofen", repeat="needed", gap="6")
    assert "Ibuprofen" in ada.last.text and "6 hours" in ada.last.text
    ada.say("stop sharing the ibuprofen with Bo")
    ada.say("stop Bo managing my medicines")
    assert "partial" in theirs.open("/app/record?for=1").text
    assert "Preview" not in theirs.open("/app/medicines/1?for=1").text


def test_a_carer_sets_a_medicine_on_the_persons_clock(bot, server, ada, bo):
    bo.say("/timezone Tokyo")
    theirs = server.sign_in(bo).open("/app/medicines/new?for=1")
    theirs.save(name="Donepezil", strength="5", time0="21:00")
    assert bot.due() == [("Donepezil 5 mg", "2026-03-10 21:00")] and "Donepezil" in ada.last.text
    theirs.open("/app/medicines/1?for=1").save(time0="20:00")
    assert bot.due() == [("Donepezil 5 mg", "2026-03-10 20:00")]
