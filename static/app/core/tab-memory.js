// What a tab keeps over a reload. It belongs to one sign-in, and goes when that ends.

const KEY = "tympan.kept";

let kept = {};
let context = null; // That of the sign-in, while there is one.

export const recall = (name) => kept[name];

/** Whether the browser had room for it. Undefined takes it away. */
export function keep(name, value) {
  kept = { ...kept, [name]: value };
  return store();
}

/** Null for a session that is over. A tab only ever goes on as the same user, who then gets back what it held. */
export function belongTo(sessionContext) {
  context = sessionContext;
  const found = stored();
  if (context && found?.context === context) kept = found.kept;
  else store();
}

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null;
  }
}

function store() {
  try {
    sessionStorage.removeItem(KEY); // If there is no room, an older text must not come back in its place.
    if (context) sessionStorage.setItem(KEY, JSON.stringify({ context, kept }));
    return true;
  } catch {
    return false;
  }
}
