package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/client"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/gen/dakik/workflow/v1/workflowv1connect"
)

const (
	// noOp names the workflow and its one handler.
	noOp = "no-op"

	batchSize  = 1000
	runTimeout = 5 * time.Minute
)

// dakikFlows runs the no-op workflow on a real server, with a worker in this process.
type dakikFlows struct {
	*server

	applied *appliedResults
	started int64
}

func startDakik(ctx context.Context, r *rig) (*dakikFlows, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}

	workflow := &workflowv1.Workflow{Name: noOp}

	for step := range steps {
		workflow.Steps = append(workflow.Steps, &workflowv1.Step{
			Name:   fmt.Sprint("step-", step),
			Action: &workflowv1.Step_Task{Task: &workflowv1.TaskAction{Handler: noOp}},
		})
	}

	if _, err := s.Workflow.ApplyWorkflow(ctx, &workflowv1.ApplyWorkflowRequest{Workflow: workflow}); err != nil {
		s.stop()
		return nil, err
	}

	applied := &appliedResults{WorkerServiceClient: s.Worker}
	s.Worker = applied

	return &dakikFlows{server: s, applied: applied}, nil
}

// withWorker takes a figure while a worker runs.
func (d *dakikFlows) withWorker(ctx context.Context, concurrency int, take func(context.Context) (float64, error)) (float64, error) {
	ctx, stop := context.WithTimeout(ctx, runTimeout)
	defer stop()

	nothing := func(context.Context, *workflowv1.Task) (*structpb.Struct, error) { return nil, nil }
	stopped := make(chan error)

	go func() {
		err := d.RunWorker(ctx, client.WorkerConfig{Handlers: map[string]client.TaskHandler{noOp: nothing}, Concurrency: concurrency})

		stop()

		stopped <- err
	}()

	figure, err := take(ctx)

	stop()

	return figure, errors.Join(err, <-stopped)
}

// finish calls start, which starts count executions, and returns once the server has taken their last result.
func (d *dakikFlows) finish(ctx context.Context, count int, start func() error) error {
	d.started += int64(count)
	finished := d.applied.expect(count * steps)

	if err := start(); err != nil {
		return err
	}

	select {
	case <-finished:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wait for %d executions: %w", count, ctx.Err())
	}
}

func (d *dakikFlows) startOne(ctx context.Context) error {
	_, err := d.Workflow.StartExecution(ctx, &workflowv1.StartExecutionRequest{Workflow: noOp})

	return err
}

// verify fails unless every execution so far has succeeded, with one transition for each step.
func (d *dakikFlows) verify(ctx context.Context) error {
	stats, err := d.Workflow.GetWorkflowStats(ctx, &workflowv1.GetWorkflowStatsRequest{Workflow: noOp})

	if err == nil && (stats.GetSucceeded() != d.started || stats.GetTransitions() != d.started*steps) {
		return fmt.Errorf("of %d executions, Dakik has recorded %d successes and %d transitions",
			d.started, stats.GetSucceeded(), stats.GetTransitions())
	}

	return err
}

func (s *server) startBatches(ctx context.Context, workflow string, count int) error {
	for ; count > 0; count -= batchSize {
		request := &workflowv1.BatchStartExecutionsRequest{Workflow: workflow}
		for range min(count, batchSize) {
			request.Inputs = append(request.Inputs, &structpb.Struct{})
		}

		if _, err := s.Workflow.BatchStartExecutions(ctx, request); err != nil {
			return err
		}
	}

	return nil
}

// appliedResults watches a worker's reports, so that the end of a run is known without asking the server.
type appliedResults struct {
	workflowv1connect.WorkerServiceClient

	mutex   sync.Mutex
	missing int
	reached chan struct{}
}

// expect returns a channel that is closed when that many more results have been applied.
func (a *appliedResults) expect(results int) <-chan struct{} {
	a.mutex.Lock()
	defer a.mutex.Unlock()

	a.missing, a.reached = results, make(chan struct{})

	return a.reached
}

func (a *appliedResults) ReportTasks(ctx context.Context, request *workflowv1.ReportTasksRequest) (*workflowv1.ReportTasksResponse, error) {
	response, err := a.WorkerServiceClient.ReportTasks(ctx, request)

	a.mutex.Lock()
	defer a.mutex.Unlock()

	for _, effect := range response.GetEffects() {
		if effect != workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_APPLIED {
			continue
		}

		if a.missing--; a.missing == 0 {
			close(a.reached)
		}
	}

	return response, err
}
