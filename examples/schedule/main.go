// Schedule creates a job that starts a pump every morning, runs it once now, and follows that run to its end.
//
//	DAKIK_API_KEY=KEY go run ./examples/schedule
//
// The key needs the operator role. Start examples/gateway beside it to play the pump. DAKIK_URL names the server;
// the default is http://127.0.0.1:8080.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"time"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	commandv1 "github.com/dakik-dev/dakik/gen/dakik/command/v1"
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "schedule:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	dakik, err := client.Dial(client.Config{
		URL:    cmp.Or(os.Getenv("DAKIK_URL"), "http://127.0.0.1:8080"),
		APIKey: os.Getenv("DAKIK_API_KEY"),
	})
	if err != nil {
		return err
	}

	job, err := createJob(ctx, dakik)
	if err != nil {
		return fmt.Errorf("create the job: %w", err)
	}

	fmt.Printf("job %d is next due at %s\n", job.GetId(), job.GetNextRunAt().AsTime().Format(time.RFC3339))

	return triggerAndFollow(ctx, dakik, job)
}

func createJob(ctx context.Context, dakik *client.Client) (*automationv1.Job, error) {
	commandType, payload, err := client.EncodePayload(&commandv1.PumpStart{DurationSec: 600})
	if err != nil {
		return nil, err
	}

	created, err := dakik.Automation.CreateJob(ctx, &automationv1.CreateJobRequest{
		// With the same id, running this program again returns the first job instead of making a second.
		RequestId: "example-morning-watering",
		Job: &automationv1.Job{
			Name:           "Morning watering",
			DeviceId:       "example-pump",
			ScheduleType:   automationv1.ScheduleType_SCHEDULE_TYPE_CRON,
			ScheduleExpr:   "0 6 * * *",
			Timezone:       "Europe/Istanbul",
			CommandType:    commandType,
			CommandPayload: payload,
		},
	})

	return created.GetJob(), err
}

func triggerAndFollow(ctx context.Context, dakik *client.Client, job *automationv1.Job) error {
	events, err := dakik.Automation.WatchEvents(ctx, &automationv1.WatchEventsRequest{
		DeviceIds: []string{job.GetDeviceId()},
	})
	if err != nil {
		return fmt.Errorf("watch events: %w", err)
	}
	defer events.Close()

	// The first message says that the watch has begun. Triggering only then means that no event is missed.
	if _, err := events.Receive(); err != nil {
		return fmt.Errorf("watch events: %w", err)
	}

	triggered, err := dakik.Automation.TriggerJob(ctx, &automationv1.TriggerJobRequest{
		Id:        job.GetId(),
		RequestId: rand.Text(),
	})
	if err != nil {
		return fmt.Errorf("trigger the job: %w", err)
	}

	id := triggered.GetRun().GetId()

	for {
		message, err := events.Receive()
		if err != nil {
			return fmt.Errorf("watch events: %w", err)
		}

		for _, event := range message.GetEvents() {
			sent, failed := event.GetCommandRequested().GetCommand(), event.GetJobFailed()

			switch id {
			case sent.GetRunId():
				fmt.Printf("run %d: attempt %d was sent; waiting for a gateway to answer\n", id, sent.GetAttempt())
			case event.GetJobCompleted().GetId():
				fmt.Printf("run %d: acknowledged\n", id)
				return nil
			case failed.GetId():
				return fmt.Errorf("run %d failed: %s: %s", id, failed.GetErrorCode(), failed.GetErrorMessage())
			}
		}
	}
}
