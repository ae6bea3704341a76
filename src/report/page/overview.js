// The list of all channels, the most unusual first.

const CHANNELS_A_PAGE = 40;
const overview = { order: channels, isRanked: false, listed: CHANNELS_A_PAGE, boxes: new Map() };

function sparkline(channel) {
  return picture("", 24, async (node, width) => {
    const sketch = channel.sketches[0] ?? (await wholeSketch(channel));
    if (!sketch) return;
    const span = [channel.extent[0], Math.max(channel.extent[1], channel.extent[0] + 1e-9)];
    const layer = layerOf(sketch, span, (span[1] - span[0]) / width);
    const x = scale(span, [0, width]);
    node.replaceChildren(
      ...pathsOf(layer, x, scale(rangeOf([layer]), [24, 0]), ""),
      ...marks.events.filter((mark) => mark.kind === "significant" && mark.channels.includes(channel.index))
        .map(({ span: [from, to] }) => svg("rect", { class: "mark significant", x: x(from) - 2, width: x(to) - x(from) + 4, height: 24 })),
    );
  });
}

function standingOf({ rank }) {
  if (!overview.isRanked) return "";
  if (!rank) return html("b", { class: "incomplete" }, "not examined");
  return html("b", { class: rank.significant > 0 ? "significant" : "typical" },
    `${rank.significant > 0 ? `${rank.significant} significant · ` : ""}${rank.score.toFixed(2)}`);
}

function overviewRow(channel) {
  const box = checkbox(`Show ${channel.name} too`, charts.shown.includes(channel), (isWanted) => {
    const shown = isWanted ? [...charts.shown, channel] : charts.shown.filter((other) => other !== channel);
    charts.isChosenByUser = true;
    showChannels(shown.length > 0 ? shown : [channel], overlap(channel.extent, charts.view) > 0 ? charts.view : undefined);
  });
  overview.boxes.set(channel, box);
  const onclick = () => {
    charts.isChosenByUser = true;
    showChannels(companyOf([channel]));
  };
  return html("li", {}, box, html("button", { onclick }, html("span", {}, channel.name, standingOf(channel)), sparkline(channel)));
}

function markShownChannels() {
  for (const [channel, box] of overview.boxes) box.checked = charts.shown.includes(channel);
}

function drawOverview() {
  byId("overview").hidden = companyOf([channels[0]]) === channels;
  if (byId("overview").hidden) return;
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const found = overview.order.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
  overview.boxes.clear();
  byId("ranking").replaceChildren(...found.slice(0, overview.listed).map(overviewRow));
  byId("more-channels").hidden = found.length <= overview.listed;
  byId("overview-remark").textContent = `${found.length < channels.length ? `${found.length} of ` : ""}` +
    `${counted(channels.length, "channel")}${overview.isRanked ? ", by their highest score" : ""}. Ticked ones are charted.`;
}

function rankChannels(indices, ranks) {
  for (const channel of channels) channel.rank = null;
  indices.forEach((index, i) => (channels[index].rank = ranks[i]));
  overview.order = [...indices.map((index) => channels[index]), ...channels.filter(({ rank }) => !rank)];
  overview.isRanked = true;
  drawOverview();
}

function listenToOverview() {
  const listFirst = (count) => {
    overview.listed = count;
    drawOverview();
  };
  byId("filter").oninput = () => listFirst(CHANNELS_A_PAGE);
  byId("more-channels").onclick = () => listFirst(2 * overview.listed);
}
