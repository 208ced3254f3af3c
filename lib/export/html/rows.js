// The three ways to arrange calls as rows. A row's children are made only when it is opened.

/**
 * @typedef {Object} Row
 * @property {number} node the node that it names; of several, the hottest
 * @property {number} call the node whose place it shows, or 0
 * @property {number[]} members the nodes whose values it combines
 * @property {boolean} opens
 * @property {() => Row[]} children hottest first
 * @property {number} [end] where the hottest of its paths ends, if that is to be selected rather than `node`
 * @property {string} [key] tells it from its siblings
 * @property {number[]} [everyCall] where `self` is to come from more nodes than the members
 *
 * @typedef {Object} Arrangement
 * @property {string} placeHeading
 * @property {"total"|"own"} source which of the members' values are combined
 * @property {Row[]} top
 * @property {(node: number) => ((row: Row) => boolean)[]} route a test for each row on the way to a node
 */

/** @type {(nodes: number[], values: Float64Array, metric: Metric) => number} */
function combined(nodes, values, metric) {
  const combine = COMBINE[metric.about.combine];
  return nodes.reduce((result, node) => combine(result, values[node]), NaN);
}

/** @type {<T>(items: T[], keyOf: (item: T) => any) => T[][]} */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

/** Leaves out the rows that have no value. @type {(rows: Row[], values: Float64Array, metric: Metric) => Row[]} */
function hottestFirst(rows, values, metric) {
  return rows.map((row) => ({ row, value: combined(row.members, values, metric) }))
    .filter(({ value }) => value).sort((a, b) => b.value - a.value).map(({ row }) => row);
}

/** @type {(calls: Calls, metric: Metric) => Arrangement} */
function topDown(calls, metric) {
  const { total } = calls.values(metric);
  const below = (parent) => calls.children(parent, total).map((node) => (
    { node, call: node, members: [node], opens: calls.firstChild[node] > 0, children: () => below(node) }));
  const route = (node) => calls.path(node).map((step) => (row) => row.node === step);
  return { placeHeading: "Called at", source: "total", top: below(0), route };
}

/** As tree_of_callers in lib/analysis/tree/tree.c. @type {(calls: Calls, metric: Metric) => Arrangement} */
function bottomUp(calls, metric) {
  const { own, total } = calls.values(metric);
  // A climb has come from `end` up to `node`, by way of the callee `call`.
  const start = (end) => ({ end, node: end, call: 0 });
  const climb = ({ end, node }) => {
    const call = calls.kind[node] === Kind.KERNEL ? calls.parent[node] : node;
    return { end, node: calls.parent[call], call };
  };
  const keyOf = ({ node, call }) =>
    `${calls.name[node]} ${calls.module[node]} ${calls.kind[node]} ${calls.file[call]} ${calls.line[call]}`;
  const rowsOf = (climbs) => hottestFirst(grouped(climbs, keyOf).map((group) => {
    const { end, node, call } = group.reduce((a, b) => ((own[b.end] || 0) > (own[a.end] || 0) ? b : a));
    const callers = () => group.map(climb).filter((next) => next.node);
    return { node, call, end, members: group.map((one) => one.end), key: keyOf(group[0]),
             opens: group.some((one) => climb(one).node), children: () => rowsOf(callers()) };
  }), own, metric);
  const route = (node) => {
    const keys = [];
    for (let at = start(calls.hottestEnd(node, total)); at.node >= node; at = climb(at)) keys.push(keyOf(at));
    return keys.map((key) => (row) => row.key === key);
  };
  // An end that lacks this metric still counts in the row's other columns.
  const ends = [...new Set(calls.ends)].filter((end) => end);
  return { placeHeading: "Calls it at", source: "own", top: rowsOf(ends.map(start)), route };
}

/** Marks each node that has no caller with the same key. @type {(calls: Calls, keyOf: Function) => Uint8Array} */
function findOutermost(calls, keyOf) {
  const outermost = new Uint8Array(calls.count);
  const open = new Uint32Array(2 * data.texts.length);
  for (let node = calls.firstChild[0]; node; ) {
    outermost[node] = Number(open[keyOf(node)]++ === 0);
    let next = calls.firstChild[node];
    for (; !next && node; node = calls.parent[node]) {
      open[keyOf(node)]--;
      next = calls.nextSibling[node];
    }
    node = next;
  }
  return outermost;
}

/**
 * Functions and kernels by name, each counted once under recursion, and under each the places that call it.
 * @type {(calls: Calls, metric: Metric) => Arrangement}
 */
function flat(calls, metric) {
  const { total } = calls.values(metric);
  const keyOf = (node) => 2 * calls.name[node] + Number(calls.kind[node] === Kind.KERNEL);
  const callOf = (node) => (calls.kind[node] === Kind.KERNEL ? calls.parent[calls.parent[node]] : node);
  const siteOf = (node) => `${calls.file[callOf(node)]} ${calls.line[callOf(node)]}`;
  const outermost = findOutermost(calls, keyOf);
  const rowOf = (everyCall, members, isSite) => {
    const node = members.reduce((a, b) => ((total[b] || 0) > (total[a] || 0) ? b : a));
    const children = () => hottestFirst(grouped(members, siteOf).map((site) => rowOf(undefined, site, true)), total, metric);
    const opens = !isSite && members.some((member) => siteOf(member) !== siteOf(node));
    return { node, call: opens ? 0 : callOf(node), members, everyCall, opens, children };
  };
  const nodes = [...calls.parent.keys()].filter((node) => node && calls.kind[node] !== Kind.OPERATION);
  const rows = grouped(nodes, keyOf).map((group) => rowOf(group, group.filter((node) => outermost[node]), false));
  const route = (node) => [(row) => keyOf(row.node) === keyOf(node)];
  return { placeHeading: "Called at", source: "total", top: hottestFirst(rows, total, metric), route };
}

