package notification_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// hangAfterBody has the server take the first mail to an address, and say nothing until it is given an answer.
func (f *fixture) hangAfterBody(to string) (arrived <-chan struct{}, answer func(error)) {
	signal, answers := make(chan struct{}), make(chan error, 1)

	var first sync.Once

	f.smtp.OnBody(func(address string) (err error) {
		if address == to {
			first.Do(func() {
				close(signal)

				select {
				case err = <-answers:
				case <-f.t.Context().Done():
				}
			})
		}

		return err
	})

	return signal, func(err error) { answers <- err }
}

func (f *fixture) tickInBackground() <-chan error {
	ticked := make(chan error, 1)

	go func() { ticked <- f.tryTick() }()

	return ticked
}

func TestTheStatusAfterEachReply(t *testing.T) {
	t.Parallel()

	for name, test := range map[string]struct {
		toRecipient, toBody error
		state               string
	}{
		"no such mailbox":               {toRecipient: smtptest.Reply(550, "5.1.1", "no such user"), state: "REJECTED"},
		"a bare 550":                    {toRecipient: smtptest.Reply(550, "", "no such user"), state: "REJECTED"},
		"a full mailbox":                {toBody: smtptest.Reply(552, "5.2.2", "mailbox full"), state: "REJECTED"},
		"a drop after the body":         {toBody: smtptest.ErrDrop, state: "UNKNOWN"},
		"a drop before the body":        {toRecipient: smtptest.ErrDrop, state: "PENDING"},
		"a 4xx to the recipient":        {toRecipient: smtptest.Reply(450, "4.2.0", "greylisted"), state: "PENDING"},
		"a 4xx to the body":             {toBody: smtptest.Reply(451, "4.3.0", "try later"), state: "PENDING"},
		"Microsoft's unknown recipient": {toRecipient: smtptest.Reply(550, "5.4.1", "Recipient address rejected: Access denied"), state: "REJECTED"},
		"a policy against one person":   {toRecipient: smtptest.Reply(554, "5.7.1", "Relay access denied"), state: "REJECTED"},
		"a policy against one mail":     {toBody: smtptest.Reply(554, "5.7.1", "Not allowed"), state: "REJECTED"},
		"a throttled sender":            {toBody: smtptest.Reply(550, "5.2.251", "Come back later"), state: "PENDING"},
		"the sender's daily quota":      {toBody: smtptest.Reply(550, "5.4.5", "quota exceeded"), state: "PENDING"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.approveToday()
			f.smtp.OnRecipient(replyFor(address(2), test.toRecipient))
			f.smtp.OnBody(replyFor(address(2), test.toBody))

			err := f.tryTick()
			require.Equal(t, "SENT "+test.state+" SENT", f.states())
			require.NotEmpty(t, f.recipients(today)[1].GetReply())

			retried := test.state == "PENDING"
			require.Equal(t, retried, err != nil, err)
			require.Equal(t, retried, len(f.failing()) == 1)
			require.Equal(t, retried, f.run(today).GetStatus() == approved)

			f.smtp.OnRecipient(nil)
			f.smtp.OnBody(nil)
			f.setStaff()
			f.tick(14 * time.Hour)
			f.tick(time.Minute)

			require.Equal(t, sent, f.run(today).GetStatus(), "past midnight too")
			require.Equal(t, map[string][]string{
				"REJECTED": {address(1), address(3)},
				"UNKNOWN":  {address(1), address(2), address(3)},
				"PENDING":  {address(1), address(3), address(2)},
			}[test.state], f.greetedAddresses())
		})
	}
}

func TestAFailedLoginClaimsNobody(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	f.smtp.RequireLogin("dakik", "another")
	require.ErrorContains(t, f.tryTick(), "535")
	require.Equal(t, "PENDING PENDING PENDING", f.states())
	require.Zero(t, f.recipients(today)[0].GetAttempts())
	require.NotContains(t, f.failing()[0].GetLastError()+f.log.String(), "open-sesame")

	f.smtp.RequireLogin("dakik", "open-sesame")
	f.tick(time.Minute)
	require.Equal(t, []string{address(1), address(2), address(3)}, f.greetedAddresses())
	require.Empty(t, f.failing())
}

func TestThoseWhoKeepFailingNeitherFloodTheServerNorStarveTheRest(t *testing.T) {
	f := newFixture(t)
	f.setStaff(numberedPeople(15)...)
	f.approveToday()
	f.smtp.OnRecipient(func(to string) error {
		if to != address(15) {
			return smtptest.Reply(452, "4.5.3", "slow down")
		}

		return nil
	})

	require.ErrorContains(t, f.tryTick(), "10 mails in a row failed")
	require.Zero(t, f.recipients(today)[10].GetAttempts())

	require.Error(t, f.tryTick())
	require.Equal(t, []string{address(15)}, f.greetedAddresses())
}

func TestAServerThatHangsCostsOneUnknownATick(t *testing.T) {
	f := newFixture(t, func(config *app.Config) { config.Mail.SendTimeout = 2 * time.Second })
	f.approveToday()
	f.hangAfterBody(address(1))

	require.ErrorContains(t, f.tryTick(), "did not answer within 2s")
	require.Equal(t, "UNKNOWN PENDING PENDING", f.states())

	f.tick(time.Minute)
	require.Equal(t, []string{address(1), address(2), address(3)}, f.greetedAddresses())
	require.EqualValues(t, 1, f.run(today).GetCounts().GetUnknown())
}

func TestAClaimThatRunsOutIsUnknownUntilAFinalAnswerComes(t *testing.T) {
	t.Parallel()

	for state, late := range map[string]error{"SENT": nil, "UNKNOWN": smtptest.Reply(451, "4.3.0", "try later")} {
		t.Run(state, func(t *testing.T) {
			f := newFixture(t)
			f.approveToday()

			arrived, answer := f.hangAfterBody(address(1))
			stalled, successor := f.tickInBackground(), f.StartReplica()

			<-arrived
			f.Clock.Advance(2*time.Minute - time.Second)
			require.NoError(t, f.tickOn(successor))
			require.Equal(t, "SENDING SENT SENT", f.states())
			require.Equal(t, approved, f.run(today).GetStatus())

			f.Clock.Advance(time.Second)
			require.NoError(t, f.tickOn(successor))
			require.Equal(t, "UNKNOWN SENT SENT", f.states())
			require.Equal(t, sent, f.run(today).GetStatus())

			answer(late)
			<-stalled
			f.tick(time.Minute)

			require.Equal(t, state+" SENT SENT", f.states())
			require.EqualValues(t, 1, f.recipients(today)[0].GetAttempts())
			require.Len(t, f.inbox(address(2)), 1)
		})
	}
}

func TestTheClaimChecksTheKillSwitchAndTheBlocklistAgain(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	arrived, answer := f.hangAfterBody(address(1))
	ticked := f.tickInBackground()

	<-arrived
	f.set(`"enabled": false`)
	answer(nil)
	require.NoError(t, <-ticked)

	f.tick(time.Minute)
	require.Equal(t, "SENT PENDING PENDING", f.states())

	f.set(`"enabled": true`)

	arrived, answer = f.hangAfterBody(address(2))
	ticked = f.tickInBackground()

	<-arrived
	f.block(address(3))
	answer(nil)
	require.NoError(t, <-ticked)

	require.Equal(t, "SENT SENT EXCLUDED:BLOCKLISTED", f.states())
	require.Equal(t, []string{address(1), address(2)}, f.greetedAddresses())
}

func TestLosingTheLeadLetsTheMailOnItsWayFinish(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	leading, loseLease := context.WithCancel(t.Context())
	defer loseLease()

	f.smtp.OnRecipient(func(string) error {
		loseLease()

		return nil
	})

	duties := f.Replica.Notification.Duties()
	deliver := duties[slices.IndexFunc(duties, func(duty notification.Duty) bool { return duty.Name == "deliver" })]

	require.ErrorIs(t, deliver.Run(leading), context.Canceled)
	require.Equal(t, "SENT PENDING PENDING", f.states())
	require.Empty(t, f.failing())
}

func TestAnOutcomeOutlastsALossOfTheDatabase(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	arrived, answer := f.hangAfterBody(address(1))
	ticked := f.tickInBackground()

	<-arrived

	reconnect := postgrestest.CutOff(t, f.DatabaseURL)

	answer(nil)
	f.await(func() bool { return strings.Contains(f.log.String(), "the outcome of a mail waits for the database") })
	reconnect()
	<-ticked

	f.tick(time.Minute)
	require.Equal(t, "SENT SENT SENT", f.states())
	require.Len(t, f.greetedAddresses(), 3)
}

// No lease stands between these replicas, so the constraints and the claims are on their own.
func TestReplicasThatTickTogetherMailEverybodyOnce(t *testing.T) {
	f := newFixture(t)
	f.setStaff(numberedPeople(50)...)
	f.set(`"auto_approve": true`)
	f.Clock.Advance(2 * time.Hour)

	var replicas errgroup.Group

	for range 3 {
		server := f.StartReplica()

		replicas.Go(func() (err error) {
			for i := 0; i < 3 && err == nil; i++ {
				err = f.tickOn(server)
			}

			return err
		})
	}

	require.NoError(t, replicas.Wait())

	var everybody []string
	for n := 1; n <= 50; n++ {
		everybody = append(everybody, address(n))
	}

	require.ElementsMatch(t, everybody, f.greetedAddresses())
	require.Len(t, f.inbox(approverEmail), 2, "the announcement and the day's mail")
	require.Equal(t, sent, f.run(today).GetStatus())
}

func TestADryRunSaysSo(t *testing.T) {
	folder := t.TempDir()

	f := newFixture(t, func(config *app.Config) {
		files, err := smtp.NewFolder(folder)
		require.NoError(t, err)

		config.Mail.Mailer, config.Mail.DryRun = files, true
	})
	f.approveToday()
	f.tick(0)

	require.True(t, f.run(today).GetDryRun())
	require.Zero(t, f.smtp.Connections())

	files, err := filepath.Glob(filepath.Join(folder, "*.eml"))
	require.NoError(t, err)
	require.Len(t, files, 4)

	trace := f.recipients(today)[0]
	require.True(t, trace.GetDryRun())
	require.True(t, slices.ContainsFunc(files, func(file string) bool {
		content, err := os.ReadFile(file)

		return err == nil && strings.Contains(string(content), trace.GetMessageId())
	}))
}

func TestADayOfADryRunIsNeverMailedForReal(t *testing.T) {
	dryRun := true

	f := newFixture(t, func(config *app.Config) { config.Mail.DryRun = dryRun })
	f.approveToday()

	dryRun = false

	require.NoError(t, f.tickOn(f.StartReplica()))
	require.Equal(t, "EXCLUDED:DRY_RUN EXCLUDED:DRY_RUN EXCLUDED:DRY_RUN", f.states())
	require.Empty(t, f.greetedAddresses())
}

func TestALateAcceptanceCancelsAResend(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	arrived, answer := f.hangAfterBody(address(1))
	stalled := f.tickInBackground()

	<-arrived
	f.Clock.Advance(2 * time.Minute)
	require.NoError(t, f.tickOn(f.StartReplica()))
	require.NoError(t, f.tryResend(1, ""))

	answer(nil)
	require.NoError(t, <-stalled)
	f.tick(time.Minute)

	require.Equal(t, "SENT SENT SENT", f.states())
	require.Len(t, f.greetedAddresses(), 3)
}
