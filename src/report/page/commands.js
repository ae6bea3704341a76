// The commands that do what is on the screen, for a POSIX shell.

const quoted = (word) => (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const asPath = (path) => (/^-./.test(path) ? `./${path}` : path);

// An option is [name], or [name, value].
function command(caption, name, files, options) {
  const words = options.flatMap(([option, value]) => {
    if (value === undefined) return [option];
    return String(value).startsWith("-") ? [`${option}=${value}`] : [option, String(value)];
  });
  return html("div", { class: "command" }, html("p", { class: "remark" }, caption),
    html("code", { id: `${name}-line` }, ["kalta", name, ...files.map(asPath), ...words].map(quoted).join(" ")));
}

const givenOptions = (...unwanted) => live.options.filter(([name]) => !unwanted.includes(name));

function drawScanCommand(settings) {
  const options = Object.entries(settings).map(([name, value]) => [`--${name.replaceAll("_", "-")}`, value]);
  byId("scan-command").replaceChildren(command("This scan:", "scan", live.files, [...givenOptions(), ...options]));
}

// A column is only named if there is a choice.
function columnOptions({ columns }) {
  return live.is_one_column ? live.options.filter(([name]) => name === "--column") : columns.map((name) => ["--column", name]);
}

function drawSearchCommands() {
  const { query, length, matches } = resemblances;
  const { id } = channels[query.channels[0]];
  const file = live.files.find((path) => id !== undefined && path.includes(id)) ?? live.files.at(-1);
  const isWatchable = live.is_text && file !== "-";
  byId("search-commands").replaceChildren(
    command("This search:", "search", live.files, [
      ...givenOptions("--column"), ...columnOptions(query), ["--like", query.range], ...(id === undefined ? [] : [["--like-id", id]]),
      ["--radius", tidy(radius())], ["--exclusion", length - 1], ["--top", matches.length],
    ]),
    command(`To be told when it happens again, save the pattern and run this${isWatchable ? "" : ", piping in new rows as CSV"}:`,
      "watch", isWatchable ? [file] : [], [
        ...givenOptions("--column", "--from", "--to", "--id", "--sheet"), ...columnOptions(query),
        ["--pattern", patternName(query)], ["--pattern-match", Math.max(leastCorrelation(), 0.01)],
      ]),
  );
}

const patternName = ({ start, length }) => `pattern-${start}-${length}.csv`;
