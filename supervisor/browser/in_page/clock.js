// Runs among the page's scripts, before any of them. It notices what they are doing, and can make
// their time pass faster: the clock is put forward a frame at a time, and the timers and frame
// callbacks that fall due are called at once. Until `hurry` is called, time passes as usual.
//
// `key` is the name under which `hurry` is left. The page is at rest when it has done nothing for
// `quiet` milliseconds by its own clock, which is never more than `maxLead` ahead of the real one.
function installClock(key, quiet, maxLead) {
  if (key in globalThis) return;
  const FRAME = 1000 / 60, SHORTEST_TIMER = 4;
  const ROUND = 100;  // The real milliseconds after which `hurry` reports back.
  const WORKER_PATIENCE = 1000;
  const LONGEST_ANIMATION = 5000;  // How long timers that go with a CSS animation are waited for.
  const {Promise, MutationObserver, Proxy, Reflect} = globalThis;
  const real = {now: performance.now.bind(performance), date: Date.now};
  for (const name of ['setTimeout', 'clearTimeout', 'requestAnimationFrame', 'cancelAnimationFrame']) {
    real[name] = globalThis[name].bind(globalThis);
  }
  const {port1, port2} = new MessageChannel();
  const startTask = port2.postMessage.bind(port2, 0);
  // As a task of its own, a callback has its promises settled and its exception reported as usual.
  const inTask = callback => new Promise(done => {
    port1.onmessage = () => { try { callback?.(); } finally { done(); } };
    startTask();
  });
  const wrap = (owner, names, apply) => {
    for (const name of names.split(' ')) {
      if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], {apply});
    }
  };
  // Nobody reads the console, and each line would be sent to the server.
  wrap(console, Object.keys(console).filter(name => !/^(context|createTask)$/.test(name)).join(' '),
    () => {});

  // The clock.
  let lead = 0;
  const now = () => real.now() + lead;
  performance.now = now;
  Date.now = () => real.date() + Math.round(lead);
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: date => String(new date(date.now())),
    construct: (date, given, kind) =>
      Reflect.construct(date, given.length ? given : [date.now()], kind),
  });

  // Timers and frames. Each is set in the browser too, and runs by whichever comes first.
  const timers = new Map(), frames = new Map();
  let acted = false, lastFrame = 0;
  const arm = timer => {
    real.clearTimeout(timer.handle);
    timer.handle = real.setTimeout(timer.fire, Math.ceil(timer.due - now()));
  };
  const addTimer = repeats => (handler, delay, ...given) => {
    const wait = Math.max(delay | 0, repeats ? SHORTEST_TIMER : 0);
    const timer = {due: now() + wait, fire() {
      if (repeats) {
        timer.due = Math.max(timer.due + wait, now());
        arm(timer);
      } else {
        removeTimer(id);
      }
      if (typeof handler === 'function') Reflect.apply(handler, globalThis, given);
      else (0, eval)(String(handler));
    }};
    const id = timer.handle = real.setTimeout(timer.fire, wait);
    timers.set(id, timer);
    acted ||= wait === 0;  // This is how a long piece of work takes a breath.
    return id;
  };
  const removeTimer = id => {
    real.clearTimeout(timers.get(+id)?.handle ?? id);
    timers.delete(+id);
  };
  globalThis.setTimeout = addTimer(false);
  globalThis.setInterval = addTimer(true);
  globalThis.clearTimeout = globalThis.clearInterval = removeTimer;
  globalThis.requestAnimationFrame = callback => {
    if (typeof callback !== 'function') return real.requestAnimationFrame(callback);
    const fire = time => {
      removeFrame(id);
      acted = true;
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

  // Drawing, and the other ways in which a script goes on with its work.
  const act = (...call) => { acted = true; return Reflect.apply(...call); };
  for (const kind of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    wrap(kind.prototype,
      'fill stroke fillRect strokeRect clearRect fillText strokeText drawImage putImageData', act);
  }
  for (const kind of [globalThis.WebGLRenderingContext, globalThis.WebGL2RenderingContext]) {
    wrap(kind?.prototype, 'drawArrays drawElements drawArraysInstanced drawElementsInstanced', act);
  }
  wrap(MessagePort.prototype, 'postMessage', act);
  wrap(globalThis.Scheduler?.prototype, 'yield', act);

  // Changes to the document. Writing what was there already is not one.
  const markup = nodes => [...nodes].map(node => node.outerHTML ?? node.data).join('');
  const isChange = record => {
    const {target, oldValue} = record;
    if (record.type === 'childList') {
      return record.addedNodes.length !== record.removedNodes.length
        || markup(record.addedNodes) !== markup(record.removedNodes);
    }
    if (record.type === 'characterData') return target.data !== oldValue;
    return target.getAttributeNS(record.attributeNamespace, record.attributeName) !== oldValue;
  };
  const observer = new MutationObserver(records => { acted ||= records.some(isChange); });
  const shadows = new Set(), observed = new WeakSet();
  wrap(Element.prototype, 'attachShadow', (...call) => {
    const shadow = Reflect.apply(...call);
    shadows.add(shadow);
    return shadow;
  });

  // Work that the browser does for the page takes real time, so the clock waits for it.
  let underWay = 0;
  const end = () => { underWay--; acted = true; };
  const awaited = (...call) => {
    const promise = Reflect.apply(...call);
    underWay++;
    return promise.finally(end);
  };
  wrap(globalThis, 'fetch createImageBitmap', awaited);
  wrap(Response.prototype, 'arrayBuffer blob json text', awaited);
  wrap(Blob.prototype, 'arrayBuffer text', awaited);
  wrap(WebAssembly, 'compile compileStreaming instantiate instantiateStreaming', awaited);
  const untilLoadEnd = (method, reader, given) => {
    Reflect.apply(method, reader, given);
    if (reader.readyState !== reader.DONE) {
      underWay++;
      reader.addEventListener('loadend', end, {once: true});
    }
  };
  wrap(XMLHttpRequest.prototype, 'send', untilLoadEnd);
  wrap(FileReader.prototype, 'readAsArrayBuffer readAsDataURL readAsText', untilLoadEnd);
  // A worker's first answer is waited for. Whether it owes any other cannot be known.
  const workers = new Map(), answered = new WeakSet();
  globalThis.Worker = new Proxy(Worker, {construct(...call) {
    const worker = Reflect.construct(...call);
    workers.set(worker, real.now() + WORKER_PATIENCE);
    const hear = () => { workers.delete(worker); answered.add(worker); acted = true; };
    for (const event of ['message', 'error']) worker.addEventListener(event, hear);
    return worker;
  }});
  wrap(Worker.prototype, 'postMessage', (method, worker, given) => {
    Reflect.apply(method, worker, given);
    workers.set(worker, answered.has(worker) ? real.now() + WORKER_PATIENCE : Infinity);
  });
  wrap(Worker.prototype, 'terminate', (...call) => {
    workers.delete(call[1]);
    return Reflect.apply(...call);
  });
  const isWaiting = () => underWay > 0 || [...workers.values()].some(until => until > real.now());

  let restsAt = -Infinity;
  const nextTimer = () => {
    let next = {due: Infinity};
    for (const timer of timers.values()) if (timer.due < next.due) next = timer;
    return next;
  };
  const noteActivity = (lasting = 0) => {
    restsAt = Math.max(restsAt, now() + lasting + quiet);
    acted = false;
  };
  const hasPlans = () => frames.size > 0 || nextTimer().due <= restsAt;

  async function step(roundEnd) {
    lead += frames.size ? FRAME : Math.max(nextTimer().due - now(), SHORTEST_TIMER);
    const time = now();
    for (let timer; (timer = nextTimer()).due <= time && real.now() < roundEnd;) {
      await inTask(() => timer === nextTimer() && timer.due <= time && timer.fire());
    }
    const frameTime = real.now();
    for (const [id, fire] of [...frames]) await inTask(() => frames.has(id) && fire(frameTime));
    await inTask();
  }

  // Lets a little of the page's time pass. Returns 0 if the page is at rest, and else the number of
  // its elements. That is negative once the clock is as far ahead as it may be.
  async function hurry(mayLead) {
    let busy = false;
    for (const root of [document, ...[...shadows].filter(shadow => shadow.host.isConnected)]) {
      // Not sooner, since the parser would report each element.
      if (!observed.has(root)) {
        observed.add(root);
        observer.observe(root, {
          subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true,
        });
        noteActivity();
      }
      const left = finishAnimations(root);
      if (left !== null) noteActivity(Math.min(left, LONGEST_ANIMATION));
      busy ||= left !== null;
    }
    const roundEnd = real.now() + ROUND, leadBefore = lead;
    while (true) {
      busy ||= acted;
      if (acted) noteActivity();
      // The server must get to hear of new requests before much time has passed.
      const mayGoOn = mayLead && lead < Math.min(maxLead, leadBefore + quiet) && real.now() < roundEnd;
      if (!mayGoOn || !hasPlans() || isWaiting()) break;
      await step(roundEnd);
    }
    if (lead > leadBefore) timers.forEach(arm);
    if (!busy && !hasPlans() && !isWaiting()) return 0;
    // Observers and animation events need a real frame, which a hidden frame never gets.
    await new Promise(done => { real.requestAnimationFrame(done); real.setTimeout(done, 50); });
    return (document.getElementsByTagName('*').length + 1) * (lead < maxLead ? 1 : -1);
  }
  Object.defineProperty(globalThis, key, {value: hurry});
}
