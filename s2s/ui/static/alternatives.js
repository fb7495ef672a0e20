// The list of words that could replace a target word.

import { createChoiceButton, getElement } from "./dom.js";
import { callEndpoint } from "./server.js";
import { buildSentenceRequest } from "./snapshot.js";
import { replaceWord } from "./state.js";
import { getSnapshot, runAction, subscribe, updateEdits } from "./store.js";

let opener = null;

export function initAlternatives() {
  getElement("close-alternatives").addEventListener("click", closeAlternatives);
  getElement("alternatives").addEventListener("keydown", ({ key }) => {
    if (key === "Escape") closeAlternatives();
  });
  subscribe(closeAlternatives);
}

export function openAlternatives(index, element) {
  const clickedSnapshot = getSnapshot();
  opener = element;
  runAction(async (snapshot) => {
    if (snapshot !== clickedSnapshot) return; // `index` refers to a translation that is gone
    const { model, openSentence: sentence } = snapshot;
    const { ids, words, word_of_piece } = sentence.target;
    const { alternatives } = await callEndpoint("list_alternatives", {
      ...buildSentenceRequest(model, sentence),
      prefix_ids: ids.filter((_, piece) => word_of_piece[piece] < index),
      blocked: sentence.blocked,
      current: {
        word: words[index],
        probability: sentence.confidence[index],
        ids: ids.filter((_, piece) => word_of_piece[piece] === index),
      },
    });
    if (snapshot === getSnapshot() && opener === element) {
      renderAlternatives(sentence, index, alternatives);
    }
  });
}

function renderAlternatives(sentence, index, alternatives) {
  const currentWord = sentence.target.words[index];
  const selectAlternative = (alternative) => {
    closeAlternatives();
    updateEdits(sentence, (edits) => {
      // The server's copy has each replacement at the index where it is displayed.
      const displayedEdits = edits === sentence.requestedEdits ? sentence.edits : edits;
      return replaceWord(displayedEdits, index, currentWord, alternative);
    });
  };
  const createButton = (alternative) => {
    const { word, probability } = alternative;
    return createChoiceButton(word, probability, word === currentWord, () =>
      selectAlternative(alternative),
    );
  };
  getElement("alternatives-title").textContent = `Instead of “${currentWord}”`;
  getElement("choices").replaceChildren(...alternatives.map(createButton));
  getElement("alternatives").hidden = false;
  getElement("choices").firstChild.focus();
}

function closeAlternatives() {
  if (getElement("alternatives").contains(document.activeElement))
    opener.focus({ preventScroll: true });
  getElement("alternatives").hidden = true;
}
