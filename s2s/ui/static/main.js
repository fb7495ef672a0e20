// The entry point. Each view subscribes to store.js, and changes the page only through it.

import { initAttention } from "./attention.js";
import { initCandidates } from "./candidates.js";
import { initComparison } from "./compare.js";
import { initExports } from "./export.js";
import { initGuide } from "./guide.js";
import { initHighlight } from "./highlight.js";
import { readAddress } from "./link.js";
import { initModelMenu } from "./model-menu.js";
import { initReport } from "./report.js";
import { initStatus } from "./status.js";
import { runAction, updateState } from "./store.js";
import { initTextInput, textInput } from "./text-input.js";
import { initTranslation } from "./translation.js";
import { initWordActions } from "./word-actions.js";

// Views render in this order: the heatmap needs the layout, and the highlight needs both.
initStatus();
initGuide();
initModelMenu();
initTextInput();
initTranslation();
initAttention();
initHighlight();
initWordActions();
initExports();
initCandidates();
initComparison();
initReport();

const { state, warning } = readAddress();
updateState({ ...state, text: textInput.value || state.text }); // typing may precede this module
if (warning) runAction(() => Promise.reject(new Error(warning)));
