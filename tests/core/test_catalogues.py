"""Each catalogue has every sentence that a chat can be sent, with the same fields."""

import ast
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po

import reminderd
from reminderd.text.language import CATALOGUES, Refusal

each_catalogue = pytest.mark.parametrize("path", sorted(CATALOGUES.glob("*.po")), ids=lambda path: path.stem)


def family(kind):
    return [kind.__name__, *(name for child in kind.__subclasses__() for name in family(child))]


@pytest.fixture(scope="module")
def sentences():
    """Read from the syntax tree, since Babel's own search passes over a call inside an f-string."""
    package, found = Path(reminderd.__file__).parent, set()
    speakers = {"say", *family(Refusal)}
    for path in set(package.rglob("*.py")) - set(package.glob("cli/*.py")):
        for call in ast.walk(ast.parse(path.read_bytes())):
            match call:
                case ast.Call(ast.Attribute(attr="plural"), [one, many, *_]):
                    found.add((one.value, many.value))
                case ast.Call(ast.Attribute(attr=name) | ast.Name(name), [words]) if name in speakers:
                    if ast.unparse(words) != "error.reason":
                        found.add(ast.literal_eval(words))
    return found


def translations(path):
    with path.open("rb") as source:
        return {each.id: each.string for each in read_po(source) if each.id and not each.fuzzy}


def fields(words):
    return {(name, form) for _, name, form, _ in Formatter().parse(words) if name is not None}


@each_catalogue
def test_it_is_up_to_date(path, sentences):
    assert set(translations(path)) == sentences, f"Run: make catalogue CODE={path.stem}"


@each_catalogue
def test_each_sentence_is_translated_and_keeps_its_fields(path):
    for english, translated in translations(path).items():
        if isinstance(english, tuple):
            assert all(fields(form) <= fields(english[1]) and form for form in translated), english
            english, translated = english[1], translated[-1]
        assert translated and fields(translated) == fields(english), english


@pytest.mark.parametrize(
    ("language", "receipt", "buttons"),
    [
        (
            "ja",
            "✅ リマインダーを設定しました: bins\n🔁 毎週火曜日 20:00\n🗓 2026年3月10日(火) 20:00\n",
            ["完了", "10分後", "1時間後", "明日"],
        ),
        (
            "ko",
            "✅ 리마인더 설정됨: bins\n🔁 매주 화요일 오후 8:00\n🗓 2026년 3월 10일 (화) 오후 8:00\n",
            ["완료", "10분 후", "1시간 후", "내일"],
        ),
    ],
    ids=["ja", "ko"],
)
def test_receipts_dates_and_buttons_follow_telegrams_language(bot, language, receipt, buttons):
    assert bot.say("bins every Tuesday at 8pm", language=language).text.startswith(receipt)
    (ring,) = bot.wait(hours=6)
    assert list(ring.buttons) == buttons
