#!/usr/bin/env bash
# The pre-inliner's decisions are obeyed across modules: of two calls of one function, LLVM inlines the one whose
# context is hot, and with it that function's own callee from a third module.
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

cat >main.c <<'END'
int work(int);
int main(int count, char **words) {
  int sum = work(count);
  return work(sum) == 12345;
}
END
{
  echo 'volatile int sink; int leaf(int);'
  echo "int work(int x) { $(printf 'sink = x + %d; ' {1..40}) return leaf(x) + 1; }"
} >work.c
echo "extern volatile int sink; int leaf(int x) { $(printf 'sink = x * %d; ' {1..40}) return x; }" >leaf.c

# write_profile HOT_SITE COLD_SITE
write_profile() {
  with_checksums main.o work.o leaf.o >app.prof <<END
[main]:9000:1
 1: 1
 $1: 9000000 work:9000000
 $2: 1 work:1
 !CFGChecksum: @main
[main:$1 @ work]:9000000:9000000
 1: 9000000
 2: 9000000 leaf:9000000
 !CFGChecksum: @work
[main:$1 @ work:2 @ leaf]:9000000:9000000
 1: 9000000
 !CFGChecksum: @leaf
[main:$2 @ work]:1:1
 1: 1
 !CFGChecksum: @work
[elsewhere]:9000000:0
$(for i in {1..900}; do echo " $i: 1000"; done)
 !CFGChecksum: 1
END
}

# inlines LINKER HOT_LINE COLD_LINE [ARGUMENT...]
inlines() {
  local option=-plugin-opt=-pass-remarks=sample-profile-inline
  link_with "$1" profile=app.prof main.o work.o leaf.o "-Wl,$option" "${@:4}" -o app >remarks 2>&1
  ./app
  expect remarks "main.c:$2:.*'work' inlined into 'main'.*preinliner"
  expect remarks "'leaf' inlined into 'main'.*preinliner"
  reject remarks "main.c:$3:.*'work' inlined"
}

for lto in thin full; do
  clang "${CFLAGS[@]}" -flto=$lto -c main.c work.c leaf.c
  write_profile 2 3
  inlines lld 3 4
  write_profile 3 2
  inlines gold 4 3
done

# Offline, the refused context has joined its base.
profmend mend --profile app.prof --quiet main.o work.o leaf.o --format=text -o mended
expect mended '^ 3: work:'
expect mended '^  !Attributes: 2$'
expect mended '^work:1:1$'

# A stale profile: a new first call shifts both sites.
sed -i 's/^int main.*/int getpid(void); & getpid();/' main.c
clang "${CFLAGS[@]}" -c main.c work.c leaf.c
inlines bfd 4 3
