// Numbers and times, for labels. An x counts from the origin of the axis.

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86400;
const isoTime = (seconds) => new Date(Math.round(seconds * 1000)).toISOString().replace("T", " ");

function tidy(value, digits = 12) {
  const rounded = Number(value.toPrecision(digits));
  const power = rounded.toExponential().replace("+", "");
  return power.length + 3 < String(rounded).length ? power : String(rounded);
}

// Two numbers, with the digits that tell them apart.
function contrasted(a, b) {
  let digits = 4;
  while (a !== null && b !== null && digits < 15 &&
    Math.abs(a - b) < Math.abs(a) * 10 ** (2 - digits) && a !== b) ++digits;
  return [a, b].map((value) => (value === null ? "nothing" : tidy(value, digits)));
}

function duration(seconds) {
  const units = [[DAY, "d"], [HOUR, "h"], [MINUTE, "min"], [1, "s"], [1e-3, "ms"], [1e-6, "µs"]];
  const [size, name] = units.find(([size]) => seconds >= size) ?? units.at(-1);
  return `${tidy(seconds / size, 3)} ${name}`;
}

const isTimed = axis.unit === "date" || axis.unit === "second";
const extentOf = (length) => (isTimed ? duration(length) : counted(Math.round(length), axis.unit));

function when(item) {
  if (item.time === undefined) return `row ${item.start}`;
  return item.time.replace(/PT(.*)S/, "$1 s").replace("T", " ");
}

function position(x) {
  if (axis.unit === "date") return isoTime(x + axis.origin).replace(/(\.000)?Z/, "");
  return isTimed ? `${tidy(x + axis.origin)} s` : `${axis.unit} ${tidy(x + axis.origin)}`;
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

// Pairs of an x and a label.
function ticks([from, to], count) {
  const [low, high, least] = [from + axis.origin, to + axis.origin, (to - from) / count];
  const found = axis.unit === "date"
    ? dateTicks(low, high, least)
    : multiples(roundStep(isTimed || axis.unit === "step" ? least : Math.max(least, 1)), low, high)
      .map((x) => [x, isTimed ? `${tidy(x)} s` : x.toLocaleString("en", { maximumFractionDigits: 9 })]);
  return found.map(([x, label]) => [x - axis.origin, label]);
}

const scale = ([a, b], [c, d]) => (value) => c + ((value - a) / (b - a)) * (d - c);
const overlap = (a, b) => Math.min(a[1], b[1]) - Math.max(a[0], b[0]);
