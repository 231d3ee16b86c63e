import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import { namespaces } from "./translations";

export type Language = "en" | "tr";

const storageKey = "dakik-language";

/** Starts in the language that was chosen last, or else the first of the browser's that the panel speaks. */
export function startTranslating(): void {
  const wanted = [localStorage.getItem(storageKey), ...navigator.languages.map((tag) => tag.split("-")[0])];

  i18next.on("languageChanged", (language) => {
    document.documentElement.lang = language;
  });

  void i18next.use(initReactI18next).init({
    lng: wanted.find((language) => language === "en" || language === "tr") ?? "en",
    resources: { en: textsIn("en"), tr: textsIn("tr") },
    defaultNS: "shared",
    // React escapes what it draws.
    interpolation: { escapeValue: false },
  });
}

export function chooseLanguage(language: Language): void {
  localStorage.setItem(storageKey, language);
  void i18next.changeLanguage(language);
}

function textsIn(language: Language): Record<string, object> {
  return Object.fromEntries(Object.entries(namespaces).map(([name, texts]) => [name, texts[language]]));
}
