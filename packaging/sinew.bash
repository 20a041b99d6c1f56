# Bash completion for sinew and sinew-sandbox. Commands and flags come from their --help.
_sinew() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} help=("$1") choices=
    [[ $1 == *sandbox ]] || help+=("${COMP_WORDS[1]}")
    if [[ $1 != *sandbox && $COMP_CWORD == 1 ]]; then
        choices=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices="--help $("${help[@]}" --help 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')"
    elif [[ -n $word && $before == --scene ]]; then
        choices="floor playground"
    elif [[ -n $word && $before == --body ]]; then
        choices="adult child lanky stocky"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _sinew sinew sinew-sandbox
