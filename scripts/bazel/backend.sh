#!/usr/bin/env bash
# backend.sh OBJECT COMPILE_COMMAND...: writes OBJECT.compiled from OBJECT and the OBJECT.bundle/ of thin_link.sh.
set -euo pipefail
object=$1 bundle=$1.bundle

if [ ! -f "$bundle/index" ]; then
  exec cp "$object" "$object.compiled"
fi

# The index names the imports by their own paths, which a sandbox or a remote worker does not have.
count=0
while read -r import; do
  if [ ! -e "$import" ]; then
    mkdir -p "$(dirname "$import")"
    cp "$bundle/$count.o" "$import"
  fi
  count=$((count + 1))
done <"$bundle/imports"

exec "${@:2}" -fno-lto -Wno-unused-command-line-argument -fthinlto-index="$bundle/index" \
  -fprofile-sample-use="$bundle/profile" -c -x ir "$object" -o "$object.compiled"
