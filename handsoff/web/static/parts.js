// Small pieces that several pages share.

import { h } from "./dom.js";
import { workLink } from "./route.js";
import { countdown, now } from "./time.js";

const RING = "M8 2.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 0 0 0-11";
const ICONS = {
  held: `${RING}M8 6.5a1.5 1.5 0 1 0 0 3a1.5 1.5 0 0 0 0-3M8 7.5v1`,
  offered: `${RING}M8 5.2V8l1.9 1.2`,
  ready: RING,
  dropped: `${RING}M6.2 6.2l3.6 3.6M9.8 6.2l-3.6 3.6`,
  closed: `${RING}M5.8 8.2l1.6 1.6l2.9-3.3`,
  arrow: "M3 8h9M9 5l3 3l-3 3",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.5 10.5l3 3",
  theme: "M13.2 9.6A5.5 5.5 0 0 1 6.4 2.8a5.5 5.5 0 1 0 6.8 6.8z",
  keys: "M2 4.5h12v7.5h-12zM5 7h.01M8 7h.01M11 7h.01M5.5 9.7h5",
  pull: "M4.5 5.5v5M4.5 2.5a1.5 1.5 0 1 0 0 3a1.5 1.5 0 0 0 0-3M4.5 10.5a1.5 1.5 0 1 0 0 3a1.5 1.5 0 0 0 0-3M11.5 10.5a1.5 1.5 0 1 0 0 3a1.5 1.5 0 0 0 0-3V6a2 2 0 0 0-2-2H8.5",
};

export function icon(name, label) {
  const meaning = label ? { role: "img", "aria-label": label } : { "aria-hidden": true };
  return h(
    "svg.icon",
    { class: name, viewBox: "0 0 16 16", ...meaning },
    h("path", { d: ICONS[name] }),
  );
}

export const plural = (count, word) => `${count.toLocaleString()} ${word}${count === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const refLink = (ref) => h("a.ref", { href: workLink(ref) }, ref);

export function outsideLink(href, props, ...children) {
  return h("a", { ...props, href, target: "_blank", rel: "noopener noreferrer" }, children);
}

/** One of our own messages, in which backticks mark a command. */
export const withCode = (text) =>
  text.split("`").map((part, n) => (n % 2 ? h("code", part) : part));

export function problem({ message, detail, fix }) {
  const more = [detail, fix]
    .filter(Boolean)
    .map((text) => `${text.includes("://") ? text : sentence(text)}.`);
  return [h("strong", message), " ", h("span", withCode(more.join(" ")))];
}

export const blank = (title, ...more) => h(".blank", h("h2", title), more);
export const failure = (error) => h("p.notice.bad", { role: "alert" }, problem(error));

/** `options` are `[value, text]` pairs. */
export function select(label, value, options, onChoice, props = {}) {
  const onchange = (event) => onChoice(event.target.value);
  const items = options.map(([value, text]) => h("option", { key: value, value }, text));
  return h("select", { ...props, "aria-label": label, value: String(value), onchange }, items);
}

export function segments(label, value, options, onChoice) {
  const button = ([choice, ...text]) =>
    h(
      "button",
      {
        key: choice,
        type: "button",
        "aria-pressed": choice === value,
        onclick: () => onChoice(choice),
      },
      text,
    );
  return h(".segments", { role: "group", "aria-label": label }, options.map(button));
}

export function lease(work) {
  const left = Date.parse(work.lease_expires_at) - now();
  const share = Math.min(1, Math.max(0, left / work.lease_ms));
  return h(
    "span.lease",
    { class: share < 0.2 && "low", title: "Left on the lease" },
    h("span.meter", h("span", { style: `width: ${(share * 100).toFixed(1)}%` })),
    h("span", { role: "timer" }, countdown(left), " left"),
  );
}

/** The one thing about a pull request that matters most, and whether it is good or bad. */
function verdict({ state, checks, conflicts, review, draft }) {
  if (state !== "OPEN") return [state.toLowerCase(), state === "MERGED" && "good"];
  if (checks.failed) return [`${checks.failed} failed`, "bad"];
  if (conflicts) return ["conflicts", "bad"];
  if (review === "CHANGES_REQUESTED") return ["changes asked", "warn"];
  if (checks.pending) return ["running"];
  return review === "APPROVED"
    ? ["approved", "good"]
    : [draft ? "draft" : review ? "in review" : "open"];
}

// A status goes stale every 30 seconds and is refreshed at once, which must not show as a flicker.
const isOld = ({ stale, error, fetched_at }) =>
  error || (stale && now() - Date.parse(fetched_at) > 120_000);

export function github({ github: anchor, github_status: status }) {
  const [kind, ...path] = anchor.split("/").map(encodeURIComponent);
  const [word, tone] = status?.facts?.kind === "pr" ? verdict(status.facts) : [];
  const props = { class: "github", title: [anchor, status?.summary].filter(Boolean).join(": ") };
  // A project's address depends on whether a user or an organisation owns it.
  if (kind !== "pr")
    return h("span", props, `project ${path.at(-1)}`, status?.facts && ` · ${status.summary}`);
  const said = word && h("span", { class: isOld(status) ? "stale" : tone }, word);
  return outsideLink(
    `https://github.com/${path[0]}/${path[1]}/pull/${path[2]}`,
    props,
    icon("pull"),
    `#${path[2]}`,
    said,
  );
}

const TONES = {
  drop: "bad",
  flag: "bad",
  refusal: "warn",
  late_save: "warn",
  overdue: "warn",
  expire: "warn",
  done: "good",
};

export function eventLine(event, when, withRef) {
  return h(
    "li.event",
    { key: event.id + event.act },
    h(
      ".what",
      withRef && [refLink(event.ref), " "],
      h("span.act", { class: TONES[event.act] }, event.act.replace("_", " ")),
      " ",
      h("span.muted", `by ${event.by}`),
    ),
    when,
    event.summary && h(".said", { title: event.summary }, event.summary),
  );
}
