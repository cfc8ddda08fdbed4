// Asks the server for the tasks that match what is being typed.
import { all, one } from "./dom.js";
import { refusalIn, request, UserError } from "./request.js";

/** How long typing must pause before a request is sent, in milliseconds. */
const pause = 50;

export class TaskSearch {
  /** Whether the latest question has no answer yet. */
  pending = false;
  #latest = 0;

  /**
   * Only the latest question is answered, in whatever order the replies come.
   * @param {Record<string, string>} query q, and perhaps project or projects
   * @param {(tasks: import("./listbox.js").Item[], problem: string, projectLinks: HTMLElement[]) => void} answer
   */
  ask(query, answer) {
    const mine = ++this.#latest;
    this.pending = true;
    setTimeout(async () => {
      if (mine !== this.#latest) return;
      const found = await find(query).catch((error) => {
        if (error instanceof UserError) return error;
        throw error;
      });
      if (mine !== this.#latest) return;
      this.pending = false;
      if (found instanceof UserError) answer([], found.message, []);
      else answer(found.tasks, "", found.projectLinks);
    }, pause);
  }

  cancel() {
    this.#latest++;
    this.pending = false;
  }
}

/** @param {Record<string, string>} query */
async function find(query) {
  const reply = await request(`/find?${new URLSearchParams(query)}`);
  if (reply.status !== 200) throw new UserError(refusalIn(reply));
  const tasks = all("li", reply.page).map((row) => ({
    value: row.dataset.key ?? "",
    label: one("bdi", row)?.textContent ?? "",
    mark: one(".key", row),
    status: one(".with-icon", row),
  }));
  return { tasks, projectLinks: all("a", reply.page) };
}
