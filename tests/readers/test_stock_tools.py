"""Claude keeps a stock as people do. The replies are scripted."""

from reminderd.store.tables import Medicine, Stock
from tests.readers.test_medicine_tools import about, left_after, setting


def test_claude_logs_a_late_refill_a_loss_and_a_warning_and_removes_a_limit(bot, use):
    use(setting("enalapril", fields={"gap_hours": 6}, stock=1))
    assert left_after(bot, "2026-03-10 22:00") == "0 left"
    left_after(bot, "2026-03-11 22:00")
    use(
        about("refill_stock", quantity=28, day="2026-03-11"),
        about("refill_stock", quantity=-5),
        about("change_stock", warn_left=10),
        about("change_medicine", drop_limit="gap"),
    )
    assert left_after(bot, "2026-03-11 23:00") == "22 left"
    assert (bot.rows(Stock)[0].warn_left, bot.rows(Medicine)[0].ceiling) == (10, None)
