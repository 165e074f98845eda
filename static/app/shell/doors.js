// Signing in, setting a password from a link, and what a tab shows when its session is gone.

import { pageName } from "../core/address.js";
import { beginSession, session } from "../core/api.js";
import { fill, h, set } from "../core/dom.js";
import { attempt, field, openDialog } from "../core/widgets.js";
import { brand, languageChoice } from "./frame.js";
import { reloadButton } from "./pages.js";
import { t } from "./text.js";

export function door() {
  const content =
    pageName() === "welcome"
      ? [h("h1", t("welcome")), passwordForm(), h("a.button.quiet.small", { href: "./" }, t("havePassword"))]
      : [h("h1", t("signIn")), signInForm(), h("p.hint", t("noPassword"))];
  return h("main.door.stack", h("p.brand", brand()), h("p.muted", t("tagline")), h("div.card.stack", content), languageChoice());
}

/** Covers the page, which is kept for its own user and shown to nobody else. */
export function interruption() {
  const dialog =
    session.state === "ended"
      ? openDialog(t("ended"), h("p", t("endedMeans")), signInForm())
      : openDialog(t("replaced"), h("p", t("replacedMeans", session)), reloadButton());
  return set(dialog, { "data-session": session.state, closedby: "none", oncancel: (event) => event.preventDefault() });
}

const secret = (name, autocomplete, more) => h("input", { type: "password", name, autocomplete, required: true, ...more });

/** `refusal` is what to say when the server does not accept what was entered. */
function form(fields, action, refusal, submit) {
  const [button, outlet] = [h("button.primary", action), h("div.outlet")];
  function onsubmit(event) {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    attempt(button, outlet, () =>
      submit(values).catch((problem) => {
        if (problem.status !== 401) throw problem;
        fill(outlet, h("div.notice.bad", { role: "alert" }, h("strong", refusal)));
      }),
    );
  }
  return h("form.stack", { onsubmit }, fields, outlet, button);
}

function signInForm() {
  const holder = h("div.stack");
  const signIn = (values) => beginSession("api/session", { ...values, token: values.token?.trim() });
  function show(byToken) {
    const name = h("input", { name: "name", autocomplete: "username", autocapitalize: "none", required: true });
    set(name, { value: session.user, autofocus: !session.user });
    const fields = byToken
      ? field(t("token"), secret("token", "off"))
      : [field(t("name"), name), field(t("password"), secret("password", "current-password", { autofocus: true }))];
    const onclick = () => show(!byToken).querySelector("input").focus();
    return fill(
      holder,
      form(fields, t("signIn"), t(byToken ? "wrongToken" : "wrongPassword"), signIn),
      h("button.quiet.small", { onclick }, t(byToken ? "usePassword" : "useToken")),
    );
  }
  return show(false);
}

function passwordForm() {
  const chosen = secret("password", "new-password", { minlength: 8, autofocus: true });
  // It is typed only once, and a slip would need a new link.
  const onchange = ({ target }) => set(chosen, { type: target.checked ? "text" : "password" });
  const fields = [
    field(t("newPassword"), chosen, t("passwordRule")),
    h("label.row", h("input", { type: "checkbox", onchange }), t("showPassword")),
  ];
  return form(fields, t("setPassword"), t("spentLink"), async ({ password }) => {
    await beginSession("api/password", { link: location.hash.slice(1), password });
    location.replace("./");
  });
}
