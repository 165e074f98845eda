// A document as a web address, with what to send along. These may be secrets, so the tab keeps none of them over a reload.

import { h, set } from "../core/dom.js";
import { followOffers } from "../core/status.js";
import { Unfit } from "../core/unfit.js";
import { field } from "../core/widgets.js";
import { pointAt } from "./controls.js";
import { t } from "./url-text.js";
import { cookiesOf, headersOf, nameOfAddress, webAddress } from "./web-address.js";

/** A browser may remember what is typed, or send it away to have its spelling checked. */
export const PRIVATE = { autocomplete: "off", spellcheck: "false", autocapitalize: "off" };

export function createUrl() {
  const url = h("input", { name: "url", inputmode: "url", placeholder: "example.com/report", ...PRIVATE });
  const lines = (name, placeholder) => h("textarea.mono", { name, rows: 2, placeholder, oninput: noteOrigin, ...PRIVATE });
  const [headers, cookies] = [lines("headers", "Authorization: Bearer …"), lines("cookies", "session=…")];
  const inputs = { url, headers, cookies, user_agent: h("input", { name: "user_agent", placeholder: t("usualAgent"), ...PRIVATE }) };
  const labelled = (name) => field(t(name), inputs[name], t.has(`${name}Hint`) ? t(`${name}Hint`) : null);
  const noHosts = h("p.notice.warn", { hidden: true }, t("noHosts"));
  const extras = h("div.stack.export-source", h("p.hint", t("extrasMean")), ["headers", "cookies", "user_agent"].map(labelled));
  let meantFor; // The origin that the headers and cookies were entered for.

  function noteOrigin() {
    meantFor = webAddress(url.value)?.origin;
  }

  function point(name, reason = t(`${name}Rule`)) {
    pointAt(inputs[name]);
    return reason;
  }

  function parsed(name, parse) {
    const value = parse(inputs[name].value);
    if (!value) throw new Unfit(point(name));
    return value;
  }

  /** What is folded away is easily forgotten, and one site's sign-in must not go to the next unnoticed. */
  function checkOrigin({ origin }) {
    const [before, filled] = [meantFor, [headers, cookies].find(({ value }) => value.trim())];
    meantFor = origin;
    if (filled && before && before !== origin) throw new Unfit(point(filled.name, t("otherSite", { before, origin })));
  }

  function read() {
    Object.values(inputs).forEach((input) => set(input, { "aria-invalid": null }));
    if (!url.value.trim()) throw new Unfit(t("noUrl"));
    const address = parsed("url", webAddress);
    const source = {
      url: address.href,
      headers: parsed("headers", headersOf),
      cookies: parsed("cookies", cookiesOf),
      user_agent: inputs.user_agent.value.trim() || undefined,
    };
    checkOrigin(address);
    return { name: nameOfAddress(address), asRequest: (options) => ({ json: { ...source, options } }) };
  }

  /** The server's own words say what is wrong with the value, so they are left to be shown. */
  function blame(problem) {
    const [name] = problem.errors?.[0]?.field.split(".") ?? [];
    if (Object.hasOwn(inputs, name)) pointAt(inputs[name]);
  }

  followOffers((offers) => (noHosts.hidden = offers.urls));
  const element = h("div.stack.export-source", noHosts, labelled("url"), h("details.export-extras", h("summary", t("extras")), extras));
  const focus = () => (element.querySelector("[aria-invalid]") ?? url).focus();
  return { element, focus, read, blame };
}
