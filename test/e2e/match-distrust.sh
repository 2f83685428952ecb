#!/usr/bin/env bash
# A profile of another program is not applied, and shapes of another build are not believed.
# shellcheck source=matching.bash
source "$(dirname "$0")/matching.bash"

for flags in CFLAGS LINE_CFLAGS; do
  declare -n chosen=$flags
  # Two generated programs have the same function names and nothing else in common.
  profiles generate 104 app.c
  build_version old "${chosen[@]}" ../app.c
  profiles generate 105 app.c
  mkdir -p new
  clang "${chosen[@]}" -c app.c -o new/app.o
  profmend shapes new/app.o -o new.shapes

  for shapes in "" --binary=old.shapes; do
    profmend mend --profile old/app.prof $shapes --format=text -o mended.prof new/app.o 2>log
    expect log '100\.0% lost'
    expect log 'another program'
    reject mended.prof 'work_'
  done

  profmend report --format=json --profile old/app.prof --binary new.shapes old/app.o -o report.json
  expect report.json '"old_shapes": ?"foreign"'
  expect report.json '"matched_percent": ?(100|99\.9)'
done
