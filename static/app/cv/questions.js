// What is asked before anything is lost.

import { call } from "../core/api.js";
import { h, set } from "../core/dom.js";
import { attempt, confirm, openDialog, toast } from "../core/widgets.js";
import { documentPath } from "./draft.js";
import { t } from "./text.js";

/** Whether the draft may be left: it is saved, or its changes were given up. */
export async function mayLeave(draft) {
  if (!draft?.isUnsaved) return true;
  const outlet = h("div.outlet");
  const save = () => attempt(saver, outlet, () => draft.save().then(() => dialog.close("leave")));
  const saver = h("button.primary", { type: "button", onclick: save }, t("save"));
  const buttons = [h("button", { autofocus: true }, t("cancel")), h("button", { value: "leave" }, t("discard")), saver];
  const dialog = openDialog(
    t("saveFirst"),
    h("p", t("unfinished", { name: draft.title })),
    outlet,
    h("form.row.end", { method: "dialog" }, buttons),
  );
  return new Promise((resolve) => set(dialog, { onclose: () => resolve(dialog.returnValue === "leave") }));
}

/** Whether it was deleted. */
export async function deleteOnConsent(id, name) {
  if (!(await confirm(t("deleteTitle", { name }), t("deleteWarning"), t("delete")))) return false;
  await call("DELETE", documentPath(id)).catch((problem) => {
    if (problem.code !== "not_found") throw problem;
  });
  announce(t("deleted"));
  return true;
}

export const announce = (news) => toast(h("div.notice.good", { role: "status" }, news));
