// The scale bar and the magnification. A slide with no believable scale gets neither, and never a guess.

/** By the scanners' convention, 40× is 0.25 µm a pixel. */
const MICRONS_AT_1X = 10;
const LONGEST_BAR_PX = 150;

/** The screen pixels to a level-0 pixel at this magnification. */
export const enlargementAt = (power, mpp) => (power * (mpp.x + mpp.y)) / 2 / MICRONS_AT_1X;

export function showScale(element, mpp, toScreen) {
  const [label, bar] = element.querySelector(".viewer-scale").children;
  const power = element.querySelector(".viewer-power");
  const enlargement = Math.hypot(toScreen.a, toScreen.b);
  bar.hidden = !mpp;
  if (!mpp) {
    label.textContent = "Scale unknown";
    power.textContent = `${rounded(100 * enlargement)}%`;
    return;
  }
  // Pixels need not be square, so the bar's length depends on its direction on the slide.
  const toSlide = toScreen.inverse();
  const micronsPerPx = Math.hypot(toSlide.a * mpp.x, toSlide.b * mpp.y);
  const most = LONGEST_BAR_PX * micronsPerPx;
  const microns = [5, 2, 1].map((digit) => digit * 10 ** Math.floor(Math.log10(most))).find((length) => length <= most);
  bar.style.width = `${microns / micronsPerPx}px`;
  label.textContent = [
    microns < 1000 ? `${rounded(microns)} µm` : `${microns / 1000} mm`,
    ...(mpp.source === "given" ? ["scale as submitted"] : []),
    ...(enlargement > 1.1 ? ["digital zoom"] : []),
  ].join(" · ");
  power.textContent = `${rounded(enlargement / enlargementAt(1, mpp))}×`;
}

const rounded = (value) => (value < 10 ? Number(value.toPrecision(2)) : Math.round(value));
