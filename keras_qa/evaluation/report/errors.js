// The filterable list of errors. Users' text only ever becomes text nodes.
const PAGE = 40;
const MARGIN = 220; // code points of context on each side of a span
const $ = (id) => document.getElementById(id);
const { names, contexts, rows } = JSON.parse($("data").textContent);
let shown = PAGE;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// Offsets count code points, and a string's indices do not.
function excerpt(context, spans) {
  const points = Array.from(context);
  const ranges = Object.entries(spans)
    .filter(([, span]) => span?.[1] != null)
    .map(([name, [text, start]]) => ({ name, start, end: start + Array.from(text).length }));
  const cuts = [...new Set([0, points.length, ...ranges.flatMap((r) => [r.start, r.end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, k) => {
    const start = cuts[k];
    const slice = (from, to) => points.slice(from, to).join("");
    const classes = ranges.filter((r) => r.start <= start && end <= r.end).map((r) => r.name);
    if (classes.length || end - start <= 3 * MARGIN) return element("span", classes.join(" "), slice(start, end));
    const head = start || !ranges.length ? slice(start, start + (ranges.length ? 1 : 3) * MARGIN) : "";
    return `${head} … ${end < points.length ? slice(end - MARGIN, end) : ""}`;
  });
}

function card(row, system) {
  const answers = row.answers.map(({ span, kind, confidence }, n) => {
    const said = kind === "no prediction" ? "" : span[0] || "(abstains)";
    const detail = ` ${kind}${confidence === null ? "" : `, confidence ${confidence.toFixed(2)}`}`;
    return element("p", "", element("small", "", `${names[n]}: `), said, element("small", "", detail));
  });
  const golds = [...new Set(row.golds.map(([text]) => text))].join(" / ") || "(no answer)";
  return element(
    "article", "",
    element("p", "", element("b", "", row.question), element("small", "", ` ${row.id}`)),
    element("p", "", element("small", "", "gold: "), golds),
    ...answers,
    element("p", "text", ...excerpt(contexts[row.context], { gold: row.golds[0], predicted: row.answers[system].span })),
  );
}

function render() {
  const system = $("system").selectedIndex;
  const [kind, type, search] = ["kind", "type", "search"].map((id) => $(id).value.toLowerCase());
  const matching = rows
    .filter((row) => {
      const own = row.answers[system];
      const words = [row.id, row.question, own.span[0], ...row.golds.map(([text]) => text)].join("\n").toLowerCase();
      return own.kind !== "right" && (!kind || own.kind === kind) && (!type || row.type === type)
        && words.includes(search) && (!$("alone").checked || row.answers.some((other) => other.kind === "right"));
    })
    .sort((a, b) => b.answers[system].confidence - a.answers[system].confidence);
  $("count").textContent = `${matching.length.toLocaleString("en")} ${matching.length === 1 ? "error" : "errors"}`;
  $("errors").replaceChildren(...matching.slice(0, shown).map((row) => card(row, system)));
  $("more").hidden = matching.length <= shown;
}

const kinds = new Set(rows.flatMap((row) => row.answers.map((answer) => answer.kind)));
kinds.delete("right");
$("kind").append(...[...kinds].sort().map((kind) => element("option", "", kind)));
$("filters").oninput = () => { shown = PAGE; render(); };
$("more").onclick = () => { shown += PAGE; render(); };
render();
