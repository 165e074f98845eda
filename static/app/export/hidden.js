// Finds the hidden files of a folder that a page uses, directly or through its styles, scripts and frames.
//
// Only assets are taken. Any other hidden file, such as .env, is more likely a secret than a part of the page.

import { ASSET, MARKDOWN } from "./selection.js";

const TEXT = /\.(html?|css|m?js|svg)$/i;
const SCRIPT = /\.m?js$/i;
// In quotes, or bare after `=`, `(`, the comma of a srcset, or the colon of a Markdown definition.
const ADDRESS = /["'`](?=([^"'`<>\n]{1,500})["'`])|(?:[=(,]|\]:)\s*<?(?=([^\s"'`<>(),]{1,500}))/g;
const NOT_LOADED = /<!--[^]*?(-->|$)|<a\s[^<>]*>/gi;
const NOT_LOADED_IN_MARKDOWN = /^ *(```|~~~)[^]*?^ *\1|`[^`\n]*`|(?<!!)\[[^[\]\n]*\]\([^()\n]*\)/gm;

/** Those of `hidden` that `page` uses. Both lists hold `{path, file}`. */
export async function hiddenAssetsOf(page, files, hidden) {
  const assets = hidden.filter(({ path }) => ASSET.test(path));
  if (!assets.length) return [];
  const byPath = new Map([...files, ...assets].map((entry) => [entry.path.normalize(), entry]));
  const reached = new Set([byPath.get(page.normalize())]);
  for (const { path, file } of reached) {
    if (path !== page && !TEXT.test(path)) continue;
    // An import is relative to its script, and a fetch to the page.
    const bases = SCRIPT.test(path) ? [path, page] : [path];
    for (const address of addressesIn(await file.text(), path)) {
      for (const found of bases.flatMap((base) => pathsOf(address, base, page))) if (byPath.has(found)) reached.add(byPath.get(found));
    }
  }
  return assets.filter((entry) => reached.has(entry));
}

function addressesIn(text, path) {
  const loaded = (MARKDOWN.test(path) ? text.replace(NOT_LOADED_IN_MARKDOWN, "") : text).replace(NOT_LOADED, "");
  const found = [...loaded.matchAll(ADDRESS)].map(([, quoted, bare]) => (quoted ?? bare).trim());
  return new Set(found.flatMap((address) => [address, address.split(" ", 1)[0]]));
}

function pathsOf(address, base, page) {
  try {
    const { host, pathname } = new URL(address, `http://document/${base.split("/").map(encodeURIComponent).join("/")}`);
    const path = decodeURIComponent(pathname.slice(1)).normalize();
    return host !== "document" ? [] : address.startsWith("/") ? fromRoots(path, page) : [path];
  } catch {
    return []; // Any text may have been taken for an address.
  }
}

/** The server takes a path from the root to start in any of the folders around the page. */
export function fromRoots(path, page) {
  const folders = page.normalize().split("/");
  return folders.map((_, depth) => [...folders.slice(0, depth), path].join("/"));
}
