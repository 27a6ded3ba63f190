// Signing a whole accession. The versions that are sent come from the same copy of the page as the results shown.

import { api } from "./api.js";
import "./claims.js";
import { tell } from "./news.js";
import { showTimes } from "./times.js";

const dialog = document.getElementById("signing");
const rows = () => [...document.querySelectorAll("tr[data-version]")];
const versions = () => Object.fromEntries(rows().map((row) => [row.dataset.case, Number(row.dataset.version)]));

document.addEventListener("click", ({ target }) => {
  if ("cancel" in target.dataset) dialog.close();
  if (target.id !== "sign-all") return;
  dialog.querySelector("[role=alert]").textContent = "";
  dialog.showModal();
});

dialog?.addEventListener("submit", async (event) => {
  event.preventDefault();
  event.submitter.disabled = true;
  await sign(event.target);
  event.submitter.disabled = false;
});

async function sign(form) {
  const seen = versions();
  try {
    const comment = form.elements.comment.value;
    await api("POST", `/v1/accessions/${form.dataset.accession}/sign`, { versions: seen, comment });
  } catch (error) {
    if (![403, 409].includes(error.status) || !(await refresh())) {
      form.querySelector("[role=alert]").textContent = error.message;
      return;
    }
    const changed = rows().filter((row) => seen[row.dataset.case] !== Number(row.dataset.version));
    for (const row of changed) row.querySelector(".changed").hidden = false;
    const cause = changed.length ? "The cases marked “Changed” are not as you saw them. Look at them again." : error.message;
    return finish("warning", `That signed nothing. ${cause}`);
  }
  if (await refresh()) finish("success", "The accession is signed.");
  else location.reload();
}

function finish(tone, text) {
  dialog.close();
  tell(tone, text).focus();
}

/** In place of a reload, which would lose the comment. */
async function refresh() {
  const response = await fetch(location.pathname, { redirect: "manual" }).catch(() => null);
  if (!response?.ok) return false;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) part.replaceWith(fresh.getElementById(part.id));
  showTimes();
  return true;
}

// An unreadable slide has no thumbnail. The event does not bubble, and may have come before this script.
addEventListener("error", ({ target }) => target.matches?.(".thumbnail img") && target.remove(), true);
for (const picture of document.querySelectorAll(".thumbnail img")) {
  if (picture.complete && picture.currentSrc && !picture.naturalWidth) picture.remove();
}
