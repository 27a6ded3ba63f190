// The claims in a list of cases: giving up one's own, and taking away those that have run out.

import { api } from "./api.js";
import { tell } from "./news.js";

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.release) return;
  try {
    await api("DELETE", `/v1/reviews/${target.dataset.release}/claim`);
    target.closest("tr").querySelector(".name a").focus();
    target.closest(".claim").remove();
  } catch (error) {
    tell("danger", error.message);
  }
});

setInterval(() => {
  for (const claim of document.querySelectorAll(".claim")) {
    if (new Date(claim.dataset.until) <= Date.now()) claim.remove();
  }
}, 10_000);
