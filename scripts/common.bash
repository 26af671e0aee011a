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

# make_words DIRECTORY VARIABLE...: the words of these Makefile variables, one a line.
make_words() {
    make --silent --no-print-directory -C "$1" print-variables VARIABLES="${*:2}"
}
