#!/usr/bin/env bash
# A bad profile or command line gets a message with the file and the cause, and nothing is overwritten.
# shellcheck source=test/e2e/common.bash
source "$(dirname "$0")/common.bash"

printf 'main:5:1\n 1: 5\n' >good.prof
printf 'main:5:1\n 1: five\n' >bad.prof
printf ':ir\nmain\n1\n1\n5\n' | llvm-profdata merge - -o counters.profdata
iconv -t UTF-16 good.prof >wide.prof
echo earlier >out

refused "bad.prof: line 2: ' 1: five': expected a whole count" profmend convert bad.prof -o out
refused 'counters.profdata: this is an instrumentation profile' profmend convert counters.profdata -o out
refused 'wide.prof: .*save it as UTF-8' profmend convert wide.prof -o out
refused 'absent.prof: cannot read' profmend convert absent.prof -o out
refused "unknown format 'json'" profmend convert good.prof -o out --format=json
refused "unknown option '--zip'" profmend convert good.prof -o out --zip
refused 'expected one profile and -o' profmend convert good.prof
refused 'would replace' profmend convert good.prof -o ./good.prof
expect out '^earlier$'
expect good.prof '^main:5:1$'
