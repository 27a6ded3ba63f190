// A key works the visible control that names it in aria-keyshortcuts, so it can do nothing that a click can't.

import { stepSlide } from "./slides.js";

const STEPS = { ",": -1, ".": 1 };

function nameOf(event) {
  if (event.altKey) return null;
  if (!event.ctrlKey && !event.metaKey) return event.key?.length === 1 ? event.key.toUpperCase() : null;
  return event.key === "Enter" ? `Control+${event.shiftKey ? "Shift+" : ""}Enter` : null;
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || document.body.inert) return;
  const dialog = [...document.querySelectorAll("dialog[open]")].find((each) => each.contains(event.target))
    ?? document.querySelector("dialog[open]");
  const typing = event.target.matches("textarea, select");
  if (event.key === "Escape" && typing && !dialog) return event.target.blur();
  const name = nameOf(event);
  if (!name || (typing && name.length === 1)) return;
  // Otherwise the browser would press whichever button has the focus.
  if (name.length > 1) event.preventDefault();
  if (event.repeat) return;
  if (name in STEPS && !dialog) return stepSlide(STEPS[name]);
  const controls = (dialog ?? document).querySelectorAll(`[aria-keyshortcuts="${CSS.escape(name)}"]`);
  const control = [...controls].find((each) => each.offsetParent);
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea")) control.focus();
  else control.click();
});
