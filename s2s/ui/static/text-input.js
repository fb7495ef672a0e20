// Gradio's text input, and the examples that fill it.

import { createElement, getElement } from "./dom.js";
import { replaceChildrenKeepingFocus } from "./keyboard.js";
import { getState, reloadSnapshot, subscribe, updateState } from "./store.js";

const DEBOUNCE_MS = 250;

/** Gradio mounts the input shortly after the markup around it. */
export const textInput = await new Promise(function pollInput(resolve) {
  const input = document.querySelector("#text-input textarea");
  if (input) resolve(input);
  else setTimeout(pollInput, 10, resolve);
});

export function initTextInput() {
  textInput.addEventListener("input", () => {
    const text = textInput.value;
    // A long text is costly to translate, so its debounce interval is longer.
    const debounceMs = DEBOUNCE_MS + Math.min(text.length / 4, 1000);
    if (text !== getState().text) updateState({ text }, debounceMs);
  });
  // Native events, because Gradio's own `submit` fires a frame later.
  getElement("text-input").querySelector("button").addEventListener("click", reloadSnapshot);
  textInput.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
    if (key === "Enter" && !shiftKey && !isComposing) reloadSnapshot();
  });
  subscribe(renderText);
  subscribe(renderExamples);
}

function renderText({ state, model }) {
  if (state.text !== null && state.text !== textInput.value) {
    textInput.value = state.text;
    textInput.dispatchEvent(new Event("input", { bubbles: true })); // or Gradio restores its copy
  }
  if (!model) return;
  const label = getElement("text-input").querySelector("[data-testid=block-info]");
  label.textContent = model.source_language;
  textInput.ariaLabel = model.source_language; // Gradio's label element includes the button
}

function renderExamples({ state, model, openSentence }) {
  const examples = model?.examples ?? [];
  const current = examples.find(({ text }) => text === state.text);
  const createButton = (example) => {
    const { title, text } = example;
    const click = () => updateState({ text });
    return createElement(
      "button",
      { title: text, "aria-current": example === current, click },
      title,
    );
  };
  replaceChildrenKeepingFocus(getElement("examples"), examples.map(createButton));
  // The server checked the caption against the model's own translation, not an edited one.
  const isVerified = openSentence && !openSentence.edits.length;
  getElement("caption").textContent = isVerified ? (current?.caption ?? "") : "";
}
