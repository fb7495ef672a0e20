// Converts the state to a URL and back.

import { ROOT_URL } from "./server.js";
import { buildSentenceKey, INITIAL_STATE, parseSentenceKey } from "./state.js";

// Servers and proxies reject a longer query, but a fragment is never sent to them.
const MAX_QUERY_LENGTH = 4000;

const isEmbedded = `${location.origin}${location.pathname.replace(/\/?$/, "/")}` !== ROOT_URL.href;

/** `sentenceKeys`, if given, limits the link's edits to those sentences. */
export function buildLink({ model, text, openSentence, subwords, edits }, sentenceKeys) {
  const linkedEdits = Object.entries(edits).flatMap(([key, sentenceEdits]) => {
    const [keyModel, ...sentence] = parseSentenceKey(key);
    const isLinked =
      keyModel === model && sentenceEdits.length && (sentenceKeys?.includes(key) ?? true);
    return isLinked ? [[...sentence, sentenceEdits]] : [];
  });
  const parameters = new URLSearchParams();
  if (model !== null) parameters.set("model", model);
  if (text !== null) parameters.set("text", text);
  if (openSentence.index) parameters.set("sentence", openSentence.index + 1);
  if (subwords) parameters.set("subwords", 1);
  if (linkedEdits.length) parameters.set("edits", JSON.stringify(linkedEdits));
  const query = parameters.toString();
  return new URL(`${query.length > MAX_QUERY_LENGTH ? "#" : "?"}${query}`, ROOT_URL);
}

/** The state in the address bar, and a warning if some of it is unreadable.
 *  An embedded app ignores the address, which is the host page's. */
export function readAddress() {
  if (isEmbedded) return { state: INITIAL_STATE, warning: null };
  const parameters = new URLSearchParams(`${location.search}&${location.hash.slice(1)}`);
  const model = parameters.get("model");
  const edits = parseEdits(model, parameters.get("edits") ?? "[]");
  const state = {
    model,
    text: parameters.get("text"),
    openSentence: { key: null, index: Math.max(0, parseInt(parameters.get("sentence")) - 1 || 0) },
    subwords: parameters.get("subwords") === "1",
    edits: edits ?? {},
  };
  return { state, warning: edits ? null : "the link's edits are malformed, so they are ignored" };
}

/** Keeps the address bar current, so that reloading restores the newest state. */
export function writeAddress(state, sentenceKeys) {
  if (isEmbedded) return;
  const link = buildLink(state, sentenceKeys);
  const theme = new URLSearchParams(location.search).get("__theme");
  if (theme) link.searchParams.set("__theme", theme);
  try {
    history.replaceState(history.state, "", link);
  } catch {
    // Safari limits the rate of calls; the next one writes the same state.
  }
}

/** Returns null if `json` is malformed, as in a truncated link. */
function parseEdits(model, json) {
  try {
    const entries = JSON.parse(json).map(([sourceText, continues, occurrence, edits]) => [
      buildSentenceKey(model, sourceText, continues, occurrence),
      edits.map((edit) => ({ ...edit })), // the server validates each
    ]);
    return Object.fromEntries(entries);
  } catch {
    return null;
  }
}
