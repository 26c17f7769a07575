#!/bin/sh
# Run by reminderd-backup.service. Keeps a week of copies: backups/Mon.db to backups/Sun.db.
set -eu

if grep -Eq '^[^#]*REMINDERD_DATABASE_URL[^#:]*postgres' "$CREDENTIALS_DIRECTORY/settings"; then
    echo "Skipped: the database is PostgreSQL. Back it up with pg_dump."
    exit 0
fi

backups=$STATE_DIRECTORY/backups
mkdir -p "$backups"
# Last week's copy is replaced only by a complete one.
rm -f "$backups/new.db"
/opt/reminderd/bin/reminderd backup "$backups/new.db"
mv "$backups/new.db" "$backups/$(LC_ALL=C date +%a).db"
