# Profiles of several runs and releases add up, on the code of the last.
# shellcheck source=counting.bash
source "$(dirname "$0")/counting.bash"

# release NAME_OF_STEP GUARD
release() {
  cat >app.c <<END
#include <stdlib.h>
KEEP void rare(long x) { sink += x; }
KEEP void common(long x) { sink -= x; }
KEEP void $1(long x) {
  $2
  if (x % 10 == 0)
    rare(x);
  else
    common(x);
  sink++;
}
int main(int argc, char **argv) {
  for (long i = 0, n = atol(argv[1]); i < n; i++)
    $1(i);
}
END
  clang "${COUNT_CFLAGS[@]}" -c app.c
}
release step ''
link_with lld count=yes app.o -o app-1.0
profmend record -q -o old.prof ./app-1.0 1000
release advance 'if (x < 0) abort();'
link_with lld count=yes app.o -o app-1.1
profmend record -q -o new.prof ./app-1.1 100

profmend merge --format=text -o sum.prof --weighted-input=3,old.prof new.prof 2>log
reject log warning
entered sum.prof advance 3100
expect sum.prof '^ [0-9]+: 310 rare:310$'
reject sum.prof step
link_with lld profile=sum.prof app.o -o app 2>link.log
expect link.log '100.0% fresh'
cmp sum.prof.shapes new.prof.shapes

# The output may be an input.
profmend merge --format=text -o sum.prof sum.prof new.prof
entered sum.prof advance 3200

# Counts that LLVM's 32-bit weights cannot hold keep their proportions.
profmend merge -o huge.prof --weighted-input=1000000000000,new.prof
profmend mend --quiet --profile=huge.prof --format=text -o limited.prof app.o
expect limited.prof '^ +[0-9]+: 106311072 rare:106311072$'

# Contexts are kept, and a nested profile joins them.
checksum=$(awk '/^rare:/ { found = 1 } found && /CFGChecksum/ { print $2; exit }' sum.prof)
printf '[outer:2 @ rare]:50:50\n 1: 50\n !CFGChecksum: %s\n' "$checksum" >contexts.prof
profmend merge --format=text -o both.prof new.prof contexts.prof
expect both.prof '^\[outer:2 @ rare\]:50:50$'
expect both.prof '^\[rare\]:10:10$'

# Another program keeps its own samples, though it has a `main` too.
mkdir other
echo 'int main(void) { for (int i = 0; i < 77; i++) if (sink) return 1; }' >other/app.c
echo 'int main(void) { for (int i = 0; i < 55; i++) if (sink) return 1; }' >tool.c
clang "${COUNT_CFLAGS[@]}" -c tool.c
clang "${COUNT_CFLAGS[@]}" -c other/app.c -o other/app.o
link_with lld count=yes tool.o -o tool
link_with lld count=yes other/app.o -o sibling
profmend record -q -o tool.prof ./tool
profmend merge --format=text -o product.prof new.prof tool.prof
profmend record -q --append -o product.prof ./sibling
profmend record -q --append -o product.prof ./app-1.1 20
entered product.prof advance 120
(($(grep -Ec '^([0-9]`)?main:' product.prof) == 3)) || fail "$(cat product.prof)"
for program in tool other/app app; do
  link_with lld profile=product.prof min-matched=100 $program.o -o "${program/other\/app/sibling}"
done

printf 'main:10:1\n 1: 10\n' >lines.prof
cp sum.prof kept.prof
refused 'lines.prof is line-based and new.prof is probe-based' profmend merge -o sum.prof lines.prof new.prof
refused 'absent.prof: cannot read' profmend merge -o sum.prof absent.prof new.prof
refused 'expected a whole number above 0' profmend merge -o sum.prof --weighted-input=0,old.prof
refused 'would replace' profmend merge -o app.o new.prof
cmp sum.prof kept.prof
