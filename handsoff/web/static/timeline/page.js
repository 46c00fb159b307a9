// The relay timeline: a lane for each handle, and above it the worst waits and the drops.

import { resource } from "../api.js";
import { h, redraw } from "../dom.js";
import { live } from "../live.js";
import { blank, failure, plural, segments } from "../parts.js";
import { choose, route } from "../route.js";
import { span } from "../time.js";
import { axis, chart, describe, scale } from "./chart.js";
import { layout } from "./layout.js";

const SPANS = [
  ["15", "15m"],
  ["60", "1h"],
  ["360", "6h"],
  ["1440", "24h"],
  ["10080", "7d"],
];
const SHORTEST_SPAN = 3 * 60_000;
const SMALLEST_BAR = 3;

const readTimeline = resource("timeline", { pause: 700 });
let drawn = {};
let pointed = null;

addEventListener("hashchange", () => (pointed = null));

function onPoint(bar, box, x) {
  pointed = bar && { bar, box, x: x ?? box.left };
  redraw();
}

function tooltip({ bar, box, x }) {
  const left = Math.max(8, Math.min(x - 20, document.documentElement.clientWidth - 308));
  const edge =
    box.bottom > innerHeight - 130
      ? `bottom: ${innerHeight - box.top + 8}px`
      : `top: ${box.bottom + 8}px`;
  return h(
    ".tooltip",
    { style: `left: ${left}px; ${edge}` },
    h("div", h("strong", bar.work.ref), " ", bar.work.title),
    h(".muted", describe(bar)),
  );
}

/** Who kept work waiting the longest, and what was dropped. */
function findings({ works }, { from, to }) {
  const bars = works.flatMap((work) => work.stretches);
  const length = ({ start, end }) =>
    (end ? Date.parse(end) : to) - Math.max(from, Date.parse(start));
  const of = (state) => bars.filter((bar) => bar.state === state);
  const total = (some) => some.reduce((sum, bar) => sum + length(bar), 0);
  const waits = [...Map.groupBy(of("offered"), (bar) => bar.handle)].sort(
    (a, b) => total(b[1]) - total(a[1]),
  );
  const drops = of("dropped");
  const lying = drops.filter((bar) => !bar.end).length;
  const most = waits.length > 0 && `, most for ${waits[0][0]} (${span(total(waits[0][1]))})`;
  const entry = (kind, name, ...text) =>
    h("li", h("span.swatch", { class: kind }), h("strong", name), " ", text);
  return h(
    "ul.legend",
    entry("held", "Held", plural(of("held").length, "leg")),
    entry(
      "offered",
      "Waited",
      waits.length ? [span(total(of("offered"))), " in all", most] : "never",
    ),
    entry(
      "dropped",
      "Dropped",
      drops.length
        ? [plural(drops.length, "time"), lying > 0 && `, ${lying} not picked up`]
        : "never",
    ),
  );
}

function picture(data, minutes) {
  const margin = innerWidth > 720 ? 24 : 12;
  const room = Math.max(280, Math.min(document.documentElement.clientWidth, 1680));
  const width = room - 2 * margin - 2;
  const words = route.choices.q?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
  const name = `${live.workspace} ${minutes}`;
  const looks = [name, width, words, pointed?.bar.work.ref].join();
  if (drawn.data === data && drawn.looks === looks) return drawn;

  const to = Date.parse(data.now);
  // A young workspace fills the width, instead of huddling at its right edge.
  const carried = data.works.flatMap((work) => work.stretches).filter((one) => one.handle);
  const first = carried.reduce((time, one) => Math.min(time, Date.parse(one.start)), to);
  const age = Math.max(SHORTEST_SPAN, (to - first) * 1.02);
  const at = scale(width, to - Math.min(minutes * 60_000, age), to);
  const order = drawn.name === name ? drawn.laid.lanes.map((lane) => lane.handle) : [];
  const laid = layout(data.works, { ...at, grain: at.perPixel * SMALLEST_BAR, order });
  const matches = (work) =>
    words.length > 0 &&
    words.every((word) => `${work.ref} ${work.title}`.toLowerCase().includes(word));
  const isLit = (work) => (pointed ? work.ref === pointed.bar.work.ref : matches(work));
  const pointer = { isLit, isDimmed: Boolean(pointed) || words.length > 0, onPoint };
  const node = h(".card.chart", axis(at), chart(laid, at, pointer));
  return (drawn = { name, data, looks, at, laid, node });
}

export function timelinePage() {
  const minutes = SPANS.find(([value]) => value === route.choices.minutes)?.[0] ?? "60";
  const version = `${live.changes} ${Math.floor(live.readAt / 5000)}`;
  const { data, error } = readTimeline({ w: live.workspace, minutes }, version);
  const { at, laid, node } = data ? picture(data, minutes) : {};
  const hasLanes = laid?.lanes.length > 0;
  return h(
    ".timeline",
    h("h1.unseen", "Timeline"),
    h(
      ".toolbar",
      hasLanes ? findings(data, at) : h("span"),
      segments("Span", minutes, SPANS, (value) => choose({ minutes: value })),
    ),
    error && !live.outage && failure(error),
    data &&
      (hasLanes
        ? node
        : blank(
            "Nobody carried work in this span",
            h("p", "Each handle gets a lane here, with its legs, its passes and its drops."),
          )),
    data?.left_out > 0 &&
      h(
        "p.footnote",
        `Not drawn: ${plural(data.left_out, "more work")}. Trouble and work under way come first.`,
      ),
    pointed && !live.outage && tooltip(pointed),
  );
}
