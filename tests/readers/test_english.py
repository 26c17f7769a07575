"""Words become frames, with no database."""

import pytest

from reminderd.readers import reading  # noqa: F401 (the handlers register)
from reminderd.readers.english.frames import frames
from reminderd.readers.english.normaliser import normalise
from reminderd.readers.english.phrases import EVERYTHING
from reminderd.readers.handlers.registry import HANDLERS
from reminderd.readers.slash import COMMANDS
from reminderd.when.grammar.results import Context
from tests.harness import NEW_YORK, START, at

TABLE = [*EVERYTHING, COMMANDS]


def frame_for(verb, message):
    return next(frame for frame in frames(message, Context(at(START), NEW_YORK), TABLE) if frame.verb == verb)


def test_each_verb_has_a_handler_and_each_handler_a_phrase():
    assert {meaning.split()[0] for section in TABLE for meaning in section.phrases.values()} == set(HANDLERS)


@pytest.mark.parametrize(
    ("message", "usual"),
    [
        ("OK, could u pls  Cancel it, thx!", "cancel it"),
        ("I’ve got 30 left. Thank you", "i have got 30 left"),
        ("I did not take it", "i didn't take it"),
        ("whats on my calender?", "what is on my calendar"),
        ("yes please", "yes"),
        ("thanks", "thanks"),
    ],
)
def test_a_message_gets_one_spelling_and_loses_its_courtesies(message, usual):
    assert normalise(message).text == usual


def test_a_polite_request_is_no_question():
    asked = [
        normalise(text).is_question for text in ("pills taken?", "could you skip it?", "skip it please?")
    ]
    assert asked == [True, False, False]


def test_words_that_are_kept_stay_as_they_were_typed():
    frame = frame_for("reword", "pls rename İzmir to Don’t forget: it's U2 tickets for me, thanks")
    assert (frame.which.words, frame.text) == ("İzmir", "Don’t forget: it's U2 tickets for me")


def test_a_frame_holds_the_parts_of_a_message():
    frame = frame_for("set_amount", "From Monday the pills are 10 mg")
    assert (frame.which.name, frame.amount, frame.day) == ({"pill"}, "10 mg", "Monday")
    frame = frame_for("count_stock", "Ada has 100 ml left, warn me 3 days ahead")
    assert (frame.person, frame.amount, frame.unit, frame.length) == ("Ada", "100", "ml", "3 days")


def test_a_command_and_its_phrase_give_the_same_verb():
    for verb, command, phrase in (
        ("move", "/move the gym to 7pm", "reschedule the gym for 7pm"),
        ("pause", "/pause the gym until Monday", "suspend the gym till Monday"),
    ):
        typed, said = frame_for(verb, command), frame_for(verb, phrase)
        assert typed.which.name == said.which.name == {"gym"}
