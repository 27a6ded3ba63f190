// The words that go with the layers of patterns, so that nothing is told by colour alone.

import { byId } from "./live.js";

/** A canvas stores a translucent colour only roughly. */
const COLOUR_TOLERANCE = 8;

export function describePatterns({ colours, map_raters: raters }) {
  byId("pattern-names").replaceChildren(...Object.entries(colours).map(legendEntry));
  const [name, meaning] =
    raters < 2
      ? ["Model's doubt", "Only the model's own doubt, not pathologists'"]
      : ["Disputed", "Chance that two pathologists would disagree"];
  byId("dispute-name").textContent = name;
  byId("dispute-name").parentElement.title = byId("dispute-meaning").textContent = meaning;
}

function legendEntry([name, colour]) {
  const [entry, swatch, label] = ["span", "i", "bdi"].map((tag) => document.createElement(tag));
  swatch.style.background = colour;
  label.textContent = name;
  entry.append(swatch, label, " ");
  return entry;
}

/** Gives each focus its name, at a point that has its colour: the middle of a curved one may lie outside it. */
export function labelFoci({ foci, colours, width, height }, picture) {
  const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d", { willReadFrequently: true });
  pen.drawImage(picture, 0, 0);
  const [across, down] = [picture.width / width, picture.height / height];
  // A focus that is not counted as tumour has no colour, and is not drawn.
  return foci.filter(({ name }) => Object.hasOwn(colours, name)).flatMap(({ name, place }) => {
    const [left, top] = [Math.floor(place.x * across), Math.floor(place.y * down)];
    const pixels = pen.getImageData(left, top, Math.ceil(place.width * across), Math.ceil(place.height * down));
    const point = nearestToMiddle(pixels, colours[name]);
    return point ? [{ text: name, x: (left + point.x + 0.5) / across, y: (top + point.y + 0.5) / down }] : [];
  });
}

function nearestToMiddle({ data, width, height }, colour) {
  const wanted = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
  let nearest = null;
  for (let at = 0; at < width * height; at++) {
    if (!data[4 * at + 3]) continue;
    const [x, y] = [at % width, Math.floor(at / width)];
    const distance = (x - width / 2) ** 2 + (y - height / 2) ** 2;
    if (nearest && distance >= nearest.distance) continue;
    if (wanted.every((level, channel) => Math.abs(data[4 * at + channel] - level) <= COLOUR_TOLERANCE)) nearest = { x, y, distance };
  }
  return nearest;
}
