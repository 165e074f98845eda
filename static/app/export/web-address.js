// Reads a web address, headers and cookies as people type or paste them. No DOM and no network.

// In `localhost:3000`, what comes before the colon is no scheme.
const SCHEME = /^[a-z][a-z0-9+.-]*:(?!\d+([/?#]|$))/i;
const NAME = "[\\w!#$%&'*+.^`|~-]+";
const HEADER = new RegExp(`^(${NAME})\\s*:\\s*(.*)$`);
const COOKIE = /^([^\s=]+)\s*=\s*(.*)$/;

/** A URL, or null. One without a scheme is taken for https. */
export function webAddress(typed) {
  const text = typed.trim();
  try {
    const url = new URL(SCHEME.test(text) ? text : `https://${text.replace(/^\/\//, "")}`);
    // Some browsers escape a space in a host's name, and do not refuse it. A path alone would be read as a host.
    return /^https?:$/.test(url.protocol) && !url.hostname.includes("%") && !/^(\/(?!\/)|[.\\])/.test(text) ? url : null;
  } catch {
    return null;
  }
}

/** The host and the last part of the path, as in `example.com-report`. The query is left out, as it may hold a key. */
export function nameOfAddress({ hostname, pathname }) {
  const last = pathname.split("/").findLast(Boolean)?.replace(/\.(x?html?|php|aspx?|jsp)$/i, "");
  return [hostname.replace(/^www\./, ""), last && decoded(last)].filter(Boolean).join("-");
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The `[name, value]` of each part, or null if a part has another form. */
function pairs(text, separator, form) {
  const found = text.split(separator).map((part) => part.trim()).filter(Boolean).map((part) => form.exec(part)?.slice(1));
  return found.every(Boolean) ? found : null;
}

/** From a `Name: value` on each line, or null. A name that comes twice gets both values, as in HTTP. */
export function headersOf(text) {
  const found = pairs(text, "\n", HEADER);
  const valuesOf = (wanted) => found.filter(([name]) => name.toLowerCase() === wanted).map(([, value]) => value);
  const joined = (name) => valuesOf(name).join(name === "cookie" ? "; " : ", ");
  return found && Object.fromEntries(found.map(([name]) => name.toLowerCase()).map((name) => [name, joined(name)]));
}

/** From a `name=value` on each line, or a browser's whole Cookie header. Null if it is neither. */
export function cookiesOf(text) {
  return pairs(text.replace(/^\s*cookie\s*:/i, ""), /[\n;]/, COOKIE)?.map(([name, value]) => ({ name, value })) ?? null;
}
