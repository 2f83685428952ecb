#!/usr/bin/env bash
# The commands of docs/distributed.md give code that follows a stale profile.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

write_example
write_example_profiles
for side in left right; do
  cp $side.prof app.prof
  run_page distributed.md
  expect page.log '100.0% mended'
  example_runs ./app
  favours app $side
done
profmend shapes app -o found.shapes
cmp app.shapes found.shapes

for linker in "${LINKERS[@]}"; do
  link "$linker" mended/main.o mended/work.o -o app
  favours app right
  link "$linker" "$(option profile=left.prof)" mended/main.o mended/work.o -o app
  favours app left
done

clang -O2 -flto=thin "${PROBES[@]}" -c work.c -fthin-link-bitcode=summary.o
refused 'summary.o: .*summary' profmend scan summary.o -o summary.scan
