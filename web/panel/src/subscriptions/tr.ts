import type { en } from "./en";

export const tr: typeof en = {
  title: "Abonelikler",
  description:
    "Bir uyarı açılınca ya da kapanınca kime haber verileceği: kişilere, bir sohbet kanalına ya da programınıza.",
  empty: "Uyarılar henüz kimseye bildirilmiyor",
  emptyHint: "Abonelik yoksa bir uyarı, biri panele bakana kadar fark edilmez.",
  noMail:
    "E-posta sunucusu tanımlı olmadığı için uyarılar e-postayla gönderilemez. Dakik'i --smtp-url ve --mail-from ile başlatın.",
  name: "Ad",
  to: "Alıcı",
  about: "Uyarılar",
  allKinds: "Tüm türler",
  allOfDevices: "Bu cihazlarla ilgili her şey",
  channel: { mail: "E-posta", chat: "Sohbet", program: "Webhook" },
  language: { ENGLISH: "İngilizce", TURKISH: "Türkçe" },
  delivery: {
    title: "İletim",
    delivered: "İletildi",
    failing: "İletilemiyor",
    none: "Henüz ileti yok",
    since: "İlk hata: {{time}}",
  },
  form: {
    channel: "Gönderim yolu",
    addresses: "Adresler",
    url: "URL",
    hint: {
      mail: "Her satıra bir adres yazın. Günlük e-posta kapalıyken de gönderilir.",
      chat: "Slack, Teams ya da Mattermost'un gelen webhook adresi. Her uyarı için bir satır yazılır.",
      program: "Programınıza, Standard Webhooks'a göre imzalanmış JSON gönderilir.",
    },
    language: "İletilerin dili",
    kinds: "Uyarı türleri",
    kindsHint: "Hiçbirini seçmezseniz tümü gönderilir.",
    labels: "Cihaz etiketleri",
    labelsHint:
      "Yalnızca bu etiketlerin tümünü taşıyan cihazlar. Örnek: çiftlik=kuzey. Bu durumda, bir cihazla ilgili olmayan uyarılar ancak türü seçiliyse gönderilir.",
    allDevices: "Tüm cihazlar",
  },
  create: {
    open: "Yeni abonelik",
    confirm: "Aboneliği oluştur",
    done: "Abonelik oluşturuldu. Bir deneme iletisi gönderin.",
  },
  edit: { open: "Düzenle", title: "Aboneliği düzenle", done: "Abonelik kaydedildi." },
  test: {
    open: "Dene",
    title: "{{name}} aboneliğini dene",
    effect: "Deneme iletisinin gideceği yer: {{destinations}}",
    confirm: "Deneme iletisi gönder",
    again: "Yeniden gönder",
    close: "Tamam",
    accepted: "İletildi: {{receiver}}",
    failed: "İletilemedi: {{receiver}}",
  },
  rotate: {
    open: "Yeni gizli değer",
    title: "{{name}} için gizli değer yenilensin mi?",
    warning:
      "İletiler bundan sonra yeni gizli değerle imzalanır. İmzayı denetleyen bir alıcı, siz yeni değeri verene kadar bunları reddeder.",
    confirm: "Gizli değeri yenile",
  },
  secret: {
    title: "{{name}} için gizli değer",
    once: "Şimdi kopyalayın; Dakik bir daha göstermez. Programınız iletilerin imzasını bununla denetler. Sohbet kanalları için gerekmez.",
    lost: "Abonelik oluşturuldu, ancak gizli değerini taşıyan yanıt ulaşmadı. “Yeni gizli değer” ile yenisini alın.",
  },
  delete: {
    open: "Sil",
    title: "{{name}} silinsin mi?",
    warning: "Bu aboneliğe artık haber verilmez; henüz iletilmemiş olanlar da gönderilmez.",
    confirm: "Aboneliği sil",
    done: "Abonelik silindi.",
  },
};
