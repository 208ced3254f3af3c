// The run's data as data.c writes it, and a tree of calls over its columns.

/**
 * @typedef {{name: string, description: string, unit: string, combine: string, total: number}} About
 * @typedef {{about: About, samples: number[]}} Metric pairs of a step to the next leaf, and its value
 * @typedef {Object} Columns a number for each node, parents first; node 0 is the root
 * @property {number[]} parent
 * @property {number[]} kind
 * @property {number[]} name an index into the texts, as are `module` and `file`
 * @property {number[]} module
 * @property {number[]} file with `line`, where the node is called
 * @property {number[]} line
 * @property {number[]} ends for each leaf, the node at which it ends
 */

/**
 * @type {{run: any, metrics: Metric[], tree: Columns, unfolded?: Columns, texts: string[],
 *         source: Object<number, Object<number, string>>, memory: any, advice: any}}
 */
const data = JSON.parse(byId("data").textContent);

/** As enum node_kind in lib/analysis/tree.h. */
const Kind = { ROOT: 0, MARKER: 1, RANGE: 2, FUNCTION: 3, ADDRESS: 4, STUB: 5, API: 6, OPERATION: 7, KERNEL: 8 };
const KIND_COLOURS = ["other", "other", "range", "host", "host", "api", "api", "other", "kernel"];
const OPERATION_COLOURS = Object.entries({
  kernel: /kernel|graph/, copy: /copy|map|migrat|prefetch|memset/, memory: /alloc|free|delete/, wait: /sync/,
});

/** NaN is no value. @type {Object<string, (a: number, b: number) => number>} */
const COMBINE = {
  sum: (a, b) => (a || 0) + (b || 0),
  min: (a, b) => (Number.isNaN(a) || b < a ? b : a),
  max: (a, b) => (Number.isNaN(a) || b > a ? b : a),
};

/** @type {(name: string) => Metric|undefined} */
const metricNamed = (name) => data.metrics.find((metric) => metric.about.name === name);

class Calls {
  /** @param {Columns} columns */
  constructor(columns) {
    ({ parent: this.parent, kind: this.kind, name: this.name, module: this.module,
       file: this.file, line: this.line, ends: this.ends } = columns);
    this.count = this.parent.length;
    this.firstChild = new Uint32Array(this.count);
    this.nextSibling = new Uint32Array(this.count);
    for (let node = this.count - 1; node > 0; node--) {
      this.nextSibling[node] = this.firstChild[this.parent[node]];
      this.firstChild[this.parent[node]] = node;
    }
    /** @type {Map<Metric, {own: Float64Array, total: Float64Array, self: Float64Array}>} */
    this.known = new Map();
  }

  /** What ends at each node, what lies below it, and what the GPU calls that it makes itself cause. */
  values(/** @type {Metric} */ metric) {
    if (this.known.has(metric)) return this.known.get(metric);
    const combine = COMBINE[metric.about.combine];
    const own = new Float64Array(this.count).fill(NaN);
    for (let i = 0, leaf = 0; i < metric.samples.length; i += 2) {
      const node = this.ends[(leaf += metric.samples[i])];
      own[node] = combine(own[node], metric.samples[i + 1]);
    }
    const total = own.slice();
    const self = own.slice();
    for (let node = this.count - 1; node > 0; node--) {
      const parent = this.parent[node];
      total[parent] = combine(total[parent], total[node]);
      if (this.kind[node] < Kind.STUB) continue;
      self[parent] = combine(self[parent], self[node]);
      self[node] = NaN;
    }
    this.known.set(metric, { own, total, self });
    return this.known.get(metric);
  }

  /** Those that have a value, hottest first. @type {(node: number, values: Float64Array) => number[]} */
  children(node, values) {
    const children = [];
    for (let child = this.firstChild[node]; child; child = this.nextSibling[child]) {
      if (values[child]) children.push(child);
    }
    return children.sort((a, b) => values[b] - values[a]);
  }

  /** The end of the chain of hottest children. @type {(node: number, values: Float64Array) => number} */
  hottestEnd(node, values) {
    for (let child; (child = this.children(node, values)[0]); ) node = child;
    return node;
  }

  /** From the top down to `node`, without the root. @type {(node: number) => number[]} */
  path(node) {
    const path = [];
    for (; node; node = this.parent[node]) path.push(node);
    return path.reverse();
  }

  /** @type {(node: number) => string} */
  nameOf(node) {
    return node ? data.texts[this.name[node]] : "whole run";
  }

  /** Where `node` is called, or "". @type {(node: number) => string} */
  placeOf(node) {
    return this.file[node] ? `${label(baseName(data.texts[this.file[node]]))}:${this.line[node]}` : "";
  }

  /** The name of a class and a variable in page.css. @type {(node: number) => string} */
  colourOf(node) {
    const operation = this.kind[node] === Kind.OPERATION &&
      OPERATION_COLOURS.find(([, pattern]) => pattern.test(this.nameOf(node)));
    return operation ? operation[0] : KIND_COLOURS[this.kind[node]];
  }

  /**
   * The nodes with a value whose name or file holds `words` in any case, hottest first; and the value
   * of them all, with each path counted once.
   * @type {(words: string, metric: Metric) => {nodes: number[], marks: Uint8Array, value: number}}
   */
  search(words, metric) {
    const wanted = words.toLowerCase();
    const found = { nodes: [], marks: new Uint8Array(this.count), value: NaN };
    if (!wanted) return found;
    const { total } = this.values(metric);
    const inName = data.texts.map((text) => text.toLowerCase().includes(wanted));
    const inFile = data.texts.map((text) => baseName(text).toLowerCase().includes(wanted));
    const covered = new Uint8Array(this.count);
    for (let node = 1; node < this.count; node++) {
      covered[node] = covered[this.parent[node]];
      if (!total[node] || !(inName[this.name[node]] || inFile[this.file[node]])) continue;
      if (!covered[node]) found.value = COMBINE[metric.about.combine](found.value, total[node]);
      covered[node] = found.marks[node] = 1;
      found.nodes.push(node);
    }
    found.nodes.sort((a, b) => total[b] - total[a]);
    return found;
  }
}

