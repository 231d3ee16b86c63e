package automation_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/ent/migrations"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// The same runs, in the tables of v0.1.0, must come to the same records.
func TestAnUpgradeWorksOutTheUsageOfTheStoredRuns(t *testing.T) {
	const (
		valveOpen  = `"command_type": "VALVE_OPEN", "command_payload": {"duration_sec": 3600, "valve": `
		valveClose = `"command_type": "VALVE_CLOSE", "command_payload": {"valve": `
		records    = `SELECT concat_ws(' ', id, device_id, command_type, target, started_at, ends_at, confirmed) FROM automation_usage WHERE counted ORDER BY id`
	)

	f := newFixture(t)
	f.ack(f.sendNow(valveOpen + "0}"))
	f.ack(f.sendNow(valveOpen + "4000000000}"))
	f.ack(f.sendNow(pumpAnHour))
	f.ack(f.sendNow(restart))
	f.fail(f.sendNow(stop, triedOnce))
	f.none(10 * time.Minute)
	f.ack(f.sendNow(valveClose + "0}"))

	lateStop := f.sendNow(stop, triedOnce)
	f.none(10 * time.Minute)
	f.fail(f.sendNow(pumpAnHour))
	f.ack(f.one(time.Minute))
	f.ack(lateStop)
	f.none(2 * time.Hour)

	for _, lateAnswer := range []string{"none", "success", "refusal"} {
		start := f.sendNow(pumpAnHour, triedOnce)
		f.none(5 * time.Minute)

		switch lateAnswer {
		case "success":
			f.ack(start)
		case "refusal":
			f.fail(start)
		}

		slowStop := f.sendNow(stop)
		f.none(20 * time.Second)
		f.ack(slowStop)
		f.none(time.Minute)
	}

	address := postgrestest.EmptyURL(t)
	postgrestest.Goose(t, address, migrations.Files, 5)

	current, released := postgrestest.Connect(t, f.DatabaseURL), postgrestest.Connect(t, address)

	for _, table := range []string{"automation_jobs", "automation_job_runs"} {
		var rows json.RawMessage

		require.NoError(t, current.QueryRow(t.Context(), `SELECT jsonb_agg(stored) FROM `+table+` stored`).Scan(&rows))

		_, err := released.Exec(t.Context(), `INSERT INTO `+table+` SELECT * FROM jsonb_populate_recordset(NULL::`+table+`, $1)`, rows)
		require.NoError(t, err)
	}

	require.NoError(t, postgrestest.Open(t, address).Migrate(t.Context()))

	read := func(conn *pgx.Conn) []string {
		rows, _ := conn.Query(t.Context(), records)
		found, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)

		return found
	}

	require.Len(t, read(current), 6)
	require.Equal(t, read(current), read(released))
}
