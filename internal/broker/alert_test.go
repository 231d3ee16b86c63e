package broker_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

func TestABrokerThatStaysDownIsAnAlert(t *testing.T) {
	t.Parallel()

	const system = adminv1.AlertKind_ALERT_KIND_SYSTEM

	away := newFakeBroker("away")
	away.down.Store(true)

	server := dakiktest.Start(t, dakiktest.WithBrokers(away))
	away.serve(t, server)
	server.AwaitBroker("away", func(status *adminv1.Broker) bool { return status.GetPublishing().GetError() != "" })
	server.RequireAlerts(system)

	server.Clock.Advance(10 * time.Second)

	open := server.RequireAlerts(system, "1 failing connection to a broker: away (PUBLISHING)")[0]
	assert.Contains(t, open.GetExamples()[0].GetDetail(), "closed at try")

	away.down.Store(false)
	server.AwaitBroker("away", dakiktest.CaughtUp)
	server.RequireAlerts(system)

	// The clock stands still, so no keep-alive moves the broker past the alert's events.
	assert.Empty(t, away.received(server), "they are neither published nor left as a backlog")
}
