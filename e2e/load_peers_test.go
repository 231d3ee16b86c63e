//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func TestEachLimitOfTheStaffListIsRefusedByNameUnderAMemoryCap(t *testing.T) {
	var answer atomic.Pointer[http.HandlerFunc]

	staff := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*answer.Load())(w, r) }))
	t.Cleanup(staff.Close)

	listOf := func(items string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"people": [`+items+`]}`) }
	}

	answer.Store(new(listOf("{}")))

	d := newDay(t, 0)
	d.staffURL = staff.URL + "/{date}"

	s := launchCapped(t, memoryCap,
		d.flags(smtptest.Start(t).URL, "--database-url", startDatabase(t), "--staff-list-path", "people", "--notification-tick", "1h")...).ready()
	d.enable(s)

	var pages atomic.Int64

	for wantErr, handler := range map[string]http.HandlerFunc{
		"100000 people": listOf(strings.Repeat("{},", 10_000_000) + "{}"),
		"32 MiB": func(w http.ResponseWriter, r *http.Request) {
			for blanks := strings.Repeat(" ", 1<<20); r.Context().Err() == nil; {
				_, _ = io.WriteString(w, blanks)
			}
		},
		"10000 pages": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Link", fmt.Sprintf(`<?page=%d>; rel="next"`, pages.Add(1)))
			listOf("")(w, r)
		},
		// Within the limits, with about as many keys as they allow.
		"has a name or an email": listOf("{" + many(2_700_000, `"#":0`) + "}"),
	} {
		answer.Store(&handler)

		_, err := s.Notification.CreateRun(t.Context(), &notificationv1.CreateRunRequest{})
		require.ErrorContains(t, err, wantErr)
	}
}

func TestKafkasOversizedResultsBlockNoOtherUnderAMemoryCap(t *testing.T) {
	const acks = "cinga.device.command.acked"

	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.AllowAutoTopicCreation(), kfake.SeedTopics(1, acks))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)

	device, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic(acks), kgo.DisableClientMetrics(),
		kgo.BrokerMaxWriteBytes(1<<30), kgo.ProducerBatchMaxBytes(1<<29), kgo.ProducerBatchCompression(kgo.GzipCompression()))
	require.NoError(t, err)
	t.Cleanup(device.Close)

	// They wait for the server, so that one fetch holds them all.
	for range 35 {
		require.NoError(t, device.ProduceSync(t.Context(), &kgo.Record{Value: make([]byte, 15<<20)}).FirstErr())
	}

	b := launchCapped(t, memoryCap, "--database-url", startDatabase(t), "--kafka-brokers", cluster.ListenAddrs()[0]).ready().watched()
	run := b.send("pump-1")

	for _, body := range [][]byte{make([]byte, 400<<20), []byte(answerTo(run))} {
		require.NoError(t, device.ProduceSync(t.Context(), &kgo.Record{Key: []byte("pump-1"), Value: body}).FirstErr())
	}

	b.AwaitRun(run, acked)
	b.await("over the limit of 1048576 bytes")
	b.await("more than 16 MiB to unpack")
}
