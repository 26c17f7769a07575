"""Ways to put a `Bot` in trouble, and to watch it come out."""

import asyncio
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

from sqlalchemy import text

from reminderd.actions.creating import SetReminder
from reminderd.core.actor import Actor
from reminderd.delivery.sender import IN_FLIGHT
from reminderd.store import people
from reminderd.when.plan import Plan
from tests.fakes.loopback import Loopback
from tests.harness import ADA, NEW_YORK, OWNER


class Crash(BaseException):
    """Like `kill -9`, it is caught by no handler."""


class Listener(Loopback):
    """Stands in for a monitor or a notification service. It answers with `statuses`, then with 200."""

    def __init__(self):
        super().__init__()
        self.statuses, self.requests = [], []

    def serve(self, exchange):
        self.requests.append((exchange.path, exchange.body))
        exchange.send(self.statuses.pop(0) if self.statuses else 200, {}, {"Location": "/moved"})


def texts(messages, chat=ADA):
    return [message.text for message in messages if message.chat == chat]


def alerts(bot):
    return texts(bot.telegram.sent, OWNER)


def attempts(bot, method="sendMessage"):
    return [call for call in bot.telegram.calls if call.method == method]


def plant(bot, *words, chat=ADA, rule=None, **delay):
    """Store reminders with no conversation. By default they are due in a minute."""
    start = (bot.clock.now + timedelta(**delay or {"minutes": 1})).astimezone(NEW_YORK).replace(tzinfo=None)
    with bot.database.writing() as session:
        user = people.ensure_user(session, chat if chat > 0 else ADA)
        where = people.ensure_chat(session, people.TELEGRAM, chat)
        actor = Actor(session, bot.settings, user, where, bot.clock.now)
        for each in words:
            SetReminder(each, Plan(start, NEW_YORK, rule)).store(actor)


def sql(bot, statement):
    with bot.database.writing() as session:
        session.execute(text(statement))


def tick(bot, seconds, step=30):
    """Unlike `Bot.wait`, this gives retries their turns."""
    return [message for _ in range(seconds // step) for message in bot.wait(seconds=step)]


def until(bot, condition):
    """Let background tasks run until the condition holds."""

    async def watch():
        async with asyncio.timeout(20):
            while not condition():
                await asyncio.sleep(0.005)

    bot.run(watch())


@contextmanager
def running(bot, *coroutines):
    """Tasks that run whenever the bot does, and are cancelled on leaving."""

    async def start():
        return [asyncio.create_task(each) for each in coroutines]

    try:
        yield bot.run(start())
    finally:
        bot.run(_end_tasks(spare=bot.loops.tasks))


def crash(bot, steps, committed=False):
    """Work until the crash comes, before or after the commit of that many writes, and start again.

    Returns False if the work ended first.
    """
    if bot.loops.are_running:
        bot.restart()
    write, left = bot.database.write, steps

    def watched(work, session):
        nonlocal left
        try:
            return work(session)
        except Crash:
            left = 0  # A process that has died starts no further write.
            raise

    async def doomed(work, **options):
        nonlocal left
        left -= 1
        if left > 0:
            return await write(partial(watched, work), **options)
        if left == 0 and committed:
            await write(work, **options)
        raise Crash

    bot.database.write = doomed
    with suppress(Crash):
        bot.poll()
        bot.run(step_through(bot.engine))
    bot.run(_end_tasks())
    bot.restart()
    return left <= 0


async def step_through(engine):
    """Do the work of the engine's loops one loop at a time, so that its writes come in a fixed order."""
    await engine._follow_clock()
    while await engine.dispatcher._step():
        await asyncio.gather(*engine.dispatcher._working.values())
    while await engine._fire():
        pass
    while await engine._sender._step(IN_FLIGHT) or engine._sender.is_busy:
        await asyncio.gather(*engine._sender._sending.values())


async def _end_tasks(spare=()):
    while tasks := asyncio.all_tasks() - {asyncio.current_task(), *spare}:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=0.1)
