import type { en } from "./en";

export const tr: typeof en = {
  template: {
    title: "Şablon",
    description: "Herkese gönderilen metin. Onaylanmış listeler, onay anındaki metinle gönderilir.",
    bodyHint: "Boş satır yeni paragraf başlatır. Hazır konuya ya da metne dönmek için alanı boş bırakın.",
    senderHint: "İsteğe bağlı: gelen kutusunda görünecek ad; örneğin biriminizin adı.",
    replyHint: "İsteğe bağlı: takip edilen bir adres. Boşsa yanıtlar gönderen adresine gider.",
    noOptOut:
      "E-postalarda, almak istemeyenler için çıkış bağlantısı yok. Bağlantı, Dakik --public-url ile başlatılınca eklenir; bunu sistem yöneticinizden isteyin. Verilen adresi personel açabilmelidir. O zamana kadar istemeyenleri engel listesine ekleyin.",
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
  format: {
    PLAIN: "Düz",
    MARKDOWN: "Biçimli ve görselli (Markdown)",
  },
  markdown: {
    title: "Biçimlendirme",
    heading: { example: "# İyi ki doğdunuz", gives: "Başlık" },
    bold: { example: "**sözcük**", gives: "Kalın" },
    italic: { example: "*sözcük*", gives: "İtalik" },
    list: { example: "- madde", gives: "Liste; her satıra bir madde" },
    link: { example: "[Sitemiz](https://example.org)", gives: "Bağlantı" },
    image: {
      example: "![Logomuz](logo)",
      gives: "Adı logo olan görsel. Görselin gösterilmediği yerde köşeli ayraç içindeki yazı görünür.",
    },
    width: { example: '![](logo "width=160")', gives: "Aynı görsel, 160 piksel genişliğinde" },
  },
  images: {
    title: "Görseller",
    hint: "Logo ya da kart: PNG, JPEG veya GIF, en çok 1 MiB. Metnin başına ya da kaldığınız satırın altına eklenir.",
    kind: "Görselin türü",
    logo: "Logo (küçük)",
    card: "Kart (tam genişlik)",
    upload: "Görsel ekle",
    uploaded: "Görsel metne eklendi. E-postalarda kullanılması için kaydedin.",
    tooLarge:
      "{{name}} 1 MiB sınırını aşıyor. Daha küçük bir kopyasını, örneğin 1.200 piksel genişliğinde JPEG olarak kaydedin.",
    insert: "Metne ekle",
    delete: "Sil",
    deleteTitle: "{{name}} görseli silinsin mi?",
    deleteHint: "Tekrar kullanmak için yeniden yüklemeniz gerekir. Onaylanmış günlerin e-postalarında görsel kalır.",
    deleted: "Görsel silindi.",
  },
  view: {
    title: "Görünüm",
    phone: "Telefon",
    desktop: "Bilgisayar",
    text: "Yalnız metin",
    from: "Kimden",
  },
};
