// Names for the files that are sent and offered.

/** The server takes a name only as one line of printable text, which is no path. */
export function asLine(name, most) {
  const line = name.replace(/[\p{C}\p{Z}]+/gu, " ").replace(/[/\\]/g, "-");
  return [...line].slice(0, most).join("").trim();
}

export const withoutEnding = (name) => name.replace(/\.(pdf|zip|png|jpe?g|webp)$/i, "");
export const asFilename = (name, ending = "pdf") => `${asLine(withoutEnding(name), 120) || "document"}.${ending}`;

/** The name that the server offers a job's one output under. The job must have its `details`. */
export function outputName({ details, outputs: [output = "document.pdf"] = [] }) {
  const ending = output.split(".").at(-1);
  if (!details?.filename || ending === "json") return output;
  return details.filename.toLowerCase().endsWith(`.${ending}`) ? details.filename : `${withoutEnding(details.filename)}.${ending}`;
}
