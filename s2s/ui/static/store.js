// Holds the state, and publishes its snapshot to the views. A stale snapshot is never published.

import { writeAddress } from "./link.js";
import { buildEmptySnapshot, invalidateTranslation, loadSnapshot } from "./snapshot.js";
import { INITIAL_STATE } from "./state.js";

const STALE_SNAPSHOT_TIMEOUT_MS = 2000;

let state = INITIAL_STATE;
let snapshot = buildEmptySnapshot(state, null);
let status = { isLoading: false, isWaiting: false, messages: [] };
let latestLoad = null; // a promise; null while a debounced update waits for its timer
let debounceTimer, staleTimer;
const snapshotListeners = [];
const statusListeners = [];

export const getState = () => state;
export const getSnapshot = () => snapshot;
export const subscribe = (listener) => snapshotListeners.push(listener);
export const subscribeToStatus = (listener) => statusListeners.push(listener);

export function updateState(changes, debounceMs = 0) {
  const isInitial = state === INITIAL_STATE;
  state = { ...state, ...changes };
  if (!isInitial) writeAddress(state);
  clearTimeout(debounceTimer);
  clearTimeout(staleTimer);
  latestLoad = null;
  if (debounceMs) debounceTimer = setTimeout(startLoad, debounceMs);
  else startLoad(isInitial);
}

/** `transform` maps the sentence's newest edits, even those not yet rendered, to its new ones. */
export function updateEdits(sentence, transform) {
  const edits = transform(state.edits[sentence.key] ?? sentence.requestedEdits);
  updateState({ edits: { ...state.edits, [sentence.key]: edits } });
}

/** Requests the translation again, to pick up a recovered server or a retrained model. */
export function reloadSnapshot() {
  invalidateTranslation();
  updateState({});
}

/** Runs `action` on the snapshot of the newest state, and shows its error if it fails. */
export async function runAction(action) {
  let load;
  do {
    load = latestLoad ?? startLoad();
    await load;
  } while (load !== latestLoad);
  if (!snapshot.openSentence) return;
  try {
    await action(snapshot);
    setStatus({ messages: snapshot.messages });
  } catch (error) {
    if (error.type === "ModelChangedError") reloadSnapshot();
    else setStatus({ messages: [error.message] });
  }
}

function startLoad(isInitial = false) {
  clearTimeout(debounceTimer);
  setStatus({ isLoading: true });
  clearTimeout(staleTimer);
  staleTimer = setTimeout(() => {
    publishSnapshot(buildEmptySnapshot(state, snapshot.model));
    setStatus({ isWaiting: true, messages: [] });
  }, STALE_SNAPSHOT_TIMEOUT_MS);
  const load = loadSnapshot(state, snapshot.model)
    .catch((error) => buildEmptySnapshot(state, snapshot.model, [error.message]))
    .then((loaded) => {
      if (load !== latestLoad) return;
      clearTimeout(staleTimer);
      state = loaded.state;
      const keys = loaded.openSentence ? loaded.sentences.map(({ key }) => key) : undefined;
      if (!isInitial) writeAddress(state, keys);
      setStatus({ isLoading: false, isWaiting: false, messages: loaded.messages });
      publishSnapshot(loaded);
    });
  return (latestLoad = load);
}

function publishSnapshot(newSnapshot) {
  snapshot = newSnapshot;
  for (const listener of snapshotListeners) listener(snapshot);
}

function setStatus(changes) {
  status = { ...status, ...changes };
  for (const listener of statusListeners) listener(status);
}
