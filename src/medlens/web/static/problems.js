/** The service's codes (docs/files.md), worded for a patient: what is wrong, and what to do next. */
const words = {
  en: {
    causes: {
      empty: "This file is empty. Download it again, and open the new copy.",
      "no-text": "No text was found in this file. If it is a photo, take a new one from straight above, in good light. Or copy the note’s text and paste it here.",
      damaged: "This file is damaged or incomplete. Download it again, or ask for a new copy.",
      encrypted: "This file is locked with a password. Open it with the password, save or print it as a new PDF, and choose that.",
      "too-large": "This is too large to read at once. Save only the pages that you need as a new PDF, or paste one part of the text.",
      unsupported: "This kind of file cannot be read here. Open it on your device and save it as a PDF, or copy its text and paste it here.",
      "needs-ocr": "This is a photo or a scan, and this reader is not set up for those. Copy the text out of the picture (many phones can) and paste it here, or ask your clinic for the note as text.",
      "no-column": "This file is a table, and it is not clear which part is your note. Open it, copy the note’s text and paste it here.",
      "entered-in-error": "This note was withdrawn because it was recorded by mistake. Ask your clinic for the right one.",
      "not-notes": "This file has no written note. In your portal, look for a letter, a summary or a result to download.",
      busy: "The service is busy. Wait a minute, and try again.",
      failed: "Something went wrong in the service. Try again, and tell your clinic if it keeps happening.",
      other: "This could not be read. Copy the note’s text and paste it here, or ask your clinic for another copy.",
    },
    leftOut: {
      "entered-in-error": "A note in this file was recorded by mistake, and is left out. Ask your clinic if you expected it.",
      "not-notes": "This file also holds data that is not a written note. You can see that in your portal.",
      hidden: "Hidden rows or sheets are left out. Open the file itself to see them.",
      encrypted: "A part of this file is locked with a password, and is left out. Open that part, save it as a new PDF, and choose that.",
      "needs-ocr": "A photo or a scan in this file is left out. Open the file itself to see it.",
      other: "A part of this file could not be read, and is left out. Open the file itself to see all of it.",
    },
    notices: {
      "from-picture": "These words were read from a picture, and may be misread. Check each number against the original.",
      language: "This note seems to be in a language that cannot be explained here. If it is in English or Finnish, choose the note’s language. Otherwise, ask your care team to go through it with you.",
      struck: "Some words are struck out, and are not explained. The text has [struck out] in their place: look at the original to see them.",
      hidden: "The file has hidden text, which is left out. Ask your clinic if something seems to be missing.",
      picture: "A picture is not explained. Look at it in the original.",
      "needs-ocr": "A scanned page is not explained, because this reader is not set up for scans. Read it in the original, or ask your clinic for it as text.",
      doubtful: "Some words were unclear. They have a dashed frame on the page, and [?] in the text. Check them against the original.",
      drawing: "Something was drawn or written by hand, and is not explained. Look at it in the original.",
      attachment: "An attached file or chart is not explained. Open it by itself.",
      link: "A part of this note is only a link. Download that part from your portal, and open it here.",
      garbled: "Some letters or signs could not be read. Check doses and units against the original.",
      coded: "Some entries are only codes, and are left out. You can see them in your portal.",
      differs: "The file has two versions of this note, which differ. One is shown: ask your clinic which is right.",
      modifier: "The file has a remark that may change this note’s meaning, and that could not be read. Check the note in your portal.",
      withdrawn: "A part of this note was withdrawn, and is left out. Ask your clinic if you expected it.",
      speaker: "It is not clear who wrote some of the messages. Check them in the original.",
      other: "A part of this note could not be read. Read that part in the original.",
    },
    statuses: {
      preliminary: "This note is not final, and may still change. Ask your clinic for the final one.",
      partial: "This note is not complete yet. Ask your clinic when the rest will come.",
      "in progress": "This is still in progress, and may change. Ask your clinic for the final note.",
      "on hold": "This is marked as on hold. Ask your clinic whether it still applies.",
      superseded: "A newer note has replaced this one. Look for the newer one, or ask your clinic.",
      withdrawn: "This note was withdrawn. Do not act on it: ask your clinic for the right one.",
      cancelled: "This is marked as cancelled. Ask your clinic before you act on it.",
      stopped: "This is marked as stopped. Ask your clinic before you act on it.",
      amended: "This note was changed after it was first written. Use it in place of any earlier copy.",
      corrected: "This note was corrected. Use it in place of any earlier copy.",
      appended: "More was added to this note after it was first written. Read it to the end.",
      "about something that was not done": "This note is about something that was not done. Ask your clinic if you expected it to be.",
    },
    status: "This note is marked “{}”. Ask your clinic what that means for you.",
    pages: ["Page", "Pages"],
  },
  fi: {
    causes: {
      empty: "Tiedosto on tyhjä. Lataa se uudelleen ja avaa uusi kopio.",
      "no-text": "Tiedostosta ei löytynyt tekstiä. Jos se on valokuva, ota uusi kuva suoraan ylhäältä hyvässä valossa. Voit myös kopioida tekstin ja liittää sen tähän.",
      damaged: "Tiedosto on vioittunut tai vajaa. Lataa se uudelleen tai pyydä uusi kopio.",
      encrypted: "Tiedosto on lukittu salasanalla. Avaa se salasanalla, tallenna tai tulosta se uudeksi PDF-tiedostoksi ja valitse se.",
      "too-large": "Tämä on liian suuri luettavaksi kerralla. Tallenna vain tarvitsemasi sivut uudeksi PDF-tiedostoksi tai liitä osa tekstistä.",
      unsupported: "Tällaista tiedostoa ei voi lukea täällä. Avaa se laitteellasi ja tallenna se PDF-tiedostoksi, tai kopioi sen teksti ja liitä se tähän.",
      "needs-ocr": "Tämä on valokuva tai skannaus, eikä niiden lukeminen ole tässä palvelussa käytössä. Kopioi teksti kuvasta (se onnistuu monella puhelimella) ja liitä se tähän, tai pyydä hoitopaikastasi asiakirja tekstinä.",
      "no-column": "Tiedosto on taulukko, eikä ole selvää, mikä osa siitä on potilastekstisi. Avaa se, kopioi teksti ja liitä se tähän.",
      "entered-in-error": "Tämä teksti on poistettu käytöstä, koska se kirjattiin virheellisesti. Pyydä oikea teksti hoitopaikastasi.",
      "not-notes": "Tiedostossa ei ole potilastekstiä. Etsi asiointipalvelusta ladattava kirje, yhteenveto tai tulos.",
      busy: "Palvelussa on ruuhkaa. Odota minuutti ja yritä uudelleen.",
      failed: "Palvelussa tapahtui virhe. Yritä uudelleen ja kerro hoitopaikallesi, jos virhe toistuu.",
      other: "Tätä ei voitu lukea. Kopioi teksti ja liitä se tähän, tai pyydä hoitopaikastasi uusi kopio.",
    },
    leftOut: {
      "entered-in-error": "Tiedostossa on virheellisesti kirjattu teksti, joka on jätetty pois. Kysy hoitopaikastasi, jos odotit sitä.",
      "not-notes": "Tiedostossa on myös muuta tietoa kuin potilastekstejä. Näet sen asiointipalvelussa.",
      hidden: "Piilotetut rivit tai välilehdet on jätetty pois. Näet ne avaamalla itse tiedoston.",
      encrypted: "Osa tiedostosta on lukittu salasanalla, ja se on jätetty pois. Avaa se osa, tallenna se uudeksi PDF-tiedostoksi ja valitse se.",
      "needs-ocr": "Tiedostossa oleva valokuva tai skannaus on jätetty pois. Näet sen avaamalla itse tiedoston.",
      other: "Osaa tiedostosta ei voitu lukea, ja se on jätetty pois. Näet kaiken avaamalla itse tiedoston.",
    },
    notices: {
      "from-picture": "Sanat on luettu kuvasta, ja niissä voi olla virheitä. Tarkista jokainen luku alkuperäisestä.",
      language: "Teksti näyttää olevan kielellä, jota ei voi selittää täällä. Jos se on suomea tai englantia, valitse tekstin kieli. Muussa tapauksessa pyydä hoitohenkilökuntaa käymään se läpi kanssasi.",
      struck: "Osa sanoista on yliviivattu, eikä niitä selitetä. Tekstissä niiden paikalla on [struck out]: katso ne alkuperäisestä.",
      hidden: "Tiedostossa on piilotettua tekstiä, joka on jätetty pois. Kysy hoitopaikastasi, jos jotain näyttää puuttuvan.",
      picture: "Kuvaa ei selitetä. Katso se alkuperäisestä.",
      "needs-ocr": "Skannattua sivua ei selitetä, koska skannausten lukeminen ei ole tässä palvelussa käytössä. Lue se alkuperäisestä tai pyydä se hoitopaikastasi tekstinä.",
      doubtful: "Osa sanoista oli epäselviä. Sivulla niiden ympärillä on katkoviiva ja tekstissä perässä [?]. Tarkista ne alkuperäisestä.",
      drawing: "Käsin piirrettyä tai kirjoitettua ei selitetä. Katso se alkuperäisestä.",
      attachment: "Liitetiedostoa tai kaaviota ei selitetä. Avaa se erikseen.",
      link: "Osa tekstistä on pelkkä linkki. Lataa se osa asiointipalvelusta ja avaa se täällä.",
      garbled: "Joitakin kirjaimia tai merkkejä ei voitu lukea. Tarkista annokset ja yksiköt alkuperäisestä.",
      coded: "Osa merkinnöistä on pelkkiä koodeja, ja ne on jätetty pois. Näet ne asiointipalvelussa.",
      differs: "Tiedostossa on tästä tekstistä kaksi erilaista versiota. Toinen niistä näytetään: kysy hoitopaikastasi, kumpi on oikea.",
      modifier: "Tiedostossa on merkintä, joka voi muuttaa tekstin merkitystä ja jota ei voitu lukea. Tarkista teksti asiointipalvelusta.",
      withdrawn: "Osa tekstistä on peruttu, ja se on jätetty pois. Kysy hoitopaikastasi, jos odotit sitä.",
      speaker: "Kaikkien viestien kirjoittaja ei ole selvillä. Tarkista viestit alkuperäisestä.",
      other: "Osaa tekstistä ei voitu lukea. Lue se osa alkuperäisestä.",
    },
    statuses: {
      preliminary: "Teksti ei ole lopullinen, ja se voi vielä muuttua. Pyydä lopullinen teksti hoitopaikastasi.",
      partial: "Teksti ei ole vielä valmis. Kysy hoitopaikastasi, milloin loput tulevat.",
      "in progress": "Tämä on vielä kesken ja voi muuttua. Pyydä lopullinen teksti hoitopaikastasi.",
      "on hold": "Tämä on merkitty tauolla olevaksi. Kysy hoitopaikastasi, onko se yhä voimassa.",
      superseded: "Uudempi teksti on korvannut tämän. Etsi uudempi teksti tai kysy hoitopaikastasi.",
      withdrawn: "Teksti on peruttu. Älä toimi sen mukaan, vaan pyydä oikea teksti hoitopaikastasi.",
      cancelled: "Tämä on merkitty peruutetuksi. Kysy hoitopaikastasi, ennen kuin toimit sen mukaan.",
      stopped: "Tämä on merkitty lopetetuksi. Kysy hoitopaikastasi, ennen kuin toimit sen mukaan.",
      amended: "Tekstiä on muutettu jälkikäteen. Käytä sitä aiempien kopioiden sijaan.",
      corrected: "Tekstiä on korjattu. Käytä sitä aiempien kopioiden sijaan.",
      appended: "Tekstiä on täydennetty jälkikäteen. Lue se loppuun asti.",
      "about something that was not done": "Teksti koskee asiaa, jota ei tehty. Kysy hoitopaikastasi, jos odotit, että se tehdään.",
    },
    status: "Tekstissä on merkintä ”{}”. Kysy hoitopaikastasi, mitä se sinulle tarkoittaa.",
    pages: ["Sivu", "Sivut"],
  },
};

/** Why a request failed. `say` is one language of strings.js. */
export function causeOf({ kind, code }, say) {
  const { causes } = words[say.language];
  return kind === "refused" ? (causes[code] ?? causes.other) : say[kind];
}

/** What was left out of a file that was otherwise read: each kind once. */
export function leftOut(codes, say) {
  const { leftOut } = words[say.language];
  return [...new Set(codes.map((code) => leftOut[code] ?? leftOut.other))];
}

/** What a patient must know before trusting an explained note: each kind once, with its pages. */
export function noticesOf({ view, document }, say) {
  const { notices, statuses, status, pages } = words[say.language];
  const said = new Map();
  for (const label of document?.status?.split(" and ") ?? []) {
    said.set(statuses[label] ?? status.replace("{}", () => label), []);
  }
  for (const { code, page } of view.notice_codes.filter((each) => each.code !== "status")) {
    const notice = notices[code] ?? notices.other;
    said.set(notice, [...(said.get(notice) ?? []), ...(page ? [page] : [])]);
  }
  return Array.from(said, ([notice, numbers]) =>
    numbers.length ? `${pages[Number(numbers.length > 1)]} ${numbers.join(", ")}: ${notice}` : notice,
  );
}
