// What is typed and not yet sent. It outlasts a reload, a visit to another case and a new sign-in, in this tab.

import { account, byId, facts, follow, offered } from "./live.js";

const forms = [...document.querySelectorAll("form[data-act]")];
const keyOf = (form) => JSON.stringify(["draft", account, facts.caseId, form.dataset.act]);
const fieldsOf = (form) => [...form.querySelectorAll('textarea, [name="answer"]')];

export const draftOf = (form) => JSON.parse(sessionStorage.getItem(keyOf(form))) ?? {};

/** Each field gets its draft, or else what the page suggests. */
export function fill(form) {
  const values = { ...facts.suggested[form.dataset.act], ...draftOf(form) };
  for (const field of fieldsOf(form)) field.value = values[field.name] ?? "";
}

export function keep(field) {
  sessionStorage.setItem(keyOf(field.form), JSON.stringify({ ...draftOf(field.form), [field.name]: field.value }));
}

export function discard(form) {
  sessionStorage.removeItem(keyOf(form));
  form.reset();
  fill(form);
}

const stranded = () => forms.filter((form) => !offered(form.dataset.act));

/** A colleague may sign first, and the form then goes. Its text stays in sight. */
function showUnsent() {
  const texts = stranded().flatMap((form) => Object.entries(draftOf(form)).filter(([name]) => name !== "answer"));
  const text = texts.map(([, typed]) => typed).join("\n\n").trim();
  byId("unsent").hidden = !text;
  byId("unsent").querySelector(".typed").textContent = text;
}

for (const field of forms.flatMap(fieldsOf)) field.addEventListener("input", () => keep(field));
forms.forEach(fill);
follow(showUnsent);
byId("unsent").querySelector("button").addEventListener("click", () => {
  stranded().forEach(discard);
  showUnsent();
});
