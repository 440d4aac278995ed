// Offers a civil version of a textarea's text as its author types. See docs/service.md.
(() => {
  "use strict";

  const ENDPOINT = new URL("v1/rewrite", document.currentScript?.src || location.href);
  const NOTES = {
    threat: "This reads as a threat, which has no civil version: ",
    identity_attack: "This reads as an attack on a group, which has no civil version: ",
    no_acceptable_rewrite: "This may be rude, and could not be rewritten with the same meaning: ",
    unsupported: "This does not seem to be English, so it was not checked: ",
  };
  // :where() has no weight, so any rule of the site's own wins.
  const STYLE = `
    :where(.unbarb) { margin-top: .75rem; overflow-wrap: anywhere }
    :where(.unbarb p) { margin: 0 0 .6rem }
    :where(.unbarb-diff) { padding: .75rem; border-radius: .5rem; background: #8882;
      white-space: pre-wrap }
    :where(.unbarb del) { background: #e5484d40 }
    :where(.unbarb ins) { background: #30a46c45 }
    :where(.unbarb del + ins) { margin-left: .2em }
    :where(.unbarb-note) { padding-left: .6rem; border-left: 3px solid #d98c00 }
    :where(.unbarb fieldset) { min-width: 0; margin: 0 0 .6rem; padding: 0; border: 0 }
    :where(.unbarb legend) { padding: 0; font-size: .875em }
    :where(.unbarb fieldset label) { display: flex; gap: .5rem; padding: .25rem 0;
      align-items: baseline }
    :where(.unbarb button) { min-height: 2.75rem; margin: 0 .5rem .5rem 0; padding: 0 1rem;
      border: 1px solid #888; border-radius: .5rem; background: none; color: inherit;
      font: inherit; cursor: pointer }
    :where(.unbarb .unbarb-accept) { border-color: #1f5fd0; background: #1f5fd0; color: #fff }`;

  // Children that are strings become text nodes, never HTML.
  function element(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  const button = (label, onclick, className = "") =>
    element("button", { type: "button", onclick, className }, label);

  // One edit from the first word that differs to the last.
  function editTo(old, version, start) {
    const [a, b] = [old, version].map((text) => text.match(/[\p{L}\p{N}']+|[^]/gu) ?? []);
    let end = start + [...old].length;
    for (; a.length && a[0] === b[0]; b.shift()) start += [...a.shift()].length;
    for (; a.length && a.at(-1) === b.at(-1); b.pop()) end -= [...a.pop()].length;
    return { start, end, replacement: b.join("") };
  }

  function attach(textarea, { endpoint = ENDPOINT, apiKey, delay = 250, options = {} } = {}) {
    const status = element("p", { className: "unbarb-status" });
    status.setAttribute("role", "status");
    const body = element("div", {});
    const panel = element("div", { className: "unbarb" }, status, body);
    textarea.after(panel);
    const kept = new Set();
    let timer, request, writing;

    function show(message, ...nodes) {
      status.textContent = message;
      body.replaceChildren(...nodes);
    }

    function stop() {
      clearTimeout(timer);
      request?.abort();
    }

    function check() {
      if (writing) return;
      stop();
      show("");
      if (textarea.value.trim()) timer = setTimeout(ask, delay);
    }

    async function ask() {
      const { signal } = (request = new AbortController());
      const text = textarea.value;
      const key = typeof apiKey === "function" ? apiKey() : apiKey;
      let response, result;
      try {
        response = await fetch(endpoint, {
          method: "POST",
          signal,
          headers: { "Content-Type": "application/json", ...(key && { "X-API-Key": key }) },
          body: JSON.stringify({
            alternatives: 2,
            ...options,
            unresolved: "keep",
            text: text.replace(/\p{Surrogate}/gu, "\ufffd"),
          }),
        });
        result = response.ok && (await response.json());
      } catch {
        // Reported below, unless a newer text has made this one stale.
      }
      if (signal.aborted || textarea.value !== text) return;
      if (result) return offer(text, result);
      if (response?.status === 429) {
        timer = setTimeout(ask, 1000 * (Number(response.headers.get("Retry-After")) || 1));
        return show("Busy. Trying again…");
      }
      const detail = { status: response?.status };
      const tooLong = [413, 422].includes(detail.status) && text.length > 1000;
      show(tooLong ? "This text is too long to check." : "Suggestions are not available just now.");
      textarea.dispatchEvent(new CustomEvent("unbarb:error", { detail, bubbles: true }));
    }

    function offer(source, result) {
      const points = [...source]; // Offsets count code points, and a string's indices do not.
      const cut = (start, end) => points.slice(start, end).join("");
      const sentences = result.sentences.filter((s) => !kept.has(cut(s.start, s.end)));
      const notes = sentences
        .filter((s) => s.reason || s.status === "unsupported")
        .map((s) => [NOTES[s.reason ?? s.status], element("q", {}, cut(s.start, s.end))])
        .map((parts) => element("p", { className: "unbarb-note" }, ...parts));
      const rewritten = sentences.filter((s) => s.status === "rewritten");
      if (!rewritten.length) {
        return show(notes.length ? "Please check this yourself." : "No suggestions.", ...notes);
      }

      // A version is a list of edits. Each sentence has one or more, of which one is picked.
      const versions = rewritten.map((s) => [
        result.edits.filter((edit) => s.start <= edit.start && edit.end <= s.end),
        ...s.alternatives.map((text) => [editTo(cut(s.start, s.end), text, s.start)]),
      ]);
      const picked = versions.map(([first]) => first);
      function apply(edits, change = (_, added) => [added], start = 0, end = points.length) {
        const parts = [];
        for (const edit of edits) {
          parts.push(cut(start, edit.start), ...change(cut(edit.start, edit.end), edit.replacement));
          start = edit.end;
        }
        return [...parts, cut(start, end)];
      }

      const diff = element("p", { className: "unbarb-diff" });
      const marks = (removed, added) => [
        removed && element("del", {}, removed),
        added && element("ins", {}, added),
      ];
      const draw = () => diff.replaceChildren(...apply(picked.flat(), marks));
      const choices = rewritten.flatMap((sentence, index) => {
        const name = `unbarb-${Math.random()}`;
        const labels = versions[index].map((edits, rank) => {
          const radio = element("input", { type: "radio", name, checked: !rank });
          radio.setAttribute("form", ""); // The site's form must not submit it.
          radio.onchange = () => {
            picked[index] = edits;
            draw();
          };
          const text = apply(edits, undefined, sentence.start, sentence.end).join("");
          return element("label", {}, radio, text);
        });
        const legend = element("legend", {}, "Ways to say it");
        return labels.length > 1 ? [element("fieldset", {}, legend, ...labels)] : [];
      });

      function accept() {
        const civil = apply(picked.flat()).join("");
        const undo = () => write(civil, source) && offer(source, result);
        if (write(source, civil)) show("Changed.", ...notes, button("Undo", undo));
      }
      function keep() {
        for (const sentence of rewritten) kept.add(cut(sentence.start, sentence.end));
        show("Your own words are kept.", ...notes);
        textarea.focus();
      }
      draw();
      const actions = [button("Use this", accept, "unbarb-accept"), button("Keep my words", keep)];
      show("A more civil version:", diff, ...choices, ...notes, ...actions);
    }

    // Only over the text that the offer was made for: the site's own code may have changed it.
    function write(expected, text) {
      if (textarea.value !== expected) return check();
      // The prototype's setter and an input event, so that frameworks see the change.
      Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(textarea, text);
      writing = true;
      textarea.dispatchEvent(new Event("input", { bubbles: true }));
      writing = false;
      textarea.focus();
      return true;
    }

    const listeners = new AbortController();
    const listen = (target, type, handler) =>
      target?.addEventListener(type, handler, { signal: listeners.signal });
    listen(textarea, "input", check);
    listen(textarea.form, "reset", () => setTimeout(check));
    check();
    return {
      check,
      detach() {
        stop();
        listeners.abort();
        panel.remove();
      },
    };
  }

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  window.Unbarb = { attach };

  const attachMarked = () =>
    document.querySelectorAll("textarea[data-unbarb]").forEach((textarea) => attach(textarea));
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", attachMarked);
  else attachMarked();
})();
