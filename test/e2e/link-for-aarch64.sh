#!/usr/bin/env bash
# A cross link mends, stores shapes and keeps branch protection.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

if ! command -v aarch64-linux-gnu-ld qemu-aarch64 >/dev/null || [ ! -d /usr/aarch64-linux-gnu/include ]; then
  skip "no AArch64 cross toolchain"
fi
target=--target=aarch64-linux-gnu
build_program $target -mbranch-protection=standard -fPIC
profmend shapes main.o work.o -o expected.shapes

for linker in "${LINKERS[@]}"; do
  mends "$linker" $target main.o work.o native.o -Wl,--gc-sections
  [ "$(qemu-aarch64 -L /usr/aarch64-linux-gnu ./app)" = 1055 ] || fail "$linker: wrong result"
  profmend shapes app -o found.shapes
  cmp expected.shapes found.shapes

  [ "$linker" != gold ] || continue # It needs a native object to tell the machine.
  link "$linker" $target -shared -nostdlib work.o -o ours.so
  stock_link "$linker" $target -shared -nostdlib work.o -o stock.so
  same_code stock.so ours.so
  readelf -n ours.so >notes.txt
  [[ $linker = mold ]] || expect notes.txt 'feature: BTI, PAC'
done

# Every object must name the same pointer authentication ABI, the one with the shapes too.
clang --target=aarch64-linux-pauthtest -O2 -flto=thin "${PROBES[@]}" -fPIC -c work.c -o signed.o
clang --target=aarch64-linux-pauthtest -O2 -fPIC -c native.c -o signed-native.o
for native in "" signed-native.o; do
  ld.profmend -plugin-opt=profmend-linker=lld -shared -z pauth-report=error signed.o $native -o signed.so
  ld.lld -shared signed.o $native -o stock.so
  same_code stock.so signed.so
  profmend shapes signed.so -o signed.shapes
done
