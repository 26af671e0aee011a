# What the scripts that build the project share. Each works from the top of the source tree.
# shellcheck shell=bash

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
top=$PWD
cores=$(nproc)

# Once configure exists, make itself keeps it up to date.
bootstrap() {
    [[ -x configure && -f Makefile.in ]] || autoreconf --install
}

# configure_in DIRECTORY [OPTION]...: start afresh, because make cannot see that options changed.
configure_in() {
    rm -rf "$1" && mkdir -p "$1" && (cd "$1" && "$top/configure" --quiet "${@:2}")
}

# make_in DIRECTORY [TARGET]...
make_in() {
    make --no-print-directory -j "$cores" -C "$@"
}

# install_in DIRECTORY [TARGET]...: build there and install in DIRECTORY/prefix, silently if it works.
install_in() {
    mkdir -p "$(dirname "$1")"
    if ! { bootstrap && configure_in "$1" --prefix="$top/$1/prefix" &&
        make_in "$1" install "${@:2}"; } >"$1.log" 2>&1; then
        tail -n 30 "$1.log" >&2
        return 1
    fi
}

# make_words DIRECTORY VARIABLE...: the words of these Makefile variables, one a line.
make_words() {
    make --silent --no-print-directory -C "$1" print-variables VARIABLES="${*:2}"
}
