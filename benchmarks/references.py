"""What reminderd is measured against. Both send the same message, with the same buttons, as it does.

python -m benchmarks.references usual API_URL AT_ONCE DATABASE_URL RATE   APScheduler with its SQL job store
python -m benchmarks.references ceiling API_URL AT_ONCE COUNT             a bare send loop
"""

import asyncio
import pickle
import sys
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import islice
from uuid import uuid4

from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.date import DateTrigger
from telegram import Bot, CallbackQuery, InlineKeyboardButton, InlineKeyboardMarkup
from telegram.request import HTTPXRequest

from benchmarks.databases import driver_url
from tests.fakes.telegram import TOKEN

SEND = "__main__:send"

bot: Bot
at_once: int
slots: asyncio.Semaphore  # Unbounded, the usual design's burst would time out.
gap = next_send = 0.0


async def take_turn() -> None:
    """Keeps to the rate, if there is one: first come, first served."""
    global next_send
    if gap:
        next_send = max(next_send, time.monotonic()) + gap
        await asyncio.sleep(next_send - gap - time.monotonic())


async def mark_done(press: CallbackQuery) -> None:
    await press.answer("Done")
    await take_turn()
    async with slots:
        await press.edit_message_text(f"{press.message.text}\n✅ Done")


async def send(chat_id: int, text: str) -> None:
    await take_turn()
    async with slots:
        done, *snoozes = (
            InlineKeyboardButton(label, callback_data=f"/{label} {chat_id}")
            for label in ("Done", "10 min", "1 h", "Tomorrow")
        )
        await bot.send_message(chat_id, f"⏰ {text}", reply_markup=InlineKeyboardMarkup([[done], snoozes]))


def job_store(url: str) -> SQLAlchemyJobStore:
    return SQLAlchemyJobStore(driver_url(url))


def store_jobs(url: str, rows: Iterable[tuple[int, str, float]]) -> None:
    """The rows that add_job would write, but in bulk: a million commits would take an hour."""
    store, rows = job_store(url), iter(rows)
    store.jobs_t.create(store.engine, checkfirst=True)
    with store.engine.begin() as connection:
        while batch := [_job(*row) for row in islice(rows, 10_000)]:
            connection.execute(store.jobs_t.insert(), batch)
    store.shutdown()


def _job(chat_id: int, text: str, due: float) -> dict[str, object]:
    key, at = uuid4().hex, datetime.fromtimestamp(due, UTC)
    state = {"version": 1, "id": key, "func": SEND, "trigger": DateTrigger(at, UTC), "executor": "default"}
    state |= {"args": (chat_id, text), "kwargs": {}, "name": "send", "next_run_time": at}
    state |= {"misfire_grace_time": None, "coalesce": True, "max_instances": 1}
    return {"id": key, "next_run_time": due, "job_state": pickle.dumps(state)}


async def usual(url: str, rate: str) -> None:
    global gap
    gap, presses = int(rate) and 1 / int(rate), []
    scheduler = AsyncIOScheduler(jobstores={"default": job_store(url)}, timezone=UTC)
    scheduler.start()
    offset = 0
    while True:
        for update in await bot.get_updates(offset, timeout=20):
            offset, chat_id = update.update_id + 1, update.effective_chat.id
            if update.callback_query:
                presses.append(asyncio.create_task(mark_done(update.callback_query)))
                continue
            own = [job for job in scheduler.get_jobs() if job.args[0] == chat_id]
            await bot.send_message(chat_id, "\n".join(f"{job.next_run_time} {job.args[1]}" for job in own))


async def ceiling(count: str) -> None:
    chats = iter(range(1, int(count) + 1))

    async def worker() -> None:
        for chat_id in chats:
            await send(chat_id, "burst")

    await asyncio.gather(*(worker() for _ in range(at_once)))


if __name__ == "__main__":
    design, api_url, width, *arguments = sys.argv[1:]
    at_once = int(width)
    slots = asyncio.Semaphore(at_once)
    bot = Bot(TOKEN, base_url=f"{api_url}/bot", request=HTTPXRequest(connection_pool_size=at_once))
    asyncio.run({"usual": usual, "ceiling": ceiling}[design](*arguments))
