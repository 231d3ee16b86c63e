import type { en } from "./en";

export const tr: typeof en = {
  kind: { task: "İşleyici adımı", command: "Cihaz komutu", wait: "Sinyal bekleme", sleep: "Süreli bekleme" },
  conditional: "koşulu sağlanırsa",
};
