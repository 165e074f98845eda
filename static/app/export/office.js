// What chosen office files need besides: their order, one PDF or several, and a password if the server asks for one.

import { fill, h, set } from "../core/dom.js";
import { needsPassword } from "../core/export-failures.js";
import { field } from "../core/widgets.js";
import { option, pointAt } from "./controls.js";
import { t } from "./text.js";

export function createOffice() {
  const names = h("ol.export-names", { tabindex: 0, "aria-label": t("inOrder") });
  const merge = h("select", { name: "merge" }, option("", t("fileEach")), option("true", t("allInOne")));
  const several = h("div.stack.export-source", names, field(t("filesBecome"), merge));
  const password = h("input", { type: "password", name: "password", autocomplete: "new-password" });
  const lockedName = h("span");
  const passwordField = field(t("filePassword"), password, lockedName);
  const element = h("div.stack.export-source", several, passwordField);

  /** `files` is empty if what is chosen is no office files. A password is for the files that asked for it only. */
  function show(files) {
    fill(names, files.map(({ path }) => h("li", path)));
    [several.hidden, passwordField.hidden, password.value] = [files.length < 2, true, ""];
  }

  /** Gives the result's `ending`, the `steps` that come before any others, and `options`. */
  function read() {
    set(password, { "aria-invalid": null });
    const isMerged = !several.hidden && Boolean(merge.value);
    return {
      ending: several.hidden || isMerged ? "pdf" : "zip",
      steps: isMerged ? [{ op: "merge" }] : [],
      options: password.value ? { password: password.value } : {},
    };
  }

  /** Hears why the job failed. */
  function askIfLocked(problem) {
    if (!needsPassword(problem)) return;
    passwordField.hidden = false;
    fill(lockedName, t(problem.reason, problem));
    pointAt(password);
    password.select();
    passwordField.scrollIntoView({ block: "center" });
  }

  show([]);
  return { element, show, read, askIfLocked };
}
