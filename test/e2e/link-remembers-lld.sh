#!/usr/bin/env bash
# lld's choices are asked for once, and again whenever they could have changed.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
mkdir first second bin
llvm-ar rcs second/libwork.a work.o
cat >bin/ld.lld <<EOF
#!/bin/sh
echo >>runs.txt
exec $(command -v ld.lld) "\$@"
EOF
chmod +x bin/ld.lld

# relink RUNS SHARE: how often lld ran, and what became of the samples.
relink() {
  sleep 0.05 # Files from the same clock tick as the link are not trusted to stay as they are.
  : >runs.txt
  link "$PWD/bin/ld.lld" -Wl,--thinlto-cache-dir=cache "$(option profile=right.prof)" \
    main.o -Lfirst -Lsecond -lwork native.o -o app
  [ "$(wc -l <runs.txt)" = "$1" ] || fail "lld ran $(wc -l <runs.txt) times, not $1"
  expect link.log "$2"
  runs_right app
}

relink 2 '100.0% mended'
relink 1 '100.0% mended'

# A library that comes earlier in the search.
cp old.o member.o
llvm-ar rcsT first/libwork.a member.o
relink 2 '100.0% fresh'
relink 1 '100.0% fresh'

# A thin archive's member, behind the archive's back.
cp work.o member.o
relink 2 '100.0% mended'

for entry in cache/profmend/lld-*; do
  printf damage | dd of="$entry" bs=1 seek=40 conv=notrunc status=none
done
relink 2 '100.0% mended'

clang -shared -fPIC work.c -o first/libwork.so
link "$PWD/bin/ld.lld" -Wl,--thinlto-cache-dir=cache "$(option profile=right.prof)" \
  main.o -Lfirst -Lsecond -lwork native.o -o app
expect link.log '100.0% lost'
