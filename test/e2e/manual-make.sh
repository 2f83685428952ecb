#!/usr/bin/env bash
# The commands of docs/make.md.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

write_example
write_from_page make.md Makefile
run_page make.md
expect page.log 'app.prof: samples 100.0% fresh'
[ "$(grep -c -- ' -c ' page.log)" = 2 ] || fail "the profile should recompile nothing"

sed -i 's/^#ifndef OLD/#ifdef OLD/' work.c
make >make.log 2>&1
expect make.log 'app.prof: samples .* [1-9][0-9.]*% mended'
example_runs ./app
favours app right
[ "$(grep -c profmend-profile make.log)" = 1 ] || fail "only app should get the profile: $(cat make.log)"
example_runs ./tool
