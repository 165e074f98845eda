// English and Bokmål. Text is made of phrases, which are said again when the language changes, so
// that switching rebuilds nothing and loses nothing that was typed.

export const LANGUAGES = { en: "English", nb: "Norsk" };
const REMEMBERED = "tympan.language";

const ours = (tag) => ({ en: "en", nb: "nb", nn: "nb", no: "nb" })[tag?.toLowerCase().split("-")[0]];

export let language = [localStorage.getItem(REMEMBERED), ...navigator.languages].map(ours).find(Boolean) ?? "en";
document.documentElement.lang = language;

export function setLanguage(chosen) {
  document.documentElement.lang = language = chosen;
  localStorage.setItem(REMEMBERED, chosen);
  dispatchEvent(new Event("language"));
}

/** The browser's own variant of the language, for dates and numbers. */
export const locale = () => navigator.languages.find((tag) => tag.startsWith(`${language}-`)) ?? language;

export class Phrase {
  constructor(say) {
    this.toString = say;
  }
}

/** Turns `{key: [english, bokmål]}` into `t(key, values)`. A text is a string or a function of the values. */
export function texts(table) {
  const t = (key, values = {}) =>
    new Phrase(() => {
      const text = table[key][language === "en" ? 0 : 1];
      return typeof text === "function" ? text(values) : text;
    });
  t.has = (key) => Object.hasOwn(table, key);
  return t;
}
