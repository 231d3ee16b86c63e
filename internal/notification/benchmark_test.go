package notification_test

import (
	"fmt"
	"net/smtp"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/postgres/builtin"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// BenchmarkDelivery has a leader mail 10,000 people, from the approval until the last mail has arrived. Then a bare loop
// sends the same bytes over one connection, with a commit before and after each. Both use a database that syncs.
func BenchmarkDelivery(b *testing.B) {
	const people = 10_000

	var dakik, bare time.Duration

	for b.Loop() {
		database, err := builtin.Start(b.Context(), builtin.Config{DataDir: b.TempDir()})
		require.NoError(b, err)
		b.Cleanup(func() { require.NoError(b, database.Stop()) })

		f := startFixture(b, dakiktest.StartLive, func(config *app.Config) {
			config.DB = postgrestest.Open(b, database.URL())
			require.NoError(b, config.DB.Migrate(b.Context()))
		})

		f.setStaff(numberedPeople(people)...)
		f.configureDueNow()
		f.set(`"enabled": true`)
		f.await(func() bool { return len(f.runs()) == 1 })

		date, began := f.run("").GetDate(), time.Now()

		require.NoError(b, f.tryApprove(date))
		require.Eventually(b, func() bool { return f.smtp.Count() == 1+people }, 10*time.Minute, 10*time.Millisecond)

		dakik += time.Since(began)
		bare += bareLoop(b, database.URL(), f.smtp.Mails()[1:])
	}

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(dakik.Seconds()/float64(b.N), "dakik-s/op")
	b.ReportMetric(bare.Seconds()/float64(b.N), "bare-s/op")
	b.ReportMetric(dakik.Seconds()/bare.Seconds(), "ratio")
}

func bareLoop(b *testing.B, databaseURL string, mails []smtptest.Mail) time.Duration {
	b.Helper()

	conn := postgrestest.Connect(b, databaseURL)
	commit := func(statement string, args ...any) {
		_, err := conn.Exec(b.Context(), statement, args...)
		require.NoError(b, err)
	}

	commit("CREATE TABLE bare (id int PRIMARY KEY, status text)")
	commit(fmt.Sprintf("INSERT INTO bare SELECT generate_series(0, %d), 'pending'", len(mails)))

	server, err := url.Parse(smtptest.Start(b).URL)
	require.NoError(b, err)

	began := time.Now()

	client, err := smtp.Dial(server.Host)
	require.NoError(b, err)

	defer client.Close()

	for id, message := range mails {
		commit("UPDATE bare SET status = 'sending' WHERE id = $1", id)
		require.NoError(b, client.Mail("ik@yonetim.example"))
		require.NoError(b, client.Rcpt(message.To))

		body, err := client.Data()
		require.NoError(b, err)

		_, err = body.Write(message.Raw)
		require.NoError(b, err)
		require.NoError(b, body.Close())
		commit("UPDATE bare SET status = 'sent' WHERE id = $1", id)
	}

	return time.Since(began)
}

// BenchmarkImport sends 10,000 rows and then 100,000 through the API, each to a new database.
func BenchmarkImport(b *testing.B) {
	imports := map[string]func(*fixture, string){
		"roster": func(f *fixture, text string) { f.importRoster(text) },
		"blocklist": func(f *fixture, text string) {
			_, err := f.tryBlocklist(text, false)
			require.NoError(f.t, err)
		},
	}

	for name, send := range imports {
		b.Run(name, func(b *testing.B) {
			took := map[int]time.Duration{}

			for b.Loop() {
				for _, rows := range []int{10_000, 100_000} {
					text := []byte("Ad Soyad;E-posta;Ünvan;Birim;Doğum Tarihi\r\n")
					for n := range rows {
						text = fmt.Appendf(text, "Çalışan %d;%s;Uzman;Muhasebe;%02d.%02d.1985\r\n", n, address(n), n%28+1, n/28%12+1)
					}

					f := startFixture(b, dakiktest.Start)
					began := time.Now()

					send(f, string(text))
					took[rows] += time.Since(began)
				}
			}

			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[10_000].Seconds()/float64(b.N), "10k-s/op")
			b.ReportMetric(took[100_000].Seconds()/float64(b.N), "100k-s/op")
			b.ReportMetric(took[100_000].Seconds()/took[10_000].Seconds(), "ratio")
		})
	}
}
