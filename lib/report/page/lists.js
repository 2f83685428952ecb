// The lists and the search. The address holds what is shown, so that it can be reloaded, sent and gone back to.

const where = (test) => findings.filter(test);
const views = new Map([
  ["All", findings, functionColumns, "The profile has no samples."],
  ["Losses", where((finding) => finding.lost), lossColumns, "No samples were lost."],
  ["Files", sumBy((file) => [file]), placeColumns("File"), "No samples are in this binary."],
  ["Folders", sumBy(foldersOf), placeColumns("Folder, with those below it"), "No samples are in this binary."],
  ["Mended", where((finding) => finding.status === "mended"), functionColumns, "Nothing was mended."],
  ["Renamed", where((finding) => finding.renaming === NEW_NAME), renamedColumns, "No function was renamed."],
  ["New symbol", where((finding) => finding.renaming === NEW_SYMBOL), functionColumns, "No function kept its name under a new symbol."],
  ["Pre-inlined", callsOf(packed.preinlined), callColumns, "No call was pre-inlined. That needs a context-sensitive profile."],
  ["Promoted", callsOf(packed.promoted), callColumns, "No indirect call has a hot target."],
].map(([title, items, columns, empty]) => [title, { title, items, columns, empty }]));
let view;

const list = new Grid(byId("list"), {
  onChoose: (item) => {
    showDetail(item);
    writeAddress();
    byId("work").scrollIntoView({ block: "nearest" });
  },
  onSort: () => writeAddress(),
});

function searchText(item) {
  const subjects = [item.old, item.new, item.callee, item.caller, item.root].filter(Boolean);
  return [item.members && item.id, item.file, item.status, item.how, item.why,
    ...subjects.flatMap((subject) => [subject.name, subject.symbol, place(subject)])].join("\n").toLowerCase();
}

// Folders overlap, so each function is counted once.
function describeTotals(items) {
  const counted = [...new Set(items.flatMap((item) => item.members ?? [item]))].filter((item) => item.status && item.status !== "outside");
  const share = (key) => percent(counted.reduce((sum, item) => sum + item[key], 0), total);
  const count = `${whole(items.length)} of ${whole(view.items.length)}`;
  return counted.length ? `${count}, with ${share("samples")} of the samples; ${share("lost")} lost` : count;
}

function filter(chosenId) {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const items = view.items.filter((item) => words.every((word) => (item.text ??= searchText(item)).includes(word)));
  list.setItems(items, view.items.length ? "Nothing in this list matches the search." : view.empty);
  byId("found").textContent = describeTotals(items);
  list.select(list.items.find((item) => item.id === chosenId) ?? list.items[0]);
  showDetail(list.chosen);
}

function writeAddress() {
  const state = {
    list: view.title,
    search: byId("search").value,
    sort: list.sorted.title,
    order: list.descends ? "" : "ascending",
    row: list.chosen?.id,
    only: byId("only-lost").checked && "lost",
  };
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`);
}

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  view = views.get(state.get("list")) ?? views.get("All");
  for (const each of views.values()) each.button.ariaPressed = each === view;
  byId("search").value = state.get("search") ?? "";
  byId("only-lost").checked = state.get("only") === "lost";
  const sorted = view.columns.find((column) => column.key && column.title === state.get("sort"));
  list.setColumns(view.columns, sorted ?? view.columns[0], state.get("order") !== "ascending");
  filter(state.get("row"));
  if (state.has("row")) byId("work").scrollIntoView({ block: "nearest" });
}

for (const each of views.values()) {
  each.button = byId("views").appendChild(element("button", "", `${each.title} ${whole(each.items.length)}`));
  each.button.onclick = () => {
    location.hash = new URLSearchParams({ list: each.title, search: byId("search").value });
  };
}
for (const id of ["search", "only-lost"]) {
  byId(id).addEventListener("input", () => {
    filter(list.chosen?.id);
    writeAddress();
  });
}
addEventListener("hashchange", readAddress);
readAddress();
