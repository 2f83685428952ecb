# Completion of `profmend` for bash, from its own --help.
_profmend() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  if ((COMP_CWORD == 1)); then
    choices="$("$1" --help | sed -En 's/^  ([a-z]+)  .*/\1/p') --help --version"
  elif [[ $word == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
    choices="$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -En 's/^  (-., )?(--[a-z-]+=?).*/\2/p') --help"
  else
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null || true
}
complete -o default -F _profmend profmend
