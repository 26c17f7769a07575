"""A wrong translation fails. A missing one is only reported, and makes its whole message English."""

import warnings
from dataclasses import replace

import pytest

from reminderd.store.tables import Reminder
from reminderd.text import catalogues, check
from reminderd.text.catalogues import Catalogue
from reminderd.text.language import Translator
from tests.harness import ADA

each_catalogue = pytest.mark.parametrize("code", catalogues.codes())


@pytest.fixture
def forget(monkeypatch):
    """Takes one sentence out of every catalogue."""

    def forget(source):
        load = catalogues.load

        def without(code):
            whole = load(code)
            assert source in whole.translations
            return replace(whole, translations={k: v for k, v in whole.translations.items() if k != source})

        monkeypatch.setattr(catalogues, "load", without)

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
    receipt = bot.say("yoga every 2 weeks on Tuesday at 7pm", language="it").text
    assert "every 2 weeks on Tuesday at 19:00" in receipt and "Tue, Mar 10" in receipt
    assert "italiano, but I write in English" in bot.say("/settings", language="it").text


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
    forget("{date} at {time}")
    bot.say("/settings language ja")
    bot.say("tea at 6pm")
    (ring,) = bot.wait(hours=4)
    assert bot.press(ring, "完了") == "✅ Done: Tue, Mar 10 at 18:00"


def test_users_text_is_never_read_as_fields_or_forms():
    assert Translator("ja").say("Language: {name}", name="a|{b}").endswith("a|{b}")
