"""A real PostgreSQL for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
from sqlalchemy import make_url

URL_VARIABLE = "REMINDERD_TEST_POSTGRES_URL"
# PostgreSQL refuses to run as root.
UNPRIVILEGED = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


class Cluster(str):
    """The admin URL of a throwaway cluster, which can also be stopped and started."""

    directory: Path

    def start(self):
        _run("pg_ctl", self.directory, "start", "--wait", "--log", self.directory / "log")

    def stop(self, mode="fast"):
        """With mode "immediate" it stops as in a crash, and recovers at the next start."""
        _run("pg_ctl", self.directory, "stop", "--wait", "--mode", mode)


def available():
    return bool(os.environ.get(URL_VARIABLE) or _binaries())


@contextmanager
def server(durable=False):
    """Yield an admin URL: the one in REMINDERD_TEST_POSTGRES_URL, or else a new Cluster."""
    if url := os.environ.get(URL_VARIABLE):
        yield url
        return
    if not _binaries():
        raise RuntimeError(f"PostgreSQL is not installed; install it or set {URL_VARIABLE}")
    with tempfile.TemporaryDirectory(prefix="reminderd-postgres-") as name:
        directory, port = Path(name), _free_port()
        if UNPRIVILEGED:
            os.chown(directory, UNPRIVILEGED["user"], UNPRIVILEGED["group"])
        _run("initdb", directory, "-U", "postgres", "--auth=trust", "-E", "UTF8", "--no-locale", "--no-sync")
        with (directory / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '127.0.0.1'\nport = {port}\nunix_socket_directories = ''\n")
            settings.write(f"fsync = {'on' if durable else 'off'}\n")
        cluster = Cluster(f"postgresql://postgres@127.0.0.1:{port}/postgres")
        cluster.directory = directory
        cluster.start()
        try:
            yield cluster
        finally:
            if (directory / "postmaster.pid").exists():
                cluster.stop("immediate")


def fresh_database(admin_url, options=""):
    """Create an empty database and return its URL."""
    name = f"reminderd_test_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(str(admin_url), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} {options}")
    return make_url(str(admin_url)).set(database=name).render_as_string(hide_password=False)


def _binaries():
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    debian = [initdb.parent for initdb in Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    return max(debian, key=lambda folder: float(folder.parent.name), default=None)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _run(program, directory, *arguments):
    command = [_binaries() / program, "--pgdata", directory, *arguments]
    result = subprocess.run(command, cwd="/", capture_output=True, text=True, **UNPRIVILEGED)
    if result.returncode:
        log = directory / "log"
        raise RuntimeError(f"{program} failed: {result.stderr}{log.read_text() if log.exists() else ''}")
