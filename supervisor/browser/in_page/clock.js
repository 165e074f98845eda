// Runs among the page's scripts, before any of them. It can make their time pass faster: the clock
// is put forward a frame at a time, and the timers and frame callbacks that fall due are called at
// once. Until `hurry` is called, time passes as usual.
//
// `key` is the name under which `hurry` is left. The page is at rest when it has done nothing for
// `quiet` milliseconds by its own clock, which is never more than `maxLead` ahead of the real one.
function installClock(key, quiet, maxLead) {
  if (key in globalThis) return;
  const FRAME = 1000 / 60, SHORTEST_TIMER = 4;
  const LONGEST_TIMER = 5000;  // A longer one is for a person who sits at the page, and stays real.
  const LONGEST_TRANSITION = 1000;  // Scripts set a timer for the end of one that is this short.
  const ROUND = 100;  // The real milliseconds after which `hurry` reports back.
  const {Promise, Proxy, Reflect} = globalThis;
  const real = {now: performance.now.bind(performance), date: Date.now};
  const natives = ['setTimeout', 'clearTimeout', 'requestAnimationFrame', 'cancelAnimationFrame'];
  for (const name of natives) {
    real[name] = globalThis[name].bind(globalThis);
  }
  const {port1, port2} = new MessageChannel();
  const startTask = port2.postMessage.bind(port2, 0);
  // As a task of its own, a callback has its promises settled and its exception reported as usual.
  const inTask = callback => new Promise(done => {
    port1.onmessage = () => { try { callback?.(); } finally { done(); } };
    startTask();
  });
  const activity = watchActivity(real.now);

  let lead = 0;
  const now = () => real.now() + lead;
  performance.now = now;
  Date.now = () => real.date() + Math.round(lead);
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: date => String(new date(date.now())),
    construct: (date, given, kind) =>
      Reflect.construct(date, given.length ? given : [date.now()], kind),
  });
  actAsPaper(() => lead > 0);
  tellIfFramesAreUnwatched();

  // Timers and frames. Each is set in the browser too, and runs by whichever comes first.
  const timers = new Map(), frames = new Map();
  let lastFrame = 0, inInterval = false;
  const arm = timer => {
    real.clearTimeout(timer.handle);
    timer.handle = real.setTimeout(timer.fire, Math.ceil(timer.due - now()));
  };
  const addTimer = (repeats, setReal) => (handler, delay, ...given) => {
    const wait = Math.max(delay | 0, repeats ? SHORTEST_TIMER : 0);
    if (wait > LONGEST_TIMER) return setReal(handler, delay, ...given);
    const timer = {wait, due: now() + wait, fire() {
      if (repeats) {
        timer.due = Math.max(timer.due + wait, now());
        arm(timer);
      } else {
        removeTimer(id);
      }
      inInterval = repeats;
      try {
        if (typeof handler === 'function') Reflect.apply(handler, globalThis, given);
        else (0, eval)(String(handler));
      } finally {
        inInterval = false;
      }
    }};
    const id = timer.handle = real.setTimeout(timer.fire, wait);
    timers.set(id, timer);
    // This is how a long piece of work lets the browser go first.
    activity.acted ||= wait === 0 && !inInterval;
    return id;
  };
  const removeTimer = id => {
    real.clearTimeout(timers.get(+id)?.handle ?? id);
    timers.delete(+id);
  };
  globalThis.setInterval = addTimer(true, setInterval.bind(globalThis));
  globalThis.setTimeout = addTimer(false, real.setTimeout);
  globalThis.clearTimeout = globalThis.clearInterval = removeTimer;
  globalThis.requestAnimationFrame = callback => {
    if (typeof callback !== 'function') return real.requestAnimationFrame(callback);
    const fire = time => {
      removeFrame(id);
      activity.acted = true;
      callback(lastFrame = Math.max(lastFrame, time + lead));
    };
    const id = real.requestAnimationFrame(fire);
    frames.set(id, fire);
    return id;
  };
  const removeFrame = globalThis.cancelAnimationFrame = id => {
    real.cancelAnimationFrame(id);
    frames.delete(id);
  };

  let restsAt = null, slowSteps = 0;
  const nextTimer = () => {
    let next = {due: Infinity};
    for (const timer of timers.values()) if (timer.due < next.due) next = timer;
    return next;
  };
  const putOffRest = (lasting = 0) => { restsAt = Math.max(restsAt, now() + lasting + quiet); };
  const hasPlans = () => frames.size > 0 || nextTimer().due <= restsAt;

  async function step(roundEnd) {
    const began = real.now(), {wait} = nextTimer();
    lead += frames.size ? FRAME : Math.max(nextTimer().due - now(), SHORTEST_TIMER);
    const time = now();
    for (let timer; (timer = nextTimer()).due <= time && real.now() < roundEnd;) {
      await inTask(() => timer === nextTimer() && timer.due <= time && timer.fire());
    }
    const frameTime = real.now();
    for (const [id, fire] of [...frames]) await inTask(() => frames.has(id) && fire(frameTime));
    await inTask();
    // Quick timers that keep the processor busy are working, and not just looking for news.
    slowSteps = wait <= FRAME && real.now() - began > 3 ? slowSteps + 1 : 0;
    activity.acted ||= slowSteps > 2;
  }

  // Lets a little of the page's time pass. Returns 0 if the page is at rest, and else the number of
  // its elements. That is negative once the clock is as far ahead as it may be.
  async function hurry(mayLead) {
    let busy = false;
    if (restsAt === null) putOffRest();
    for (const root of activity.observedRoots()) {
      const left = finishAnimations(root);
      if (left !== null) putOffRest(left <= LONGEST_TRANSITION ? left : 0);
      busy ||= left !== null;
    }
    const roundEnd = real.now() + ROUND, leadBefore = lead;
    // The server must get to hear of new requests before much time has passed.
    const mostLead = mayLead ? Math.min(maxLead, lead + quiet) : 0;
    while (true) {
      if (activity.acted) putOffRest();
      busy ||= activity.acted;
      activity.acted = false;
      if (lead >= mostLead || real.now() > roundEnd || !hasPlans() || activity.isWaiting()) break;
      await step(roundEnd);
    }
    if (lead > leadBefore) timers.forEach(arm);
    if (!busy && !hasPlans() && !activity.isWaiting()) return 0;
    return (document.getElementsByTagName('*').length + 1) * (lead < maxLead ? 1 : -1);
  }
  Object.defineProperty(globalThis, key, {value: hurry});
}

// Observers, and some events, are served only when the browser draws a frame for the screen. Our own
// world asks with an event whether the page has none of them, since a frame is a long wait.
function tellIfFramesAreUnwatched() {
  const OF_FRAMES = /resize|scroll|animation|transition|focus|visibilityauto|pagereveal/;
  let isWatched = false;
  addEventListener('tympan-ask-unwatched', event => {
    const hasHandler = onresize || onscroll || document.querySelector('[autofocus], [onscroll]');
    if (!(isWatched || hasHandler || globalThis.length)) event.preventDefault();
  });
  const watch = (...call) => { isWatched = true; return Reflect.apply(...call); };
  for (const kind of [ResizeObserver, IntersectionObserver, PerformanceObserver]) {
    wrap(kind.prototype, 'observe', watch);
  }
  wrap(globalThis, 'matchMedia', watch);
  wrap(Document.prototype, 'startViewTransition', watch);
  wrap(EventTarget.prototype, 'addEventListener', (method, target, given) => {
    isWatched ||= typeof given[0] === 'string' && OF_FRAMES.test(given[0]);
    return Reflect.apply(method, target, given);
  });
}

// Keeps a page from doing what it has in mind for after the print.
function actAsPaper(isAhead) {
  // What is brought forward must not take the page away. There is nothing to go back to, either.
  // A page on the web may still send its visitor on, unless it has asked to be printed.
  let mayLeave = !location.hostname.endsWith('.tympan.localhost');
  globalThis.navigation?.addEventListener('navigate', event => {
    if (isAhead() && !mayLeave && !event.destination.sameDocument) event.preventDefault();
  });
  wrap(History.prototype, 'back go', (...call) => isAhead() || Reflect.apply(...call));
  // A page may be printed several times, but it is to know of one print that never ends.
  wrap(globalThis, 'print', () => { mayLeave = false; });
  let isPrinting = false;
  addEventListener('beforeprint', event => {
    if (isPrinting) event.stopImmediatePropagation();
    isPrinting ||= event.isTrusted;
  }, true);
  addEventListener('afterprint', event => event.stopImmediatePropagation(), true);
  // Nobody reads the console, and each line would be sent to the server.
  const writing = Object.keys(console).filter(name => !/^(context|createTask)$/.test(name));
  wrap(console, writing.join(' '), () => {});
}
