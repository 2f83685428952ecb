#!/usr/bin/env bash
# A project builds profmend from a git URL with FetchContent, and links through it.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

[ -z "${PROFMEND_SANITIZE:-}" ] || skip "it makes a build of its own"
mkdir repository
cp -R "$SOURCE_ROOT"/{CMakeLists.txt,LICENSE,docs,include,ldplugin,lib,scripts,tools} repository
git -C repository init -q -b main
git -C repository add .
git -C repository -c user.name=test -c user.email=test commit -qm snapshot

write_example
write_example_profiles
write_from_page cmake.md CMakeLists.txt
blocks cmake.md 'include(FetchContent)' >fetch.cmake
sed -i 's/^find_package.*/include(fetch.cmake)/' CMakeLists.txt
cmake -B build -G 'Ninja Multi-Config' -DCMAKE_C_COMPILER=clang -DAPP_PROFILE=left.prof \
  -DPROFMEND_URL="file://$PWD/repository" -DPROFMEND_COMMIT=main -DPROFMEND_LLVM_CONFIG="$LLVM_BINDIR/llvm-config" \
  >cmake.log 2>&1 || fail "$(cat cmake.log)"
cmake --build build --config Release -v >build.log 2>&1 || fail "$(tail build.log)"
expect build.log "ld-path=$PWD/build/_deps/"
expect build.log '100.0% mended'
favours build/Release/app left
example_runs build/Release/app
cmake --install build --config Release --prefix installed >install.log
[ ! -e installed ] || fail "profmend installed its own files: $(cat install.log)"
