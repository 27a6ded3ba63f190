// "How you would likely grade this", which the model works out from the reader's blind reads of other cases.

import { api } from "../api.js";
import { byId, facts, follow, offered, reviewPath } from "./live.js";

const section = byId("personal");
let analysisId = null;

const percent = (share) => (share < 0.005 ? "<1%" : share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`);

function row(name, share, top) {
  const row = section.querySelector("template").content.firstElementChild.cloneNode(true);
  row.classList.toggle("top", top);
  row.querySelector("th").textContent = name;
  row.querySelector("rect").setAttribute("width", `${100 * share}%`);
  row.querySelector(".number").textContent = percent(share);
  return row;
}

follow(async () => {
  const id = facts.placesReaders && offered("next") ? facts.analysis.id : null;
  if (id === analysisId) return;
  analysisId = id;
  section.hidden = true;
  if (!id) return;
  const answer = await api("GET", `${reviewPath}/personal`).catch((error) => ({ why_not: error.message }));
  if (id !== analysisId) return;
  const names = answer.available ? facts.classes : [];
  section.querySelector("tbody").replaceChildren(...names.map((name) => row(name, answer.distribution[name], name === answer.grade)));
  section.querySelector("table").hidden = section.querySelector(".badge").hidden = !answer.available;
  section.querySelector("p").textContent = answer.why_not ?? `Predicted from ${answer.reads_used} of your blind reads.`;
  section.hidden = false;
});
