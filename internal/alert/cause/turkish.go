package cause

import "golang.org/x/text/language"

var turkish = wording{tag: language.Turkish, more: " ve %d tane daha", several: "(çeşitli)", phrases: map[Cause]phrases{
	DeviceFailing: {
		one:    "Komutu başarısız olan {count} cihaz",
		advice: "Dakik denemeyi sürdürüyor. Cihazı kontrol edin; komut geç gitmemeliyse çalıştırmayı iptal edin.",
	},
	RunLost: {
		one:    "Kaybedilen {count} çalıştırma",
		advice: "Yanıtsız kalan bir komut uygulanmış olabilir; cihazı kontrol edin. Hâlâ gerekiyorsa yeniden gönderin, sonra bu uyarıyı görüldü olarak işaretleyin.",
	},
	StopUnconfirmed: {
		one:    "{hold} numaralı bekletmeyi doğrulamayan {count} cihaz",
		advice: "Doğrulamayan bir cihaz hâlâ açık olabilir. Birinin gidip kapatmasını sağlayın.",
	},
	DeviceSilent: {
		one:    "Haber alınamayan {count} cihaz",
		advice: "Cihazın elektriğini ve bağlantısını kontrol edin.",
	},
	ExecutionFailed: {
		one:    "{workflow} iş akışında {error_code} hatasıyla başarısız olan {count} yürütme",
		advice: "Nedeni giderip yeniden sürün ya da böyle kalacaklarsa bu uyarıyı görüldü olarak işaretleyin.",
	},
	ExecutionNeedsOperator: {
		one:    "{workflow} iş akışında {error_code} hatasıyla operatör bekleyen {count} yürütme",
		advice: "Bu yürütmeler bekletiliyor ya da geri almayı bitiremiyor. Nedeni giderip yeniden sürün ya da iptal edin.",
	},
	NoWorker: {
		one:    "Görevleri bekleyen ama işçisi olmayan {count} işleyici",
		advice: "İşleyici için bir işçi başlatın ya da adının iş akışındaki gibi yazıldığını kontrol edin.",
	},
	ScheduleBlocked: {
		one:    "Tıkanan {count} zamanlama",
		advice: "Son yürütmesi sürerken zamanlama yenisini başlatmaz. O yürütmenin neyi beklediğine bakın ya da onu iptal edin.",
	},
	OccurrenceMissed: {
		one:    "İş akışı zamanlamalarında {count} boşluk",
		advice: "Hâlâ gerekiyorsa iş akışını elle başlatın, sonra bu uyarıyı görüldü olarak işaretleyin.",
	},
	NoGateway: {
		one:    "Komutlarını hiçbir ağ geçidinin almadığı {count} cihaz",
		advice: "Bu komutları alan bir ağ geçidi de bir mesaj aracısı da yok. Ağ geçidini başlatın ya da hangi cihazlara baktığını kontrol edin.",
	},
	MailDutyFailing: {
		one:    "Günlük e-postanın başarısız olan {count} görevi",
		advice: "Dakik denemeyi sürdürüyor. Neyin düzeltileceği hata iletisinde yazıyor.",
	},
	MailDayLost: {
		one:    "Günlük e-postası gitmeyen {count} gün",
		advice: "Nedeni günün sayfasında yazıyor. Baktıktan sonra bu uyarıyı görüldü olarak işaretleyin.",
	},
	MailUndelivered: {
		one:    "Reddedilen ya da sonucu bilinmeyen e-postaları olan {count} gün",
		advice: "Dakik bunları kendiliğinden yeniden göndermez. Günün sayfasından yeniden gönderin ya da bu uyarıyı görüldü olarak işaretleyin.",
	},
	BrokerDown: {
		one:    "Çalışmayan {count} mesaj aracısı bağlantısı",
		advice: "Komutlar aracıyı bekliyor ya da sonuçları gelmiyor. Neyin düzeltileceği hata iletisinde yazıyor.",
	},
	BrokerWarning: {
		one:    "Mesaj aracısıyla ilgili {count} sorun",
		advice: "Mesajlar kaybolabilir. Neyin düzeltileceği ayrıntıda yazıyor.",
	},
	ClockJumped: {
		one:    "Veritabanı saatinde sıçrama",
		advice: "Saatin doğru olduğunu kontrol edin. Bir saat boyunca ona dayanarak hiçbir şey silinmez ya da iptal edilmez.",
	},
	WrittenOff: {
		one:    "Veritabanının zamanda geri gitmesiyle kayıp sayılan süre",
		advice: "Hiçbir şey iki kez yapılmasın diye her şey durduruldu. Sürdürme adımları genel bakış sayfasında.",
	},
	SubscriptionFailing: {
		one:    "İletilemeyen {count} abonelik",
		advice: "Uyarılar birine ulaşmıyor. Alıcıyı düzeltin ve bir deneme iletisi gönderin.",
	},
}}
