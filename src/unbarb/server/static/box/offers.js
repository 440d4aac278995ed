// From the service's result to what is offered, and the memory of what the author has kept.

// One edit from the first word that differs to the last.
function editTo(old, version, start) {
  const [a, b] = [old, version].map((text) => text.match(/[\p{L}\p{N}']+|[^]/gu) ?? []);
  let end = start + old.length;
  for (; a.length && a[0] === b[0]; b.shift()) start += a.shift().length;
  for (; a.length && a.at(-1) === b.at(-1); b.pop()) end -= a.pop().length;
  return { start, end, replacement: b.join("") };
}

// An offer has `versions`, each a list of edits. A note is a sentence that has none.
function findOffers(text, result, room) {
  const units = [0]; // The service counts code points, and a string's indices do not.
  for (const point of text) units.push(units.at(-1) + point.length);
  const placed = (part) => ({ ...part, start: units[part.start], end: units[part.end] });
  const sentences = result.sentences.map(placed);
  const quotes = [...text.matchAll(/(?<![\p{L}\p{N}])"[^"]+"|“[^”]+”|«[^»]+»/gu)];
  const quoted = ({ start, end }) => quotes.some((q) => q.index < end && start < q.index + q[0].length);
  const growth = (edits) => edits.reduce((sum, e) => sum + e.replacement.length - e.end + e.start, 0);

  const offers = [];
  const rewritten = sentences.filter((sentence) => sentence.status === "rewritten");
  for (const edit of result.edits.map(placed)) {
    // Dropping a sentence takes a space along, and one edit may drop two.
    const touched = rewritten.filter((s) => s.start < edit.end && edit.start < s.end);
    const own = touched.length ? touched : rewritten.filter((s) => s.start <= edit.start).slice(-1);
    if (!own.length) continue;
    if (!offers.at(-1)?.sentences.includes(own[0])) offers.push({ sentences: [], edits: [] });
    const offer = offers.at(-1);
    offer.sentences = [...new Set([...offer.sentences, ...own])];
    offer.edits.push(edit);
  }
  const notes = sentences.filter((s) => s.status !== "rewritten" && (s.status !== "clean" || s.flags.length));
  for (const offer of offers) {
    const [first, last] = [offer.sentences[0], offer.sentences.at(-1)];
    offer.start = Math.min(first.start, offer.edits[0].start);
    offer.end = Math.max(last.end, offer.edits.at(-1).end);
    offer.flags = [...new Set(offer.sentences.flatMap((sentence) => sentence.flags))];
    const others = (first === last ? first.alternatives : []).map((version) => [
      editTo(text.slice(first.start, first.end), version, first.start),
    ]);
    const mine = offer.edits.filter((edit) => !quoted(edit));
    const versions = mine.length ? [mine, ...others.filter((edits) => !edits.some(quoted))] : [];
    offer.versions = versions.filter((edits) => growth(edits) <= Math.max(room, 0));
    if (versions.length && !offer.versions.length) notes.push(offer);
  }
  const wholly = (s) => quotes.some((q) => q.index <= s.start && s.end <= q.index + q[0].length + 1);
  return {
    offers: offers.filter((offer) => offer.versions.length),
    notes: notes.filter((note) => !wholly(note)).sort((a, b) => a.start - b.start),
  };
}

// Kept sentences are followed by their places, since their author goes on typing in them.
class Kept {
  #text = "";
  #spans = [];
  #sentences = new Set();

  follow(text) {
    const old = this.#text;
    const most = Math.min(old.length, text.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === text[head]) head++;
    while (tail < most - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const shift = text.length - old.length;
    const rest = old.length - tail;
    const replaced = head < rest && head < rest + shift; // As by a paste: those are new words.
    this.#spans = this.#spans
      .filter(({ start, end }) => !(replaced && start < rest && head < end))
      .map(({ start, end, flags }) => ({
        start: start < head ? start : Math.max(start, rest) + shift,
        end: end <= head ? end : end > rest ? end + shift : head,
        flags,
      }))
      .filter(({ start, end }) => start < end);
    this.#text = text;
  }

  add({ start, end, flags }) {
    this.#spans.push({ start, end, flags });
    this.#sentences.add(this.#text.slice(start, end).trim());
  }

  // Not if it has gained another kind of rudeness, or an edit in words that were added.
  has({ start, end, edits, flags }) {
    const spans = this.#spans.filter((span) => flags.every((flag) => span.flags.includes(flag)));
    const inside = (edit) => spans.some((span) => span.start <= edit.end && edit.start < span.end);
    if (this.#sentences.has(this.#text.slice(start, end).trim())) return true;
    return (edits ?? [{ start, end }]).every(inside);
  }
}
