// The pane under the list: facts about the chosen row, and a function's old and new locations side by side.

const details = new Grid(byId("details"), {
  onOpen: (item) => {
    if (item.id) location.hash = new URLSearchParams({ row: item.id });
  },
});
const findingByNewSymbol = new Map(findings.filter((finding) => finding.new).reverse().map((finding) => [finding.new.symbol, finding]));
const named = (subject) => subject && `${subject.name}  ${place(subject) && `(${place(subject)})`}`;
const ofAll = (samples) => `${whole(samples)} samples, ${percent(samples, total, 2)} of all`;
let detailed;

function showFacts(facts) {
  byId("facts").replaceChildren(...Object.entries(facts)
    .flatMap(([term, text]) => (text ? [element("dt", "", term), element("dd", "", text)] : [])));
}

// `location` is a new location to select.
async function showAlignment(finding, location) {
  const item = detailed;
  const rows = finding ? await alignmentOf(finding) : [];
  if (item !== detailed) return;
  for (const row of rows) row.status = !row.new ? "lost" : row.old ? "mended" : "fresh";
  const onlyLost = byId("only-lost").checked;
  details.setColumns(alignmentColumns);
  details.setItems(onlyLost ? rows.filter((row) => !row.new) : rows,
    rows.length ? "No location was lost." : "The profile has no locations of this function.");
  details.select(details.items.find((row) => location && row.new?.location === location));
}

function showFinding(finding) {
  const confidence = finding.kept ? `, with confidence ${finding.confidence.toFixed(2)}` : "";
  showFacts({
    Old: named(finding.old),
    New: named(finding.new),
    Result: `${finding.status}: ${finding.how}. Kept ${whole(finding.kept)} of ${whole(finding.samples)} samples${confidence}.`,
    Lost: finding.lost && `${ofAll(finding.lost)}: ${finding.why}.`,
  });
  showAlignment(finding);
}

function showCall(call) {
  showFacts({
    Callee: named(call.callee),
    "Called from": `${named(call.caller)} at location ${call.location}, with a count of ${whole(call.count)}`,
    "Ends up in": call.root !== call.caller && named(call.root),
  });
  showAlignment(findingByNewSymbol.get(call.caller.symbol), call.location);
}

function showPlace(sum) {
  showFacts({ Path: sum.id, Total: `${ofAll(sum.samples)}. ${whole(sum.mended)} were mended, and ${whole(sum.lost)} lost.` });
  details.setColumns(functionColumns, sum.lost ? lostColumn : shareColumn);
  details.setItems(byId("only-lost").checked ? sum.members.filter((finding) => finding.lost) : sum.members, "No function here lost samples.");
}

function showDetail(item) {
  detailed = item;
  byId("detail").hidden = !item;
  byId("details").classList.toggle("aligned", !item?.members);
  if (item) (item.members ? showPlace : item.callee ? showCall : showFinding)(item);
}
