// Everything from the report reaches the page through textContent and properties, never as markup.
"use strict";

const ROW_HEIGHT = 26;
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const total = report.samples.fresh + report.samples.mended + report.samples.lost;

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Only all and nothing show as 100 and 0.
function percent(part, whole, digits = 1) {
  const step = 10 ** -digits;
  const value = whole ? (100 * part) / whole : 0;
  if (value > 0 && value < step) return `<${step.toFixed(digits)}%`;
  return `${(part < whole ? Math.min(value, 100 - step) : value).toFixed(digits)}%`;
}

const whole = (number) => number.toLocaleString("en-US");
const place = (subject) => (subject?.file === undefined ? "" : `${subject.file}:${subject.line}`);
const loss = (finding) => (finding.status === "outside" ? 0 : finding.samples - finding.kept);

// A table that draws only the rows in view. A column has a title, a width, text(item), and may have
// key(item) to sort by and classes.
class Grid {
  constructor(root, { onChoose, rowClass = () => "" }) {
    Object.assign(this, { root, onChoose, rowClass, items: [], columns: [], chosen: null });
    this.head = element("div", "row head");
    this.head.role = "row";
    this.body = element("div");
    root.style.setProperty("--row", `${ROW_HEIGHT}px`);
    root.append(this.head, this.body);
    root.addEventListener("scroll", () => this.draw());
    root.addEventListener("keydown", (event) => this.step(event));
    new ResizeObserver(() => this.draw()).observe(root);
  }

  setColumns(columns) {
    Object.assign(this, { columns, sorted: null });
    this.root.style.setProperty("--columns", columns.map((column) => column.width).join(" "));
    this.head.replaceChildren(...columns.map((column) => {
      const cell = element("div", column.isNumber ? "number" : "", column.key ? "" : column.title);
      cell.role = "columnheader";
      if (column.key) {
        cell.append(element("button", "", column.title));
        cell.onclick = () => this.sortBy(column, this.sorted === column ? !this.descends : !!column.isNumber);
      }
      return cell;
    }));
  }

  sortBy(column, descends) {
    Object.assign(this, { sorted: column, descends });
    this.columns.forEach((each, index) => {
      this.head.children[index].ariaSort = each !== column ? null : descends ? "descending" : "ascending";
    });
    this.setItems(this.items);
  }

  setItems(items) {
    if (this.sorted) {
      const sign = this.descends ? -1 : 1;
      items = items.map((item) => [this.sorted.key(item), item])
        .sort(([a], [b]) => (a < b ? -sign : a > b ? sign : 0))
        .map(([, item]) => item);
    }
    this.items = items;
    this.root.scrollTop = 0;
    this.draw();
  }

  choose(item) {
    this.chosen = item;
    this.draw();
    this.onChoose?.(item);
  }

  step(event) {
    const index = this.items.indexOf(this.chosen) + { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!this.items[index]) return;
    event.preventDefault();
    const top = index * ROW_HEIGHT;
    this.root.scrollTop = Math.max(Math.min(this.root.scrollTop, top), top + 2 * ROW_HEIGHT - this.root.clientHeight);
    this.choose(this.items[index]);
  }

  drawRow(item) {
    const row = element("div", `row ${this.rowClass(item)} ${item === this.chosen ? "chosen" : ""}`);
    row.role = "row";
    row.onclick = this.onChoose && (() => this.choose(item));
    for (const column of this.columns) {
      const text = column.text(item);
      const cell = element("div", `${column.isNumber ? "number" : ""} ${column.classes ?? ""}`, text);
      row.append(Object.assign(cell, { role: "cell", title: text }));
    }
    return row;
  }

  draw() {
    const first = Math.max(0, Math.floor(this.root.scrollTop / ROW_HEIGHT) - 5);
    const count = Math.ceil(this.root.clientHeight / ROW_HEIGHT) + 10;
    this.body.style.height = `${this.items.length * ROW_HEIGHT}px`;
    this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    this.body.replaceChildren(...this.items.slice(first, first + count).map((item) => this.drawRow(item)));
  }
}

// The overview.

function drawBars(root, bars) {
  const longest = Math.max(...bars.map((bar) => bar.samples));
  for (const { label, samples, tone } of bars) {
    const bar = element("div", samples ? `bar ${tone}` : "");
    bar.style.width = `${(100 * samples) / longest}%`;
    const name = Object.assign(element("span", "", label), { title: label });
    root.append(name, bar, element("span", "number", percent(samples, total)));
  }
  if (!bars.length) root.append(element("span", "faint", "Nothing was mended."));
}

function mendedBy(classify) {
  const sums = new Map();
  for (const finding of report.functions) {
    if (finding.status === "mended") sums.set(classify(finding), (sums.get(classify(finding)) ?? 0) + finding.kept);
  }
  return [...sums].map(([label, samples]) => ({ label, samples, tone: "mended" }));
}

function drawOverview() {
  document.title = `${report.profile}: profmend report`;
  byId("profile").textContent = report.profile;
  byId("matched").textContent = total
    ? percent(report.samples.fresh + report.samples.mended, total) : percent(report.matched_percent, 100);
  const notes = [report.unrelated ? "The profile is of another program, and was not applied." : {
    used: "Matched with the profiled binary's shapes.",
    absent: "Matched from the profile alone; the profiled binary's shapes would do better.",
    foreign: "The shapes given are not the profiled binary's, and were ignored.",
  }[report.old_shapes]];
  const { outside } = report.samples;
  if (outside) notes.push(`${whole(outside)} more samples lie in other binaries and native libraries.`);
  const partly = report.functions.filter((finding) => finding.kept && loss(finding)).length;
  if (partly) notes.push(`The lost samples include those that ${whole(partly)} of the mended functions could not keep.`);
  const { samples, kept } = report.flow_sensitive;
  if (samples) notes.push(`${percent(kept, samples)} of flow-sensitive samples kept their detail.`);
  byId("basis").textContent = notes.join(" ");

  const shares = ["fresh", "mended", "lost"].map((tone) => ({ label: tone, tone, samples: report.samples[tone] }));
  for (const share of shares.filter((each) => each.samples)) {
    byId("shares").appendChild(element("div", share.tone)).style.flex = share.samples / total;
  }
  byId("shares").ariaLabel = shares.map((share) => `${percent(share.samples, total)} ${share.label}`).join(", ");
  drawBars(byId("legend"), shares);

  const hows = mendedBy((finding) => finding.how).sort((a, b) => b.samples - a.samples);
  if (hows.length > 5) {
    hows.push(hows.splice(4).reduce((a, b) => ({ ...a, label: "other ways", samples: a.samples + b.samples })));
  }
  drawBars(byId("hows"), hows);
  const bands = [[0.95, "0.95 and over"], [0.85, "0.85 to 0.95"], [0.7, "0.70 to 0.85"], [0, "under 0.70"]];
  const banded = mendedBy((finding) => bands.find(([least]) => finding.confidence >= least)[1]);
  drawBars(byId("bands"), bands.flatMap(([, label]) => banded.filter((bar) => bar.label === label)));
}

// One function's old and new locations.

const chunks = new Map();

function alignmentOf(index) {
  const size = Number(byId("report").dataset.chunk);
  const number = Math.floor(index / size);
  if (!chunks.has(number)) {
    const bytes = Uint8Array.from(atob(byId(`chunk-${number}`).textContent), (letter) => letter.charCodeAt(0));
    chunks.set(number, new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json());
  }
  return chunks.get(number).then((chunk) => chunk[index % size]);
}

function sideColumns(side, title) {
  const describe = (site) => [site.kind === "unknown" ? "" : site.kind, site.callee,
    site.function && `(in ${site.function})`].filter(Boolean).join(" ");
  return [
    { title, width: "52px", isNumber: true, text: (row) => row[side]?.location ?? "" },
    { title: "Line", width: "52px", isNumber: true, classes: "faint", text: (row) => `${row[side]?.line ?? ""}` },
    { title: "Code", width: "minmax(0, 1fr)", text: (row) => (row[side] ? describe(row[side]) : "") },
  ];
}

const alignment = new Grid(byId("alignment"), { rowClass: (row) => (!row.new ? "lost" : row.old ? "mended" : "fresh") });
alignment.setColumns([
  { title: "Count", width: "104px", isNumber: true, text: (row) => (row.count === undefined ? "" : whole(row.count)) },
  ...sideColumns("old", "Old"),
  {
    title: "Match", width: "70px", classes: "toned",
    text: (row) => (!row.new ? "lost" : row.old ? `\u2192 ${row.confidence.toFixed(2)}` : "new"),
  },
  ...sideColumns("new", "New"),
]);

async function showDetail(item) {
  byId("detail").hidden = !item?.status;
  if (!item?.status) return;
  const named = (subject) => subject && `${subject.name}  ${place(subject) && `(${place(subject)})`}`;
  const confidence = item.kept ? `, confidence ${item.confidence.toFixed(2)}` : "";
  byId("facts").replaceChildren(...Object.entries({
    Old: named(item.old),
    New: named(item.new),
    Result: `${item.status}: ${item.how}`,
    Kept: `${whole(item.kept)} of ${whole(item.samples)} samples${confidence}`,
  }).flatMap(([term, text]) => (text ? [element("dt", "", term), element("dd", "", text)] : [])));
  const rows = await alignmentOf(item.index);
  if (list.chosen === item) alignment.setItems(rows);
}

// The lists.

function textColumn(title, weight, text, classes) {
  return { title, width: `minmax(0, ${weight}fr)`, text, classes, key: (item) => text(item).toLowerCase() };
}

function numberColumn(title, width, key, format) {
  return { title, width: `${width}px`, isNumber: true, key, text: (item) => format(key(item), item) };
}

const inShare = (samples, finding) => (finding.status === "outside" || !samples ? "" : percent(samples, total, 2));
const shareColumn = numberColumn("Share", 72, (finding) => finding.samples, inShare);
const lossColumn = numberColumn("Lost", 72, loss, inShare);
const nameColumn = textColumn("Function", 3, (finding) => finding.old.name);
const fileColumn = textColumn("File", 1.5, (finding) => place(finding.new ?? finding.old), "faint");
const statusColumn = { ...textColumn("Status", 1, (finding) => finding.status, "toned"), width: "86px" };
const sureColumn = numberColumn("Sure", 60, (finding) => finding.confidence, (value) => (value ? value.toFixed(2) : ""));
const whyColumn = textColumn("Why", 3,
  (finding) => (finding.status === "lost" ? finding.how : "some of its code has no counterpart"), "faint");
const functionColumns = [shareColumn, statusColumn, nameColumn, fileColumn, lossColumn, sureColumn];
const callColumns = [
  numberColumn("Count", 120, (call) => call.count, whole),
  textColumn("Callee", 3, (call) => call.callee.name),
  textColumn("Called from", 3, (call) => call.caller.name),
  { title: "At", width: "52px", isNumber: true, text: (call) => call.location },
  textColumn("File", 1.5, (call) => place(call.caller), "faint"),
  textColumn("Ends up in", 3, (call) => call.root.name),
];

report.functions.forEach((finding, index) => { finding.index = index; });
const functionsWhere = (test) => report.functions.filter(test);
const views = [
  ["All", report.functions, functionColumns],
  ["Mended", functionsWhere((finding) => finding.status === "mended"), functionColumns],
  ["Renamed", functionsWhere((finding) => finding.renamed),
    [shareColumn, nameColumn, textColumn("Now", 3, (finding) => finding.new.name), sureColumn]],
  ["Losses", functionsWhere(loss), [lossColumn, nameColumn, fileColumn, whyColumn]],
  ["Pre-inlined", report.preinlined, callColumns],
  ["Promoted", report.promoted, callColumns],
];

const list = new Grid(byId("list"), { onChoose: showDetail, rowClass: (item) => item.status ?? "" });
let listed = [];

function searchText(item) {
  const subjects = [item.old, item.new, item.callee, item.caller, item.root].filter(Boolean);
  return [item.status, item.how, ...subjects.flatMap((subject) => [subject.name, subject.symbol, place(subject)])]
    .join("\n").toLowerCase();
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  list.setItems(listed.filter((item) => words.every((word) => (item.text ??= searchText(item)).includes(word))));
  byId("found").textContent = `${whole(list.items.length)} of ${whole(listed.length)}`;
  if (!list.items.includes(list.chosen)) list.choose(list.items[0]);
}

for (const [title, items, columns] of views) {
  const button = byId("views").appendChild(element("button", "", `${title} ${whole(items.length)}`));
  button.onclick = () => {
    for (const other of byId("views").children) other.ariaPressed = other === button;
    listed = items;
    Object.assign(list, { items: [], chosen: null }).setColumns(columns);
    list.sortBy(columns[0], true);
    filter();
  };
}

byId("search").addEventListener("input", filter);
drawOverview();
byId("views").firstChild.click();
