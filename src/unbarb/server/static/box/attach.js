// Give each box its panel, and ask the service as its author types. See docs/comment-box.md.
const WATCH_MILLISECONDS = 200;
const defaults = {
  endpoint: new URL("v1/rewrite", document.currentScript?.src || location.href),
  delay: 250,
  timeout: 8000,
  options: {},
  strings: {},
};
const attached = new Map();
const detached = new WeakSet();

// The panel follows the box's label, which would otherwise read it out, and any row that it is in.
function anchorOf(box) {
  let anchor = box.closest("label") ?? box;
  if (anchor.nextElementSibling?.control === box) anchor = anchor.nextElementSibling;
  while (anchor.parentElement && anchor.parentElement !== document.body) {
    const { display, flexDirection, gridTemplateColumns } = getComputedStyle(anchor.parentElement);
    const row = display.endsWith("flex") && flexDirection.startsWith("row");
    if (!row && !(display.endsWith("grid") && gridTemplateColumns.includes(" "))) break;
    anchor = anchor.parentElement;
  }
  return anchor;
}

function attach(box, given) {
  if (attached.has(box)) return attached.get(box).update(given);
  detached.delete(box);
  const field = fieldOf(box);
  const own = { ...given };
  const setting = (name) => own[name] ?? defaults[name];
  const say = (name) =>
    own.strings?.[name] ??
    (name === "selfHarm" ? box.dataset.unbarbSelfHarm : undefined) ??
    defaults.strings[name] ??
    STRINGS[name];
  const panel = new Panel(say, { accept, keep, undo });
  let kept = new Kept();
  let choices = new Map();
  let text, locked, shown, changed, timer, request, writing, composing, wasConnected, parent;

  const fire = (name, detail) =>
    box.dispatchEvent(new CustomEvent(`unbarb:${name}`, { detail, bubbles: true, composed: true }));
  function count(name, offers) {
    const categories = [...new Set(offers.flatMap((offer) => offer.flags))];
    if (offers.length) fire(name, { sentences: offers.length, categories });
  }

  function stop() {
    clearTimeout(timer);
    request?.abort();
    shown = changed = null;
  }

  function check() {
    if (writing) return;
    stop();
    [text, locked] = [field.read(), field.locked()];
    kept.follow(text);
    panel.show("");
    if (!text.trim()) [kept, choices] = [new Kept(), new Map()];
    else if (!locked && !composing) timer = setTimeout(ask, setting("delay"));
  }

  // A site's own code changes a box without any event.
  function isCurrent() {
    const same = text === field.read() && locked === field.locked();
    if (!same) check();
    return same;
  }

  async function ask() {
    const { signal } = (request = new AbortController());
    const apiKey = setting("apiKey");
    const key = typeof apiKey === "function" ? apiKey() : apiKey;
    const fields = { alternatives: 2, quotes: "allow", policy: box.dataset.unbarbPolicy || undefined };
    let response, result;
    timer = setTimeout(() => panel.hint("checking"), 500);
    try {
      response = await fetch(setting("endpoint"), {
        method: "POST",
        signal: AbortSignal.any([signal, AbortSignal.timeout(setting("timeout"))]),
        headers: { "Content-Type": "application/json", ...(key && { "X-API-Key": key }) },
        body: JSON.stringify({
          ...fields,
          ...defaults.options,
          ...own.options,
          unresolved: "keep",
          text: text.replace(/\p{Surrogate}/gu, "\ufffd"),
        }),
      });
      result = response.ok && (await response.json());
    } catch {
      // Reported below, unless a newer text has made this one stale.
    }
    if (signal.aborted || !isCurrent()) return;
    clearTimeout(timer);
    if (Array.isArray(result?.sentences)) return offer(result);
    if (response?.status === 429) {
      timer = setTimeout(ask, 1000 * (Number(response.headers.get("Retry-After")) || 1));
      return panel.show("busy");
    }
    const status = response?.status;
    panel.show([413, 422].includes(status) && text.length > 1000 ? "tooLong" : "unavailable");
    fire("error", { status });
  }

  function offer(result) {
    fire("checked", { categories: result.categories, flags: result.flags });
    if (result.flags.includes("self_harm")) {
      const message = say("selfHarm");
      const nodes = message ? [element("p", { className: "care" }, message)] : [];
      return panel.show("", { nodes, spoken: message });
    }
    const found = findOffers(text, result, field.limit() - text.length);
    const [offers, notes] = [found.offers, found.notes].map((all) => all.filter((o) => !kept.has(o)));
    const marked = notes.map((note) => panel.note(text, note));
    if (!offers.length) {
      const spoken = notes.map((note) => panel.why(note)).join(" ");
      return panel.show(notes.length ? "rephrase" : "none", { nodes: marked, spoken });
    }
    shown = { offers, marked, result };
    // Typing on brings the same offer again. It keeps its choices, and is not counted again.
    const fresh = [];
    for (const o of offers) {
      const name = text.slice(o.start, o.edits.at(-1).end).trim();
      if (!choices.has(name)) fresh.push(o);
      choices.set(name, (o.choice = { wanted: true, ...choices.get(name) }));
    }
    const nodes = [...offers.map((...each) => panel.offer(text, ...each)), ...marked];
    const versions = offers.map((o) => applied(text, o.picked, o.start, o.end).trim());
    const spoken = versions.map((version) => version || say("dropped")).join(" ");
    panel.show("offer", { nodes, buttons: ["accept", "keep"], spoken });
    count("shown", fresh);
  }

  function quietly(change) {
    writing = true;
    const result = change();
    writing = false;
    kept.follow((text = field.read()));
    return result;
  }

  function accept() {
    if (!shown || !isCurrent()) return;
    const { offers, marked, result } = shown;
    const [wanted, others] = [true, false].map((is) => offers.filter((o) => o.choice.wanted === is));
    if (!wanted.length) return keep();
    const [before, edits] = [text, wanted.flatMap((o) => o.picked)];
    if (applied(text, edits).length > Math.max(field.limit(), text.length)) return panel.hint("noRoom");
    others.forEach((o) => kept.add(o));
    shown = null;
    changed = { before, result, steps: quietly(() => field.write(edits)) };
    panel.show("accepted", { nodes: marked, buttons: ["undo"] });
    count("accepted", wanted);
    count("kept", others);
  }

  function keep() {
    if (!shown || !isCurrent()) return;
    const { offers, marked } = shown;
    offers.forEach((o) => kept.add(o));
    shown = null;
    panel.show("kept", { nodes: marked });
    box.focus({ preventScroll: true });
    count("kept", offers);
  }

  // `done` of its steps have been undone by the browser.
  function takeBack({ before, result, steps }, done) {
    changed = null;
    box.focus({ preventScroll: true });
    quietly(() => {
      for (let step = done; step < steps && field.read() !== before; step++) document.execCommand("undo");
      if (field.read() !== before) field.write([editTo(field.read(), before, 0)]);
    });
    if (text === before) offer(result);
    else check();
  }

  function undo() {
    if (changed && isCurrent()) takeBack(changed, 0);
  }

  function typed(event) {
    if (writing) return;
    if (event.inputType !== "historyUndo" || !changed) return check();
    setTimeout(takeBack, 0, changed, 1); // A command cannot run inside another's event.
    [changed, text] = [null, field.read()];
  }

  function place() {
    wasConnected ||= box.isConnected;
    if (wasConnected && !box.isConnected) return leave();
    const container = setting("container");
    if (container && panel.host.parentNode !== container) container.append(panel.host);
    if (container || (panel.host.isConnected && parent === box.parentNode)) return;
    parent = box.parentNode;
    anchorOf(box).after(panel.host);
  }

  function leave() {
    stop();
    clearInterval(watch);
    sizes.disconnect();
    listeners.abort();
    panel.host.remove();
    attached.delete(box);
  }

  const listeners = new AbortController();
  const listen = (name, handler) => box.addEventListener(name, handler, { signal: listeners.signal });
  listen("input", typed);
  for (const name of ["compositionstart", "compositionend"]) {
    listen(name, () => {
      composing = name === "compositionstart";
      check();
    });
  }
  const watch = setInterval(isCurrent, WATCH_MILLISECONDS);
  const sizes = new ResizeObserver(() => (panel.host.hidden = !box.getClientRects().length));
  sizes.observe(box);
  const handle = {
    check,
    detach() {
      detached.add(box);
      leave();
    },
  };
  function update(settings) {
    if (settings) {
      Object.assign(own, settings);
      place();
      check();
    }
    return handle;
  }
  attached.set(box, { update, place });
  place();
  panel.host.hidden = !box.getClientRects().length;
  check();
  return handle;
}

function configure(settings) {
  const strings = { ...defaults.strings, ...settings.strings };
  Object.assign(defaults, settings, { strings });
  for (const box of attached.values()) box.update({});
}

function scan() {
  // A cloned form brings an empty copy of its panel.
  for (const copy of document.querySelectorAll("unbarb-panel")) if (!copy.shadowRoot) copy.remove();
  for (const box of [...attached.values()]) box.place();
  const marked = document.querySelectorAll(":is(textarea, input, [contenteditable])[data-unbarb]");
  for (const box of marked) if (!attached.has(box) && !detached.has(box)) attach(box);
}

if (!window.Unbarb?.attach) {
  window.Unbarb = { attach, configure };
  const watched = { childList: true, subtree: true, attributeFilter: ["data-unbarb"] };
  new MutationObserver(scan).observe(document, watched);
  scan();
}
