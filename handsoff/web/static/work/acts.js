// The buttons on a work's page, the dialog that each opens, and the news of what it did.

import { ask } from "../api.js";
import { closeDialog, dialog } from "../dialog.js";
import { h, redraw } from "../dom.js";
import { live } from "../live.js";
import { failure, withCode } from "../parts.js";
import { ACTS } from "./forms.js";

// What was typed outlives its dialog until it is stored, so that a stray Escape loses nothing.
const drafts = new Map();
let open = null;
let news = {};

function tell(said) {
  // Long enough to read.
  news = { said, until: Date.now() + 4000 + 60 * said.length };
}

addEventListener("beforeunload", (event) => {
  if (open?.draft.text || open?.draft.reason) event.preventDefault();
});

export function actButtons(work) {
  if (open?.work.ref === work.ref) open.work = work;
  const button = (act) => {
    const onclick = () => {
      const name = `${live.workspace} ${work.ref} ${act}`;
      const draft = drafts.get(name) ?? {};
      Object.assign(draft, ACTS[act].start?.(work, draft));
      drafts.set(name, draft);
      open = { act, work, name, workspace: live.workspace, leg: work.leg, draft };
      redraw();
    };
    const props = { key: act, class: act === "answer" && "primary", "data-act": act, onclick };
    return h("button.button", props, ACTS[act].button);
  };
  const applies = {
    answer: work.asked_by,
    note: true,
    reassign: work.state !== "closed",
    release: work.state !== "closed" && work.state !== "ready",
    close: work.state !== "closed",
  };
  return h(
    ".acts",
    Object.keys(ACTS)
      .filter((act) => applies[act])
      .map(button),
  );
}

async function send(form) {
  if (form.isSending) return;
  Object.assign(form, { isSending: true, error: null });
  redraw();
  const body = JSON.stringify({
    act: ACTS[form.act].as ?? form.act,
    ref: form.work.ref,
    ...ACTS[form.act].body(form.draft, form.leg),
  });
  try {
    const { said } = await ask("act", { w: form.workspace }, { method: "POST", body });
    tell(said);
    drafts.delete(form.name);
    if (open === form) closeDialog();
  } catch (error) {
    form.error = error;
    // The person has now been told who has the work.
    if (error.code === "conflict") form.leg = form.work.leg;
    if (open !== form) tell(error.message);
  }
  form.isSending = false;
  redraw();
}

export function actDialog(about) {
  if (!open) return null;
  const form = open;
  const act = ACTS[form.act];
  const onsubmit = (event) => {
    event.preventDefault();
    send(form);
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey))
      event.currentTarget.requestSubmit();
  };
  const footer = h(
    "footer",
    h("span.muted", `As ${about.handle}`),
    h("button.button", { type: "button", onclick: closeDialog }, "Cancel"),
    h("button.button.primary", { "aria-busy": Boolean(form.isSending) }, act.submit ?? act.button),
  );
  const fields = [
    h("p.muted", act.about(form.work, about.handle, form.draft)),
    act.fields(form.work, form.draft),
    form.error && failure(form.error),
  ];
  return dialog(
    "act",
    act.title(form.work.ref),
    () => (open = null),
    h("form", { onsubmit, onkeydown }, fields, footer),
  );
}

export function toast() {
  return h(
    ".toast",
    { key: "toast", role: "status" },
    news.until > Date.now() && h("p", withCode(news.said)),
  );
}
