// Waits for fonts and images, and returns the addresses of those that are late or broken.
// With `onlyIfWatched`, the page is drawn for the screen only if a script of its own could tell.
async function settle(frames, patience, onlyIfWatched) {
  const expired = new Promise(done => setTimeout(done, patience));
  const within = work => Promise.race([work, expired]);
  for (const lazy of document.querySelectorAll('[loading=lazy i]')) lazy.loading = 'eager';
  // What is out of sight would be printed without its backgrounds and fonts.
  for (const element of frames ? document.querySelectorAll('*') : []) {
    if (getComputedStyle(element).contentVisibility !== 'auto') continue;
    element.style?.setProperty('content-visibility', 'visible', 'important');
    element.style?.setProperty('contain', 'content', 'important');
  }
  const question = new Event('tympan-ask-unwatched', {cancelable: true});
  if (onlyIfWatched && !dispatchEvent(question)) frames = 0;
  for (let n = 0; n < frames; n++) await within(new Promise(requestAnimationFrame));
  // That frame has only begun. The page's observers hear of it at its end, together with this one.
  if (frames && document.documentElement) await within(new Promise(done => {
    const observer = new IntersectionObserver(() => done(observer.disconnect()));
    observer.observe(document.documentElement);
  }));
  // Layout is what makes the browser ask for fonts and backgrounds.
  document.documentElement?.getBoundingClientRect();
  const arrival = image => new Promise(done => {
    image.addEventListener('load', done);
    image.addEventListener('error', done);
  });
  const late = () => [...document.images].filter(image => !image.complete);
  await within(Promise.all([document.fonts.ready, ...late().map(arrival)]));
  finishAnimations(document);
  const broken = [...document.images].filter(
    image => image.complete && image.currentSrc && !image.naturalWidth);
  const undecodable = await Promise.all(broken.map(
    image => within(image.decode().then(() => null, () => image))));
  const address = image => {
    const written = (image.currentSrc || image.src).slice(0, 1000);
    // For one that was never asked for, the browser gives it as the page wrote it.
    try { return new URL(written, image.baseURI).href; } catch { return written; }
  };
  const addresses = images => images.filter(Boolean).slice(0, 100).map(address);
  return {late: addresses(late()), broken: addresses(undecodable)};
}
