import type { en } from "./en";

export const tr: typeof en = {
  skip: "İçeriğe geç",
  menu: "Menü",
  navigation: "Sayfalar",
  section: {
    devices: "Cihazlar",
    season: "Sezon",
    workflows: "Süreçler",
    mail: "Personel",
    administration: "Yönetim",
  },
  live: "Canlı",
  behind: "Canlı değil",
  behindHint: "Sayfa şu an yenilenemiyor; eski bir durumu gösteriyor olabilir.",
  paused: "Duraklatıldı",
  pauseHint: "Otomatik yenilemeyi duraklat",
  resumeHint: "Otomatik yenilemeyi sürdür",
  signOut: "Çıkış yap",
  limitedTo: "Yalnızca {{labels}} etiketli cihazlar",
  home: "Başlangıca dön",
  notFound: {
    title: "Sayfa bulunamadı",
    hint: "Adres yanlış yazılmış ya da bağlantı eskimiş olabilir.",
  },
  forbidden: {
    title: "Rolünüz bu sayfayı açamıyor",
    hint: "Rol için bir yöneticiye başvurun ya da başka bir yolla giriş yapın.",
  },
  outOfScope: {
    title: "Bu sayfayı açamazsınız",
    hint: "Yetkiniz rolünüzle ve belirli cihazlarla sınırlı. Bir yöneticiye başvurun ya da başka bir yolla giriş yapın.",
  },
  crashed: {
    title: "Bu sayfa çalışmayı durdurdu",
    hint: "Siz açtıktan sonra Dakik güncellenmiş olabilir. Sayfayı yenilemek çoğunlukla yeterlidir.",
    reload: "Sayfayı yenile",
  },
};
