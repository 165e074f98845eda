// The filters, whose values live in the address.

import { call, session } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { field, stateName } from "../../core/widgets.js";
import { kindNames, kindTitle } from "./kinds.js";
import { t } from "./text.js";

const STATES = ["queued", "running", "succeeded", "failed", "cancelled", "blocked", "unknown"];

export const NO_FILTER = { kind: "", state: "", owner: "", after: "" };

/** What a mistyped address asks for is left out. */
export function filterOf(parameters) {
  const oneOf = (name, values) => values.find((value) => value === parameters.get(name)) ?? "";
  return {
    kind: oneOf("kind", kindNames()),
    state: oneOf("state", STATES),
    owner: (session.operator && parameters.get("owner")?.trim()) || "",
    after: /^[1-9]\d{0,14}$/.exec(parameters.get("after"))?.[0] ?? "",
  };
}

export function createFilters(choose) {
  const option = (value, label) => h("option", { value }, label);
  const select = (name, values, label) =>
    h(
      "select",
      { name, onchange: (event) => choose({ [name]: event.target.value, after: "" }) },
      option("", t("all")),
      values.map((value) => option(value, label(value))),
    );
  const [kind, state, owner] = [select("kind", []), select("state", STATES, stateName), select("owner", [])];
  const owners = new Set();

  function offerOwners(names) {
    const [value, known] = [owner.value, owners.size];
    names.filter(Boolean).forEach((name) => owners.add(name));
    if (owners.size === known) return;
    fill(owner, option("", t("all")), [...owners].sort().map((name) => option(name, name))).value = value;
  }

  return {
    element: h(
      "div.jobs-filters",
      { role: "group", "aria-label": t("filters") },
      field(t("kind"), kind),
      field(t("state"), state),
      session.operator && field(t("owner"), owner),
    ),
    offerOwners,
    async listOwners() {
      // Without the list, those whose jobs have been shown can still be chosen.
      const listed = session.operator && (await call("GET", "api/users").catch(() => null));
      if (listed) offerOwners(listed.users.map((user) => user.name));
    },
    show(filter) {
      offerOwners([filter.owner]);
      fill(kind, option("", t("all")), kindNames().map((name) => option(name, kindTitle(name))));
      [kind.value, state.value, owner.value] = [filter.kind, filter.state, filter.owner];
    },
  };
}
