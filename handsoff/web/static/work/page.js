// One work: how it stands, what can be done to it, its baton and its history.

import { resource } from "../api.js";
import { needTag, why } from "../board/rows.js";
import { h } from "../dom.js";
import { live, versionOf } from "../live.js";
import { blank, failure, github, icon, lease, refLink, sentence } from "../parts.js";
import { link, route } from "../route.js";
import { ago, since } from "../time.js";
import { actButtons } from "./acts.js";
import { batonCard } from "./baton.js";
import { history, lateSaves, legs, notes } from "./history.js";

const readWork = resource("work");

function reason({ work, flag }) {
  if (flag) return `${flag}${work.drop_reason ? ` (${work.drop_reason})` : ""}`;
  return work.need ? why(work) : work.offer_reason;
}

function head(data) {
  const { work, standing } = data;
  const said = reason(data);
  return h(
    ".heading",
    h(
      "nav.crumbs",
      { "aria-label": "Breadcrumb" },
      h("a", { href: link("board") }, "Board"),
      h("span", "/"),
      h("span", work.ref),
    ),
    h(".headline", h("h1", work.title), actButtons(work)),
    h(
      "p.standing",
      icon(work.state),
      h(
        "span",
        sentence(standing),
        h(
          "span.muted",
          work.status ? ` · ${since(work.since)} ago` : ` · for ${since(work.since)}`,
        ),
      ),
    ),
    (said || work.need) &&
      h("p.reason", { class: work.need }, work.need && needTag(work.need), h("span", said)),
  );
}

function prerequisite(work, ref) {
  const word = work.cancelled_after.includes(ref)
    ? "cancelled"
    : work.blocked_by.includes(ref)
      ? "not finished"
      : "finished";
  return h("div", refLink(ref), h("span.muted", ` ${word}`));
}

function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => value && value.length !== 0);
  return h(
    "dl.facts",
    known.map(([name, value]) => h("div", { key: name }, h("dt", name), h("dd", value))),
  );
}

function details(work) {
  return facts({
    Carrier: work.carrier && [work.carrier, h(".muted", work.session)],
    Lease: work.lease_expires_at && lease(work),
    "Last heard": work.carrier && ago(work.heard_at),
    "Offer ends": work.offer_expires_at && new Date(work.offer_expires_at).toLocaleString(),
    Phase: work.phase,
    Priority: work.priority,
    Labels: work.labels.map((label) => h("a.label", { href: link("board", { label }) }, label)),
    Participants: work.participants.join(", "),
    After: work.after.map((ref) => prerequisite(work, ref)),
    GitHub: work.github && [
      github({ github: work.github }),
      h(".muted", work.github_status?.summary),
    ],
    Evidence: work.evidence,
    Opened: [ago(work.opened_at), ` by ${work.opened_by}`],
  });
}

export function workPage() {
  // GitHub's status and a carrier's signs of life change with no event.
  const version = `${versionOf(route.ref)} ${Math.floor(live.readAt / 10_000)}`;
  const { data, error } = readWork({ w: live.workspace, ref: route.ref }, version);
  if (!data)
    return (
      error && blank(error.message, h("p", h("a", { href: link("board") }, "Back to the board")))
    );
  return h(
    ".work",
    error && !live.outage && failure(error),
    head(data),
    h(
      ".columns",
      h(".wide", batonCard(data), legs(data)),
      h(
        "aside",
        h("section", { "aria-label": "Details" }, h("h2", "Details"), details(data.work)),
        lateSaves(data),
        notes(data),
        history(data),
      ),
    ),
  );
}
