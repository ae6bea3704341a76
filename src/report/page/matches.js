// The stretches that resemble a query, and the slider that says how closely.

const USUAL_CORRELATION = 0.9;
let resemblances = null;

// Where the distance is of shapes without warping, it is another way to write a correlation.
const correlationAt = (distance) => 1 - distance ** 2 / (2 * resemblances.length);
const leastCorrelation = () => Number(byId("closeness").value);

function radius() {
  const { is_correlation, length, matches } = resemblances;
  if (is_correlation) return Math.sqrt(2 * length * (1 - leastCorrelation()));
  return Number(byId("closeness").value) * (matches.at(-1)?.distance ?? 0);
}

function matchRow(match) {
  const { id } = channels[match.channels[0]];
  const closeness = resemblances.is_correlation ? correlationAt(match.distance).toFixed(3) : tidy(match.distance, 4);
  return html("li", { class: "similar" }, html("button", { onclick: () => goTo(match.channels, around(match.span, 2)) },
    `${when(match)}${id === undefined ? "" : `, ${id}`}`, html("b", {}, closeness)));
}

function drawMatches() {
  const { query, length, matches, is_correlation, is_scaled, has_more } = resemblances;
  const close = matches.filter((match) => match.distance <= radius());
  const others = close.filter((match) => !match.is_query);
  const ids = new Set(others.map((match) => channels[match.channels[0]].series));
  const isCut = has_more && close.length === matches.length;
  const heading = `${isCut ? "The nearest " : ""}${counted(others.length, "stretch", "stretches")} like ` +
    (query.span ? `the ${counted(length, "row")} from ${when(query)}` : "the query") + (ids.size > 1 ? `, in ${ids.size} series` : "");
  const nearest = matches.find((match) => !match.is_query);
  byId("likeness-heading").textContent = heading + (others.length === 0 && nearest && is_correlation
    ? `; the nearest correlates at ${correlationAt(nearest.distance).toFixed(2)}` : "");
  byId("closeness-name").textContent = is_correlation ? "Correlation of at least" : "Distance of at most";
  byId("closeness-value").textContent = is_correlation ? leastCorrelation().toFixed(2) : tidy(radius(), 4);
  const drawn = others.filter((match) => match.shapes);
  byId("overlays").replaceChildren(
    ...query.shapes.map((shape, i) => overlay(query.columns[i], [shape, ...drawn.map((match) => match.shapes[i])], length)),
    html("p", { class: "remark" }, `Purple is what was sought, and green ${drawn.length < others.length ? `the nearest ${drawn.length}` : "its"} ` +
      `matches${is_scaled ? ", shifted and scaled to fit it" : ""}.`));
  byId("overlays").className = "selection";
  byId("matches").replaceChildren(...others.map(matchRow));
  setMarks({
    matches: others.map(({ channels: own, span }) => ({ channels: own, span, kind: "similar" })),
    ...(query.span && !live ? { selection: [{ channels: query.channels, span: query.span, kind: "selection" }] } : {}),
  });
  if (live) drawSearchCommands();
}

function showMatches(found) {
  resemblances = found;
  byId("likeness").hidden = false;
  for (const part of byId("likeness").querySelectorAll(".halves, #closeness-field, #save-pattern, #search-commands")) part.hidden = !found;
  if (found) drawMatches();
  else setMarks({ matches: [] });
}

function listenToSlider(found) {
  const isOfDistance = found && !found.is_correlation;
  const furthest = found?.matches.at(-1);
  const lowest = furthest ? Math.floor(100 * (1 - furthest.distance ** 2 / (2 * found.length))) / 100 : 0;
  Object.assign(byId("closeness"), { min: Math.min(lowest, 0), max: isOfDistance ? 1 : 0.99, step: 0.01, oninput: drawMatches });
  if (isOfDistance) byId("closeness").min = 0;
  byId("closeness").value = !found ? USUAL_CORRELATION : isOfDistance ? 1 : lowest;
}

function showSearchReport(found) {
  const [first] = [found.query, ...found.matches].filter((item) => item.channels);
  if (first) showChannels(companyOf(first.channels.map((index) => channels[index])));
  showMatches(found);
  const nearest = found.matches.find((match) => !match.is_query);
  showVerdict("similar", !nearest ? "No stretch matches." : `The nearest match is at ${when(nearest)}, with a ` +
    (found.is_correlation ? `correlation of ${correlationAt(nearest.distance).toFixed(3)}.` : `distance of ${tidy(nearest.distance, 4)}.`), []);
  byId("labelling").hidden = true;
}
