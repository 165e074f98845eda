// What a heap of chosen files amounts to: a ZIP, pages with their assets, or office files. No DOM and no network.

import { Unfit } from "../core/unfit.js";
import { familyOf, isConvertible } from "./office-files.js";
import { t } from "./text.js";

const MOST_FILES = 1000;
export const MOST_BYTES = 32 * 2 ** 20;
const HIDDEN = /(^|\/)(\.|~\$|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/i;
const HTML = /\.html?$/i;
export const MARKDOWN = /\.(md|markdown)$/i;
export const ASSET = /\.(png|jpe?g|gif|webp|avif|svg|css|m?js|woff2?|[ot]tf)$/i;

const isPage = (path) => HTML.test(path) || MARKDOWN.test(path);
const depth = (path) => path.split("/").length;
const stem = (path) => path.split("/").at(-1).replace(/\.[^.]*$/, "");
const standing = (path) => ["readme", "index"].indexOf(stem(path).toLowerCase());
const byName = (a, b) => a.path.localeCompare(b.path, undefined, { numeric: true });
const likeliestFirst = (a, b) =>
  depth(a) - depth(b) || HTML.test(b) - HTML.test(a) || standing(b) - standing(a) || a.localeCompare(b);

/**
 * Gives `{files, hidden, bytes, folder, pages, isOffice, leftOut}`, where a ZIP and office files have no pages, or throws Unfit.
 * Pictures, styles and fonts that come without a page join the `earlier` selection.
 */
export function select(chosen, earlier) {
  let { folder, files, hidden } = visible(chosen);
  if (earlier?.pages.length && files.length && files.every(({ path }) => ASSET.test(path))) {
    const added = files.map(({ path, file }) => ({ path: folder ? `${folder}/${path}` : path, file }));
    files = [...new Map([...earlier.files, ...added].map((entry) => [entry.path, entry])).values()];
    ({ folder, hidden } = earlier);
  }
  const pages = files.map(({ path }) => path).filter(isPage).sort(likeliestFirst);
  const isZip = files.length === 1 && /\.zip$/i.test(files[0].path);
  const isOffice = !pages.length && files.some(({ path }) => familyOf(path));
  if (!pages.length && !isZip && !isOffice) throw new Unfit(whyNoPage(files, folder));
  const leftOut = isOffice ? files.map(({ path }) => path).filter((path) => !isConvertible(path)) : [];
  if (isOffice) files = files.filter(({ path }) => isConvertible(path)).sort(byName);
  const bytes = files.reduce((sum, { file }) => sum + file.size, 0);
  if (files.length > MOST_FILES) throw new Unfit(t("tooMany", { count: files.length }));
  if (bytes > MOST_BYTES) throw new Unfit(t("tooLarge"));
  if (!bytes) throw new Unfit(t("emptyFile", { name: files[0].path }));
  return { files, hidden, bytes, folder, pages, isOffice, leftOut };
}

/** Paths start inside the folder that was chosen, so that `/logo.png` means what it does on a site. */
export function visible(chosen) {
  const top = chosen[0].path.split("/")[0];
  const folder = chosen.every(({ path }) => path.startsWith(`${top}/`)) ? top : null;
  const files = chosen.map(({ path, file }) => ({ path: folder ? path.slice(top.length + 1) : path, file }));
  const isHidden = ({ path }) => chosen.length > 1 && HIDDEN.test(path);
  return { folder, files: files.filter((entry) => !isHidden(entry)), hidden: files.filter(isHidden) };
}

function whyNoPage(files, folder) {
  if (folder || files.length !== 1) return t("noPage");
  const name = files[0].path;
  if (/\.pdf$/i.test(name)) return t("alreadyPdf", { name });
  if (/\.json$/i.test(name)) return t("dataFile", { name });
  return t("otherFile", { name });
}

/** A browser will not read a file that was saved after it was chosen, and `fetch` would not say why. */
export async function checkUnchanged({ path, file }) {
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Unfit(t("changed", { name: path }));
  });
}

/** An index or a README is named after its folder. */
export function nameOf({ files, folder, isOffice }, page = files[0].path) {
  if (isOffice) return files.length > 1 ? (folder ?? `${t("severalName")}`) : stem(page);
  return (standing(page) >= 0 && (page.split("/").at(-2) ?? folder)) || stem(page);
}
