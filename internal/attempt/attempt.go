// Package attempt holds what jobs and workflow steps share about trying: the retry policy, and the wait for an answer.
package attempt

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
)

// DefaultAckTimeout is that of a job, and so of a workflow's command.
const DefaultAckTimeout = time.Minute

// RetryPolicy decodes the policy of a job or a step. An empty one is no retries. One that is unset gets the default delays,
// and so does one that names only codes, since codes without retries mean nothing.
func RetryPolicy(policy *automationv1.RetryPolicy, defaultDelays []time.Duration) column.Retry {
	retry := column.Retry{
		Delays:            list.Map(policy.GetDelays(), (*durationpb.Duration).AsDuration),
		NonRetryableCodes: policy.GetNonRetryableCodes(),
	}

	if policy == nil || len(retry.Delays) == 0 && len(retry.NonRetryableCodes) > 0 {
		retry.Delays = defaultDelays
	}

	return retry
}
