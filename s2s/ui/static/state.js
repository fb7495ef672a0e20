// The page's state: one immutable value, and pure functions of it.

export const INITIAL_STATE = {
  model: null, // a name; null selects the served model
  text: null, // null selects the model's first example
  openSentence: { key: null, index: 0 }, // the index applies if no sentence has the key
  subwords: false,
  edits: {}, // by sentence key: the edits of s2s/results.py, oldest first
};

/** Identifies a sentence by its content, so that its edits survive changes to other sentences. */
export function buildSentenceKey(model, sourceText, continues, occurrence) {
  return JSON.stringify([model, sourceText, continues, occurrence]);
}

export const parseSentenceKey = (key) => JSON.parse(key);

export function toggleBlock(edits, index) {
  const others = edits.filter((edit) => !(edit.kind === "block" && edit.index === index));
  return others.length < edits.length ? others : [...edits, { kind: "block", index }];
}

export function forceTarget(edits, text) {
  const others = edits.filter((edit) => !(edit.kind === "force" && edit.text === text));
  return [...others, { kind: "force", text }];
}

export function replaceWord(edits, index, currentWord, { word, ids }) {
  const previous = getActiveEdits(edits).find((e) => e.kind === "replace" && e.index === index);
  const original = previous?.original ?? currentWord;
  const others = edits.filter((edit) => edit !== previous);
  return word === original ? others : [...others, { kind: "replace", index, original, word, ids }];
}

/** Omits the edits that a later forced text overrides. Undoing that text restores them. */
export function getActiveEdits(edits) {
  const lastForceIndex = edits.findLastIndex(({ kind }) => kind === "force");
  return edits.filter(({ kind }, index) => kind === "block" || index >= lastForceIndex);
}
