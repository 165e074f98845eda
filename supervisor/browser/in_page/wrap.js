// Puts `apply` in the place of each of the owner's methods that is named.
function wrap(owner, names, apply) {
  for (const name of names.split(' ')) {
    if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], {apply});
  }
}
