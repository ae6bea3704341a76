document.title = `${data.title} · Kalta`;
byId("title").textContent = data.title;
document.body.classList.toggle("is-live", Boolean(live));
const theme = document.documentElement.classList;
theme.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
byId("theme").onclick = () => theme.toggle("dark");
byId("export").onclick = () => download("events.csv", labelsAsCsv());
list("notes", data.notes.length > 0 ? data.notes : ["None."]);
withStorage((storage) => adoptLabels(storage.getItem(labelsKey)));

drawOverview();
drawLabels();
showChannels(companyOf([channels[0]], channels));
listenToCharts();
listenToOverview();
listenToSlider(data.resemblances);
if (data.findings) showFindings(data.findings);
if (data.resemblances) showSearchReport(data.resemblances);
if (live) startLive().catch(report);
