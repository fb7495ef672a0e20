// Derives a snapshot, which is everything that the views render, from a state.

import { callEndpoint, ResponseCache } from "./server.js";
import { buildSentenceKey } from "./state.js";

const translations = new ResponseCache("translate_text", 1);
const editedSentences = new ResponseCache("apply_edits", 500);

export const invalidateTranslation = () => translations.clear();

/** A snapshot without a translation. `model` is the last one loaded, for the labels. */
export function buildEmptySnapshot(state, model, messages = []) {
  return { state, model, sentences: [], openSentence: null, messages };
}

/** The arguments that identify `sentence` to the server's sentence actions. */
export function buildSentenceRequest(model, { source, continues }) {
  return { model: model.name, version: model.version, source_text: source.text, continues };
}

export const joinTranslations = (sentences) =>
  sentences.map(({ gap, target }) => gap + target.text).join("");

/** The snapshot's own `state` has the defaults filled in, and lacks any edit that was rejected. */
export async function loadSnapshot(requestedState, previousModel) {
  const messages = [];
  const state = await resolveDefaults(requestedState, previousModel, messages);
  const translate = () => translateState(state, messages);
  return translate().catch((error) => {
    if (error.type !== "ModelChangedError") throw error;
    invalidateTranslation();
    return translate();
  });
}

async function resolveDefaults(state, previousModel, messages) {
  let { model, text } = state;
  if (!previousModel) {
    const { names } = await callEndpoint("list_models");
    if (model !== null && !names.includes(model)) {
      messages.push(`the link's model, “${model}”, is not here; this is ${names[0]}`);
    }
    if (!names.includes(model)) model = names[0];
  }
  if (text === null || (previousModel && model !== previousModel.name)) {
    const { examples, source_language } = await callEndpoint("get_model", { model });
    // An example in another language is replaced; text that the user typed is kept.
    const isTyped = text && !previousModel.examples.some((example) => example.text === text);
    if (text === null || (!isTyped && source_language !== previousModel.source_language)) {
      text = examples[0]?.text ?? "";
    }
  }
  return { ...state, model, text };
}

async function translateState(state, messages) {
  const result = await translations.get({ model: state.model, text: state.text });
  const { model } = result;
  const edits = { ...state.edits };
  const occurrenceCounts = new Map();
  const loadSentence = async (original, index) => {
    const { source, continues, notes } = original;
    const occurrence = occurrenceCounts.get(source.text) ?? 0;
    occurrenceCounts.set(source.text, occurrence + 1);
    const key = buildSentenceKey(model.name, source.text, continues, occurrence);
    const [sentence, requestedEdits] = await applyEdits(
      model,
      original,
      edits[key] ?? [],
      messages,
    );
    if (key in edits) edits[key] = requestedEdits;
    const wholeSource = result.whole_sources[result.whole_source_indices[index]];
    return {
      ...sentence,
      key,
      notes,
      original,
      requestedEdits,
      wholeSource,
      gap: result.gaps[index],
    };
  };
  const sentences = await Promise.all(result.sentences.map(loadSentence));

  let index = sentences.findIndex(({ key }) => key === state.openSentence.key);
  if (index < 0) index = Math.max(0, Math.min(state.openSentence.index, sentences.length - 1));
  const openSentence = sentences[index] ?? null;
  return {
    state: { ...state, edits, openSentence: { key: openSentence?.key ?? null, index } },
    model,
    sentences,
    openSentence,
    messages,
  };
}

/** Returns the sentence and the edits that produced it. A rejected edit is dropped, newest first. */
async function applyEdits(model, original, edits, messages) {
  if (!edits.length) return [original, edits];
  try {
    return [await editedSentences.get({ ...buildSentenceRequest(model, original), edits }), edits];
  } catch (error) {
    if (!["S2SError", "ValidationError"].includes(error.type)) throw error;
    messages.push(error.message);
    return applyEdits(model, original, edits.slice(0, -1), messages);
  }
}
