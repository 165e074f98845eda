// What tokens and users have in common: a form that adds, a secret shown once, and a list that removes.

import { board } from "../core/board.js";
import { fill, h } from "../core/dom.js";
import { explain } from "../core/problems.js";
import { attempt, confirm, copyButton, icon } from "../core/widgets.js";
import { t } from "./text.js";

/** `add` does the work. The form is emptied only if that succeeds. */
export function adder(fields, action, add) {
  const [button, outlet] = [h("button.primary", icon("plus"), action), h("div.outlet")];
  const form = h("form.account-adder", { onsubmit }, fields, button, outlet);
  function onsubmit(event) {
    event.preventDefault();
    attempt(button, outlet, () => add().then(() => form.reset()));
  }
  return form;
}

/** Stays until it is dismissed, as the server cannot show the secret again. */
export function shownOnce(title, content, afterwards) {
  function onclick() {
    notice.remove();
    afterwards.focus();
  }
  const notice = h(
    "div.notice.good.account-secret",
    { role: "group", "aria-label": title, tabindex: -1 },
    h("strong", title),
    content,
    h("div.row.end", h("button.small", { onclick }, t("done"))),
  );
  return notice;
}

export const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export function command(text) {
  const code = h("code", text);
  return h("div.account-command", h("pre", code), copyButton(text, () => getSelection().selectAllChildren(code)));
}

/** `load` gives the rows, and `empty` stands in for none. */
export function listing(label, load, empty) {
  const content = h("div", { tabindex: -1, role: "group", "aria-label": label }, h("div.empty", h("span.spinner")));
  const news = h("p.visually-hidden", { role: "status" });
  let turns = 0;
  board.on("status", (status) => status === "live" && content.querySelector("[role=alert]") && refresh());

  async function refresh() {
    const turn = ++turns;
    const shown = await load().then((rows) => (rows.length ? h("ul.account-list", rows) : empty), explain);
    if (turn !== turns) return;
    const hadFocus = content.contains(document.activeElement);
    fill(content, shown);
    if (hadFocus) content.focus();
  }

  /** A button that asks `question`, runs `remove`, and then announces `outcome`. */
  function remover({ action, name, question, warning, remove, outcome }) {
    const button = h("button.small", { onclick }, action, h("span.visually-hidden", " ", name));
    async function onclick() {
      if (button.ariaBusy || !(await confirm(question, warning, action))) return;
      await attempt(button, null, async () => {
        await remove().catch((problem) => {
          if (problem.code !== "not_found") throw problem; // Someone else was quicker.
        });
        fill(news, outcome);
        await refresh();
      });
    }
    return button;
  }

  return { element: h("div", content, news), refresh, remover };
}

export function row(title, note, ...actions) {
  return h("li", h("div.account-entry", h("div.row", title), h("p.hint", note)), h("div.row", actions));
}
