import type { en } from "./en";

export const tr: typeof en = {
  import: "İçe aktar",
  stale:
    "Dosya denetlendikten sonra bir şeyler değişti; bu yüzden yeniden denetlendi. İçe aktarmadan önce sonuca bakın.",
  file: {
    title: "Dosya",
    choose: "Dosya seç",
    drop: "Ya da buraya bırakın",
    kinds: "CSV, TSV ya da .xlsx; en çok {{limit}} MiB. Önce denetlenir.",
    calendar: "En çok {{limit}} MiB boyutunda bir .ics dosyası. Önce denetlenir.",
    calendarTooLarge:
      "{{name}} {{limit}} MiB sınırını aştığı için gönderilmedi. Daha az etkinlik içeren bir takvim seçin.",
    tooLarge: "{{name}}, {{limit}} MiB sınırını aştığı için gönderilmedi. Gerekmeyen sütunları ve sayfaları silin.",
    unreadable: "{{name}} açılamadı. Kaydedilmiş bir dosya olduğundan emin olup yeniden seçin.",
    several: "Her seferinde tek dosya bırakın.",
  },
  encoding: {
    label: "Karakter kodlaması",
    hint: "Yalnızca CSV gibi metin dosyalarında önemlidir.",
    wrong: "Dosya bu kodlamaya uymuyor.",
    "utf-8": "UTF-8",
    "windows-1254": "Türkçe Excel (windows-1254)",
    "windows-1252": "Batı Avrupa Excel'i (windows-1252)",
    try: {
      "utf-8": "UTF-8 olarak oku",
      "windows-1254": "Türkçe Excel dosyası olarak oku",
    },
  },
  sheet: {
    label: "Çalışma sayfası",
    hint: "Yalnızca biri okunur.",
    choose: "İçe aktarılacak sayfayı seçin.",
  },
  dateOrder: {
    label: "Tarih sırası",
    hint: "03/04/2027 gibi tarihler için.",
    choose: "Hangisinin önce geldiğini seçin.",
    DAY_FIRST: "Önce gün: 03/04, 3 Nisan'dır",
    MONTH_FIRST: "Önce ay: 03/04, 4 Mart'tır",
  },
  mapping: {
    open: "Sütunları eşleştir",
    allRead: "Dosyadaki bütün sütunlar okunuyor.",
    unread: "Okunmayan sütunlar: {{headers}}.",
    none: "Yok",
    choose: "Dosyadaki sütununu seçin.",
  },
  progress: {
    READING: "Dosya gönderiliyor ve okunuyor…",
    CHECKING: "Satırlar denetleniyor…",
    WAITING: "Başka bir içe aktarma ya da zamanı gelen görevler bekleniyor…",
    WRITING: "Kaydediliyor…",
    rows: "{{done, number}} / {{total, number}}",
  },
  faults: {
    title: "Dosya bu hâliyle içe aktarılamaz",
    rows_one: "{{count, number}} satırda sorun var. Hepsi düzelmeden hiçbir satır içe aktarılmaz.",
    rows_other: "{{count, number}} satırda sorun var. Hepsi düzelmeden hiçbir satır içe aktarılmaz.",
    warnings: "Bunlar içe aktarmayı engellemez, ama göz atmakta yarar var.",
    column: "Sütun: {{column}}",
    read: "“{{column}}” olarak oku",
    leaveUnread: "Bu sütunu yok say",
    row: "Satır {{row}}",
    otherRow: "{{row}}. satırla aynı.",
    all_one: "{{count, number}} satırı göster",
    all_other: "{{count, number}} satırın tümünü göster",
  },
  plan: {
    title: "Dosya ne yapacak?",
    ready: "Dosya uygun. Siz içe aktarana kadar hiçbir şey değişmez.",
    nothing: "Dosya uygun, ancak hiçbir şeyi değiştirmiyor.",
    open: "İçe aktar…",
  },
  guide: {
    title: "Sütunlar",
    sample: "Örnek dosyayı indir",
    header: "Başlık",
    content: "İçerik",
    example: "Örnek",
    hint: "Başlıklar Türkçe ya da İngilizce olabilir; sıraları ve büyük-küçük harf önemli değildir. Tablonun üstündeki yazılar, boş satırlar ve not sütunları sorun çıkarmaz.",
    jobs: {
      sample: "ornek-gorevler",
      rule: "Her satır, kimliği (yoksa cihazı ve adı) aynı olan görevi değiştirir; öyle bir görev yoksa oluşturur. Dosyada sütunu olmayan alanlar korunur, boş hücre varsayılan değer demektir ve siz istemedikçe hiçbir görev silinmez.",
    },
    devices: {
      sample: "ornek-cihazlar",
      rule: "Her satır, kimliği aynı olan cihazı değiştirir; öyle bir cihaz yoksa kaydeder. Dosyada sütunu olmayan alanlar korunur, boş hücre varsayılan değer demektir ve hiçbir cihaz silinmez. Çiftlik gibi kendi eklediğiniz sütunlar etikete dönüşür.",
    },
    roster: {
      sample: "ornek-personel",
      rule: "Her satırda bir kişi olur. Dosya, personel listesinin tamamının yerine geçer.",
    },
    blocklist: {
      sample: "ornek-engel-listesi",
      rule: "Her satırda bir adres olur. Yalnızca adreslerden oluşan listede başlık gerekmez. Hiçbir adresin engeli kaldırılmaz.",
    },
  },
  export: {
    open: "Dışa aktar",
    all: "Listenin tamamı, CSV olarak",
    filtered: "Filtrelere uyanların tamamı, CSV olarak",
    COMMA: "İngilizce Excel için (virgüllü)",
    SEMICOLON: "Türkçe Excel için (noktalı virgüllü)",
    failed: "Dosya kaydedilmedi",
  },
};
