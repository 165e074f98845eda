// What the form shows of JSON Resume.
//
// A field is `label:key|key`: the label's text, then the keys that files use for it, the schema's first.
// Where the label is the only key, it stands alone.

import { asText, isBlank, isObject, valueAt } from "./resume.js";
import { label } from "./labels.js";

const KINDS = {
  date: ["startDate", "endDate", "date"],
  prose: ["summary", "about", "description", "reference"],
  lines: ["highlights", "courses", "keywords", "roles", "authors"],
};

function fields(description) {
  return description.split(/\s+/).map((word) => {
    const [name, keys = name] = word.split(":");
    const kind = Object.keys(KINDS).find((kind) => KINDS[kind].includes(name)) ?? "line";
    return { name, kind, keys: keys.split("|") };
  });
}

const [SITE, PERIOD] = ["url:url|website", "startDate endDate"];
const JOB = "position:position|role|title";

export const PERSON = fields(`fullName:name label email phone ${SITE}`);
export const SUMMARY = fields("summary");
export const PLACE = fields("address postalCode city region country:countryCode|country");
export const PHOTO = fields("photo:image|picture")[0];

/** The first two fields of a section make an entry's heading. */
const section = (keys, description) => ({ name: keys.split("|")[0], keys: keys.split("|"), fields: fields(description) });

export const PROFILES = { ...section("profiles", `network username ${SITE}`), path: ["basics", "profiles"] };

const SECTIONS = [
  section("work", `${JOB} employer:name|company|employer ${PERIOD} location ${SITE} about:summary highlights`),
  section("education", `studyType:studyType|degree institution:institution|school area score:score|gpa ${PERIOD} courses`),
  section("skills", "skill:name level keywords"),
  section("projects", `name:name|title entity ${PERIOD} ${SITE} description:description|summary highlights keywords`),
  section("volunteer", `${JOB} organization:organization|organisation|name ${PERIOD} ${SITE} about:summary highlights`),
  section("awards", "title:title|name awarder date about:summary"),
  section("certificates|certifications", `name:name|title issuer date ${SITE}`),
  section("publications", `title:name|title publisher date:releaseDate|date ${SITE} about:summary`),
  section("languages", "language:language|name level:fluency|level"),
  section("interests", "interest:name keywords"),
  section("references", "name position reference"),
];
export const SECTION_KEYS = SECTIONS.flatMap(({ keys }) => keys);

const OWN_SECTION = fields(`title:name|title organization:organization|publisher date:date|releaseDate ${SITE}`);

// The template prints these in any section, so an entry that has one shows it.
const OCCASIONAL = fields(`name title organization:company organization organization:organisation employer institution
  institution:school awarder issuer publisher entity position position:role roles type studyType area score thesis
  authors:author|authors location ${PERIOD} date:date|releaseDate ${SITE} email description about:summary highlights
  courses keywords keywords:technologies`);

export const keyIn = (holder, { keys }) =>
  keys.find((key) => !isBlank(holder?.[key])) ?? keys.find((key) => isObject(holder) && key in holder) ?? keys[0];

/** The schema's sections, then the file's own lists of dated entries, as the template prints them. */
export function sectionsOf(data) {
  const isDated = (entry) => entry?.date || entry?.releaseDate || entry?.startDate;
  const isOwn = (key) => !SECTION_KEYS.includes(key) && Array.isArray(data[key]) && data[key].some(isDated);
  return [
    ...SECTIONS.map((known) => ({ ...known, path: [keyIn(data, known)] })),
    ...Object.keys(data).filter(isOwn).map((key) => ({ name: "own", fields: OWN_SECTION, path: [key] })),
  ];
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

export function fieldsOf(entry, { fields }) {
  const shown = fields.map((field) => keyIn(entry, field));
  const isMissed = (field) => !shown.includes(keyIn(entry, field)) && entry?.[keyIn(entry, field)] != null;
  return isObject(entry) ? [...fields, ...OCCASIONAL.filter(isMissed)] : fields;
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
