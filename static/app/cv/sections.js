// What the form shows of JSON Resume.
//
// A field is `label:key|key`: the label's text, then the keys that files use for it, the schema's first.
// Where the label is the only key, it stands alone.
//
// Whatever the template prints must have a control here, so that it can be seen and removed.

import { asText, isBlank, isObject, valueAt } from "./resume.js";
import { label } from "./labels.js";

const KINDS = {
  date: ["startDate", "endDate", "date"],
  prose: ["summary", "about", "description", "reference"],
  lines: ["highlights", "courses", "keywords", "technologies", "roles", "authors"],
};

// Names for one and the same thing. The template prints the first that is not blank.
const SYNONYMS = [
  "url website", "image picture", "countryCode country", "score gpa", "studyType degree", "position role",
  "date releaseDate", "fluency level", "organization organisation", "institution school",
].map((names) => names.split(" "));

export const synonymsOf = (key) => SYNONYMS.find((names) => names.includes(key)) ?? [key];

function fields(description) {
  return description.split(/\s+/).map((word) => {
    const [name, keys = name] = word.split(":");
    const kind = Object.keys(KINDS).find((kind) => KINDS[kind].includes(name)) ?? "line";
    return { name, kind, keys: [...new Set(keys.split("|").flatMap((key) => [key, ...synonymsOf(key)]))] };
  });
}

const [SITE, PERIOD] = ["url", "startDate endDate"];
const JOB = "position:position|title";

export const PERSON = fields(`fullName:name label email phone ${SITE}`);
export const SUMMARY = fields("summary");
export const PLACE = fields("address postalCode city region country:countryCode");
export const PHOTO = fields("photo:image")[0];

/** The first two fields of a section make an entry's heading. */
const section = (keys, description) => ({ name: keys.split("|")[0], keys: keys.split("|"), fields: fields(description) });

export const PROFILES = { ...section("profiles", `network username ${SITE}`), path: ["basics", "profiles"] };

const SECTIONS = [
  section("work", `${JOB} employer:name|company|employer ${PERIOD} location ${SITE} about:summary highlights`),
  section("education", `studyType institution area score ${PERIOD} courses`),
  section("skills", "skill:name level keywords"),
  section("projects", `name:name|title entity ${PERIOD} ${SITE} description:description|summary highlights keywords`),
  section("volunteer", `${JOB} organization:organization|name ${PERIOD} ${SITE} about:summary highlights`),
  section("awards", "title:title|name awarder date about:summary"),
  section("certificates|certifications", `name:name|title issuer date ${SITE}`),
  section("publications", `title:name|title publisher date:releaseDate ${SITE} about:summary`),
  section("languages", "language:language|name level:fluency"),
  section("interests", "interest:name keywords"),
  section("references", "name position reference"),
];
export const SECTION_KEYS = SECTIONS.flatMap(({ keys }) => keys);

const OWN_SECTION = fields(`title:name|title organization:organization|publisher date ${SITE}`);

// The template prints these in any section, so an entry that has one shows it.
const OCCASIONAL = fields(`name title organization:company organization employer institution awarder issuer publisher
  entity position roles type studyType area score thesis authors:author authors location ${PERIOD} date ${SITE} email
  description about:summary reference highlights courses keywords technologies`);
const OCCASIONAL_IN_TOPIC = fields("name language level keywords");
const TOPICS = ["skills", "languages", "interests"];

/** The key that the template prints, or else the one to write to. */
export function keyIn(holder, { keys }) {
  const isFilled = (key) => !isBlank(holder?.[key]);
  const filled = keys.find(isFilled);
  return filled ? synonymsOf(filled).find(isFilled) : (keys.find((key) => isObject(holder) && key in holder) ?? keys[0]);
}

const isDated = (entry) => ["date", "releaseDate", "startDate"].some((key) => !isBlank(entry?.[key]));
const askedFor = (data) => [data.meta?.extraSections ?? []].flat();

/**
 * The template takes a list of the file's own for a section only while it has a dated entry, or is named in `meta`.
 * Gives the names that `meta.extraSections` needs for `sections` to stay, or null if it has them.
 */
export function extraSectionsFor(data, sections) {
  const staying = sectionsOf(data).map(({ path }) => path[0]);
  const own = sections.filter(({ name }) => name === "own").map(({ path }) => path[0]);
  const lost = own.filter((key) => !staying.includes(key) && !isBlank(data[key]));
  return lost.length ? [...askedFor(data), ...lost] : null;
}

/** The schema's sections, then the file's own lists of dated entries, as the template prints them. */
export function sectionsOf(data) {
  const known = SECTIONS.map((section) => ({ ...section, path: [keyIn(data, section)] }));
  const taken = ["basics", "meta", "language", ...known.map(({ path }) => path[0])];
  const isPrinted = (key) => data[key].some(isDated) || ([...SECTION_KEYS, ...askedFor(data)].includes(key) && !isBlank(data[key]));
  const own = Object.keys(data).filter((key) => !taken.includes(key) && Array.isArray(data[key]) && isPrinted(key));
  return [...known, ...own.map((key) => ({ name: "own", fields: OWN_SECTION, path: [key] }))];
}

export const sectionTitle = ({ name, path }) => (name === "own" ? path[0].replaceAll("_", " ") : label(name));

export function entriesOf(data, { path }) {
  const entries = valueAt(data, path);
  return Array.isArray(entries) ? entries : [];
}

/** Text in place of an object is its first field, as in `"skills": ["Python"]`. */
export function asObject(value, [first]) {
  if (isObject(value)) return value;
  return isBlank(value) ? {} : { [first.keys[0]]: asText(value, ", ") };
}

export function fieldsOf(entry, { name, fields }) {
  const shown = fields.flatMap((field) => synonymsOf(keyIn(entry, field)));
  const isMissed = (field) => !shown.includes(keyIn(entry, field)) && entry?.[keyIn(entry, field)] != null;
  const occasional = TOPICS.includes(name) ? OCCASIONAL_IN_TOPIC : name === "profiles" ? [] : OCCASIONAL;
  return isObject(entry) ? [...fields, ...occasional.filter(isMissed)] : fields;
}

export function headingOf(given, { fields }) {
  const entry = asObject(given, fields);
  const names = fields.slice(0, 2).filter(({ kind }) => kind === "line");
  const joined = (values, separator) => values.map((value) => asText(value, ", ")).filter(Boolean).join(separator);
  return {
    title: joined(names.map((field) => entry[keyIn(entry, field)]), " · ") || label("untitled"),
    when: joined([entry.startDate ?? entry.date ?? entry.releaseDate, entry.endDate], " – "),
  };
}
