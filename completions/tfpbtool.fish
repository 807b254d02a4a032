# Completion for tfpbtool in fish.
function __tfpbtool_words
    set -l line (commandline --current-process --cut-at-cursor | string collect)
    set -l option (commandline --current-token | string match --regex -- '^--[a-z-]+=')
    for answer in (env COMP_WORDS="$line" _TFPBTOOL_COMPLETE=bash_complete tfpbtool)
        if string match --quiet 'plain,*' -- $answer
            printf '%s%s\n' "$option" (string sub --start 7 -- $answer)
        else if test -n "$answer"
            __fish_complete_path (commandline --current-token)
        end
    end
end
complete --command tfpbtool --no-files --keep-order --arguments '(__tfpbtool_words)'
