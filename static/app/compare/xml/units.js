// The common units of UN/ECE Recommendations 20 and 21, in words. A word has its singular before the bar.

import { Phrase, texts } from "../../core/language.js";

const SYMBOLS = {
  MGM: "mg", GRM: "g", KGM: "kg", TNE: "t", LBR: "lb", ONZ: "oz",
  MMT: "mm", CMT: "cm", MTR: "m", LM: "m", KMT: "km", KTM: "km", INH: "in", FOT: "ft",
  CMK: "cm²", MTK: "m²", FTK: "ft²", HAR: "ha",
  MLT: "ml", CLT: "cl", LTR: "l", HLT: "hl", MTQ: "m³",
  KWT: "kW", KWH: "kWh", MWH: "MWh", SEC: "s", MIN: "min", P1: "%", "4L": "MB", E34: "GB",
};

const words = texts({
  C62: ["pc|pcs", "stk."],
  HUR: ["hour|hours", "time|timer"],
  DAY: ["day|days", "dag|dager"],
  WEE: ["week|weeks", "uke|uker"],
  MON: ["month|months", "måned|måneder"],
  QAN: ["quarter|quarters", "kvartal|kvartaler"],
  ANN: ["year|years", "år"],
  SET: ["set|sets", "sett"],
  PR: ["pair|pairs", "par"],
  DZN: ["dozen", "dusin"],
  LS: ["lump sum", "rund sum"],
  IE: ["person|persons", "person|personer"],
  E48: ["service|services", "tjeneste|tjenester"],
  XBG: ["bag|bags", "pose|poser"],
  XBO: ["bottle|bottles", "flaske|flasker"],
  XBX: ["box|boxes", "eske|esker"],
  XBE: ["bundle|bundles", "bunt|bunter"],
  XCA: ["can|cans", "kanne|kanner"],
  XCR: ["crate|crates", "kasse|kasser"],
  XCS: ["case|cases", "kasse|kasser"],
  XCT: ["carton|cartons", "kartong|kartonger"],
  XPK: ["pack|packs", "pakke|pakker"],
  XPX: ["pallet|pallets", "pall|paller"],
  XRO: ["roll|rolls", "rull|ruller"],
  XSA: ["sack|sacks", "sekk|sekker"],
  XST: ["sheet|sheets", "ark"],
  XTU: ["tube|tubes", "tube|tuber"],
});
const SAME_AS = { H87: "C62", EA: "C62", NAR: "C62", PCE: "C62", XPP: "C62", NPR: "PR", XPA: "XPK", E49: "DAY", LH: "HUR" };

/** A code that is not known is shown as it is. */
export function unitName(code, qty) {
  if (Object.hasOwn(SYMBOLS, code)) return SYMBOLS[code];
  const key = Object.hasOwn(SAME_AS, code) ? SAME_AS[code] : code;
  if (!words.has(key)) return code;
  return new Phrase(() => `${words(key)}`.split("|").at(Math.abs(qty) === 1 ? 0 : -1));
}
