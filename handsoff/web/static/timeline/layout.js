// Turns the works' stretches into lanes, bars and passes. Nothing here knows of pixels but `grain`.

// When a lane is full, its trouble still finds room.
const MOST_ROWS = { held: 4, offered: 8, dropped: 12 };
/** A shorter wait is everyday, and is drawn as a thin line that takes no row. */
const BRIEF_WAIT = 5 * 60_000;

/** Each work's stretches that belong to a handle, and the passes between them. */
function pieces(works, from, to, grain) {
  const bars = [];
  const passes = [];
  for (const work of works) {
    let last = null;
    work.stretches.forEach((stretch, n) => {
      if (!stretch.handle) return void (last = null);
      const start = Date.parse(stretch.start);
      const end = stretch.end ? Date.parse(stretch.end) : to;
      const next = work.stretches[n + 1];
      // An offer that was caught at once shows as its arrow alone.
      if (stretch.state === "offered" && next?.state === "held" && end - start < grain) return;
      const bar = {
        ...stretch,
        work,
        start,
        end,
        isOpen: !stretch.end,
        left: Math.max(start, from),
      };
      bar.right = Math.max(end, bar.left + grain);
      bar.isBrief = bar.state === "offered" && end - start < BRIEF_WAIT;
      if (last && last.handle !== bar.handle) passes.push({ work, from: last, to: bar });
      bar.follows = last?.handle === bar.handle ? last : null;
      bars.push((last = bar));
    });
  }
  return { bars, passes };
}

/** Handles that pass work to each other become neighbours, which keeps the arrows short. */
function neighbourly(handles, passes) {
  const teams = new Map(handles.map((handle) => [handle, [handle]]));
  const pairs = Map.groupBy(passes, ({ from, to }) => [from.handle, to.handle].sort().join(" "));
  const largest = Math.max(4, Math.ceil(handles.length / 4));
  for (const [pair] of [...pairs].sort((a, b) => b[1].length - a[1].length)) {
    const [one, other] = pair.split(" ").map((handle) => teams.get(handle));
    if (one === other || one.length + other.length > largest) continue;
    one.push(...other);
    for (const handle of other) teams.set(handle, one);
  }
  const inOrder = [...new Set(teams.values())].map((team) => team.sort());
  return inOrder.sort((a, b) => a[0].localeCompare(b[0])).flat();
}

function stack(bars, grain) {
  const rows = [];
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > grain * 0.99;
  const hasRoom = (row, bar) => !row.some((other) => overlap(bar, other));
  // Legs take the top row, and a drop goes on from where its leg ended.
  const inTurn = bars.toSorted(
    (a, b) => (a.state === "offered") - (b.state === "offered") || a.left - b.left,
  );
  for (const bar of inTurn) {
    const choices = [...Array(MOST_ROWS[bar.state]).keys()];
    if (bar.state === "dropped") choices.unshift(bar.follows?.row ?? 0);
    bar.row = bar.isBrief ? 0 : choices.find((n) => hasRoom(rows[n] ?? [], bar));
    if (bar.row !== undefined && !bar.isBrief) (rows[bar.row] ??= []).push(bar);
  }
  return Math.max(1, rows.length);
}

/** `order` is the lanes' last order, which is kept so that they do not jump about. */
export function layout(works, { from, to, grain, order }) {
  const { bars, passes } = pieces(works, from, to, grain);
  const byHandle = Map.groupBy(bars, (bar) => bar.handle);
  const handles = new Set([...order, ...neighbourly([...byHandle.keys()], passes)]);
  const lanes = [...handles]
    .filter((handle) => byHandle.has(handle))
    .map((handle) => {
      const own = byHandle.get(handle);
      const rows = stack(own, grain);
      const shown = own.filter((bar) => bar.row !== undefined);
      return { handle, rows, bars: shown, hidden: own.length - shown.length };
    });
  return {
    lanes,
    passes: passes.filter((pass) => pass.from.row !== undefined && pass.to.row !== undefined),
  };
}
