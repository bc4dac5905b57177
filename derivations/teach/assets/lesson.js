// Starts whatever the page in hand needs.
import { Saved, showProgress } from "./shared.js";
import { startDoing } from "./doing.js";
import { loadFigures } from "./handling.js";
import { startSlip } from "./slip.js";
import { startWatching } from "./watching.js";

const lesson = document.getElementById("lesson")?.dataset;
if (lesson) {
  const start = { watch: startWatching, do: startDoing, slip: startSlip }[lesson.mode];
  start(lesson, new Saved(lesson));
}
showProgress();
loadFigures();
