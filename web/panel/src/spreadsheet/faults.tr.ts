import type { en } from "./faults.en";

export const tr: typeof en = {
  cause: {
    NO_ROWS: {
      what: "Dosyada başlığın altında satır yok.",
      remedy: "Doğru dosyayı ve sayfayı seçtiğinizden, dosyayı kaydettiğinizden emin olun.",
    },
    NOBODY_LEFT: {
      what: "Listede kimse kalmıyor. Aktif olmayan satır: {{inactive}}. Filtreyle dışarıda kalan satır: {{filtered}}.",
      remedy: "Durumları ve filtreleri kontrol edin.",
    },
    UNMATCHED_FILTER: {
      what: "Filtredeki “{{value}}” değeri, {{header}} sütununun hiçbir satırında yok.",
      remedy: "Değeri düzeltin ya da filtreden çıkarın.",
    },
    UNREAD_COLUMN: {
      what: "{{letter}} sütunu (“{{header}}”) okunmuyor, ama “{{column}}” sütununa benziyor.",
      remedy: "Bu kişiler ayrılmış ya da vefat etmişse sütunu okutun ya da bu sütuna göre filtreleyin.",
    },
    NOT_A_TABLE: {
      what: "Dosya CSV ya da .xlsx değil: {{kind}}.",
      remedy: "Bir tablo programında açıp .xlsx ya da CSV UTF-8 olarak kaydedin.",
    },
    PASSWORD_PROTECTED: {
      what: "Çalışma kitabı parolayla korunuyor.",
      remedy: "Parolasız bir kopyasını kaydedin.",
    },
    DAMAGED: {
      what: "Çalışma kitabı bozuk ya da eksik.",
      remedy: "Dosyayı bir tablo programında açıp yeniden kaydedin.",
    },
    TOO_LARGE: {
      what: "Dosya {{limit}} MiB sınırını aşıyor.",
      remedy: "Gerekmeyen sütunları ve sayfaları silin.",
    },
    UNPACKS_TOO_LARGE: {
      what: "Çalışma kitabı açıldığında bir tablonun gerektirdiğinden çok daha fazla yer kaplıyor.",
      remedy: "Satırları yeni bir çalışma kitabına kopyalayın ya da CSV UTF-8 olarak kaydedin.",
    },
    TOO_MANY_ROWS: {
      what: "Dosya {{limit}} satır sınırını aşıyor.",
      remedy: "Gerekmeyen satırları silin ya da dosyayı bölün.",
    },
    TOO_MANY_COLUMNS: {
      what: "İlk {{limit}} sütunun dışında dolu bir hücre var.",
      remedy: "O hücreyi silin.",
    },
    UNKNOWN_ENCODING: {
      what: "{{encoding}} adında bir kodlama yok.",
      remedy: "Yukarıdan başka bir kodlama seçin.",
    },
    WRONG_ENCODING: {
      what: "Metin {{encoding}} kodlamasında değil ya da harfleri önceden bozulmuş.",
      remedy:
        "Yukarıdan dosyanın kodlamasını seçin ya da dosyayı CSV UTF-8 olarak kaydedin. Türkçe Excel, düz CSV'yi windows-1254 ile kaydeder.",
    },
    SEVERAL_SHEETS: {
      what: "Bu sütunlar birden çok sayfada var: {{sheets}}.",
      remedy: "Yukarıdan birini seçin.",
    },
    UNKNOWN_SHEET: {
      what: "Dosyada {{sheet}} adında bir sayfa yok.",
      remedy: "Yukarıdan başka birini seçin.",
    },
    MISSING_COLUMN: {
      what: "{{column}} sütunu bulunamadı.",
      remedy: "Dosyadaki hangi sütun olduğunu yukarıdan seçin ya da sütunu dosyaya ekleyin.",
    },
    REPEATED_COLUMN: {
      what: "{{letters}} sütunlarının her biri {{column}} olabilir.",
      remedy: "Hangisi olduğunu yukarıdan seçin ya da ötekilerin başlığını değiştirin.",
    },
    UNKNOWN_COLUMN: {
      what: "Bu içe aktarmada {{name}} adında bir sütun yok.",
      remedy: "Sayfayı yenileyip dosyayı yeniden seçin.",
    },
    UNKNOWN_HEADER: {
      what: "{{header}} başlığı dosyada yok ya da iki kez seçilmiş.",
      remedy: "Yukarıdan başka bir sütun seçin.",
    },
    BROKEN_QUOTES: {
      what: "Hücre tırnak işaretiyle başlıyor, ama sonunda tırnak kapanmıyor.",
      remedy: "Hücrenin tamamını tırnak içine alın; içindeki tırnakları ikişer kez yazın.",
    },
    EXTRA_CELLS: {
      what: "Satırda başlıktakinden fazla hücre var; hücreler kaymış olabilir.",
      remedy: "İçinde ayırıcı geçen hücreleri tırnak içine alın ve her kaydı ayrı satıra yazın.",
    },
    EMPTY_CELL: {
      what: "Hücre boş.",
      remedy: "Hücreyi doldurun ya da satırı silin.",
    },
    ERROR_CELL: {
      what: "Hücrede formül hatası var.",
      remedy: "Formülü düzeltin ya da değeri elle yazın.",
    },
    FORMULA_WITHOUT_RESULT: {
      what: "Formülün sonucu dosyaya kaydedilmemiş.",
      remedy: "Dosyayı bir tablo programında açıp yeniden kaydedin.",
    },
    ID_AS_NUMBER: {
      what: "Tablo programı kimliği sayıya çevirmiş; bazı rakamlar ya da baştaki sıfırlar kaybolmuş olabilir.",
      remedy: "Sütunu Metin olarak biçimlendirin, sonra kimlikleri yeniden yazın ya da yapıştırın.",
    },
    NOT_A_NUMBER: {
      what: "Bu, {{min}} ile {{max}} arasında bir tam sayı değil.",
      remedy: "Yalnızca rakam yazın.",
    },
    NOT_YES_OR_NO: {
      what: "Bu değer evet ya da hayır değil.",
      remedy: "Evet ya da hayır yazın.",
    },
    NOT_A_CHOICE: {
      what: "Bu, izin verilen sözcüklerden biri değil.",
      remedy: "Şunlardan birini yazın: {{choices}}.",
    },
    NOT_A_DATE: {
      what: "Bu bir tarih değil.",
      remedy: "03.04.2027 ya da 2027-04-03 biçiminde yazın veya sütunu tarih olarak biçimlendirin.",
    },
    AMBIGUOUS_DATE: {
      what: "Tarihlerde günün mü, ayın mı önce geldiği anlaşılmıyor.",
      remedy: "Yukarıdan tarih sırasını seçin ya da tarihleri 03.04.2027 biçiminde yazın.",
    },
    TOO_LONG: {
      what: "Hücre {{limit}} karakter sınırını aşıyor.",
      remedy: "Kısaltın.",
    },
    REPEATED_ROW: {
      what: "Bu satır, başka bir satırla aynı kaydı gösteriyor.",
      remedy: "İkisinden birini silin ya da değiştirin.",
    },
    REPEATS_LEFT_OUT_JOB: {
      what: "Satırın cihazı, zamanlaması ve komutu, dosyada olmayan bir görevinkiyle aynı.",
      remedy:
        "Satıra o görevin adını verin ya da görevin adını dışa aktardığınız dosyada değiştirin. Dosyada olmayan görevleri silmeyi de seçebilirsiniz.",
    },
    JOB_OF_ANOTHER_DEVICE: {
      what: "Satır yeni bir görev oluşturur; bu kimliğe sahip görev kendi cihazında kalır.",
      remedy: "Amacınız o görevi taşımaksa eskisini silin.",
    },
    SEVERAL_MATCHES: {
      what: "Satır, birden çok mevcut kayıtla eşleşiyor.",
      remedy: "Biri dışındakileri silin ya da yeniden adlandırın.",
    },
    INVALID_VALUE: {
      what: "{{reason}}",
      remedy: "Hücreyi düzeltin. {{hint}}",
    },
    NO_USABLE_ADDRESS: {
      what: "Kullanılabilir bir adres yok; kişi, günü geldiğinde listede hariç tutulmuş görünecek.",
      remedy: "E-posta alması için adresi düzeltin.",
    },
    NO_DATE: {
      what: "Tarih olmadığı için satır listeye alınmıyor.",
      remedy: "Kişinin e-posta alması için tarihi yazın.",
    },
    PLACEHOLDER_DATE: {
      what: "Bu tarih, 01.01.1900 gibi, bilinmeyen tarihin yerine yazılmış ya da yalnızca bir yıl; satır listeye alınmıyor.",
      remedy: "Kişinin e-posta alması için gerçek tarihi yazın.",
    },
    UNKNOWN_STATUS: {
      what: "Bu durumdan kişinin hâlâ çalışıp çalışmadığı anlaşılmıyor.",
      remedy: "Bu durumdaki kişilerin listeye alınıp alınmayacağını yukarıdan seçin.",
    },
    ERASED_PERSON: {
      what: "Bu kişinin verileri silindiği için satır listeye alınmıyor.",
      remedy: "Yeniden e-posta almak istiyorsa Kişisel veriler sayfasından yeniden izin verip dosyayı tekrar yükleyin.",
    },
    ZONE_NEEDED: {
      what: "Hücrede saat de olduğu için tarih, saat dilimine göre değişiyor; günlük e-postanın saat dilimi ise henüz seçilmemiş.",
      remedy:
        "Ayarlar sayfasından saat dilimini seçip (gerçekten UTC ise Etc/UTC) dosyayı yeniden yükleyin ya da tarihleri saatsiz yazın.",
    },
    MAY_HAVE_DIED: {
      what: "Bu değerden kişinin vefat edip etmediği anlaşılamadığı için satır listeye alınmıyor.",
      remedy: "Kişinin e-posta alması için hücreyi boşaltın ya da Hayır yazın.",
    },
    CONFLICTING_STATUS: {
      what: "Durum aktif görünüyor, ancak ayrılış tarihi geçmiş; satır listeye alınmıyor.",
      remedy:
        "İkisinden birini düzeltin. Sisteminiz yeniden işe girenlerin eski tarihini saklıyorsa yukarıda Ayrılış Tarihi eşleştirmesini kaldırın.",
    },
  },
  died: {
    what: "Aynı adresi taşıyan başka bir satırda kişinin vefat ettiği yazıyor; bu satır da listeye alınmıyor.",
    remedy: "Bu bilgi yanlışsa ya da başka birine aitse o satırı düzeltin.",
  },
  problem: {
    missing_part: "Çalışma kitabının {{part}} bölümü eksik.",
    compression: "Çalışma kitabının {{part}} bölümü Deflate dışında bir yöntemle sıkıştırılmış.",
    xml: "Çalışma kitabının {{part}} bölümü geçerli bir XML değil ya da kodlaması tanınmıyor.",
    cell: "Çalışma kitabının {{part}} bölümünde bir hücrenin adresi, biçemi ya da metin başvurusu geçersiz.",
    order: "Çalışma kitabının {{part}} bölümünde satırlar ya da hücreler yineleniyor veya sırasız.",
  },
  kind: {
    xls: ".xls gibi eski bir Office dosyası",
    xlsb: "ikili çalışma kitabı (.xlsb)",
    ods: ".ods gibi bir OpenDocument dosyası",
    numbers: "Numbers dosyası",
    word: "Word belgesi",
    pdf: "PDF",
    image: "resim",
    markup: "HTML ya da XML",
    json: "JSON",
    archive: "arşiv",
    binary: "ikili veri ya da bayt sırası imi olmayan UTF-16",
  },
};
