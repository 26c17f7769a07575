"""The files in deploy/, and what a wheel is built from."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DEPLOY = ROOT / "deploy"
UNIT = DEPLOY / "reminderd.service"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


@needs_systemd
def test_systemd_finds_nothing_wrong_with_the_unit(tmp_path):
    text = UNIT.read_text()
    (tmp_path / UNIT.name).write_text(text.replace("/opt/reminderd/bin", str(Path(sys.executable).parent)))
    verdict = run("systemd-analyze", "verify", "--recursive-errors=no", *tmp_path.iterdir())
    assert (verdict.returncode, verdict.stdout, verdict.stderr) == (0, "", "")


@needs_systemd
def test_the_service_is_exposed_no_more_than_one_and_a_half():
    report = run("systemd-analyze", "security", "--offline=true", UNIT).stdout
    assert float(re.search(r"Overall exposure level for \S+: ([\d.]+)", report)[1]) <= 1.5


@pytest.mark.parametrize(
    ("argument", "code", "said"), [("--help", 0, "Usage"), ("postgress", 1, "postgress")]
)
def test_the_installer_checks_its_arguments_before_anything_else(argument, code, said):
    result = run(DEPLOY / "install.sh", argument)
    assert result.returncode == code and said in result.stdout + result.stderr


def test_the_installer_offers_every_extra():
    usage = run(DEPLOY / "install.sh", "--help").stdout
    assert [name for name in PROJECT["project"]["optional-dependencies"] if name not in usage] == []


def test_the_wheel_is_given_every_source_file():
    """An editable install finds a file that pyproject.toml leaves out, so no other test would notice."""
    setuptools = PROJECT["tool"]["setuptools"]
    paths = (name.replace(".", "/") for name in setuptools["packages"])
    folders = [ROOT / f"daemon/{path}".replace("daemon/reminderd/migrations", "migrations") for path in paths]
    patterns = ["*.py", *setuptools["package-data"]["*"]]
    packed = {file for folder in folders for pattern in patterns for file in folder.glob(pattern)}
    sources = (file for top in ("daemon/reminderd", "migrations") for file in (ROOT / top).rglob("[!.]*"))
    assert {file for file in sources if file.is_file() and file.suffix != ".pyc"} == packed


@pytest.fixture
def sudo_reminderd(tmp_path):
    """Runs the wrapper from `here`, with its paths in a temporary folder and without changing user."""
    for name in ("here", "state"):
        (tmp_path / name).mkdir()
    (tmp_path / "settings.env").write_text("REMINDERD_TIMEZONE=UTC\n")
    script = (DEPLOY / "wrapper.sh").read_text()
    for real, stand_in in {
        "/opt/reminderd/bin": Path(sys.executable).parent,
        "/etc/reminderd": tmp_path,
        "/var/lib/reminderd": tmp_path / "state",
        "/var/cache/reminderd": tmp_path / "cache",
        "/run/": f"{tmp_path}/",
        "/var/tmp/": f"{tmp_path}/",
        "$EUID": "0",
        "chown ": "true ",
        "install -o reminderd": "install",
        "setpriv --reuid reminderd --regid reminderd --init-groups --no-new-privs --reset-env": "env -i",
    }.items():
        assert real in script
        script = script.replace(real, str(stand_in))

    def sudo_reminderd(*arguments):
        command = ["bash", "-c", script, "reminderd", *arguments]
        result = subprocess.run(command, cwd=tmp_path / "here", capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stderr

    return sudo_reminderd


@pytest.mark.slow
def test_the_wrapper_reads_and_writes_files_where_the_administrator_stands(sudo_reminderd, tmp_path):
    here = tmp_path / "here"
    line = {"chat_id": 1001, "text": "pills", "next_at": "2020-01-01T09:00", "repeat": "FREQ=YEARLY"}
    history = [{"due_at": "2019-01-01T09:00Z", "state": "done"}]
    (here / "in.jsonl").write_text(json.dumps(line | {"history": history}))
    sudo_reminderd("import", "in.jsonl")
    sudo_reminderd("report", "--from", "2019-01-01", "a.csv", "--search", "pills", "b.csv", "--chat", "1001")
    assert sudo_reminderd("backup", "copy.db") == "Wrote copy.db.\n"
    assert sorted(file.name for file in here.iterdir()) == ["a.csv", "b.csv", "copy.db", "in.jsonl"]
    assert "pills,,2019-01-01T09:00:00+00:00,done" in (here / "b.csv").read_text()
    assert not list(tmp_path.glob("state/*.csv")) + list(tmp_path.glob("reminderd-cli.*"))
