// target-counter(), target-counters(), target-text() and leader(), which Chromium lacks.
//
// Each call in a stylesheet becomes a variable. Until an element sets that variable, it stands for
// a mark, by which we find the elements that use it.

function withReferenceVariables(css) {
  const STRING = String.raw`"[^"\n]*"|'[^'\n]*'`;
  const PIECE = String.raw`${STRING}|\((?:${STRING}|[^()"'])*\)`;
  const NAME = String.raw`(?<![\w-])(target-counters?|target-text|leader)`;
  const call = new RegExp(String.raw`${NAME}\(((?:${PIECE}|[^()"';{}])*)\)`, 'gi');
  return css.replace(call, (_, name, inside) => {
    const given = inside.match(new RegExp(`(?:${PIECE}|[^,])+`, 'g'))?.map(it => it.trim()) ?? [];
    const kind = name.toLowerCase(), number = state.references.expressions.length;
    const variable = `--tympan-${kind}-${number}`;
    state.references.expressions.push({kind, given, variable});
    return `var(${variable}, "\ue000${number}\ue001")`;
  });
}

function unquoted(text = '') {
  return text.trim().replace(/^(["'])(.*)\1$/s, '$2');
}

function findReferences() {
  for (const element of state.references.expressions.length ? document.querySelectorAll('*') : []) {
    for (const pseudo of ['::before', '::after', '::marker']) {
      const marks = getComputedStyle(element, pseudo).content.matchAll(/\ue000(\d+)\ue001/g);
      for (const [, number] of marks) {
        const expression = state.references.expressions[number];
        if (expression) state.references.uses.push({...expression, element, pseudo, dots: 0});
      }
    }
  }
  for (const use of state.references.uses) {
    use.element.style?.setProperty(use.variable, '""');
    if (use.kind !== 'leader') {
      Object.assign(use, targetOf(use));
    } else if (getComputedStyle(use.element).position === 'static') {
      // What is positioned is drawn in order, so the PDF's text has each number after its title.
      use.element.style?.setProperty('position', 'relative');
    }
  }
  const targets = new Set(state.references.uses.filter(countsElements).map(use => use.target));
  state.references.counters = targets.size ? countersAt(targets) : new Map();
  // This runs while the browser has the pages laid out.
  state.references.measure = pageAt => {
    for (const use of state.references.uses) {
      if (use.kind === 'leader') use.room = roomForLeader(use);
      else if (use.target) use.page = pageOf(use.target, pageAt);
    }
  };
}

// The page on which a target begins, or null if it is not printed.
function pageOf(target, pageAt) {
  const range = state.range ??= new Range(), nodes = document.createTreeWalker(document);
  const own = target.getClientRects()[0], {display} = getComputedStyle(target);
  if (!own && display !== 'contents') return null;
  if (own?.height && !target.textContent.trim() && display !== 'inline') return pageAt(own);
  // An empty anchor stands for what follows it. Letters may reach above the top of their page.
  for (let node = nodes.currentNode = target; node; node = nodes.nextNode()) {
    if (!node.data?.trim() && !node.matches?.('img, svg, canvas')) continue;
    range.selectNode(node);
    const [box] = range.getClientRects();
    if (box) return pageAt({left: box.left, right: box.right, top: box.top + box.height / 2});
  }
  return own ? pageAt(own) : null;
}

function countsElements({kind, given}) {
  return kind.startsWith('target-counter') && given[1] !== 'page';
}

function targetOf({element, given: [place = '']}) {
  const attribute = place.match(/^attr\(\s*([\w:-]+)/i)?.[1];
  const address = attribute
    ? element.getAttribute(attribute) ?? '' : unquoted(place.replace(/^url\((.*)\)$/is, '$1'));
  const [file, fragment] = address.split(/#(.*)/s);
  const here = location.href.split('#')[0];
  if (!fragment || (file && URL.parse(file, document.baseURI)?.href !== here)) return {};
  const named = id => document.getElementById(id) ?? document.getElementsByName(id)[0];
  let target = named(fragment);
  try { target ??= named(decodeURIComponent(fragment)); } catch {}
  return {address, target};
}

// The values of all counters at each of the targets, from the outermost to the innermost.
function countersAt(targets) {
  const found = new Map();
  let open = [];
  const apply = (style, parent, implied = '') => {
    const each = text => [...text.matchAll(/(\S+) (-?\d+)/g)].map(([, name, n]) => [name, +n]);
    const start = (name, value) => {
      open = open.filter(counter => counter.name !== name || counter.parent !== parent);
      open.push({name, value, parent});
      return open.at(-1);
    };
    const innermost = name => open.findLast(it => it.name === name) ?? start(name, 0);
    for (const [name, value] of each(`${implied} ${style.counterReset}`)) start(name, value);
    for (const [name, value] of each(style.counterIncrement)) innermost(name).value += value;
    if (style.display === 'list-item') innermost('list-item').value += 1;
    for (const [name, value] of each(style.counterSet)) innermost(name).value = value;
  };
  const visit = element => {
    const style = getComputedStyle(element);
    if (style.display === 'none') return;
    const applyPseudo = name => {
      const pseudo = getComputedStyle(element, name);
      if (pseudo.content !== 'none') apply(pseudo, element);
    };
    const list = element.matches('ol, ul') ? `list-item ${(element.start ?? 1) - 1}` : '';
    apply(style, element.parentElement, list);
    applyPseudo('::before');
    if (targets.has(element)) found.set(element, open.map(counter => ({...counter})));
    for (const child of element.children) visit(child);
    applyPseudo('::after');
    open = open.filter(counter => counter.parent !== element);
  };
  visit(document.documentElement);
  return found;
}

// The width between the end of an entry's text and what floats at the end of its line.
function roomForLeader({element, pseudo}) {
  const contents = new Range();
  contents.selectNodeContents(element);
  let block = element;
  while (/^(inline|contents)$/.test(getComputedStyle(block).display)) block = block.parentElement;
  const last = [...(block === element ? contents : element).getClientRects()].pop();
  const style = getComputedStyle(block), box = block.getBoundingClientRect();
  const free = style.direction === 'rtl'
    ? last?.left - box.left - parseFloat(style.paddingLeft)
    : box.right - parseFloat(style.paddingRight) - last?.right;
  return free - parseFloat(getComputedStyle(element, pseudo).width) || 0;
}

// `number` is what will be written after the dots.
function leaderText(use, number) {
  const {fontStyle, fontWeight, fontSize, fontFamily, letterSpacing} =
    getComputedStyle(use.element, use.pseudo);
  const piece = {dotted: '. ', solid: '_', space: ' '}[use.given[0]] ?? unquoted(use.given[0]);
  const ruler = state.references.ruler ??= new OffscreenCanvas(1, 1).getContext('2d');
  ruler.font = `${fontStyle} ${fontWeight} ${fontSize} ${fontFamily}`;
  const width = ruler.measureText(piece).width + (parseFloat(letterSpacing) || 0) * piece.length;
  const isFirst = !state.references.written;
  const room = use.room - (isFirst ? ruler.measureText(number).width : 0);
  const more = Math.floor((room - parseFloat(fontSize) / 2) / width);
  // A dot more or less is not worth another print.
  if (Number.isFinite(more) && (isFirst || room < 1 || more > 1)) {
    use.dots = Math.min(Math.max(use.dots + more, 0), 1000);
  }
  return piece.replaceAll(' ', '\xa0').repeat(use.dots);
}

// The number that the browser's own counter(page) has on a page, and whether that is certain.
function pageNumbering() {
  const of = (style, property) => +style[property].match(/(?:^| )page (-?\d+)/)?.[1];
  const properties = ['counterSet', 'counterReset', 'counterIncrement'];
  const start = of(getComputedStyle(document.documentElement), 'counterReset') || 0;
  let first = start + 1, isCertain = true;
  for (const {selectorText, style} of pageRules()) {
    const [set, reset, step] = properties.map(property => of(style, property));
    const value = [set, reset + (step || 0), start + step].find(Number.isFinite);
    if (value === undefined || (step === 1 && value === start + 1)) continue;
    if (selectorText === ':first') first = value;
    else isCertain = false;
  }
  return {first, isCertain};
}

// Writes what the last print showed into the page. Tells whether that changed anything, and which
// addresses lead nowhere.
function fillReferences() {
  const {first, isCertain} = pageNumbering(), counters = new Map();
  const {uses} = state.references, quoted = text => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const written = (use, number) => {
    const {kind, given, target, element} = use;
    if (kind === 'leader') {
      const next = uses[number + 1];
      return quoted(leaderText(use, next?.element === element ? first + next.page : ''));
    }
    if (!target) return '""';
    if (kind === 'target-text') {
      if (/^(before|after)$/.test(given[1])) {
        return getComputedStyle(target, `::${given[1]}`).content.replace(/^none$/, '""');
      }
      return quoted(target.textContent.replace(/\s+/g, ' ').trim());
    }
    let values = use.page == null ? [] : [first + use.page];
    if (countsElements(use)) {
      const all = state.references.counters.get(target) ?? [];
      const named = all.filter(({name}) => name === given[1]);
      values = named.map(({value}) => value).slice(kind === 'target-counter' ? -1 : 0);
    }
    // Going through counters of our own lets the browser write the number in any style.
    const style = given[kind === 'target-counter' ? 2 : 3] ?? 'decimal';
    return values.map((value, depth) => {
      const name = `tympan-${number}-${depth}`;
      counters.set(element, `${counters.get(element) ?? ''} ${name} ${value}`);
      return `counter(${name}, ${style})`;
    }).join(` ${given[2]} `) || '""';
  };
  const values = uses.map(written);
  uses.forEach((use, at) => use.element.style?.setProperty(use.variable, values[at]));
  for (const [element, ours] of counters) {
    const own = getComputedStyle(element).counterSet.replace(/^none$|tympan-\S+ -?\d+/g, '');
    element.style?.setProperty('counter-set', own + ours);
  }
  const before = state.references.written;
  state.references.written = JSON.stringify([values, [...counters.values()]]);
  const lost = uses.filter(use => use.address && (!use.target || use.page === null));
  return {
    changed: state.references.written !== before,
    lost: [...new Set(lost.map(use => use.address.slice(0, 100)))].slice(0, 5),
    isCertain: isCertain || uses.every(use => use.given[1] !== 'page'),
  };
}
