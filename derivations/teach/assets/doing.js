// Do: the learner writes each line, and the server marks it.
import { ask, byId, latest, remember, reporting } from "./shared.js";

const BLANK = "\\square";
const HINTS = ["Hint: the idea", "Hint: the rule", "Hint: the line"];
const MOST_EARLIER = 40;
// `log` holds, for each step, what was said there: { html, line?, carries?, hint? }.
const fresh = () => ({ done: [], log: {}, draft: "" });

export function startDoing(lesson, saved) {
  const api = `/api/lesson/${lesson.anchor}`;
  const input = byId("line");
  let state = saved.load(fresh());
  let step = null;
  let busy = false;

  const log = () => (state.log[step] ??= []);
  const position = () => ({ version: lesson.version, done: state.done });
  const hintsUsed = () => log().filter((entry) => entry.hint).length;

  function showHintButton() {
    byId("hint").textContent = HINTS[hintsUsed()] ?? "No more hints";
    byId("hint").ariaDisabled = hintsUsed() >= HINTS.length;
  }

  function showOwnLines() {
    for (const place of byId("sheet").querySelectorAll(".yours")) {
      const entries = state.log[place.dataset.step] ?? [];
      const last = entries.at(-1)?.html ?? "";
      const earlier = entries.slice(0, -1).map((entry) => entry.html).join("");
      const fold = `<details><summary>Your earlier tries and hints</summary>${earlier}</details>`;
      place.innerHTML = (earlier && fold) + last;
    }
  }

  async function showSheet() {
    const sheet = await ask(`${api}/sheet`, position());
    step = sheet.step;
    byId("sheet").innerHTML = sheet.html;
    byId("sheet").dataset.step = step ?? "";
    showOwnLines();
    byId("log").innerHTML = step ? log().map((entry) => entry.html).join("") : "";
    byId("answer").hidden = !step;
    byId("ending").hidden = Boolean(step);
    byId("result").innerHTML = sheet.ending ?? "";
    byId("keys").innerHTML = sheet.keys ?? "";
    byId("ways").textContent = sheet.continues ? "A whole line, or only “= …”." : "";
    Object.assign(byId("progress"), { max: sheet.total, value: sheet.finished });
    byId("count").textContent = `${sheet.finished} of ${sheet.total} done`;
    remember(`${lesson.anchor}:progress`, { finished: sheet.finished, total: sheet.total });
    if (step) showHintButton();
  }

  const preview = latest(async () => {
    const line = input.value;
    const { html } = line.trim() ? await ask("/api/preview", { line }) : { html: "" };
    // While a bracket is still open, the last good preview stays, faded.
    if (html !== null) byId("preview").innerHTML = html;
    byId("preview").classList.toggle("stale", html === null);
  });

  const edited = reporting(() => {
    state.draft = input.value;
    saved.store(state);
    return preview();
  });

  function selectBlank(from) {
    const at = input.value.indexOf(BLANK, from);
    if (at >= 0) input.setSelectionRange(at, at + BLANK.length);
    return at >= 0;
  }

  function type(text, whole) {
    const [start, end] = whole ? [0, input.value.length] : [input.selectionStart, input.selectionEnd];
    input.focus();
    input.setRangeText(text, start, end, "end");
    if (text.includes(BLANK)) selectBlank(start);
    edited();
  }

  function record(entry) {
    log().push(entry);
    saved.store(state);
    byId("log").insertAdjacentHTML("beforeend", entry.html);
  }

  /** One thing at a time, so that a reply always belongs to the step in view. */
  const alone = (action) =>
    reporting(async () => {
      if (busy) return;
      busy = byId("answer").ariaBusy = true;
      try {
        await action();
      } finally {
        busy = byId("answer").ariaBusy = false;
      }
    });

  /** A line that jumps ahead is shown under the step where it lands. */
  async function moveOn(finished) {
    const from = step;
    await showSheet();
    const landing = Math.max(...finished.filter((number) => !step || number < step));
    if (landing <= from) return;
    (state.log[landing] ??= []).push(state.log[from].pop());
    saved.store(state);
    showOwnLines();
  }

  const check = alone(async () => {
    const line = input.value;
    if (!line.trim()) return;
    const carrying = log().filter((entry) => entry.carries);
    const earlier = carrying.map((entry) => entry.line).slice(-MOST_EARLIER);
    const reply = await ask(`${api}/answer`, { ...position(), line, earlier });
    state.done = [...new Set([...state.done, ...reply.finished])];
    record({ line, html: reply.html, carries: reply.carries });
    if (reply.accepted && input.value === line) {
      input.value = "";
      edited();
    }
    if (reply.finished.length) await moveOn(reply.finished);
    byId(step ? "line" : "ending").focus({ preventScroll: true });
    byId(step ? "answer" : "ending").scrollIntoView({ block: "nearest" });
  });

  byId("hint").onclick = alone(async () => {
    if (hintsUsed() >= HINTS.length) return;
    const { html } = await ask(`${api}/hint/${step}/${hintsUsed()}`);
    record({ html, hint: true });
    showHintButton();
    byId("answer").scrollIntoView({ block: "nearest" });
  });
  byId("restart").onclick = alone(async () => {
    if (!confirm("Clear your work on this lesson?")) return;
    state = fresh();
    input.value = "";
    edited();
    await showSheet();
  });
  byId("answer").onsubmit = (event) => {
    event.preventDefault();
    check();
  };
  byId("lesson").addEventListener("click", (event) => {
    const key = event.target.closest("[data-insert], [data-frame]")?.dataset;
    if (key) type(key.insert ?? key.frame, !key.insert);
  });
  input.oninput = edited;
  input.onkeydown = (event) => {
    if (event.shiftKey || event.isComposing) return;
    if (event.key === "Tab" && selectBlank(input.selectionEnd)) event.preventDefault();
    if (event.key === "Enter") {
      event.preventDefault();
      check();
    }
  };

  input.value = state.draft;
  alone(async () => {
    await showSheet();
    await preview();
  })();
}
