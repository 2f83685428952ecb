# Machine passes get a probability for each copy of a branch, from a profile whose lines have since shifted.
source "$(dirname "$0")/stage.bash"

cat >old.c <<'END'
volatile int sink;
int next(void);
void work(void) {
#pragma clang loop unroll_count(2)
  for (int i = 0; i < 1000; i++) {
    if (next())
      sink = i;
    sink++;
  }
}
END
sed '1i // above\n' old.c | sed '/^void work/a // inside\n// the function' >new.c

# The loop is unrolled in the backend. Its first copy takes the branch 10% of the time, the second 90%.
cat >lines.txt <<'END'
work:3000000:1000
 2.1: 500000
 2.2: 500000
 3: 500000 next:500000
 3.256: 500000 next:500000
 4: 50000
 4.256: 450000
 5: 500000
 5.256: 500000
 7: 1000
END
cat >probes.txt <<'END'
work:3000000:1000
 1: 1000
 2: 1000
 2.256: 500000
 2.512: 500000
 4: 500000
 4.256: 500000
 5: 1000000 next:1000000
 6: 50000
 6.256: 450000
 7: 500000
 7.256: 500000
 8: 500000
 8.256: 500000
 9: 1000
 !CFGChecksum: @work
END

# check LINKER PROFILE OBJECT [OPTION...]: both loaders, before register allocation and before block placement.
check() {
  link_with "$1" profile="$2" "${@:4}" -shared "$3" -o a.so \
    -Wl,-plugin-opt=-print-after=fs-profile-loader,-plugin-opt=-filter-print-funcs=work 2>printed
  expect printed '100.0% of flow-sensitive samples kept'
  awk '/IR Dump After/ { loader++ } /successors:.*,/ { print >"loader" loader }' printed
  for loader in loader1 loader2; do
    expect $loader '\(10.00%\), .*\(90.00%\)'
    expect $loader '\(90.00%\), .*\(10.00%\)'
  done
  rm loader?
}

for kind in lines probes; do
  if [ $kind = lines ]; then flags=("${LINE_CFLAGS[@]}" -fPIC); else flags=("${CFLAGS[@]}" -fPIC); fi
  clang "${flags[@]}" -c old.c new.c
  link_with lld flow-sensitive=yes -shared old.o -o old.so
  llvm-nm old.so >symbols
  expect symbols __llvm_fs_discriminator__
  with_checksums old.o <$kind.txt >text.prof
  profmend convert --flow-sensitive text.prof -o binary.prof
  check lld text.prof new.o binary=old.so flow-sensitive=yes
  for linker in "${PLUGIN_LINKERS[@]}"; do check "$linker" binary.prof new.o binary=old.so; done
  clang "${flags[@]}" -flto=full -mllvm -enable-fs-discriminator -c old.c new.c
  profmend shapes old.o -o old.shapes
  check lld binary.prof new.o binary=old.shapes -flto=full
done
