# Sourced by the other scripts, with $root set. `prepare_venv EXTRA...` makes sure that .venv holds
# requirements.txt and those extras of pyproject.toml, or `stubs`, and sets $python.
# It never changes folder.
# shellcheck shell=bash

venv=${root:?}/.venv
python=$venv/bin/python
case $OSTYPE in msys* | cygwin*) python=$venv/Scripts/python.exe ;; esac

# Messages go to standard error, so that `scripts/run --info` prints JSON alone.
say() { echo "hilldrive: $*" >&2; }
fail() { say "$@"; exit 2; }
pip_install() { "$python" -m pip install --quiet --disable-pip-version-check "$@" >&2; }

find_python() {
    local name
    for name in ${PYTHON:-} python3 python python3.{15,14,13,12,11}; do
        "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo "$name" && return
    done
    fail "Python 3.11 or later is needed. Install it, or name it: PYTHON=/path/to/python $0"
}

make_venv() {
    local base
    base=$(find_python) || exit
    say "making $venv"
    "$base" -m venv --clear "$venv" >&2 ||
        fail "could not make $venv. On Debian and Ubuntu, first run: sudo apt-get install python3-venv"
}

extra_requirements() {
    "$python" - "$root/pyproject.toml" "$1" <<'PYTHON'
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    print(*tomllib.load(file)["project"]["optional-dependencies"][sys.argv[2]], sep="\n")
PYTHON
}

install_list() {
    cat >"$venv/wanted.txt"
    pip_install -r "$venv/wanted.txt"
}

install_part() {
    case $1 in
    base)
        grep -v '^noise' "$root/requirements.txt" | install_list || return
        grep '^noise' "$root/requirements.txt" | install_list 2>"$venv/noise.log" ||
            say "noise did not build (see $venv/noise.log). Going on: NumPy makes the same ground."
        ;;
    geo)
        extra_requirements geo | install_list ||
            say "the geo extra did not install. Going on without GeoTIFF and real roads; delete $venv to try again."
        ;;
    stubs) # for mypy, which takes over ten minutes with those of NumPy 2.6, and rejects sound code
        pip_install --upgrade --target "$venv/stubs" --python-version 3.11 --only-binary :all: "numpy==2.4.*"
        ;;
    *) extra_requirements "$1" | install_list ;;
    esac
}

prepare_venv() {
    local part stamp lists
    lists=$(cat "$root/requirements.txt" "$root/pyproject.toml" | cksum)
    for part in base "$@"; do
        stamp=$venv/installed-$part
        [[ -x $python && -f $stamp && $(<"$stamp") == "$lists" ]] && continue
        "$python" -m pip --version >/dev/null 2>&1 || make_venv
        say "installing the $part packages"
        install_part "$part" || fail "pip could not install the $part packages; its message is above."
        echo "$lists" >"$stamp"
    done
}
