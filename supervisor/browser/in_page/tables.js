// Keeps each table inside `.tympan-fit-tables` within its column, on any paper. Its text shrinks
// as far as is legible. After that, the words in its widest columns are broken.
function fitTables() {
  const SMALLEST = 8;  // pixels, which is 6 pt
  state.postponing?.replaceSync('');
  const tables = [...document.querySelectorAll('.tympan-fit-tables table:not(table table)')];
  const declared = tables.map(table => table.style.cssText);
  for (const table of tables) table.style.setProperty('width', 'min-content', 'important');
  const rules = tables.map((table, number) => {
    const size = parseFloat(getComputedStyle(table).fontSize), smallest = Math.min(SMALLEST, size);
    const ours = `[data-tympan-table="${number}"]`, cells = [...table.rows[0]?.cells ?? []];
    const ems = element => element.offsetWidth * 1.02 / size;
    // A column that needs no more than its share keeps its words whole.
    const narrowest = cells.map((cell, at) => `${ours} tr:first-child > :nth-child(${at + 1}) {
      box-sizing: border-box; min-width: min(${ems(cell)}em, 90cqw / ${cells.length});
    }`);
    return `${ours} {
        font-size: clamp(${smallest}px, 100cqw / ${ems(table)}, ${size}px) !important;
      }
      @container (width < ${ems(table) * smallest}px) {
        ${ours} :is(td, th) { overflow-wrap: anywhere; white-space: normal } ${narrowest.join('')}
      }`;
  });
  tables.forEach((table, number) => {
    table.style.cssText = declared[number];
    table.dataset.tympanTable = number;
  });
  addStyle(`.tympan-fit-tables, :is(li, blockquote):has(> [data-tympan-table]) {
    container-type: inline-size } ${rules.join('')}`);
}
