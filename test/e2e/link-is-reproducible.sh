#!/usr/bin/env bash
# The output does not depend on the run, the job count or the temporary folder.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program -g -gsplit-dwarf
llvm-ar rcs libwork.a work.o
mkdir 'other tmp=,:#'
for linker in "${LINKERS[@]}"; do
  common=(-g -gsplit-dwarf "-Wl,--build-id" "$(option profile=left.prof)" main.o libwork.a native.o -o app)
  link "$linker" -flto-jobs=1 "${common[@]}"
  mv app first
  TMPDIR="$PWD/other tmp=,:#" link "$linker" -flto-jobs=3 "${common[@]}" 3</dev/null 4</dev/null
  cmp first app
  strings -a app app?dwo/*.dwo >strings.txt
  expect strings.txt '^work$'
  reject strings.txt 'profmend-|/proc/self'
done
