// Unpacks the report, whose form page_data.c describes.

function unpack(id) {
  const bytes = Uint8Array.from(atob(byId(id).textContent), (letter) => letter.charCodeAt(0));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

// Turns an object of columns into an array of objects.
function rowsOf(table = {}) {
  const columns = Object.entries(table);
  return Array.from(columns[0]?.[1] ?? [], (_, index) => Object.fromEntries(columns.map(([key, values]) => [key, values[index]])));
}

const packed = await unpack("report");
const report = packed.overview;
const total = report.samples.fresh + report.samples.mended + report.samples.lost;
const texts = ["", ...(packed.texts?.text ?? [])];
const functions = [undefined, ...rowsOf(packed.functions).map(({ name, symbol, file, line }) =>
  ({ name: texts[name], symbol: texts[symbol], file: texts[file], line }))];

const NEW_NAME = 1;
const NEW_SYMBOL = 2;
const findings = rowsOf(packed.findings).map((row, index) => ({
  ...row,
  index,
  id: functions[row.old].symbol,
  old: functions[row.old],
  new: functions[row.new],
  status: texts[row.status],
  how: texts[row.how],
  why: texts[row.why],
  kept: row.samples - row.dropped,
  lost: row.why ? row.dropped : 0,
}));

function callsOf(table) {
  return rowsOf(table).map((row, index) =>
    ({ ...row, id: `${index}`, callee: functions[row.callee], caller: functions[row.caller], root: functions[row.root] }));
}

function sitesOf(table) {
  let offset = 0;
  let line = 0;
  return rowsOf(table).map((row) => {
    offset += row.offset;
    line += row.line;
    const location = row.discriminator ? `${offset}.${row.discriminator}` : `${offset}`;
    return row.kind ? { location, line, kind: texts[row.kind], callee: texts[row.callee], inside: texts[row.inside] } : undefined;
  });
}

async function unpackChunk(number) {
  const chunk = await unpack(`chunk-${number}`);
  const [olds, news] = [chunk.old, chunk.new].map(sitesOf);
  const rows = rowsOf(chunk.rows).map((row, index) => ({ ...row, old: olds[index], new: news[index] }));
  let end = 0;
  return chunk.sizes.map((size) => rows.slice(end, (end += size)));
}

const chunks = [];

async function alignmentOf({ index }) {
  const number = Math.floor(index / packed.chunkSize);
  return (await (chunks[number] ??= unpackChunk(number)))[index % packed.chunkSize];
}
