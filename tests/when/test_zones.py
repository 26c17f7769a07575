import zoneinfo
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reminderd.when.errors import TimeError
from reminderd.when.zones import OTHER_NAMES, country_of, database_version, find_zone


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Europe/Berlin", "Europe/Berlin"),
        ("america/new_york", "America/New_York"),
        (" new york ", "America/New_York"),
        ("São Paulo", "America/Sao_Paulo"),
        ("San Francisco", "America/Los_Angeles"),
        ("MUMBAI", "Asia/Kolkata"),
        ("Japan", "Asia/Tokyo"),
        ("france", "Europe/Paris"),
        ("서울", "Asia/Seoul"),
        ("utc", "UTC"),
        ("Pacific Time", "America/Los_Angeles"),
        ("EST", "America/New_York"),
        ("CET", "Europe/Berlin"),
        ("etc/gmt-9", "Etc/GMT-9"),
        ("etc/gmt+9", "Etc/GMT+9"),
    ],
)
def test_zone_is_found_by_the_names_people_use(name, key):
    assert find_zone(name).key == key


def test_every_other_name_points_at_a_real_zone():
    assert set(OTHER_NAMES) <= zoneinfo.available_timezones()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Tokio", "Did you mean Asia/Tokyo"),
        ("IST", "Asia/Kolkata"),
        ("Portland", "America/New_York or America/Los_Angeles"),
        ("Australia", "several"),
        ("USA", "several"),
        ("Mars/Olympus", "not a known"),
        ("zone.tab", "not a known"),
        ("Europe/", "not a known"),
        ("", "not a known"),
    ],
)
def test_unknown_or_ambiguous_zone_is_refused_with_a_suggestion(name, message):
    with pytest.raises(TimeError, match=message):
        find_zone(name)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text())
def test_any_text_gives_a_zone_or_a_time_error(name):
    with suppress(TimeError):
        assert find_zone(name).key


@pytest.mark.parametrize(("key", "country"), [("Europe/Oslo", "NO"), ("Asia/Calcutta", "IN"), ("UTC", None)])
def test_zone_knows_its_country(key, country):
    assert country_of(zoneinfo.ZoneInfo(key)) == country


def test_database_version_follows_the_system_zone_files(tmp_path, monkeypatch):
    monkeypatch.setattr(zoneinfo, "TZPATH", (str(tmp_path),))
    (tmp_path / "Japan").write_bytes(b"old rules")
    before = database_version()
    assert database_version() == before
    (tmp_path / "Japan").write_bytes(b"new rules")
    assert database_version() != before
