#!/usr/bin/env bash
# thin_link.sh PROFMEND LISTING OBJECTS MERGED LINK_COMMAND...
#
# LISTING has a line "GROUP PATH" for each object. A group is a library, whose members are linked on demand;
# those of group 0 always are. Writes PATH.bundle/ for backend.sh, which stays empty for a native object,
# OBJECTS for the final link, and MERGED with the code that is not ThinLTO's.
set -euo pipefail
profmend=$1 listing=$2 objects=$3 merged=$4

# Turns lines like those of LISTING into a response file for lld.
arguments() {
  local group path open=0
  while read -r group path; do
    if ((group != open)); then
      ((open == 0)) || echo --end-lib
      ((group == 0)) || echo --start-lib
      open=$group
    fi
    echo "\"$path\""
  done
  ((open == 0)) || echo --end-lib
}

arguments <"$listing" >"$objects"
"${@:5}" -fuse-ld=lld -Wl,@"$objects" -Wl,--thinlto-index-only,--thinlto-emit-imports-files \
  -Wl,--lto-obj-path="$merged" -o "$objects.unused"

# A backend writes an empty object for bitcode that was not chosen, so all that they write is linked.
while read -r group path; do
  mkdir -p "$path.bundle"
  if [ -f "$path.thinlto.bc" ]; then
    group=0
    "$profmend" slice "$path" --imports="$path.imports" -o "$path.bundle/profile"
    count=0
    while read -r import; do
      cp "$import" "$path.bundle/$((count++)).o"
    done <"$path.imports"
    mv "$path.thinlto.bc" "$path.bundle/index"
    mv "$path.imports" "$path.bundle/imports"
  fi
  echo "$group $path.compiled"
done <"$listing" | arguments >"$objects"
