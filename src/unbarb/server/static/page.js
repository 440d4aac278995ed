const [comment, key, policy, categories] = ["comment", "key", "policy", "categories"].map((id) =>
  document.getElementById(id),
);
const box = Unbarb.attach(comment, { apiKey: () => key.value });
const NAMES = {
  profanity: "Profanity",
  insult: "Insult",
  threat: "Threat",
  identity_attack: "Identity attack",
  condescension: "Condescension",
  self_harm: "Self-harm",
};

function draw(scores = {}, flags = []) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const rows = Object.entries(NAMES).map(([name, title]) => {
    const value = scores[name] ?? 0;
    const row = make("label", { className: flags.includes(name) ? "flagged" : "" });
    row.append(title, make("meter", { value }), make("span", { textContent: value.toFixed(2) }));
    return row;
  });
  categories.replaceChildren(...rows);
}

draw();
comment.addEventListener("input", () => comment.value.trim() || draw());
comment.addEventListener("unbarb:checked", ({ detail }) => draw(detail.categories, detail.flags));
comment.addEventListener("unbarb:error", (event) => {
  if (event.detail.status === 401) document.getElementById("key-row").hidden = false;
});
key.addEventListener("input", box.check);
policy.addEventListener("change", () => {
  comment.dataset.unbarbPolicy = policy.value;
  box.check();
});
