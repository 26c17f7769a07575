"""Running `Engine.run` on a fake clock, and knowing when it is idle without sleeping."""

import asyncio
import selectors
from contextvars import ContextVar, copy_context

from reminderd.core.clock import Signal
from reminderd.service.engine import SWEEP

PATIENCE_SECONDS = 120  # Only a hang takes this long.

# The set that collects an engine's tasks. A task inherits it from the task that starts it.
_engine_tasks = ContextVar("engine_tasks", default=None)


class WatchedLoop(asyncio.SelectorEventLoop):
    """An event loop that knows each engine's tasks, and can tell when it has nothing left to run."""

    def __init__(self):
        self._idle_selector = _IdleSelector()
        super().__init__(self._idle_selector)

    def create_task(self, coroutine, *, context=None, **options):
        task = super().create_task(coroutine, context=context, **options)
        tasks = _engine_tasks.get() if context is None else context.get(_engine_tasks)
        if tasks is not None:
            tasks.add(task)
            task.add_done_callback(tasks.discard)
        return task

    async def until_quiet(self, condition):
        """Returns once no callback is ready to run and the condition holds."""
        waiter = self._idle_selector.waiter = condition, self.create_future()
        try:
            await waiter[1]
        finally:
            self._idle_selector.waiter = None


class _IdleSelector(selectors.DefaultSelector):
    waiter = None

    def select(self, timeout=None):
        if timeout != 0 and self.waiter:  # The loop is about to block.
            condition, quiet = self.waiter
            if not quiet.done() and condition():
                quiet.set_result(None)
                timeout = 0
        return super().select(timeout)


class FakeTimers:
    """Stands in for APScheduler, which follows the real clock. Only the sweep runs, and only when asked."""

    def __init__(self):
        self._sweeps = []

    def __enter__(self):
        pass

    def __exit__(self, *exception):
        pass

    def every(self, seconds, wake):
        if seconds <= SWEEP.total_seconds():
            self._sweeps.append(wake)

    def next_at(self, instant, wake):
        pass

    def restart(self):
        pass

    def sweep(self):
        for wake in self._sweeps:
            wake()


class UntimedSignal(Signal):
    """Never times out, so that a slow test does not get an extra sweep."""

    async def wait(self, until=None):
        await super().wait()


class EngineLoops:
    """One run of an engine. It starts at the first `settle`, and rests between one and the next."""

    def __init__(self, engine):
        self.tasks = set()
        self._engine, self._run = engine, None

    @property
    def are_running(self):
        return self._run is not None

    async def settle(self):
        """Let the loops do all that there is to do at the clock's time. Raises what stops them."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            if self.are_running:
                self._engine.dispatcher.signal.set()  # As the poller does.
                await self._until_idle()
                self._engine.timers.sweep()
            else:
                self._start()
            await self._until_idle()

    async def close(self):
        """Stop at once, as in a crash."""
        if self._run and not self._run.done():
            self._run.cancel()
            await asyncio.wait([self._run])
        await self._engine.close()

    def _start(self):
        self._engine.timers, self._engine._firing = FakeTimers(), UntimedSignal()
        context = copy_context()
        context.run(_engine_tasks.set, self.tasks)
        self._run = asyncio.create_task(self._engine.run(Signal().wait()), context=context)

    async def _until_idle(self):
        await asyncio.get_running_loop().until_quiet(lambda: all(map(_is_idle, self.tasks)))
        if self._run.done():
            self._run.result()


def _is_idle(task):
    """Whether it waits for a signal. Loading Claude's SDK ahead of need does not count as work."""
    coroutine = task.get_coro()
    while code := getattr(coroutine, "cr_code", None):
        if code is Signal.wait.__code__ or code.co_name == "_warm_up":
            return True
        coroutine = coroutine.cr_await
    return False
