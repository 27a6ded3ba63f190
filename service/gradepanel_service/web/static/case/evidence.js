// Where the model looked on the open slide: heatmaps over it, and its top tiles.

import { api } from "../api.js";
import { byId, facts, follow, onClick } from "./live.js";
import { openSlide, viewer } from "./slides.js";

const layerButtons = [...document.querySelectorAll("[data-layer]")];
const tileList = byId("tiles").querySelector("ol");
let analysisId = null;
let slides = null;
let failure = null;
let layer = null;

const current = () => slides?.[facts.analysedSlides.indexOf(openSlide)];

async function load() {
  const id = (analysisId = facts.hasEvidence ? facts.analysis.id : null);
  slides = failure = null;
  draw();
  if (!id) return;
  const answer = await api("GET", `/v1/analyses/${id}/evidence`).catch((error) => ({ error }));
  if (id !== analysisId) return;
  [slides, failure] = [answer.slides, answer.error?.message];
  draw();
}

function draw() {
  const slide = current();
  const isPatch = slides?.every((each) => !each.heatmap);
  byId("evidence").hidden = !analysisId || Boolean(isPatch);
  byId("evidence-note").textContent = note();
  byId("evidence-retry").hidden = !failure;
  byId("layers").hidden = byId("tiles").hidden = !slide;
  tileList.replaceChildren(...(slide?.heatmap ? slide.top_tiles.map(tileItem) : []));
  drawLayer();
}

function note() {
  if (failure) return `No heatmap. ${failure}`;
  if (!slides) return "Drawing where the model looked…";
  return openSlide && !current() ? "The model did not see this slide." : "";
}

function drawLayer() {
  const slide = current();
  for (const button of layerButtons) {
    button.hidden = !slide?.[button.dataset.layer];
    button.ariaPressed = button.dataset.layer === layer;
  }
  for (const name of ["map", "heatmap", "disagreement"]) byId(`${name}-legend`).hidden = layer !== name;
  if (!slide?.[layer]) return viewer.hideOverlay();
  viewer.showOverlay(slide[layer].overlay, { x: 0, y: 0, width: slide.width, height: slide.height });
  viewer.setOverlayOpacity(byId("opacity").value / 100);
}

function tileItem(tile) {
  const item = byId("top-tile").content.cloneNode(true);
  const button = item.querySelector("button");
  button.title = button.ariaLabel = `Top tile ${tile.rank}: ${tile.attention.toFixed(1)} times an even share of attention`;
  item.querySelector("img").src = tile.picture;
  item.querySelector("span").textContent = tile.rank;
  button.addEventListener("click", () => {
    for (const each of tileList.querySelectorAll("button")) each.ariaCurrent = each === button ? "true" : null;
    button.scrollIntoView({ block: "nearest", inline: "nearest" });
    viewer.jumpTo(tile);
  });
  return item;
}

onClick("[data-layer]", (button) => {
  layer = layer === button.dataset.layer ? null : button.dataset.layer;
  drawLayer();
});
onClick("#next-tile", () => {
  const buttons = [...tileList.querySelectorAll("button")];
  buttons[(buttons.findIndex((each) => each.ariaCurrent) + 1) % buttons.length]?.click();
});
onClick("#evidence-retry", load);
byId("opacity").addEventListener("input", (event) => {
  if (layer) return viewer.setOverlayOpacity(event.target.value / 100);
  layer = "heatmap";
  drawLayer();
});
document.addEventListener("slidechange", draw);
follow(() => (facts.hasEvidence ? facts.analysis.id : null) !== analysisId && load());
