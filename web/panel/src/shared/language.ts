import { Language as ApiLanguage } from "@dakik/client/notification/v1/settings";
import i18next from "i18next";
import { useTranslation } from "react-i18next";

export type Language = "en" | "tr";

const storageKey = "dakik-language";

/** The language that was chosen last, or else the first of the browser's that the panel has. */
export function preferredLanguage(): Language {
  const wanted = [localStorage.getItem(storageKey), ...navigator.languages.map((tag) => tag.split("-")[0])];

  return wanted.find((language) => language === "en" || language === "tr") ?? "en";
}

export function chooseLanguage(language: Language): void {
  localStorage.setItem(storageKey, language);
  void i18next.changeLanguage(language);
}

/** The panel's language, for a request whose answer the server puts in words. */
export function useApiLanguage(): ApiLanguage {
  return useTranslation().i18n.language === "tr" ? ApiLanguage.TURKISH : ApiLanguage.ENGLISH;
}
