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
    # Both have the same main() and root(), and the same few one-line functions.
    expect log '0\.0% mended, 9[89]\..% lost'
    expect log 'another program'
    # One of those is called by root(), and gets its entry count.
    reject mended.prof '^ [2-9]: [1-9][0-9]{4}'
  done

  profmend report --format=json --profile old/app.prof --binary new.shapes old/app.o -o report.json
  expect report.json '"old_shapes": ?"foreign"'
  expect report.json '"matched_percent": ?(100|99\.9)'
done
