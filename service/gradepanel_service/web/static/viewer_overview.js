// The small picture of the whole scan, with the outline of what is in view. It stays upright.

const SMALLEST_OUTLINE = 0.04;

/** `moveTo(x, y, immediately)` is given level-0 pixels. */
export function createOverview(element, moveTo) {
  const [canvas, svg, outline] = element.querySelectorAll("canvas, svg, polygon");
  let bounds = null;

  function point(event, immediately) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const share = (part) => Math.min(1, Math.max(0, part));
    const x = bounds.x + bounds.width * share((event.clientX - left) / width);
    moveTo(x, bounds.y + bounds.height * share((event.clientY - top) / height), immediately);
  }
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    point(event, false);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) point(event, true);
  });

  return {
    show(picture, scanned) {
      bounds = scanned;
      Object.assign(canvas, { width: picture.width, height: picture.height }).getContext("2d").drawImage(picture, 0, 0);
      svg.setAttribute("viewBox", `${bounds.x} ${bounds.y} ${bounds.width} ${bounds.height}`);
      element.hidden = false;
    },
    hide() {
      element.hidden = true;
    },
    /** `toScreen` takes level-0 pixels to those of a view of this size. */
    follow(toScreen, { x: width, y: height }) {
      if (element.hidden) return;
      // At high power on a large slide, the true outline would be less than a pixel across.
      const least = SMALLEST_OUTLINE * Math.max(bounds.width, bounds.height) * Math.hypot(toScreen.a, toScreen.b);
      const reach = Math.max(1, least / Math.max(width, height));
      const toSlide = toScreen.inverse();
      const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([across, down]) =>
        toSlide.transformPoint({ x: (width * (1 + reach * across)) / 2, y: (height * (1 + reach * down)) / 2 }),
      );
      outline.setAttribute("points", corners.map(({ x, y }) => `${x},${y}`).join(" "));
    },
  };
}
