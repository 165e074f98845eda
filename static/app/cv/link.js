// A CV's public link.

import { isLoopback } from "../core/address.js";
import { fill, h } from "../core/dom.js";
import { attempt, confirm, copyable } from "../core/widgets.js";
import { saveOrAsk } from "./questions.js";
import { t } from "./text.js";

/** `checked(work)` marks the fields that a refusal names. */
export function linkCard(draft, checked) {
  const [outlet, link, about] = [h("div.outlet"), h("div.stack"), h("p.hint", { role: "status" })];
  const behind = h("p.notice.warn", t("notInLink"));
  const button = h("button.small", { onclick: () => attempt(button, outlet, draft.publication ? unpublish : publish) });
  let shown;

  async function publish() {
    if ((!draft.id || draft.isUnsaved) && (await checked(() => saveOrAsk(draft))) !== "saved") return;
    await draft.publish().catch(async (problem) => {
      if (problem.code === "precondition_failed") await draft.refresh();
      if (!draft.publication) throw problem;
    });
    link.querySelector("button")?.focus();
  }

  async function unpublish() {
    if (await confirm(t("unpublishTitle"), t("unpublishWarning"), t("unpublish"))) await draft.unpublish();
  }

  draft.watch(() => {
    const url = draft.publication?.url ?? null;
    fill(button, t(url ? "unpublish" : draft.id && !draft.isUnsaved ? "publish" : "saveAndPublish"));
    behind.hidden = !url || !draft.isUnsaved;
    if (url === shown) return;
    shown = url;
    link.hidden = !url;
    fill(about, t(url ? "public" : "private"));
    fill(link, url && [copyable(t("link"), url), isLoopback(url) && loopbackWarning()]);
  });
  return h("section.card.stack", h("div", h("div.row.apart", h("h2", t("link")), button), about), outlet, link, behind);
}

const loopbackWarning = () => h("div.notice.warn", { role: "status" }, h("strong", t("loopback")), h("p", t("loopbackHint")));
