#!/usr/bin/env bash
# The linker is the one asked for, else the one that clang would have run.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program

# uses REGEX FLAG...
uses() {
  clang "${@:2}" -Wl,--version >version.txt
  expect version.txt "$1"
}

wrapper=--ld-path=$PROFMEND_PREFIX/bin/ld.profmend
uses "^$(ld --version | head -c 6)" -flto=thin -fuse-ld=profmend
uses '^GNU gold' -flto=thin "$wrapper" "$(option linker=gold)"
uses '^GNU ld' -flto=thin -fuse-ld=lld "$wrapper" "$(option linker=bfd)"
uses '^mold' -flto=thin -fuse-ld=mold "$wrapper"
uses '^mold' -fuse-ld=profmend "$(option linker="$(command -v mold)")"
uses "LLD $(llvm-config --version)" -flto=thin -fuse-ld=lld "$wrapper"
uses "LLD $(llvm-config --version)" -fuse-ld=lld "$wrapper"

clang -flto=thin -O2 -fuse-ld=lld "$wrapper" "$(option profile=right.prof)" main.o work.o native.o -o app
favours app right
clang -flto=thin -O2 -fuse-ld=lld "$wrapper" "$(option linker=gold)" "$(option profile=left.prof)" \
  main.o work.o native.o -o app
favours app left

# Under the name of a real linker it does not run itself.
mkdir shadow
ln -s "$PROFMEND_PREFIX/bin/ld.profmend" shadow/ld.gold
PATH=$PWD/shadow:$PATH uses '^GNU gold' -fuse-ld=profmend "$(option linker=gold)"

ld.profmend --help >help.txt
expect help.txt 'profmend-profile=FILE'
expect help.txt 'supported targets'
refused 'linker=ld64: expected gold, bfd, mold, lld' link ld64 main.o
