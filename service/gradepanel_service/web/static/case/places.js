// Going to the place that a reason for the flag names, on whichever of the case's slides it lies.

import { facts, onClick } from "./live.js";
import { openSlide, showSlide, viewer } from "./slides.js";

let wanted = null;

function arrive() {
  if (!wanted || !openSlide) return;
  if (openSlide === wanted.slide) viewer.jumpTo(wanted.box, 0.3);
  wanted = null;
}

onClick("[data-place]", (button) => {
  const { slide, ...box } = JSON.parse(button.dataset.place);
  wanted = { slide: facts.analysedSlides[slide], box };
  if (openSlide === wanted.slide) arrive();
  else showSlide(wanted.slide);
});
document.addEventListener("slidechange", arrive);
