import type { en } from "./en";

export const tr: typeof en = {
  description: "Bu cihaza gönderilen ve gönderilecek komutlar.",
  timeline: "Zaman çizelgesi",
  now: "Şimdi",
  coming: "Sıradakiler",
  ran: "Geçmiş",
  nothingComing: "Zamanlanmış komut yok.",
  nothingRan: "Henüz çalıştırma yok.",
  tooMany: "Sıradakiler, bu cihazın yalnızca ilk 1.000 görevine göre gösteriliyor.",
  noJobs: "Bu cihazın görevi yok",
};
