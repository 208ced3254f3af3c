// What ran, its totals, and what is missing from them: in the header, and as a view.

const HEADLINES = {
  device_ns: "On the device", launches: "Launches", copy_bytes: "Copied in all", peak_bytes: "Peak memory",
  gpu_compile_ns: "Compiling", gpu_blocked_ns: "Waiting",
};

/** Every reason not to take the totals as the whole truth. @returns {string[]} */
function caveats() {
  const { run } = data;
  const unfinished = `The profile is incomplete: ${run.unfinished} of ${counted(run.processes, "process", "processes")} ` +
    "did not finish (still running, or killed).";
  const operations = metricNamed("operations");
  const outside = operations && app.folded.values(operations).own[0];
  return [run.unfinished && unfinished,
          outside && `${counted(outside, "operation is", "operations are")} in the totals only: outside the focus, or on no path.`,
          ...run.losses.map(({ count, text }) => `${formatCount(count)} ${text}`),
          run.timeless && "Device times are absent: the Sanitizer API has none.", ...busyCaveats(),
          ...run.warnings].filter(Boolean);
}

function showHeader() {
  const { run } = data;
  const [program] = run.command.split(" ");
  const command = label(baseName(program) + run.command.slice(program.length));
  document.title = `${command} · gpucct`;
  byId("command").textContent = command;
  const figure = (name, value) => make("div", {}, make("dt", {}, name), make("dd", {}, value));
  const wall = run.wall_is_lower_bound ? "Wall time, at least" : "Wall time";
  if (run.wall_ns) byId("totals").append(figure(wall, valueElement(run.wall_ns, "ns")));
  for (const [name, heading] of Object.entries(HEADLINES)) {
    const about = metricNamed(name)?.about;
    if (about?.total) byId("totals").append(figure(heading, valueElement(about.total, about.unit)));
  }
  if (run.processes > 1) byId("totals").append(figure("Processes", formatCount(run.processes)));
  byId("caveat").hidden = !caveats().length;
  byId("caveat").textContent = run.complete ? counted(caveats().length, "warning", "warnings") : "Incomplete";
}

/** @returns {(HTMLElement|string)[]} */
function deviceTable() {
  const { count, listed } = data.devices;
  if (!count) return [];
  const heading = (text, index) => make(index > 2 ? "th.number" : "th", { scope: "col" }, text);
  const rows = listed.map(({ device, description, uuid, operations, ns, peak_bytes, ...busy }) => make("tr", {},
    make("th", { scope: "row" }, `GPU ${device}`), make("td", {}, label(description)), make("td.faint", {}, uuid ?? "not recorded"),
    numberCell(operations, "count"), numberCell(ns, "ns"), numberCell(peak_bytes, "bytes"),
    make("td.number", {}, busy.utilisation ? busyText(busy) : "")));
  return [make("h2", {}, "Devices"), make("table", { "aria-label": "Devices" },
            make("tr", {}, ...["Device", "Name", "UUID", "Operations", "On the device", "Own peak", "Busy"].map(heading)), ...rows),
          count > listed.length ? make("p.empty", {}, `The page holds only the busiest ${listed.length} of ${formatCount(count)}; ` +
            "gpucct report --json lists all.") : ""];
}

/** @returns {View} */
function summaryView() {
  const { run } = data;
  const facts = [counted(run.processes, "process", "processes"), run.ranks && `only ranks ${run.ranks}`,
                 run.threads && `only threads ${run.threads}`, run.complete ? "complete" : "incomplete",
                 run.paused_ns && `paused for ${formatValue(run.paused_ns, "ns")}, which is not in the wall time`,
                 !caveats().length && "nothing lost", `exported by gpucct ${run.version}`];
  const totals = data.metrics.map(({ about }) => make("tr", {}, make("th", { scope: "row" }, about.name),
    make("td.number", {}, valueElement(about.total, about.unit)), make("td.faint", {}, about.description)));
  const element = make("div.pane", { tabindex: 0, role: "group", "aria-label": "Summary" },
    make("h2", {}, "Run"), make("p", {}, run.command), make("p.faint", {}, facts.filter(Boolean).join(" · ")),
    caveats().length ? make("h2", {}, "Warnings") : "", ...caveats().map((text) => make("p.notice", {}, text)),
    make("h2", {}, "Totals"), make("table", {}, ...totals), ...deviceTable());
  return { title: "Summary", element, hint: ["1 to 9 choose a view · / search · m metric · h hot path"] };
}

