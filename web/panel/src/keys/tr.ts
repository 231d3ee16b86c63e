import type { en } from "./en";

export const tr: typeof en = {
  title: "Anahtarlar",
  description:
    "Programlar, ağ geçitleri ve kişiler Dakik'e anahtarla erişir. Anahtarın neler yapabileceğini rolleri belirler.",
  empty: "Henüz anahtar yok",
  name: "Ad",
  roles: "Roller",
  created: "Oluşturulma",
  active: "Etkin",
  revoked: "İptal edildi",
  own: "Sizin anahtarınız",
  labels: {
    name: "Cihaz etiketleri",
    hint: "Operatörü, izleyiciyi ya da ağ geçidini bu etiketlerin tümünü taşıyan cihazlarla sınırlar. Örnek: çiftlik=kuzey, ürün=şeftali",
    none: "Sınırsız",
  },
  create: {
    open: "Yeni anahtar",
    nameHint: "Anahtarı kim ya da ne kullanacak? Denetim kaydında bu ad görünür.",
    confirm: "Anahtarı oluştur",
  },
  secret: {
    title: "{{name}} için anahtar",
    once: "Şimdi kopyalayın. Dakik yalnızca özetini saklar ve bir daha gösteremez.",
    lost: "Anahtar oluşturuldu, ancak gizli değerini taşıyan yanıt ulaşmadı. İptal edip yenisini oluşturun.",
  },
  revoke: {
    open: "İptal et",
    title: "{{name}} iptal edilsin mi?",
    warning: "Bu anahtarı kullanan her şey hemen durur, onunla açılan oturumlar kapanır. Bu işlem geri alınamaz.",
    own: "Bu anahtarla giriş yaptınız. Oturumunuz kapanacak ve yeniden girmek için başka bir yol gerekecek.",
    confirm: "Anahtarı iptal et",
    done: "{{name}} iptal edildi.",
  },
  may: {
    ADMIN: "Anahtarlar dahil her şey.",
    OPERATOR: "Görevleri değiştirir ve çalıştırır, bekletme koyar, yürütmeleri yönetir.",
    VIEWER: "Görevleri, çalıştırmaları ve yürütmeleri görür; değiştiremez.",
    MAIL_ADMIN: "Yalnızca günlük e-postayla ilgili her şey.",
    APPROVER: "Günlük e-postayı onaylar ya da iptal eder, engel listesini tutar.",
    GATEWAY: "Cihaz komutlarını alır ve sonuçlarını bildirir.",
    WORKER: "İş akışlarının adımlarını yürütür.",
  },
};
