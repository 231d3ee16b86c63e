package broker_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestAPreparedCommandWaitsIfItsGatewayHasGoneAndNoBrokerCanTakeIt(t *testing.T) {
	server := dakiktest.Start(t, dakiktest.WithBrokers(newFakeBroker("fake")), func(config *app.Config) { config.MinBurst = 1 })

	_, err := server.Automation.CreateJob(t.Context(), &automationv1.CreateJobRequest{Job: &automationv1.Job{
		DeviceId: "pump", ScheduleType: automationv1.ScheduleType_SCHEDULE_TYPE_CRON, ScheduleExpr: "0 6 * * *", CommandType: "PUMP_STOP",
	}})
	require.NoError(t, err)

	server.Advance(59 * time.Second)
	server.PollAsGateway()
	server.Prepare()

	gone, err := postgrestest.Connect(t, server.DatabaseURL).Exec(t.Context(),
		"DELETE FROM automation_gateway_streams WHERE EXISTS (SELECT FROM automation_preparations)")
	require.NoError(t, err)
	require.EqualValues(t, 1, gone.RowsAffected())

	server.Advance(time.Second)

	listed, err := server.Automation.ListRuns(t.Context(), &automationv1.ListRunsRequest{})
	require.NoError(t, err)
	require.Len(t, listed.GetRuns(), 1)
	require.Equal(t, automationv1.WaitReason_WAIT_REASON_BROKER, listed.GetRuns()[0].GetWaitReason())
	require.Zero(t, listed.GetRuns()[0].GetAttempt())
}
