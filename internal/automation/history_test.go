package automation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

func TestRunsAreListedByHowTheyFailed(t *testing.T) {
	f := newFixture(t)

	refused := f.send(restart, `"retry": {}`)
	f.fail(f.one(0))

	unanswered := f.send(restart, `"retry": {}`)
	f.one(0)
	f.none(2 * time.Minute)

	retrying := f.send(restart)
	f.fail(f.one(0))
	require.Equal(t, queued, f.run(retrying.GetId()).GetStatus())

	f.hold(`"device_ids": ["other"], "allow_empty": true`)
	held := f.send(restart, `"device_id": "other"`)

	listed := func(filters string) []int64 {
		page, err := f.Automation.ListRuns(t.Context(), parse(t, &automationv1.ListRunsRequest{}, filters))
		require.NoError(t, err)

		return list.Map(page.GetRuns(), (*automationv1.Run).GetId)
	}

	require.Equal(t, []int64{held.GetId(), unanswered.GetId(), refused.GetId()}, listed(`"status": "RUN_STATUS_FAILED"`))
	require.Equal(t, []int64{unanswered.GetId(), refused.GetId()}, listed(`"faults_only": true`))
	require.Equal(t, []int64{unanswered.GetId()}, listed(`"outcome_unknown_only": true`))
	require.Empty(t, listed(`"faults_only": true, "device_id": "other"`))
}

func TestRunsNameTheirJobEvenOnceItIsDeleted(t *testing.T) {
	f := newFixture(t)

	f.create(`"name": "never run"`)
	job := f.create(`"name": "north"`)
	run := f.trigger(job)

	_, err := f.Automation.DeleteJob(t.Context(), &automationv1.DeleteJobRequest{Id: job.GetId()})
	require.NoError(t, err)

	page, err := f.Automation.ListRuns(t.Context(), &automationv1.ListRunsRequest{})
	require.NoError(t, err)
	require.Equal(t, map[int64]string{job.GetId(): "north"}, page.GetJobNames())

	found, err := f.Automation.GetRun(t.Context(), &automationv1.GetRunRequest{Id: run.GetId()})
	require.NoError(t, err)
	require.Equal(t, "north", found.GetJobName())
}

func TestLabelsInUseAreListedCommonestFirst(t *testing.T) {
	f := newFixture(t)

	f.create(`"labels": {"zone": "north", "crop": "maize"}`)
	f.create(`"labels": {"zone": "north"}`, `"enabled": false`)
	f.create()
	f.send(restart, `"labels": {"zone": "one-off"}`)

	deleted := f.create(`"labels": {"zone": "deleted"}`)
	_, err := f.Automation.DeleteJob(t.Context(), &automationv1.DeleteJobRequest{Id: deleted.GetId()})
	require.NoError(t, err)

	listed, err := f.Automation.ListJobLabels(t.Context(), &automationv1.ListJobLabelsRequest{})
	require.NoError(t, err)

	require.Equal(t, []string{"zone=north 2", "crop=maize 1"}, list.Map(listed.GetLabels(), func(label *automationv1.JobLabel) string {
		return fmt.Sprintf("%s=%s %d", label.GetKey(), label.GetValue(), label.GetJobCount())
	}))
}
