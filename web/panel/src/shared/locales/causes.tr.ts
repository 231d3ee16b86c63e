import type { en } from "./causes.en";

export const tr: typeof en = {
  ADDRESS_WITHOUT_AT: "Adreste @ yok. ad@example.org biçiminde yazın.",
  SEVERAL_ADDRESSES: "Tek bir adres yazın.",
  MAILBOX_NOT_ASCII: "Adreste @ işaretinden önce ı, ş gibi harfler olamaz. Yazımı kontrol edin.",
  DOTLESS_I: "Alan adında ı harfi var. Yerine i yazın.",
  ADDRESS_WITHOUT_DOMAIN: "@ işaretinden sonraki kısım, example.org gibi bir alan adı değil. Yazımı kontrol edin.",
  TEST_ADDRESS_BLOCKED: "Bu adres engel listesinde. Başka bir adres kullanın.",
  TEST_ADDRESS_EXTERNAL:
    "Bu adrese gönderilemez. Bir onaylayıcının adresini ya da izin verilen alan adlarından bir adres kullanın.",
  UNKNOWN_PLACEHOLDER: "{{line}}. satır: {{text}} diye bir yer tutucu yok. Aşağıda listelenenlerden birini kullanın.",
  TEMPLATE_SYNTAX:
    "Bir yer tutucu yanlış yazılmış ya da kapatılmamış. Yer tutucuları tam olarak aşağıda listelendiği gibi yazın.",
  TEMPLATE_IS_MARKUP: "Bu metin HTML ya da RTF. Yalnızca yazıyı yapıştırıp burada biçimlendirin.",
  HTML_IN_MARKDOWN:
    "{{text}} bir HTML etiketi; kutlama metninde kullanılamaz. Metni aşağıdaki örneklerdeki gibi biçimlendirin.",
  BROKEN_BOLD:
    "{{text}} satırındaki ** hiçbir yeri kalın yapmıyor. **kalın** biçiminde, yıldızların içinde boşluk bırakmadan yazın.",
  TEMPLATE_SAYS_NOTHING: "Unvanı ve birimi olmayan birine boş metin gider. Herkese yazılacak bir ifade ekleyin.",
  SUBJECT_NOT_ONE_LINE: "Konu tek satır olmalı.",
  UNKNOWN_IMAGE: "{{name}} adında bir görsel yok. Görseli ekleyin ya da metinden çıkarın.",
  REMOTE_IMAGE: "Görsel, {{name}} gibi bir dış adresten alınamaz. Dosyasını “Görsel ekle” ile yükleyin.",
  IMAGE_WIDTH: '{{name}} görselinin genişliğini 1 ile {{limit}} piksel arasında, "width=160" biçiminde yazın.',
  IMAGES_TOO_LARGE:
    "Görsellerin toplamı {{size}} KiB; bir e-postaya en çok {{limit}} KiB sığar. Daha az ya da daha küçük görsel kullanın.",
  BROKEN_LINK: "Bir bağlantı ya da görsel eksik yazılmış. Aşağıdaki örnekteki gibi, adreste boşluk bırakmadan yazın.",
  LINK_SCHEME: "{{link}} bağlantısı https://, http:// ya da mailto: ile başlamalı.",
  PLACEHOLDER_IN_HOST:
    "{{link}} bağlantısında siteyi bir yer tutucu belirliyor. Yer tutucuyu / işaretinden sonraya alın.",
  NOT_AN_IMAGE: "Dosya PNG, JPEG ya da GIF değil. Bu biçimlerden biriyle kaydedin.",
  IMAGE_DAMAGED: "Görsel bozuk ya da eksik. Açıp yeniden kaydedin.",
  TOO_MANY_PIXELS:
    "Görsel {{width}} × {{height}} piksel; bir kenarı en çok {{limit}} piksel olabilir. Daha küçük bir kopyasını kaydedin.",
  TOO_MANY_IMAGES: "En çok {{limit}} görsel olabilir. Önce birini silin.",
  TOO_MANY_APPROVERS: "En çok {{limit}} onaylayıcı olabilir. Önce birini çıkarın.",
  NOT_A_TIME: "00:00 ile 23:59 arasında bir saat yazın; örneğin 09:00.",
  NOT_A_DOMAIN:
    "“{{text}}” bir alan adı değil. example.org biçiminde, alt alan adları için *.example.org biçiminde yazın.",
  NOT_A_DATE: "“{{text}}” bir tarih değil. 2026-12-25 biçiminde yazın.",
  NOT_A_ZONE: "“{{text}}” diye bir saat dilimi yok. Listeden seçin; örneğin Europe/Istanbul.",
  TOO_FAR_AHEAD: "Liste en çok {{limit}} gün önceden hazırlanabilir. Daha yakın bir gün seçin.",
  EMPTY_NAME: "Bu alan boş bırakılamaz.",
  ALREADY_BLOCKED: "Bu adres zaten engel listesinde.",
  ALREADY_APPROVER: "Bu adres zaten onaylayıcılar arasında.",
  ADDRESS_ERASED:
    "Bu kişinin verileri silinmiş; kendisine e-posta gitmez. Adresi tekrar kaydetmek için Kişisel veriler sayfasından yeniden izin verin.",
  DAY_HAS_RECORD: "Bu gün zaten hazırlanmış ya da iptal edilmiş. Günler listesinden açın.",
  LAST_APPROVER: "Bu kişi son onaylayıcı. Önce başka bir onaylayıcı ekleyin ya da günlük e-postayı kapatın.",
  OWN_ADDRESS: "Bu adresle giriş yaptığınız için kendi verilerinizi silemezsiniz. Başka bir yöneticiye başvurun.",
  ADDRESS_IS_REPLY_TO:
    "Kutlama e-postasının yanıtları bu adrese geliyor. Önce Şablon sayfasından yanıt adresini değiştirin.",
  ADDRESS_IN_GREETING: "Bu adres kutlama metninde geçiyor. Önce Şablon sayfasından metinden çıkarın.",
  LAST_ON_ROSTER: "Personel listesinde başka kimse yok. Önce başka bir liste yükleyin ya da günlük e-postayı kapatın.",
  ONLY_STAFF_SOURCE:
    "Günlük e-posta için personel bilgisi kalmıyor. Önce başka bir personel listesi yükleyin ya da günlük e-postayı kapatın.",
  DAY_WRITTEN_OFF:
    "E-postaları gitmiş olabileceği için bu gün iptal edildi. Elle göndermeden önce e-posta sunucusunun kayıtlarını kontrol ettirin.",
  DAY_APPROVED: "Bu gün zaten onaylanmış. E-postaları durdurmak için günün sayfasından kalan gönderimi durdurun.",
  PEOPLE_DELETED: "Bu günün adları ve adresleri silinmiş; yalnızca sayıları duruyor.",
  RECIPIENT_NOT_PENDING:
    "Bu kişinin e-postası artık sırada beklemediği için durdurulamıyor. Son durumunu listeden görebilirsiniz.",
  RECIPIENT_NOT_FAILED:
    "Yalnızca reddedilen ya da sonucu bilinmeyen e-posta yeniden gönderilebilir. Son durumunu listeden görebilirsiniz.",
  TOO_LATE_TO_CORRECT: "Bu e-posta artık düzeltilemez. Sonraki gönderimler için personel listesini düzeltin.",
  TOO_LATE_TO_INCLUDE: "Bu gün geçtiği için kimse listeye alınamaz.",
  RECIPIENT_NOT_EXCLUDED: "Bu kişi artık gönderim dışında değil. Son durumunu listeden görebilirsiniz.",
  EXCLUSION_FINAL:
    "Yalnızca engellenen, personel listesinden çıkan ya da onaylayıcının çıkardığı kişiler listeye geri alınabilir.",
  NOT_ON_ROSTER: "Bu adres güncel personel listesinde bu tarihte yer almıyor. Liste yanlışsa önce doğrusunu yükleyin.",
  ADDRESS_EXTERNAL: "Bu adres izin verilen alan adlarının dışında. Önce ayarlardan alan adına izin verilmeli.",
  ADDRESS_TAKEN: "Bu günün listesinde aynı adres başka bir kişide de var; bir adrese günde bir e-posta gider.",
  DRY_RUN_DAY: "Bu liste deneme modunda hazırlandığı için e-postaları gerçekten gönderilemez.",
  RECIPIENT_BLOCKED: "Bu adres engel listesinde. Önce engeli kaldırın.",
  RECIPIENT_ERASED: "Bu kişinin verileri silinmiş; kendisine e-posta gönderilemez.",
  NOT_IN_STAFF_SERVICE:
    "Personel servisinde bu tarihte böyle bir adres yok. Adresin yazımını ve kişinin tarihini kontrol edin.",
  ALREADY_ON_DAY: "Bu adres zaten günün listesinde. Gönderim dışındaysa nedeni satırında yazar.",
  DAY_LOST_WRITES:
    "Bugünün bazı kayıtları kaybolduğu için bu kişiye e-posta gitmiş olabilir. Kendiniz yazmadan önce e-posta sunucusunun kayıtlarını kontrol ettirin.",
  OLD_ADDRESS_BLOCKED:
    "Bu ad, günün listesinde engellenmiş eski bir adresle yer alıyor. Yeni adresi de engelleyin ya da eskisinin engelini kaldırın.",
  NOT_A_URL: "URL'nin tamamını yazın; https:// ya da http:// ile başlamalı.",
  FORBIDDEN_HOST: "Dakik, link-local adreslere ve bir alıcıya ait olamayacak başka adreslere ileti göndermez.",
  TOO_MANY_SUBSCRIPTIONS: "En çok {{limit}} abonelik olabilir. Önce birini silin.",
};
