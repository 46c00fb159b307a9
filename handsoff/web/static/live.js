// The workspace as it stands, kept up to date from the server's stream of events.

import { NO_DASHBOARD, access, request } from "./api.js";
import { redraw } from "./dom.js";
import { setClock } from "./time.js";

const ACTIVITY_KEPT = 60;
// The server speaks every few seconds, so this much silence means that the link is dead.
const SILENCE_MS = 20_000;

const unread = (workspace) => ({
  workspace,
  isLoaded: false,
  outage: null,
  rows: new Map(),
  order: [],
  slept: [],
  handles: [],
  activity: [],
  has_worker: true,
  workerSeenAt: Date.now(),
});

/** `boards` counts whole boards, and `changes` everything that moved a work. */
export const live = { ...unread(null), boards: 0, changes: 0, events: new Map() };

export const works = () => live.order.map((number) => live.rows.get(number));

/** Differs whenever the work's page may. */
export function versionOf(ref) {
  const row = works().find((work) => work.ref.toLowerCase() === ref.toLowerCase());
  return JSON.stringify([live.boards, live.events.get(ref.toLowerCase()), row]);
}

function change({ now, rows, ...around }) {
  setClock(now);
  Object.assign(live, around, { readAt: Date.parse(now) });
  if (live.has_worker || !live.order.length) live.workerSeenAt = Date.now();
  for (const row of rows) live.rows.set(row.number, row);
  if (around.order)
    live.rows = new Map(around.order.map((number) => [number, live.rows.get(number)]));
  if (rows.length || around.order) live.changes += 1;
}

const FRAMES = {
  change,
  board(whole) {
    Object.assign(live, {
      isLoaded: true,
      outage: null,
      boards: live.boards + 1,
      workerSeenAt: Date.now(),
    });
    live.changes += 1;
    live.events.clear();
    change(whole);
  },
  event(event) {
    if (event.act === "purge") live.activity = live.activity.filter(({ ref }) => ref !== event.ref);
    live.activity = [...live.activity.slice(1 - ACTIVITY_KEPT), event];
    live.events.set(event.ref.toLowerCase(), event.id);
  },
  outage(problem) {
    live.outage = problem;
  },
};

// Not EventSource, which can send no token but in the address.
async function listen(stopped) {
  const silence = new AbortController();
  const signal = AbortSignal.any([stopped, silence.signal]);
  let timer = setTimeout(() => silence.abort(), SILENCE_MS);
  const response = await request("events", { w: live.workspace }, { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read; !(read = await reader.read()).done && !stopped.aborted;) {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), SILENCE_MS);
    const frames = (rest + read.value).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) {
      const [kind, data] = frame.split("\n");
      FRAMES[kind.slice("event: ".length)](JSON.parse(data.slice("data: ".length)));
    }
    redraw();
  }
}

let following = new AbortController();

async function connect() {
  following.abort();
  const { signal } = (following = new AbortController());
  // A hidden tab lets go: a browser has six connections to a server, and gh runs while one looks.
  while (!signal.aborted && !document.hidden && !access.refused) {
    const problem = await listen(signal).catch((error) => error);
    if (signal.aborted) return;
    live.outage = problem?.fix ? problem : NO_DASHBOARD;
    redraw();
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

export function follow(workspace) {
  if (workspace === live.workspace) return;
  Object.assign(live, unread(workspace));
  connect();
}

for (const name of ["visibilitychange", "token"])
  addEventListener(name, () => live.workspace && connect());
