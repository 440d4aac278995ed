// Read and change a textarea or an editable element. Offsets count UTF-16 units.
// Changes go through execCommand, the one way that keeps the browser's undo history. It also fires
// the input event that frameworks listen for.
const type = (text) => document.execCommand(text ? "insertText" : "delete", false, text);

function applied(text, edits, start = 0, end = text.length) {
  let result = "";
  for (const edit of edits) {
    result += text.slice(start, edit.start) + edit.replacement;
    start = edit.end;
  }
  return result + text.slice(start, end);
}

const plainField = (box) => ({
  read: () => box.value,
  locked: () => box.readOnly || box.matches(":disabled"),
  limit: () => (box.maxLength < 0 ? Infinity : box.maxLength),
  // Returns the number of steps that undoing it takes.
  write(edits) {
    const [old, { start }, { end }] = [box.value, edits[0], edits.at(-1)];
    box.focus({ preventScroll: true });
    box.setSelectionRange(start, end);
    if (!type(applied(old, edits, start, end)) || box.value === old) {
      const { set } = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value");
      set.call(box, applied(old, edits));
      box.dispatchEvent(new Event("input", { bubbles: true }));
      return 0;
    }
    box.setSelectionRange(box.value.length, box.value.length);
    return 1;
  },
});

function richField(box) {
  let pieces = [];

  // Quotes, code and what cannot be edited are not the author's prose, and are not sent.
  function read() {
    let text = "";
    pieces = [];
    (function walk(node) {
      if (node.nodeType === Node.TEXT_NODE) {
        pieces.push({ node, start: text.length });
        const kept = getComputedStyle(node.parentElement).whiteSpace.match(/pre|break/);
        text += kept ? node.data : node.data.replace(/[\n\t]/g, " ");
      } else if (node.nodeName === "BR") {
        text += "\n";
      } else if (node.nodeType === Node.ELEMENT_NODE) {
        const { display } = getComputedStyle(node);
        const block = node !== box && !/^(inline|contents|none)/.test(display);
        if (block && text && !text.endsWith("\n")) text += "\n";
        const apart = "blockquote, q, pre, code, img, [contenteditable=false]";
        if (node !== box && node.matches(apart)) text += block ? "\n" : "`x`";
        else if (display !== "none") node.childNodes.forEach(walk);
        if (block && !text.endsWith("\n")) text += "\n";
      }
    })(box);
    return text;
  }

  function point(offset, opening) {
    const ends = (piece) => piece.start + piece.node.length;
    const piece = opening
      ? (pieces.findLast((p) => p.start <= offset && offset <= ends(p)) ??
        pieces.find((p) => p.start >= offset))
      : pieces.findLast((p) => p.start < offset);
    const { node, start } = piece ?? pieces[0];
    return [node, Math.max(0, Math.min(offset - start, node.length))];
  }

  return {
    read,
    locked: () => !box.isContentEditable || box.ariaReadOnly === "true",
    limit: () => Number(box.getAttribute("maxlength") ?? Infinity),
    // Edit by edit, from the last, so that the formatting between them stays.
    write(edits) {
      box.focus({ preventScroll: true });
      const selection = getSelection();
      for (const { start, end, replacement } of [...edits].reverse()) {
        read();
        selection.setBaseAndExtent(...point(start, start < end), ...point(end, false));
        type(replacement);
      }
      selection.selectAllChildren(box);
      selection.collapseToEnd();
      return edits.length;
    },
  };
}

const fieldOf = (box) => (box.matches("textarea, input") ? plainField(box) : richField(box));
