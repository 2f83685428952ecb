// The columns of each kind of list.

function textColumn(title, weight, text, classes) {
  return { title, width: `minmax(0, ${weight}fr)`, text, classes, key: (item) => text(item).toLowerCase() };
}

function numberColumn(title, width, key, format, hint) {
  return { title, width: `${width}px`, isNumber: true, key, hint, text: (item) => format(key(item), item) };
}

const inShare = (samples, item) => (item.status === "outside" || !samples ? "" : percent(samples, total, 2));
const shareColumn = numberColumn("Share", 76, (item) => item.samples, inShare, "Its samples, as a share of all");
const lostColumn = numberColumn("Lost", 76, (item) => item.lost, inShare, "What it lost, as a share of all samples");
const nameColumn = textColumn("Function", 3, (finding) => finding.old.name);
const fileColumn = textColumn("File", 2, (finding) => place({ ...(finding.new ?? finding.old), file: finding.file }), "faint path");
const statusColumn = { ...textColumn("Status", 1, (finding) => finding.status, "toned"), width: "86px" };
const confidenceColumn = numberColumn("Confidence", 112, (finding) => finding.confidence,
  (value) => (value ? value.toFixed(2) : ""), "The chance that its samples were put in the right place");

const functionColumns = [shareColumn, statusColumn, nameColumn, fileColumn, lostColumn, confidenceColumn];
const renamedColumns = [shareColumn, nameColumn, textColumn("Now", 3, (finding) => finding.new.name), confidenceColumn];
const lossColumns = [lostColumn, nameColumn, fileColumn, textColumn("Why", 4, (finding) => finding.why, "faint")];

const placeColumns = (title) => [
  lostColumn,
  numberColumn("Mended", 90, (sum) => sum.mended, inShare, "What was mended here, as a share of all samples"),
  shareColumn,
  numberColumn("Stale", 76, (sum) => (sum.mended + sum.lost) / sum.samples, (part) => percent(part, 1, 0),
    "The part of its own samples that was mended or lost"),
  numberColumn("Functions", 100, (sum) => sum.members.length, whole),
  textColumn(title, 1, (sum) => sum.id, "path"),
];

const callColumns = [
  numberColumn("Count", 120, (call) => call.count, whole),
  textColumn("Callee", 3, (call) => call.callee.name),
  textColumn("Called from", 3, (call) => call.caller.name),
  textColumn("File", 2, (call) => place(call.caller), "faint path"),
  textColumn("Ends up in", 3, (call) => call.root.name),
];

function describeSite({ kind, callee, inside }) {
  return [kind === "unknown" ? "" : kind, callee, inside && `(in ${inside})`].filter(Boolean).join(" ");
}

const sideColumns = (side, title) => [
  { title, width: "68px", isNumber: true, hint: "A probe's id, or a line's offset", text: (row) => row[side]?.location ?? "" },
  { title: "Line", width: "72px", isNumber: true, classes: "faint", text: (row) => `${row[side]?.line || ""}` },
  { title: "Code", width: "minmax(0, 1fr)", text: (row) => (row[side] ? describeSite(row[side]) : "") },
];

const alignmentColumns = [
  { title: "Count", width: "112px", isNumber: true, text: (row) => (row.count === null ? "" : whole(row.count)) },
  ...sideColumns("old", "Old"),
  {
    title: "Match", width: "72px", classes: "toned",
    text: (row) => (!row.new ? "lost" : row.old ? `\u2192 ${(row.percent / 100).toFixed(2)}` : "new"),
  },
  ...sideColumns("new", "New"),
];
