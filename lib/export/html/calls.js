// The run's data as data.c writes it, and a tree of calls over its columns.

/**
 * @typedef {{name: string, description: string, unit: string, combine: string, total: number}} About
 * @typedef {{about: About, samples: number[]}} Metric pairs of a step to the next leaf, and its value
 * @typedef {Object} Columns a number for each node, parents first; node 0 is the root
 * @property {number[]} up how far before it its parent is
 * @property {number[]} frame an index into the frames
 * @property {number[]} steps for each leaf: how far its node lies past that of the leaf before
 *
 * @typedef {Object} Data
 * @property {any} run
 * @property {Metric[]} metrics
 * @property {Columns} tree
 * @property {Columns} [unfolded] with all frames, if that is another tree
 * @property {Columns} [answered] the tree whose nodes `memory`, `advice`, `idle` and `kernels` name, if that is another
 * @property {number[][]} frames name, kind, module, and the file and line of the call; texts are indexes
 * @property {string[]} texts
 * @property {Object<number, Object<number, string>>} source by file and line
 * @property {any} memory as in doc/memory.md
 * @property {any} advice as in doc/advice.md
 * @property {any} idle as in doc/idle.md
 * @property {any[]} kernels as kernels.c writes them
 * @property {any} devices
 * @property {Object<string, string>} creations where threads were created, by the function at which they start
 * @property {number} maxListed the length from which their lists may have been cut
 */

/** @type {Data} */
const data = JSON.parse(byId("data").textContent);

/** As enum node_kind in lib/analysis/tree/tree.h. */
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
  constructor({ up, frame, steps }) {
    this.count = up.length;
    const column = () => new Uint32Array(this.count);
    [this.parent, this.name, this.kind, this.module, this.file, this.line] = Array.from({ length: 6 }, column);
    for (let node = 1; node < this.count; node++) {
      const fields = data.frames[frame[node]];
      this.parent[node] = node - up[node];
      this.name[node] = fields[0];
      this.kind[node] = fields[1];
      this.module[node] = fields[2];
      this.file[node] = fields[3];
      this.line[node] = fields[4];
    }
    /** For each leaf, the node at which it ends. */
    this.ends = new Uint32Array(steps.length);
    for (let leaf = 1; leaf < steps.length; leaf++) this.ends[leaf] = this.ends[leaf - 1] + steps[leaf];
    this.firstChild = column();
    this.nextSibling = column();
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

  /**
   * What stands here for a node of another tree: found by way of a leaf that lies below it in both.
   * @type {(other: Calls, node: number) => number}
   */
  counterpart(other, node) {
    if (other === this) return node;
    let end = node;
    while (other.firstChild[end]) end = other.firstChild[end];
    const path = this.path(this.ends[other.ends.indexOf(end)] ?? 0);
    let matched = 0;
    for (const step of other.path(node)) {
      const index = path.findIndex((candidate, i) => i >= matched && this.name[candidate] === other.name[step]);
      if (index >= 0) matched = index + 1;
    }
    return path[matched - 1] ?? 0;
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

