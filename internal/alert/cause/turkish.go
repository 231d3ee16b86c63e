package cause

import "golang.org/x/text/language"

var turkish = wording{
	tag: language.Turkish, more: " ve %d tane daha",
	holds: map[bool]string{false: "bekletme", true: "acil durdurma"},
	codes: map[string]string{
		"ACK_TIMEOUT": "yanıt gelmedi", "EXPIRED": "süresi geçti", "MISSED": "kaçırıldı", "INVALID_JOB": "iş okunamıyor",
		"RESTORED": "veritabanı geri gitti", "TOO_LATE": "çok geç kalındı", "OVERTAKEN": "sonraki geldi", "KEY_HELD": "anahtar kullanımda",
		"INVALID_KEY": "anahtar geçersiz", "UNREADABLE": "okunamıyor", "NOT_APPROVED": "onaylanmadı", "NOT_RUNNING": "Dakik çalışmıyordu",
		"PREPARATION_FAILED": "hazırlanamadı", "WRITTEN_OFF": "veritabanı geri gitti", "REJECTED": "reddedildi", "UNKNOWN": "sonucu bilinmiyor",
		"PUBLISHING": "gönderme", "CONSUMING": "alma",
	},
	phrases: turkishPhrases,
}

var turkishPhrases = map[Cause]phrases{
	DeviceFailing: {
		one:    "Hata veren {count} cihaz",
		advice: "Dakik denemeyi sürdürüyor. Cihazı kontrol edin. Geç gitmemesi gereken bir başlatmayı iptal edin, ama durdurmayı iptal etmeyin.",
	},
	RunLost: {
		one:    "{count} kayıp çalıştırma",
		advice: "Nedeni her çalıştırmanın sayfasında yazıyor. Sonucu bilinmiyorsa önce cihazı kontrol edin. Hâlâ gerekiyorsa yeniden gönderin ve bu uyarıyı görüldü olarak işaretleyin.",
	},
	StopUnconfirmed: {
		one:    "Durduğunu doğrulamayan {count} cihaz, {hold} numaralı {stop} “{reason}”",
		advice: "Doğrulamayan bir cihaz hâlâ açık olabilir. Birini gönderip yerinde kapattırın.",
	},
	DeviceSilent: {
		one:    "Sessiz kalan {count} cihaz",
		advice: "Cihazın elektriğini ve bağlantısını kontrol edin.",
	},
	ExecutionFailed: {
		one:    "{workflow} iş akışında {error_code} hatasıyla başarısız olan {count} yürütme",
		advice: "Sorunu giderip yeniden yürütün. Böyle kalacaklarsa bu uyarıyı görüldü olarak işaretleyin.",
	},
	ExecutionNeedsOperator: {
		one:    "{workflow} iş akışında {error_code} hatası yüzünden operatör bekleyen {count} yürütme",
		advice: "Bu yürütmeler askıda ya da geri alınırken takıldı. Sorunu giderip yeniden yürütün. İptal, yaptıkları her şeyi geri alır.",
	},
	NoWorker: {
		one:    "İşleyici bekleyen {count} iş türü",
		advice: "Bu işi alacak bir işleyici başlatın ya da işin adının iş akışındaki gibi yazıldığını kontrol edin.",
	},
	ScheduleBlocked: {
		one:    "Takılan {count} zamanlama",
		advice: "Zamanlama, son yürütmesi bitmeden yenisini başlatmaz. O yürütmenin neyi beklediğine bakın ya da onu iptal edin.",
	},
	OccurrenceMissed: {
		one:    "İş akışı zamanlamalarında {count} boşluk",
		advice: "Hâlâ gerekiyorsa iş akışını elle başlatın, sonra bu uyarıyı görüldü olarak işaretleyin.",
	},
	NoGateway: {
		one:    "Komutlarını hiçbir ağ geçidinin almadığı {count} cihaz",
		advice: "Bu komutları alacak ne bir ağ geçidi ne de bir mesaj aracısı var. Ağ geçidini başlatın ya da hangi cihazlara hizmet verdiğini kontrol edin.",
	},
	MailDutyFailing: {
		one:    "Günlük e-postanın hata veren {count} işi",
		advice: "Dakik denemeyi sürdürüyor. Neyin düzeltileceği hata iletisinde yazıyor.",
	},
	MailDayLost: {
		one:    "Günlük e-postası gitmeyen {count} gün",
		advice: "Nedeni günün sayfasında yazıyor. Baktıktan sonra bu uyarıyı görüldü olarak işaretleyin.",
	},
	MailUndelivered: {
		one:    "Reddedilen ya da sonucu bilinmeyen {count} e-posta",
		advice: "Dakik bunları kendiliğinden yeniden göndermez. Günün sayfasından yeniden gönderin ya da bu uyarıyı görüldü olarak işaretleyin.",
	},
	BrokerDown: {
		one:    "Kesilen {count} mesaj aracısı bağlantısı",
		advice: "Komutlar mesaj aracısını bekliyor ya da sonuçları gelmiyor. Neyin düzeltileceği hata iletisinde yazıyor.",
	},
	BrokerWarning: {
		one:    "Mesaj aracısıyla ilgili {count} sorun",
		advice: "Mesajlar kaybolabilir. Neyin düzeltileceği ayrıntıda yazıyor.",
	},
	ClockJumped: {
		one:    "Veritabanı saatinde sıçrama",
		advice: "Saatin doğru olduğunu kontrol edin. Bir saat boyunca bu saate güvenilerek hiçbir şey silinmez ya da iptal edilmez.",
	},
	WrittenOff: {
		one:    "Veritabanının zamanda geriye gitmesiyle oluşan veri kaybı",
		advice: "Hiçbir şey iki kez yapılmasın diye her şey beklemeye alındı. Cihazlar hâlâ çalışıyor olabilir. Yapılacak adımlar Genel bakış sayfasında.",
	},
	SubscriptionFailing: {
		one:    "İletileri ulaşmayan {count} abonelik",
		advice: "Uyarılar bazı alıcılara ulaşmıyor. Sorunu giderip bir deneme iletisi gönderin.",
	},
	LongTransaction: {
		one:    "Veritabanında uzun süren {count} işlem",
		advice: "İşlem sürdükçe PostgreSQL ölü satırları temizleyemez ve komutlar giderek yavaşlar. Sahibinden işlemi bitirmesini isteyin. Kimin olduğu ve nasıl sonlandırılacağı ayrıntıda yazıyor.",
	},
}
