#!/usr/bin/env bash
# Records, targets and contexts in falling order take no longer than sorted ones: inserting each of these in
# place would move a terabyte.
# shellcheck source=test/e2e/common.bash
source "$(dirname "$0")/common.bash"

awk 'BEGIN {
  print "f:1:1"
  for (i = 400000; i; i--) printf " 1.%d: 1\n 2: 1 t%d:1\n", i, i
  for (i = 100000; i; i--) printf " 3.%d: g:1\n", i
}' >falling.prof
(ulimit -t 30 && profmend show falling.prof >shown)
expect shown '^samples: +800000$'
expect shown '^contexts: +100001$'
