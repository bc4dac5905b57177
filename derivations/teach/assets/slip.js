// Find the slip: the learner accuses a line, and the server says whether that is the one.
import { ask, reporting } from "./shared.js";

export function startSlip(lesson, saved) {
  const state = saved.load({ accused: [] });

  async function accuse(suspect) {
    const { number } = suspect.dataset;
    const { found, html } = await ask(`/api/lesson/${lesson.anchor}/slip/${lesson.round}/${number}`);
    if (suspect.dataset.verdict) return;
    suspect.dataset.verdict = found ? "wrong" : "holds";
    suspect.querySelector(".accuse").ariaDisabled = true;
    suspect.nextElementSibling.innerHTML = html;
    state.accused = [...new Set([...state.accused, number])];
    saved.store(state);
  }

  for (const suspect of document.querySelectorAll(".suspect")) {
    suspect.insertAdjacentHTML("afterend", '<div role="status"></div>');
    const action = reporting(() => accuse(suspect));
    suspect.querySelector(".accuse").onclick = action;
    if (state.accused.includes(suspect.dataset.number)) action();
  }
}
