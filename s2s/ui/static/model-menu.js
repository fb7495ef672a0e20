// The model menu, which follows the server's list.

import { getElement } from "./dom.js";
import { callEndpoint } from "./server.js";
import { getState, subscribe, updateState } from "./store.js";

const POLL_INTERVAL_MS = 2000;

let modelNames = [];

export function initModelMenu() {
  const menu = getElement("model");
  // A failure here only leaves the list as it was; the next translation reports its cause.
  const refreshNames = () => loadModelNames().catch(() => {});
  const pollNames = async () => {
    if (document.activeElement === menu && !document.hidden) await refreshNames();
    setTimeout(pollNames, POLL_INTERVAL_MS);
  };
  menu.addEventListener("change", () => updateState({ model: menu.value }));
  for (const type of ["focus", "pointerenter"]) menu.addEventListener(type, refreshNames);
  subscribe(() => {
    renderMenu();
    if (!modelNames.length) refreshNames();
  });
  pollNames();
}

export async function loadModelNames() {
  ({ names: modelNames } = await callEndpoint("list_models"));
  renderMenu();
  return modelNames;
}

function renderMenu() {
  const menu = getElement("model");
  const { model } = getState();
  // A deleted model stays listed while it is selected, so that the menu never misnames a result.
  const names = [...new Set(model === null ? modelNames : [...modelNames, model])];
  if (JSON.stringify(names) !== JSON.stringify([...menu.options].map(({ value }) => value))) {
    menu.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  if (model !== null && menu.value !== model) menu.value = model;
}
