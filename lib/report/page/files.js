// Sums the findings by file and by folder.
//
// Compilers name a file as their command line led to it: "./a.h", "../lib/a.h" and "/src/lib/a.h" may be one.

const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);

// Without its "." and ".." parts. Also says whether the path started above the compiler's folder.
function tidy(path) {
  const parts = [];
  let climbs = false;
  for (const part of path.split("/")) {
    if (part === "..") climbs = !parts.pop() || climbs;
    else if (part && part !== ".") parts.push(part);
  }
  return { path: (path.startsWith("/") ? "/" : "") + parts.join("/"), climbs };
}

// A path stands for a longer one that ends in it, if there is only one and either is of unknown depth.
function unifyPaths(subjects) {
  const spellings = new Map([...new Set(subjects.map((subject) => subject.file))].map((path) => [path, tidy(path)]));
  const byName = Map.groupBy(new Set([...spellings.values()].map(({ path }) => path)), nameOf);
  const unified = new Map([...spellings].map(([spelling, { path, climbs }]) => {
    const longer = byName.get(nameOf(path)).filter((other) => other.endsWith(`/${path}`) && (climbs || other.startsWith("/")));
    const longest = longer.filter((each) => !longer.some((other) => other.endsWith(`/${each}`)));
    return [spelling, longest.length === 1 ? longest[0] : path];
  }));
  for (const subject of subjects) subject.file = unified.get(subject.file);
}

// Stored shapes have a file's name but not its folder, and the file may have been renamed. So it goes by the path that
// got most of its functions, or else by the only path with its name.
function followRenamedFiles() {
  const current = new Set(findings.map((finding) => finding.new?.file));
  const votes = new Map();
  for (const { old, new: now } of findings) {
    if (!old.file || !now?.file || current.has(old.file)) continue;
    const counts = votes.get(old.file) ?? new Map();
    votes.set(old.file, counts.set(now.file, (counts.get(now.file) ?? 0) + 1));
  }
  const renamed = new Map([...votes].map(([file, counts]) => [file, [...counts].reduce((a, b) => (b[1] > a[1] ? b : a))[0]]));
  const byName = Map.groupBy([...current].filter(Boolean), nameOf);
  const today = (file) => renamed.get(file) ?? (byName.get(file)?.length === 1 ? byName.get(file)[0] : file);
  for (const finding of findings) finding.file = finding.new?.file || today(finding.old.file);
}

// `placesOf` gives the paths that a file counts for.
function sumBy(placesOf) {
  const sums = new Map();
  for (const finding of findings.filter((each) => each.status !== "outside")) {
    for (const id of finding.file ? placesOf(finding.file) : ["(file unknown)"]) {
      const sum = sums.get(id) ?? sums.set(id, { id, samples: 0, mended: 0, lost: 0, members: [] }).get(id);
      sum.samples += finding.samples;
      sum.mended += finding.status === "mended" ? finding.kept : 0;
      sum.lost += finding.lost;
      sum.members.push(finding);
    }
  }
  return [...sums.values()];
}

function foldersOf(file) {
  const folders = [...file.matchAll(/(?<=.)\//g)].map(({ index }) => file.slice(0, index + 1));
  return folders.length ? folders : ["./"];
}

unifyPaths(functions.filter((subject) => subject?.file));
followRenamedFiles();
