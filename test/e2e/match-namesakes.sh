# A name that survives was not renamed, a call that moves to another overload takes its counts along, and a test
# that becomes a template argument leaves the counts with the instantiation that runs.
# shellcheck source=matching.bash
source "$(dirname "$0")/matching.bash"

cat >queries.h <<'END'
extern volatile int sink;
static __attribute__((noinline)) bool has_ops(int code) { return code >= sink + 1 && code <= 9; }
static __attribute__((noinline)) bool has_mem_ops(int code) { return code >= sink + 6 && code <= 9; }
END
cat >other.cc <<'END'
#include "queries.h"
bool other(int x) { return has_mem_ops(x) || has_ops(-x); }
END
cat >app.cc <<'END'
#include "queries.h"
volatile int sink, is_strict;
#define KEEP __attribute__((noinline))
bool other(int);
KEEP void note(int x) { sink = x & 1; }
KEEP void check(int x) { sink = x & 2; }
#if NEW
template <bool strict>
#endif
KEEP void parse(int x) {
  note(x);
#if NEW
  if (strict)
#else
  if (is_strict)
#endif
    check(x);
  if (x % 5 == 0)
    note(3);
}
KEEP void put(int x) { sink = x & 4; }
#if NEW
KEEP void put(long x) { for (int i = 0; i < is_strict; i++) check(x >> i); }
#endif
int main() {
  for (int i = 0; i < 1000; i++) {
#if NEW
    is_strict ? parse<true>(i) : parse<false>(i);
    other(i);
    put((long)i);
    note(has_ops(i));
#else
    parse(i);
    other(i);
    put(i);
    note(has_mem_ops(i));
#endif
  }
  put(sink);
}
END
for version in old new; do
  build_version $version "${CFLAGS[@]}" -funique-internal-linkage-names ../app.cc ../other.cc
done
profmend report --profile=old/app.prof --binary=old.shapes -o report.txt new/*.o
expect report.txt '> (void )?parse<false>'
reject report.txt '> (has_ops|(void )?parse<true>)'
profmend mend --profile=old/app.prof --binary=old.shapes --format=text -o mended.prof new/*.o
llvm-profdata merge --sample --text --convert-sample-profile-layout=flat mended.prof -o flat.prof
expect flat.prof '^_Z3putl:[0-9]+:(99[0-9]|100[0-9])$'
reject flat.prof '^_Z3puti:[0-9]{3}'
