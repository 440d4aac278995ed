// The panel. Its height never changes, and each button keeps its place, so nothing on the page moves.
const STYLE = `
  :host { display: block; box-sizing: border-box; width: 100%; margin: .5rem 0 }
  :host([hidden]) { display: none !important }
  * { box-sizing: border-box }
  .frame { display: flex; flex-direction: column; gap: .35rem; contain: size; overflow: hidden;
    height: var(--unbarb-height, 12rem); font: var(--unbarb-font, inherit); text-align: start;
    color: var(--unbarb-color, inherit); background: var(--unbarb-background, none);
    letter-spacing: normal; text-transform: none; text-indent: 0; white-space: normal;
    line-height: 1.4; overflow-wrap: anywhere }
  p { margin: 0 }
  .top { display: flex; flex: none; gap: .5rem; align-items: center; min-height: 2rem;
    font-size: .875em }
  .unbarb-undo { min-height: 2rem }
  .unbarb-undo:disabled { display: none }
  .body { flex: 1; min-height: 0; overflow-y: auto }
  /* Phones hide scroll bars, so a shadow shows that there is more. */
  @supports (animation-timeline: scroll()) {
    .body { animation: more linear; animation-timeline: scroll(self) } }
  @keyframes more { 0%, 90% { box-shadow: inset 0 -.9rem .6rem -.6rem #888 } }
  .item, .unbarb-note, .care { margin-bottom: .5rem }
  .why, legend { padding: 0; font-size: .875em }
  .unbarb-diff { display: block; flex: 1; padding: .4rem .6rem; white-space: pre-wrap;
    border-radius: var(--unbarb-radius, .5rem); background: var(--unbarb-surface, #8882) }
  del { background: var(--unbarb-removed, #e5484d40) }
  ins { background: var(--unbarb-added, #30a46c45) }
  del + ins { margin-left: .2em }
  .unbarb-note, .care { padding-left: .6rem; border-left: 3px solid var(--unbarb-note, #d98c00) }
  fieldset { min-width: 0; margin: .25rem 0 0; padding: 0; border: 0 }
  label { display: flex; gap: .5rem; align-items: baseline; padding: .15rem 0 }
  input { flex: none; accent-color: var(--unbarb-accent, #1f5fd0) }
  .actions { display: flex; flex: none; gap: .5rem; padding: 2px }
  button { min-height: 2.75rem; padding: 0 .8rem; border: 1px solid #888; background: none;
    border-radius: var(--unbarb-radius, .5rem); color: inherit; font: inherit; cursor: pointer;
    overflow-wrap: normal; touch-action: manipulation }
  .unbarb-accept { border-color: transparent; background: var(--unbarb-accent, #1f5fd0);
    color: var(--unbarb-accent-color, #fff) }
  button:disabled { visibility: hidden }
  .spoken { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }`;

// A sheet made in code needs nothing of a Content-Security-Policy.
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);

// Children that are strings become text nodes, never HTML.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

class Panel {
  host = element("unbarb-panel", { className: "unbarb" });

  // `say` gives a string by its name, and `actions` has what each button does.
  constructor(say, actions) {
    this.say = say;
    this.status = element("p", { className: "unbarb-status" });
    this.status.setAttribute("role", "status");
    this.quiet = element("p", {});
    this.body = element("div", { className: "body" });
    this.body.setAttribute("role", "group");
    this.buttons = Object.entries(actions).map(([name, onclick]) =>
      element("button", { type: "button", name, onclick, className: `unbarb-${name}` }),
    );
    const [accept, keep, undo] = this.buttons; // Undo is far from a finger that taps twice.
    const top = element("div", { className: "top" }, this.status, this.quiet, undo);
    const row = element("div", { className: "actions" }, accept, keep);
    const root = this.host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(element("div", { className: "frame" }, top, this.body, row));
    // They are not the form's, and the site's own handlers should not take them for its.
    for (const name of ["input", "change"]) root.addEventListener(name, (e) => e.stopPropagation());
  }

  show(status, { nodes = [], buttons = [], spoken = "" } = {}) {
    const aloud = spoken && element("span", { className: "spoken" }, ` ${spoken}`);
    this.status.replaceChildren(...[status && this.say(status), aloud].filter(Boolean));
    this.hint(status || nodes.length ? "" : "idle");
    this.body.replaceChildren(...nodes);
    this.body.setAttribute("aria-label", this.say("label"));
    if (nodes.length) this.body.tabIndex = 0; // So that keys can scroll it.
    else this.body.removeAttribute("tabindex");
    for (const button of this.buttons) {
      button.textContent = this.say(button.name);
      button.disabled = !buttons.includes(button.name);
    }
  }

  // Seen, and not announced.
  hint(name) {
    this.quiet.textContent = name && this.say(name);
  }

  why({ flags, status }) {
    if (status === "unsupported") return this.say(status);
    const gravest = ["threat", "identity_attack", "insult", "condescension", "profanity"];
    return this.say(gravest.find((name) => flags.includes(name)) ?? "listed");
  }

  note(text, note) {
    const ask = note.status === "unsupported" ? "" : ` ${this.say("noRewrite")}`;
    const why = element("p", { className: "why" }, this.why(note) + ask);
    const sentence = element("q", {}, text.slice(note.start, note.end).trim());
    return element("div", { className: "unbarb-note" }, why, sentence);
  }

  // The author's choices are written to `offer.choice`, which outlasts the offer.
  offer(text, offer, index, offers) {
    const { choice } = offer;
    const wording = (edits) => edits.map((edit) => edit.replacement).join();
    offer.picked = offer.versions.find((v) => wording(v) === choice.wording) ?? offer.versions[0];
    if (offers.length === 1) choice.wanted = true;
    const diff = element("span", { className: "unbarb-diff" });
    const draw = () => {
      let done = offer.start;
      diff.replaceChildren();
      for (const { start, end, replacement } of offer.picked) {
        diff.append(text.slice(done, start));
        if (start < end) diff.append(element("del", {}, text.slice(start, end)));
        if (replacement) diff.append(element("ins", {}, replacement));
        done = end;
      }
      diff.append(text.slice(done, offer.end));
    };
    draw();
    const tick = element("input", { type: "checkbox", checked: choice.wanted });
    tick.onchange = () => (choice.wanted = tick.checked);
    const labels = offer.versions.map((edits) => {
      const checked = edits === offer.picked;
      const radio = element("input", { type: "radio", name: `offer-${index}`, checked });
      radio.onchange = () => {
        [offer.picked, choice.wording] = [edits, wording(edits)];
        draw();
      };
      const version = applied(text, edits, offer.start, offer.end).trim();
      return element("label", {}, radio, version || this.say("dropped"));
    });
    const legend = element("legend", {}, this.say("choices"));
    return element(
      "div",
      { className: "item" },
      offers.length > 1 ? element("label", {}, tick, diff) : diff,
      element("p", { className: "why" }, this.why(offer)),
      labels.length > 1 && element("fieldset", {}, legend, ...labels),
    );
  }
}
