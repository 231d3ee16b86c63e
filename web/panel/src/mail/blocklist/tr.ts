import type { en } from "./en";

export const tr: typeof en = {
  blocklist: {
    title: "Engel listesi",
    description: "Bu adreslere, liste önceden onaylanmış olsa bile günlük e-posta gönderilmez.",
    empty: "Engellenen adres yok",
    add: "Adres engelle",
    note: "Not",
    noteHint: "İsteğe bağlı: neden engellendi?",
    confirm: "Engelle",
    done: "Adres engellendi.",
    notOnRoster:
      "Personel listesinde {{email}} adresli kimse yok. Adres yanlış yazıldıysa kişiye yine de kutlama gider.",
    remove: "Engeli kaldır",
    removeTitle: "{{email}} adresinin engeli kaldırılsın mı?",
    removeHint: "Bu adrese yeniden e-posta gönderilebilir. Gönderim dışında kaldığı günler değişmez.",
    optedOut: "Kendisi istedi",
    optedOutTitle: "Bu kişi e-posta almak istemediğini bildirdi",
    optedOutHint:
      "E-postadaki bağlantıyı kullanarak listeden kendisi çıktı. Engeli yalnızca yeniden e-posta almak istediyse kaldırın.",
    removeAnyway: "Yine de kaldır",
    removed: "Engel kaldırıldı.",
    import: {
      title: "Engellenecek adresleri içe aktar",
      added: "Engellenecek",
      unchanged: "Zaten engelli ya da yinelenen",
      question_one: "{{count, number}} adres engellensin mi?",
      question_other: "{{count, number}} adres engellensin mi?",
      done: "Adresler engellendi.",
    },
  },
};
