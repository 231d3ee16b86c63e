package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dakik-dev/dakik/internal/broker"
)

// maxDecompressedBytes bounds a compressed batch. One that took all the memory would end each leader in turn.
const maxDecompressedBytes = 16 << 20

// errBudgetSpent has the client fetch a batch again later.
var errBudgetSpent = errors.New("enough has been decompressed for now")

// decompressor stops once it has produced fetchBytes, until it is resumed.
type decompressor struct {
	bounded kgo.Decompressor
	spent   atomic.Int64
}

func (c *Cluster) newDecompressor(ctx context.Context) (*decompressor, error) {
	// franz-go has no constructor for a bounded decompressor, but a client makes one.
	client, err := c.newClient(ctx, func(conn net.Conn) net.Conn { return conn }, kgo.MaxDecompressBatchBytes(maxDecompressedBytes))
	if err != nil {
		return nil, err
	}
	defer client.Close()

	return &decompressor{bounded: client.OptValue(kgo.WithDecompressor).(kgo.Decompressor)}, nil
}

func (d *decompressor) Decompress(compressed []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if d.spent.Load() >= fetchBytes {
		return nil, errBudgetSpent
	}

	batch, err := d.bounded.Decompress(compressed, codec)
	if err != nil {
		// Its checksum held, so it would fail again. Only for this error does the client say which batch it was.
		return nil, kgo.ErrMaxDecompress
	}

	d.spent.Add(int64(len(batch)))

	return batch, nil
}

// resume lets a stopped decompressor go on, once the client has handed out all that it had.
func (d *decompressor) resume(client *kgo.Client) {
	if d.spent.Load() >= fetchBytes && client.BufferedFetchRecords() == 0 {
		d.spent.Store(0)
	}
}

// addFailedBatches adds an unreadable stand-in for each batch that could not be decompressed, so that it gets a dead letter
// and a commit like a record. The client reads no further in that partition, but the error ends it, and the next client
// starts from the commit.
func addFailedBatches(fetches kgo.Fetches, records []*kgo.Record, deliveries []broker.Delivery) ([]*kgo.Record, []broker.Delivery) {
	for _, fetchErr := range fetches.Errors() {
		// The client reports a batch only when it has no records from before it, so the commit skips none.
		if batch, ok := errors.AsType[*kgo.ErrDecompressTooLarge](fetchErr.Err); ok {
			records = append(records, &kgo.Record{Topic: batch.Topic, Partition: batch.Partition, Offset: batch.NextOffset - 1, LeaderEpoch: batch.Epoch})
			deliveries = append(deliveries, broker.Delivery{Err: failedBatchError(batch)})
		}
	}

	return records, deliveries
}

func failedBatchError(batch *kgo.ErrDecompressTooLarge) error {
	return fmt.Errorf("the batch of offsets %d to %d is damaged, or takes more than %d MiB to unpack", batch.Offset, batch.NextOffset-1, maxDecompressedBytes>>20)
}
