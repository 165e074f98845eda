const form = document.querySelector("form");
const status = document.querySelector("[role=status]");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const response = await fetch("api/password", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ link: location.hash.slice(1), password: form.password.value }),
    });
    const reply = await response.json();
    form.hidden = response.ok;
    if (response.ok) history.replaceState(null, "", location.pathname);
    status.textContent = response.ok
      ? `Your password is set, and you are signed in as ${reply.user}.`
      : reply.detail;
  } catch {
    status.textContent = "The server did not answer.";
  }
});
