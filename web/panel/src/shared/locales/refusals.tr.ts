import type { en } from "./refusals.en";

export const tr: typeof en = {
  noAt: "Adreste @ yok. ad@example.org biçiminde yazın.",
  severalAddresses: "Tek bir adres yazın.",
  notAscii: "Adreste @ işaretinden önce ı, ş gibi harfler olamaz. Yazımı kontrol edin.",
  dotlessI: "@ işaretinden sonraki kısımda ı harfi var. Yerine i yazın.",
  badDomain: "@ işaretinden sonraki kısım, example.org gibi bir alan adı değil. Yazımı kontrol edin.",
  testBlocked: "Bu adres engel listesinde. Başka bir adres kullanın.",
  testOutside:
    "Bu adrese gönderilemez. Bir onaylayıcının adresini ya da izin verilen alan adlarından bir adres kullanın.",
  notAllowed: "{{first}}. satır: {{second}} diye bir yer tutucu yok. Aşağıda listelenenlerden birini kullanın.",
  syntax:
    "Bir yer tutucu yanlış yazılmış ya da kapatılmamış. Yer tutucuları tam olarak aşağıda listelendiği gibi yazın.",
  markup: "Bu metin HTML ya da RTF. Yalnızca yazıyı yapıştırıp burada biçimlendirin.",
  saysNothing: "Unvanı ve birimi olmayan birine boş metin gider. Herkese yazılacak bir ifade ekleyin.",
  oneLine: "Konu tek satır olmalı.",
  noImage: "{{first}} adında bir görsel yok. Görseli ekleyin ya da metinden çıkarın.",
  remoteImage: "Görsel, {{first}} gibi bir dış adresten alınamaz. Dosyasını “Görsel ekle” ile yükleyin.",
  imageWidth: '{{first}} görselinin genişliğini 1 ile {{third}} piksel arasında, "width=160" biçiminde yazın.',
  imagesTooLarge:
    "Görsellerin toplamı {{first}} KiB; bir e-postaya en çok {{second}} KiB sığar. Daha az ya da daha küçük görsel kullanın.",
  brokenLink: "Bir bağlantı ya da görsel eksik yazılmış. Aşağıdaki örnekteki gibi, adreste boşluk bırakmadan yazın.",
  linkScheme: "{{first}} bağlantısı https://, http:// ya da mailto: ile başlamalı.",
  linkField: "{{first}} bağlantısında siteyi bir yer tutucu belirliyor. Yer tutucuyu / işaretinden sonraya alın.",
  notAnImage: "Dosya PNG, JPEG ya da GIF değil. Bu biçimlerden biriyle kaydedin.",
  imageDamaged: "Görsel bozuk ya da eksik. Açıp yeniden kaydedin.",
  imagePixels:
    "Görsel {{first}} × {{second}} piksel; bir kenarı en çok {{third}} piksel olabilir. Daha küçük bir kopyasını kaydedin.",
  tooManyImages: "En çok {{first}} görsel olabilir. Önce birini silin.",
  tooManyApprovers: "En çok {{first}} onaylayıcı olabilir. Önce birini çıkarın.",
  notATime: "00:00 ile 23:59 arasında bir saat yazın; örneğin 09:00.",
  notADomain:
    "{{first}} bir alan adı değil. example.org biçiminde, alt alan adları için *.example.org biçiminde yazın.",
  notADate: "{{first}} bir tarih değil. 2026-12-25 biçiminde yazın.",
  notAZone: "{{first}} diye bir saat dilimi yok. Listeden seçin; örneğin Europe/Istanbul.",
  tooFarAhead: "Liste en çok {{first}} gün önceden hazırlanabilir. Daha yakın bir gün seçin.",
  empty: "Bu alan boş bırakılamaz.",
  blockedAlready: "Bu adres zaten engel listesinde.",
  approverAlready: "Bu adres zaten onaylayıcılar arasında.",
  erased:
    "Bu kişinin verileri silinmiş; kendisine e-posta gitmez. Adresi tekrar kaydetmek için Kişisel veriler sayfasından yeniden izin verin.",
  preparedAlready: "Bu gün zaten hazırlanmış ya da iptal edilmiş. Günler listesinden açın.",
  lastApprover: "Bu kişi son onaylayıcı. Önce başka bir onaylayıcı ekleyin ya da günlük e-postayı kapatın.",
  eraseSelf: "Bu adresle giriş yaptığınız için kendi verilerinizi silemezsiniz. Başka bir yöneticiye başvurun.",
  eraseReplyTo: "Kutlama e-postasının yanıtları bu adrese geliyor. Önce Şablon sayfasından yanıt adresini değiştirin.",
  eraseInGreeting: "Bu adres kutlama metninde geçiyor. Önce Şablon sayfasından metinden çıkarın.",
  eraseLastPerson: "Personel listesinde başka kimse yok. Önce başka bir liste yükleyin ya da günlük e-postayı kapatın.",
  onlyRoster:
    "Günlük e-posta için personel bilgisi kalmıyor. Önce başka bir personel listesi yükleyin ya da günlük e-postayı kapatın.",
  mayHaveGone:
    "E-postaları gitmiş olabileceği için bu gün iptal edildi. Elle göndermeden önce e-posta sunucusunun kayıtlarını kontrol ettirin.",
  approvedAlready: "Bu gün zaten onaylanmış. E-postaları durdurmak için günün sayfasından kalan gönderimi durdurun.",
  peopleDeleted: "Bu günün adları ve adresleri silinmiş; yalnızca sayıları duruyor.",
  notPending:
    "Bu kişinin e-postası artık sırada beklemediği için durdurulamıyor. Son durumunu listeden görebilirsiniz.",
  notFailed:
    "Yalnızca reddedilen ya da sonucu bilinmeyen e-posta yeniden gönderilebilir. Son durumunu listeden görebilirsiniz.",
  notCorrectable: "Bu e-posta artık düzeltilemez. Sonraki gönderimler için personel listesini düzeltin.",
  tooLateToInclude: "Bu gün geçtiği için kimse listeye geri alınamaz.",
  notExcluded: "Bu kişi artık gönderim dışında değil. Son durumunu listeden görebilirsiniz.",
  notIncludable:
    "Yalnızca engellenen, personel listesinden çıkan ya da onaylayıcının çıkardığı kişiler listeye geri alınabilir.",
  offRoster: "Bu kişi güncel personel listesinde bu tarihte yer almıyor. Önce doğru personel listesini yükleyin.",
  outsideDomains: "Bu adres izin verilen alan adlarının dışında. Önce ayarlardan alan adına izin verilmeli.",
  addressTaken: "Bu günün listesinde aynı adres başka bir kişide de var; bir adrese günde bir e-posta gider.",
  dryRunDay: "Bu liste deneme modunda hazırlandığı için e-postaları gerçekten gönderilemez.",
  recipientBlocked: "Bu adres engel listesinde. Önce engeli kaldırın.",
  recipientErased: "Bu kişinin verileri silinmiş; kendisine e-posta gönderilemez.",
};
