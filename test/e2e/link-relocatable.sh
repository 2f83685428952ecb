#!/usr/bin/env bash
# A -r link that runs LTO is mended, as in a build of the Linux kernel.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
for linker in gold bfd lld; do
  for side in left right; do
    link "$linker" -r "$(option profile=$side.prof)" main.o work.o -o own.o
    expect link.log '100.0% mended'
    link "$linker" -r -fprofile-sample-use=$side.prof main.o work.o -o taken.o
    cmp own.o taken.o
    clang own.o native.o -o app
    runs_right app
    favours app $side
  done
  # The kernel's linker script refuses sections that it does not name.
  readelf -SW own.o >sections.txt
  reject sections.txt profmend
done

llvm-ar rcT built-in.a main.o work.o
ld.profmend -plugin-opt=profmend-linker=lld -r --lto-sample-profile=right.prof --whole-archive built-in.a -o all.o
clang all.o native.o -o app
favours app right
