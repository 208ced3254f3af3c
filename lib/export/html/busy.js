// How busy each device was, in all and over the run, and the view of why it was idle.

/** The header has room for the plots of this many devices. The idle view has them all. */
const HEADER_PLOTS = 2;
const BUDGET = {
  busy_ns: "Busy", host_late_ns: "Host late", queued_ns: "Queued", compile_ns: "Compiling", startup_ns: "Start-up", tail_ns: "Tail",
};

const busyDevices = () => data.devices.listed.filter((device) => device.utilisation);

/** A span where processes share the device. @type {(device: any) => string} */
const busyText = ({ busy_share, busy_share_at_most }) =>
  [...new Set([busy_share, busy_share_at_most].map((share) => formatPart(share, 1) || "0%"))].join(" to ");

/** A bar for each slice of the run. Any work at all gets a mark. @type {(device: any) => HTMLElement} */
function utilisationPlot(device) {
  const sliceNs = (data.run.wall_ns + data.run.paused_ns) / device.utilisation.length;
  const bars = device.utilisation.map((share, index) => {
    const bar = make("i", { title: `${formatPart(share, 1) || "0%"} busy at ${formatValue(index * sliceNs, "ns")}` });
    bar.style.setProperty("--part", share > 0 ? `max(1px, ${100 * share}%)` : "0%");
    return bar;
  });
  return make("div.plot", { role: "img", "aria-label": `GPU ${device.device} over the run: ${busyText(device)} busy` }, ...bars);
}

/** @type {(device: any) => HTMLElement} */
const busyRow = (device) => make("div.busy", {},
  make("span.clip", { title: label(device.description) }, make("b", {}, `${busyText(device)} busy`),
       ` GPU ${device.device} `, make("span.faint", {}, label(device.description))),
  utilisationPlot(device));

/** @param {() => void} showAll */
function showBusyDevices(showAll) {
  const devices = busyDevices();
  const more = data.devices.count - HEADER_PLOTS;
  byId("busy").hidden = !devices.length;
  byId("busy").onclick = showAll;
  byId("busy").append(...devices.slice(0, HEADER_PLOTS).map(busyRow),
    devices.length > HEADER_PLOTS ? make("p.faint", {}, `and ${counted(more, "more device", "more devices")}: see Idle`) : "");
}

/** Why busy or idle time is less than exact. @returns {string[]} */
function busyCaveats() {
  const { idle_is_upper_bound, may_share_devices } = data.run;
  const shared = busyDevices().some(({ sharers }) => sharers > 1);
  return [idle_is_upper_bound && `Idle time is an upper bound: ${idle_is_upper_bound}.`,
          shared && "Several processes use one device at once, and each counts the others' work as idle. " +
            "The device was at least as busy as the busiest kept it, and at most their sum, which its plot shows.",
          may_share_devices && "The devices have no UUID, so processes on one host may share one, " +
            "and count each other's work as idle."].filter(Boolean);
}

/** @param {any} time */
function budgetFigures(time) {
  return make("dl.figures", {}, ...Object.entries(BUDGET).filter(([key]) => time[key] > 0).map(([key, name]) =>
    make("div", {}, make("dt", {}, name),
         make("dd", {}, valueElement(time[key], "ns"), " ", make("small.faint", {}, formatPart(time[key], time.whole_ns))))));
}

/** @returns {View} */
function idleView() {
  const { time, causes } = data.idle;
  const { wall_ns, paused_ns } = data.run;
  const view = new ListView("Idle", "gpu_idle_ns");
  if (!time.whole_ns) {
    view.element.append(make("p.empty", {}, "This profile has no busy time: it has no device times, or an older gpucct recorded it."));
    return view;
  }
  const scope = time.whole_ns > wall_ns ? ", the wall time of each process for each of its devices" : "";
  view.element.append(...busyCaveats().map((text) => make("p.notice", {}, text)),
    make("h2", {}, "Where the time went",
         make("span.faint", {}, `of ${formatValue(time.whole_ns, "ns")}${scope}`)),
    budgetFigures(time));
  view.addTable("Gaps between operations", "without compiling", ["Where the host was", "Idle", "Share", "Gaps", "Host late"],
    causes.map(({ text, ns, gaps, host_late_ns, after }) => ({
      place: { ...after.place, parting: after },
      cells: [make("td", {}, label(text)), numberCell(ns, "ns"), shareCell(ns, time.whole_ns),
              numberCell(gaps, "count"), numberCell(host_late_ns, "ns")],
    })));
  view.element.append(make("h2", {}, "Utilisation", make("span.faint", {}, `from 0 to ${formatValue(wall_ns + paused_ns, "ns")}`)),
                      ...busyDevices().map(busyRow));
  return view;
}

