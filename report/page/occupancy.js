// Occupancy over a launch's time, and against what a block needs.

const PLOT_LEFT = 58;
const PLOT_HEIGHT = 170;

// Draws the axis and grid from 0 to 100%, and returns their scale.
function occupancyAxis(svg, left, right, top, title) {
  const y = d3.scaleLinear([0, 100], [top + PLOT_HEIGHT, top]);
  const ticks = [0, 25, 50, 75, 100];
  for (const at of ticks.map(y)) add(svg, "line", { x1: left, x2: right, y1: at, y2: at, stroke: GRID });
  drawAxis(group(svg, left, 0), d3.axisLeft(y).tickValues(ticks));
  if (title) sideTitle(svg, title, y(50));
  return y;
}

function sideTitle(svg, title, y) {
  write(svg, title, -y, 12, { transform: "rotate(-90)", "text-anchor": "middle" });
}

function curve(parent, points, x, y, attributes, shape = d3.curveLinear) {
  const line = d3.line().x(([at]) => +x(at).toFixed(1)).y(([, at]) => +y(at).toFixed(1));
  add(parent, "path", { d: line.curve(shape)(points), fill: "none", "stroke-width": 1.8, ...attributes });
}

function lineEntry(label, attributes) {
  return { label, mark: (at) => add(at, "line", { x1: -9, x2: 9, "stroke-width": 2, ...attributes }) };
}

// Each of `shown` is {label, launch}; the last is the one in question.
function occupancyOverTime(shown) {
  const DASHED = { stroke: INK, "stroke-dasharray": "4 3", "stroke-width": 1 };
  const style = (index) => ({ stroke: index === shown.length - 1 ? BLUE : GREY });
  const svg = blankFigure();
  const entries = shown.map(({ label }, index) => lineEntry(label, style(index)));
  const top = legend(svg, [...entries, lineEntry("theoretical", DASHED)], PLOT_LEFT, 2) + 10;
  const end = d3.max(shown, ({ launch }) => d3.max(launch.occupancy, ([cycle]) => cycle)) || 1;
  const x = d3.scaleLinear([0, end], [PLOT_LEFT, WIDTH - 24]);
  const y = occupancyAxis(svg, ...x.range(), top, "occupancy (%)");
  shown.forEach(({ launch }, index) => curve(svg, [[0, 0], ...launch.occupancy], x, y, style(index)));
  const limit = shown[shown.length - 1].launch.theoretical_occupancy_pct;
  curve(svg, [[0, limit], [end, limit]], x, y, DASHED);
  bottomAxis(svg, x, y(0), "cycle", wholeTicks(x, 8), grouped);
  return sized(svg, y(0) + AXIS_HEIGHT);
}

const RESOURCES = [
  { key: "threads", title: "threads per block", unit: 1 },
  { key: "registers", title: "registers per thread", unit: 1 },
  { key: "shared", title: "shared memory per block (KiB)", unit: 1024 },
];

function occupancyCurves(launch) {
  const svg = blankFigure();
  const dot = (at) => add(at, "circle", { r: 4.5, fill: ORANGE, stroke: "#ffffff" });
  const own = `this launch: ${percent(launch.theoretical_occupancy_pct)}, limited by ${launch.limited_by}`;
  const top = legend(svg, [{ label: own, mark: dot }], PLOT_LEFT, 2) + 10;
  const step = (WIDTH - PLOT_LEFT + 36) / RESOURCES.length;
  RESOURCES.forEach(({ key, title, unit }, index) => {
    const { own: value, points } = launch.curves[key];
    const left = PLOT_LEFT + index * step;
    const most = Math.max(d3.max(points, ([at]) => at) / unit, 1);
    const x = d3.scaleLinear([0, most], [left, left + step - 56]);
    const y = occupancyAxis(svg, ...x.range(), top, index ? null : "theoretical occupancy (%)");
    curve(svg, points, (at) => x(at / unit), y, { stroke: BLUE }, d3.curveStepBefore);
    const tick = 2 ** Math.max(0, Math.ceil(Math.log2(most / 6)));
    bottomAxis(svg, x, y(0), title, d3.range(0, most + 0.5, tick), grouped);
    explain(dot(group(svg, x(value / unit), y(launch.theoretical_occupancy_pct))), `${title}: ${value / unit}`);
  });
  return sized(svg, top + PLOT_HEIGHT + AXIS_HEIGHT);
}
