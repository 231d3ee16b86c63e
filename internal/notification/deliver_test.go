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
func (o *office) hangAfterBody(to string) (arrived <-chan struct{}, answer func(error)) {
	signal, answers := make(chan struct{}), make(chan error, 1)

	var first sync.Once

	o.mailbox.OnBody(func(address string) (err error) {
		if address == to {
			first.Do(func() {
				close(signal)

				select {
				case err = <-answers:
				case <-o.t.Context().Done():
				}
			})
		}

		return err
	})

	return signal, func(err error) { answers <- err }
}

func (o *office) tickInBackground() <-chan error {
	ticked := make(chan error, 1)

	go func() { ticked <- o.tryTick() }()

	return ticked
}

func TestWhatEachAnswerMakesOfAMail(t *testing.T) {
	t.Parallel()

	for name, test := range map[string]struct {
		toRecipient, toBody error
		state               string
	}{
		"no such mailbox":          {toRecipient: smtptest.Reply(550, "5.1.1", "no such user"), state: "REJECTED"},
		"a bare 550":               {toRecipient: smtptest.Reply(550, "", "no such user"), state: "REJECTED"},
		"a full mailbox":           {toBody: smtptest.Reply(552, "5.2.2", "mailbox full"), state: "REJECTED"},
		"a drop after the body":    {toBody: smtptest.ErrDrop, state: "UNKNOWN"},
		"a drop before the body":   {toRecipient: smtptest.ErrDrop, state: "PENDING"},
		"a 4xx to the recipient":   {toRecipient: smtptest.Reply(450, "4.2.0", "greylisted"), state: "PENDING"},
		"a 4xx to the body":        {toBody: smtptest.Reply(451, "4.3.0", "try later"), state: "PENDING"},
		"a refusal to relay":       {toRecipient: smtptest.Reply(550, "5.7.1", "relaying denied"), state: "PENDING"},
		"the sender's daily quota": {toBody: smtptest.Reply(550, "5.4.5", "quota exceeded"), state: "PENDING"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t)
			o.approveToday()
			o.mailbox.OnRecipient(refuse(address(2), test.toRecipient))
			o.mailbox.OnBody(refuse(address(2), test.toBody))

			err := o.tryTick()
			require.Equal(t, "SENT "+test.state+" SENT", o.states())
			require.NotEmpty(t, o.recipients(today)[1].GetReply())

			retried := test.state == "PENDING"
			require.Equal(t, retried, err != nil, err)
			require.Equal(t, retried, len(o.failing()) == 1)
			require.Equal(t, retried, o.run(today).GetStatus() == approved)

			o.mailbox.OnRecipient(nil)
			o.mailbox.OnBody(nil)
			o.employ()
			o.tick(14 * time.Hour)
			o.tick(time.Minute)

			require.Equal(t, sent, o.run(today).GetStatus(), "past midnight too")
			require.Equal(t, map[string][]string{
				"REJECTED": {address(1), address(3)},
				"UNKNOWN":  {address(1), address(2), address(3)},
				"PENDING":  {address(1), address(3), address(2)},
			}[test.state], o.greeted())
		})
	}
}

func TestAFailedLoginClaimsNobody(t *testing.T) {
	o := newOffice(t)
	o.approveToday()

	o.mailbox.RequireLogin("dakik", "another")
	require.ErrorContains(t, o.tryTick(), "535")
	require.Equal(t, "PENDING PENDING PENDING", o.states())
	require.Zero(t, o.recipients(today)[0].GetAttempts())
	require.NotContains(t, o.failing()[0].GetLastError()+o.log.String(), "open-sesame")

	o.mailbox.RequireLogin("dakik", "open-sesame")
	o.tick(time.Minute)
	require.Equal(t, []string{address(1), address(2), address(3)}, o.greeted())
	require.Empty(t, o.failing())
}

func TestThoseWhoKeepFailingNeitherFloodTheServerNorStarveTheRest(t *testing.T) {
	o := newOffice(t)
	o.employ(numbered(15)...)
	o.approveToday()
	o.mailbox.OnRecipient(func(to string) error {
		if to != address(15) {
			return smtptest.Reply(452, "4.5.3", "slow down")
		}

		return nil
	})

	require.ErrorContains(t, o.tryTick(), "10 mails in a row failed")
	require.Zero(t, o.recipients(today)[10].GetAttempts())

	require.Error(t, o.tryTick())
	require.Equal(t, []string{address(15)}, o.greeted())
}

func TestAServerThatHangsCostsOneUnknownATick(t *testing.T) {
	o := newOffice(t, func(config *app.Config) { config.Mail.SendTimeout = 2 * time.Second })
	o.approveToday()
	o.hangAfterBody(address(1))

	require.ErrorContains(t, o.tryTick(), "did not answer within 2s")
	require.Equal(t, "UNKNOWN PENDING PENDING", o.states())

	o.tick(time.Minute)
	require.Equal(t, []string{address(1), address(2), address(3)}, o.greeted())
	require.EqualValues(t, 1, o.run(today).GetCounts().GetUnknown())
}

func TestAClaimThatRunsOutIsUnknownUntilAFinalAnswerComes(t *testing.T) {
	t.Parallel()

	for state, late := range map[string]error{"SENT": nil, "UNKNOWN": smtptest.Reply(451, "4.3.0", "try later")} {
		t.Run(state, func(t *testing.T) {
			o := newOffice(t)
			o.approveToday()

			arrived, answer := o.hangAfterBody(address(1))
			stalled, successor := o.tickInBackground(), o.StartReplica()

			<-arrived
			o.Clock.Advance(2*time.Minute - time.Second)
			require.NoError(t, o.tickOn(successor))
			require.Equal(t, "SENDING SENT SENT", o.states())
			require.Equal(t, approved, o.run(today).GetStatus())

			o.Clock.Advance(time.Second)
			require.NoError(t, o.tickOn(successor))
			require.Equal(t, "UNKNOWN SENT SENT", o.states())
			require.Equal(t, sent, o.run(today).GetStatus())

			answer(late)
			<-stalled
			o.tick(time.Minute)

			require.Equal(t, state+" SENT SENT", o.states())
			require.EqualValues(t, 1, o.recipients(today)[0].GetAttempts())
			require.Len(t, o.inbox(address(2)), 1)
		})
	}
}

func TestTheClaimChecksTheKillSwitchAndTheBlocklistAgain(t *testing.T) {
	o := newOffice(t)
	o.approveToday()

	arrived, answer := o.hangAfterBody(address(1))
	ticked := o.tickInBackground()

	<-arrived
	o.set(`"enabled": false`)
	answer(nil)
	require.NoError(t, <-ticked)

	o.tick(time.Minute)
	require.Equal(t, "SENT PENDING PENDING", o.states())

	o.set(`"enabled": true`)

	arrived, answer = o.hangAfterBody(address(2))
	ticked = o.tickInBackground()

	<-arrived
	o.block(address(3))
	answer(nil)
	require.NoError(t, <-ticked)

	require.Equal(t, "SENT SENT EXCLUDED:BLOCKLISTED", o.states())
	require.Equal(t, []string{address(1), address(2)}, o.greeted())
}

func TestLosingTheLeadLetsTheMailOnItsWayFinish(t *testing.T) {
	o := newOffice(t)
	o.approveToday()

	term, depose := context.WithCancel(t.Context())
	defer depose()

	o.mailbox.OnRecipient(func(string) error {
		depose()

		return nil
	})

	duties := o.Replica.Notification.Duties()
	deliver := duties[slices.IndexFunc(duties, func(duty notification.Duty) bool { return duty.Name == "deliver" })]

	require.ErrorIs(t, deliver.Run(term), context.Canceled)
	require.Equal(t, "SENT PENDING PENDING", o.states())
	require.Empty(t, o.failing())
}

func TestAnOutcomeOutlastsALossOfTheDatabase(t *testing.T) {
	o := newOffice(t)
	o.approveToday()

	arrived, answer := o.hangAfterBody(address(1))
	ticked := o.tickInBackground()

	<-arrived

	restore := postgrestest.CutOff(t, o.DatabaseURL)

	answer(nil)
	time.Sleep(1200 * time.Millisecond)
	restore()
	<-ticked

	o.tick(time.Minute)
	require.Equal(t, "SENT SENT SENT", o.states())
	require.Len(t, o.greeted(), 3)
}

// No lease stands between these replicas, so the constraints and the claims are on their own.
func TestReplicasThatTickTogetherMailEverybodyOnce(t *testing.T) {
	o := newOffice(t)
	o.employ(numbered(200)...)
	o.set(`"auto_approve": true`)
	o.Clock.Advance(2 * time.Hour)

	var replicas errgroup.Group

	for range 3 {
		server := o.StartReplica()

		replicas.Go(func() (err error) {
			for i := 0; i < 3 && err == nil; i++ {
				err = o.tickOn(server)
			}

			return err
		})
	}

	require.NoError(t, replicas.Wait())

	var everybody []string
	for n := 1; n <= 200; n++ {
		everybody = append(everybody, address(n))
	}

	require.ElementsMatch(t, everybody, o.greeted())
	require.Len(t, o.inbox(chief), 2, "the announcement and the day's mail")
	require.Equal(t, sent, o.run(today).GetStatus())
}

func TestADryRunSaysSo(t *testing.T) {
	folder := t.TempDir()

	o := newOffice(t, func(config *app.Config) {
		files, err := smtp.NewFolder(folder)
		require.NoError(t, err)

		config.Mail.Mailer, config.Mail.DryRun = files, true
	})
	o.approveToday()
	o.tick(0)

	require.True(t, o.run(today).GetDryRun())
	require.Zero(t, o.mailbox.Connections())

	files, err := filepath.Glob(filepath.Join(folder, "*.eml"))
	require.NoError(t, err)
	require.Len(t, files, 4)

	trace := o.recipients(today)[0]
	require.True(t, trace.GetDryRun())
	require.True(t, slices.ContainsFunc(files, func(file string) bool {
		content, err := os.ReadFile(file)

		return err == nil && strings.Contains(string(content), trace.GetMessageId())
	}))
}

func TestADayOfADryRunIsNeverMailedForReal(t *testing.T) {
	rehearsing := true

	o := newOffice(t, func(config *app.Config) { config.Mail.DryRun = rehearsing })
	o.approveToday()

	rehearsing = false

	require.NoError(t, o.tickOn(o.StartReplica()))
	require.Equal(t, "EXCLUDED:DRY_RUN EXCLUDED:DRY_RUN EXCLUDED:DRY_RUN", o.states())
	require.Empty(t, o.greeted())
}

func TestALateAcceptanceCallsOffAResend(t *testing.T) {
	o := newOffice(t)
	o.approveToday()

	arrived, answer := o.hangAfterBody(address(1))
	stalled := o.tickInBackground()

	<-arrived
	o.Clock.Advance(2 * time.Minute)
	require.NoError(t, o.tickOn(o.StartReplica()))
	require.NoError(t, o.tryResend(1, ""))

	answer(nil)
	require.NoError(t, <-stalled)
	o.tick(time.Minute)

	require.Equal(t, "SENT SENT SENT", o.states())
	require.Len(t, o.greeted(), 3)
}
