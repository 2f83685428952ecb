# Text, JSON and `explain` tell the same story, from a link and from the command, and names stay text.
# shellcheck source=report.bash
source "$(dirname "$0")/report.bash"
write_stale_program

profmend report --profile=app.prof app.o >report.txt
expect report.txt '^app.prof: 70.0% of the samples matched'
expect report.txt '^  mended +50.0% +500 +1$'
expect report.txt '^  30.00%  </script><img/src=x/onerror=document.title=1>"\\x1b\[31m\\xff$'
expect report.txt 'no function of the program is like it'
expect report.txt '^ +-> text::parse\(long\) \(a<b>&.cc:5\)'
reject report.txt $'\033'

link_with lld profile=app.prof report=linked.json app.o -o app
profmend report --profile=app.prof --format=json app.o | cmp - linked.json
python3 - <<'END'
import json
report = json.load(open("linked.json", encoding="utf-8"))
assert (report["schema"], report["version"], report["matched_percent"]) == ("profmend-report", 1, 70)
assert report["samples"] == {"fresh": 200, "mended": 500, "lost": 300, "outside": 0}
parse, gone, main = report["functions"]
assert (parse["status"], gone["status"], main["status"]) == ("mended", "lost", "fresh")
assert parse["renamed"] and parse["old"]["name"] == "text::parse(int)" and "new" not in gone
assert parse["new"] == {"name": "text::parse(long)", "symbol": "_ZN4text5parseEl", "file": "a<b>&.cc", "line": 5}
call, = (row for row in parse["alignment"] if row["old"]["location"] == "6")
assert call["count"] == 200 and call["new"] == {"location": "3", "kind": "call", "line": 7, "callee": "flush()"}
END

for name in 'text::parse' 'text::parse(int)' _ZN4text5parseEl; do
  profmend explain "$name" --profile=app.prof app.o >explained.txt
  expect explained.txt '^old: text::parse\(int\)'
  expect explained.txt '^ +200  6 +call flush\(\) +-> [01]\.[0-9]+  3 +line 7 +call flush\(\)$'
  reject explained.txt main
done
refused 'text::parse\(int\)' profmend explain pars --profile=app.prof app.o
refused "unknown format 'xml'" profmend report --format=xml --profile=app.prof app.o
refused 'app.prof' profmend report -o app.prof --profile=app.prof app.o

# An indirect call's hot target.
write_two_modules
profmend report --profile=app.prof main.o work.o >report.txt
expect report.txt '^ +1000  rare$'
expect report.txt 'at 6 in main \(main.c:3\)'
