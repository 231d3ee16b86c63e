package automation

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// Shards is how many parts the devices are split into. Each has a lock and a dispatch loop of its own.
// Rows store their shard, so changing this number or shardOf takes a migration.
const Shards = 4

const topicPrefix = "dispatch/"

// Topic is notified when a shard has new work for Dispatch.
func Topic(shard int16) string {
	return fmt.Sprint(topicPrefix, shard)
}

func shardOf(deviceID string) int16 {
	return int16(crc32.ChecksumIEEE([]byte(deviceID)) % Shards)
}

// lockShards waits until no other transaction can change the shards' runs. Read the clock only afterwards, so that
// what the last holder did is in the past.
func lockShards(ctx context.Context, tx *postgres.Tx, shards ...int16) error {
	return tx.Send(ctx, lockingShards(shards...))
}

// lockingShards starts a batch with what lockShards sends. It locks in rising order, so that no two callers deadlock.
func lockingShards(shards ...int16) *pgx.Batch {
	batch := postgres.IndexedBatch()

	for _, shard := range slices.Compact(slices.Sorted(slices.Values(shards))) {
		batch.Queue(lockShard, shard)
	}

	return batch
}

func everyShard() []int16 {
	shards := make([]int16, Shards)
	for shard := range shards {
		shards[shard] = int16(shard)
	}

	return shards
}
