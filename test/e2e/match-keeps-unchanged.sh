# Functions that did not change keep their samples, whatever became of the others and however names are stored.
# shellcheck source=matching.bash
source "$(dirname "$0")/matching.bash"

cat >app.c <<'END'
volatile int sink;
#define KEEP __attribute__((noinline))
static KEEP void leaf(int x) { sink += x; }
static KEEP void hot(int x) {
  if (x % 9 == 0)
    leaf(x);
  sink ^= x;
}
KEEP void cold(int x);
int main(void) {
  cold(sink);
  for (int i = 0; i < 2000; i++)
    hot(i);
}
END
python3 - >>app.c <<'END'
for new in 0, 1:
    print(f"#if NEW == {new}")
    print(*(f"KEEP void {'ab'[new]}{i}(int x) {{ sink {'+*'[new]}= x {'-/'[new]} {i + 2}; }}" for i in range(40)), sep="\n")
    print("void cold(int x) {")
    print(*(f"switch (sink & 3) {{ case 1: sink--; case 2: b{i}(sink); }}" if new else f"a{i}(x);" for i in range(40)), sep="\n")
    print("}\n#endif")
END
matched() {
  profmend report --format=json "$@" new/app.o | python3 -c 'import json, sys; print(int(json.load(sys.stdin)["matched_percent"]))'
}
for flags in '-xc -fpseudo-probe-for-profiling' '-xc++ -fpseudo-probe-for-profiling' -xc -xc++; do
  # shellcheck disable=SC2086
  for version in old new; do build_version $version "${LINE_CFLAGS[@]}" $flags ../app.c; done
  profmend convert old/app.prof --md5-names -o md5.prof
  for shapes in '' --binary=old.shapes; do
    mend_and_compare ${shapes:+"$shapes"} -- hot leaf
    reject mend.log 'another'
    text=$(matched --profile=old/app.prof ${shapes:+"$shapes"}) md5=$(matched --profile=md5.prof ${shapes:+"$shapes"})
    ((text >= 95 && md5 >= text)) || fail "with $flags $shapes, names match $text% and their hashes $md5%"
  done
done
