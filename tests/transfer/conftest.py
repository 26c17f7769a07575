from tests.cli.operator import cli, postgres_url  # noqa: F401
