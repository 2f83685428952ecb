#!/usr/bin/env bash
# Bitcode is mended however it enters the link, and only what the linker chose counts.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program -fPIC
mkdir lib
# An unused member comes first, with a work() of the old shape that would make the profile look fresh.
cp old.o unused.o
cp work.o a-member-with-a-long-name.o
llvm-ar rcs lib/libwork.a native.o a-member-with-a-long-name.o
llvm-ar rcs lib/libunused.a unused.o
llvm-ar rcsT lib/libthin.a native.o work.o
echo 'INPUT(main.o) GROUP(-lwork)' >inputs.ld
printf '"main.o"\r\n@inner.rsp\r\n' >outer.rsp
echo "native.o 'work.o'" >inner.rsp
clang -O2 -flto=thin "${PROBES[@]}" -ffat-lto-objects -c work.c -o fat.o
sed 's/noinline/weak/' work.c | clang -O2 -flto=thin "${PROBES[@]}" -DOLD -xc -c - -o weak.o
clang -O2 -flto=full "${PROBES[@]}" -c main.c -o full.o

for linker in "${LINKERS[@]}"; do
  mends "$linker" main.o -Llib -lwork -lunused
  runs_right app
  mends "$linker" main.o lib/libthin.a
  mends "$linker" -Llib inputs.ld
  mends "$linker" -Wl,@outer.rsp
  mends "$linker" main.o weak.o work.o native.o
  mends "$linker" full.o -Wl,--whole-archive lib/libwork.a -Wl,--no-whole-archive
  mends "$linker" -shared work.o native.o
  if [ "$linker" != bfd ]; then
    mends "$linker" main.o -Wl,--start-lib work.o native.o -Wl,--end-lib -Wl,--start-lib unused.o -Wl,--end-lib
  fi
  if [ "$linker" != mold ]; then # mold links the native half of clang's fat objects.
    mends "$linker" -ffat-lto-objects main.o fat.o native.o
    runs_right app
  fi
done
no_temporary_files
