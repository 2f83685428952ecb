#!/usr/bin/env bash
# The plugin works without ld.profmend, and refuses to share a link with LLVMgold.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
plugin=$PROFMEND_PREFIX/lib/profmend-LLVMgold.so
[ "$(nm -D --defined-only --format=just-symbols "$plugin" | grep -v '^__odr_asan')" = onload ] ||
  fail "the plugin exports more than onload"

if [[ ${PROFMEND_SANITIZE:-} == *address* ]]; then
  skip "a linker cannot load a plugin built with AddressSanitizer by itself"
fi

for linker in gold bfd mold; do
  for side in left right; do
    clang -fuse-ld=$linker -Wl,-plugin,"$plugin" "$(option profile=$side.prof)" "$(cache_option $linker cache)" \
      main.o work.o native.o -o app
    favours app $side
    runs_right app
  done
  profmend shapes app -o app.shapes
  refused 'unknown option profmend-oops' clang -fuse-ld=$linker -Wl,-plugin,"$plugin" "$(option oops)" main.o
done

both=("-Wl,-plugin,$plugin" "$(option profile=right.prof)" main.o work.o native.o -o both)
for linker in gold bfd; do
  refused 'loads both LLVMgold.so and profmend.*-fuse-ld=profmend' stock_link $linker "${both[@]}"
  refused 'loads both' clang -fuse-ld=$linker "${both[@]}" -Wl,-plugin,"$(llvm-config --libdir)/LLVMgold.so"
done
# mold loads only the last plugin, and ld.profmend sorts it out.
stock_link mold "${both[@]}"
favours both right
link gold "${both[@]}"
favours both right
no_temporary_files
