// Calls every route of the unmodified chromiumly, and prints what each call gave.
// Its arguments are the package's folder, the server, and a page on the web. It runs among its files.
const [folder, endpoint, url] = process.argv.slice(2);
const theirs = require(folder);
const {Chromiumly, PDFEngines, LibreOffice, System} = theirs;

const asked = new Set(), realFetch = fetch;
globalThis.fetch = (address, options) => {
  asked.add(new URL(address).pathname);
  return realFetch(address, options);
};

const files = ['a.pdf'], html = 'index.html';
const markdown = {html: 'wrapper.html', markdown: Buffer.from('# Smørbrød')};
const visitor = {
  url,
  userAgent: 'Node',
  extraHttpHeaders: {'X-Tenant': '7'},
  cookies: [{name: 'user', value: 'ada', domain: '127.0.0.1', sameSite: 'Lax'}],
};
const frame = format => ({properties: {format, width: 320, height: 200, clip: true}});
const text = expression => ({source: 'text', expression, options: {rotation: '0'}});
const calls = {
  html: () => new theirs.HtmlConverter().convert({html, properties: {size: {width: 4, height: 6}}}),
  markdown: () => new theirs.MarkdownConverter().convert(markdown),
  url: () => new theirs.UrlConverter().convert({...visitor, skipNetworkIdleEvent: false}),
  png: () => new theirs.HtmlScreenshot().capture({html, ...frame('png')}),
  jpeg: () => new theirs.MarkdownScreenshot().capture({...markdown, ...frame('jpeg')}),
  webp: () => new theirs.UrlScreenshot().capture({...visitor, ...frame('webp')}),
  office: () => LibreOffice.convert({files: ['a.docx'], properties: {nativePageRanges: {from: 2, to: 2}}}),
  merge: () => PDFEngines.merge({files: ['a.pdf', 'b.pdf']}),
  split: () => PDFEngines.split({files, options: {mode: 'pages', span: '2', unify: true}}),
  flatten: () => PDFEngines.flatten(files),
  rotate: () => PDFEngines.rotate({files, angle: 90}),
  stamp: () => PDFEngines.stamp({files, stamp: text('PAID')}),
  watermark: () => PDFEngines.watermark({files, watermark: text('DRAFT')}),
  encrypt: () => PDFEngines.encrypt({files, options: {userPassword: 'secret'}}),
  embed: () => PDFEngines.embed({files, embeds: ['invoice.xml']}),
  archive: () => PDFEngines.convert({files: ['blank.pdf'], pdfa: theirs.PdfFormat.A_2b}),
  invoice: () => PDFEngines.facturX({
    files: ['blank.pdf'], facturx: {facturxXml: 'invoice.xml', facturxConformanceLevel: 'BASIC'},
  }),
  titled: () => PDFEngines.writeMetadata({files, metadata: {Title: 'Plan'}}),
  marked: () => PDFEngines.writeBookmarks({files, bookmarks: [{title: 'End', page: 2}]}),
  tags: () => PDFEngines.readMetadata({files: ['b.pdf']}),
  bookmarks: () => PDFEngines.readBookmarks(['b.pdf']),
  health: () => System.headHealth().then(() => System.getHealth()),
  version: () => System.getVersion(),
  metrics: () => System.getPrometheusMetrics(),
  debug: () => System.getDebug(),
  nameless: () => { Chromiumly.configure({username: ''}); return System.getVersion(); },
  keyed: () => { Chromiumly.configure({apiKey: process.env.TOKEN}); return System.getVersion(); },
};

// Each table of routes, and the paths that it lies under. Templates are of chromiumly's own service.
const PREFIXES = {
  CHROMIUM_ROUTES: [Chromiumly.CHROMIUM_CONVERT_PATH, Chromiumly.CHROMIUM_SCREENSHOT_PATH],
  PDF_ENGINE_ROUTES: [Chromiumly.PDF_ENGINES_PATH],
  LIBRE_OFFICE_ROUTES: [Chromiumly.LIBRE_OFFICE_PATH],
  SYSTEM_ROUTES: [''],
  TEMPLATES_ROUTES: [],
};
const offered = Object.keys(Chromiumly).filter(name => name.endsWith('_ROUTES')).flatMap(table =>
  PREFIXES[table].flatMap(prefix =>
    Object.values(Chromiumly[table]).map(route => require('path').posix.join('/', prefix, route))));

(async () => {
  Chromiumly.configure({endpoint, username: 'anyone', password: process.env.TOKEN});
  const results = {}, errors = {};
  for (const [name, call] of Object.entries(calls)) {
    try {
      results[name] = (await call()).toString('base64');
    } catch (error) {
      errors[name] = error.message;
    }
  }
  console.log(JSON.stringify({results, errors, offered, asked: [...asked]}));
})();
