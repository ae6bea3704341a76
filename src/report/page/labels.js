// What the user says of events and stretches. A label belongs to a channel and a span, so it
// outlasts a reload and another scan. The browser keeps them, and so does the server.

const LABELS_VERSION = 1;
const labelsKey = `kalta labels ${data.fingerprint}`;
// Each entry is {channel, span, place, text, isDismissed}.
let labels = { version: LABELS_VERSION, saved: 0, entries: [] };

function adoptLabels(text) {
  const stored = JSON.parse(text || "null");
  if (stored?.version === LABELS_VERSION && stored.saved > labels.saved) labels = stored;
}

// A browser may refuse a page its storage.
function withStorage(action) {
  try {
    action(localStorage);
    return true;
  } catch {
    return false;
  }
}

function labelAt(channel, span) {
  const length = ([from, to]) => to - from;
  return labels.entries.find((entry) => entry.channel === channel &&
    overlap(entry.span, span) >= 0.8 * Math.max(length(entry.span), length(span)));
}

function setLabel(channel, span, place, changes) {
  withStorage((storage) => adoptLabels(storage.getItem(labelsKey)));
  const { start, length, time, end_time } = place;
  if (!labelAt(channel, span)) labels.entries.push({ channel, span, place: { start, length, time, end_time }, text: "" });
  Object.assign(labelAt(channel, span), changes);
  labels.entries = labels.entries.filter((entry) => entry.text || entry.isDismissed);
  labels.saved = Math.max(Date.now(), labels.saved + 1);
  const text = JSON.stringify(labels);
  const isKept = withStorage((storage) => storage.setItem(labelsKey, text));
  if (live) sendLabels(text);
  else if (!isKept) showTrouble("This browser keeps nothing for this page, so export your labels before you leave it.");
  drawLabels();
}

function drawLabels() {
  byId("labels-remark").textContent = labels.entries.length === 0 ? "None yet." : "Export them to keep them in a file.";
  byId("labels").replaceChildren(...labels.entries.map(({ channel, span, place, text, isDismissed }) => html("li", {},
    `${channels[channel].name}, ${when(place)}: ${[isDismissed && "dismissed", text].filter(Boolean).join(", ")} `,
    html("button", { onclick: () => goTo([channel], around(span, 3)) }, "Show"), " ",
    html("button", {
      onclick: () => {
        setLabel(channel, span, place, { text: "", isDismissed: false });
        drawEvents();
      },
    }, "Remove"))));
}

// An apostrophe keeps a spreadsheet from running text as a formula.
function csvCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

function labelsAsCsv() {
  const row = (channel, place, label) => [
    channels[channel].name, place.start, place.length, place.time, place.end_time, place.kind, place.score,
    place.significant, label?.text, Boolean(label?.isDismissed),
  ].map(csvCell).join(",");
  const ofEvents = events.map((event) => labelAt(event.channels[0], event.span));
  return [
    "channel,start,length,time,end_time,kind,score,significant,label,dismissed",
    ...events.map((event, i) => row(event.channels[0], event.anomaly, ofEvents[i])),
    ...labels.entries.filter((entry) => !ofEvents.includes(entry)).map((entry) => row(entry.channel, entry.place, entry)),
    "",
  ].join("\n");
}
