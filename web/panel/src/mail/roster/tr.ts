import type { en } from "./en";

export const tr: typeof en = {
  roster: {
    title: "Personel listesi",
    description: "Tablodan yüklenen personel. Her günün listesi, tarihi o güne denk gelen kişilerden oluşur.",
    empty: "Personel listesi yüklenmemiş",
    unused: "Dakik bir personel servisine bağlı; bu listeyi okumak yerine o servise sorar.",
    people: "Kişi",
    noAddress: "Kullanılabilir adresi olmayan",
    onLeapDay: "Günü 29 Şubat olan",
    day: "Gün",
    uploaded: "{{when}} tarihinde yüklendi.",
    uploadedBy: "{{when}} tarihinde {{name}} yükledi.",
    kept: "Ad, adres, unvan, birim, gün ve ay saklanır; yıl ve dosyanın kendisi saklanmaz.",
    firstPeople: "İlk kişiler, okundukları hâliyle",
    upload: "Personel listesi yükle",
    saveTitle: "Bu personel listesi kaydedilsin mi?",
    save: "Listeyi kaydet",
    replaceTitle: "Personel listesi değiştirilsin mi?",
    replace: "Listeyi değiştir",
    replaces_one: "{{count, number}} kişilik mevcut liste silinir.",
    replaces_other: "{{count, number}} kişilik mevcut liste silinir.",
    warning:
      "Hazırlanacak ilk günden başlayarak kime e-posta gideceğini bu liste belirler. Hazırlanmış günler değişmez.",
    saved: "Personel listesi kaydedildi.",
    remove: "Listeyi sil",
    removeTitle: "Personel listesi silinsin mi?",
    removeHint:
      "Listedeki herkes silinir; hazırlanmış günler kalır. Günlük e-posta açıkken ve personel servisi yokken liste silinemez.",
    removed: "Personel listesi silindi.",
  },
  leapDay: {
    FEBRUARY_28: "28 Şubat",
    MARCH_1: "1 Mart",
    now: "29 Şubat olmayan yıllarda o günün kişilerine {{day}} günü e-posta gider.",
    move: "{{day}} olsun",
    title: "29 Şubat e-postasının günü değişsin mi?",
    warning:
      "29 Şubat olmayan yıllarda o günün kişilerine {{day}} günü e-posta gidecek. İki günün arasında yapılan değişiklik, o yıl iki kez e-posta gitmesine ya da hiç gitmemesine yol açabilir.",
  },
};
