import { ActionIcon, Tooltip, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { chooseLanguage } from "./language";

const names = { en: "English", tr: "Türkçe" };

/** The buttons that switch to the other language and the other theme. */
export function Preferences(): ReactNode {
  const { t, i18n } = useTranslation();
  const { setColorScheme } = useMantineColorScheme();
  const scheme = useComputedColorScheme() === "dark" ? "light" : "dark";
  const language = i18n.language === "tr" ? "en" : "tr";

  return (
    <>
      <Tooltip label={names[language]}>
        <ActionIcon
          size="lg"
          fz="xs"
          fw={700}
          lang={language}
          aria-label={names[language]}
          onClick={() => chooseLanguage(language)}
        >
          {language.toUpperCase()}
        </ActionIcon>
      </Tooltip>

      <Tooltip label={t(scheme)}>
        <ActionIcon size="lg" aria-label={t(scheme)} onClick={() => setColorScheme(scheme)}>
          {scheme === "dark" ? <Moon size={17} /> : <Sun size={17} />}
        </ActionIcon>
      </Tooltip>
    </>
  );
}
