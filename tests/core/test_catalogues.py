"""A wrong translation fails. A missing one is only reported, and makes its whole message English."""

import warnings
from datetime import datetime, timedelta
from unicodedata import east_asian_width

import pytest

from reminderd.store.tables import Occurrence, Reminder
from reminderd.text import catalogues, check
from reminderd.text.catalogues import Catalogue
from reminderd.text.language import BARE_WORDS, Translator, in_one_language
from reminderd.transfer import fields
from reminderd.views.rules import describe_rule
from reminderd.when.errors import TimeError
from reminderd.when.rules import parse_rule
from reminderd.when.schedule import Schedule
from tests.harness import ADA, NEW_YORK, at

each_catalogue = pytest.mark.parametrize("code", catalogues.codes())


@pytest.fixture
def forget(monkeypatch):
    """Takes one sentence out of every catalogue."""

    def forget(forgotten):
        find = Catalogue.find
        monkeypatch.setattr(
            Catalogue,
            "find",
            lambda self, source, n=1: None if source == forgotten else find(self, source, n),
        )

    return forget


@each_catalogue
def test_each_translation_keeps_its_fields_and_has_every_plural_form(code):
    catalogue = catalogues.load(code)
    assert list(check.faults(catalogue)) == []
    if missing := check.missing(catalogue):
        warnings.warn(f"{code} lacks {len(missing)} translations. `make catalogue` lists them.", stacklevel=1)


@pytest.mark.parametrize(
    ("source", "texts"),
    [
        ("at {time}", ("um",)),
        ("at {time}", ("um {zeit}",)),
        ("at {time}", ("um {time}|gegen",)),
        ("{n:g} MB", ("{n:q} MB",)),
        (("{n} day", "{n} days"), ("{n} Tag",)),
        (("{n} day", "{n} days"), ("ein Tag", "Tage")),
    ],
)
def test_a_lost_field_or_plural_form_is_a_fault(source, texts):
    assert list(check.faults(Catalogue({source: texts}, lambda n: int(n != 1))))


def test_complaints_of_calendar_code_are_collected_for_translation():
    assert {"Give a break its length in days.", "One weekday has two amounts."} < set(check.sentences())


def test_a_language_without_a_catalogue_is_all_english(bot):
    receipt = bot.say("yoga every 2 weeks on Tuesday at 7pm", language="is").text
    assert "every 2 weeks on Tuesday at 19:00" in receipt and "Tue, Mar 10" in receipt
    assert "íslenska, but I write in English" in bot.say("/settings", language="is").text


def test_one_missing_translation_makes_the_reply_english_and_the_change_is_made_once(bot, forget):
    forget("Undo")
    reply = bot.say("tea at 6pm", language="ja")
    assert "Reminder set: tea" in reply.text and "Tue, Mar 10" in reply.text and "Undo" in reply.buttons
    assert [reminder.text for reminder in bot.rows(Reminder)] == ["tea"]
    assert len(bot.telegram.sent) == 1
    (ring,) = bot.wait(hours=4)
    assert "完了" in ring.buttons


def test_one_missing_translation_makes_the_ring_english(bot, forget):
    forget("10 min")
    bot.say("tea at 6pm", language="ja")
    (ring,) = [sent for sent in bot.jump(hours=6) if sent.chat == ADA]
    assert "it was due Tue, Mar 10" in ring.text and "Done" in ring.buttons


def test_one_missing_translation_makes_the_toast_english(bot, forget):
    forget(("{date} at {time}", "{date} at {time}"))
    bot.say("/settings language ja")
    bot.say("tea at 6pm")
    (ring,) = bot.wait(hours=4)
    assert bot.press(ring, "完了") == "✅ Done: Tue, Mar 10 at 18:00"


def test_a_cause_that_is_only_in_english_makes_its_message_english():
    refusal = fields.fault(3, "due", "This field is needed")
    words = in_one_language(lambda: Translator("de").explain(refusal))
    assert words == "Line 3, due: This field is needed. Nothing was imported."


def test_users_text_is_never_read_as_fields_or_forms():
    assert Translator("ja").say("Language: {name}", name="a|{b}").endswith("a|{b}")


@pytest.mark.parametrize(
    ("language", "receipt", "done"),
    [
        ("de", "🔁 alle 2 Wochen mittwochs um 20:00\n🗓 Mi., 11. März um 20:00", "Erledigt"),
        ("es-MX", "🔁 cada 2 semanas, los miércoles a las 20:00", "Hecho"),
        ("fr", "🔁 toutes les 2 semaines, le mercredi à 20:00\n🗓 mer. 11 mars à 20:00", "Fait"),
        ("pt-br", "🔁 a cada 2 semanas, às quartas-feiras às 20:00", "Feito"),
        ("pt", "🔁 a cada 2 semanas, às quartas-feiras às 20:00", "Feito"),
        ("ru", "🔁 раз в 2 недели по средам в 20:00\n🗓 ср, 11 мар. в 20:00", "Готово"),
        ("ja", "🔁 2週間ごと 水曜日 20:00\n🗓 3月11日(水) 20:00", "完了"),
        ("ko", "🔁 2주마다 수요일 20:00\n🗓 3월 11일 (수) 20:00", "완료"),
    ],
)
def test_receipts_dates_and_buttons_follow_telegrams_language(bot, language, receipt, done):
    bot.say("/settings clock 24")
    assert receipt in bot.say("bins every 2 weeks on Wednesday at 8pm", language=language).text
    (ring,) = bot.wait(hours=30)
    assert done in ring.buttons


@pytest.mark.parametrize(
    ("language", "rule", "expected"),
    [
        ("ru", "WEEKLY;BYDAY=WE", "каждую среду в 09:00"),
        ("ru", "WEEKLY;BYDAY=SU", "каждое воскресенье в 09:00"),
        ("ru", "MONTHLY;BYDAY=2TU,-1FR", "каждый месяц во второй вторник и в последнюю пятницу в 09:00"),
        ("ru", "YEARLY;BYMONTH=11;BYDAY=1SU", "каждый год в первое воскресенье ноября в 09:00"),
        ("ru", "WEEKLY;BYMONTH=6,7", "каждый вторник (только июнь и июль) в 09:00"),
        ("ru", "MINUTELY;INTERVAL=21;COUNT=3", "каждую 21 минуту, всего 3 раза"),
        ("ru", "HOURLY;INTERVAL=8;COUNT=21", "каждые 8 часов, всего 21 раз"),
        ("ru", "WEEKLY;X-FROM=DONE", "через 1 неделю после каждого «Готово»"),
        ("de", "MONTHLY;BYMONTHDAY=-1,22", "jeden Monat am 22. und am letzten Tag um 09:00"),
        ("fr", "MONTHLY;BYMONTHDAY=1,15", "chaque mois, le 1er et le 15 à 09:00"),
        ("fr", "MONTHLY;BYDAY=-2MO", "chaque mois, l’avant-dernier lundi à 09:00"),
        ("es", "MONTHLY;BYDAY=3SA", "cada mes, el tercer sábado a las 9:00"),
        ("es", "WEEKLY;BYDAY=MO,WE;BYHOUR=1", "cada lunes y miércoles a la 1:00"),
        ("fr", "WEEKLY;INTERVAL=2;BYDAY=MO,TH", "toutes les 2 semaines, lundi et jeudi à 09:00"),
        ("pt", "MONTHLY;BYDAY=1MO,-1SA", "todo mês, na 1ª segunda-feira e no último sábado às 09:00"),
    ],
)
def test_a_rule_agrees_in_case_gender_and_number(language, rule, expected):
    schedule = Schedule.checked(datetime(2026, 3, 10, 9), NEW_YORK, f"FREQ={rule}")
    assert describe_rule(schedule, Translator(language, NEW_YORK)) == expected


def test_a_sentence_picks_the_case_of_a_length_of_time():
    german, source = Translator("de"), "⚠️ This was last taken {ago} ago: {when}."
    days = german.duration(timedelta(days=3))
    assert days == "3 Tage"
    assert german.say(source, ago=days, when="8:00") == "⚠️ Zuletzt vor 3 Tagen eingenommen: 8:00."


@pytest.mark.parametrize(
    ("hours", "hour", "expected"),
    [(24, 1, "a la 1:30"), (24, 13, "a las 13:30"), (12, 13, "a la 1:30"), (12, 0, "a las 12:30")],
)
def test_the_hour_on_the_readers_clock_picks_the_article(hours, hour, expected):
    assert expected in Translator("es", NEW_YORK, hours).moment(at(f"2026-03-10 {hour:02}:30"))


@pytest.mark.parametrize(
    ("when", "expected"), [("03-10", "avant 20:00."), ("03-11", "avant le mer. 11 mars")]
)
def test_a_moment_takes_an_article_only_with_its_date(when, expected):
    french = Translator("fr", NEW_YORK)
    brief = french.brief(at(f"2026-{when} 20:00"), at("2026-03-10 14:00"))
    assert expected in french.say("By your own limits, the next is not before {when}.", when=brief)


def test_french_stages_and_totals_have_french_colons_and_plurals(bot):
    bot.say("/settings language fr")
    receipt = bot.say("pills daily at 3pm: 40mg for 1 day, then 20mg for 2 days")
    assert "• mar. 10 mars : 40mg" in receipt.text.replace("\xa0", " ")
    for day, total in ((10, "pills : 1 prise sur 1"), (11, "pills : 2 prises sur 2")):
        bot.wait(f"2026-03-{day} 15:00")
        bot.say("fait")
        assert total in bot.say("/history").text.replace("\xa0", " ")


def test_a_date_that_ends_in_a_full_stop_gets_no_second_one():
    assert Translator("ru").say("It runs out on {day}.", day="1 февр.") == "Запас закончится: 1 февр."


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("/timezone Berln", "weder als Zeitzone noch als Stadt. Meinst du Europe/Berlin?"),
        ("/list from March 20 2026 to March 12 2026", "Das endet, bevor es beginnt."),
        ("pills daily at 8am, 40mg, then 20mg for 3 days", "erstellt. Ich kann „then 20mg“ in keinen Plan"),
    ],
)
def test_complaints_about_zones_spans_and_plans_are_translated(bot, text, complaint):
    assert complaint in bot.say(text, language="de").text


def test_a_complaint_about_a_rule_is_translated_with_its_hint():
    with pytest.raises(TimeError) as complaint:
        parse_rule("FREQ=WEEKLY;WKST=X")
    assert (
        Translator("de").explain(complaint.value) == "WKST kann nicht 'X' sein. Nimm einen Wochentag wie MO."
    )


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("de", "Erledigt!, später, auslassen, rückgängig, ja, nein"),
        ("es", "¡Hecho!, posponer, omitir, deshacer, sí, no"),
        ("fr", "C'est fait, reporter, sauter, annuler, oui, non"),
        ("pt", "tomei, adiar, pular, desfazer, sim, não"),
        ("ru", "Готово., отложить, пропустить, отменить, да, нет"),
        ("ja", "完了。, あとで, スキップ, 元に戻す, はい, いいえ"),
        ("ko", "완료, 나중에, 건너뛰기, 되돌리기, 네, 아니요"),
    ],
)
def test_bare_words_work_without_claude(bot, language, words):
    done, snooze, skip, undo, yes, no = words.split(", ")

    def state_after(*texts):
        for text in texts:
            bot.say(text, language=language)
        return bot.rows(Occurrence)[0].state

    bot.say("pills every day at 3pm", language=language)
    bot.wait(hours=1)
    assert state_after(done) == "done"
    assert state_after(undo) == "open"
    assert state_after(skip) == "skipped"
    assert state_after(undo, snooze) == "waiting"
    bot.wait(minutes=10)
    assert state_after("👍", yes) == "done"
    assert bot.say("move pills to 5pm", language=language).buttons
    assert bot.say(no, language=language).text == Translator(language).say("No reminders changed.")


@each_catalogue
def test_no_bare_word_has_two_meanings(code):
    lists = filter(None, map(catalogues.load(code).find, BARE_WORDS.values()))
    words = ", ".join(lists).split(", ")
    assert len(words) == len(set(words))


def test_each_language_gets_its_own_command_menu(bot):
    bot.run(bot.poller._identify_bot())
    assert bot.telegram.menus["pt"][0]["description"] == "Criar um lembrete"
    assert bot.telegram.menus[None][0]["description"] == "Set a reminder"


@pytest.mark.parametrize("code", ["en", *catalogues.codes()])
def test_buttons_that_share_a_row_fit_a_phone(bot, code):
    bot.say(f"/settings language {code}")
    bot.say("pills every day at 8pm")
    bot.say("tea at 3pm")
    bot.wait("2026-03-11 14:00")
    for words in ("/overdue", "/show 1", "/export", "/move 1"):
        widths = [
            sum(2 if east_asian_width(letter) in "WF" else 1 for letter in label)
            for label in bot.say(words).buttons
        ]
        assert max(widths) <= 20, words  # Half the width of a phone.
