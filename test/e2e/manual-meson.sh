#!/usr/bin/env bash
# The commands of docs/meson.md.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

command -v meson >/dev/null || skip "Meson is not installed"
write_example
write_from_page meson.md meson.build
write_from_page meson.md meson_options.txt
run_page meson.md
expect page.log 'app.prof: samples 100.0% fresh'

write_example_profiles
rm app.prof.shapes
for side in left right; do
  cp $side.prof app.prof
  meson compile -C build >build.log 2>&1
  reject build.log Compiling
  favours build/app $side
done
example_runs build/app
