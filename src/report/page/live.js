// What needs the engine: the page asks the server that it came from.

const token = new URLSearchParams(location.search).get("token");
const UNREACHABLE = "The server does not answer. Labels can still be exported; for the rest, run kalta explore again.";

// The text of the answer. A refusal throws its message.
async function ask(path, parameters = {}, options = {}) {
  const answer = await fetch(`${path}?${new URLSearchParams({ token, ...parameters })}`, options).catch(() => {
    showTrouble(UNREACHABLE);
    throw new Error(UNREACHABLE);
  });
  const text = await answer.text();
  if (!answer.ok) throw new Error(text);
  return text;
}
const askJson = async (...request) => JSON.parse(await ask(...request));
const tell = (path, parameters, body = "") => ask(path, parameters, { method: "POST", body });
const report = (error) => showTrouble(error.message);

// Runs `work` once at a time. Of the calls that come meanwhile, only the last is made.
function latestOnly(work) {
  let [isBusy, next] = [false, null];
  return async (...values) => {
    next = values;
    for (; next && !isBusy; isBusy = false) {
      isBusy = true;
      await work(...[next, (next = null)][0]).catch(report);
    }
  };
}

const sendLabels = latestOnly((text) => tell("labels", {}, text));

// The charts

async function sketchOf(channel, [from, to]) {
  return askJson("sketch", { channel: channel.index, from, to, cells: Math.max(byId("charts").clientWidth - LEFT, 100) });
}

function wholeSketch(channel) {
  return (channel.coming ??= sketchOf(channel, channel.extent).catch(report));
}

const fetchSketches = latestOnly(async () => {
  const { shown, view } = charts;
  const sketches = await Promise.all(shown.map((channel) => Promise.all([wholeSketch(channel), sketchOf(channel, view)])));
  shown.forEach((channel, i) => (channel.sketches = sketches[i][0] ? sketches[i] : []));
  drawCharts();
  byId("charts").dataset.drawn = view.join();
});

// The selection

let selection = null;
const selected = ({ compared, span: [from, to] }) => ({ channels: compared.map(({ index }) => index).join(), from, to });

// A newer request makes the server drop an older one.
async function findMatches(wanted) {
  const found = await askJson("matches", selected(wanted)).catch((error) => ({ refusal: error.message }));
  if (selection !== wanted && (!selection || selection.isFinal || found.refusal)) return;
  showMatches(found.refusal ? null : found);
  if (found.refusal) byId("likeness-heading").textContent = `Nothing was searched: ${found.refusal}.`;
  const { query } = found;
  byId("selection-label").hidden = !query;
  byId("selection-label").value = (query && labelAt(query.channels[0], query.span)?.text) ?? "";
  byId("likeness").dataset.state = wanted.isFinal ? "found" : "following";
}
const findMatchesMeanwhile = latestOnly(async () => selection && !selection.isFinal && findMatches(selection));

function select(compared, span, isFinal) {
  selection = { compared, span, isFinal };
  setMarks({ selection: [{ channels: compared.map(({ index }) => index), span, kind: "selection" }] });
  byId("likeness").dataset.state = "searching";
  if (!isFinal) return findMatchesMeanwhile();
  byId("likeness-heading").textContent = "Searching…";
  const choices = siblingsOf(compared[0]).filter((channel) => charts.shown.includes(channel) || compared.includes(channel));
  const choice = (channel) => html("label", {}, checkbox(channel.name, compared.includes(channel), (isWanted) => {
    const chosen = choices.filter((other) => (other === channel ? isWanted : compared.includes(other)));
    select(chosen.length > 0 ? chosen : compared, span, true);
    byId("compared").querySelectorAll("input")[choices.indexOf(channel)]?.focus();
  }), channel.column, " ");
  byId("compared").replaceChildren(...(choices.length > 1 ? ["Compare ", ...choices.map(choice)] : []));
  return findMatches(selection);
}

function clearSelection() {
  selection = resemblances = null;
  byId("likeness").hidden = true;
  setMarks({ selection: [], matches: [] });
}

// The scan

let shownScan = null;

const followScan = latestOnly(async () => {
  const { state, progress, message, finished } = await askJson("scan");
  byId("running").hidden = state !== "running";
  byId("progress").value = progress;
  byId("outcome").dataset.state = state === "running" ? state : "settling";
  if (state === "running") {
    if (shownScan === null) showVerdict("", "Scanning… The charts can be used meanwhile.", []);
    return setTimeout(followScan, 200);
  }
  if (finished !== (shownScan ?? 0)) showScan(await askJson("findings"));
  if (message) {
    if (shownScan === null) showVerdict("incomplete", `No verdict: ${message}`, []);
    else showTrouble(`The findings below are still those of the scan before: ${message}`);
  }
  byId("outcome").dataset.state = state;
});

let scanSettings = {};

function showScan({ serial, settings, normal, findings }) {
  [shownScan, scanSettings] = [serial, settings];
  const rate = byId("rate");
  if (![...rate.options].some(({ value }) => Number(value) === settings.false_alarm_rate))
    rate.append(html("option", { value: settings.false_alarm_rate }, `${tidy(100 * settings.false_alarm_rate)}% false alarms`));
  rate.value = settings.false_alarm_rate;
  byId("window").value = settings.window ?? "";
  byId("forget-normal").hidden = !normal;
  marks.normal = normal ? [{ channels: channels.map(({ index }) => index), span: normal, kind: "normal" }] : [];
  showFindings(findings);
  drawScanCommand(settings);
}

async function rescan(normal) {
  showTrouble("");
  byId("outcome").dataset.state = "running";
  await tell("scan", { false_alarm_rate: byId("rate").value, window: byId("window").value.trim(), ...normal }).catch(report);
  followScan();
}

async function startLive() {
  const sameNormal = () => (scanSettings.normal ? { normal: scanSettings.normal } : {});
  byId("settings").onsubmit = (event) => {
    event.preventDefault();
    rescan(sameNormal());
  };
  byId("rate").onchange = () => rescan(sameNormal());
  byId("forget-normal").onclick = () => rescan({});
  byId("mark-normal").onclick = () => {
    rescan(selected(selection));
    clearSelection();
    byId("outcome").scrollIntoView({ block: "nearest" });
  };
  byId("cancel").onclick = () => tell("cancel").catch(report);
  byId("select-view").onclick = () => select([charts.shown[0]], charts.view, true);
  byId("zoom-selection").onclick = () => goTo(selection.compared.map(({ index }) => index), around(selection.span, 0.5));
  byId("clear-selection").onclick = clearSelection;
  byId("save-pattern").onclick = () => {
    const name = patternName(resemblances.query);
    ask("pattern", selected(selection)).then((text) => download(name, text), report);
  };
  byId("selection-label").oninput = ({ target }) => {
    const { query } = resemblances;
    setLabel(query.channels[0], query.span, query, { text: target.value });
  };
  adoptLabels(await ask("labels"));
  drawLabels();
  followScan();
}
