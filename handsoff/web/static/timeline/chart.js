// Draws the lanes as SVG.

import { h } from "../dom.js";
import { workLink } from "../route.js";
import { day, hour, span } from "../time.js";

const BAR = 14;
const THIN = 3;
const ROW = 16;
const PAD = 3;
const LETTER = 6.2;
const MINUTE = 60_000;
const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720, 1440, 2880].map(
  (minutes) => minutes * MINUTE,
);

/** The chart's measures, for a width in pixels. */
export function scale(width, from, to) {
  const left = width < 600 ? 98 : 132;
  const right = width - 24;
  const perPixel = (to - from) / (right - left);
  return {
    width,
    left,
    right,
    from,
    to,
    perPixel,
    x: (time) => Math.round((left + (time - from) / perPixel) * 10) / 10,
  };
}

function ticks({ from, to, perPixel }) {
  const step = TICKS.find((length) => length / perPixel > 70) ?? TICKS.at(-1);
  const zone = new Date(to).getTimezoneOffset() * MINUTE;
  const times = [];
  for (let time = Math.ceil((from - zone) / step) * step + zone; time < to; time += step)
    times.push(time);
  return times;
}

export function axis(at) {
  const label = (time) => (hour(time) === "00:00" ? day(time) : hour(time));
  const labels = ticks(at)
    .filter((time) => at.x(time) < at.right - 40)
    .map((time) => h("text", { x: at.x(time), y: 19 }, label(time)));
  return h(
    "svg.axis",
    { width: at.width, height: 28, "aria-hidden": true },
    labels,
    h("text.now", { x: at.right, y: 19 }, "now"),
  );
}

export function describe({ state, handle, start, end, isOpen, why }) {
  const length = span(end - start);
  const said = {
    held: isOpen ? `${handle} has held it for ${length}` : `${handle} held it for ${length}`,
    offered: isOpen ? `Has waited ${length} for ${handle}` : `Waited ${length} for ${handle}`,
    dropped: `Dropped by ${handle}, and ${isOpen ? "has lain" : "lay"} for ${length}`,
  }[state];
  return state === "held" || !why ? said : `${said}: ${why}`;
}

function barShape(bar, at, { isLit, onPoint }) {
  const { work, state, y } = bar;
  const x = at.x(bar.left);
  const width = Math.max(3, at.x(bar.right) - x - (bar.isOpen ? 0 : 1));
  const isMarked = state === "dropped" && bar.start >= at.from;
  const inset = isMarked ? 11 : 5;
  const length = span(bar.end - bar.start);
  const texts = state === "held" ? [work.ref] : [`${work.ref} · ${length}`, length];
  const text = !bar.isBrief && texts.find((text) => text.length * LETTER + inset + 3 < width);
  const point = (event) => onPoint(bar, event.currentTarget.getBoundingClientRect(), event.clientX);
  const leave = () => onPoint(null);
  const props = {
    key: `${work.ref} ${state} ${bar.start}`,
    class: [state, bar.isOpen && "open", bar.isBrief && "brief", isLit(work) && "lit"]
      .filter(Boolean)
      .join(" "),
    href: workLink(work.ref),
    "aria-label": `${work.ref}: ${describe(bar)}`,
    "data-stop": state === "held" || bar.isBrief ? null : "",
    onpointerenter: point,
    onfocus: point,
    onpointerleave: leave,
    onblur: leave,
  };
  const middle = y + BAR / 2;
  return h(
    "a.bar",
    props,
    h("rect", { x, y, width, height: bar.height, rx: bar.isBrief ? 1.5 : 3 }),
    text && h("text", { x: x + inset, y: y + 10.5 }, text),
    isMarked &&
      h(
        "g.mark",
        h("circle", { cx: x, cy: middle, r: 7.5 }),
        h("path", { d: `M${x - 2.5} ${middle - 2.5}l5 5m0-5l-5 5` }),
      ),
  );
}

function arrow({ work, from, to }, at, isLit) {
  const [x1, x2] = [at.x(Math.max(from.end, at.from)) - 1, at.x(to.left) + 2];
  const down = Math.sign(to.y - from.y);
  const [y1, y2] = down > 0 ? [from.y + from.height, to.y] : [from.y, to.y + to.height];
  const bend = (y1 + y2) / 2;
  const line = `M${x1} ${y1}C${x1} ${bend} ${x2} ${bend} ${x2} ${y2}`;
  const kind = [from.state === "dropped" && "rescue", isLit(work) && "lit"]
    .filter(Boolean)
    .join(" ");
  const head = `M${x2} ${y2 + down}l-2.5 ${-4.5 * down}h5z`;
  return {
    line: h("path.pass", { class: kind, d: line }),
    head: h("path.pass.head", { class: kind, d: head }),
  };
}

export function chart({ lanes, passes }, at, pointer) {
  let height = 0;
  const letters = Math.floor((at.left - 18) / (at.left < 100 ? 6 : 6.6));
  const rows = lanes.map(({ handle, rows, bars, hidden }) => {
    const top = height;
    // Brief waits lie along the top of the lane, over the legs that they waited for.
    const first = top + PAD + (bars.some((bar) => bar.isBrief) ? THIN + 2 : 0);
    height = first + rows * ROW - (ROW - BAR) + PAD + 1;
    for (const bar of bars)
      Object.assign(
        bar,
        bar.isBrief ? { y: top + PAD, height: THIN } : { y: first + bar.row * ROW, height: BAR },
      );
    // The end of a generated handle is what tells it from the others.
    const name =
      handle.length > letters ? `${handle.slice(0, letters - 5)}…${handle.slice(-4)}` : handle;
    return h(
      "g.lane",
      { key: handle },
      h("line", { x1: 0, x2: at.width, y1: height - 0.5, y2: height - 0.5 }),
      h("text", { x: 12, y: first + 11 }, h("title", handle), name),
      hidden > 0 && h("text.left-out", { x: 12, y: first + 11 + ROW }, `+${hidden} more`),
    );
  });
  const rules = [...ticks(at), at.to].map((time) =>
    h("line.rule", { x1: at.x(time), x2: at.x(time), y1: 0, y2: height }),
  );
  // Drops come last, so that their marks lie over their neighbours.
  const bars = lanes
    .flatMap((lane) => lane.bars)
    .sort((a, b) => (a.state === "dropped") - (b.state === "dropped"));
  const arrows = passes
    .filter((pass) => pass.to.start >= at.from)
    .map((pass) => arrow(pass, at, pointer.isLit));
  return h(
    "svg.lanes",
    { width: at.width, height, class: pointer.isDimmed && "dimmed" },
    h("g", rules),
    h("g", rows),
    h(
      "g",
      arrows.map(({ line }) => line),
    ),
    h(
      "g",
      bars.map((bar) => barShape(bar, at, pointer)),
    ),
    h(
      "g",
      arrows.map(({ head }) => head),
    ),
  );
}
