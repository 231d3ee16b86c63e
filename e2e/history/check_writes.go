package history

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// checkWritesKept requires that whatever a caller was told had been done is in the database. It goes by content as
// well as by id, since the id of a lost row may be given out again. Only a call that met the time which a standby missed is
// excused, and the operator must have made a lost release again.
func checkWritesKept(h *History) []Violation {
	var found violations

	jobs := groupBy(h.Stored.Jobs, (*automationv1.Job).GetName)
	runs := groupBy(h.Stored.Runs, (*automationv1.Run).GetIdempotencyKey)
	executions := groupBy(h.Stored.Executions, requestOf)

	for _, job := range h.Acknowledged.Jobs {
		if !hasID(jobs[job.GetName()], job.GetId()) && !h.lostWrite(job) && !h.Acknowledged.JobChanges[job.GetId()].Deletes {
			found.add(job.GetDeviceId(), job.GetCreatedAt().AsTime(), "job %d was created, and is gone", job.GetId())
		}
	}

	for _, run := range h.Acknowledged.Triggers {
		if !hasID(runs[run.GetIdempotencyKey()], run.GetId()) && !h.lostWrite(run) {
			found.add(run.GetDeviceId(), run.GetCreatedAt().AsTime(), "run %d was triggered, and is gone", run.GetId())
		}
	}

	for _, started := range h.Acknowledged.Starts {
		if !hasID(executions[requestOf(started)], started.GetId()) && !h.lostWrite(started) {
			found.add(executionName(started.GetId()), started.GetStartedAt().AsTime(), "it was started, and is gone")
		}
	}

	for _, cancelled := range h.Acknowledged.Cancels {
		if !slices.ContainsFunc(executions[requestOf(cancelled)], wasCancelled) && !h.lostWrite(cancelled) {
			found.add(executionName(cancelled.GetId()), cancelled.GetStartedAt().AsTime(), "it was cancelled, and does not say so")
		}
	}

	return slices.Concat(found, lostStops(h), lostAnswers(h), lostTaskResults(h))
}

func (h *History) lostWrite(made proto.Message) bool { return h.MayBeLost(h.Acknowledged.Calls[made]) }

func lostStops(h *History) (found violations) {
	holds := groupBy(h.Stored.Holds, (*automationv1.Hold).GetReason)

	for _, stop := range h.Acknowledged.Stops {
		switch stored := holds[stop.GetReason()]; {
		case !hasID(stored, stop.GetId()) && h.lostWrite(stop.Hold):
		case !hasID(stored, stop.GetId()):
			found.add(operator, stop.Answered, "hold %d was created, and is gone", stop.GetId())
		case !stop.Released.IsZero() && !slices.ContainsFunc(stored, func(hold *automationv1.Hold) bool { return !hold.GetActive() }):
			found.add(operator, stop.Released, "hold %d was released, and is in force", stop.GetId())
		}
	}

	return found
}

func lostAnswers(h *History) (found violations) {
	known, runs, lostSends := map[Attempt]automationv1.AttemptOutcome{}, h.runsByID(), h.lostSends()

	for _, run := range h.Stored.Runs {
		for _, attempt := range run.GetAttempts() {
			known[Attempt{run.GetId(), attempt.GetAttempt()}] = finalOutcome(attempt)
		}
	}

	for _, answer := range h.Answers {
		if _, lost := lostSends[answer.Attempt]; lost || h.MayBeLost(answer.Report) {
			continue
		}

		if answer.Acknowledged && known[answer.Attempt] != answer.Outcome && !keptInBrief(runs[answer.RunID], answer) {
			found.add(answer.Device, answer.At, "%s was reported as %s, and is stored as %s", answer.Attempt, answer.Outcome, known[answer.Attempt])
		}
	}

	return found
}

// keptInBrief reports whether the answer is to one of the first attempts of a hold's command that keeps only its latest
// ten. Of those, only a success must leave a trace, which may be on the oldest attempt that is left.
func keptInBrief(run *automationv1.Run, answer Answer) bool {
	const keptAttempts, success = 10, automationv1.AttemptOutcome_ATTEMPT_OUTCOME_SUCCEEDED

	attempts := run.GetAttempts()
	if !fromHold(run) || len(attempts) < keptAttempts || attempts[0].GetAttempt() == 1 || answer.Number > attempts[0].GetAttempt() {
		return false
	}

	if answer.Outcome == success {
		return run.GetStatus() == automationv1.RunStatus_RUN_STATUS_ACKED || finalOutcome(attempts[0]) == success
	}

	return answer.Number < attempts[0].GetAttempt() || finalOutcome(attempts[0]) == success
}

func finalOutcome(attempt *automationv1.Attempt) automationv1.AttemptOutcome {
	return cmp.Or(attempt.GetLateResult().GetOutcome(), attempt.GetOutcome())
}

func lostTaskResults(h *History) (found violations) {
	for _, task := range h.Tasks {
		stored := slices.ContainsFunc(h.Stored.Transitions[task.GetExecutionId()], func(transition *workflowv1.Transition) bool {
			return cmp.Or(transition.GetError().GetMessage(), transition.GetOutput().GetFields()["token"].GetStringValue()) == task.GetToken()
		})

		if task.Applied && !stored && !h.MayBeLost(task.Report) {
			found.add(executionName(task.GetExecutionId()), task.At, "the result of task %s was applied, and is in no transition", task.GetToken())
		}
	}

	return found
}

// checkWritesOnce requires that a write which was repeated with its request id took effect only once.
func checkWritesOnce(h *History) []Violation {
	var found violations

	jobs := list.Filter(h.Stored.Jobs, func(job *automationv1.Job) bool { return !job.GetOneOff() })

	for name, copies := range groupBy(jobs, (*automationv1.Job).GetName) {
		if len(copies) > 1 {
			found.add(copies[0].GetDeviceId(), copies[0].GetCreatedAt().AsTime(), "%s made %d jobs", name, len(copies))
		}
	}

	for request, copies := range groupBy(h.Stored.Executions, requestOf) {
		if len(copies) > 1 {
			found.add(executionName(copies[0].GetId()), copies[0].GetStartedAt().AsTime(), "%s made %d executions", request, len(copies))
		}
	}

	stops := list.Filter(h.Stored.Holds, func(hold *automationv1.Hold) bool {
		return !slices.ContainsFunc(h.Stored.WriteOffs, func(writeOff WriteOff) bool { return writeOff.HoldID == hold.GetId() })
	})

	for request, copies := range groupBy(stops, (*automationv1.Hold).GetReason) {
		if len(copies) > 1 {
			found.add(operator, copies[0].GetCreatedAt().AsTime(), "%s made %d holds", request, len(copies))
		}
	}

	asked := groupBy(h.Acknowledged.Triggers, (*automationv1.Run).GetId)

	for _, run := range h.Stored.Runs {
		if run.GetOrigin() == automationv1.TriggerType_TRIGGER_TYPE_MANUAL && hasID(jobs, run.GetJobId()) && asked[run.GetId()] == nil {
			found.add(run.GetDeviceId(), run.GetCreatedAt().AsTime(), "run %d is manual, and no trigger returned it", run.GetId())
		}
	}

	return found
}

func hasID[Resource interface{ GetId() int64 }](resources []Resource, id int64) bool {
	return slices.ContainsFunc(resources, func(resource Resource) bool { return resource.GetId() == id })
}

func requestOf(execution *workflowv1.Execution) string {
	return execution.GetInput().GetFields()["request"].GetStringValue()
}

func wasCancelled(execution *workflowv1.Execution) bool {
	return execution.GetStatus() == workflowv1.ExecutionStatus_EXECUTION_STATUS_CANCELLED
}
