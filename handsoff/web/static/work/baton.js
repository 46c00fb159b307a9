// The baton: one revision rendered, a late save, or two revisions compared.

import { resource } from "../api.js";
import { h } from "../dom.js";
import { live } from "../live.js";
import { failure, outsideLink, plural, segments, select } from "../parts.js";
import { choose, route, workLink } from "../route.js";
import { ago } from "../time.js";

const readRevision = resource("revision");
const readChanges = resource("changes");

const TAGS = new Set(
  "p span h4 ul ol li blockquote pre code em strong s br hr table thead tbody tr th td".split(" "),
);

/** The server's tree of a text. Only the tags above, and links to the web, come out of it. */
function prose(nodes) {
  return nodes.map((node) => {
    if (typeof node === "string") return node;
    const [tag, { href, start, target }, ...children] = node;
    if (tag === "a" && /^https?:\/\//i.test(href))
      return outsideLink(href, { title: href }, prose(children));
    return h(
      TAGS.has(tag) ? tag : "span",
      { start },
      prose(children),
      target && h("span.muted", ` (${target})`),
    );
  });
}

function reference({ kind, target, href, required, note, check }) {
  const isWork = kind === "work" && /^[A-Za-z0-9][\w./-]*$/.test(target);
  const name = href
    ? outsideLink(href, {}, target)
    : isWork
      ? h("a", { href: workLink(target) }, target)
      : h(kind ? "code" : "span", target);
  return h(
    "li",
    h("span.muted", kind),
    h(
      "div",
      name,
      required && [" ", h("span.label", "required")],
      note && h("span.muted", ` ${note}`),
      check && h(".muted", "check: ", h("code", check)),
    ),
  );
}

function place({ host, path, branch, head, dirty, dirty_count, unpushed, stashes }) {
  const rest = dirty_count - dirty.length;
  const state = [
    dirty_count === 0 ? "clean" : dirty_count && plural(dirty_count, "uncommitted file"),
    unpushed && plural(unpushed, "unpushed commit"),
    stashes && `${stashes} stashed`,
  ];
  return [
    h(
      "p",
      h("code", branch ?? "no branch"),
      head && [" at ", h("code", head.slice(0, 10))],
      state.filter(Boolean).map((text) => `, ${text}`),
    ),
    h("p.muted", `${path} on ${host}`),
    dirty.length > 0 && h("pre", dirty.join("\n"), rest > 0 && `\nand ${rest} more`),
  ];
}

const part = (title, ...body) =>
  h("section.part", { key: title }, h("h3", title), h(".prose", body));

function rendered(revision) {
  const text = (nodes) => (nodes.length ? prose(nodes) : h("p.muted", "Nothing written."));
  const { references, warnings, done_when } = revision;
  return [
    part("True now", text(revision.true_now)),
    part(
      "Next action",
      text(revision.next_action),
      done_when.length > 0 && h(".done-when", h("strong", "Done when"), prose(done_when)),
    ),
    part("Traps", text(revision.traps)),
    part("Evidence", text(revision.evidence)),
    part(
      "References",
      references.length ? h("ul.references", references.map(reference)) : text([]),
    ),
    revision.place && part("Saved in", place(revision.place)),
    warnings.length > 0 &&
      part(
        "Gaps",
        warnings.map((warning) => h(".warn", warning)),
      ),
  ];
}

function compared({ sections }) {
  const line = (text) =>
    h(
      { "+": "ins", "-": "del" }[text[0]] ?? "div",
      h("span.sign", text[0]),
      h("span", text.slice(1)),
    );
  if (!sections.length) return h("p.quiet", "These two revisions are the same.");
  return sections.map(({ section, lines }) => part(section, h(".diff", lines.map(line))));
}

export function batonCard({ work, revisions }) {
  const { choices } = route;
  const number = (name, usual) =>
    /^\d+$/.test(choices[name] ?? "") ? Number(choices[name]) : usual;
  const [late, rev] = [number("late", 0), number("rev", work.rev)];
  const card = (controls, body) =>
    h(
      "section.card.baton",
      { "aria-label": "Baton" },
      h(".bar", h("h2", late ? `Late save ${late}` : "Baton"), controls),
      body,
    );
  if (!work.rev && !late) return card(null, h("p.quiet", "No baton has been saved yet."));

  const options = revisions.toReversed().map((one) => [one.rev, `r${one.rev} · ${one.by}`]);
  const pick = (label, name, value, more = []) =>
    select(
      label,
      value,
      [...options, ...more],
      (one) => choose({ [name]: name === "rev" && Number(one) === work.rev ? "" : one }),
      { key: name },
    );
  const modes = segments(
    "View",
    choices.view ?? "",
    [
      ["", "Read"],
      ["text", "Text"],
      ["compare", "Compare"],
    ],
    (view) => choose({ view }),
  );
  const query = { w: live.workspace, ref: work.ref };
  const version = `${live.boards} ${work.number}`;

  if (choices.view === "compare" && !late) {
    const old = number("old", rev - 1);
    const { data, error } = readChanges({ ...query, old, new: rev }, version);
    const controls = h(
      ".controls",
      pick("Compare from", "old", old, [[0, "nothing"]]),
      h("span.muted", "to"),
      pick("Revision", "rev", rev),
      modes,
    );
    return card(controls, data ? compared(data) : error && failure(error));
  }
  const { data, error } = readRevision({ ...query, ...(late ? { late } : { rev }) }, version);
  // Markdown can hide words from a reader, as in a link's title. The text is what an agent gets.
  const shown = choices.view === "text" ? ({ text }) => h("pre.source", text) : rendered;
  const saved = data && h("span.muted.saved", "saved ", ago(data.at), late > 0 && ` by ${data.by}`);
  const current = h("a", { href: workLink(work.ref) }, "Read the current baton");
  const aside = late
    ? "Its writer no longer carried the work, so this never became a revision. "
    : rev < work.rev && "This is an older revision. ";
  return card(h(".controls", saved, !late && [pick("Revision", "rev", rev), modes]), [
    aside && h("p.notice.warn", aside, current),
    data ? shown(data) : error && failure(error),
  ]);
}
