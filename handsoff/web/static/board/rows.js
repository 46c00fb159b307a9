// One work as a line of the board.

import { h } from "../dom.js";
import { github, icon, lease } from "../parts.js";
import { link, workLink } from "../route.js";
import { ago } from "../time.js";

const NEEDS = {
  flagged: "Flagged",
  dropped: "Dropped",
  yours: "Your move",
  overdue: "Overdue",
  stuck: "Stuck",
};

export const needTag = (need) => h("span.tag", { class: need }, NEEDS[need]);

/** The server's remark, less the words that the tag beside it already has. */
export function why({ need, remark = "" }) {
  const rest = remark.replace(new RegExp(`^${NEEDS[need]}(: |$)`, "i"), "");
  return rest || (need === "overdue" ? "not caught" : "");
}

function who(work) {
  if (work.state === "offered") {
    const title = `${work.offered_by} to ${work.offered_to}`;
    return h(
      ".who",
      { title },
      h("span.muted", work.offered_by),
      icon("arrow", "to"),
      h("span", work.offered_to),
    );
  }
  if (work.state === "dropped") return h(".who", h("span.muted", work.last_carrier));
  if (work.state === "ready") return h(".who", h("span.muted", poolRemark(work)));
  return h(".who", h("span", { class: work.status && "muted" }, work.carrier ?? work.status));
}

function poolRemark({ blocked_by, priority }) {
  return blocked_by ? `after ${blocked_by.join(", ")}` : priority && `priority ${priority}`;
}

export function row(work) {
  const detail = work.need && why(work);
  return h(
    "li.row",
    { key: work.number, "data-ref": work.ref },
    work.need ? needTag(work.need) : icon(work.state, work.state),
    h("a.ref", { href: workLink(work.ref), title: work.ref, "data-stop": "" }, work.ref),
    h(
      ".subject",
      h("a.title", { href: workLink(work.ref), title: work.title, tabindex: -1 }, work.title),
      detail
        ? h("span.detail", { title: detail }, detail)
        : work.labels?.slice(0, 3).map((label) => h("span.label", label)),
      work.github && github(work),
    ),
    who(work),
    h(".when", work.state === "held" ? lease(work) : ago(work.since, "")),
    work.excerpt && h(".excerpt", work.excerpt),
  );
}

export function sleptRow(count) {
  return h(
    "li.slept",
    { key: "slept" },
    h("span.tag", "Paused"),
    h(
      "span",
      h("strong", `${count} leases lapsed over a sleep or a restart.`),
      " Carriers that are alive carry on by themselves.",
    ),
    h("a", { href: link("board", { show: "dropped" }) }, "List them"),
  );
}
