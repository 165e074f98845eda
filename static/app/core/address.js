// Every page is one path segment and a query, so relative addresses work under any prefix.

// Some proxies serve /tympan as if it were /tympan/.
const folder = new URL("../../..", import.meta.url).pathname;
if (`${location.pathname}/` === folder) history.replaceState(null, "", folder + location.search + location.hash);

export const pageName = () => location.pathname.split("/").at(-1);
export const parameters = () => new URLSearchParams(location.search);

/** Goes to an address such as `compare?job=ID`. */
export function navigate(address) {
  history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Records what the page shows already, without showing it anew. Empty values are removed. */
export function remember(values, { asStep = false } = {}) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(values)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  if (address.href !== location.href) history[asStep ? "pushState" : "replaceState"](null, "", address);
}

/** Whether an address leads each reader to their own machine. */
export function isLoopback(address) {
  return /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f\w\w:\w+\])$/.test(new URL(address).hostname);
}
