#!/usr/bin/env bash
# Installed as /usr/local/bin/reminderd: runs a command as the service's user, on its settings and database.
set -euo pipefail
umask 077

program=/opt/reminderd/bin/reminderd
settings=/etc/reminderd/settings.env
state=/var/lib/reminderd

fail() {
    echo "reminderd: $1" >&2
    exit "${2:-1}"
}

as_service() {
    setpriv --reuid reminderd --regid reminderd --init-groups --no-new-privs --reset-env \
        env --chdir "$state" STATE_DIRECTORY="$state" CREDENTIALS_DIRECTORY="$credentials" \
        XDG_CACHE_HOME=/var/cache/reminderd "$@"
}

# Help and shell completion need neither settings nor root.
[[ $# != 0 && -z ${_REMINDERD_COMPLETE-} ]] || exec "$program" "$@"
for argument; do
    case $argument in
    --) break ;;
    --help | --version | --show-completion | --install-completion) exec "$program" "$@" ;;
    esac
done

[[ $EUID == 0 ]] || fail "use sudo to act on the service, or $program for a database of your own." 2

if [[ $1 == setup ]]; then
    # Setup waits for a message to the bot, and Telegram allows only one poller.
    if systemctl is-active --quiet reminderd; then
        echo "The service is stopped until setup ends." >&2
        systemctl stop reminderd
        trap 'systemctl start reminderd' EXIT
    fi
    "$program" setup --file "$settings" "${@:2}"
    trap - EXIT
    exec systemctl restart reminderd
fi

[[ -f $settings ]] || fail "$settings does not exist. Run: sudo reminderd setup" 2

# As under systemd, the settings arrive as a file in memory, out of sight of the process list.
credentials=$(mktemp -d /run/reminderd-cli.XXXXXX)
staging=$(mktemp -d /var/tmp/reminderd-cli.XXXXXX)
draft=
trap 'rm -rf "$credentials" "$staging" "$draft"' EXIT
install -o reminderd -m 400 "$settings" "$credentials/settings"
chown reminderd "$credentials"

arguments=("$@")
file=
for ((i = 1; i < $#; i++)); do
    case "$1 ${arguments[i - 1]}" in
    *" --chat" | *" --user" | *" --format" | *" --dates") ;;
    "import "* | "export "* | "backup "* | "restore "* | "parse --batch")
        [[ ${arguments[i]} == -* ]] || { file=${arguments[i]} && break; }
        ;;
    esac
done
if [[ -z $file ]]; then
    as_service "$program" "$@"
    exit
fi
arguments[i]=$(realpath --canonicalize-missing "$file")
if [[ ${arguments[i]} == "$(realpath "$state")"/* ]]; then
    as_service "$program" "${arguments[@]}"
    exit
fi

# The service's user cannot reach the administrator's files, so one travels as a copy.
staged=$staging/$(basename "$file")
arguments[i]=$staged
if [[ $1 == import || $1 == parse || $1 == restore ]]; then
    [[ -r $file && ! -d $file ]] || fail "$file is not a readable file." 2
    cat "$file" >"$staged"
    [[ $1 != restore || ! -f $file-wal ]] || cat "$file-wal" >"$staged-wal"
    chown -R reminderd "$staging"
    as_service "$program" "${arguments[@]}"
    exit
fi
[[ -d $(dirname "$file") && ! -L $file && (-f $file || ! -e $file) ]] ||
    fail "$file is not the name of a file in a folder that exists." 2
# `backup` looks at the copy that it replaces.
[[ $1 != backup || ! -f $file ]] || cp --preserve=timestamps "$file" "$staged"
chown -R reminderd "$staging"
status=0
said=$(as_service "$program" "${arguments[@]}" 2>&1) || status=$?
# An export that had to leave out a damaged reminder fails, but is still wanted.
if [[ -f $staged && ($status == 0 || $1 == export) ]]; then
    draft=$(mktemp "$file.XXXXXX")
    as_service cat "$staged" >"$draft"
    chown --no-dereference "${SUDO_UID:-0}:${SUDO_GID:-0}" "$draft"
    sync "$draft"
    for kept in "$staged".kept-*; do
        [[ ! -e $kept ]] || mv "$file" "$file${kept#"$staged"}"
    done
    mv "$draft" "$file"
fi
[[ -z $said ]] || echo "${said//"$staged"/"$file"}" >&2
exit "$status"
