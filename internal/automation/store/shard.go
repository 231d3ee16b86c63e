package store

import (
	"fmt"
	"hash/crc32"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Shards is how many parts the devices are split into. Each has a lock and a dispatch loop of its own.
// Rows store their shard, so changing this number or ShardOf takes a migration.
const Shards = 4

const topicPrefix = "dispatch/"

// Topic is notified when a shard has new work for the leader.
func Topic(shard int16) string {
	return fmt.Sprint(topicPrefix, shard)
}

// ShardOf returns a device's shard.
func ShardOf(deviceID string) int16 {
	return int16(crc32.ChecksumIEEE([]byte(deviceID)) % Shards)
}

// ShardsOf returns the devices' shards, each once.
func ShardsOf(deviceIDs []string) []int16 {
	return list.Distinct(list.Map(deviceIDs, ShardOf))
}

// AllShards returns every shard.
func AllShards() []int16 {
	shards := make([]int16, Shards)
	for shard := range shards {
		shards[shard] = int16(shard)
	}

	return shards
}

// NotifyShards has the leader look for work in the devices' shards once the transaction has committed.
func NotifyShards(tx *postgres.Tx, deviceIDs []string) {
	for _, shard := range ShardsOf(deviceIDs) {
		tx.Notify(Topic(shard))
	}
}

// One waiting run is enough to wake its device. It is a manual one if there is any, so the leader sees that somebody is
// waiting. Its updated_at says since when the device has been woken.
const wakeDevices = `
	WITH chosen AS (
		SELECT queued.* FROM unnest($1::text[]) device (id), LATERAL (SELECT id, shard ` + queueOfDevice + ` ORDER BY origin LIMIT 1) queued
	), woken AS (
		UPDATE automation_job_runs SET wake_at = $2, updated_at = $3
		WHERE id = ANY (ARRAY(SELECT id FROM chosen)) AND wake_at IS DISTINCT FROM $2
	)
	SELECT pg_notify('` + postgres.Channel + `', '` + topicPrefix + `' || shard) FROM chosen GROUP BY shard`

// WakeDevices hands those of the devices that have a waiting run to the leader. Their shards must be locked.
func WakeDevices(tx *postgres.Tx, deviceIDs []string, now time.Time) {
	if len(deviceIDs) > 0 {
		tx.Queue(wakeDevices, deviceIDs, run.WakeNow, now)
	}
}
