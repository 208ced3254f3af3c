// The kernel table: what a launch usually takes, what the first took, and how each was launched.

/** Without the trailing dimensions of 1. @type {(extent: number[]) => string} */
const extentText = (extent) => extent.slice(0, 1 + Math.max(0, extent.findLastIndex((size) => size !== 1)))
  .map((size) => (size === 2 ** 32 - 1 ? `${size}+` : size)).join("×");

/** @type {(shape: any) => string} */
function shapeText({ global, local, grid, block }) {
  if (global) return `global ${extentText(global)}, local ${local ? extentText(local) : "left to the driver"}`;
  return grid ? `grid ${extentText(grid)}, block ${extentText(block ?? [0])}` : "further sizes";
}

/** @type {(shapes: {count: number, listed: any[]}) => string} */
function shapesText({ count, listed }) {
  const texts = listed.map((shape) => (count > 1 ? `${formatCount(shape.launches)} with ` : "") + shapeText(shape));
  return [...texts, count > listed.length && `${formatCount(count - listed.length)} more`].filter(Boolean).join(" · ");
}

/** @returns {View} */
function kernelView() {
  const view = new ListView("Kernels", "kernel_ns");
  const whole = metricNamed("kernel_ns")?.about.total;
  view.badge = data.kernels.filter(({ slow_first }) => slow_first).length;
  const rows = data.kernels.map(({ name, ns, launches, median_ns, p99_ns, max_ns, first_ns, slow_first, shapes, place }) => {
    const first = numberCell(first_ns, "ns");
    first.classList.toggle("apart", slow_first);
    first.append(slow_first ? make("small", {}, "set apart") : "");
    const names = make("td", {}, make("div.clip", { title: label(name) }, label(name)), make("div.faint", {}, shapesText(shapes)));
    return { place, cells: [names, numberCell(ns, "ns"), shareCell(ns, whole), numberCell(launches, "count"),
                            ...[median_ns, p99_ns, max_ns].map((time) => numberCell(time, "ns")), first] };
  });
  view.addTable("Kernels", view.badge ? "a first launch that is set apart is in no other column" : "",
                ["Kernel and work sizes", "Time", "Share", "Launches", "Median", "99th pct.", "Longest", "First launch"], rows);
  view.element.append(rows.length ? "" : make("p.empty", {}, "The run launched no kernel."));
  return view;
}

