// The headline and the charts.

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
  for (const finding of findings) {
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
  const partly = findings.filter((finding) => finding.kept && finding.lost).length;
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

drawOverview();
