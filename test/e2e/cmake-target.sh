#!/usr/bin/env bash
# profmend_target reaches every library that a target uses, and breaks no other target.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

mkdir -p 'my project/libs'
cd 'my project'
write_example
write_example_profiles
echo 'int shared(int i) { return i + 1; }' >libs/shared.c
echo 'int object(int i) { return i + 2; }' >libs/object.c
echo 'int apart(void) { return 3; }' >libs/apart.c
cat >libs/CMakeLists.txt <<'EOF'
add_library(work STATIC ../work.c)
add_library(my::work ALIAS work)
add_library(object OBJECT object.c)
add_library(shared SHARED shared.c)
add_library(apart STATIC apart.c)
add_library(everything INTERFACE)
target_link_libraries(everything INTERFACE $<BUILD_INTERFACE:my::work> shared m)
EOF
cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 4.4)
project(app C)
find_package(profmend 0.1 REQUIRED)
add_executable(app main.c $<TARGET_OBJECTS:object>)
profmend_target(app PROFILE app,1.prof LINKER ${LINKER} REPORT report.json MIN_MATCHED 90)
add_subdirectory(libs)
target_link_libraries(app PRIVATE everything)

add_executable(other main.c)
target_link_libraries(other PRIVATE work apart)

include(CheckCSourceCompiles)
check_c_source_compiles("int main(void) { return 0; }" COMPILES)
if(NOT COMPILES)
  message(FATAL_ERROR "try_compile is broken")
endif()
EOF

is_bitcode() {
  llvm-dis "$(find build -name "$1")" -o module.ll 2>/dev/null
}

# builds GENERATOR TYPE OPTION...
builds() {
  rm -rf build
  cp left.prof app,1.prof
  cmake -B build -G "$1" -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE="$2" "${@:3}" >cmake.log
  cmake --build build >build.log 2>&1 || fail "$(cat build.log)"
  favours build/app left
  example_runs build/app
  example_runs build/other
  expect build/report.json work

  sleep 0.05
  cp right.prof app,1.prof
  cmake --build build >build.log 2>&1
  reject build.log 'Building|Linking.*other'
  favours build/app right
}

builds Ninja Release -DLINKER=gold
readelf -n build/app >notes.txt
expect notes.txt gold
for object in work.c.o shared.c.o object.c.o; do
  is_bitcode $object || fail "$object is not bitcode"
  expect module.ll 'llvm.pseudoprobe'
  expect module.ll 'emissionKind: LineTablesOnly'
done
! is_bitcode apart.c.o || fail "a library that app does not use was changed"
profmend shapes build/libs/libshared.so -o shared.shapes

builds 'Unix Makefiles' RelWithDebInfo -DCMAKE_LINKER_TYPE=LLD
readelf -p .comment build/app >comment.txt
expect comment.txt LLD
is_bitcode work.c.o
expect module.ll 'emissionKind: FullDebug'

refused 'compiler is GNU' cmake -B gnu -DCMAKE_C_COMPILER=gcc
