// Notices what a page's scripts are doing. It sets `acted` whenever they do something, and
// `isWaiting` tells whether the browser is doing something for them. `now` is the real clock.
function watchActivity(now) {
  const WORKER_PATIENCE = 600;
  const {MutationObserver, Proxy, Reflect} = globalThis;
  const activity = {acted: false};

  // Drawing, and the ways in which a script goes on with its work later.
  const act = (...call) => { activity.acted = true; return Reflect.apply(...call); };
  for (const kind of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    wrap(kind.prototype,
      'fill stroke fillRect strokeRect clearRect fillText strokeText drawImage putImageData', act);
  }
  for (const kind of [globalThis.WebGLRenderingContext, globalThis.WebGL2RenderingContext]) {
    wrap(kind?.prototype, 'drawArrays drawElements drawArraysInstanced drawElementsInstanced', act);
  }
  wrap(MessagePort.prototype, 'postMessage', act);
  wrap(globalThis.Scheduler?.prototype, 'postTask yield', act);
  wrap(globalThis, 'requestIdleCallback', act);
  addEventListener('message', () => { activity.acted = true; }, true);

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
  for (const {prototype} of [HTMLInputElement, HTMLTextAreaElement]) {
    const {get, set} = Object.getOwnPropertyDescriptor(prototype, 'value');
    Object.defineProperty(prototype, 'value', {set(value) {
      const before = get.call(this);
      set.call(this, value);
      activity.acted ||= get.call(this) !== before;
    }});
  }
  const observer = new MutationObserver(records => { activity.acted ||= records.some(isChange); });
  const shadows = new Set(), observed = new WeakSet();
  wrap(Element.prototype, 'attachShadow', (...call) => {
    const shadow = Reflect.apply(...call);
    shadows.add(shadow);
    return shadow;
  });
  // They are not observed until they are asked for, since the parser would report each element.
  activity.observedRoots = () => {
    const roots = [document, ...[...shadows].filter(shadow => shadow.host.isConnected)];
    for (const root of roots.filter(root => !observed.has(root))) {
      observed.add(root);
      observer.observe(root, {
        subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true,
      });
    }
    return roots;
  };

  // Work that the browser does for the page.
  let promises = 0;
  const awaited = (...call) => {
    const promise = Reflect.apply(...call);
    promises++;
    return promise.finally(() => { promises--; activity.acted = true; });
  };
  wrap(globalThis, 'fetch createImageBitmap', awaited);
  wrap(Response.prototype, 'arrayBuffer blob json text', awaited);
  wrap(Blob.prototype, 'arrayBuffer text', awaited);
  wrap(WebAssembly, 'compile compileStreaming instantiate instantiateStreaming', awaited);
  wrap(globalThis.SubtleCrypto?.prototype, 'decrypt deriveBits deriveKey digest', awaited);
  const readers = new Set();
  const read = (method, reader, given) => {
    Reflect.apply(method, reader, given);
    readers.add(reader);
  };
  wrap(XMLHttpRequest.prototype, 'send', read);
  wrap(FileReader.prototype, 'readAsArrayBuffer readAsDataURL readAsText', read);

  // A worker's first answer is waited for. Whether it owes any other cannot be known, so it gets a
  // moment after each message. So does one that was given another way to answer, such as a canvas.
  const workers = new Map(), mayStaySilent = new WeakSet();
  globalThis.Worker = new Proxy(Worker, {construct(...call) {
    const worker = Reflect.construct(...call);
    const hear = () => {
      workers.set(worker, now() + WORKER_PATIENCE);
      mayStaySilent.add(worker);
      activity.acted = true;
    };
    for (const event of ['message', 'error']) worker.addEventListener(event, hear);
    workers.set(worker, now() + WORKER_PATIENCE);
    return worker;
  }});
  wrap(Worker.prototype, 'postMessage', (method, worker, given) => {
    const handedOver = [...given[1]?.transfer ?? (Array.isArray(given[1]) ? given[1] : [])];
    Reflect.apply(method, worker, given);
    if (handedOver.some(thing => !(thing instanceof ArrayBuffer))) mayStaySilent.add(worker);
    workers.set(worker, mayStaySilent.has(worker) ? now() + WORKER_PATIENCE : Infinity);
  });
  wrap(Worker.prototype, 'terminate', (method, worker) => {
    workers.delete(worker);
    Reflect.apply(method, worker, []);
  });

  activity.isWaiting = () => {
    for (const reader of readers) {
      if (reader.readyState === reader.DONE || reader.readyState === 0) readers.delete(reader);
    }
    return promises + readers.size > 0 || [...workers.values()].some(until => until > now());
  };
  return activity;
}
