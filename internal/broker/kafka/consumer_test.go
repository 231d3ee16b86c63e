package kafka_test

import (
	"bytes"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func (c *cluster) awaitCommitted(records int) {
	c.tb.Helper()
	require.Eventually(c.tb, func() bool { return c.committed(acks) == records }, dakiktest.WaitTimeout, 5*time.Millisecond)
}

func headersOf(record *kgo.Record) map[string]string {
	headers := map[string]string{}
	for _, header := range record.Headers {
		headers[header.Key] = string(header.Value)
	}

	return headers
}

func TestUnreadableRecordsGoToTheDeadLetterTopicAndBlockNothing(t *testing.T) {
	c := startCluster(t, acks)
	require.NoError(t, c.CreateTopic(acks, 1, map[string]string{"max.message.bytes": "4000000"}))

	server := dakiktest.StartLive(t, c.adapter())
	run := server.AwaitRun(server.StopPump("pump-1").GetId(), sent)
	key := []byte("pump-1")

	c.produce(
		&kgo.Record{Topic: acks, Key: key, Value: []byte(`{"data": {"rule_id": 4}}`)},
		&kgo.Record{Topic: acks, Key: key, Value: []byte("OK"), Headers: []kgo.RecordHeader{{Key: "theirs", Value: []byte("kept")}}},
		&kgo.Record{Topic: acks, Key: key, Value: bytes.Repeat([]byte("x"), 2<<20)},
		&kgo.Record{Topic: acks, Key: key},
		ackOf(run))

	server.AwaitRun(run.GetId(), acked)
	c.awaitCommitted(5)

	dead := map[string]*kgo.Record{}
	for _, record := range c.read(deadLetters, 3) {
		dead[headersOf(record)["dakik-offset"]] = record
	}

	require.Len(t, dead, 3)
	require.Equal(t, "pump-1 OK", keyOf(dead["1"])+" "+string(dead["1"].Value))
	require.Equal(t, map[string]string{
		"theirs": "kept", "dakik-topic": acks, "dakik-partition": "0", "dakik-offset": "1",
		"dakik-cause": "it is not JSON: invalid character 'O' looking for beginning of value",
	}, headersOf(dead["1"]))
	require.Len(t, dead["2"].Value, 1024)
	require.Equal(t, "2097152", headersOf(dead["2"])["dakik-original-bytes"])
	require.Contains(t, server.Metrics(), `dakik_broker_dead_letters_total{broker="kafka",outcome="published"} 3`)
}

func TestABatchThatDecompressesTooFarIsPassedOverAndNothingBesideIt(t *testing.T) {
	// More than one poll takes.
	const before = 5000

	c := startCluster(t, acks)
	require.NoError(t, c.CreateTopic(acks, 1, nil))

	c.produce(list.Map(make([]struct{}, before), func(struct{}) *kgo.Record {
		return &kgo.Record{Topic: acks, Value: []byte(`{"data": {"rule_id": 4}}`)}
	})...)

	producer := c.client(kgo.ProducerBatchMaxBytes(80<<20), kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	require.NoError(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: acks, Value: make([]byte, 17<<20)}).FirstErr())

	server := dakiktest.StartLive(t, c.adapter())
	run := server.AwaitRun(server.StopPump("pump-1").GetId(), sent)

	c.produce(ackOf(run))
	server.AwaitRun(run.GetId(), acked)
	c.awaitCommitted(before + 2)

	dead := c.read(deadLetters, 1)
	require.Len(t, dead, 1)
	require.Equal(t, "the batch of offsets 5000 to 5000 is damaged, or takes more than 16 MiB to unpack", headersOf(dead[0])["dakik-cause"])
	require.Contains(t, server.Metrics(), `dakik_broker_results_total{broker="kafka",effect="ignored"} 5000`)
}

type corruptingCompressor struct{}

func (corruptingCompressor) Compress(*bytes.Buffer, []byte, ...kgo.CompressFlag) ([]byte, kgo.CompressionCodecType) {
	return []byte("not zstd"), kgo.CodecZstd
}

func TestADamagedBatchIsPassedOver(t *testing.T) {
	c := startCluster(t, acks)
	require.NoError(t, c.CreateTopic(acks, 1, nil))
	require.NoError(t, c.client(kgo.WithCompressor(corruptingCompressor{})).ProduceSync(t.Context(), &kgo.Record{Topic: acks, Value: make([]byte, 100)}).FirstErr())

	server := dakiktest.StartLive(t, c.adapter())
	run := server.AwaitRun(server.StopPump("pump-1").GetId(), sent)

	c.produce(ackOf(run))
	server.AwaitRun(run.GetId(), acked)
	require.Contains(t, headersOf(c.read(deadLetters, 1)[0])["dakik-cause"], "offsets 0 to 0 is damaged")
}

func TestABacklogThatDecompressesToManyFetchesIsStoredWholeWithoutReconnecting(t *testing.T) {
	const results = 120

	c := startCluster(t, acks)
	require.NoError(t, c.CreateTopic(acks, 6, nil))

	producer := c.client(kgo.ProducerBatchCompression(kgo.GzipCompression()))
	padded := []byte(`{"data": {"rule_id": 4}}` + strings.Repeat(" ", 900<<10))

	for i := range results {
		require.NoError(t, producer.ProduceSync(t.Context(), &kgo.Record{Topic: acks, Key: []byte{byte(i)}, Value: padded}).FirstErr())
	}

	var joins atomic.Int64

	c.ControlKey(kmsg.JoinGroup.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		joins.Add(1)

		return nil, nil, false
	})

	server := dakiktest.StartLive(t, c.adapter())
	c.awaitCommitted(results)

	require.Contains(t, server.Metrics(), `dakik_broker_results_total{broker="kafka",effect="ignored"} 120`)
	require.EqualValues(t, 1, joins.Load())
}

func TestADeadLetterTopicThatFailsBlocksNothing(t *testing.T) {
	for name, missing := range map[string][]string{"missing": {deadLetters}, "short of replicas": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			c := startCluster(t, missing...)
			c.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: deadLetters, Err: kerr.NotEnoughReplicas, Count: -1})

			server := dakiktest.StartLive(t, c.adapter())

			c.produce(&kgo.Record{Topic: acks, Value: []byte("OK")})
			c.awaitCommitted(1)
			require.Contains(t, server.Metrics(), `dakik_broker_dead_letters_total{broker="kafka",outcome="failed"} 1`)

			run := server.AwaitRun(server.StopPump("pump-1").GetId(), sent)
			c.produce(ackOf(run))
			server.AwaitRun(run.GetId(), acked)
		})
	}
}

func TestAnOffsetIsCommittedOnlyAfterTheDatabaseAndTheNextLeaderGoesOnFromIt(t *testing.T) {
	c := startCluster(t)
	leader := dakiktest.StartLive(t, c.adapter())

	first := leader.AwaitRun(leader.StopPump("pump-1").GetId(), sent)
	second := leader.AwaitRun(leader.StopPump("pump-2").GetId(), sent)

	c.produce(ackOf(first))
	c.awaitCommitted(1)

	freeDisk := postgrestest.FillDisk(t, leader.DatabaseURL, "automation_job_runs")

	c.produce(ackOf(second))
	leader.AwaitBroker("kafka", func(status *adminv1.Broker) bool { return status.GetConsuming().GetError() != "" })
	require.Equal(t, 1, c.committed(acks))

	leader.StopServing()
	require.Eventually(t, func() bool { return strings.Contains(leader.Metrics(), "dakik_leader 0") }, dakiktest.WaitTimeout, time.Millisecond)

	freeDisk()

	successor := leader.StartReplica()
	successor.AwaitRun(second.GetId(), acked)
	c.awaitCommitted(2)
	require.Len(t, c.GroupInfo(group).Members, 1, "it takes the place of the leader before it")
	require.NotContains(t, successor.Metrics(), `effect="repeated"`)
}
