// A scan's verdict and its cards.

// Each has the scan's `anomaly`, its `number`, its `channels` and `span`, and perhaps a `picture`.
let events = [];

function card(kind, heading, drawing, footing, onChoice, controls = []) {
  const choose = () => {
    for (const other of document.querySelectorAll(".chosen")) other.classList.remove("chosen");
    node.classList.add("chosen");
    onChoice();
  };
  drawing.onclick = choose;
  const node = html("article", { class: `card panel ${kind}` }, html("h3", {}, ...heading), drawing, ...footing,
    html("div", { class: "toolbar" }, html("button", { class: "show", onclick: choose }, "Show"), ...controls));
  return node;
}

function contributorTable(contributors) {
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const rows = contributors.map(({ channel, share, expected, observed }) =>
    row("td", [channel, `${Math.round(100 * share)}%`, ...contrasted(expected, observed)]));
  const table = (some) => html("table", {}, row("th", ["Channel", "Share", "Expected", "Observed"]), ...some);
  if (rows.length <= 5) return [table(rows)];
  return [table(rows.slice(0, 4)),
    html("details", {}, html("summary", { class: "remark" }, `${rows.length - 4} more channels`), table(rows.slice(4)))];
}

function eventPicture({ own, usual, inside, edges }, kind) {
  return picture("The event and its nearest normal match", 130, (node, width) => {
    const span = spanOf(own);
    const layer = (sketch, style) => ({ ...layerOf(sketch, span, (span[1] - span[0]) / width), isCoarse: false, kind: style });
    const [first, last] = edges.map(position);
    plot(node, {
      width, top: 6, bottom: 110, span, layers: [layer(usual, "usual"), layer(own, "own")], marks: [{ span: inside, kind }],
      labels: [[span[0], first, "start"], [span[1], last.slice(0, 11) === first.slice(0, 11) && axis.unit === "date" ? last.slice(11) : last, "end"]],
    });
  });
}

const kindOf = ({ significant }) => (significant ? "significant" : "typical");

function eventCard(event) {
  const { anomaly, number, span, picture: drawn } = event;
  const label = () => labelAt(event.channels[0], span);
  const change = (changes) => setLabel(event.channels[0], span, anomaly, changes);
  const text = html("input", { class: "label", placeholder: "Label", "aria-label": `Label of event ${number}`, oninput: () => change({ text: text.value }) });
  text.value = label()?.text ?? "";
  const dismiss = html("button", {
    class: "dismiss",
    onclick: () => {
      change({ isDismissed: !label()?.isDismissed });
      showDismissal();
      markEvents();
    },
  });
  const showDismissal = () => {
    node.classList.toggle("dismissed", Boolean(label()?.isDismissed));
    dismiss.textContent = label()?.isDismissed ? "Restore" : "Dismiss";
  };
  const findSimilar = () => {
    goTo(event.channels);
    select([channels[event.channels[0]]], event.surroundings, true);
  };
  const node = card(
    kindOf(anomaly),
    [html("b", {}, `${number} · ${anomaly.kind}`), when(anomaly),
      html("small", {}, `score ${anomaly.score.toFixed(2)}, threshold ${anomaly.threshold.toFixed(2)}`)],
    drawn ? eventPicture(drawn, kindOf(anomaly)) : html("p", {}),
    [...contributorTable(anomaly.contributors), html("p", { class: "remark" },
      `${counted(anomaly.length, "row")} from row ${anomaly.start}.` +
      (drawn ? ` Drawn: ${anomaly.channel}, and in grey its nearest normal match, from ${when(anomaly.nearest)}${event.hasBaseline ? " of the baseline" : ""}.` : ""))],
    () => goTo(event.channels, around(event.surroundings, 2.5)),
    [...(live ? [html("button", { class: "find", onclick: findSimilar }, "Find similar")] : []), text, dismiss],
  );
  showDismissal();
  return node;
}

function markEvents() {
  setMarks({
    events: events.filter((event) => !labelAt(event.channels[0], event.span)?.isDismissed)
      .map((event) => ({ channels: event.channels, span: event.span, kind: kindOf(event.anomaly), label: event.number })),
  });
}

function drawEvents() {
  const cardsOf = (isSignificant) => events.filter(({ anomaly }) => anomaly.significant === isSignificant).map(eventCard);
  byId("anomalies").replaceChildren(...cardsOf(true));
  byId("least-typical").replaceChildren(...cardsOf(false));
  byId("others").hidden = !byId("least-typical").hasChildNodes();
  markEvents();
}

function motifCard(motif, { channel, spans, shapes, length }) {
  return card(
    "similar",
    [html("b", {}, `${motif.count} times`), when(motif), html("small", {}, motif.p_value === undefined ? "" : `p = ${motif.p_value.toPrecision(2)}`)],
    overlay(motif.channel, shapes, length),
    [html("p", { class: "remark" }, `The closest pair correlates at ${motif.correlation.toFixed(3)}.`)],
    () => {
      marks.motif = spans.map((span) => ({ channels: [channel], span, kind: "similar" }));
      goTo([channel]);
    },
  );
}

function showVerdict(kind, verdict, details) {
  byId("outcome").className = `panel ${kind}`;
  byId("verdict").textContent = verdict;
  byId("summary").textContent = [
    counted(data.rows, "row") + (channels.length > 1 ? `, ${counted(channels.length, "channel")}` : ""), ...details,
  ].join(" · ");
}

function showFindings({ scan, ranking, ...drawn }) {
  const highest = [...scan.ranking, ...scan.anomalies].reduce((most, { score }) => Math.max(most, score), 0);
  showVerdict(scan.verdict, scan.summary, [
    `highest score ${highest.toFixed(2)}; over ${scan.threshold.toFixed(2)} is significant, which normal data reaches ` +
    `with a chance of at most ${tidy(100 * scan.false_alarm_rate)}%`,
    `window of ${scan.window} samples${scan.window_seconds ? ` (${duration(scan.window_seconds)})` : ""}: ${scan.window_reason}`,
  ]);
  list("unexamined", scan.unexamined);
  byId("blind-spots").hidden = scan.unexamined.length === 0;
  byId("findings").hidden = false;

  // The server lists many, to have all that are significant.
  events = drawn.events
    .map((event, i) => ({ ...event, anomaly: scan.anomalies[i], number: i + 1, hasBaseline: scan.baseline }))
    .filter(({ anomaly, number }) => !live || anomaly.significant || number <= 5);
  const listed = events.filter(({ anomaly }) => anomaly.significant).length;
  byId("anomalies-remark").textContent = listed < scan.significant_count
    ? `The first ${listed} of ${scan.significant_count}; --top lists more.`
    : listed === 0 ? "None." : "";
  marks.motif = [];
  marks.regimes = drawn.regime_changes.map(({ channel, x }) => ({ channels: [channel], span: [x, x], kind: "regime" }));
  drawEvents();
  rankChannels(ranking, scan.ranking);
  if (!charts.isChosenByUser) showChannels(companyOf([overview.order[0]], overview.order));

  byId("motifs-remark").textContent = scan.motifs.length === 0 ? "None." : "Shapes that repeat, overlaid at the scale of the first.";
  byId("motifs").replaceChildren(...drawn.motifs.map((drawing, i) => motifCard(scan.motifs[i], drawing)));
  byId("regimes").hidden = scan.regime_changes.length === 0;
  list("regime-changes", scan.regime_changes.map((change) =>
    `${when(change)}: the ${change.kind} of ${change.channel} changes (strength ${change.strength.toFixed(2)} of 1)`));
  list("notes", scan.notes.length > 0 ? scan.notes : ["None."]);
}
