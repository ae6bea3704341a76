// A sketch holds single samples (`values`), or the lowest and highest of equal cells (`low`, `high`),
// as differences from `base`. Samples are drawn as a line and cells as a band, so that nothing that
// was reduced looks like a wiggle of the data.

const sizeOf = (sketch) => (sketch.values ?? sketch.low).length;
const xOf = (sketch, i) => sketch.x?.[i] ?? sketch.from + i * sketch.step;
const spanOf = (sketch) => [xOf(sketch, 0), xOf(sketch, sizeOf(sketch) - (sketch.values ? 1 : 0))];

function firstFrom(sketch, x) {
  let [low, high] = [0, sizeOf(sketch)];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (xOf(sketch, middle) < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

// What a span shows of a sketch, where a pixel is so wide: a list of {from, to, low, high}, with
// null for a break.
function layerOf(sketch, [from, to] = spanOf(sketch), pixel = 0) {
  const first = Math.max(firstFrom(sketch, from) - 1, 0);
  const end = Math.min(firstFrom(sketch, to) + (sketch.values ? 1 : 0), sizeOf(sketch));
  const isBand = !sketch.values || (end - first) * pixel > 2 * (to - from) + 8 * pixel;
  const [lows, highs] = [sketch.values ?? sketch.low, sketch.values ?? sketch.high];
  const parts = [];
  let last = null;
  for (let i = first; i < end; ++i) {
    const x = xOf(sketch, i);
    const isInLast = isBand && last && x - last.from < pixel;
    if (lows[i] === null) {
      if (!isInLast) parts.push((last = null));
      continue;
    }
    const part = { from: x, to: sketch.values ? x : x + sketch.step, low: lows[i] + sketch.base, high: highs[i] + sketch.base };
    if (!isInLast) parts.push((last = part));
    else Object.assign(last, { to: part.to, low: Math.min(last.low, part.low), high: Math.max(last.high, part.high) });
  }
  return { parts, isBand, span: [from, to], cell: sketch.values ? 0 : sketch.step, isCoarse: !sketch.values && sketch.step > 3 * pixel && pixel > 0 };
}

// The first sketch covers all. Finer ones replace it where they reach.
function layersOf([whole, ...finer], [from, to], pixel) {
  const layers = [];
  const isUseful = (sketch) => sizeOf(sketch) > 1 && (sketch.values || sketch.step < whole.step);
  for (const sketch of whole.values ? [] : finer.filter(isUseful).sort((a, b) => xOf(a, 0) - xOf(b, 0))) {
    const [first, last] = spanOf(sketch);
    if (overlap([first, last], [from, to]) <= 0) continue;
    if (first > from) layers.push(layerOf(whole, [from, first], pixel));
    layers.push(layerOf(sketch, [Math.max(first, from), Math.min(last, to)], pixel));
    from = last;
  }
  return from < to ? [...layers, layerOf(whole, [from, to], pixel)] : layers;
}

function rangeOf(layers) {
  let [low, high] = [Infinity, -Infinity];
  for (const part of layers.flatMap((layer) => layer.parts)) {
    if (part) [low, high] = [Math.min(low, part.low), Math.max(high, part.high)];
  }
  if (low > high) return [0, 1];
  const rim = (high - low) * 0.08 || Math.abs(low) / 10 || 1;
  return [low - rim, high + rim];
}

function runsOf(parts) {
  const runs = [[]];
  for (const part of parts) part ? runs.at(-1).push(part) : runs.push([]);
  return runs.filter((run) => run.length > 0);
}

function pathsOf({ parts, isBand, isCoarse, span }, x, y, kind) {
  const point = (at, value) => `${x(at).toFixed(1)} ${y(value).toFixed(1)}`;
  const runs = runsOf(parts);
  if (isBand) {
    const inside = (at) => Math.min(Math.max(at, span[0]), span[1]);
    const edge = (run, side) => run.flatMap((part) => [part.from, part.to].map((at) => point(inside(at), part[side])));
    const outline = (run) => `M${[...edge(run, "high"), ...edge(run, "low").reverse()].join("L")}Z`;
    return [svg("path", { class: `range ${isCoarse ? "coarse" : ""} ${kind}`, d: runs.map(outline).join("") })];
  }
  const isSparse = parts.length * 12 < x(span[1]) - x(span[0]);
  const dots = runs.filter((run) => isSparse || run.length === 1).flat();
  const line = (run) => `M${run.map((part) => point(part.from, part.low)).join("L")}`;
  return [
    svg("path", { class: `line ${kind}`, d: runs.map(line).join("") }),
    svg("path", { class: `dots ${kind}`, d: dots.map((part) => `M${point(part.from, part.low)}h0`).join("") }),
  ];
}

const LEFT = 62;

// Fills an <svg> with layers, each of which may have a `kind`, and their axis of values. `marks` and
// `ticks` are along x.
function plot(node, { width, top, bottom, span, layers, marks = [], ticks = [], labels = [] }) {
  const [low, high] = rangeOf(layers);
  const [x, y] = [scale(span, [LEFT, width]), scale([low, high], [bottom, top])];
  const nodes = ticks.map((at) => svg("path", { class: "grid", d: `M${x(at)} ${top}V${bottom}` }));
  for (const value of multiples(roundStep((high - low) / Math.max((bottom - top) / 24, 5)), low, high)) {
    const label = tidy(value);
    const fit = label.length > 9 ? { textLength: LEFT - 6, lengthAdjust: "spacingAndGlyphs" } : {};
    nodes.push(
      svg("path", { class: "grid", d: `M${LEFT} ${y(value)}H${width}` }),
      svg("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end", ...fit }, label),
    );
  }
  const inside = layers.flatMap((layer) => pathsOf(layer, x, y, layer.kind ?? ""));
  let lastLabel = -Infinity;
  for (const { span: [from, to], kind, label } of marks.filter((mark) => overlap(mark.span, span) >= 0)
    .sort((a, b) => a.span[0] - b.span[0])) {
    const [left, right] = [Math.max(x(from), LEFT - 2), Math.min(x(to), width + 2)];
    inside.push(kind === "regime"
      ? svg("path", { class: kind, d: `M${left} ${top}V${bottom}` })
      : svg("rect", { class: `mark ${kind}`, x: Math.min(left, (left + right) / 2 - 2), width: Math.max(right - left, 4), y: top, height: bottom - top }));
    const middle = Math.min(Math.max((left + right) / 2, LEFT + 7), width - 7);
    if (label === undefined || middle - lastLabel < 14) continue;
    inside.push(svg("text", { class: `rank ${kind}`, x: middle, y: top + 11, "text-anchor": "middle" }, label));
    lastLabel = middle;
  }
  const clip = { x: LEFT, width: width - LEFT, height: bottom, viewBox: `${LEFT} 0 ${width - LEFT} ${bottom}` };
  nodes.push(svg("svg", clip, ...inside));
  for (const [at, label, anchor = "middle"] of labels) {
    if (anchor !== "middle" || x(at) < width - 34)
      nodes.push(svg("text", { x: x(at), y: bottom + 14, "text-anchor": anchor }, label));
  }
  node.setAttribute("height", bottom + (labels.length > 0 ? 20 : 4));
  node.replaceChildren(...nodes);
}

// An <svg> that `draw` fills whenever its width changes.
function picture(name, height, draw) {
  const node = svg("svg", { role: "img", "aria-label": name, height });
  let drawnWidth = 0;
  new ResizeObserver(() => {
    if (node.clientWidth > LEFT && node.clientWidth !== drawnWidth) draw(node, (drawnWidth = node.clientWidth));
  }).observe(node);
  return node;
}

// Shapes of one length over each other, with the first on top.
function overlay(name, shapes, length) {
  const layers = shapes.map((shape, i) => ({ ...layerOf(shape), kind: i === 0 ? "own" : "occurrence" })).reverse();
  const { step } = shapes[0];
  const labels = [[0, "0", "start"], [length - 1, counted(length, "row") + (step > 1 ? `, as means of ${step}` : ""), "end"]];
  return picture(name, 150, (node, width) => {
    plot(node, { width, top: 18, bottom: 130, span: [0, Math.max(length - 1, 1)], layers, labels });
    node.append(svg("text", { class: "name", x: LEFT, y: 12 }, name));
  });
}
