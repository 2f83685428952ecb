#!/usr/bin/env bash
# LLVM 22 cannot split a function that has probes, though LLVM 19 can. The link names the cause, and a cure that works.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

[ "$(uname -m)" = x86_64 ] || skip "LLVM splits functions on x86-64"
build_program
write_profile lopsided.prof 0 1000000
for linker in lld gold; do
  split=("$linker" -fsplit-machine-functions "$(option profile=lopsided.prof)" main.o work.o native.o -o app)
  if ! link "${split[@]}" 2>link.log; then
    expect link.log 'pseudo-probes of a function that is split.*-fsplit-machine-functions'
    link "${split[@]}" "$(grep -o -- '-Wl,[^,]*' link.log)"
  fi
  runs_right app
  llvm-nm app >symbols.txt
  expect symbols.txt ' work\.cold$'
done
