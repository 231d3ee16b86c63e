package broker_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/broker"
)

func TestAReplacedControllerGetsTheRetryAndOnlyItsReplyCounts(t *testing.T) {
	f := newInboxFixture(t)
	replacement := "kuyu.7:ş$" + strings.Repeat("ğ", 119)

	run := send(f.Server, "pump-1")
	require.Equal(t, []string{"pump-1 command.requested 1"}, f.broker.received(f.Server))

	f.SetAddress("pump-1", replacement)
	f.AddDevice("pump-2", "pump-1")
	f.Advance(time.Minute)
	f.Advance(time.Minute)
	require.Equal(t, []string{replacement + " command.requested 2"}, f.broker.received(f.Server))

	f.store(
		reply(broker.TopicAcks, "pump-1", `{"run_id": %d, "attempt": 2}`, run.GetId()),
		reply(broker.TopicAcks, "pump-1", `{"idempotency_key": %q, "attempt": 1}`, run.GetIdempotencyKey()),
		reply(broker.TopicAcks, "pump-2", `{"run_id": %d}`, run.GetId()))
	require.Equal(t, []string{"TIMED_OUT ACK_TIMEOUT", "IN_FLIGHT "}, f.history(run))

	f.store(reply(broker.TopicAcks, "", `{"context": {"device_id": %q}, "data": {"run_id": %d}}`, replacement, run.GetId()))
	require.Equal(t, []string{replacement + " job.completed 2"}, f.broker.received(f.Server))
}

func TestAHeartbeatMovesLastSeenOfTheDeviceAtItsAddressAlone(t *testing.T) {
	f := newInboxFixture(t)

	for _, id := range []string{"by-topic", "by-key", "by-envelope", "by-short-form", "silent"} {
		f.AddDevice(id, "at."+id)
	}

	pinned := reply(broker.TopicHeartbeats, "at.by-topic", `{"context": {"device_id": "at.silent"}}`)
	pinned.PinnedToDevice = true

	f.inbox.StoreHeartbeats(t.Context(), []broker.Delivery{
		pinned, pinned,
		reply(broker.TopicHeartbeats, "at.by-key", "alive"),
		reply(broker.TopicHeartbeats, "at.silent", `{"context": {"device_id": "at.by-envelope"}}`),
		reply(broker.TopicHeartbeats, "", `{"device_id": "at.by-short-form"}`),
		reply(broker.TopicHeartbeats, "silent", ""),
		reply(broker.TopicHeartbeats, "at.silent\x00", ""),
		reply(broker.TopicHeartbeats, "\xff", ""),
		reply(broker.TopicHeartbeats, "", ""),
	})

	for _, id := range []string{"by-topic", "by-key", "by-envelope", "by-short-form"} {
		require.WithinDuration(t, f.Clock.Now(), f.LastSeen(id), 0, id)
	}

	require.Zero(t, f.LastSeen("silent"))
	require.Contains(t, f.Metrics(), `dakik_broker_heartbeats_total{broker="fake",effect="applied"} 5`)
	require.Contains(t, f.Metrics(), `dakik_broker_heartbeats_total{broker="fake",effect="ignored"} 4`)
}

func TestRepliesFindTheirAttemptOfAStopThatHasDroppedItsFirstOnes(t *testing.T) {
	f := newInboxFixture(t)
	f.AddDevice("a", "a")
	f.AddDevice("b", "b")

	began := f.Clock.Now()

	_, err := f.Automation.CreateHold(t.Context(),
		&automationv1.CreateHoldRequest{Hold: &automationv1.Hold{All: true, Reason: "flood", CommandType: "PUMP_STOP"}})
	require.NoError(t, err)
	f.Dispatch()

	// Attempts 16 to 25 stay on record, and 26 is in flight.
	for range 25 {
		f.Advance(time.Minute)
	}

	stops := map[string]*automationv1.Run{}
	listed, err := f.Automation.ListRuns(t.Context(), &automationv1.ListRunsRequest{})
	require.NoError(t, err)

	for _, run := range listed.GetRuns() {
		stops[run.GetDeviceId()] = run
		require.EqualValues(t, 26, run.GetAttempt())
	}

	during := func(attempt int) string {
		return began.Add(time.Duration(attempt)*time.Minute - time.Second).Format(time.RFC3339)
	}
	failure := func(code, meta, data string) broker.Delivery {
		return reply(broker.TopicFailures, "a", `{"meta": {"produced_at": %q}, "data": {"run_id": %d%s}, "error": {"code": %q}}`,
			meta, stops["a"].GetId(), data, code)
	}

	f.store(failure("DROPPED", during(3), ""), failure("DROPPED", "", `, "attempt": 15`), failure("OLDEST", during(16), ""),
		failure("NUMBERED", "", `, "attempt": 20`), failure("DATED", during(25), ""), failure("LATEST", during(26), ""))

	const unanswered = "TIMED_OUT ACK_TIMEOUT"

	require.Equal(t, []string{
		unanswered, unanswered, unanswered, unanswered + "+NUMBERED", unanswered, unanswered, unanswered, unanswered,
		unanswered + "+DATED", "FAILED LATEST",
	}, f.history(stops["a"]))
	require.Contains(t, f.Metrics(), `dakik_broker_results_total{broker="fake",effect="noted"} 3`)
	require.Contains(t, f.Metrics(), `dakik_broker_results_total{broker="fake",effect="repeated"} 2`)

	success := func(producedAt string) broker.Delivery {
		return reply(broker.TopicAcks, "b", `{"meta": {"produced_at": %q}, "data": {"run_id": %d, "attempt": 2}}`, producedAt, stops["b"].GetId())
	}

	f.store(success(during(-60)))
	require.Contains(t, f.Metrics(), `dakik_broker_results_total{broker="fake",effect="ignored"} 1`)

	f.store(success(during(2)))
	f.Advance(time.Minute)
	f.AwaitRun(stops["b"].GetId(), automationv1.RunStatus_RUN_STATUS_ACKED)
}

func TestAResultThatIsReadAgainIsNoSignOfLife(t *testing.T) {
	f := newInboxFixture(t)
	ack, answeredAt := reply(broker.TopicAcks, "a", `{"run_id": %d, "attempt": 1}`, send(f.Server, "a").GetId()), f.Clock.Now()

	f.store(ack)
	f.Advance(time.Hour)
	f.store(ack)
	require.WithinDuration(t, answeredAt, f.LastSeen("a"), 0)
}
