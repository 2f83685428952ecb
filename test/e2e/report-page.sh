# The page works in a browser: it lists, searches, sorts and aligns, draws only what is in view, and runs no name.
# shellcheck source=report.bash
source "$(dirname "$0")/report.bash"
command -v chromium >/dev/null || skip "chromium is not installed"
write_stale_program

awk 'BEGIN { for (i = 1; i <= 5000; i++) printf "filler%d:1:0\n 9: 1 absent%d:1\n !CFGChecksum: 7\n", i, i }' >>app.prof
profmend report --profile=app.prof -o page.html app.o
reject page.html '<img|(src|href)="'

cat >steps.html <<'END'
<script>
const rows = (id) => [...byId(id).lastChild.children].map((row) => [...row.children].map((cell) => cell.textContent).join("|"));
const button = (text) => [...document.querySelectorAll("button")].find((each) => each.textContent.startsWith(text));
const search = (text) => { byId("search").value = text; byId("search").dispatchEvent(new Event("input")); };
const say = (step, ...facts) => console.log(`${step}: ${facts.flat().join(" ; ")}`);
(async () => {
  say("start", document.title, byId("matched").textContent, document.images.length, rows("list").length < 100, rows("list").slice(0, 2));
  await showDetail(list.chosen);
  say("aligned", rows("alignment"));
  search("FILLER4999");
  await showDetail(list.chosen);
  say("searched", byId("found").textContent, rows("alignment"));
  search("");
  button("Function").click();
  button("Function").click();
  say("sorted", rows("list").slice(0, 2));
  button("Renamed").click();
  say("renamed", rows("list"));
  window.close();
})();
</script>
END
cat page.html steps.html >driven.html
timeout 120 chromium --headless --no-sandbox --disable-gpu --host-resolver-rules='MAP * ~NOTFOUND' \
  --user-data-dir="$PWD/browser" --window-size=1400,900 --enable-logging=stderr \
  "file://$PWD/driven.html" 2>console.txt
reject console.txt 'Uncaught|Content Security'
expect console.txt 'start: app.prof: profmend report ; 11.7% ; 0 ; true ; 8.33%\|mended\|text::parse\(int\)\|a<b>&.cc:5.* ; 5.00%\|lost\|</script><img'
expect console.txt 'aligned: .*200\|6\|\|call flush\(\)\|→ [01]\.[0-9]+\|3\|7\|call flush\(\)'
expect console.txt 'searched: 1 of 5,003 ; .*1\|9\|\|call absent4999\|lost'
expect console.txt 'sorted: .*text::parse\(int\).* ; .*\|main\|'
expect console.txt 'renamed: 8.33%\|text::parse\(int\)\|text::parse\(long\)\|[0-9.]+"'
