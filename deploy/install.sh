#!/usr/bin/env bash
# Installs or upgrades the systemd service from this clone, keeping its data and settings.
set -euo pipefail
umask 022

usage="Usage: sudo [PYTHON=/path/to/python3] deploy/install.sh [EXTRA...]
Extras are postgres, apprise and voice. Upgrades keep the last choice; 'none' clears it."

clone=$(realpath "$(dirname "$0")/..")
venv=/opt/reminderd
settings=/etc/reminderd/settings.env
extras_file=/etc/reminderd/extras

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

# The unit hides /home and /root, so a Python from pyenv or conda will not do.
find_python() {
    local candidate path
    for candidate; do
        path=$("$candidate" -c 'import os, sys; print(os.path.realpath(sys.executable))' 2>/dev/null) || continue
        if [[ $path == /home/* || $path == /root/* ]]; then
            echo "Passing over $path: the service cannot read home directories." >&2
        elif setpriv --reuid reminderd --regid reminderd --clear-groups \
            "$path" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
            echo "$path"
            return
        fi
    done
    fail "found no Python 3.11+ that the service can run. Install your system's, or name one in PYTHON."
}

for argument; do
    case $argument in
    postgres | apprise | voice | none) ;;
    -h | --help) echo "$usage" && exit ;;
    *) fail "unknown extra '$argument'."$'\n'"$usage" ;;
    esac
done
[[ $EUID == 0 ]] || fail "run this as root: sudo $0 $*"
[[ -d /run/systemd/system ]] || fail "systemd is not running here. Use 'make run' or deploy/compose.yaml."

extras=("$@")
if [[ $# == 0 && -f $extras_file ]]; then
    read -ra extras <"$extras_file"
fi
extra_options=()
for extra in "${extras[@]}"; do
    [[ $extra == none ]] || extra_options+=(--extra "$extra")
done

install -D -m 644 "$clone/deploy/reminderd.sysusers.conf" /etc/sysusers.d/reminderd.conf
systemd-sysusers reminderd.conf
install -d -m 700 /etc/reminderd
install -d -m 700 -o reminderd -g reminderd /var/lib/reminderd

candidates=(python3 /usr/bin/python3 /usr/{,local/}bin/python3.[1-9][0-9])
[[ ! -x $venv/bin/python ]] || candidates=("$venv/bin/python" "${candidates[@]}")
[[ -z ${PYTHON-} ]] || candidates=("$PYTHON")
python=$(find_python "${candidates[@]}")

echo "Installing into $venv with $python (extras: ${extras[*]:-none})" >&2
# Built from a copy, so that root leaves no files in the clone.
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cp -r "$clone"/{pyproject.toml,uv.lock,README.md,LICENSE,daemon,migrations} "$build"
"$python" -m venv "$build/tools" >&2 || fail "$python cannot make a venv. On Debian: apt install python3-venv"
"$build/tools/bin/pip" install --quiet --disable-pip-version-check uv
UV_PROJECT_ENVIRONMENT=$venv "$build/tools/bin/uv" sync --quiet --project "$build" --python "$python" \
    --frozen --no-dev --no-editable --reinstall-package reminderd --compile-bytecode --link-mode copy \
    "${extra_options[@]}"
echo "${extras[*]}" >"$extras_file"

install -D -m 755 "$clone/deploy/wrapper.sh" /usr/local/bin/reminderd
_REMINDERD_COMPLETE=source_bash "$venv/bin/reminderd" |
    install -D -m 644 /dev/stdin /usr/local/share/bash-completion/completions/reminderd
install -m 644 "$clone/deploy/reminderd.service" /etc/systemd/system
# The first release made its backups by a timer. The daemon now makes them, in the same folder.
if [[ -f /etc/systemd/system/reminderd-backup.timer ]]; then
    systemctl disable --quiet --now reminderd-backup.timer
    rm -f /etc/systemd/system/reminderd-backup.{service,timer}
fi
systemctl daemon-reload
systemctl enable --quiet reminderd.service

if [[ ! -f $settings && -t 0 ]]; then
    "$venv/bin/reminderd" setup --file "$settings" || fail "setup did not finish. Run: sudo reminderd setup"
fi
if [[ ! -f $settings ]]; then
    echo "Installed. To write $settings and start the service, run: sudo reminderd setup" >&2
    exit
fi
chmod 600 "$settings"
systemctl restart reminderd.service || fail "the service did not start. See why: journalctl -u reminderd -n 20"
/usr/local/bin/reminderd doctor >&2 || fail "installed, but the checks marked FAIL need mending."
echo "reminderd is running. Check on it with: sudo reminderd status" >&2
