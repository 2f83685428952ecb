#!/usr/bin/env bash
# Two builds of one source inline differently. With the checksum shortcut off, the matcher itself must still map
# 99% of the samples to where they were.
# shellcheck source=matching.bash
source "$(dirname "$0")/matching.bash"

profiles generate 103 app.c
build_version old "${CFLAGS[@]}" ../app.c
mv old plain && mv old.shapes plain.shapes
build_version old "${CFLAGS[@]}" -O3 -fprofile-sample-use=../plain/app.prof ../app.c
for versions in "old plain" "plain old"; do
  read -r profiled linked <<<"$versions"
  profmend mend --test-ignore-checksums --profile "$profiled/app.prof" --binary "$profiled.shapes" \
    "$linked"/*.o --report=report.json -o mended.prof
  profiles unmoved report.json
done
