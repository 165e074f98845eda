// A place to drop files or folders, which is also a file input for the keyboard.

import { h, set } from "./dom.js";
import { icon } from "./widgets.js";

/**
 * `onfiles` gets a list of `{path, file}`. `content` is what the zone says.
 * With `listsUnopened`, whatever cannot be opened in a folder is listed too, and its `file` is null.
 */
export function dropzone({ name, accept, multiple = false, listsUnopened = false, onfiles }, ...content) {
  const input = h("input.visually-hidden", { type: "file", name, accept, multiple });
  const zone = h("label.dropzone", input, icon("upload"), content);
  set(input, { onchange: () => input.files.length && onfiles(takeFiles(input)) });
  return set(zone, {
    ondragover(event) {
      event.preventDefault();
      zone.classList.add("over");
    },
    ondragleave: () => zone.classList.remove("over"),
    async ondrop(event) {
      event.preventDefault();
      zone.classList.remove("over");
      const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      const found = (await Promise.all(items.map((item) => ofItem(item, listsUnopened)))).flat();
      if (found.length) onfiles(found);
    },
  });
}

/** Empties the input, so that choosing the same file again, once it is mended, counts as a change. */
export function takeFiles(input) {
  const files = [...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  input.value = "";
  return files;
}

function ofItem(item, listsUnopened) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  return entry?.isDirectory ? walk(entry, listsUnopened) : [{ path: file.name, file }];
}

function walk(entry, listsUnopened) {
  const found = filesIn(entry, listsUnopened);
  return listsUnopened ? found.catch(() => [{ path: entry.fullPath.slice(1), file: null }]) : found;
}

async function filesIn(entry, listsUnopened) {
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) }];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(...(await Promise.all(batch.map((each) => walk(each, listsUnopened)))).flat());
  }
  return found;
}
