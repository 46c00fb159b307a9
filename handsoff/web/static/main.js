// Starts the dashboard, and draws the page that the address names.

import { access, ask, takeTokenFromAddress } from "./api.js";
import { boardPage } from "./board/page.js";
import { drawWith, h, patch, redraw } from "./dom.js";
import { banners, header, tokenPage } from "./frame.js";
import { keysDialog } from "./keys.js";
import { follow, live, works } from "./live.js";
import { readRoute, route } from "./route.js";
import { timelinePage } from "./timeline/page.js";
import { actDialog, toast } from "./work/acts.js";
import { workPage } from "./work/page.js";

const PAGES = { timeline: timelinePage, work: workPage };
const app = document.getElementById("app");
let about = null;

function draw() {
  if (access.refused) return patch(app, tokenPage());
  if (!about) return patch(app, banners());
  const needing = live.outage ? 0 : works().filter((work) => work.need).length;
  document.title = `${needing ? `(${needing}) ` : ""}${route.ref || route.workspace} · handsoff`;
  const page = Object.hasOwn(PAGES, route.page) ? PAGES[route.page] : boardPage;
  patch(
    app,
    h(".top", { key: "top" }, header(about), banners()),
    h(
      "main",
      { key: route.page + route.ref, class: live.outage && "stale" },
      live.isLoaded && page(),
    ),
    actDialog(about),
    keysDialog(),
    toast(),
  );
}

function arrive() {
  const before = route.page + route.ref;
  readRoute(about.workspace);
  follow(route.workspace);
  if (before !== route.page + route.ref) scrollTo(0, 0);
  redraw();
}

async function start() {
  try {
    about = await ask("about");
  } catch (problem) {
    live.outage = problem;
    if (!access.refused) setTimeout(start, 1000);
    return redraw();
  }
  addEventListener("hashchange", arrive);
  arrive();
}

takeTokenFromAddress();
addEventListener("token", start);
drawWith(draw);
setInterval(redraw, 1000);
addEventListener("resize", redraw);
// A hidden tab hears nothing, so its count would mislead.
addEventListener(
  "visibilitychange",
  () => (document.title = document.title.replace(/^\(\d+\) /, "")),
);
start();
