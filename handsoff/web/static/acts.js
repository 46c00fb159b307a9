// What a person does to a work: a note, a reassignment, a release, a close.

import { ask } from "./api.js";
import { closeDialog, dialog } from "./dialog.js";
import { h, redraw } from "./dom.js";
import { live } from "./live.js";
import { failure, segments, select } from "./parts.js";

const TOAST_MS = 5000;
const EVERYONE = "*";

// What was typed outlives its dialog until it is stored, so that a stray Escape loses nothing.
const drafts = new Map();
let open = null;
let news = {};

function field(label, control, hint) {
  return h("label.field", h("span", label, hint && h("span.muted", ` (${hint})`)), control);
}

function typed(tag, draft, name, props) {
  return h(tag, {
    name,
    value: draft[name] ?? "",
    oninput: ({ target }) => (draft[name] = target.value),
    ...props,
  });
}

function chosen(draft, name) {
  return (value) => {
    draft[name] = value;
    redraw();
  };
}

function loser({ carrier, offered_to }, me) {
  const told = [...new Set([carrier, offered_to !== me && offered_to].filter(Boolean))];
  return told.length ? ` ${told.join(" and ")} will be told to stop.` : "";
}

const handles = () => live.handles.map(({ handle }) => handle);
const optionalReason = (draft) =>
  field(
    "Reason",
    typed("input", draft, "reason", { autofocus: true, autocomplete: "off" }),
    "optional",
  );

const ACTS = {
  note: {
    button: "Send a note",
    title: (ref) => `Send a note on ${ref}`,
    submit: "Send note",
    about: () => "A note wakes its reader and stays in the history. It does not move the work.",
    fields(work, draft) {
      const holder = work.offered_to ?? work.carrier;
      const usual = holder ? `${holder}, who has the work` : "Whoever takes the work next";
      const options = [
        ["", usual],
        [EVERYONE, "Everyone"],
        ...handles().map((name) => [name, name]),
      ];
      return [
        field("To", select("To", draft.to ?? "", options, chosen(draft, "to"))),
        field(
          "Note",
          typed("textarea", draft, "text", { rows: 5, required: true, autofocus: true }),
        ),
      ];
    },
    body: ({ text, to }) => (to === EVERYONE ? { text, all: true } : { text, to }),
  },
  reassign: {
    button: "Reassign",
    title: (ref) => `Reassign ${ref}`,
    about: (work, me) => `The work goes into another handle's court.${loser(work, me)}`,
    fields(work, draft) {
      const waiting = new Set(live.handles.filter((one) => one.waiting).map((one) => one.handle));
      const names = (work.participants?.length ? work.participants : handles()).toSorted(
        (a, b) => waiting.has(b) - waiting.has(a),
      );
      const options = names.map((name) =>
        h("option", { key: name, value: name }, waiting.has(name) && "waiting now"),
      );
      return [
        field(
          "To",
          typed("input", draft, "to", {
            list: "handles",
            required: true,
            autofocus: true,
            autocomplete: "off",
            autocapitalize: "off",
          }),
        ),
        h("datalist", { id: "handles" }, options),
        field(
          "Reason",
          typed("input", draft, "reason", { required: true, autocomplete: "off" }),
          "the first thing they read",
        ),
      ];
    },
    body: ({ to, reason }, leg) => ({ to: to.trim(), reason, leg }),
  },
  release: {
    button: "Release",
    title: (ref) => `Release ${ref}`,
    about: (work, me) => `The work goes back to the pool, for anyone to claim.${loser(work, me)}`,
    fields: (work, draft) => optionalReason(draft),
    body: ({ reason }, leg) => ({ reason, leg }),
  },
  close: {
    button: "Close",
    title: (ref) => `Close ${ref}`,
    submit: "Close work",
    about: (work, me) =>
      `Its batons and history are kept, and it can be reopened.${loser(work, me)}`,
    fields(work, draft) {
      const options = [
        ["cancelled", "Cancelled"],
        ["merged", "Merged"],
      ];
      return [
        segments("Close as", (draft.status ??= "cancelled"), options, chosen(draft, "status")),
        optionalReason(draft),
      ];
    },
    body: ({ status, reason }, leg) => ({ status, reason, leg }),
  },
};

export function actButtons(work) {
  if (open?.work.ref === work.ref) open.work = work;
  const button = (act) => {
    const onclick = () => {
      const name = `${live.workspace} ${work.ref} ${act}`;
      if (!drafts.has(name)) drafts.set(name, {});
      open = { act, work, name, workspace: live.workspace, leg: work.leg, draft: drafts.get(name) };
      redraw();
    };
    return h("button.button", { key: act, "data-act": act, onclick }, ACTS[act].button);
  };
  const pointless = (act) =>
    work.state === "closed" ? act !== "note" : work.state === "ready" && act === "release";
  return h(
    ".acts",
    Object.keys(ACTS)
      .filter((act) => !pointless(act))
      .map(button),
  );
}

async function send(form) {
  if (form.isSending) return;
  Object.assign(form, { isSending: true, error: null });
  redraw();
  const body = JSON.stringify({
    act: form.act,
    ref: form.work.ref,
    ...ACTS[form.act].body(form.draft, form.leg),
  });
  try {
    const { said } = await ask("act", { w: form.workspace }, { method: "POST", body });
    news = { said, until: Date.now() + TOAST_MS };
    drafts.delete(form.name);
    if (open === form) closeDialog();
  } catch (error) {
    form.error = error;
    // The person has now been told who has the work.
    if (error.code === "conflict") form.leg = form.work.leg;
    if (open !== form) news = { said: error.message, until: Date.now() + TOAST_MS };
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
    h("p.muted", act.about(form.work, about.handle)),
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
    news.until > Date.now() && h("p", news.said),
  );
}
