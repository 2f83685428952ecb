#!/usr/bin/env bash
# Each configuration gets what suits it, each binary has its own report and gate, and installed libraries link
# without profmend.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

write_example
write_example_profiles
mkdir -p libs/a libs/b
echo 'int first(void) { return 1; }' >libs/a/same.c
echo 'int second(void) { return 2; }' >libs/b/same.c
cat >libs/CMakeLists.txt <<'END'
add_library(work SHARED ../work.c)
add_library(parts STATIC a/same.c b/same.c)
install(TARGETS parts)
END
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.10)
project(app C)
find_package(profmend REQUIRED)
add_subdirectory(libs)
add_executable(app main.c)
target_link_libraries(app PRIVATE work parts)
profmend_target(app PROFILE "$<$<NOT:$<CONFIG:MinSizeRel>>:$<CONFIG>.prof>" BINARY "" REPORT report.json MIN_MATCHED 90)
END
clang -O2 -flto=thin "${PROBES[@]}" -c main.c
printf 'main:1:1\n 1: 1\n !CFGChecksum: %s\n' "$(checksum main.o main)" | tee -a left.prof >>right.prof
cp left.prof Release.prof
cp right.prof RelWithDebInfo.prof
cmake -B build -G 'Ninja Multi-Config' -DCMAKE_C_COMPILER=clang \
  -DCMAKE_CONFIGURATION_TYPES='Debug;Release;RelWithDebInfo;MinSizeRel' >cmake.log 2>&1
reject cmake.log 'Warning \(dev\)'
for type in Debug Release RelWithDebInfo MinSizeRel; do
  cmake --build build --config $type -v >$type.log 2>&1 || fail "$(tail $type.log)"
  example_runs build/$type/app
done
reject Debug.log 'flto|probe|profmend-'
expect MinSizeRel.log 'ld.profmend'
reject MinSizeRel.log 'profmend-(profile|report|min)'
favours build/libs/Release/libwork.so left
favours build/libs/RelWithDebInfo/libwork.so right
ls build/report-{Release,RelWithDebInfo}{,-work}.json >/dev/null
expect build/report-Release-work.json '"work"'
compgen -G 'build/profmend-cache/llvmcache-*' >/dev/null || fail "no ThinLTO cache"

# The archive in the build holds bitcode, and the installed one links with gcc.
DESTDIR=$PWD/stage cmake --install build --config Release --prefix /opt >install.log
echo 'int first(void), second(void); int main(void) { return first() + second() != 3; }' >user.c
gcc -fno-use-linker-plugin user.c stage/opt/lib*/libparts.a -o user
./user
refused 'not recognized|undefined' gcc -fno-use-linker-plugin user.c build/libs/Release/libparts.a -o user

# The shared library has a gate of its own.
printf 'vanished:1000000:1\n 1: 1000000\n !CFGChecksum: 1\n' >>Release.prof
refused 'error: .*libwork.so' cmake --build build --config Release

# The toolchain file keeps a compiler that is given by name.
sed -i /profmend/d CMakeLists.txt
cmake -B adopted -G Ninja --toolchain "$PROFMEND_PREFIX/lib/cmake/profmend/toolchain.cmake" -DCMAKE_C_COMPILER=clang \
  -DCMAKE_C_FLAGS=-O2 -DPROFMEND_PROFILE=left.prof -DPROFMEND_LINKER=lld >cmake.log 2>&1 || fail "$(cat cmake.log)"
reject cmake.log 'Warning \(dev\)'
cmake --build adopted >build.log 2>&1
favours adopted/libs/libwork.so left
compgen -G 'adopted/profmend-cache/llvmcache-*' >/dev/null || fail "no ThinLTO cache under lld"
