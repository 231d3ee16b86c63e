import type { en } from "./en";

export const tr: typeof en = {
  report: {
    title: "Rapor",
    description: "Bir ayın gönderim sonuçları. Raporda kimsenin adı geçmez.",
    file: "e-posta-raporu",
    export: "Bu ayın raporu, CSV olarak",
    print: "Yazdır",
    empty: "Bu aya ait gün kaydı yok",
    sums: "Ayın özeti",
    legend:
      "“Gönderildi”, e-posta sunucusunun iletiyi kabul ettiğini gösterir. “Gönderilmedi”, iptal edilen, kaçırılan ya da yarım kalan günlerdeki kişilerdir.",
    dryRuns_one: "{{count, number}} gün deneme modundaydı; o e-postalar gönderilmiş sayılır ama kimseye ulaşmadı.",
    dryRuns_other: "{{count, number}} gün deneme modundaydı; o e-postalar gönderilmiş sayılır ama kimseye ulaşmadı.",
    doubtful_one:
      "{{count, number}} günün e-postaları, veritabanında kaybolan sürede gitmiş olabilir. O kişiler gönderilenlere de gönderilmeyenlere de dâhil değildir.",
    doubtful_other:
      "{{count, number}} günün e-postaları, veritabanında kaybolan sürede gitmiş olabilir. O kişiler gönderilenlere de gönderilmeyenlere de dâhil değildir.",
    exclusions: "Gönderim dışı kalma nedenleri",
    noExclusions: "Gönderim dışı kalan olmadı.",
    noReason: "Nedeni saklanmamış",
    lostDays: "Kaçırılan günler",
    noLostDays: "Kaçırılan gün olmadı.",
  },
};
