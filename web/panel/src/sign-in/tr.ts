import type { en } from "./en";

export const tr: typeof en = {
  title: "Giriş yap",
  motto: "Zamanında, bir kez ve kayıt altında.",
  or: "veya",
  oidc: "Kurum hesabıyla giriş yap",
  unverifiedEmail:
    "E-posta adresiniz doğrulanmadığı için Dakik'te size bir rol vermiyor. Adresinizi iş hesabınızda doğrulayıp yeniden deneyin ya da bir yöneticiye başvurun.",
  key: {
    label: "API anahtarı",
    reveal: "Anahtarı göster ya da gizle",
    submit: "Anahtarla giriş yap",
  },
  link: {
    label: "E-posta adresi",
    hint: "Günlük e-postayı onaylayanlar için.",
    submit: "Giriş bağlantısı gönder",
    sent: "{{email}} bir onaylayıcının adresiyse bağlantı yola çıktı. Bağlantı kısa bir süre için ve bir kez geçerlidir.",
    again: "Yeniden iste",
    ready: "Bağlantınız hazır. Bir kez geçerli olduğundan, çalışacağınız tarayıcıda kullanın.",
    cut: "Bu bağlantı eksik kopyalanmış. E-postadan yeniden açın ya da yenisini isteyin.",
    dead: "Bu bağlantı kullanılmış ya da süresi dolmuş",
    deadHint:
      "Bağlantılar kısa bir süre için ve bir kez geçerlidir. Aşağıdan yenisini isteyin; sizi aynı sayfaya götürür.",
    deadNoMail: "Bağlantılar kısa bir süre için ve bir kez geçerlidir. Devam etmek için aşağıdan giriş yapın.",
    use: "Giriş yap ve devam et",
    "new": "Yeni bağlantı al",
  },
  expired: {
    title: "Oturumunuz sona erdi",
    hint: "Devam etmek için yeniden giriş yapın. Yazdıklarınız yerinde duruyor.",
    leave: "Bu sayfadan ayrıl",
  },
};
