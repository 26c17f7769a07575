"""Finds a time zone by the names that people use."""

import hashlib
import re
import unicodedata
import zoneinfo
from collections import defaultdict
from datetime import datetime
from difflib import get_close_matches
from functools import cache
from importlib import resources
from pathlib import Path
from zoneinfo import ZoneInfo

from reminderd.when.errors import TimeError

# Names that the zone database lacks, or gives to a zone without summer time (EST).
# A name listed under several zones is ambiguous.
OTHER_NAMES = {
    "UTC": "z, gmt",
    "America/New_York": "eastern, et, est, edt, nyc, new york city, boston, washington dc, dc, miami, "
    "philadelphia, atlanta, orlando, pittsburgh, charlotte, baltimore, washington, portland, georgia",
    "America/Chicago": "central, ct, cst, cdt, houston, dallas, austin, san antonio, minneapolis, "
    "nashville, new orleans, st louis, kansas city, birmingham",
    "America/Denver": "mountain, mt, mst, mdt, salt lake city, albuquerque, colorado",
    "America/Phoenix": "arizona",
    "America/Los_Angeles": "pacific, pt, pst, pdt, la, sf, san francisco, san diego, seattle, las vegas, "
    "sacramento, california, washington, portland, san jose",
    "America/Anchorage": "alaska, akst, akdt",
    "Pacific/Honolulu": "hawaii, hst",
    "America/Halifax": "atlantic",
    "America/Toronto": "ottawa, montreal, quebec",
    "America/Edmonton": "calgary",
    "America/Mexico_City": "guadalajara",
    "America/Costa_Rica": "san jose",
    "America/Sao_Paulo": "rio, rio de janeiro, brasilia, brt",
    "America/Argentina/Buenos_Aires": "argentina, cordoba",
    "Europe/London": "uk, united kingdom, britain, england, scotland, wales, bst, manchester, edinburgh, "
    "glasgow, birmingham",
    "Europe/Dublin": "ist",
    "Europe/Lisbon": "wet, porto",
    "Europe/Madrid": "barcelona, seville, cordoba",
    "Europe/Paris": "lyon, marseille",
    "Europe/Berlin": "cet, cest, central european, germany, munich, münchen, hamburg, frankfurt, cologne",
    "Europe/Zurich": "geneva, bern",
    "Europe/Rome": "milan, naples, florence, venice",
    "Europe/Warsaw": "krakow",
    "Europe/Athens": "eet, eest, eastern european",
    "Europe/Kyiv": "ukraine, kiev",
    "Europe/Moscow": "msk, st petersburg, saint petersburg",
    "Europe/Istanbul": "ankara",
    "Africa/Johannesburg": "cape town, sast",
    "Asia/Jerusalem": "tel aviv, ist",
    "Asia/Tbilisi": "georgia",
    "Asia/Dubai": "uae, abu dhabi",
    "Asia/Qatar": "doha",
    "Asia/Karachi": "lahore, islamabad",
    "Asia/Kolkata": "ist, mumbai, delhi, new delhi, bangalore, bengaluru, chennai, hyderabad, pune, calcutta",
    "Asia/Ho_Chi_Minh": "hanoi, saigon, ho chi minh city",
    "Asia/Makassar": "bali",
    "Asia/Kuala_Lumpur": "malaysia",
    "Asia/Singapore": "sgt",
    "Asia/Hong_Kong": "hkt",
    "Asia/Shanghai": "china, beijing, shenzhen, guangzhou, chengdu, 北京, 上海",
    "Asia/Seoul": "kst, korea, south korea, busan, 서울, 한국",
    "Asia/Tokyo": "jst, osaka, kyoto, yokohama, nagoya, sapporo, fukuoka, 東京, 大阪, 日本",
    "Australia/Sydney": "aest, aedt, canberra",
    "Australia/Perth": "awst",
    "Pacific/Auckland": "new zealand, nzst, nzdt, wellington, christchurch",
}
# Initials that are in use in a country, although the zone database has others for it.
LOCAL_INITIALS = {"BD": "BST", "PK": "PST", "MY": "MST", "AE": "GST", "SA": "AST"}


def find_zone(name: str) -> ZoneInfo:
    """Finds the zone for an IANA name, city, country or abbreviation, in any letter case."""
    if "/" in name and name in _iana_names():
        return ZoneInfo(name)
    name = name.strip()[:60]
    wanted = _fold(name).removesuffix(" time")
    match _places().get(wanted, []):
        case [key]:
            return ZoneInfo(key)
        case []:
            close = get_close_matches(wanted, _places(), n=1, cutoff=0.75)
            if not close:
                raise TimeError(
                    "{name!r} is not a known time zone or city. Try a name like Europe/Berlin.", name=name
                )
            raise TimeError(
                "{name!r} is not a known time zone or city. Did you mean {zone}?",
                name=name,
                zone=_places()[close[0]][0],
            )
        case keys:
            *others, last = keys[:3]
            raise TimeError(
                "{name!r} could be several time zones. Name one, like {zones} or {last}.",
                name=name,
                zones=", ".join(others),
                last=last,
            )


def known_zone(name: str) -> ZoneInfo | None:
    """Finds a zone, or gives None. It saves the slow search for a suggestion that `find_zone` makes."""
    keys = _places().get(_fold(name), [])
    return ZoneInfo(keys[0]) if len(keys) == 1 else None


def has_initials(zone: ZoneInfo, initials: str, year: int) -> bool:
    """Whether people who live in a zone write these for it, in winter or in summer."""
    names = {datetime(year, month, 1, tzinfo=zone).tzname() or "" for month in (1, 7)}
    if country_of(zone) == "AU":
        names |= {name[1:] for name in names}  # AEST is often EST.
    return initials.upper() in {*names, LOCAL_INITIALS.get(country_of(zone) or "")}


@cache
def country_of(zone: ZoneInfo) -> str | None:
    """The ISO 3166 code of the zone's country."""
    if zone.key in _countries():
        return _countries()[zone.key]
    # An old name, such as Asia/Calcutta, is a link to the current one.
    link = re.search(rf"^L (\S+) {re.escape(zone.key)}$", _packaged("zoneinfo/tzdata.zi"), re.MULTILINE)
    return _countries().get(link[1]) if link else None


def database_version() -> str:
    """A fingerprint of the zone data in use: zoneinfo reads the system's files, then tzdata's."""
    digest = hashlib.sha256(_packaged("zoneinfo/tzdata.zi").encode())
    for root in map(Path, zoneinfo.TZPATH):
        for name in sorted(_iana_names()):
            if (root / name).is_file():
                digest.update((root / name).read_bytes())
    return digest.hexdigest()[:16]


def _fold(name: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return " ".join("".join(letters).translate(str.maketrans("_-", "  ", ".'")).split())


def _packaged(path: str) -> str:
    return resources.files("tzdata").joinpath(path).read_text(encoding="utf-8")


def _table(name: str) -> list[list[str]]:
    lines = _packaged(f"zoneinfo/{name}").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


@cache
def _iana_names() -> frozenset[str]:
    return frozenset(_packaged("zones").split()) - {"Factory"}


@cache
def _countries() -> dict[str, str]:
    return {key: country for country, _, key, *_ in _table("zone.tab")}


@cache
def _places() -> dict[str, list[str]]:
    """Every folded name, with the zones that it may mean."""
    countries = dict(_table("iso3166.tab"))
    in_country, others = defaultdict(list), defaultdict(list)
    for key, code in _countries().items():
        in_country[_fold(countries[code].replace("&", "and"))].append(key)
    for key, names in OTHER_NAMES.items():
        for name in names.split(", "):
            others[_fold(name)].append(key)
    cities = {_fold(key.rpartition("/")[2]): [key] for key in _countries()}
    single = {name: keys for name, keys in in_country.items() if len(keys) == 1}
    usa = dict.fromkeys(("us", "usa"), in_country["united states"])
    # Later entries win, so "Japan" is Asia/Tokyo rather than the old zone name, which has no country.
    return in_country | usa | {_fold(key): [key] for key in _iana_names()} | single | cities | others
