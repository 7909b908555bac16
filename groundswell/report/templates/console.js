const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) sessionStorage.token = given;
history.replaceState(null, "", location.pathname);
const result = document.getElementById("result");

async function ask(path, body) {
  const headers = { authorization: `Bearer ${sessionStorage.token}`, "content-type": "application/json" };
  const response = await fetch(path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  if (response.ok) return path === "report" ? response.text() : response.json();
  const { detail } = await response.json();
  throw new Error(detail[0].msg ?? detail);
}

// Everything is added as text, never as markup.
function make(tag, children = [], properties = {}) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...[children].flat());
  return element;
}

function cell(value) {
  if (typeof value === "number") return Number.isInteger(value) ? String(value) : value.toPrecision(3);
  return value === null ? "–" : typeof value === "object" ? JSON.stringify(value).slice(0, 300) : String(value);
}

function table(title, rows) {
  const head = make("tr", Object.keys(rows[0] ?? {}).map((name) => make("th", name)));
  const body = rows.slice(0, 500).map((row) => make("tr", Object.values(row).map((value) => make("td", cell(value)))));
  return make("figure", [make("figcaption", title), make("div", rows.length ? make("table", [head, ...body]) : "None.", { className: "scroll" })]);
}

const notes = (answer) => (answer.notices ?? []).map((notice) => make("p", notice.message, { className: "missing" }));
const facts = (title, row) => table(title, Object.entries(row).filter(([, value]) => value !== null).map(([name, value]) => ({ name, value })));

const actions = {
  async user({ user }) {
    const path = `users/${encodeURIComponent(user.trim())}`;
    const [{ results, notices, ...features }, ties] = await Promise.all([ask(path), ask(`${path}/ties`)]);
    const offers = results.recommendations ? [table("Recommended petitions", await ask(`${path}/recommendations`))] : [];
    return [...notes({ notices }), table("Closest ties", ties), ...offers, facts("Features", features)];
  },
  async community({ number }) {
    const dated = notes(await ask("analyses/network"));
    if (!number) return [...dated, table("The largest communities", await ask("communities"))];
    const { members, ...about } = await ask(`communities/${number}`);
    return [...dated, facts("Community", about), table("Leading members", members)];
  },
  async draft({ text, author }) {
    const score = await ask("score", { text, author: author || null });
    const chances = [["a retweet", score.p_retweet], ["a reply", score.p_reply]].filter(([, chance]) => chance !== null);
    return [...chances.map(([what, chance]) => make("h2", `Chance of ${what}: ${Math.round(100 * chance)}%`)), make("ul", (score.says ?? []).map((line) => make("li", line)))];
  },
  async cypher({ query }) {
    const answer = await ask("cypher", { query, draw: true });
    const rows = table(`${answer.rows.length} rows${answer.truncated ? ", and more that were cut" : ""}`, answer.rows);
    if (!answer.figure) return [...notes(answer), rows];
    const chart = make("div", [], { className: "chart" });
    requestAnimationFrame(() => drawChart(chart, answer.figure));
    return [...notes(answer), make("figure", chart), rows];
  },
  async report() {
    return [make("iframe", [], { srcdoc: await ask("report"), sandbox: "allow-scripts", title: "Report" })];
  },
};

function choose(name) {
  for (const form of document.forms) form.style.display = form.id === name ? "" : "none";
  for (const button of document.querySelectorAll("nav button")) button.ariaCurrent = button.dataset.for === name;
  result.replaceChildren();
}

for (const button of document.querySelectorAll("nav button")) button.onclick = () => choose(button.dataset.for);
for (const form of document.forms) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    result.replaceChildren("Working…");
    const parts = await actions[form.id](Object.fromEntries(new FormData(form))).catch((error) => [make("p", error.message, { className: "missing" })]);
    result.replaceChildren(...parts);
  };
}
choose("user");
