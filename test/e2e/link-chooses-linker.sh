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
uses '^mold' -flto=thin -fuse-ld=mold -fuse-ld=profmend

# By path, by version, under -B, and under a name that does not say what it is.
major=$(llvm-config --version | cut -d. -f1)
mkdir tools
printf '#!/bin/sh\nexec %s "$@"\n' "$(command -v ld.lld)" >tools/ld.custom
printf '#!/bin/sh\necho my own gold\n' >tools/ld.gold
chmod +x tools/*
for name in "$(command -v ld.lld)" "lld-$major" "$PWD/tools/ld.custom" custom; do
  clang -w -O2 -flto=thin -Btools -fuse-ld="$name" "$wrapper" "$(option profile=right.prof)" main.o work.o native.o -o app
  favours app right
  readelf -p .comment app >comment.txt
  expect comment.txt LLD
done
uses "LLD $major" -fuse-ld=profmend "$(option linker="lld-$major")"
uses '^my own gold' -flto=thin -B tools -fuse-ld=gold "$wrapper"
refused 'fuse-ld=lld-99.* not on PATH|ld.lld-99 is not on PATH' clang -flto=thin -fuse-ld=lld-99 "$wrapper" main.o

# An older clang keeps its own lld until there is rewritten bitcode to read.
if ((major > 19)); then
  clang-19 -O2 -flto=thin "${PROBES[@]}" -c main.c -o main19.o
  clang-19 -O2 -flto=thin "${PROBES[@]}" -c work.c -o work19.o
  older=(clang-19 -O2 -flto=thin "$wrapper" main19.o work19.o native.o -o app)
  "${older[@]}" -fuse-ld=lld
  readelf -p .comment -SW app >comment.txt
  expect comment.txt 'LLD 19'
  expect comment.txt 'debug.profmend'
  "${older[@]}" -fuse-ld=lld "$(option profile=right.prof)"
  favours app right
  refused 'is lld 19, which cannot read' "${older[@]}" -fuse-ld=lld-19 "$(option profile=right.prof)"
fi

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
