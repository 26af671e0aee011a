# shellcheck shell=bash
# Bash completion for warmpool and warmpool-sandbox. Commands, options and the kind of each value
# are read from the programs' own --help.

# The list of commands, or of the sandbox's faults.
_warmpool_commands() {
    sed -nE -e '/^Commands:/,/^$/s/^  ([a-z][a-z-]*) .*/\1/p' \
        -e '/^  run /,/^$/s/^  ([a-z]+) .*/\1/p' \
        -e '/^Usage: warmpool-sandbox fault/,/^Switches/s/^  ([a-z][a-z-]*) .*/\1/p' <<<"$1"
}

_warmpool_options() {
    grep -E '^(Usage:| +or:| +-)' <<<"$1" | grep -oE -- '--[a-z][a-z-]*' | sort -u
}

# The placeholder that follows an option, such as ARRAY or a|b; nothing if it takes no value.
_warmpool_value_of() {
    [[ $2 =~ ^-[a-z-]+$ ]] || return 0
    sed -nE "s/^ +(-[a-z], )?$2(, --[a-z-]+)? ([A-Z]+|[a-z]+\|[a-z|]+).*/\3/p" <<<"$1" |
        head -n 1
}

# _warmpool_ask KEY COMMAND...: that member of each object in a report. Only plain names are let
# through, since compgen would expand anything else.
_warmpool_ask() {
    timeout 3 "$program" "${settings[@]}" "${@:2}" --json 2>/dev/null |
        sed -nE "s/^ *\"$1\": \"([A-Za-z0-9_.-]+)\",?\$/\1/p" | sort -u
}

# The words that the placeholders in $1 stand for.
_warmpool_values() {
    [[ $1 != *ARRAY* ]] || _warmpool_ask array formula show
    [[ $1 != *POOL* ]] || _warmpool_ask id status
    [[ ! $1 =~ NAME|HOSTLIST|VM|SUBJECT ]] || _warmpool_ask name nodes
    # The other choices that a usage line spells out, as in "slurm|gres".
    grep -oE '[a-z]+(\|[a-z]+)+' <<<"$1" | tr '|' '\n'
}

_warmpool() {
    local program=${COMP_WORDS[0]/#\~/$HOME} current=${COMP_WORDS[COMP_CWORD]}
    local help word i wanted='' option='' words='' path=() settings=()

    COMPREPLY=()
    help=$("$program" --help 2>/dev/null) || return 0
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == = ]]; then
            continue
        elif [[ $word == -- ]]; then
            wanted=FILE
            break
        elif [[ -n $wanted ]]; then
            [[ ! $option =~ ^(-c|--config|-p|--parameters)$ ]] ||
                settings+=("$option" "${word/#\~/$HOME}")
            wanted=
        elif [[ $word == -* ]]; then
            option=$word
            wanted=$(_warmpool_value_of "$help" "$word")
        elif [[ ${path[0]:-} == fault ]]; then
            return 0
        elif _warmpool_commands "$help" | grep -qxF -- "$word"; then
            path+=("$word")
            help=$("$program" "${path[@]}" --help 2>/dev/null)
        fi
    done
    [[ $current != = ]] || current=

    if [[ -z $wanted && $current == -* ]]; then
        words=$(_warmpool_options "$help")
    elif [[ -z $wanted ]]; then
        words=$(_warmpool_commands "$help")
        # A lone subcommand is named only in the usage line.
        [[ ${#path[@]} -ne 1 || ! $help =~ ^Usage:\ [a-z-]+\ [a-z]+\ ([a-z]+)\  ]] ||
            [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" ${BASH_REMATCH[1]} "* ]] ||
            words=${BASH_REMATCH[1]}
        # The operands are what remains of the usage line without its options.
        [[ -n $words ]] ||
            wanted=$(sed -nE '1{s/ \[?--?[a-z-]+( [A-Z][A-Za-z.]*)?//g; p;}' <<<"$help")
    fi
    [[ $program == *-sandbox ]] || words+=" $(_warmpool_values "$wanted")"
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
    if [[ $wanted =~ FILE|DIR|PATH|WORKLOAD ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
    fi
    return 0
}

complete -F _warmpool warmpool warmpool-sandbox
