import type { en } from "./en";

export const tr: typeof en = {
  approvers: {
    title: "Onaylayıcılar",
    description:
      "Her günün listesi bu kişilerin onayına sunulur; birinin onaylaması yeterlidir. E-postayla gelen bağlantıyla giriş yaparlar.",
    empty: "Henüz onaylayıcı yok",
    emptyHint: "Onaylayıcı eklenmeden günlük e-posta açılamaz.",
    add: "Onaylayıcı ekle",
    addHint: "Bu posta kutusuna erişen herkes listelerdeki kişileri görebilir ve onay verebilir.",
    confirm: "Ekle",
    done: "Onaylayıcı eklendi.",
    remove: "Çıkar",
    removeTitle: "{{email}} onaylayıcılardan çıkarılsın mı?",
    removeHint:
      "Oturumu hemen kapanır ve artık onay e-postası almaz. Günlük e-posta açıkken son onaylayıcı çıkarılamaz.",
    removed: "Onaylayıcı çıkarıldı.",
  },
};
