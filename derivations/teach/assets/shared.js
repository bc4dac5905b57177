// Talking to the server, and keeping the learner's work in the browser.

export const byId = (id) => document.getElementById(id);

/** The server's answer. With a `body` it is a POST. A failure throws an error fit to be shown. */
export async function ask(path, body) {
  const posted = { method: "POST", headers: { "Content-Type": "application/json" } };
  let response;
  try {
    response = await fetch(path, body && { ...posted, body: JSON.stringify(body) });
  } catch {
    throw new Error("The server does not answer. Your work is kept: run derive teach again.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** `action`, with any failure shown on the page. */
export function reporting(action) {
  return async (...values) => {
    try {
      byId("trouble").textContent = "";
      await action(...values);
    } catch (error) {
      byId("trouble").textContent = error.message;
    }
  };
}

/** `action` run one call at a time. Of the calls made meanwhile, only one is run afterwards. */
export function latest(action) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await action();
      }
    } finally {
      running = false;
    }
  };
}

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`derive:${key}`));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  try {
    localStorage.setItem(`derive:${key}`, JSON.stringify(value));
  } catch {
    const trouble = byId("trouble");
    if (trouble) trouble.textContent = "This browser is not saving your work: a reload will lose it.";
  }
}

/** The work on one page of one version of a lesson. */
export class Saved {
  constructor({ anchor, version, mode, round }) {
    this.key = [anchor, version, mode, round].join(":");
  }

  load(fresh) {
    return { ...fresh, ...recall(this.key) };
  }

  store(state) {
    remember(this.key, state);
  }
}

/** On the list of lessons, how far each has been done. */
export function showProgress() {
  for (const item of document.querySelectorAll("[data-lesson]")) {
    const { finished, total } = recall(`${item.dataset.lesson}:progress`) ?? {};
    if (!finished) continue;
    const badge = item.querySelector(".verdict");
    badge.hidden = false;
    badge.textContent = finished === total ? "finished" : `${finished} of ${total}`;
    badge.classList.toggle("proved", finished === total);
  }
}
