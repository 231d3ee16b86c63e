package kafka_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/dakik-dev/dakik/internal/broker"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

func (c *cluster) expectedRate() float64 {
	c.tb.Helper()

	publisher, err := c.broker().Connect(c.tb.Context())
	require.NoError(c.tb, err)

	defer publisher.Close()

	return publisher.Pace().Expected
}

func (c *cluster) setQuota(key string) {
	c.tb.Helper()

	request := kmsg.NewPtrAlterClientQuotasRequest()
	request.Entries = []kmsg.AlterClientQuotasRequestEntry{{
		Entity: []kmsg.AlterClientQuotasRequestEntryEntity{{Type: "user"}},
		Ops:    []kmsg.AlterClientQuotasRequestEntryOp{{Key: key, Value: 1 << 20}},
	}}

	_, err := request.RequestWith(c.tb.Context(), c.client())
	require.NoError(c.tb, err)
}

func TestANewConnectionHasRoomForABurstUnlessProducersHaveAQuota(t *testing.T) {
	c := startCluster(t)
	c.setQuota("consumer_byte_rate")

	require.Eventually(t, func() bool { return 5*c.expectedRate() >= 300_000 }, dakiktest.WaitTimeout, time.Millisecond)

	c.setQuota("producer_byte_rate")
	require.InDelta(t, broker.CautiousRate, c.expectedRate(), 0)
}

func TestLittleIsExpectedOfAClusterThatDoesNotTellItsQuotas(t *testing.T) {
	for name, hangUp := range map[string]error{"it refuses": nil, "it hangs up": errors.New("unknown request")} {
		t.Run(name, func(t *testing.T) {
			c := startCluster(t)

			c.ControlKey(kmsg.DescribeClientQuotas.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
				c.KeepControl()

				response := request.ResponseKind().(*kmsg.DescribeClientQuotasResponse)
				response.ErrorCode = kerr.ClusterAuthorizationFailed.Code

				return response, hangUp, true
			})

			require.InDelta(t, broker.CautiousRate, c.expectedRate(), 0)
		})
	}
}
