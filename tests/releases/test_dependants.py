"""What becomes of texts that the release stored for a child."""

import sqlite3
from contextlib import closing

from tests.releases.test_format_2 import RELEASE


def test_a_stored_text_that_is_surely_a_child_s_becomes_theirs(tmp_path, cli):
    RELEASE.restore(url := f"sqlite:///{tmp_path / 'old.db'}", tmp_path)
    with closing(sqlite3.connect(tmp_path / "old.db")) as old, old:
        for word, words in [
            ("prednisolone", "Emma''s {}"),
            ("sertraline", "{} for zainab"),
            ("drops", "Ada''s {}"),
        ]:
            old.execute(f"UPDATE reminders SET text = '{words.format(word)} 5mg' WHERE text LIKE '%{word}%'")
        for word, name in [("ibuprofen", "tom"), ("metformin", "amy")]:  # One of two reminders of each.
            first = f"SELECT min(id) FROM reminders WHERE text LIKE '%{word}%'"
            old.execute(f"UPDATE reminders SET text = text || ' for {name}' WHERE id = ({first})")
    cli.use(url)
    cli.now = RELEASE.stopped_at
    found = [job["medicine"] for job in cli.jobs("--all") if job["medicine"]]
    assert {(one["for"], one["name"]) for one in found if one["for"]} == {
        ("Emma", "prednisolone"),
        ("Tom", "ibuprofen"),
    }
    assert [one["for"] for one in found if one["name"] == "metformin"] == [None, None]  # They share a stock.
