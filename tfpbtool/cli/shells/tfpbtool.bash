# Completion for tfpbtool in bash 4.4 or later.
_tfpbtool() {
    local line=${COMP_LINE:0:COMP_POINT} kind word
    # Bash replaces only what follows the last : or = of a word.
    local typed=${line##*[[:space:]]}
    local kept=${typed%"$2"}
    [[ $kept == --*=* ]] && kept=${kept#*=}
    COMPREPLY=()
    while IFS=, read -r kind word; do
        if [[ $kind == plain ]]; then
            [[ $typed == [\"\']* ]] || printf -v word %q "$word"
            COMPREPLY+=("${word#"$kept"}")
            [[ $word == *[.=] ]] && compopt -o nospace
        elif [[ -n $kind ]]; then
            compopt -o default
        fi
    done < <(env -u COMP_CWORD COMP_WORDS="$line" _TFPBTOOL_COMPLETE=bash_complete tfpbtool)
    return 0
}
complete -o nosort -F _tfpbtool tfpbtool
