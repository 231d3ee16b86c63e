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

// maxUnpackedBytes bounds a compressed batch. One that took all the memory would end each leader in turn.
const maxUnpackedBytes = 16 << 20

// errUnpackedEnough has the client fetch a batch again later.
var errUnpackedEnough = errors.New("enough has been unpacked for now")

// unpacker stops after a fetch's worth of bytes. The client unpacks all of a fetch at once, however far that goes.
type unpacker struct {
	bounded  kgo.Decompressor
	unpacked atomic.Int64
}

func (c *Cluster) newUnpacker(ctx context.Context) (*unpacker, error) {
	// Only a client makes a decompressor with a bound.
	lender, err := c.newClient(ctx, func(conn net.Conn) net.Conn { return conn }, kgo.MaxDecompressBatchBytes(maxUnpackedBytes))
	if err != nil {
		return nil, err
	}
	defer lender.Close()

	return &unpacker{bounded: lender.OptValue(kgo.WithDecompressor).(kgo.Decompressor)}, nil
}

func (u *unpacker) Decompress(packed []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	if u.unpacked.Load() >= fetchBytes {
		return nil, errUnpackedEnough
	}

	batch, err := u.bounded.Decompress(packed, codec)
	if err != nil {
		// Its checksum held, so it would fail again. Only for this error does the client say which batch it was.
		return nil, kgo.ErrMaxDecompress
	}

	u.unpacked.Add(int64(len(batch)))

	return batch, nil
}

// resume lets a stopped unpacker go on, once the client has handed out all that it had.
func (u *unpacker) resume(client *kgo.Client) {
	if u.unpacked.Load() >= fetchBytes && client.BufferedFetchRecords() == 0 {
		u.unpacked.Store(0)
	}
}

// addUnopened adds an unreadable stand-in for each batch that could not be unpacked, so that it is buried and committed
// like a record. The client reads no further in that partition, but the fault ends it, and the next starts from the commit.
func addUnopened(fetches kgo.Fetches, records []*kgo.Record, deliveries []broker.Delivery) ([]*kgo.Record, []broker.Delivery) {
	for _, fault := range fetches.Errors() {
		// The client reports a batch only when it has no records from before it, so the commit skips none.
		if batch, ok := errors.AsType[*kgo.ErrDecompressTooLarge](fault.Err); ok {
			records = append(records, &kgo.Record{Topic: batch.Topic, Partition: batch.Partition, Offset: batch.NextOffset - 1, LeaderEpoch: batch.Epoch})
			deliveries = append(deliveries, broker.Delivery{Unopened: whyUnopened(batch)})
		}
	}

	return records, deliveries
}

func whyUnopened(batch *kgo.ErrDecompressTooLarge) error {
	return fmt.Errorf("the batch of offsets %d to %d is damaged, or takes more than %d MiB to unpack", batch.Offset, batch.NextOffset-1, maxUnpackedBytes>>20)
}
