"""Alembic's entry point. reminderd hands in a connection that already holds the write lock."""

from alembic import context

from reminderd.store.tables import Row

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Row.metadata, render_as_batch=True
)
with context.begin_transaction():
    context.run_migrations()
