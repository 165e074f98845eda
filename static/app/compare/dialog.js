// The compare page's dialogs, which are wide and have a button that closes them.

import { h } from "../core/dom.js";
import { icon, openDialog } from "../core/widgets.js";
import { t } from "./text.js";

export function openWide(title, ...content) {
  const close = h("button.quiet.small.compare-close", { "aria-label": t("close"), title: t("close"), onclick: () => dialog.close() }, icon("close"));
  const dialog = openDialog(title, close, content);
  dialog.classList.add("compare-dialog");
  return dialog;
}

export function closeDialogs() {
  document.querySelectorAll("dialog.compare-dialog").forEach((dialog) => dialog.close());
}
