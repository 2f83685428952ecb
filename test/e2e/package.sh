#!/usr/bin/env bash
# The .deb and the tarball work wherever they are unpacked.
# shellcheck source=test/e2e/manual.bash
source "$(dirname "$0")/manual.bash"

[ -z "${PROFMEND_SANITIZE:-}" ] || skip "packages are not made from sanitized builds"
[ -f "$PROFMEND_PREFIX/CPackConfig.cmake" ] || skip "not a build folder"
cpack --config "$PROFMEND_PREFIX/CPackConfig.cmake" -D CPACK_COMPRESSION_LEVEL=1 -B packages >cpack.log 2>&1 || fail "$(cat cpack.log)"
dpkg-deb --field packages/*.deb Depends >depends.txt
expect depends.txt "lld-$(llvm-config --version | cut -d. -f1).*libelf"
dpkg-deb --extract packages/*.deb deb
mkdir 'tar: ball'
tar -xf packages/*.tar.gz -C 'tar: ball' --strip-components=1

build_program
for prefix in "$PWD/deb/usr" "$PWD/tar: ball"; do
  for linker in "${LINKERS[@]}"; do
    mends "$linker" --ld-path="$prefix/bin/ld.profmend" "$(cache_option "$linker" cache)" main.o work.o native.o
  done
  [ -z "$(find "$prefix" -xtype l)" ] || fail "broken links in $prefix"
  readelf -d "$prefix"/bin/* "$prefix"/lib/*.so "$prefix"/lib/profmend/{*.so,*worker} >dynamic.txt
  reject dynamic.txt "$PROFMEND_PREFIX"
done

# The tarball needs nothing of the host's LLVM and libraries, beside a clang that has no LLVMgold.so.
if [ -n "${PROFMEND_OTHER_CLANG:-}" ] && (($(llvm-config --version | cut -d. -f1) >= 21)); then
  mv 'tar: ball' bundle
  system=/usr/lib/$(uname -m)-linux-gnu
  bare() {
    local file only=()
    for file in "$system"/{ld-linux*,lib{c,m,dl,pthread,rt}.so.?}; do only+=(--ro-bind "$file" "$file"); done
    bwrap --dev-bind / / --tmpfs "$(llvm-config --prefix)" --tmpfs "$system" "${only[@]}" \
      --setenv PATH "$PWD/bundle/bin:$PROFMEND_OTHER_CLANG/bin" "$@"
  }
  refused 'shared libraries' bare "$PROFMEND_PREFIX/bin/profmend" --version
  write_example
  bare clang -O2 -flto=thin "${PROBES[@]}" -c main.c work.c
  for linker in bfd lld; do
    foreign=(bare clang -O2 -flto=thin -fuse-ld=profmend "$(option linker=$linker)" main.o work.o -o app)
    [ $linker = lld ] || unset 'foreign[5]'
    "${foreign[@]}" "$(option count)"
    bare profmend record -o app.prof -- ./app once >output 2>record.log
    "${foreign[@]}"
    profmend shapes app -o app.shapes
    "${foreign[@]}" "$(option profile=app.prof)" -s 2>link.log
    expect link.log '100.0% fresh'
    example_runs ./app
  done
  [ -s bundle/share/doc/profmend/bundled/libelf1 ] || fail "a licence is missing"
fi

# Each header stands alone in C++, and its functions have C linkage.
prefix=$PWD/deb/usr
for header in "$prefix"/include/profmend/*.h; do
  {
    echo "#include <profmend/${header##*/}>"
    grep -Eo '^[a-z][^(]*[ *]profmend_[a-z_]+\(' "$header" | grep -v '^typedef' | sed -E 's/.*(profmend_[a-z_]+)\(/auto *use_\1 = \1;/' || true
    echo 'int main() {}'
  } >header.cc
  clang++ -std=c++23 -Wall -Wextra -pedantic -Werror -I"$prefix/include" header.cc -L"$prefix/lib" -lprofmend -o header
done

cat >user.c <<'EOF'
#include <profmend/link.h>
int main(void) {
  profmend_error error;
  return !profmend_link_option(profmend_link_new(NULL, NULL), "jobs=2", &error);
}
EOF
read -ra flags <<<"$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs profmend)"
clang user.c "${flags[@]}" -o user
LD_LIBRARY_PATH=$prefix/lib ./user
cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 4.4)
project(user C)
find_package(profmend REQUIRED)
add_executable(user user.c)
target_link_libraries(user PRIVATE profmend::profmend)
EOF
cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >cmake.log
cmake --build build >build.log
ldd build/user >libraries.txt
expect libraries.txt "$prefix/lib/libprofmend"
build/user

zcat -f "$prefix"/share/man/man1/profmend-mend.1* >mend.1
expect mend.1 '^\.TH PROFMEND-MEND'
expect mend.1 'min\\-matched'

# completes EXPECTED WORD...
completes() {
  COMP_WORDS=("${@:2}")
  COMP_CWORD=$(($# - 2))
  _profmend profmend
  [ "${COMPREPLY[*]}" = "$1" ] || fail "${*:2} completes to ${COMPREPLY[*]}"
}
# shellcheck source=scripts/package/completion.bash
source "$prefix/share/bash-completion/completions/profmend"
completes convert profmend conv
completes --output= profmend mend --ou
