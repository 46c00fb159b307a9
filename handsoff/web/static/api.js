// Requests to the dashboard's server. The token is kept per origin, and so per port.

import { redraw } from "./dom.js";

export const access = { token: localStorage.getItem("token"), refused: false };

const RETRY_MS = 2000;

/** With no reload, which would lose what the person has typed. */
function useToken(token) {
  Object.assign(access, { token, refused: false });
  dispatchEvent(new Event("token"));
}

export function keepToken(token) {
  localStorage.setItem("token", token);
  useToken(token);
}

/** Moves the token out of the address, so that a copied link or a shared screen does not have it. */
export function takeTokenFromAddress() {
  const token = new URLSearchParams(location.search).get("token");
  if (token) keepToken(token);
  if (location.search) history.replaceState(null, "", location.pathname + location.hash);
}

// A tab from an earlier run carries on once another tab has been given the new token.
addEventListener("storage", ({ key, newValue }) => key === "token" && useToken(newValue));

export const NO_DASHBOARD = {
  code: "no_dashboard",
  message: "The dashboard's server is out of reach.",
  fix: "run `handsoff ui` again if it has stopped",
};

/** The response. What it throws is always a problem: `{code, message, detail, fix}`. */
export async function request(path, query = {}, options = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  const { token } = access;
  const headers = { authorization: `Bearer ${token?.replace(/[^!-~]/g, "?")}` };
  const response = await fetch(`api/${path}?${search}`, { ...options, headers }).catch(() => null);
  if (response?.ok) return response;
  if (response?.status === 401 && token === access.token) {
    access.refused = true;
    redraw();
  }
  const body = await response?.json().catch(() => null);
  throw body?.error ?? NO_DASHBOARD;
}

export async function ask(path, query, options) {
  return (await request(path, query, options)).json().catch(() => Promise.reject(NO_DASHBOARD));
}

const isPassing = (error) => [NO_DASHBOARD.code, "unreachable"].includes(error?.code);

/**
 * One thing that a page reads. `read(query, version)` gives `{data, error}` at once and fetches
 * when either argument is new, or the last try met an outage. For a new version, the old data stays
 * until the new has come.
 */
export function resource(path, { pause = 100, delay = 0 } = {}) {
  let wanted = {};
  let shown = {};
  let isBusy = false;

  async function load() {
    isBusy = true;
    if (delay) await new Promise((resolve) => setTimeout(resolve, delay));
    const { name, version, query } = wanted;
    const kept = shown.name === name ? shown.data : undefined;
    shown = await ask(path, query).then(
      (data) => ({ name, version, data }),
      (error) => ({ name, version, error, data: error.code === "not_found" ? undefined : kept }),
    );
    redraw();
    setTimeout(
      () => {
        isBusy = false;
        redraw();
      },
      wanted.name !== name ? 0 : isPassing(shown.error) ? RETRY_MS : pause,
    );
  }

  return (query, version) => {
    wanted = { name: JSON.stringify(query), version, query };
    const isSame = shown.name === wanted.name;
    const isCurrent = isSame && shown.version === version && !isPassing(shown.error);
    if (!isBusy && !isCurrent) load();
    return isSame ? shown : {};
  };
}
