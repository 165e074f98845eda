// What is asked before anything is lost.

import { call } from "../core/api.js";
import { h, set } from "../core/dom.js";
import { moment } from "../core/format.js";
import { attempt, confirm, openDialog, toast } from "../core/widgets.js";
import { documentPath, otherTabs } from "./draft.js";
import { t } from "./text.js";

/** Whether the draft may be left: it is saved, or its changes were given up. */
export async function mayLeave(draft) {
  if (!draft?.isUnsaved) return true;
  const outlet = h("div.outlet");
  const save = () => attempt(saver, outlet, () => saveOrAsk(draft).then((outcome) => outcome && dialog.close("leave")));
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

/** Gives "saved", or after a conflict "discarded", or null if the user would rather go on editing. */
export async function saveOrAsk(draft, save = () => draft.save()) {
  try {
    await save();
    return "saved";
  } catch (problem) {
    if (problem.code !== "precondition_failed") throw problem;
  }
  const theirs = await draft.refresh();
  if (!draft.isUnsaved) return "discarded"; // There was nothing to lose, and the other version is open.
  const choice = await askAboutConflict(draft, theirs);
  if (choice === "copy") return saveOrAsk(draft, () => draft.save({ asNew: true }));
  if (choice === "mine") return saveOrAsk(draft, () => draft.saveOver(theirs));
  if (choice !== "theirs") return null;
  draft.giveWayTo(theirs);
  return "discarded";
}

function askAboutConflict(draft, theirs) {
  const isEdited = !draft.isBasedOn(theirs);
  const choices = isEdited
    ? [h("button.primary", { value: "copy" }, t("keepBoth")), h("button", { value: "mine" }, t("keepMine")), h("button", { value: "theirs" }, t("keepTheirs"))]
    : h("button.primary", { value: "mine" }, t("save"));
  const dialog = openDialog(
    t("conflict"),
    isEdited && h("p", t("conflictMeans", { at: moment(theirs.updated_at) })),
    (theirs.publication || !isEdited) && h("p.notice.warn", t(theirs.publication ? "nowPublic" : "nowPrivate")),
    h("form.cv-choices", { method: "dialog" }, choices, h("button.quiet", { autofocus: true }, t("cancel"))),
  );
  return new Promise((resolve) => set(dialog, { onclose: () => resolve(dialog.returnValue) }));
}

/** Whether it was deleted. */
export async function deleteOnConsent(id, name) {
  if (!(await confirm(t("deleteTitle", { name }), t("deleteWarning"), t("delete")))) return false;
  await call("DELETE", documentPath(id)).catch((problem) => {
    if (problem.code !== "not_found") throw problem;
  });
  otherTabs.postMessage(id);
  announce(t("deleted"));
  return true;
}

export const announce = (news) => toast(h("div.notice.good", { role: "status" }, news));
