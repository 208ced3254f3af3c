// The flame graph, with callers on top. It is laid out when zoomed, and only what is in sight is painted.

const FRAME_HEIGHT = 26;
const FLAME_MARGIN = 12;
const LEGEND = { host: "function", api: "GPU call", kernel: "kernel", copy: "copy or fill", memory: "allocation", wait: "wait" };

/** @typedef {{node: number, x: number, width: number, crowd?: number}} Box a frame, or `crowd` narrow ones below it */

/** @implements {View} */
class FlameView {
  constructor() {
    this.title = "Flame graph";
    this.hint = [...Object.entries(LEGEND).map(([colour, text]) => make("span", {}, swatch(colour), text)),
                 "│ arrows move · click or Enter zooms · Esc zooms out"];
    this.canvas = /** @type {HTMLCanvasElement} */ (make("canvas", { "aria-hidden": true }));
    this.extent = make("div", {}, this.canvas);
    this.spoken = make("div.spoken", { "aria-live": "polite" });
    this.element = make("div.flame", { role: "application", tabindex: 0, "aria-label": this.title,
                                       "aria-describedby": "hint" }, this.extent, this.spoken);
    this.element.addEventListener("scroll", () => this.draw());
    this.canvas.onmousemove = (event) => this.showTip(event);
    this.canvas.onmouseleave = () => (byId("tip").hidden = true);
    this.canvas.onclick = (event) => this.boxAt(event) && this.zoomTo(this.boxAt(event).node);
    const sibling = (step) => {
      const siblings = app.calls.children(app.calls.parent[app.node], this.weights);
      return app.node && siblings[siblings.indexOf(app.node) + step];
    };
    onKeys(this.element, {
      ArrowUp: () => this.reveal(app.calls.parent[app.node]),
      ArrowDown: () => this.reveal(app.calls.children(app.node, this.weights)[0] ?? app.node),
      ArrowLeft: () => this.reveal(sibling(-1) ?? app.node),
      ArrowRight: () => this.reveal(sibling(1) ?? app.node),
      Enter: () => this.zoomTo(app.node),
      Escape: () => this.zoomTo(0, app.node),
      Home: () => this.zoomTo(0),
    });
  }

  /** A width cannot be negative, so only positive values count. The root is as wide as its children. */
  build() {
    const { calls, metric } = app;
    this.weights = calls.values(metric).own.map((value) => (metric.about.combine === "sum" && value > 0 ? value : 0));
    this.weights[0] = 0;
    for (let node = calls.count - 1; node > 0; node--) this.weights[calls.parent[node]] += this.weights[node];
    this.zoom = 0;
    this.layOut();
  }

  layOut() {
    this.width = this.element.clientWidth;
    const width = this.width - 2 * FLAME_MARGIN;
    const scale = width / this.weights[this.zoom];
    /** @type {Box[][]} */
    this.levels = [0, ...app.calls.path(this.zoom)].map((node) => [{ node, x: FLAME_MARGIN, width }]);
    for (let level; (level = this.levels.at(-1).flatMap((box) => this.boxesBelow(box, scale))).length; ) {
      this.levels.push(level);
    }
    this.extent.style.height = `${this.levels.length * FRAME_HEIGHT + 2 * FLAME_MARGIN}px`;
  }

  /** @type {(box: Box, scale: number) => Box[]} */
  boxesBelow({ node, x, crowd }, scale) {
    const boxes = [];
    const narrow = { node, x, width: 0, crowd: 0 };
    for (const child of crowd ? [] : app.calls.children(node, this.weights)) {
      const width = this.weights[child] * scale;
      if (width >= 2) {
        boxes.push({ node: child, x: narrow.x, width });
        narrow.x += width;
      } else {
        narrow.width += width;
        narrow.crowd++;
      }
    }
    return narrow.crowd ? [...boxes, narrow] : boxes;
  }

  /** @type {(node: number, selected?: number) => void} */
  zoomTo(node, selected = node) {
    this.zoom = node;
    this.layOut();
    byId("tip").hidden = true;
    this.scrollToNode(selected);
  }

  /** @param {number} node */
  scrollToNode(node) {
    const top = app.calls.path(node).length * FRAME_HEIGHT;
    scrollToShow(this.element, top, top + FRAME_HEIGHT + 2 * FLAME_MARGIN);
    this.spoken.textContent = this.describe(node).join(", ");
    app.select(node);
  }

  /** Zooms out, and then in, as far as is needed to give `node` a box. @param {number} node */
  reveal(node) {
    while (node && !this.weights[node]) node = app.calls.parent[node];
    const path = [0, ...app.calls.path(node)];
    if (this.levels[path.length - 1]?.some((box) => box.node === node && !box.crowd)) return this.scrollToNode(node);
    const leastWidth = 8;
    this.zoomTo(path.find((above) => this.weights[node] * this.width >= leastWidth * this.weights[above]), node);
  }

  hotPath() {
    const end = app.calls.hottestEnd(app.node, this.weights);
    this.reveal(end === app.node ? app.calls.hottestEnd(0, this.weights) : end);
  }

  /** Its name, value, share and place. @type {(node: number) => string[]} */
  describe(node) {
    const { calls, metric } = app;
    const value = calls.values(metric).total[node] || 0;
    return [label(calls.nameOf(node)), formatValue(value, metric.about.unit), formatShare(value, metric.about),
            calls.placeOf(node)].filter(Boolean);
  }

  /** @type {(event: MouseEvent) => Box|undefined} */
  boxAt({ offsetX, offsetY }) {
    const level = Math.floor((offsetY + this.element.scrollTop - FLAME_MARGIN) / FRAME_HEIGHT);
    return this.levels[level]?.find((box) => offsetX >= box.x && offsetX < box.x + box.width);
  }

  /** @param {MouseEvent} event */
  showTip(event) {
    const box = this.boxAt(event);
    const tip = byId("tip");
    tip.hidden = !box;
    if (!box) return;
    const [name, ...facts] = box.crowd ? [counted(box.crowd, "narrow call", "narrow calls")] : this.describe(box.node);
    tip.replaceChildren(make("b", {}, name), make("div.faint", {}, facts.join(" · ")));
    tip.style.left = "0";
    tip.style.left = `${Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  }

  /** @type {(pen: CanvasRenderingContext2D, box: Box, y: number, colour: (name: string) => string) => void} */
  paint(pen, { node, x, width, crowd }, y, colour) {
    const marked = !crowd && app.found.marks[node];
    pen.save();
    pen.beginPath();
    pen.roundRect(x, y, Math.max(width - 1, 0.5), FRAME_HEIGHT - 2, 3);
    pen.clip();
    pen.globalAlpha = app.found.nodes.length && !marked ? 0.45 : 1;
    pen.fillStyle = colour(marked ? "match" : crowd ? "other" : app.calls.colourOf(node));
    pen.fill();
    pen.fillStyle = pen.strokeStyle = colour("ink");
    pen.lineWidth = 4;
    if (node === app.node && !crowd) pen.stroke();
    if (width > 30) this.write(pen, crowd ? [`${formatCount(crowd)} more`] : this.describe(node), x + 7, y + 16, width - 14);
    pen.restore();
  }

  /** @type {(pen: CanvasRenderingContext2D, words: string[], x: number, y: number, room: number) => void} */
  write(pen, [name, ...facts], x, y, room) {
    const widthOf = (text) => pen.measureText(text).width;
    const used = widthOf(name) + 12;
    if (widthOf(name) > room) name = `${name.slice(0, Math.max(1, (name.length * room) / widthOf(name) - 2))}…`;
    pen.fillText(name, x, y);
    while (facts.length && used + widthOf(facts.join(" · ")) > room) facts.pop();
    pen.globalAlpha *= 0.75;
    pen.fillText(facts.join(" · "), x + used, y);
  }

  draw() {
    if (this.width !== this.element.clientWidth) this.layOut();
    const { scrollTop, clientHeight } = this.element;
    const height = Math.min(clientHeight, this.extent.offsetHeight);
    Object.assign(this.canvas, { width: this.width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(this.canvas.style, { width: `${this.width}px`, height: `${height}px` });
    const style = getComputedStyle(this.element);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${style.fontFamily}`;
    if (!this.weights[0]) return this.explainBlank(pen, colour("faint"));
    this.levels.forEach((level, depth) => {
      const y = FLAME_MARGIN + depth * FRAME_HEIGHT - scrollTop;
      if (y > -FRAME_HEIGHT && y < height) level.forEach((box) => this.paint(pen, box, y, colour));
    });
  }

  /** @type {(pen: CanvasRenderingContext2D, colour: string) => void} */
  explainBlank(pen, colour) {
    const { name, combine } = app.metric.about;
    this.spoken.textContent = combine === "sum" ? `No call has any ${name} above 0.`
      : `${name} does not add up, so it has no flame graph. The tables show it.`;
    pen.fillStyle = colour;
    pen.fillText(this.spoken.textContent, 20, 32);
  }
}

