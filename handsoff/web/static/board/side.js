// Beside the board: who is about, and what has just happened.

import { h, redraw } from "../dom.js";
import { live, works } from "../live.js";
import { eventLine, plural } from "../parts.js";
import { choose, route } from "../route.js";
import { ago } from "../time.js";

const HANDLES_SHOWN = 8;
const EVENTS_SHOWN = 20;
let showsAll = false;

function standing() {
  const all = works();
  const carried = Map.groupBy(
    all.filter((work) => work.state === "held"),
    (work) => work.carrier,
  );
  const offered = Map.groupBy(all, (work) => work.offered_to);
  return live.handles.map((one) => ({
    ...one,
    carrying: carried.get(one.handle) ?? [],
    offers: offered.get(one.handle) ?? [],
  }));
}

// Handles that keep work waiting come first, then those that could take some.
const rank = (one) => (one.offers.length ? 0 : one.waiting ? 1 : one.carrying.length ? 2 : 3);

function handleLine(one) {
  const { handle, carrying, offers, waiting } = one;
  const isChosen = route.choices.handle === handle;
  const held = carrying.length > 1 ? plural(carrying.length, "work") : carrying[0]?.ref;
  const doing = held ?? (waiting ? "waiting" : ["seen ", ago(one.last_seen)]);
  return h(
    "li",
    { key: handle },
    h(
      "button",
      {
        "aria-pressed": isChosen,
        title: `Show only the work of ${handle}`,
        onclick: () => choose({ handle: isChosen ? "" : handle }),
      },
      h("span.presence", { class: held ? "carrying" : waiting && "waiting" }),
      h("span.name", handle),
      offers.length > 0 &&
        h(
          "span",
          { class: offers.some((work) => work.need === "overdue") && "warn" },
          plural(offers.length, "offer"),
        ),
      h("span.muted.doing", doing),
    ),
  );
}

function handles() {
  const everyone = standing().sort(
    (a, b) => rank(a) - rank(b) || b.offers.length - a.offers.length,
  );
  const carrying = everyone.filter((one) => one.carrying.length).length;
  const waiting = everyone.filter((one) => one.waiting).length;
  const onclick = () => {
    showsAll = !showsAll;
    redraw();
  };
  return h(
    "section.handles",
    { "aria-label": "Handles" },
    h("h2", "Handles", h("span.hint", `${carrying} carrying, ${waiting} waiting`)),
    h("ul", everyone.slice(0, showsAll ? undefined : HANDLES_SHOWN).map(handleLine)),
    everyone.length > HANDLES_SHOWN &&
      h("button.more", { onclick }, showsAll ? "Show fewer" : `Show all ${everyone.length}`),
  );
}

export function side() {
  const latest = live.activity
    .filter((event) => event.act !== "renew")
    .slice(-EVENTS_SHOWN)
    .reverse();
  const lines = latest.map((event) => eventLine(event, ago(event.at, ""), true));
  return h(
    "aside",
    handles(),
    h("section", { "aria-label": "Activity" }, h("h2", "Activity"), h("ul.events", lines)),
  );
}
