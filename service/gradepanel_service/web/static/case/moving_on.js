// Going to the next case, and saying there what became of the last one.

import { api } from "../api.js";
import { account, byId, facts, follow, onClick, refresh } from "./live.js";

const LEFT = JSON.stringify(["left", account]);
const LOADING_MS = 10_000;
const link = (href, textContent) => Object.assign(document.createElement("a"), { href, textContent });

export function tell(...parts) {
  byId("news").replaceChildren(...parts);
  byId("side-body").scrollTop = 0;
}

/** `news` is of what has just been saved, if anything. It is told even if there is no going on. */
export async function goToNext(news) {
  const answer = await api("POST", `/v1/reviews/next?after=${facts.caseId}`).catch((error) => ({ error }));
  if (answer.case_id) {
    if (news) sessionStorage.setItem(LEFT, JSON.stringify({ news, name: facts.name, caseId: facts.caseId }));
    // Keys pressed while the next page loads must not act on this one.
    document.body.inert = true;
    setTimeout(resume, LOADING_MS);
    return location.assign(`/cases/${answer.case_id}`);
  }
  await refresh();
  const why = answer.error ? "The next case could not be fetched." : "No other case waits for your read.";
  tell(news ? `${news}. ` : "", `${why} `, link("/", "Go to the worklist"));
}

/** The reader may have stopped the next page from loading. */
function resume() {
  document.body.inert = false;
  refresh();
}

let toldAt = facts.version;
follow(() => {
  if (facts.version !== toldAt) byId("news").replaceChildren();
  toldAt = facts.version;
});
onClick("#next", () => goToNext());

const left = JSON.parse(sessionStorage.getItem(LEFT));
sessionStorage.removeItem(LEFT);
if (left) tell("Previous case, ", link(`/cases/${left.caseId}`, left.name), `: ${left.news.toLowerCase()}.`);
