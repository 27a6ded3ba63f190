// Going to the place that the model names, on whichever of the case's slides it lies.

import { facts, onClick } from "./live.js";
import { openSlide, showSlide, viewer } from "./slides.js";

let wanted = null;

function arrive() {
  if (!wanted || !openSlide) return;
  if (openSlide === wanted.slide) viewer.jumpTo(wanted.box, wanted.share);
  wanted = null;
}

/** The place takes `share` of the view. */
export function goToPlace({ slide, ...box }, share) {
  wanted = { slide: facts.analysedSlides[slide], box, share };
  if (openSlide === wanted.slide) arrive();
  else showSlide(wanted.slide);
}

onClick("[data-place]", (button) => goToPlace(JSON.parse(button.dataset.place), 0.3));
document.addEventListener("slidechange", arrive);
