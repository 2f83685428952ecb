# The report's header, its lists and each function's rows count the same samples, also where some are lost.
# shellcheck source=matching.bash
source "$(dirname "$0")/matching.bash"

cat >app.c <<'END'
volatile int sink;
#define KEEP __attribute__((noinline))
KEEP void same(int x) { sink += x; }
#if !NEW
KEEP void gone(int x) { for (int i = 0; i < x % 5; i++) sink ^= i; }
#endif
static inline void inlined(int x) { if (x % 3) same(x); }
KEEP void edited(int x) {
  inlined(x);
#if !NEW
  if (x & 1)
    gone(x);
  while (x-- % 4)
    sink = sink * sink / 11;
#endif
  if (x % 7 == 0)
    same(sink / 3);
}
int main(void) {
  for (int i = 0; i < 1000; i++)
    edited(i);
}
END
for flag in -fpseudo-probe-for-profiling -g; do
  for version in old new; do build_version $version "${LINE_CFLAGS[@]}" $flag ../app.c; done
  for format in json text; do
    profmend report --profile=old/app.prof --binary=old.shapes --format=$format new/app.o >"report.$format"
  done
  expect report.text 'The lost samples include those that [0-9]+ of the mended functions could not keep'
  python3 - <<'END'
import json, re
report, text = json.load(open("report.json")), open("report.text").read()
header, functions = report["samples"], report["functions"]
for status in "fresh", "mended":
    assert header[status] == sum(each["kept"] for each in functions if each["status"] == status) > 0
assert header["lost"] == sum(each["samples"] - each["kept"] for each in functions) > 0
for each in functions:
    rows = each["alignment"]
    assert each["samples"] == sum(row.get("count", 0) for row in rows), each
    assert each["kept"] == sum(row.get("count", 0) for row in rows if "new" in row), each
for status, title in ("lost", "Lost, wholly or in part"), ("mended", "Realigned"):
    listed = re.findall(r"^ +([\d.]+)%", text.split(title)[1].split("\n\n")[0], re.M)
    assert abs(sum(map(float, listed)) - 100 * header[status] / sum(header.values())) < 0.05, text
END
done
