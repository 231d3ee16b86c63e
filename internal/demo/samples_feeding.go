package demo

import (
	"context"
	"fmt"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/client"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

const (
	// cloudyTank gives a sample only at the second attempt.
	cloudyTank = 2
	// saltyTank fails its test for good, and passes once it has been redriven.
	saltyTank = 3
)

// feed is the input of the workflow "feeding".
type feed struct {
	Tank   int     `json:"tank"`
	Litres float64 `json:"litres"`
}

// feeds are started on each version in turn. The salty tank is undone on the first and held on the second, where
// the large doses wait for approval.
var feeds = [][]feed{
	{{1, 5}, {cloudyTank, 8}, {4, 12}, {saltyTank, 10}, {1, 6}, {4, 3}},
	{{1, 7}, {cloudyTank, 9}, {4, 15}, {saltyTank, 14}, {1, 35}, {4, 28}},
}

func (b sampleData) feed(ctx context.Context) error {
	for i, inputs := range feeds {
		var workflow workflowv1.Workflow
		if err := readSample(fmt.Sprintf("feeding-%d.yaml", i+1), &workflow); err != nil {
			return err
		}

		if _, err := b.admin.Workflow.ApplyWorkflow(ctx, &workflowv1.ApplyWorkflowRequest{Workflow: &workflow}); err != nil {
			return fmt.Errorf("apply feeding: %w", err)
		}

		for _, wanted := range inputs {
			input, err := structpb.NewStruct(map[string]any{"tank": wanted.Tank, "litres": wanted.Litres})
			if err != nil {
				return err
			}

			_, err = b.agronomist.Workflow.StartExecution(ctx, &workflowv1.StartExecutionRequest{Workflow: workflow.GetName(), Input: input})
			if err != nil {
				return fmt.Errorf("start feeding: %w", err)
			}
		}
	}

	return nil
}

// feedingHandlers take some time, so that the statistics have work to show.
func feedingHandlers() map[string]client.TaskHandler {
	var tested sync.Map

	pump := func(ctx context.Context, _ *workflowv1.Task, input feed) (feed, error) {
		return input, sleep(ctx, time.Duration(min(input.Litres, 50))*25*time.Millisecond)
	}

	test := func(ctx context.Context, task *workflowv1.Task, input feed) (map[string]float64, error) {
		if err := sleep(ctx, 150*time.Millisecond); err != nil {
			return nil, err
		}

		switch _, again := tested.Swap(task.GetExecutionId(), true); {
		case !again && input.Tank == cloudyTank:
			return nil, &client.Failure{Code: "CLOUDY", Message: "the mix has not settled"}
		case !again && input.Tank == saltyTank:
			return nil, &client.Failure{Code: "TOO_SALTY", Message: "the tank needs a rinse; then redrive", Permanent: true}
		default:
			return map[string]float64{"ph": 6.2}, nil
		}
	}

	return map[string]client.TaskHandler{"mix": client.Typed(pump), "drain": client.Typed(pump), "test-sample": client.Typed(test)}
}
