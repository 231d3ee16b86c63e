//go:build e2e

package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

// shortClaim is for the tests that wait for a claim to run out.
const shortClaim = "--smtp-timeout=8s"

func TestAKillHalfwayMailsNobodyTwice(t *testing.T) {
	t.Parallel()

	mailbox, today := startMailpit(t), newDay(t, 500)
	line := startRelay(t, mailbox.address, afterBody, 250)
	flags := today.flags(withoutTLS(line.address), "--data-dir", t.TempDir(), shortClaim)

	first := launchServer(t, flags...).ready()
	today.begin(first)

	// The worst moment: the mail has arrived, and its sender has not heard so.
	line.awaitStall()
	first.signal(syscall.SIGKILL)
	require.Error(t, first.wait())

	result := today.requireSentOnce(mailbox.mails, launchServer(t, flags...).ready(), first)
	require.EqualValues(t, 1, result.run.GetCounts().GetUnknown())
	require.Equal(t, 500, result.greeted)
	require.Equal(t, 2, result.toApprover)
}

func TestStoppingHalfwayLeavesNobodyUnknown(t *testing.T) {
	t.Parallel()

	mailbox, today := startMailpit(t), newDay(t, 100)
	line := startRelay(t, mailbox.address, afterBody, 50)
	flags := today.flags(withoutTLS(line.address), "--data-dir", t.TempDir())

	first := launchServer(t, flags...).ready()
	today.begin(first)

	// The reply comes only once the server has begun to stop.
	resume := line.awaitStall()
	first.signal(syscall.SIGTERM)
	require.Eventually(t, func() bool { return !accepts(t, strings.TrimPrefix(first.url, "http://")) }, waitTimeout, 5*time.Millisecond)
	resume()

	require.NoError(t, first.wait())
	require.Len(t, mailbox.mails(), 1+50)

	result := today.requireSentOnce(mailbox.mails, launchServer(t, flags...).ready(), first)
	require.EqualValues(t, 100, result.run.GetCounts().GetSent())
	require.Equal(t, 1, result.toApprover)
}

func TestALeaderThatThawsBesideItsSuccessorMailsNobodyTwice(t *testing.T) {
	t.Parallel()

	mailbox, today := startMailpit(t), newDay(t, 200)
	line := startRelay(t, mailbox.address, beforeBody, 50, 100)
	leader, follower := startPair(t, today.flags(withoutTLS(line.address))...)
	today.begin(follower)

	resumeLeader := line.awaitStall()
	leader.signal(syscall.SIGSTOP)

	// Both now hold a claim, and a list with the same hundred people still on it.
	resumeFollower := line.awaitStall()
	leader.signal(syscall.SIGCONT)
	resumeLeader()
	resumeFollower()
	leader.await("no longer leading")

	result := today.requireSentOnce(mailbox.mails, follower, leader)
	require.LessOrEqual(t, result.run.GetCounts().GetUnknown(), int32(1))
	require.EqualValues(t, 1+result.run.GetCounts().GetUnknown(), result.toApprover)
}

func TestALeaderThatThawsAfterItsClaimHasRunOutSendsNothing(t *testing.T) {
	t.Parallel()

	mailbox, today := startMailpit(t), newDay(t, 20)
	line := startRelay(t, mailbox.address, beforeBody, 10)
	leader, follower := startPair(t, today.flags(withoutTLS(line.address), shortClaim)...)
	today.begin(follower)

	resume := line.awaitStall()
	leader.signal(syscall.SIGSTOP)
	follower.await("msg=leading")

	// An approver may resend an unknown mail from here on, so the late one would be a second.
	today.await(follower, notificationv1.RunStatus_RUN_STATUS_SENT)
	resume()
	leader.signal(syscall.SIGCONT)
	leader.await("no longer leading")

	result := today.requireSentOnce(mailbox.mails, follower, leader)
	require.EqualValues(t, 1, result.run.GetCounts().GetUnknown())
	require.Equal(t, 19, result.greeted)
}
