#!/usr/bin/env bash
# The commands of docs/cmake.md.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

write_example
write_from_page cmake.md CMakeLists.txt
run_page cmake.md
[ "$(grep -c 'app.prof: samples 100.0% fresh' page.log)" = 2 ] || fail "$(cat page.log)"
[ "$(grep -c 'Building C' page.log)" = 4 ] || fail "the profile should recompile nothing"
example_runs build/app

# The toolchain file alone, on a project that knows nothing of profmend.
sed -i /profmend/d CMakeLists.txt
write_example_profiles
rm app.prof.shapes
for side in left right; do
  cp $side.prof app.prof
  cmake --build adopted >build.log 2>&1
  expect build.log '100.0% mended'
  favours adopted/app $side
done

# The switch for exact counts relinks, and compiles nothing.
cmake -B adopted -DPROFMEND_COUNT=ON >build.log
cmake --build adopted >build.log 2>&1
reject build.log 'Building C'
profmend record -o counted.prof -- adopted/app >output 2>record.log
expect record.log 'wrote exact counts'
