"""The two loads that medicines bring: everyone at the same hour, and years of record."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks import databases
from benchmarks.rig import Ours, Usual, iso
from tests.fakes.telegram import FakeTelegram

NAMES = (
    *("ramipril", "amlodipine", "atorvastatin", "metformin", "bisoprolol"),
    *("omeprazole", "sertraline", "losartan", "apixaban", "furosemide"),
)
RATE = 30  # Telegram's limit, in messages a second.
PRESS_AFTER = 1  # Seconds from a ring.
PATIENCE_SECONDS = 600
WARM_UP, TIMED = 5, 30  # Doses.
DOSE_GAP = 0.2
HOUR, DAY = 3_600, 86_400


@dataclass(frozen=True)
class Morning:
    """In seconds."""

    last_ring: float  # From the due time, as is the last edit.
    last_edit: float
    longest_press: float  # From a press to its toast.


def morning(design: Ours | Usual, people: int, set_up: float, pressing: bool) -> Morning:
    """Everyone has three medicines at one instant. If `pressing`, every other person answers each ring."""
    due = round(time.time() + set_up)
    _load(design, [(chat, name, due) for chat in range(1, people + 1) for name in NAMES[:3]])
    with FakeTelegram() as telegram, design.start(telegram, rate=RATE):
        pressed = _answer(telegram, 3 * people, due, range(2, people + 1, 2) if pressing else ())
    toasts = [call for call in telegram.calls if call.method == "answerCallbackQuery"]
    waits = [call.at - pressed[int(call.params["callback_query_id"]) - 1] for call in toasts]
    return Morning(
        telegram.sent[-1].at - due, max(_edits(telegram), default=due) - due, max(waits, default=0)
    )


def dose_and_done(design: Ours | Usual, days: int, set_up: float) -> float:
    """Milliseconds of the daemon's processor time, for people who have ten medicines with stocks.

    One medicine of each falls due in turn. The first few only warm the process up.
    """
    start, chats = time.time() + set_up, range(1, WARM_UP + TIMED + 1)
    timed_from = start + WARM_UP * DOSE_GAP + 2 * PRESS_AFTER
    due = {chat: (start if chat <= WARM_UP else timed_from) + chat * DOSE_GAP for chat in chats}
    doses = [(chat, name, due[chat] + n * HOUR) for chat in chats for n, name in enumerate(NAMES)]
    _load(design, doses, [stock(chat, name, start, days) for chat, name, _ in doses])
    if isinstance(design, Ours):
        databases.give_past(design.url, days)
    with FakeTelegram() as telegram, design.start(telegram) as daemon:
        _answer(telegram, WARM_UP, start, chats)
        before = sum(daemon.cpu_times()[:2])
        _answer(telegram, len(chats), due[WARM_UP + 1], chats)
        return (sum(daemon.cpu_times()[:2]) - before) / TIMED * 1_000


def _load(design: Ours | Usual, doses: Sequence[tuple[int, str, float]], stocks: Sequence[dict] = ()) -> None:
    if isinstance(design, Usual):
        design.load(doses)
        return
    daily = (
        {"chat_id": chat, "uid": name, "text": f"{name} 5mg", "next_at": iso(at), "repeat": "FREQ=DAILY"}
        for chat, name, at in doses
    )
    design.load_lines([*daily, *stocks])


def stock(chat: int, name: str, now: float, days: int) -> dict:
    """Counted once, at the start, and refilled every four weeks since."""
    ledger = [{"at": iso(now - ago * DAY), "quantity": 28, "unit": ""} for ago in range(days + 1, -1, -28)]
    ledger[0]["quantity"] += 28
    owner = {"channel": "telegram", "chat_id": chat, "user_id": chat}
    return {"type": "stock", "name": name, "reminder_uids": [name], "ledger": ledger, "warn_days": 7} | owner


def _answer(telegram: FakeTelegram, doses: int, first_due: float, pressing: Sequence[int]) -> list[float]:
    """Presses each ring's first button, until so many doses have rung and every press has had its edit.

    Returns the times of the presses.
    """
    if time.time() > first_due:
        raise RuntimeError("Setting up took so long that reminders were already due. Raise --set-up.")
    pressed, seen = list[float](), len(telegram.sent)
    rung, edits = (
        sum(name in sent.original for sent in telegram.sent for name in NAMES),
        len(_edits(telegram)),
    )
    while rung < doses or len(_edits(telegram)) < edits + len(pressed):
        if time.time() > first_due + PATIENCE_SECONDS:
            raise RuntimeError(f"Only {rung} of {doses} doses rang, or an edit never came.")
        time.sleep(0.02)
        for ring in (sent for sent in telegram.sent[seen:] if sent.at + PRESS_AFTER < time.time()):
            rung, seen = rung + sum(name in ring.original for name in NAMES), seen + 1
            if ring.chat in pressing:
                pressed.append(time.time())
                telegram.press(ring, next(iter(ring.buttons)))
    time.sleep(0.3)  # The last results are recorded.
    return pressed


def _edits(telegram: FakeTelegram) -> list[float]:
    return [call.at for call in telegram.calls[:] if call.method == "editMessageText"]
