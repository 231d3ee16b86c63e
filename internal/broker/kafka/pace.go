package kafka

import (
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dakik-dev/dakik/internal/broker"
)

const (
	// recordsPerRoundTrip is a tenth of what the relay sends at once, since a distant cluster may also have a narrow line.
	recordsPerRoundTrip = 200
	// maxExpectedRate is well under what the relay itself can do on two cores.
	maxExpectedRate = 64_000
	// timedProbes are several, since any one may have waited for a core.
	timedProbes = 3

	produceQuota = "producer_byte_rate"
)

// expectedRate guesses how many records a second the cluster takes. One with a quota would be swamped by the first burst, so
// much is expected only of a cluster that is near and says that it has none.
func (p *publisher) expectedRate() (float64, error) {
	if p.mayHaveQuota() {
		return broker.CautiousRate, nil
	}

	rate := float64(broker.CautiousRate)

	for i := 0; i < timedProbes && rate < maxExpectedRate; i++ {
		began := time.Now()

		if err := p.probe(); err != nil {
			return 0, err
		}

		rate = max(rate, recordsPerRoundTrip/time.Since(began).Seconds())
	}

	return min(rate, maxExpectedRate), nil
}

// mayHaveQuota counts anybody's quota, since only the cluster knows which user a certificate stands for.
func (p *publisher) mayHaveQuota() bool {
	asking, cancel := context.WithTimeout(p.ctx, time.Second)
	defer cancel()

	// With no filter, it asks for all.
	response, err := kmsg.NewPtrDescribeClientQuotasRequest().RequestWith(asking, p.client)
	if err != nil || response.ErrorCode != 0 {
		return true
	}

	return slices.ContainsFunc(response.Entries, func(entry kmsg.DescribeClientQuotasResponseEntry) bool {
		return slices.ContainsFunc(entry.Values, func(value kmsg.DescribeClientQuotasResponseEntryValue) bool { return value.Key == produceQuota })
	})
}
