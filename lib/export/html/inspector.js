// The panes below a view: the selected node's call path, the source around its call, and its metrics.

const LINES_AROUND = 6;

/** @param {number} selected */
function showPath(selected) {
  const { calls } = app;
  const items = calls.path(selected).map((node) => {
    const item = make("li", { "aria-current": node === selected || undefined }, swatch(calls.colourOf(node)),
                      make("span.clip", {}, label(calls.nameOf(node))), make("span.faint.clip", {}, calls.placeOf(node)));
    item.onclick = () => app.reveal(node);
    return item;
  });
  byId("path").replaceChildren(...(selected ? items : [make("li", {}, swatch("other"), calls.nameOf(0))]));
  byId("path").scrollTop = byId("path").scrollHeight;
}

/** The node whose call best shows `node`: itself, the GPU call above it, or the hottest below it. */
function nearestCall(/** @type {number} */ node) {
  const { calls, metric } = app;
  // It stops below the caller, whose other calls have lines that are not this one's.
  while (!calls.file[node] && calls.kind[calls.parent[node]] >= Kind.STUB) node = calls.parent[node];
  const hotPath = calls.path(calls.hottestEnd(node, calls.values(metric).total));
  return hotPath.find((step) => step >= node && calls.file[step]) ?? 0;
}

/** What each line of the caller causes on this path. @type {(call: number) => Map<number, number>} */
function costsByLine(call) {
  const { calls, metric } = app;
  const { total } = calls.values(metric);
  const siblings = calls.children(calls.parent[call], total).filter((node) => calls.file[node] === calls.file[call]);
  return new Map(grouped(siblings, (node) => calls.line[node])
    .map((nodes) => [calls.line[nodes[0]], combined(nodes, total, metric)]));
}

/** @param {number} call */
function showSource(call) {
  const { calls, metric } = app;
  const file = data.texts[calls.file[call]];
  const lines = data.source[calls.file[call]] ?? {};
  const line = calls.line[call];
  const pane = byId("source");
  const who = ` · ${label(calls.nameOf(calls.parent[call]))} calls ${label(calls.nameOf(call))}`;
  byId("place").replaceChildren(calls.placeOf(call) || "Source", make("span.faint", {}, call ? who : ""));
  byId("place").title = label(file);
  if (!(line in lines)) {
    pane.replaceChildren(make("p.empty", {}, call ? `Line ${line} of ${label(file)} could not be read when this page was made.`
      : "No line is known here. Compile with -g to have lines."));
    return;
  }
  const costs = costsByLine(call);
  const numbers = Array.from({ length: 2 * LINES_AROUND + 1 }, (_, i) => line - LINES_AROUND + i);
  pane.replaceChildren(make("table", {}, ...numbers.filter((number) => number in lines).map((number) =>
    make("tr", { "aria-current": number === line || undefined },
         make("td.number.cost", {}, valueElement(costs.get(number), metric.about.unit)),
         make("td.number.faint", {}, String(number)), make("td", {}, lines[number])))));
  pane.scrollTop = pane.querySelector("[aria-current]").offsetTop - pane.clientHeight / 2 + ROW_HEIGHT / 2;
}

/** @param {number} node */
function showValues(node) {
  const { calls } = app;
  const rows = [app.metric, ...data.metrics.filter((metric) => metric !== app.metric)].flatMap((metric) => {
    const { about } = metric;
    const value = calls.values(metric).total[node];
    return !value ? [] : make("tr", { "aria-current": metric === app.metric || undefined, title: about.description },
      make("th", { scope: "row" }, about.name), make("td.number", {}, valueElement(value, about.unit)),
      make("td.number.faint", {}, formatShare(value, about)));
  });
  const module = label(baseName(data.texts[calls.module[node]]));
  const start = calls.nameOf(calls.path(node).find((step) => calls.kind[step] >= Kind.FUNCTION) ?? 0);
  byId("values").replaceChildren(make("h3", {}, calls.nameOf(node)),
    Object.hasOwn(data.creations, start) ? make("p.faint", {}, data.creations[start]) : "",
    module && make("p.faint.clip", {}, `in ${module}`), make("table", {}, ...rows));
}

/** @type {(node: number, call: number) => void} */
function inspect(node, call) {
  showPath(node);
  showSource(app.calls.file[call] ? call : nearestCall(node));
  showValues(node);
}

