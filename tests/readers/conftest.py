import asyncio

import pytest


@pytest.fixture
def bot(bot, claude):
    """With Claude, whose whole script must be used, by requests that the API would accept."""
    yield bot.with_claude(model_timeout=120)  # On a busy machine the SDK alone takes long to load.
    assert (claude.refused, list(claude.queue)) == ([], [])


@pytest.fixture
def use(bot, claude):
    """Has Claude make some calls in one round. Returns the bot's reply, with `results` for the calls."""

    def use(*calls, saying="please see to that", **details):
        claude.script(list(calls), "Fine.")
        reply = bot.say(saying, **details)
        reply.results = claude.requests[-1].tool_results
        reply.errors = [each["text"] for each in reply.results if each["is_error"]]
        return reply

    return use


@pytest.fixture
def meanwhile(bot):
    """Runs the engine with real timers and long polls, while a function on a thread acts as the users."""

    def run(act):
        bot.restart()  # An engine runs only once.
        bot.run(bot.engine.run(asyncio.to_thread(act), bot.poller.run(bot.engine.dispatcher.signal.set)))
        bot.restart()

    return run
