// Stepping through the model's foci on all the case's slides, from the worst.

import { api } from "../api.js";
import { byId, facts, follow, onClick } from "./live.js";
import { goToPlace } from "./places.js";
import { openSlide } from "./slides.js";

const VIEW_SHARE = 0.6;

const note = byId("focus-note");
/** For the analysis that is shown: its `id`, the `request` for its foci, and the `index` and `focus` last gone to. */
let tour = null;

/** Gives { foci } or { failure }. After a failure, the next call asks again. */
function load(own) {
  own.request ??= api("GET", `/v1/analyses/${own.id}/evidence`).catch((error) => {
    own.request = null;
    return { failure: error.message };
  });
  return own.request;
}

async function step(by) {
  const own = tour;
  if (!own.focus) note.textContent = "Finding the foci…";
  const { foci, failure } = await load(own);
  if (own !== tour) return;
  if (!foci?.length) {
    note.textContent = foci ? "The model marks no focus. That rules nothing out." : `The foci did not load. ${failure}`;
    return;
  }
  own.index = ((own.index ?? (by > 0 ? -1 : 0)) + by + foci.length) % foci.length;
  own.focus = foci[own.index];
  goToPlace(own.focus.place, VIEW_SHARE);
  note.textContent = `${own.index + 1} of ${foci.length}: ${own.focus.description}`;
}

onClick("[data-focus-step]", (button) => step(Number(button.dataset.focusStep)));
// Over another slide, the note would seem to describe that one.
document.addEventListener("slidechange", () => {
  if (tour?.focus && openSlide && openSlide !== facts.analysedSlides[tour.focus.place.slide]) note.textContent = "";
});
follow(() => {
  const id = facts.showsPatterns ? facts.analysis.id : undefined;
  if (id === tour?.id) return;
  tour = id ? { id } : null;
  note.textContent = "";
  byId("foci").hidden = !tour;
  // Asking takes a process on the server, so it is done ahead only where there is tumour to step through.
  if (tour && facts.hasOutlines) load(tour);
});
