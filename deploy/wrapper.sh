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

# The service's user cannot reach the administrator's files, so each one travels as a copy.
arguments=("$@")
outputs=() # The files to be written, by their place in the arguments.
for ((i = 1; i < $#; i++)); do
    case "$1 ${arguments[i - 1]}" in
    *" --chat" | *" --user" | *" --format" | *" --dates" | *" --from" | *" --until" | *" --search") continue ;;
    "import "* | "export "* | "backup "* | "restore "* | "report "* | "parse --batch") ;;
    *) continue ;;
    esac
    file=${arguments[i]}
    [[ $file != -* ]] || continue
    arguments[i]=$(realpath --canonicalize-missing "$file")
    [[ ${arguments[i]} != "$(realpath "$state")"/* ]] || continue

    mkdir "$staging/$i"
    staged=$staging/$i/$(basename "$file")
    arguments[i]=$staged
    if [[ $1 == import || $1 == parse || $1 == restore ]]; then
        [[ -r $file && ! -d $file ]] || fail "$file is not a readable file." 2
        cat "$file" >"$staged"
        [[ $1 != restore || ! -f $file-wal ]] || cat "$file-wal" >"$staged-wal"
    else
        [[ -d $(dirname "$file") && ! -L $file && (-f $file || ! -e $file) ]] ||
            fail "$file is not the name of a file in a folder that exists." 2
        # `backup` looks at the copy that it replaces.
        [[ $1 != backup || ! -f $file ]] || cp --preserve=timestamps "$file" "$staged"
        outputs[i]=$file
    fi
done
chown -R reminderd "$staging"
if [[ ${#outputs[@]} == 0 ]]; then
    as_service "$program" "${arguments[@]}"
    exit
fi

status=0
said=$(as_service "$program" "${arguments[@]}" 2>&1) || status=$?
for i in "${!outputs[@]}"; do
    file=${outputs[i]} staged=${arguments[i]}
    said=${said//"$staged"/"$file"}
    # An export that had to leave out a damaged reminder fails, but is still wanted.
    [[ -f $staged && ($status == 0 || $1 == export) ]] || continue
    draft=$(mktemp "$file.XXXXXX")
    as_service cat "$staged" >"$draft"
    chown --no-dereference "${SUDO_UID:-0}:${SUDO_GID:-0}" "$draft"
    sync "$draft"
    for kept in "$staged".kept-*; do
        [[ ! -e $kept ]] || mv "$file" "$file${kept#"$staged"}"
    done
    mv "$draft" "$file"
done
[[ -z $said ]] || echo "$said" >&2
exit "$status"
