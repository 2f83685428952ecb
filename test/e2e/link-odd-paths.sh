#!/usr/bin/env bash
# Under lld, paths with equals signs and glob characters link as without profmend, and --reproduce replays.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
for folder in 'k=v' 'k*v' 'k?v' 'k[-]v' 'k{-,=}v' 'k\-v=' 'é=' 'a b'; do
  mkdir -p "$folder" k-v
  cp work.o "$folder/a.o"
  cp native.o k-v/a.o
  mends lld main.o "$folder/a.o" k-v/a.o
  runs_right app
done

# The archive's name is what --exclude-libs matches.
clang -O2 -flto=thin "${PROBES[@]}" -fPIC -c work.c -o shared.o
llvm-ar rc 'lib=w.a' shared.o
link lld -shared "$(option profile=left.prof)" -Wl,--exclude-libs,'lib=w.a' -Wl,--whole-archive 'lib=w.a' \
  -Wl,--no-whole-archive -o hidden.so
llvm-nm --dynamic hidden.so >symbols.txt
reject symbols.txt ' work$'

mkdir libs below
llvm-ar rc libs/libwork.a work.o
cp main.o 'k=v/m=1.o'
cd below
for cache in "" "$(cache_option lld cache)"; do
  rm -rf replay
  link lld ${cache:+"$cache"} '../k=v/m=1.o' -L../libs -lwork ../native.o \
    "$(option profile=../right.prof)" -Wl,--reproduce=replay.tar -o app
  tar xf replay.tar
  (cd replay && ld.lld @response.txt)
  favours replay/app right
  runs_right replay/app
done
no_temporary_files
