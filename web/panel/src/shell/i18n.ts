import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import { type Language, preferredLanguage } from "../shared/language";
import { namespaces } from "./translations";

export function initI18n(): void {
  i18next.on("languageChanged", (language) => {
    document.documentElement.lang = language;
  });

  void i18next.use(initReactI18next).init({
    lng: preferredLanguage(),
    resources: { en: textsIn("en"), tr: textsIn("tr") },
    defaultNS: "shared",
    // React escapes what it renders.
    interpolation: { escapeValue: false },
  });
}

function textsIn(language: Language): Record<string, object> {
  return Object.fromEntries(Object.entries(namespaces).map(([name, texts]) => [name, texts[language]]));
}
