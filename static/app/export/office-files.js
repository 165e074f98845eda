// Which files LibreOffice converts, by the endings of their names. A test holds these lists to the server's.

const endings = (...lines) => new Set(lines.join(" ").split(" "));

export const FAMILIES = {
  texts: endings(
    "doc docm docx dot dotm dotx fodt odm odt oth ott rtf txt 602 abw bib cwk epub hwp ltx lwp mcw mw pages pdb psw pwp sdw sgl",
    "stw sxg sxw uof uot vor wpd wps zabw",
  ),
  sheets: endings("csv fods ods ots tsv xls xlsb xlsm xlsx xlt xltm xltx 123 dbf dif numbers pxl sdc slk stc sxc uos wb2 wk1 wks xlw"),
  slides: endings("fodp odp otp pot potm potx pps ppsm ppsx ppt pptm pptx fopd key sdd sdp sti sxi uop"),
  drawings: endings("fodg odg otg vdx vsd vsdm vsdx cdr cmx mml odd odf pub sda smf std sxd sxm"),
};
/** These are converted too, if they come with an office file. */
export const COMPANIONS = endings(
  "bmp cgm dxf emf eps gif jpeg jpg met pbm pcd pct pcx pgm png ppm psd ras svg svm swf tga tif tiff wmf wpg xbm xpm",
  "htm html pdf xhtml xml",
);
// A page may well load one of these as its data.
const PLAIN = endings("txt csv tsv");

const endingOf = (path) => /\.([^./]+)$/.exec(path)?.[1].toLowerCase();

/** Undefined for a file that is no office file. */
export const familyOf = (path) => Object.keys(FAMILIES).find((family) => FAMILIES[family].has(endingOf(path)));
export const isConvertible = (path) => Boolean(familyOf(path)) || COMPANIONS.has(endingOf(path));
export const isOfficeDocument = (path) => Boolean(familyOf(path)) && !PLAIN.has(endingOf(path));
