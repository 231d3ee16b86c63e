package demo

import (
	"context"
	"embed"
	"fmt"
	"time"

	"buf.build/go/protoyaml"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

var (
	//go:embed samples/*.yaml
	sampleFiles embed.FS
	//go:embed samples/dose.proto
	doseSource string
)

// sampleData is the rest of the farm, which is not printed. It is there from the first seconds, so that a visitor
// finds something on every page of the panel, and something to do.
type sampleData struct {
	admin, agronomist *client.Client
}

func (e environment) runSampleData(ctx context.Context) error {
	agronomist, err := e.dialAs(ctx, "demo agronomist", apiv1.Role_ROLE_OPERATOR)
	if err != nil {
		return err
	}

	mixer, err := e.dialAs(ctx, "demo mixer", apiv1.Role_ROLE_WORKER)
	if err != nil {
		return err
	}

	farm := sampleData{admin: e.admin, agronomist: agronomist}
	setUp := sequence(farm.addDose, farm.holdEastField, farm.addJobs, farm.feed, farm.replaceKey)

	serve := func(ctx context.Context) error {
		return mixer.RunWorker(ctx, client.WorkerConfig{Handlers: feedingHandlers()})
	}

	if err := runConcurrently(ctx, e.tolerateVisitor("feeding", serve), e.tolerateVisitor("farm", setUp)); err != nil {
		return fmt.Errorf("the rest of the farm: %w", err)
	}

	return nil
}

func (b sampleData) addDose(ctx context.Context) error {
	_, err := b.admin.Automation.PutCommandType(ctx, &automationv1.PutCommandTypeRequest{Source: doseSource})

	return err
}

func (b sampleData) holdEastField(ctx context.Context) error {
	_, err := b.agronomist.Automation.CreateHold(ctx, &automationv1.CreateHoldRequest{Hold: &automationv1.Hold{
		Labels: map[string]string{"zone": "east"},
		Reason: "The east main is being repaired",
		Until:  timestamppb.New(time.Now().Add(48 * time.Hour)),
	}})

	return err
}

func (b sampleData) addJobs(ctx context.Context) error {
	var listed automationv1.ListJobsResponse
	if err := readSample("jobs.yaml", &listed); err != nil {
		return err
	}

	start := time.Now().Add(2 * time.Second)

	var last *automationv1.Job

	for _, job := range listed.GetJobs() {
		job.ValidFrom = timestamppb.New(start)

		switch job.GetScheduleType() {
		case automationv1.ScheduleType_SCHEDULE_TYPE_ONCE:
			job.ScheduleExpr = start.UTC().AddDate(0, 0, 3).Format(time.DateOnly) + " 08:00"
		case automationv1.ScheduleType_SCHEDULE_TYPE_INTERVAL:
			job.ValidTo = timestamppb.New(start.Add(busyTime))
		case automationv1.ScheduleType_SCHEDULE_TYPE_SUN:
			// A demo at dawn must find the well free for its own scenario.
			job.ValidFrom = timestamppb.New(start.Add(time.Minute))
		default:
		}

		created, err := b.agronomist.Automation.CreateJob(ctx, &automationv1.CreateJobRequest{Job: job})
		if err != nil {
			return fmt.Errorf("create the job %q: %w", job.GetName(), err)
		}

		last = created.GetJob()
	}

	_, err := b.agronomist.Automation.UpdateJob(ctx, &automationv1.UpdateJobRequest{
		Job:        &automationv1.Job{Id: last.GetId(), Enabled: new(false)},
		UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"enabled"}},
	})

	return err
}

// replaceKey leaves a revoked key among the others.
func (b sampleData) replaceKey(ctx context.Context) error {
	viewer := []apiv1.Role{apiv1.Role_ROLE_VIEWER}

	old, err := b.admin.Admin.CreateApiKey(ctx, &adminv1.CreateApiKeyRequest{Name: "old wall display", Roles: viewer})
	if err != nil {
		return err
	}

	if _, err := b.admin.Admin.CreateApiKey(ctx, &adminv1.CreateApiKeyRequest{Name: "wall display", Roles: viewer}); err != nil {
		return err
	}

	_, err = b.admin.Admin.RevokeApiKey(ctx, &adminv1.RevokeApiKeyRequest{Id: old.GetApiKey().GetId()})

	return err
}

func readSample(name string, into proto.Message) error {
	source, err := sampleFiles.ReadFile("samples/" + name)
	if err != nil {
		return err
	}

	return protoyaml.UnmarshalOptions{Path: name}.Unmarshal(source, into)
}
