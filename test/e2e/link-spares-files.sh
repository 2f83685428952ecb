#!/usr/bin/env bash
# No output of a link or a command replaces an input or another output, and a replaced file keeps its mode.
# shellcheck source=test/e2e/linking.bash
source "$(dirname "$0")/linking.bash"

build_program
llvm-ar rc libwork.a work.o
llvm-ar rc libunused.a old.o
llvm-ar rcT thin.a work.o
echo '{ global: main; };' >version.map
echo 'main.o' >objects.rsp
echo 'work -> work' >renames.txt
ln -s native.o alias.txt
ln -s absent dangling
cksum ./*.[oa] ./*.prof version.map objects.rsp renames.txt >before.txt

# spares REGEX COMMAND...
spares() {
  refused "$@"
  cksum ./*.[oa] ./*.prof version.map objects.rsp renames.txt | diff before.txt - || fail "changed by: ${*:2}"
}

inputs=("-Wl,@objects.rsp" -L. -lwork -lunused native.o "-Wl,--version-script=version.map"
  "$(option profile=left.prof)" "$(option renames=renames.txt)")
for linker in "${LINKERS[@]}"; do
  for file in main.o libwork.a libunused.a ./native.o alias.txt version.map objects.rsp renames.txt left.prof; do
    spares 'would replace' link "$linker" "${inputs[@]}" "$(option report=$file)" -o app
  done
  spares 'would replace' link "$linker" "${inputs[@]}" -Wl,-Map=left.prof -o app
  spares 'would replace' link "$linker" "${inputs[@]}" -Wl,--dependency-file=main.o -o app
  spares 'two outputs' link "$linker" "${inputs[@]}" "$(option emit=./app)" -o app
  spares 'two outputs' link "$linker" "${inputs[@]}" "$(option emit=out)" "$(option report=out)" -o app
  spares 'two outputs' link "$linker" "${inputs[@]}" "$(option emit=absent)" -Wl,-Map=dangling -o app
done
# Only ld.profmend preloads AddressSanitizer's runtime.
[[ ${PROFMEND_SANITIZE:-} == *address* ]] ||
  spares 'would replace' clang -fuse-ld=gold -Wl,-plugin,"$PROFMEND_PREFIX/lib/profmend-LLVMgold.so" \
    "${inputs[@]}" "$(option emit=version.map)" -o app

# The compiler deletes the output of a link that failed.
cp left.prof doomed
refused 'also kept as doomed.kept' link lld "$(option profile=doomed)" main.o work.o native.o -o doomed
cmp left.prof doomed.kept

# A name that merely looks like an input is none.
for _ in first again; do
  link bfd -shared -Wl,-soname,libwork.so -L. -Wl,-Bstatic,--whole-archive -lwork -Wl,--no-whole-archive,-Bdynamic \
    -o libwork.so
done

spares 'would replace' profmend report --profile=left.prof -o libwork.a main.o libwork.a
spares 'would replace' profmend report --profile=left.prof -o objects.rsp @objects.rsp
spares 'would replace' profmend shapes thin.a -o work.o
spares 'would replace' profmend mend --profile=left.prof --slice=work.o --slice=b.slice main.o work.o
spares 'would replace' profmend mend --profile=left.prof -o out --renames=renames.txt --emit-shapes=renames.txt work.o
spares 'two outputs' profmend mend --profile=left.prof --slice=a.slice --slice=a.slice main.o work.o
spares 'two outputs' profmend mend --profile=left.prof -o out --emit-llvm-options=out work.o
spares 'two outputs' profmend record -o out --raw=out.shapes -- true
spares 'would replace' profmend record -o native.o -- true

for mode in 600 444 775; do
  install -m $mode /dev/null mended
  profmend mend --quiet --profile=left.prof -o mended main.o work.o
  [[ -s mended && $(stat -c %a mended) == "$mode" ]] || fail "mode $mode became $(stat -c %a mended)"
done
