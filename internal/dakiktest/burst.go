package dakiktest

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const repeatEvents = `
	WITH reserved AS (UPDATE event_log SET head = head + $1 RETURNING head - $1 AS before)
	INSERT INTO events (position, body, created_at) SELECT before + position, body, created_at FROM events, reserved WHERE position <= $1`

// SendBurst starts so many pumps at one instant, with random ids and ten payloads. The log must be empty. Each call of repeat
// logs the same commands once more, all in one commit and in no replica's cache, as those of a prepared burst are.
func (s *Server) SendBurst(count int) (repeat func()) {
	s.tb.Helper()

	jobs := PumpStarts(count, s.Clock.Now().Add(time.Second))
	for i, job := range jobs {
		job.DeviceId = rand.Text()[:21]
		job.CommandPayload.Fields["duration_sec"] = structpb.NewNumberValue(float64(600 + 60*(i%10)))
	}

	for some := range slices.Chunk(jobs, 1000) {
		_, err := s.Automation.BatchCreateJobs(s.tb.Context(), &automationv1.BatchCreateJobsRequest{Jobs: some})
		require.NoError(s.tb, err)
	}

	s.Advance(time.Second)

	db := postgrestest.Open(s.tb, s.DatabaseURL)

	return func() {
		require.NoError(s.tb, db.Tx(s.tb.Context(), func(tx *postgres.Tx) error {
			tx.Notify(eventlog.Topic)
			tx.AtCommit(repeatEvents, count)

			return nil
		}))
	}
}
