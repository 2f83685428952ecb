# Runs add up, a later link finds the shapes by itself, and no mistake costs a profile.
# shellcheck source=record.bash
source "$(dirname "$0")/record.bash"

cat >app.c <<'END'
KEEP void first(void) { spin(40); }
KEEP void second(void) { spin(40); }
int main(int argc, char **argv) {
#ifdef CHANGED
  if (argc > 5)
    return 1;
#endif
  argc > 1 ? second() : first();
  spin(20);
}
END
build app -flto=thin -fuse-ld=profmend -Wl,-plugin-opt=profmend-linker=lld app.c
mkdir temporary
export TMPDIR=$PWD/temporary
record -o app.prof --contexts=no --append -- ./app 2>log
before=$(grep '^first:' app.prof)
reject app.prof '^second:'
record -o app.prof --contexts=no --append -- ./app again 2>log
expect log 'added [0-9]+ software samples'
expect app.prof "^$before$"
expect app.prof '^second:[1-9]'

build changed.o -c -flto=thin -DCHANGED app.c
profmend report --profile=app.prof changed.o >report.txt
expect report.txt "Matched with the profiled binary's shapes"

build changed -DCHANGED app.c
cp app.prof kept.prof
refused 'absent: cannot run: No such file' record -o app.prof -- ./absent
llvm-strip app -o stripped
refused 'no sample fell in a binary with line tables.*-gline-tables-only' record -o app.prof -- ./stripped
cp app copy
refused 'copy was replaced while it was being recorded' record -o app.prof -- sh -c './copy; cp changed copy'
cmp app.prof kept.prof

# These are refused before the program runs.
refused 'no/app.prof: cannot write' record -o no/app.prof -- touch ran
refused 'app' record -o app -- ./app
refused 'app.c' record -o app.c --append -- touch ran
refused 'expected a whole percentage' record -o app.prof --overhead=0 -- touch ran
refused 'expected -o PROFILE -- COMMAND' record -o app.prof
[ ! -e ran ] || fail "the program was run"
[ -z "$(ls temporary)" ] || fail "left behind: $(ls temporary)"
