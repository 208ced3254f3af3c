// A tree of rows as a table. Only the rows in sight exist as elements.

const ROW_HEIGHT = 24;
const INDENT = 14;
/** Past this depth, the rows in sight move left together so that their names stay visible. */
const MAX_INDENTS = 20;

/** @typedef {Row & {depth: number, above?: Line, open?: boolean, below?: Line[]}} Line */

/** @implements {View} */
class TableView {
  /** @param {string} title @param {(calls: Calls, metric: Metric) => Arrangement} arrange */
  constructor(title, arrange) {
    this.title = title;
    this.arrange = arrange;
    this.hint = ["↑ ↓ move · → open · ← close · h hot path"];
    this.mergesPaths = arrange !== topDown;
    this.head = make("div.head", { role: "row", "aria-rowindex": 1 });
    this.body = make("div", { role: "rowgroup" });
    this.element = make("div.grid", { role: "treegrid", tabindex: 0, "aria-label": title }, this.head, this.body);
    this.element.addEventListener("scroll", () => this.draw());
    const move = (rows) => this.choose(this.lines[Math.max(0, Math.min(this.lines.length - 1, this.index() + rows))]);
    const page = () => Math.floor(this.element.clientHeight / ROW_HEIGHT) - 1;
    onKeys(this.element, {
      ArrowDown: () => move(1), ArrowUp: () => move(-1),
      PageDown: () => move(page()), PageUp: () => move(-page()),
      Home: () => move(-Infinity), End: () => move(Infinity),
      ArrowRight: () => (this.chosen.open ? move(1) : this.toggle(this.chosen)),
      ArrowLeft: () => (this.chosen.open ? this.toggle(this.chosen) : this.choose(this.chosen.above ?? this.chosen)),
      Enter: () => this.toggle(this.chosen),
    }, () => Boolean(this.chosen));
  }

  build() {
    const { calls, metric } = app;
    this.arrangement = this.arrange(calls, metric);
    this.top = this.arrangement.top.map((row) => ({ ...row, depth: 0 }));
    this.chosen = this.top[0];
    const operations = metricNamed("operations");
    this.beside = metric === operations ? metricNamed("device_ns") : operations;
    this.hasSelf = this.arrangement.source === "total";
    const numbers = [metric.about.name, "Share", this.hasSelf && "Self", this.beside?.about.name].filter(Boolean);
    this.head.replaceChildren(
      ...["Name", this.arrangement.placeHeading].map((text) => make("div", { role: "columnheader" }, text)),
      ...numbers.map((text) => make("div.number.clip", { role: "columnheader" }, text)));
    if (this.arrange === topDown) this.openHotPath(this.chosen);
    this.list();
  }

  index() {
    return this.lines.indexOf(this.chosen);
  }

  /** Returns its children. @type {(line: Line) => Line[]} */
  open(line) {
    line.below ??= line.opens ? line.children().map((row) => ({ ...row, depth: line.depth + 1, above: line })) : [];
    line.opens = line.open = line.below.length > 0;
    return line.below;
  }

  /** Returns its last line. @type {(line?: Line) => Line|undefined} */
  openHotPath(line) {
    while (line && this.open(line).length) line = line.below[0];
    return line;
  }

  /** A search narrows only the flat table, since the others need the rows that lead to a match. */
  list() {
    /** @type {Line[]} */
    this.lines = [];
    const narrowed = this.arrange === flat && app.found.nodes.length;
    const top = this.top.filter((line) => !narrowed || line.everyCall.some((node) => app.found.marks[node]));
    for (const waiting = top.reverse(); waiting.length; ) {
      const line = waiting.pop();
      this.lines.push(line);
      for (let i = line.open ? line.below.length : 0; i-- > 0; ) waiting.push(line.below[i]);
    }
    this.body.style.height = `${this.lines.length * ROW_HEIGHT}px`;
    this.element.setAttribute("aria-rowcount", String(this.lines.length + 1));
  }

  /** @param {Line} line */
  toggle(line) {
    if (line.open) line.open = false;
    else this.open(line);
    this.list();
    this.choose(line);
  }

  /** @param {Line} line */
  choose(line) {
    if (!line) return;
    this.bringIntoSight(line);
    app.select(line.end ?? line.node, line.call);
  }

  /** @param {Line} [line] */
  bringIntoSight(line) {
    this.chosen = line;
    scrollToShow(this.element, this.index() * ROW_HEIGHT, (this.index() + 2) * ROW_HEIGHT);
  }

  hotPath() {
    const last = this.openHotPath(this.chosen?.opens ? this.chosen : this.top[0]);
    this.list();
    this.choose(last);
  }

  /** Selects the row that stands for `node`, or the nearest one that has a value. @param {number} node */
  reveal(node) {
    let line;
    for (const leadsThere of node ? this.arrangement.route(node) : []) {
      const next = (line ? this.open(line) : this.top).find(leadsThere);
      if (!next) break;
      line = next;
    }
    this.list();
    this.bringIntoSight(line);
    if (line && this.arrange === flat) app.select(node);
    else if (this.top.length) this.choose(line ?? this.top[0]);
    else app.select(0);
  }

  /** @type {(line: Line) => HTMLElement[]} */
  numberCells(line) {
    const cell = (metric, source, nodes = line.members) => {
      const value = combined(nodes, app.calls.values(metric)[source], metric);
      return make("div.number", { role: "gridcell" }, valueElement(value, metric.about.unit));
    };
    const { metric } = app;
    const { source } = this.arrangement;
    const text = formatShare(combined(line.members, app.calls.values(metric)[source], metric), metric.about);
    const share = make("div.number.share", { role: "gridcell" }, text);
    share.style.setProperty("--part", `${parseFloat(text) || 0}%`);
    return [cell(metric, source), share, this.hasSelf && cell(metric, "self", line.everyCall),
            this.beside && cell(this.beside, source)].filter(Boolean);
  }

  /** @type {(line: Line, index: number, hiddenIndents: number) => HTMLElement} */
  rowElement(line, index, hiddenIndents) {
    const { calls } = app;
    const name = label(calls.nameOf(line.node));
    const twist = make("span.twist");
    twist.style.marginLeft = `${Math.max(0, line.depth - hiddenIndents) * INDENT}px`;
    const row = make("div", {
      role: "row", id: `row-${index}`, "aria-rowindex": index + 2, "aria-level": line.depth + 1,
      "aria-selected": line === this.chosen, "aria-expanded": line.opens ? Boolean(line.open) : undefined,
    },
    make("div", { role: "rowheader", title: name }, twist, swatch(calls.colourOf(line.node)),
         make(app.found.marks[line.node] ? "mark.clip" : "span.clip", {}, name)),
    make("div.faint.clip", { role: "gridcell" }, calls.placeOf(line.call)), ...this.numberCells(line));
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.onclick = (event) => (event.target === twist || event.detail === 2 ? this.toggle(line) : this.choose(line));
    return row;
  }

  draw() {
    const first = Math.floor(this.element.scrollTop / ROW_HEIGHT);
    const inSight = this.lines.slice(first, first + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 1);
    const hiddenIndents = Math.max(0, ...inSight.map((line) => line.depth - MAX_INDENTS));
    this.body.replaceChildren(...inSight.map((line, i) => this.rowElement(line, first + i, hiddenIndents)));
    if (!this.lines.length) this.body.append(make("p.empty", {}, `No call has any ${app.metric.about.name}.`));
    if (inSight.includes(this.chosen)) this.element.setAttribute("aria-activedescendant", `row-${this.index()}`);
    else this.element.removeAttribute("aria-activedescendant");
  }
}

