"use strict";

// Text from the user's file reaches the page only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const scan = JSON.parse(byId("scan").textContent);
const drawings = JSON.parse(byId("drawings").textContent);
const { axis, charts } = drawings;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Numbers and times

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86400;
const tidy = (value) => String(Number(value.toPrecision(12)));
const isoTime = (seconds) => new Date(Math.round(seconds * 1000)).toISOString().replace("T", " ");

function duration(seconds) {
  const units = [[DAY, "d"], [HOUR, "h"], [MINUTE, "min"], [1, "s"], [1e-3, "ms"], [1e-6, "µs"]];
  const [size, name] = units.find(([size]) => seconds >= size) ?? units.at(-1);
  return `${Number((seconds / size).toPrecision(3))} ${name}`;
}

function when(item) {
  if (item.time === undefined) return `row ${item.start}`;
  return item.time.replace(/PT(.*)S/, "$1 s").replace("T", " ");
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  const count = Math.min(Math.floor(high / step) - first + 1, 50);
  return Array.from({ length: count }, (_, i) => (first + i) * step);
}

function dateTicks(low, high, least) {
  if (least > 14 * DAY) {
    const months = least / (31 * DAY);
    const step = [1, 2, 3, 6, 12].find((n) => n >= months) ?? 12 * roundStep(months / 12);
    const monthOf = (date) => date.getUTCFullYear() * 12 + date.getUTCMonth();
    return multiples(step, monthOf(new Date(low * 1000)) + 1, monthOf(new Date(high * 1000)))
      .map((month) => Date.UTC(0, month - 1900 * 12) / 1000)
      .map((time) => [time, isoTime(time).slice(0, 7)]);
  }
  const steps = [[1, [1, 5, 15, 30]], [MINUTE, [1, 5, 15, 30]], [HOUR, [1, 3, 6, 12]], [DAY, [1, 2, 7, 14]]]
    .flatMap(([unit, factors]) => factors.map((factor) => factor * unit));
  const step = least < 0.5 ? roundStep(Math.max(least, 1e-3)) : steps.find((size) => size >= least);
  const end = step < 1 ? 23 : step < MINUTE ? 19 : 16;
  return multiples(step, low, high)
    .map((time) => [time, time % DAY === 0 ? isoTime(time).slice(0, 10) : isoTime(time).slice(11, end)]);
}

// Pairs of a position, counted from the origin of the axis, and a label.
function ticks([from, to], count) {
  const [low, high, least] = [from + axis.origin, to + axis.origin, (to - from) / count];
  const found = axis.unit === "date"
    ? dateTicks(low, high, least)
    : multiples(roundStep(axis.unit === "row" ? Math.max(least, 1) : least), low, high)
      .map((x) => [x, tidy(x) + (axis.unit === "second" ? " s" : "")]);
  return found.map(([x, label]) => [x - axis.origin, label]);
}

function position(x) {
  if (axis.unit === "row") return `row ${x}`;
  if (axis.unit === "second") return `${tidy(x + axis.origin)} s`;
  return isoTime(x + axis.origin).replace(/(\.000)?Z/, "");
}

function rangeOf(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value !== null) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  if (low > high) return [0, 1];
  const rim = (high - low) * 0.06 || 1;
  return [low - rim, high + rim];
}

const scale = ([a, b], [c, d]) => (value) => c + ((value - a) / (b - a)) * (d - c);

// The series. A point is [x, value], or [x, lowest, highest] where it stands for several rows.

for (const chart of charts) {
  const points = chart.points.sort((a, b) => a[0] - b[0]);
  const steps = points.slice(1).map((point, i) => point[0] - points[i][0]).sort((a, b) => a - b);
  chart.longestStep = 4 * (steps[Math.floor(steps.length * 0.97)] || Infinity);
  chart.node = svg("svg", { role: "img", "aria-label": scan.channels[chart.channel] });
  byId("charts").append(chart.node);
}
const whole = [
  Math.min(...charts.map((chart) => chart.points[0][0])),
  Math.max(...charts.map((chart) => chart.points.at(-1)[0])),
];
const LEFT = 64;
const TOP = 22;
let view = whole;
let chosenMotif = null;

function firstFrom(points, x) {
  let [low, high] = [0, points.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (points[middle][0] < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Points that fall in one column of pixels are drawn as one stroke from their lowest to their highest.
function seriesPath(chart, points, x, y) {
  const columns = [];
  points.forEach(([at, low, high = low], i) => {
    if (low === null) return;
    const follows = i > 0 && points[i - 1][1] !== null && at - points[i - 1][0] <= chart.longestStep;
    const last = columns.at(-1);
    if (follows && x(at) - last.x < 0.5) {
      [last.low, last.high] = [Math.min(last.low, low), Math.max(last.high, high)];
    } else {
      columns.push({ x: x(at), low, high, follows });
    }
  });
  return columns
    .map((c) => `${c.follows ? "L" : "M"}${c.x.toFixed(1)} ${y(c.low).toFixed(1)}V${y(c.high).toFixed(1)}`)
    .join("");
}

const styleOf = ({ significant }) => (significant ? "significant" : "typical");

function marks(chart, x, bottom) {
  const band = ([from, to], kind) => svg("rect", {
    class: `band ${kind}`, x: x(from), width: Math.max(x(to) - x(from), 3), y: TOP, height: bottom - TOP,
  });
  const isHere = (item) => item?.channel === chart.channel;
  const nodes = isHere(chosenMotif) ? chosenMotif.spans.map((span) => band(span, "motif")) : [];
  drawings.anomalies.forEach((anomaly, i) => {
    if (!scan.anomalies[i].contributors.some((each) => each.channel === scan.channels[chart.channel])) return;
    const kind = styleOf(scan.anomalies[i]);
    const place = { x: x((anomaly.span[0] + anomaly.span[1]) / 2), y: TOP + 11, "text-anchor": "middle" };
    nodes.push(band(anomaly.span, kind), svg("text", { class: `rank ${kind}`, ...place }, i + 1));
  });
  for (const change of drawings.regime_changes.filter(isHere)) {
    nodes.push(svg("path", { class: "regime", d: `M${x(change.x)} ${TOP}V${bottom}` }));
  }
  return nodes;
}

function drawChart(chart) {
  const width = chart.node.clientWidth;
  const bottom = charts.length === 1 ? 230 : charts.length <= 4 ? 140 : 90;
  const hasLabels = chart === charts.at(-1);
  const first = Math.max(firstFrom(chart.points, view[0]) - 1, 0);
  const points = chart.points.slice(first, firstFrom(chart.points, view[1]) + 1);
  const [low, high] = rangeOf(points.flatMap((point) => point.slice(1)));
  const x = scale(view, [LEFT, width]);
  const y = scale([low, high + (high - low) * 0.06], [bottom, TOP]);

  const nodes = [svg("text", { class: "name", x: LEFT, y: TOP - 6 }, scan.channels[chart.channel])];
  const step = roundStep(((high - low) * 32) / (bottom - TOP) / 2);
  for (const value of multiples(step, low + chart.base, high + chart.base)) {
    const level = y(value - chart.base);
    nodes.push(
      svg("path", { class: "grid", d: `M${LEFT} ${level}H${width}` }),
      svg("text", { x: LEFT - 8, y: level + 4, "text-anchor": "end" }, tidy(value)),
    );
  }
  for (const [at, label] of ticks(view, width / 110)) {
    nodes.push(svg("path", { class: "grid", d: `M${x(at)} ${TOP}V${bottom}` }));
    if (hasLabels && x(at) < width - 30) {
      nodes.push(svg("text", { x: x(at), y: bottom + 16, "text-anchor": "middle" }, label));
    }
  }
  const clip = { x: LEFT, width: width - LEFT, height: bottom, viewBox: `${LEFT} 0 ${width - LEFT} ${bottom}` };
  const line = svg("path", { class: "series", d: seriesPath(chart, points, x, y) });
  nodes.push(svg("svg", clip, line, ...marks(chart, x, bottom)));
  chart.node.setAttribute("height", bottom + (hasLabels ? 22 : 5));
  chart.node.replaceChildren(...nodes);
}

function show(from, to) {
  const length = Math.min(Math.max(to - from, (whole[1] - whole[0]) * 1e-7), whole[1] - whole[0]);
  const start = Math.min(Math.max(from, whole[0]), whole[1] - length);
  view = [start, start + length];
  charts.forEach(drawChart);
}

function zoom(factor, centre = (view[0] + view[1]) / 2) {
  show(centre - (centre - view[0]) * factor, centre + (view[1] - centre) * factor);
}

function pan(share) {
  const shift = (view[1] - view[0]) * share;
  show(view[0] + shift, view[1] + shift);
}

function listenTo(chart) {
  const { node, points } = chart;
  const pixel = (event) => event.clientX - node.getBoundingClientRect().left;
  const at = (x) => scale([LEFT, node.clientWidth], view)(x);
  const selection = svg("rect", { class: "band", y: TOP, height: "100%" });
  let anchor = null;

  node.onpointerdown = (event) => {
    anchor = pixel(event);
    addEventListener("pointerup", (last) => {
      const [from, to] = [anchor, pixel(last)].sort((a, b) => a - b);
      anchor = null;
      selection.remove();
      if (to - from > 4) show(at(from), at(to));
    }, { once: true });
  };
  node.onpointermove = (event) => {
    const here = pixel(event);
    const [x, ...values] = points[Math.min(firstFrom(points, at(here)), points.length - 1)];
    const texts = values.map((value) => (value === null ? "missing" : tidy(value + chart.base)));
    byId("readout").textContent = `${position(x)}:  ${texts.join(" to ")}`;
    if (anchor === null) return;
    node.append(filled(selection, { x: Math.min(anchor, here), width: Math.abs(here - anchor) }, []));
  };
  node.ondblclick = () => show(...whole);
  // The wheel alone scrolls the page. A pinch arrives as the wheel with Ctrl.
  node.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1.25 : 0.8, at(pixel(event)));
  }, { passive: false });
}

// The cards

function linePath(values, range, kind) {
  const x = scale([0, values.length - 1], [0, 100]);
  const y = scale(range, [100, 0]);
  const step = (value, i) => `${(values[i - 1] ?? null) === null ? "M" : "L"}${x(i)} ${y(value)}`;
  return svg("path", { class: kind, d: values.map((v, i) => (v === null ? "" : step(v, i))).join("") });
}

function card(kind, heading, picture, footing, onChoice) {
  const node = html("div", { class: `card panel ${kind}`, tabindex: 0, role: "button" },
    html("h3", {}, ...heading),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, ...picture),
    html("p", {}, footing));
  node.onclick = () => {
    for (const other of document.querySelectorAll(".chosen")) other.classList.remove("chosen");
    node.classList.add("chosen");
    onChoice();
    byId("series").scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  node.onkeydown = (event) => event.key === "Enter" && node.click();
  return node;
}

const channelOf = (item) => (scan.channels.length > 1 ? `${item.channel}, ` : "");
const reading = (value) => (value === null ? "nothing" : String(Number(value.toPrecision(6))));

function contribution({ channel, expected, observed }) {
  return `${scan.channels.length > 1 ? `${channel}: ` : ""}${reading(observed)}, where ${reading(expected)} was expected`;
}

function anomalyCard({ values, match, around, share }, i) {
  const anomaly = scan.anomalies[i];
  const range = rangeOf([...values, ...match]);
  const others = anomaly.contributors.length > 3 ? `; and ${anomaly.contributors.length - 3} more` : "";
  const band = svg("rect", { class: "band", x: 50 - 50 * share, width: 100 * share, height: 100 });
  return card(
    styleOf(anomaly),
    [html("b", {}, `${i + 1} · ${anomaly.kind}`), when(anomaly), html("small", {}, `score ${anomaly.score.toFixed(2)}`)],
    [band, linePath(match, range, "match"), linePath(values, range, "own")],
    `${anomaly.contributors.slice(0, 3).map(contribution).join("; ")}${others}. ` +
      `Rows ${anomaly.start}–${anomaly.start + anomaly.length - 1}. ` +
      `Grey: ${when(anomaly.nearest)}${scan.baseline ? " of the baseline" : ""}`,
    () => show(...around),
  );
}

function standardised(values) {
  const present = values.filter((value) => value !== null);
  const mean = present.reduce((sum, value) => sum + value, 0) / present.length;
  const norm = Math.hypot(...present.map((value) => value - mean)) || 1;
  return values.map((value) => (value === null ? null : (value - mean) / norm));
}

function motifCard(drawing, i) {
  const motif = scan.motifs[i];
  const shapes = drawing.shapes.map(standardised);
  const range = rangeOf(shapes.flat());
  const chance = motif.p_value === undefined ? "" : `p = ${motif.p_value.toPrecision(2)}`;
  return card(
    "motif",
    [html("b", {}, `${motif.count} times`), when(motif), html("small", {}, chance)],
    shapes.map((shape, k) => linePath(shape, range, k === 0 ? "own" : "occurrence")),
    `${channelOf(motif)}closest pair correlates at ${motif.correlation.toFixed(3)}`,
    () => {
      chosenMotif = drawing;
      show(...whole);
    },
  );
}

// The page

function remark(shown, all, text) {
  return shown.length < all.length ? `The first ${shown.length} of ${all.length}. ${text}` : text;
}

document.title = `${drawings.title} · Kalta scan`;
byId("title").textContent = drawings.title;
byId("summary").textContent = [
  `${scan.rows.toLocaleString("en")} rows`,
  ...(scan.channels.length > 1 ? [`${charts.length} of ${scan.channels.length} channels shown`] : []),
  `window of ${scan.window} samples${scan.window_seconds ? ` (${duration(scan.window_seconds)})` : ""}: ${scan.window_reason}`,
].join(" · ");
byId("verdict").textContent = scan.summary;
byId("verdict").className = scan.verdict === "normal" ? "" : "significant";
byId("anomalies-remark").textContent = scan.significant_count === 0
  ? "None."
  : remark(drawings.anomalies, scan.anomalies,
    `Scores over ${scan.threshold.toFixed(2)}, each beside its nearest normal match.`);
byId("motifs-remark").textContent = scan.motifs.length === 0
  ? "None."
  : remark(drawings.motifs, scan.motifs, "Shapes that repeat, with their occurrences overlaid.");
drawings.anomalies.forEach((drawing, i) =>
  byId(scan.anomalies[i].significant ? "anomalies" : "least-typical").append(anomalyCard(drawing, i)));
byId("others").hidden = !byId("least-typical").hasChildNodes();
byId("motifs").append(...drawings.motifs.map(motifCard));
byId("regimes").hidden = scan.regime_changes.length === 0;
byId("regime-changes").append(...scan.regime_changes.map((change) =>
  html("li", {}, `${when(change)} (${channelOf(change)}${change.kind}, strength ${change.strength.toFixed(2)})`)));
byId("notes").append(...(scan.notes.length > 0 ? scan.notes : ["None."]).map((note) => html("li", {}, note)));

const theme = document.documentElement.classList;
theme.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
byId("theme").onclick = () => theme.toggle("dark");
byId("earlier").onclick = () => pan(-0.5);
byId("later").onclick = () => pan(0.5);
byId("zoom-in").onclick = () => zoom(0.5);
byId("zoom-out").onclick = () => zoom(2);
byId("reset").onclick = () => {
  chosenMotif = null;
  show(...whole);
};
charts.forEach(listenTo);
addEventListener("resize", () => show(...view));
show(...whole);
