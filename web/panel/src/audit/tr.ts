import type { en } from "./en";

export const tr: typeof en = {
  title: "Denetim kaydı",
  description: "Kim, neyi, ne zaman değiştirdi? Öncesini ve sonrasını görmek için kaydı açın.",
  empty: "Henüz bir değişiklik yapılmadı",
  exact: "Ad ve kaynak tam olarak eşleşmelidir.",
  when: "Zaman",
  actor: "Kim",
  action: "İşlem",
  resource: "Kaynak",
  bare: "Başka bir ayrıntı kaydedilmedi.",
  created: "Yalnızca sonraki durum kayıtlı:",
  deleted: "Yalnızca önceki durum kayıtlı:",
  changed: "− ile işaretli satırlar öncesini, + ile işaretliler sonrasını gösterir.",
};
