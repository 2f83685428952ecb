#!/usr/bin/env bash
# The commands of docs/walkthrough.md.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

write_example
run_page walkthrough.md
[ "$(grep -Eo 'samples (100.0% fresh|.* [1-9][0-9.]*% mended)' page.log | grep -Eo '[a-z]+$' | xargs)" = 'fresh mended mended fresh' ] ||
  fail "$(cat page.log)"
expect report.html 'profmend report'
example_runs ./app
