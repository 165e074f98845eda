import { texts } from "../core/language.js";

export const t = texts({
  url: ["Web address", "Nettadresse"],
  noUrl: ["Give a web address first.", "Oppgi en nettadresse først."],
  urlRule: ["Write the address like this: https://example.com/report.", "Skriv adressen slik: https://example.com/rapport."],
  noHosts: [
    "This server may not fetch any web page yet. Ask whoever runs it to add the site to the setting export_allow_hosts.",
    "Denne serveren har ennå ikke lov til å hente nettsider. Be den som drifter den, om å legge nettstedet til i innstillingen export_allow_hosts.",
  ],
  extras: ["Headers, cookies and user agent", "Hoder, informasjonskapsler og brukeragent"],
  extrasMean: [
    "For a page that needs a sign-in. Your browser does not keep what you enter here.",
    "For en side som krever innlogging. Nettleseren din tar ikke vare på det du skriver her.",
  ],
  headers: ["HTTP headers", "HTTP-hoder"],
  headersHint: ["One on each line.", "Ett på hver linje."],
  headersRule: ["Write each header on a line of its own, like this: Name: value.", "Skriv hvert hode på en egen linje, slik: Navn: verdi."],
  cookies: ["Cookies", "Informasjonskapsler"],
  cookiesHint: ["One on each line, or with semicolons between them.", "Én på hver linje, eller med semikolon mellom."],
  cookiesRule: ["Write each cookie like this: name=value.", "Skriv hver informasjonskapsel slik: navn=verdi."],
  user_agent: ["User agent", "Brukeragent"],
  usualAgent: ["Chromium's own", "Chromiums egen"],
  otherSite: [
    ({ before, origin }) => `The headers and cookies were entered for ${before}. Remove them, or press the button again to send them to ${origin}.`,
    ({ before, origin }) => `Hodene og informasjonskapslene ble oppgitt for ${before}. Fjern dem, eller trykk på knappen igjen for å sende dem til ${origin}.`,
  ],

  webhook: ["Address to notify (webhook)", "Adresse som varsles (webhook)"],
  webhookHint: [
    "When the job ends, the server sends a signed message there. The secret that signs it is under Account.",
    "Når jobben er ferdig, sender serveren en signert melding dit. Hemmeligheten den signeres med, finner du under Konto.",
  ],
  webhookRule: [
    "Write the address to notify like this: https://example.com/hook.",
    "Skriv adressen som varsles, slik: https://example.com/hook.",
  ],
});
