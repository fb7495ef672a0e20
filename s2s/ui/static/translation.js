// The translation card: the list of sentences, the open sentence's words, and its edits.

import { createElement, formatMessage, formatPercent, getElement } from "./dom.js";
import { enableArrowKeys, replaceChildrenKeepingFocus } from "./keyboard.js";
import { getActiveEdits } from "./state.js";
import { getSnapshot, subscribe, updateEdits, updateState } from "./store.js";

export function initTranslation() {
  for (const id of ["sentences", "target", "source"]) enableArrowKeys(getElement(id));
  getElement("reset").addEventListener("click", () => undoEdits(() => []));
  subscribe((snapshot) => {
    const { model, openSentence } = snapshot;
    getElement("translation").hidden = !openSentence;
    renderSentenceList(snapshot);
    if (openSentence) {
      renderWords(openSentence, model);
      renderEdits(openSentence);
    } else {
      for (const id of ["target", "source"]) getElement(id).replaceChildren();
    }
  });
}

function renderSentenceList({ sentences, state }) {
  const openIndex = state.openSentence.index;
  const createItem = ({ key, gap, target }, index) => {
    const click = () => updateState({ openSentence: { key, index } });
    const attributes = { role: "button", tabindex: -1, "aria-current": index === openIndex, click };
    return [gap, createElement("span", attributes, target.text || "…")];
  };
  const isParagraph = sentences.length > 1;
  getElement("paragraph").hidden = !isParagraph;
  getElement("position").textContent = `Sentence ${openIndex + 1} of ${sentences.length}`;
  const items = isParagraph ? sentences.flatMap(createItem) : [];
  replaceChildrenKeepingFocus(getElement("sentences"), items, openIndex);
}

function renderWords({ source, target, confidence, blocked, notes, original }, model) {
  const getTargetAttributes = (index) => ({
    class: original.target.words.includes(target.words[index]) ? "word" : "word changed",
    style: `--confidence:${confidence[index]}`,
    title: `${formatPercent(confidence[index])} sure`,
  });
  const getSourceAttributes = (index) => ({
    class: blocked.includes(index) ? "word blocked" : "word",
    "aria-pressed": blocked.includes(index),
  });
  const sourceNodes = model.has_attention
    ? createWordNodes(source, "source", getSourceAttributes)
    : [source.text];
  replaceChildrenKeepingFocus(
    getElement("target"),
    createWordNodes(target, "target", getTargetAttributes),
  );
  replaceChildrenKeepingFocus(getElement("source"), sourceNodes);
  getElement("source").role = model.has_attention ? "toolbar" : null;
  getElement("source").ariaLabel = model.has_attention
    ? "Source words: choose one to block it"
    : null;
  const noteItems = notes.map((note) => createElement("li", {}, formatMessage(note)));
  getElement("notes").replaceChildren(...noteItems);
}

function renderEdits(sentence) {
  const { edits, requestedEdits, blocked, original } = sentence;
  const createItem = (edit) => {
    const requestedEdit = requestedEdits[edits.indexOf(edit)];
    const click = () => undoEdits((current) => current.filter((other) => other !== requestedEdit));
    const label = describeEdit(edit, sentence);
    return createElement("button", { "aria-label": `Undo: ${label}`, click }, label);
  };
  getElement("edits").replaceChildren(...getActiveEdits(edits).map(createItem));
  getElement("steering").hidden = !edits.length;
  getElement("blocking").hidden = !blocked.length;
  getElement("original").textContent = original.target.text;
}

function describeEdit(edit, { source, target }) {
  if (edit.kind === "block") return `blocked “${source.words[edit.index]}”`;
  if (edit.kind === "force") return `forced “${edit.text}”`;
  const isApplied = target.words[edit.index]?.toLowerCase() === edit.word.toLowerCase();
  return `${edit.original} → ${edit.word}${isApplied ? "" : " (does not apply)"}`;
}

function undoEdits(transform) {
  // The clicked button is about to be removed.
  getElement("target").querySelector('[tabindex="0"]')?.focus({ preventScroll: true });
  updateEdits(getSnapshot().openSentence, transform);
}

/** The text with its original spacing, and an element around each word. */
function createWordNodes({ text, spans }, side, getAttributes) {
  const characters = [...text]; // spans count code points, as Python does
  const nodes = [];
  let offset = 0;
  spans.forEach(([start, end], index) => {
    if (end <= Math.max(start, offset)) return;
    const attributes = { role: "button", tabindex: -1, "data-side": side, "data-word": index };
    const word = characters.slice(Math.max(start, offset), end).join("");
    nodes.push(characters.slice(offset, start).join(""));
    nodes.push(createElement("span", { ...attributes, ...getAttributes(index) }, word));
    offset = end;
  });
  return [...nodes, characters.slice(offset).join("")];
}
