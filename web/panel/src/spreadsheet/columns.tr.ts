import type { en } from "./columns.en";

export const tr: typeof en = {
  jobs: {
    device_id: {
      header: "Cihaz",
      hint: "Zorunlu. Excel'de sütunu Metin olarak biçimlendirin. A–Z harfleri, rakamlar ve _ . : -",
      example: "ornek-pompa",
    },
    name: {
      header: "Ad",
      hint: "Zorunlu. Görev kimliği olmayan satırda, cihazla birlikte hangi görevin kastedildiğini belirler.",
      example: "Sabah sulaması",
    },
    schedule_type: {
      header: "Zamanlama türü",
      hint: "cron, aralık, bir kez, güneşe göre ya da kural. Yeni görev için gerekir.",
      example: "cron",
    },
    schedule_expr: {
      header: "Zamanlama",
      hint: "Cron ifadesi (dakika, saat, gün, ay, haftanın günü), 12h gibi bir süre, tarih ve saat, sunrise-30m ya da FREQ=DAILY;INTERVAL=3;BYHOUR=5 gibi bir kural. Yeni görev için gerekir.",
      example: "0 6 * * *",
    },
    timezone: {
      header: "Saat dilimi",
      hint: "Satırdaki saatlerin dilimi. Varsayılan: cihazınki.",
      example: "Europe/Istanbul",
    },
    command_type: {
      header: "Komut",
      hint: "Bir komut türünün adı. Yeni görev için gerekir.",
      example: "PUMP_START",
    },
    command_payload: {
      header: "Komut verisi",
      hint: "Komutun alanları, JSON olarak.",
      example: '{"duration_sec": 1800}',
    },
    enabled: {
      header: "Etkin",
      hint: "evet ya da hayır. Varsayılan: evet.",
      example: "hayır",
    },
    labels: {
      header: "Etiketler",
      hint: "anahtar=değer; aralarında virgül.",
      example: "bölge=kuzey",
    },
    valid_from: {
      header: "Başlangıç",
      hint: "Tarih ya da tarih ve saat.",
      example: "03.04.2027",
    },
    valid_to: {
      header: "Bitiş",
      hint: "Tarih (o günün sonuna kadar geçerlidir) ya da tarih ve saat.",
    },
    priority: {
      header: "Öncelik",
      hint: "Tam sayı; küçük olan önce gider. Varsayılan: 100.",
      example: "100",
    },
    retry_delays: {
      header: "Yeniden deneme aralıkları",
      hint: "Her yeniden deneme için bir bekleme süresi (30s, 5m gibi) ya da yok.",
    },
    non_retryable_codes: {
      header: "Yeniden denenmeyecek hatalar",
      hint: "Çalıştırmayı hemen bitiren hata kodları; aralarında virgül.",
    },
    ack_timeout: {
      header: "Yanıt bekleme süresi",
      hint: "Cihazın yanıt vermesi için tanınan süre; 90s gibi.",
    },
    max_lateness: {
      header: "Gecikme sınırı",
      hint: "Komutun en çok ne kadar geç gönderilebileceği; 15m gibi.",
    },
    backlog: {
      header: "Birikenler",
      hint: "Kesintiden sonra gönderilecekler: keep_latest (yalnızca sonuncusu) ya da keep_all (hepsi).",
    },
    finished: {
      header: "Sona erdi",
      hint: "Zamanı kalmamış görevler de içe aktarılabilsin diye dışa aktarırken yazılır.",
    },
    window: {
      header: "Günlük saat aralığı",
      hint: "Görevin çalışabileceği saatler; 22:00-06:00 gibi.",
    },
    latitude: {
      header: "Enlem",
      hint: "Güneşe göre zamanlama için, boylamla birlikte. Varsayılan: cihazınki.",
    },
    longitude: {
      header: "Boylam",
      hint: "Güneşe göre zamanlama için, enlemle birlikte. Varsayılan: cihazınki.",
    },
    device_timezone: {
      header: "Cihazın saat dilimi",
      hint: "Dışa aktarırken yazılır. Yalnızca satırın da cihazın da saat dilimi yoksa kullanılır.",
    },
    id: {
      header: "Görev kimliği",
      hint: "Dışa aktarırken yazılır. Olduğu gibi bırakırsanız görevin adını değiştirebilirsiniz.",
    },
    created_at: {
      header: "Oluşturulma zamanı",
      hint: "Dışa aktarırken yazılır. Bu sunucunun kimliklerini başkalarınınkinden ayırır; olduğu gibi bırakın.",
    },
  },
  devices: {
    id: {
      header: "Cihaz",
      hint: "Zorunlu. Excel'de sütunu Metin olarak biçimlendirin. A–Z harfleri, rakamlar ve _ . : -",
      example: "ornek-pompa",
    },
    name: {
      header: "Ad",
      hint: "Cihazın bilinen adı.",
      example: "Kuzey pompası",
    },
    labels: {
      header: "Etiketler",
      hint: "anahtar=değer; aralarında virgül.",
      example: "çiftlik=kuzey, kuyu=k07",
    },
    address: {
      header: "Adres",
      hint: "Ağ geçitlerinin ve mesaj aracılarının cihaz için kullandığı ad. Boşluk, /, + ve # içeremez. Varsayılan: kimlik.",
      example: "kontrol-17",
    },
    timezone: {
      header: "Saat dilimi",
      hint: "Cihazın bulunduğu yerin saat dilimi.",
      example: "Europe/Istanbul",
    },
    latitude: {
      header: "Enlem",
      hint: "Derece olarak, boylamla birlikte.",
      example: "37,87",
    },
    longitude: {
      header: "Boylam",
      hint: "Derece olarak, enlemle birlikte.",
      example: "32,49",
    },
    retired: {
      header: "Hizmet dışı",
      hint: "evet ya da hayır. Varsayılan: hayır.",
      example: "hayır",
    },
  },
  roster: {
    name: {
      header: "Ad Soyad",
      hint: "Ad ve soyad ayrı sütunlarda değilse zorunlu.",
      example: "Örnek Kişi",
    },
    first_name: {
      header: "Ad",
      hint: "Soyadla birlikte, Ad Soyad sütununun yerine.",
    },
    last_name: {
      header: "Soyad",
      hint: "Adla birlikte.",
    },
    email: {
      header: "E-posta",
      hint: "Zorunlu. Kullanılabilir adresi olmayan kişi listelenir, ama e-posta almaz.",
      example: "ornek@example.org",
    },
    date: {
      header: "Doğum Tarihi",
      hint: "Zorunlu. Yalnızca günü ve ayı saklanır.",
      example: "23.04.1990",
    },
    title: {
      header: "Unvan",
      hint: "E-postada kullanılabilir.",
      example: "Mühendis",
    },
    unit: {
      header: "Birim",
      hint: "E-postada kullanılabilir.",
      example: "Sulama",
    },
    status: {
      header: "Durum",
      hint: "Kişinin hâlâ çalışıp çalışmadığı: Aktif, Emekli, Ayrıldı gibi. Yalnızca çalışanlar listeye alınır.",
      example: "Aktif",
    },
    leaving_date: {
      header: "Ayrılış Tarihi",
      hint: "Son çalışma günü. Ayrılmış olanlar ve bir sonraki doğum gününden önce ayrılacaklar, durumları ne olursa olsun listeye alınmaz.",
    },
    deceased: {
      header: "Vefat",
      hint: "Evet ya da vefat tarihi. Bu kişiler, durumları ne olursa olsun listeye alınmaz.",
    },
  },
  blocklist: {
    email: {
      header: "E-posta",
      hint: "Zorunlu. Tek bir adres.",
      example: "ornek@example.org",
    },
    note: {
      header: "Not",
      hint: "Neden engellendiği.",
      example: "E-posta istemiyor",
    },
  },
};
