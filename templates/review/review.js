// Keys, drafts and quick page turns. Every page is whole HTML from the server, and works without this.
"use strict";

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Drafts. One holds the hidden fields too, so a mark made since it was typed still counts as unseen.

const filledIn = (form) => JSON.stringify([...new FormData(form)]);

function keepDraft(form) {
  if (form?.dataset.draft) localStorage.setItem(form.dataset.draft, filledIn(form));
}

function restoreDraft(form) {
  const draft = localStorage.getItem(form.dataset.draft);
  if (!draft) return;
  const fields = new URLSearchParams(JSON.parse(draft));
  for (const field of all("[name]:not(button)", form)) {
    if (field.type === "checkbox") field.checked = fields.getAll(field.name).includes(field.value);
    else if (fields.has(field.name)) field.value = fields.get(field.name);
  }
  one(".draft", form).hidden = false;
  form.closest("details")?.setAttribute("open", "");
}

// Page turns. Keys that are pressed during one are played on the page that it brings.

let turning = false;
const earlyKeys = [];

function arrive() {
  all("form[data-draft]").forEach(restoreDraft);
  one("[autofocus]")?.select();
}

function complain(message) {
  Object.assign(one("#problem"), { textContent: message, hidden: false });
}

async function turn(url, options = {}, saved = () => {}) {
  if (turning) return;
  turning = true;
  document.activeElement.blur();
  try {
    const response = await fetch(url, options);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) throw new Error(one("#problem", page)?.textContent ?? response.statusText);
    saved();
    document.title = page.title;
    document.body.replaceWith(page.body);
    if (response.url !== location.href) history.pushState(null, "", response.url);
    scrollTo(0, 0);
    arrive();
  } catch (error) {
    earlyKeys.length = 0;
    const cause = error instanceof TypeError ? "`grader review` is not running." : error.message;
    complain(`${options.method ? "Not saved: " : ""}${cause} What you typed is kept.`);
  }
  turning = false;
  if (one(".conflict, .changed")) earlyKeys.length = 0;
  while (earlyKeys.length && !turning) replay(earlyKeys.shift());
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.draft) return;
  event.preventDefault();
  const sent = filledIn(form);
  const body = new URLSearchParams(new FormData(form, event.submitter));
  turn(form.action, { method: "POST", body }, () => {
    if (filledIn(form) === sent) localStorage.removeItem(form.dataset.draft);
  });
});

// The marking form.

function give(form, points) {
  form.points.value = Math.min(points.toFixed(6), form.points.max);
  keepDraft(form);
}

document.addEventListener("input", ({ target }) => {
  if (target.name === "rubric") {
    const ticked = all("[name=rubric]:checked", target.form);
    give(target.form, ticked.reduce((sum, box) => sum + Number(box.dataset.points), 0));
  }
  keepDraft(target.form);
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("a[data-key], button[type=button]");
  if (!control || event.ctrlKey || event.metaKey) return;
  const { form, dataset } = control;
  if (event.detail) control.blur(); // after a click with the mouse, Enter should save
  if (control.href && !control.target) {
    event.preventDefault();
    turn(control.href);
  } else if (dataset.give) {
    all("[name=rubric]", form).forEach((box) => (box.checked = Number(dataset.give) > 0));
    give(form, Number(dataset.give));
  } else if (dataset.comment) {
    form.comment.value = [form.comment.value.trim(), dataset.comment].filter(Boolean).join("\n");
    keepDraft(form);
  } else if ("discard" in dataset) {
    localStorage.removeItem(form.dataset.draft);
    turn(location.href);
  }
});

// Keys. A control names its own in data-key.

function press(key) {
  const control = all("[data-key]").find((each) => each.dataset.key.split(" ").includes(key));
  if (control?.matches("textarea, [type=number]")) control.focus();
  else control?.click();
  if (control?.parentElement.open) control.parentElement.scrollIntoView({ block: "nearest" });
  if (control?.type === "number") control.select();
  return Boolean(control);
}

function shortcut({ key, code, ctrlKey, metaKey, altKey }) {
  const focus = document.activeElement;
  const command = ctrlKey || metaKey;
  if (key === "Enter") return command || !focus.matches("textarea, a, button, summary, [type=text]") ? key : "";
  if (command) return "";
  if (altKey) return code.startsWith("Digit") ? `Alt+${code.at(-1)}` : "";
  if (focus.matches("textarea, [type=text], [type=search]")) return "";
  return focus.type === "number" && !/^[a-z]$/.test(key) ? "" : key;
}

function obey(event) {
  if (event.key === "Escape") document.activeElement.blur();
  const key = shortcut(event);
  return Boolean(key) && press(key);
}

function replay(event) {
  if (!obey(event) && event.key.length === 1) document.execCommand("insertText", false, event.key);
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const key = shortcut(event);
  if (event.repeat && key && (turning || key === "Enter")) {
    event.preventDefault(); // a held key must not confirm a row of marks
  } else if (turning && key) {
    event.preventDefault();
    earlyKeys.push(event);
  } else if (obey(event)) event.preventDefault();
});

addEventListener("popstate", () => location.reload());
const address = new URL(location);
address.searchParams.delete("token"); // the cookie has it now
history.replaceState(null, "", address);
arrive();
