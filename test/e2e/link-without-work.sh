#!/usr/bin/env bash
# With no profile, no bitcode or -v, the link is what it would be without profmend.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
clang -O2 -c main.c -o main-native.o
clang -O2 -c work.c -o work-native.o

for linker in "${LINKERS[@]}"; do
  for mode in thin full; do
    stock_link "$linker" -flto=$mode main.o work.o native.o -o stock
    link "$linker" -flto=$mode main.o work.o native.o -o app
    same_code stock app
    reject link.log .
  done

  stock_link "$linker" -s main.o work.o native.o -o stock
  llvm-objcopy -R .pseudo_probe -R .pseudo_probe_desc stock
  link "$linker" -s main.o work.o native.o -o app
  cmp stock app

  stock_link "$linker" main-native.o work-native.o native.o -o stock
  link "$linker" "$(option profile=left.prof)" main-native.o work-native.o native.o -o app
  cmp stock app
  expect link.log 'warning: .*no input holds LLVM bitcode'

  ld.profmend -plugin-opt=profmend-linker="$linker" -v >ours.txt
  "ld.$linker" -v | cmp - ours.txt
  link "$linker" -Wl,-v "$(option profile=right.prof)" main.o work.o native.o -o app >version.txt
  expect version.txt 'GNU'
  favours app right

  [ "$linker" != mold ] || continue # It has no relocatable LTO.
  stock_link "$linker" -r main.o work.o -o stock.o
  link "$linker" -r main.o work.o -o ours.o
  cmp stock.o ours.o
done
no_temporary_files
