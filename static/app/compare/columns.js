// Saying what each column of the order file holds, for when Tympan cannot tell or has guessed wrong.

import { h } from "../core/dom.js";
import { texts } from "../core/language.js";
import { field } from "../core/widgets.js";
import { attemptComparison } from "./sender.js";

const roleName = texts({
  sku: ["Item code", "Varenummer"],
  description: ["Description", "Beskrivelse"],
  qty: ["Quantity ordered", "Bestilt antall"],
  unit: ["Unit", "Enhet"],
  unit_price: ["Unit price", "Enhetspris"],
  price_base: ["Units that the price is for", "Antall som prisen gjelder"],
  discount: ["Discount", "Rabatt"],
  total: ["Line total", "Linjesum"],
  tax_rate: ["Tax rate", "Mva.-sats"],
  currency: ["Currency", "Valuta"],
  order_number: ["Order number", "Ordrenummer"],
  supplier: ["Supplier", "Leverandør"],
  received: ["Quantity received", "Mottatt antall"],
  billed: ["Quantity billed before", "Tidligere fakturert antall"],
  open: ["Quantity still open", "Gjenstående antall"],
});
const ROLES = "sku description qty unit unit_price price_base discount total tax_rate currency order_number supplier received billed open".split(" ");
const LONGEST_NAME = 200; // The server takes no longer name, or list of names.

const t = texts({
  lead: [
    "Say what a column holds, and Tympan works out the rest. It needs an item code or a description, a quantity and a unit price.",
    "Si hva en kolonne inneholder, så finner Tympan ut av resten. Det trengs varenummer eller beskrivelse, antall og enhetspris.",
  ],
  column: [({ letter }) => `Column ${letter}`, ({ letter }) => `Kolonne ${letter}`],
  asked: ["Check this one", "Sjekk denne"],
  undecided: ["Let Tympan decide", "La Tympan avgjøre"],
  ignore: ["Leave this column out", "Se bort fra kolonnen"],
  compare: ["Compare with these columns", "Sammenlign med disse kolonnene"],
});

/** As a spreadsheet names its columns: A to Z, and then AA. */
const letterOf = (at) => (at >= 26 ? letterOf(Math.floor(at / 26) - 1) : "") + String.fromCharCode(65 + (at % 26));

/** A name is a heading or a column's letter, and a heading goes first. */
function placeOf(name, headings) {
  const fold = (text) => text.trim().toLowerCase().replace(/\s+/g, " ");
  const at = headings.findIndex((heading) => fold(heading) === fold(name));
  return at >= 0 ? at : headings.findIndex((_, each) => letterOf(each) === name.trim().toUpperCase());
}

/** The heading, which survives a change in the columns' order, unless it would not single out the column. */
function nameOf(at, headings) {
  const heading = headings[at];
  return heading.trim() && !heading.includes(",") && placeOf(heading, headings) === at ? heading : letterOf(at);
}

/**
 * `named` has the columns that the user gave for the job, and `used` those that its result was read with.
 * Both map a role to a name. `cell` is the one that a refusal points at. `repeat(choices)` compares again,
 * and `action` is what its button says.
 */
export function columnForm(headings, { named, used = {}, cell }, repeat, action = t("compare")) {
  const before = headings.map(() => "");
  for (const [role, names] of Object.entries({ ...used, ...named })) {
    for (const name of role === "ignore" ? names.split(",") : [names]) if (name) before[placeOf(name, headings)] = role;
  }

  const options = () => [
    h("option", { value: "" }, t("undecided")),
    ROLES.map((role) => h("option", { value: role }, roleName(role))),
    h("option", { value: "ignore" }, t("ignore")),
  ];
  const selects = headings.map((_, at) => h("select", { value: before[at] }, options()));
  const isAsked = (at) => letterOf(at) === cell?.replace(/\d+$/, "");
  const placesOf = (role) => selects.flatMap((select, at) => (select.value === role ? [at] : []));

  /** Two columns cannot have one role. This waits for the focus to leave, as the arrow keys pass many roles on their way. */
  function settle(chosen) {
    if (ROLES.includes(chosen.value)) for (const at of placesOf(chosen.value)) if (selects[at] !== chosen) selects[at].value = "";
  }

  /** A guess that the user left as it was stays a guess. */
  function columns() {
    const chosen = {};
    for (const role of ROLES) {
      const [at] = placesOf(role);
      if (at !== undefined && (before[at] !== role || role in named)) chosen[role] = nameOf(at, headings);
      else if (named[role] === "") chosen[role] = ""; // A program has said that no column has this role.
    }
    const listed = (name) => placesOf("ignore").map((at) => name(at, headings)).join(",");
    const ignore = listed(listed(nameOf).length > LONGEST_NAME ? letterOf : nameOf);
    return ignore ? { ...chosen, ignore } : chosen;
  }

  function onsubmit(event) {
    event.preventDefault();
    if (selects.includes(document.activeElement)) settle(document.activeElement);
    const chosen = columns();
    // Other columns can give other keys and other orders, so what was chosen among the old ones goes.
    const keepsOrders = selects.every((select, at) => (select.value === "order_number") === (before[at] === "order_number"));
    attemptComparison(go, outlet, () => repeat({ columns: chosen, same_items: {}, ...(!keepsOrders && { order_number: null }) }));
  }

  const [go, outlet] = [h("button.primary", action), h("div.outlet")];
  const label = (at) => (headings[at].trim() ? [h("span.compare-plain", letterOf(at), " "), headings[at]] : t("column", { letter: letterOf(at) }));
  return h(
    "form.stack",
    { onsubmit, onfocusout: ({ target }) => selects.includes(target) && settle(target) },
    h("p", t("lead")),
    h("div.compare-columns", selects.map((select, at) => field([label(at), isAsked(at) && [" ", h("span.badge.warn", t("asked"))]], select))),
    outlet,
    h("div.row", go),
  );
}
