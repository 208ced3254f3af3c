// The memory and advice views: lists whose every item leads to a line of the program.

/** @typedef {{function?: string, file?: string, line?: number, call: string, node: number}} Place */

/** @implements {View} */
class ListView {
  /** @param {string} title */
  constructor(title) {
    this.title = title;
    this.hint = ["↑ ↓ move · Enter shows it in the top-down table"];
    /** @type {{element: HTMLElement, place: Place}[]} */
    this.items = [];
    this.chosen = 0;
    this.badge = 0;
    this.element = make("div.pane", { tabindex: -1, role: "group", "aria-label": title });
    this.element.onfocus = () => this.items[this.chosen]?.element.focus({ preventScroll: true });
    const go = (index) => this.items[index]?.element.focus();
    onKeys(this.element, {
      ArrowDown: () => go(this.chosen + 1), ArrowUp: () => go(this.chosen - 1),
      Home: () => go(0), End: () => go(this.items.length - 1), Enter: () => app.showInTree(),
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
    element.ondblclick = () => app.showInTree();
    return element;
  }

  /** The list keeps its own selection, since few nodes are in it. */
  reveal() {
    this.items.forEach(({ element }, index) => {
      element.ariaCurrent = String(index === this.chosen);
      element.tabIndex = index === this.chosen ? 0 : -1;
    });
    byId("inspector").hidden = !this.items.length;
    if (this.items.length) app.select(app.calls.counterpart(app.findingsTree, this.items[this.chosen].place.node));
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

/** @type {(view: ListView, pool: any) => void} */
function addPool(view, pool) {
  const live = data.run.complete ? "Not released" : "Live";
  const uncached = (holder) => holder.live_bytes - (holder.cached_bytes ?? 0);
  const note = `${formatValue(pool.peak_bytes, "bytes")} at the peak · ${formatValue(uncached(pool), "bytes")} ${live.toLowerCase()}` +
    (pool.cached_bytes ? ` · ${formatValue(pool.cached_bytes, "bytes")} in a caching allocator's pool` : "");
  const rows = pool.allocations.map((held) => {
    const peak = numberCell(held.peak_bytes, "bytes");
    peak.classList.add("share");
    peak.style.setProperty("--part", `${(100 * held.peak_bytes) / pool.peak_bytes || 0}%`);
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
    const where = [label(place.function ?? place.call), lineOf(place)].filter(Boolean).join(" · ");
    return view.item(make("article.finding", { "aria-label": title },
      make("div.number", {}, stake, make("small", {}, ns || bytes ? "at stake" : "not timed")),
      make("h3", {}, title[0].toUpperCase() + title.slice(1), make("span.faint", {}, where)),
      make("p", {}, evidence), make("p", {}, make("b", {}, "Remedy: "), remedy)), place);
  }));
  view.remarkIfCut(findings);
  view.element.append(findings.length ? "" : make("p.empty", {}, "No rule found anything to fix in this run."));
  return view;
}

