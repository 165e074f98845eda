// What can be done to a PDF, in the order in which it is done, and the API's steps for each. No DOM and no network.
//
// A field's `when(values)` tells whether it is asked for. An entry's `steps(values, send)` gives its
// steps, where `send(file)` includes a file in the request and gives its path there.

import { asLine } from "../core/file-names.js";

const choice = (...options) => ({ type: "choice", options });
const [TEXT, TICK] = [{ type: "text" }, { type: "tick", checked: true }];
const PAGES = { type: "pages" };
const PLACES = ["top-left", "top", "top-right", "left", "center", "right", "bottom-left", "bottom", "bottom-right"];
const PERMISSIONS = ["allow_modifying", "allow_annotating", "allow_filling_forms", "allow_assembling"];

/** A value that the page can tell is wrong, without asking the server. */
export class Mistake extends Error {
  constructor(field) {
    super(field);
    this.field = field;
  }
}

const mark = (initial) => ({
  fields: {
    kind: choice("text", "file"),
    text: { ...TEXT, required: true, when: ({ kind }) => kind !== "file" },
    file: { type: "file", required: true, accept: "image/*,.pdf", when: ({ kind }) => kind === "file" },
    position: { ...choice(...PLACES), initial },
    pages: PAGES,
  },
  steps: ({ kind, file, ...rest }, send) => [{ ...rest, file: file && send(file[0]) }],
});

export const STEPS = {
  merge: { fields: { bookmarks: choice("keep", "by_name", "none") } },
  select: { fields: { pages: { ...PAGES, required: true } } },
  rotate: {
    fields: { angle: choice("90", "270", "180"), pages: PAGES },
    steps: ({ angle, pages }) => [{ angle: Number(angle), pages }],
  },
  flatten: {},
  stamp: mark("top-right"),
  watermark: mark("center"),
  metadata: {
    fields: { title: TEXT, author: TEXT, subject: TEXT, keywords: TEXT, language: TEXT },
    steps(values) {
      if (!Object.keys(values).length) throw new Mistake("title");
      return [values];
    },
  },
  bookmarks: {
    fields: { items: { type: "lines", required: true }, keep: TICK },
    steps: ({ items, keep }) => [{ items: bookmarksOf(items), keep }],
  },
  attach: {
    fields: { file: { type: "file", required: true, multiple: true } },
    steps: ({ file: files }, send) => files.map((file) => ({ file: send(file), name: asLine(file.name, 200) })),
  },
  shrink: {
    fields: { dpi: choice("150", "96", "300") },
    steps: ({ dpi }) => [{ dpi: Number(dpi) }],
  },
  split: {
    fields: {
      by: choice("page", "every", "parts"),
      every: { type: "count", required: true, when: ({ by }) => by === "every" },
      parts: { ...PAGES, required: true, when: ({ by }) => by === "parts" },
    },
    steps: ({ every, parts }) => [{ every, parts: parts?.split(/[,;]/).filter((part) => part.trim()) }],
  },
  factur_x: {
    fields: { file: { type: "file", required: true, accept: ".xml" } },
    steps: ({ file }, send) => [{ file: file && send(file[0]) }],
  },
  pdfa: { fields: { level: choice("2b", "1b", "3b") } },
  pdfua: {},
  encrypt: {
    fields: {
      user_password: { type: "password" },
      allow_printing: TICK,
      allow_copying: TICK,
      allow_changes: TICK,
      owner_password: { type: "password", when: restricts },
    },
    steps({ allow_changes: mayChange, ...rest }) {
      if (!rest.user_password && !rest.owner_password) throw new Mistake("user_password");
      if (rest.user_password === rest.owner_password) throw new Mistake("owner_password");
      return [{ ...rest, ...Object.fromEntries(PERMISSIONS.map((name) => [name, mayChange])) }];
    },
  },
  describe: {},
};

/** Pairs that no file can have both of, by the name of the reason. */
export const CONFLICTS = {
  archiveOrPassword: ["pdfa", "encrypt"],
  invoiceOrPassword: ["factur_x", "encrypt"],
  invoiceOrSplit: ["factur_x", "split"],
  listOrPassword: ["describe", "encrypt"],
};

/** These put a file inside the PDF, which among the versions of PDF/A only 3b allows. */
export const NEED_3B = ["attach", "factur_x"];

function restricts(values) {
  return [values.allow_printing, values.allow_copying, values.allow_changes].includes(false);
}

/** Each line is a page's number and a title. One that is indented further goes under the line above. */
function bookmarksOf(text) {
  const parents = [{ indent: -1, children: [] }];
  for (const line of text.split("\n").filter((each) => each.trim())) {
    const [, { length: indent } = "", page, title] = /^(\s*)(\d+)[.:]?\s+(\S.*)$/.exec(line.trimEnd()) ?? [];
    if (!title) throw new Mistake("items");
    while (parents.at(-1).indent >= indent) parents.pop();
    const children = [];
    parents.at(-1).children.push({ title, page: Number(page), children });
    parents.push({ indent, children });
  }
  return parents[0].children;
}
