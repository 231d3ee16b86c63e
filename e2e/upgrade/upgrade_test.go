//go:build upgrade

// Package upgrade checks that today's binary takes over a database that the released one was working on, and that it
// still serves the released clients. To cover a new feature, write a scenario in its domain's file and list it here.
package upgrade

import (
	"path"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// A scenario leaves work under way on the released server. The check that it returns finishes that work on today's.
// Each uses devices and workflows of its own, and takes every command and task that it causes.
type scenario func(t *testing.T, d *deployment) check

type check func(t *testing.T)

// This work stays as it is until its check acts, so both servers must describe it alike.
func TestWorkThatWaitsForACaller(t *testing.T) {
	t.Parallel()

	d := startReleased(t)
	checks := setUp(t, d,
		apiKeys, signInCookie,
		jobsOfEachScheduleType, jobWithNoZone, customCommandType, finishedRuns, queuedRuns, retriesAnHourAway, activeHold,
		devicesOfEveryKindOfJob, devicesLastSeen, pumpsOnAndOff, usageOfAStoppedPump, pumpAndValvesOn, safeAndUnsafeRunsInFlight,
		holdsOnDevicesAndLabels, endedHoldWithItsResults,
		eventCursor, automationRequestIDs, pageToken,
		finishedExecution, sleepOfAnHour, waitingForSignal, signalSentEarly, taskLeasedToWorker, awaitingCommand,
		halfUndone, failedAndRedrivable, heldOnFailure, pausedWorkflow, olderWorkflowVersion,
		idempotencyKeysUnderWay, signalsKeptForWaitsOfOneName, rejectionKeptInAdvance, errorCodesOfFailures, workflowRequestIDs,
		templateInALabel, brokenTemplateInALabel, labelThatCannotBeFilledIn, dataThatIsRefusedToday,
		dayAwaitingApproval,
	)

	d.requireNoMoreWork(t)
	before := readAPI(t, d)

	d.upgrade(t)

	t.Run("sameAnswers", func(t *testing.T) { requireSameAnswers(t, before, readAPI(t, d)) })
	runChecks(t, checks)
	t.Run("noMoreWork", d.requireNoMoreWork)

	t.Run("releasedCommandLine", func(t *testing.T) { useReleasedCommandLine(t, d) })
	t.Run("releasedGatewayAndWorker", func(t *testing.T) { useReleasedGatewayAndWorker(t, d) })
	t.Run("releasedClientsInAnEmergency", func(t *testing.T) { useReleasedClientsInAnEmergency(t, d) })
}

// Today's server moves this work on by itself, at a moment that a comparison of the whole API would race with.
func TestWorkThatWaitsForATime(t *testing.T) {
	t.Parallel()

	d := startReleased(t)
	checks := setUp(t, d,
		dayPartlySent,
		directCommandQueuedUnderAHold, stopThatHasNotReachedEveryDevice,
		retriesOfJobsThatHaveEnded, jobsDueSoon, quartzExpressionDueSoon, retryDueSoon, retryThatIsLost, ackTimeoutDueSoon, waitingRunExpiringSoon,
		sleepEndingSoon, taskRetryDueSoon, taskTimeoutDueSoon, workflowScheduleDueSoon, scheduleInputThatIsRefusedToday,
	)

	d.upgrade(t)

	runChecks(t, checks)
	t.Run("noMoreWork", d.requireNoMoreWork)
}

// The limit must be made before a run's deadline, so this cannot wait for the checks of other scenarios.
func TestLimitAfterTheUpgrade(t *testing.T) {
	t.Parallel()

	d := startReleased(t)
	finish := waitingRunsUnderANewLimit(t, d)

	d.upgrade(t)
	finish(t)
	d.requireNoMoreCommands(t)
}

// A date has one record, so each of these needs a deployment of its own.
func TestDaysOfTheDailyMail(t *testing.T) {
	t.Parallel()

	for _, each := range []scenario{dayCancelledByAPerson, dayThatNobodyApproved, dayWrittenOffByARestore, resendsUnderWay} {
		t.Run(nameOf(each), func(t *testing.T) {
			t.Parallel()

			d := startReleased(t)
			finish := each(t, d)

			d.upgrade(t)
			finish(t)
		})
	}
}

func nameOf(start scenario) string {
	return strings.TrimPrefix(path.Ext(runtime.FuncForPC(reflect.ValueOf(start).Pointer()).Name()), ".")
}

type namedCheck struct {
	name string
	run  check
}

func setUp(t *testing.T, d *deployment, scenarios ...scenario) (checks []namedCheck) {
	t.Helper()

	for _, start := range scenarios {
		checks = append(checks, namedCheck{name: nameOf(start), run: start(t, d)})
	}

	return checks
}

func runChecks(t *testing.T, checks []namedCheck) {
	t.Helper()

	for _, each := range checks {
		t.Run(each.name, each.run)
	}
}
