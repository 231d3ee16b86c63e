package automation_test

import (
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
)

func TestARepeatedRequestReturnsTheFirstResult(t *testing.T) {
	f := newFixture(t)
	job := f.create(`"enabled": false`)
	ctx := t.Context()

	// Each call is given a word that changes its content.
	calls := map[string]func(api automationv1connect.AutomationServiceClient, word string) (proto.Message, error){
		"CreateJob": func(api automationv1connect.AutomationServiceClient, word string) (proto.Message, error) {
			return api.CreateJob(ctx, &automationv1.CreateJobRequest{RequestId: "r", Job: jobWith(t, `"name": "`+word+`"`)})
		},
		"BatchCreateJobs": func(api automationv1connect.AutomationServiceClient, word string) (proto.Message, error) {
			return api.BatchCreateJobs(ctx,
				&automationv1.BatchCreateJobsRequest{RequestId: "r", Jobs: []*automationv1.Job{jobWith(t, `"name": "`+word+`"`)}})
		},
		"SendCommand": func(api automationv1connect.AutomationServiceClient, word string) (proto.Message, error) {
			return api.SendCommand(ctx, &automationv1.SendCommandRequest{
				RequestId: "r", DeviceId: "pump", CommandType: "PUMP_STOP", Labels: map[string]string{"word": word},
			})
		},
		"CreateHold": func(api automationv1connect.AutomationServiceClient, word string) (proto.Message, error) {
			return api.CreateHold(ctx, &automationv1.CreateHoldRequest{
				RequestId: "r", Hold: &automationv1.Hold{DeviceIds: []string{"other"}, AllowEmpty: true, Reason: word, CommandType: "PUMP_STOP"},
			})
		},
		"TriggerJob": func(api automationv1connect.AutomationServiceClient, _ string) (proto.Message, error) {
			return api.TriggerJob(ctx, &automationv1.TriggerJobRequest{RequestId: "r", Id: job.GetId()})
		},
	}

	otherCaller := f.StartReplica().Dial(f.NewKey("other", apiv1.Role_ROLE_OPERATOR).GetSecret())
	audited := len(f.audit())

	for name, call := range calls {
		responses := make([]proto.Message, 6)

		var together errgroup.Group

		for i := range responses {
			together.Go(func() (err error) {
				responses[i], err = call([]*client.Client{f.Client, otherCaller}[i%2].Automation, "same")

				return err
			})
		}

		require.NoError(t, together.Wait(), name)

		for _, response := range responses {
			require.True(t, proto.Equal(responses[0], response), name)
		}

		if name != "TriggerJob" {
			_, err := call(f.Automation, "different")
			requireAPIError(t, err, connect.CodeAlreadyExists, "request_id")
		}
	}

	require.Len(t, f.audit(), audited+len(calls))
	require.Len(t, f.runs(nil), 3)
}

func TestARequestIDBelongsToItsTarget(t *testing.T) {
	f := newFixture(t)

	for _, job := range []*automationv1.Job{f.create(), f.create()} {
		triggered, err := f.Automation.TriggerJob(t.Context(), &automationv1.TriggerJobRequest{Id: job.GetId(), RequestId: "r"})
		require.NoError(t, err)
		require.Equal(t, job.GetId(), triggered.GetRun().GetJobId())
	}
}

func TestARepeatSucceedsAfterItsScheduleHasPassed(t *testing.T) {
	f := newFixture(t)
	request := &automationv1.CreateJobRequest{
		RequestId: "r", Job: jobWith(t, `"schedule_type": "SCHEDULE_TYPE_ONCE", "schedule_expr": "2027-03-01 06:00"`),
	}

	for range 2 {
		created, err := f.Automation.CreateJob(t.Context(), request)
		require.NoError(t, err)
		require.EqualValues(t, 1, created.GetJob().GetId())

		f.advance(time.Minute)
	}
}
