// A document as files: dropped or chosen, shown, and made into a request.

import { dropzone, takeFiles } from "../core/dropzone.js";
import { fill, h, set } from "../core/dom.js";
import { size } from "../core/format.js";
import { sentence } from "../core/problems.js";
import { followOffers } from "../core/status.js";
import { Unfit } from "../core/unfit.js";
import { field, icon } from "../core/widgets.js";
import { fromRoots, hiddenAssetsOf } from "./hidden.js";
import { isOfficeDocument } from "./office-files.js";
import { createOffice } from "./office.js";
import { checkUnchanged, nameOf, select } from "./selection.js";
import { t } from "./text.js";

const NAMES_SHOWN = 3;

/** `complain(unfit?)` is called whenever files were offered, and `onchange()` when others are chosen. */
export function createFiles(complain, onchange) {
  let [selection, hasOffice] = [null, true];
  const office = createOffice();
  const dropWhat = h("span.hint", t("dropWhat"));
  const zone = dropzone(
    { name: "files", multiple: true, onfiles: offer },
    h("strong", t("drop")),
    dropWhat,
  );
  const folderInput = h("input", { type: "file", name: "folder", webkitdirectory: true, hidden: true });
  set(folderInput, { onchange: () => folderInput.files.length && offer(takeFiles(folderInput)) });
  const folderButton = h("button.small", { type: "button", onclick: () => folderInput.click() }, t("chooseFolder"));
  const summary = h("div.outlet", { role: "status" });
  const pageChoice = h("select", { name: "page" });
  const pageField = set(field(t("whichPage"), pageChoice), { hidden: true });
  const focus = () => zone.querySelector("input").focus();

  function offer(chosen) {
    try {
      const found = select(chosen, selection);
      if (found.isOffice && !hasOffice) throw new Unfit(sentence({ code: "gate_closed", reason: "no_libreoffice" }));
      show(found);
      complain();
    } catch (unfit) {
      if (!(unfit instanceof Unfit)) throw unfit;
      complain(unfit);
    }
  }

  function show(now) {
    const [pages, page] = [now?.pages ?? [], pageChoice.value];
    const isSameFolder = now?.folder === selection?.folder;
    selection = now;
    fill(pageChoice, pages.map((path) => h("option", { value: path, selected: isSameFolder && path === page }, path)));
    pageField.hidden = pages.length < 2;
    fill(summary, now && [describe(now), omissions(now)]);
    office.show(now?.isOffice ? now.files : []);
    onchange();
  }

  function describe({ files, bytes, folder, pages, isOffice }) {
    const name = folder ?? pages[0] ?? (isOffice && files.length > 1 ? t("severalName") : files[0].path);
    return chosenCard(name, [files.length > 1 && [t("files", { count: files.length }), " · "], size(bytes)], clear);
  }

  function clear() {
    show(null);
    focus();
  }

  async function read() {
    if (!selection) throw new Unfit(t("noFiles"));
    const page = pageChoice.value || undefined;
    const [name, { files, hidden }] = [nameOf(selection, page), selection];
    await Promise.all(files.map(checkUnchanged));
    if (selection.isOffice) {
      const { options: own, ...plan } = office.read();
      return { name, ...plan, asRequest: (options) => asForm(files, { ...options, ...own }) };
    }
    if (!page) return { name, asRequest: (options) => asForm(files, options) };
    const used = await hiddenAssetsOf(page, files, hidden).catch(() => {
      throw new Unfit(t("changed", { name: selection.folder ?? page }));
    });
    await Promise.all(used.map(checkUnchanged));
    const unsent = new Set(hidden.filter((entry) => !used.includes(entry)).map(({ path }) => path.normalize()));
    return {
      name,
      asRequest: (options) => asForm([...files, ...used], { ...options, entry: page }),
      isWithheld: (url) => fromRoots(url.normalize(), page).some((path) => unsent.has(path)),
    };
  }

  const describeChoice = () => ({ officePaths: selection?.isOffice ? selection.files.map(({ path }) => path) : undefined });

  followOffers((offers) => fill(dropWhat, t((hasOffice = offers.office) ? "dropWhat" : "dropPages")));
  const element = h("div.stack.export-source", zone, folderInput, summary, pageField, office.element);
  return { element, extra: folderButton, offer, describeChoice, focus, read, hearFailure: office.askIfLocked };
}

/** Which of the chosen files will not be in the result, although one might think so. */
function omissions({ files, pages, leftOut }) {
  const unconverted = pages.length ? files.map(({ path }) => path).filter(isOfficeDocument) : [];
  const [key, paths] = leftOut.length ? ["leftOut", leftOut] : ["besideAPage", unconverted];
  const names = [...paths.slice(0, NAMES_SHOWN), ...(paths.length > NAMES_SHOWN ? ["…"] : [])].join(", ");
  return paths.length > 0 && h("p.hint.export-omitted", t(key, { names }));
}

export function chosenCard(name, facts, onremove) {
  const remove = h("button.quiet.small", { type: "button", "aria-label": t("remove"), onclick: onremove }, icon("close"));
  return h("div.export-chosen", icon("file"), h("div", h("strong", name), h("span.hint", facts)), remove);
}

/** Even a ZIP goes in a form. As a body of its own, it would need the options in the address, with any password. */
function asForm(files, options) {
  const body = new FormData();
  for (const [name, value] of Object.entries(options)) body.append(name, value);
  for (const { path, file } of files) body.append("files", file, path);
  return { body };
}
