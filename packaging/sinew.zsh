#compdef sinew sinew-sandbox
# Zsh completion. Commands and flags come from the programs' --help.
local -a help=($words[1])
[[ $service == sinew ]] && help+=($words[2])
if [[ $service == sinew ]] && ((CURRENT == 2)); then
    compadd -- $($words[1] --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
elif [[ $PREFIX == -* ]]; then
    compadd -- --help $($help --help 2>/dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
else
    case $words[CURRENT-1] in
    --scene) compadd floor playground ;;
    --body) compadd adult child lanky stocky ;;
    esac
    _files
fi
