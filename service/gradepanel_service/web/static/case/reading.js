// The reader's own answer: choosing it, and committing it.

import { api } from "../api.js";
import { ask } from "./dialogs.js";
import { draftOf, keep } from "./drafts.js";
import { answerOf, onSubmit } from "./forms.js";
import { byId, facts, follow, offered, onClick, refresh, reviewPath } from "./live.js";
import { goToNext, tell } from "./moving_on.js";
import { showSlide, unseenSlide } from "./slides.js";

const form = byId("read");
let readingAgain = false;
let hadRead = false;

function draw() {
  // A read from another tab must not take an unsent comment out of sight.
  if (facts.hasRead && !hadRead) readingAgain = Boolean(draftOf(form).comment);
  hadRead = facts.hasRead;
  form.hidden = !offered("read") || (facts.hasRead && !readingAgain);
  byId("read-again")?.setAttribute("aria-expanded", !form.hidden);
  const choices = [...form.querySelectorAll(".choices button")];
  // A rerun under another task may have taken the chosen class away.
  if (!choices.some((choice) => choice.value === form.elements.answer.value)) form.elements.answer.value = "";
  for (const choice of choices) choice.ariaPressed = choice.value === form.elements.answer.value;
}

async function commit() {
  const read = { ...answerOf(form), slide_ids: facts.gradedSlides };
  if (!facts.hasRead && unseenSlide() && read.outside !== "cannot_assess") {
    const choice = await ask(byId("unseen"));
    if (choice === "show") showSlide(unseenSlide());
    if (choice !== "submit") return null;
  }
  return api("POST", `${reviewPath}/reads`, read);
}

/** What the reader must not walk away from unawares, or null. It is empty where the page has a notice of its own. */
function causeToStay(review) {
  const own = review.reads.find((read) => read.own && read.counts);
  const grade = review.analysis.verdict?.grade;
  if (review.requests.some((request) => request.colleague === own.reader && request.note)) return "A colleague left you a note.";
  const isMarked = (reason) => reason.place && !review.warnings.includes(reason.message);
  if (review.analysis.verdict?.reasons.some(isMarked)) return "The model marked a place. Press F to see it.";
  if ((grade && grade !== own.grade) || review.state === "meeting") return "";
  if (review.state !== "ready") return null;
  // Signing the whole accession would not carry a read's comment to the LIS.
  const canWait = facts.moreToRead && own.grade && own.grade === review.result.grade && !own.comment;
  return canWait ? null : "The case is ready to sign.";
}

async function afterCommit(review, wish) {
  readingAgain = false;
  const cause = wish === "next" ? causeToStay(review) : null;
  const news = review.state === "ready" ? "Your read is saved, and waits for a signature" : "Your read is saved";
  if (wish === "next" && cause === null) return goToNext(news);
  await refresh();
  tell(`Your read is saved. ${cause ?? ""}`);
}

onClick("#read .choices button", (choice) => {
  if (form.ariaBusy) return;
  form.elements.answer.value = choice.value;
  form.querySelector('[role="alert"]').textContent = "";
  keep(form.elements.answer);
  draw();
  choice.scrollIntoView({ block: "nearest" });
});
onClick("#read-again", () => {
  readingAgain = !readingAgain;
  draw();
  form.scrollIntoView({ block: "nearest" });
});
onSubmit(form, commit, afterCommit);
if (form) follow(draw);
