// Times in words, on the relay's clock and not this machine's.

import { h } from "./dom.js";

let ahead = 0;

export function setClock(time) {
  const measured = Date.parse(time) - Date.now();
  // Small corrections would make countdowns stutter.
  if (Math.abs(measured - ahead) > 1000) ahead = measured;
}

export const now = () => Date.now() + ahead;

const two = (number) => String(number).padStart(2, "0");

export function span(milliseconds) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)}h ${two(minutes % 60)}m`;
  return `${Math.floor(minutes / (24 * 60))}d`;
}

export function countdown(milliseconds) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  return seconds < 3600 ? `${Math.floor(seconds / 60)}:${two(seconds % 60)}` : span(milliseconds);
}

export const since = (time) => span(now() - Date.parse(time));

export const hour = (time) => new Date(time).toTimeString().slice(0, 5);
export const day = (time) =>
  new Date(time).toLocaleDateString(undefined, { weekday: "short", day: "numeric" });

// Only when asked: a board has hundreds of times, and a locale's formats are slow to load.
const tellInFull = ({ target }) => (target.title = new Date(target.dateTime).toLocaleString());

export function ago(time, suffix = " ago") {
  return h("time", { datetime: time, onpointerenter: tellInFull }, since(time) + suffix);
}
