// Chromium copies an upright JPEG into the PDF as it is, and stores any other picture pixel by
// pixel. This puts an upright JPEG in the place of each photo that would grow that way.
// `copies` tells where the files that may be such photos can be read, by their addresses.
async function replacePhotos(copies, patience) {
  const end = performance.now() + patience, made = new Map();
  // Gives the address of a replacement, or undefined if the picture should stay.
  const replacement = (address, make, variant = '') => {
    const isInPage = /^(blob:|data:image\/(jpe?g|webp|avif))/i.test(address);
    const source = isInPage ? address : copies[address];
    const work = async () => {
      const picture = await make(await (await fetch(source)).blob());
      // The browser keeps what is loaded here, and the page's security policy may forbid it.
      const loaded = Object.assign(new Image(), {src: URL.createObjectURL(picture)});
      await new Promise((done, fail) => Object.assign(loaded, {onload: done, onerror: fail}));
      (state.photos ??= []).push(loaded);
      return loaded.src;
    };
    if (source && performance.now() < end && !made.has(variant + address)) {
      made.set(variant + address, work().catch(() => undefined));
    }
    return made.get(variant + address);
  };

  for (const image of document.images) {
    const {naturalWidth: width, naturalHeight: height} = image, style = getComputedStyle(image);
    if (!width || style.content !== 'normal') continue;
    const turns = style.imageOrientation !== 'none';
    const address = await replacement(
      image.currentSrc, file => framed(file, width, height, turns), `${width} ${turns} `);
    if (address) image.style.setProperty('content', `url(${address})`);
  }
  for (const image of document.querySelectorAll('svg image')) {
    const address = await replacement(URL.parse(image.href.baseVal, image.baseURI)?.href, redrawn);
    if (address) image.href.baseVal = address;
  }
  for (const holder of [...allRules(true), ...document.querySelectorAll('[style*="url(" i]')]) {
    const base = holder.parentStyleSheet?.href ?? document.baseURI, {style} = holder;
    for (const [, written] of style?.backgroundImage?.matchAll(/url\("([^"]*)"\)/g) ?? []) {
      const address = await replacement(URL.parse(written, base)?.href, redrawn);
      if (!address) continue;
      const value = style.backgroundImage.replace(`"${written}"`, `"${address}"`);
      style.setProperty('background-image', value, style.getPropertyPriority('background-image'));
    }
  }
}

// A drawing of the given size that holds the photo. A JPEG loses nothing, as the drawing turns it.
async function framed(file, width, height, turns) {
  const tag = await orientationTag(file);
  const parts = tag
    ? [file.slice(0, tag.at), tag.upright, file.slice(tag.at + 2)] : [await redrawn(file)];
  const reader = new FileReader();
  reader.readAsDataURL(new Blob(parts, {type: 'image/jpeg'}));
  await new Promise(done => reader.onloadend = done);
  const matrix = [
    '1 0 0 1 0 0', '-1 0 0 1 1 0', '-1 0 0 -1 1 1', '1 0 0 -1 0 1',
    '0 1 1 0 0 0', '0 1 -1 0 1 0', '0 -1 -1 0 1 1', '0 -1 1 0 0 1',
  ][tag && turns ? tag.value - 1 : 0];
  if (!turns && tag?.value > 4) [width, height] = [height, width];
  return new Blob([`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"
    viewBox="0 0 1 1" preserveAspectRatio="none"><image width="1" height="1"
    preserveAspectRatio="none" transform="matrix(${matrix})" href="${reader.result}"/></svg>`,
  ], {type: 'image/svg+xml'});
}

// Where a JPEG says how it is turned. Null if it is no JPEG, or is upright.
async function orientationTag(file) {
  const view = new DataView(await file.slice(0, 2 ** 18).arrayBuffer());
  if (view.getUint16(0) !== 0xffd8) return null;
  for (let at = 2; view.getUint16(at) >= 0xffe0; at += 2 + view.getUint16(at + 2)) {
    if (view.getUint16(at) !== 0xffe1 || view.getUint32(at + 4) !== 0x45786966) continue;  // Exif
    const tiff = at + 10, little = view.getUint8(tiff) === 0x49;
    const table = tiff + view.getUint32(tiff + 4, little);
    for (let n = 0; n < view.getUint16(table, little); n++) {
      const entry = table + 2 + 12 * n, value = view.getUint16(entry + 8, little);
      if (view.getUint16(entry, little) !== 0x0112 || value < 2 || value > 8) continue;
      return {at: entry + 8, value, upright: new Uint8Array(little ? [1, 0] : [0, 1])};
    }
  }
  return null;
}

// The photo as an upright JPEG of about its own size. This throws if it is better left as it is:
// a drawing that was stored without loss, a picture with transparency, or a small one.
async function redrawn(file) {
  const head = new TextDecoder('latin1').decode(await file.slice(0, 2 ** 16).arrayBuffer());
  const isLossy = /^....ftypavif/s.test(head)
    || (/^RIFF....WEBP/s.test(head) && !head.includes('VP8L'));
  if (!isLossy && !await orientationTag(file)) throw new RangeError();
  const bitmap = await createImageBitmap(file), {width, height} = bitmap;
  const canvas = new OffscreenCanvas(width, height), surface = canvas.getContext('2d');
  try {
    if (width * height < 200 ** 2) throw new RangeError();
    surface.drawImage(bitmap, 0, 0);
    for (let top = 0; isLossy && top < height; top += 256) {
      const {data} = surface.getImageData(0, top, width, Math.min(256, height - top));
      for (let at = 3; at < data.length; at += 4) if (data[at] < 255) throw new RangeError();
    }
    let jpeg;
    for (const quality of [0.88, 0.75]) {
      jpeg = await canvas.convertToBlob({type: 'image/jpeg', quality});
      if (jpeg.size < Math.max(1.5 * file.size, 2 ** 16)) break;
    }
    return jpeg;
  } finally {
    bitmap.close();
    canvas.width = 0;
  }
}
