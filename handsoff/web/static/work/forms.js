// The form of each thing that a person can do to a work, and what it sends.

import { h, redraw } from "../dom.js";
import { live } from "../live.js";
import { segments, select } from "../parts.js";

const EVERYONE = "*";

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

// `start` is what the dialog opens with, and `as` is the server's act where that has another name.
export const ACTS = {
  answer: {
    button: "Answer",
    as: "reassign",
    title: (ref) => `Answer ${ref}`,
    start: (work) => ({ to: work.asked_by }),
    about: (work, me, { to }) => `The work goes back to ${to}, who reads your answer first.`,
    fields: (work, draft) => [
      work.offer_reason && h("blockquote", work.offer_reason),
      field(
        "Answer",
        typed("input", draft, "reason", { required: true, autofocus: true, autocomplete: "off" }),
      ),
    ],
    body: ({ to, reason }, leg) => ({ to, reason, leg }),
  },
  note: {
    button: "Send a note",
    title: (ref) => `Send a note on ${ref}`,
    submit: "Send note",
    // Work in the person's own court would bring the note back to them.
    start: (work, { to }) => ({ to: to ?? work.asked_by }),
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
