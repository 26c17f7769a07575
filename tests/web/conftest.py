from contextlib import AsyncExitStack

import pytest

from tests.web.visitor import Server


@pytest.fixture
def server(bot):
    resources = AsyncExitStack()
    yield Server(bot, resources)
    bot.run(resources.aclose())


@pytest.fixture
def browser(server, ada):
    """Ada's, signed in."""
    return server.sign_in(ada)
