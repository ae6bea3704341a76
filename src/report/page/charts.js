// The charts of the channels that are shown, over one span of x.

const MOST_AT_FIRST = 8;
const charts = { shown: [], whole: [0, 1], view: [0, 1], isChosenByUser: false };
// Lists of {channels, span, kind, label}, by what they come from.
const marks = { events: [], regimes: [], motif: [], matches: [], selection: [], normal: [] };
const MARK_NAMES = {
  significant: "significant anomaly", typical: "least typical, not significant", similar: "similar stretch",
  selection: "selection", normal: "taken as normal", regime: "regime change",
};

channels.forEach((channel, index) => Object.assign(channel, { index, sketches: channel.sketches ?? [] }));
const siblingsOf = (channel) => channels.filter((other) => other.series === channel.series);

function drawChart(channel) {
  const { node } = channel;
  const count = charts.shown.length;
  const width = Math.max(node.clientWidth, 2 * LEFT);
  const pixel = (charts.view[1] - charts.view[0]) / (width - LEFT);
  channel.layers = channel.sketches.length > 0 ? layersOf(channel.sketches, charts.view, pixel) : [];
  channel.marks = Object.values(marks).flat()
    .filter((mark) => mark.channels.includes(channel.index) && overlap(mark.span, charts.view) >= 0);
  const along = ticks(charts.view, Math.max((width - LEFT) / 100, 4));
  plot(node, {
    width, top: 18, bottom: count === 1 ? 240 : count <= 4 ? 140 : 82, span: charts.view,
    layers: channel.layers, marks: channel.marks, ticks: along.map(([x]) => x),
    labels: channel === charts.shown.at(-1) ? along : [],
  });
  const isEmpty = channel.sketches.length > 0 && !channel.layers.some((layer) => layer.parts.some((part) => part && overlap([part.from, part.to], charts.view) >= 0));
  node.append(svg("text", { class: "name", x: LEFT, y: 13 }, channel.name + (isEmpty ? " (no readings here)" : "")));
}

function drawLegend() {
  const kinds = new Set(charts.shown.flatMap((channel) => channel.marks.map((mark) => mark.kind)));
  const layers = charts.shown.flatMap((channel) => channel.layers);
  const coarse = layers.find((layer) => layer.isCoarse);
  const [from, to] = charts.view.map((x) => (isTimed || axis.unit === "step" ? x : Math.round(x)));
  byId("legend").replaceChildren(
    html("span", { class: "key" }, `${position(from)} to ${position(to)}`),
    ...[...kinds].map((kind) => html("span", { class: `key ${kind === "regime" ? "change" : kind}` }, html("i", {}), MARK_NAMES[kind])),
    coarse && !live
      ? `Each pale block is the range of the readings in ${extentOf(coarse.cell)}, as this file holds no more. kalta explore shows every reading.`
      : layers.some((layer) => layer.isBand) ? "The band runs from the lowest reading to the highest; zoom in for single ones." : "",
  );
}

function drawCharts() {
  charts.shown.forEach(drawChart);
  drawLegend();
}

function setMarks(changes) {
  Object.assign(marks, changes);
  drawCharts();
}

function show(from, to) {
  const [first, last] = charts.whole;
  const shortest = Math.min(...charts.shown.map(({ extent, rows }) => (4 * (extent[1] - extent[0])) / rows || 1));
  const length = Math.min(Math.max(to - from, isTimed ? shortest / 100 : shortest), last - first);
  const start = Math.min(Math.max((from + to - length) / 2, first), last - length);
  charts.view = [start, start + length];
  drawCharts();
  if (live) fetchSketches();
}

function showChannels(shown, span) {
  for (const channel of shown) channel.node ??= svg("svg", { role: "img", "aria-label": channel.name });
  const first = Math.min(...shown.map((channel) => channel.extent[0]));
  const last = Math.max(...shown.map((channel) => channel.extent[1]));
  Object.assign(charts, { shown, whole: [first, last > first ? last : first + 1] });
  byId("charts").replaceChildren(...shown.map((channel) => channel.node));
  show(...(span ?? charts.whole));
  markShownChannels();
}

// The leading channels, with others of their series. Failing those, series of the same time.
function companyOf(leading, others = []) {
  const [first] = leading;
  if (channels.length <= MOST_AT_FIRST && channels.every((other) => overlap(other.extent, first.extent) >= 0)) return channels;
  const siblings = siblingsOf(first);
  const isNear = (other) => (siblings.length > 1 ? other.series === first.series : overlap(other.extent, first.extent) > 0);
  const chosen = [...new Set([...leading, ...others.filter(isNear), ...siblings])].slice(0, MOST_AT_FIRST);
  return siblings.length > 1 && siblings.length <= MOST_AT_FIRST ? chosen.sort((a, b) => a.index - b.index) : chosen;
}

function goTo(indices, span) {
  const wanted = indices.slice(0, MOST_AT_FIRST).map((index) => channels[index]);
  charts.isChosenByUser = true;
  showChannels(wanted.every((channel) => charts.shown.includes(channel)) ? charts.shown : companyOf(wanted), span);
  byId("series").scrollIntoView({ block: "nearest" });
}

const around = ([from, to], times) => [from - times * (to - from), to + times * (to - from)];

function zoom(factor, centre = (charts.view[0] + charts.view[1]) / 2) {
  charts.isChosenByUser = true;
  show(...charts.view.map((x) => centre + (x - centre) * factor));
}

function pan(share) {
  show(...charts.view.map((x) => x + (charts.view[1] - charts.view[0]) * share));
}

function showAll() {
  marks.motif = [];
  show(...charts.whole);
}

function pointedAt({ clientX, clientY }) {
  const channel = charts.shown.find(({ node }) => clientY < node.getBoundingClientRect().bottom) ?? charts.shown.at(-1);
  const { left, right } = channel.node.getBoundingClientRect();
  const pixel = Math.min(Math.max(clientX, left + LEFT), right);
  return { channel, pixel, x: scale([left + LEFT, right], charts.view)(pixel) };
}

function readOut({ channel, x }) {
  const away = (part) => Math.max(part.from - x, x - part.to);
  const parts = channel.layers.flatMap((layer) => layer.parts).filter(Boolean);
  if (parts.length === 0) return;
  const { from, low, high } = parts.reduce((best, part) => (away(part) < away(best) ? part : best));
  const start = isTimed ? from : Math.ceil(from);
  // A band starts where its pixel does, which needs few digits.
  const step = 10 ** Math.floor(Math.log10((charts.view[1] - charts.view[0]) / 2000));
  byId("readout").textContent = `${position(high > low ? Math.round(start / step) * step : start)}: ${tidy(low)}${high > low ? ` to ${tidy(high)}` : ""}`;
}

function drag(down) {
  if (down.button !== 0) return;
  const anchor = pointedAt(down);
  const finds = live && byId("drag-finds").checked && !down.shiftKey;
  const before = marks.selection;
  const follow = (event) => {
    const here = pointedAt(event);
    const isLast = event.type !== "pointermove";
    if (isLast) listening.abort();
    if (event.type === "pointercancel" || Math.abs(here.pixel - anchor.pixel) < 4) return finds || setMarks({ selection: before });
    charts.isChosenByUser = true;
    const span = [anchor.x, here.x].sort((a, b) => a - b);
    const [first, last] = [anchor, here].map(({ channel }) => charts.shown.indexOf(channel)).sort((a, b) => a - b);
    if (finds) return select(charts.shown.slice(first, last + 1).filter(({ series }) => series === anchor.channel.series), span, isLast);
    setMarks({ selection: isLast ? before : [{ channels: charts.shown.map(({ index }) => index), span, kind: "selection" }] });
    if (isLast) show(...span);
  };
  const listening = new AbortController();
  byId("charts").setPointerCapture(down.pointerId);
  for (const type of ["pointermove", "pointerup", "pointercancel"]) addEventListener(type, follow, { signal: listening.signal });
}

function listenToCharts() {
  const area = byId("charts");
  const actions = [
    ["earlier", ["ArrowLeft"], () => pan(-0.25)], ["later", ["ArrowRight"], () => pan(0.25)],
    ["zoom-in", ["+", "="], () => zoom(0.5)], ["zoom-out", ["-"], () => zoom(2)], ["reset", ["0", "Home"], showAll],
  ];
  for (const [id, , action] of actions) byId(id).onclick = action;
  area.onkeydown = (event) => {
    const action = actions.find(([, keys]) => keys.includes(event.key))?.[2];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  area.onpointerdown = drag;
  area.onpointermove = (event) => readOut(pointedAt(event));
  area.ondblclick = showAll;
  // The wheel alone scrolls the page. A pinch arrives as the wheel with Ctrl.
  area.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1.25 : 0.8, pointedAt(event).x);
  }, { passive: false });
  let width = area.clientWidth;
  new ResizeObserver(() => width !== area.clientWidth && (width = area.clientWidth) && show(...charts.view)).observe(area);
  byId("readout").textContent = live ? "Drag down across charts to compare several channels." : "Drag across a chart to zoom.";
}
