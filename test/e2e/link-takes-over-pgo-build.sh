#!/usr/bin/env bash
# A build with -fprofile-sample-use changes only its linker.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
# The objects get the opposite profile, which must not outlive the link.
clang -O2 -flto=thin "${PROBES[@]}" -fprofile-sample-use=left.prof -c main.c work.c
for linker in "${LINKERS[@]}"; do
  link "$linker" -fprofile-sample-use=right.prof main.o work.o native.o -o app
  expect link.log 'right.prof: .* 100.0% mended'
  favours app right
  runs_right app

  link "$linker" -fprofile-sample-use=right.prof "$(option profile=left.prof)" main.o work.o native.o -o app
  favours app left
done
