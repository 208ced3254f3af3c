// Lists whose items lead to lines of the program, and two of them: the memory and advice views.

/** @typedef {{function?: string, file?: string, line?: number, call: string, node: number, parting?: any}} Place */

/** @implements {View} */
class ListView {
  /** @param {string} title @param {string} [metric] under which an item is shown in the tree */
  constructor(title, metric) {
    this.title = title;
    this.showInTree = () => this.items[this.chosen].place && app.showInTree(metricNamed(metric));
    this.hint = ["↑ ↓ move · Enter shows it in the top-down table"];
    /** @type {{element: HTMLElement, place?: Place}[]} */
    this.items = [];
    this.chosen = 0;
    this.badge = 0;
    this.element = make("div.pane", { tabindex: -1, role: "group", "aria-label": title });
    this.element.onfocus = () => this.items[this.chosen]?.element.focus({ preventScroll: true });
    const go = (index) => this.items[index]?.element.focus();
    onKeys(this.element, {
      ArrowDown: () => go(this.chosen + 1), ArrowUp: () => go(this.chosen - 1),
      Home: () => go(0), End: () => go(this.items.length - 1), Enter: this.showInTree,
    }, () => this.items.length > 0);
  }

  /** Makes `element` one that can be chosen. @type {(element: HTMLElement, place: Place) => HTMLElement} */
  item(element, place) {
    const index = this.items.push({ element, place }) - 1;
    element.classList.add("item");
    element.onfocus = () => {
      this.chosen = index;
      this.reveal();
    };
    element.ondblclick = this.showInTree;
    return element;
  }

  /** The list keeps its own selection, since few nodes are in it. */
  reveal() {
    this.items.forEach(({ element }, index) => {
      element.ariaCurrent = String(index === this.chosen);
      element.tabIndex = index === this.chosen ? 0 : -1;
    });
    const place = this.items[this.chosen]?.place;
    byId("inspector").hidden = !place;
    if (!place) return;
    const { calls } = app;
    const { file, line } = place.parting ?? {};
    const node = calls.counterpart(app.findingsTree, place.node);
    app.select(node, calls.path(node).findLast((step) => calls.line[step] === line && data.texts[calls.file[step]] === file));
  }

  /**
   * Adds nothing if there are no rows.
   * @param {string} title
   * @param {string} note
   * @param {string[]} headings the first is over words, and the others over numbers
   * @param {{place: Place, cells: HTMLElement[]}[]} rows
   */
  addTable(title, note, headings, rows) {
    if (!rows.length) return;
    const head = headings.map((text, index) => make(index ? "th.number" : "th", { scope: "col" }, text));
    this.element.append(make("h2", {}, title, make("span.faint", {}, note)),
      make("table", { role: "grid", "aria-label": title }, make("tr", {}, ...head),
           ...rows.map(({ place, cells }) => this.item(make("tr", {}, ...cells), place))));
    this.remarkIfCut(rows);
  }

  /** @param {any[]} list */
  remarkIfCut(list) {
    if (list.length < data.maxListed) return;
    const command = `gpucct report --view ${this.title.toLowerCase()} --json`;
    this.element.append(make("p.empty", {}, `The page holds only the first ${list.length}; ${command} lists all.`));
  }
}

/** @type {(place: Place) => string} */
const lineOf = ({ file, line }) => (file ? `${label(baseName(file))}:${line}` : "");

/** Empty for a device that the profile does not identify. @type {(item: any) => string} */
const identityOf = ({ device_name, uuid }) => [device_name && label(device_name), uuid].filter(Boolean).join(" · ");

/** @type {(place: Place, on?: any) => HTMLElement} */
function placeCell(place, on = {}) {
  const details = [lineOf(place), label(place.call), on.device >= 0 && `GPU ${on.device}`, identityOf(on)];
  return make("td.clip", {}, label(place.function ?? place.call), " ", make("span.faint", {}, details.filter(Boolean).join(" · ")));
}

/** @type {(value: number, unit: string) => HTMLElement} */
const numberCell = (value, unit) => make("td.number", {}, valueElement(value, unit));

/** With a bar behind it. @type {(cell: HTMLElement, part: number, whole: number) => HTMLElement} */
function withBar(cell, part, whole) {
  cell.classList.add("share");
  cell.style.setProperty("--part", `${(100 * part) / whole || 0}%`);
  return cell;
}

/** @type {(part: number, whole: number) => HTMLElement} */
const shareCell = (part, whole) => withBar(make("td.number", {}, formatPart(part, whole)), part, whole);

/** @type {(view: ListView, pool: any) => void} */
function addPool(view, pool) {
  const live = data.run.complete ? "Not released" : "Live";
  const uncached = (holder) => holder.live_bytes - (holder.cached_bytes ?? 0);
  const note = `${formatValue(pool.peak_bytes, "bytes")} at the peak · ${formatValue(uncached(pool), "bytes")} ${live.toLowerCase()}` +
    (pool.cached_bytes ? ` · ${formatValue(pool.cached_bytes, "bytes")} in a caching allocator's pool` : "");
  const rows = pool.allocations.map((held) => {
    const peak = withBar(numberCell(held.peak_bytes, "bytes"), held.peak_bytes, pool.peak_bytes);
    return { place: held.place, cells: [placeCell(held.place), peak, numberCell(uncached(held), "bytes"),
      ...(pool.cached_bytes ? [numberCell(held.cached_bytes ?? 0, "bytes")] : []),
      numberCell(held.allocs, "count"), numberCell(held.reallocs, "count"), numberCell(held.alloc_bytes, "bytes")] };
  });
  view.addTable(pool.name[0].toUpperCase() + pool.name.slice(1), [note, identityOf(pool)].filter(Boolean).join(" · "),
                ["Allocated in", "At the peak", live, ...(pool.cached_bytes ? ["Cached"] : []), "Allocations", "Churn", "In all"], rows);
}

/** @returns {View} */
function memoryView() {
  const { failed, memory, transfers, omitted_devices } = data.memory;
  const view = new ListView("Memory");
  view.badge = failed.length;
  view.addTable("Failed allocations", "", ["Asked for in", "Largest", "Failures"], failed.map(({ place, bytes, count, ...on }) => (
    { place, cells: [placeCell(place, on), numberCell(bytes, "bytes"), numberCell(count, "count")] })));
  memory.forEach((pool) => addPool(view, pool));
  if (omitted_devices) {
    view.element.append(make("p.empty", {}, `The page leaves out ${formatCount(omitted_devices)} GPUs whose peaks are no higher; ` +
      "gpucct report --view memory --json lists all."));
  }
  view.addTable("Copies, by the allocation that they touch", "", ["Copies", "Moved", "Time"],
    transfers.map(({ place, text, bytes, ns }) => (
      { place, cells: [make("td", {}, label(text)), numberCell(bytes, "bytes"), numberCell(ns, "ns")] })));
  view.element.append(view.items.length ? "" : make("p.empty", {}, "The run allocated no GPU memory."));
  return view;
}

/** @returns {View} */
function adviceView() {
  const { findings } = data.advice;
  const view = new ListView("Advice");
  view.badge = findings.length;
  view.element.append(...findings.map(({ title, ns, bytes, evidence, remedy, place }) => {
    const stake = ns || !bytes ? valueElement(ns, "ns") : valueElement(bytes, "bytes");
    const where = place ? [label(place.function ?? place.call), lineOf(place)].filter(Boolean).join(" · ") : "";
    return view.item(make("article.finding", { "aria-label": title },
      make("div.number", {}, stake, make("small", {}, ns || bytes ? "at stake" : "not timed")),
      make("h3", {}, title[0].toUpperCase() + title.slice(1), make("span.faint", {}, where)),
      make("p", {}, evidence), make("p", {}, make("b", {}, "Remedy: "), remedy)), place);
  }));
  view.remarkIfCut(findings);
  view.element.append(findings.length ? "" : make("p.empty", {}, "No rule found anything to fix in this run."));
  return view;
}

