import type { en } from "./en";

export const tr: typeof en = {
  template: {
    title: "Şablon",
    description: "Herkese gönderilen metin. Onaylanmış listeler, onay anındaki metinle gönderilir.",
    bodyHint: "Düz metin yazın; boş satır yeni paragraf başlatır. Hazır kutlama metnine dönmek için alanı boş bırakın.",
    bare: "Unvanı ve birimi olmayan biri için göster",
    sampleName: "Ad Soyad",
    broken: "Şablondaki hata düzeltilince önizleme yeniden görünür.",
  },
  placeholder: {
    title: "Yer tutucular",
    Name: "Kişinin adı soyadı",
    Title: "Unvanı; boş olabilir",
    Unit: "Birimi; boş olabilir",
    Email: "E-posta adresi",
    Date: "O günün tarihi",
    condition: "Unvanı olanlara A, olmayanlara B yazılır. Diğer yer tutucularla da kullanılabilir.",
  },
  test: {
    open: "Deneme gönder",
    hint: "Bu sayfadaki metin, kaydedilmemiş olsa da, deneme olduğu belirtilerek tek bir adrese hemen gönderilir.",
    addressHint: "Bir onaylayıcının adresi ya da izin verilen alan adlarından bir adres.",
    confirm: "Denemeyi gönder",
    done: "Deneme e-postası gönderildi.",
    dryRun: "Deneme modu açık olduğu için e-posta yalnızca dosyaya yazıldı.",
  },
};
