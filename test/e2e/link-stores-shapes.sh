#!/usr/bin/env bash
# Shapes travel with the debug info of a binary, and cost it nothing else.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program -fcf-protection
profmend shapes main.o old.o -o expected.shapes

has_shapes() {
  profmend shapes "$1" -o found.shapes
  cmp expected.shapes found.shapes
}

for linker in "${LINKERS[@]}"; do
  stock_link "$linker" -Wl,--gc-sections main.o old.o native.o -o stock
  link "$linker" -Wl,--gc-sections main.o old.o native.o -o old
  has_shapes old
  same_code stock old

  objcopy --only-keep-debug old old.debug
  has_shapes old.debug
  for strip in strip "strip --strip-debug" llvm-strip "llvm-strip --strip-debug"; do
    $strip old -o stripped
    readelf -SW stripped >sections.txt
    reject sections.txt profmend
  done
  link "$linker" -Wl,--compress-debug-sections=zlib main.o old.o native.o -o compressed
  has_shapes compressed

  mends "$linker" "$(option binary=old.debug)" main.o work.o native.o
  reject link.log warning

  # Without libc's objects, whose notes decide these, and with no native object at all.
  link "$linker" -shared -nostdlib old.o -o bare.so
  readelf -nlSW bare.so >headers.txt
  expect headers.txt 'debug.profmend'
  expect headers.txt 'GNU_STACK.* RW '
  stock_link "$linker" -shared -nostdlib old.o -o stock.so
  same_code stock.so bare.so
  [ "$linker" = mold ] || expect headers.txt 'x86 feature: IBT, SHSTK$'
done

objcopy --compress-debug-sections=zstd old compressed
has_shapes compressed

# Distributions run dwz on every binary, and fail the package if it objects.
echo 'int main(void) { return 0; }' >small.c
clang -O2 -g -gdwarf-4 -flto=thin -fuse-ld=profmend small.c -o packaged
dwz packaged
profmend shapes packaged -o packaged.shapes

# A binary that profmend never saw still has its probes.
mends lld "$(option binary=stock)" main.o work.o native.o
reject link.log warning
objcopy -R .pseudo_probe stock stripped
refused 'stripped: has no shapes' link lld "$(option profile=left.prof)" "$(option binary=stripped)" main.o work.o native.o
