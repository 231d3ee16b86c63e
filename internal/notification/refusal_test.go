package notification_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
)

func TestTheSameRefusalForEverybodyIsTheSendersFault(t *testing.T) {
	t.Parallel()

	for _, refusal := range []error{
		smtptest.Reply(550, "", "Administrative prohibition"),
		smtptest.Reply(550, "5.1.1", "User unknown"),
		smtptest.Reply(554, "5.7.1", "Access denied"),
		smtptest.Reply(550, "5.2.254", "Sender throttled"),
	} {
		t.Run(refusal.Error(), func(t *testing.T) {
			f := newFixture(t)
			f.setStaff(numberedPeople(11)...)
			f.approveToday()
			f.smtp.OnRecipient(func(string) error { return refusal })

			for range 10 {
				require.Error(t, f.tryTick())
				f.Clock.Advance(time.Minute)
			}

			require.EqualValues(t, 11, f.run(today).GetCounts().GetPending())
			require.Equal(t, "RETRYING", f.stage(today))
			require.NotNil(t, f.failing()[1].GetAlertedAt())

			f.smtp.OnRecipient(nil)
			f.tick(30 * time.Minute)
			require.Len(t, f.greetedAddresses(), 11)
			require.Equal(t, "SENT", f.stage(today))
		})
	}
}

func TestASenderWhoIsBlockedHalfwayRejectsNobody(t *testing.T) {
	f := newFixture(t)
	f.setStaff(numberedPeople(5)...)
	f.approveToday()
	f.smtp.OnBody(func(to string) error {
		if to > address(2) {
			return smtptest.Reply(554, "5.7.1", "Looks like spam")
		}

		return nil
	})

	require.ErrorContains(t, f.tryTick(), "3 of the mails could not be sent")
	require.Equal(t, "SENT SENT PENDING PENDING PENDING", f.states())
}

func TestTheLastPersonsRefusalEndsTheDayAndTheApproversGetTheCounts(t *testing.T) {
	f := newFixture(t)
	f.approveToday()
	f.smtp.OnBody(replyFor(address(1), smtptest.ErrDrop))
	f.smtp.OnRecipient(replyFor(address(3), smtptest.Reply(554, "5.7.1", "Access denied")))

	f.tick(0)
	f.tick(time.Minute)
	require.Equal(t, "UNKNOWN SENT REJECTED", f.states())
	require.Equal(t, "PARTLY_SENT", f.stage(today))
	require.Equal(t, []string{"Daily mail, 1 March 2027: not everybody got it"}, f.subjects(approverEmail)[1:])
	require.Regexp(t, `Sent: 1\s+Rejected by the mail server: 1\s+Outcome unknown: 1`, f.lastApproverMail().Text)
}

func TestALoneUnclearRefusalIsFinalOnceAnotherDayGoes(t *testing.T) {
	f := newFixture(t)
	f.set(`"auto_approve": true`)
	f.setStaff(numberedPeople(1)...)
	f.smtp.OnRecipient(replyFor(address(1), smtptest.Reply(554, "5.7.1", "Access denied")))
	f.Clock.Advance(2 * time.Hour)

	require.Error(t, f.tryTick())
	require.Equal(t, "PENDING", f.states())

	f.setStaff(numberedPeople(2)[1])
	f.tick(day)
	require.Equal(t, "REJECTED", f.states())
}

func TestSomebodyWhoKeepsFailingIsRetriedAtGrowingIntervals(t *testing.T) {
	f := newFixture(t)
	f.approveToday()
	f.smtp.OnRecipient(replyFor(address(2), smtptest.Reply(452, "4.2.2", "Mailbox full")))

	var tried []int

	for minute := range 35 {
		require.ErrorContains(t, f.tryTick(), "452 4.2.2", "the duty fails between attempts too")

		if int(f.recipients(today)[1].GetAttempts()) > len(tried) {
			tried = append(tried, minute)
		}

		f.Clock.Advance(time.Minute)
	}

	require.Equal(t, []int{0, 1, 3, 7, 15, 31}, tried)
	require.Equal(t, 26*time.Minute, f.recipients(today)[1].GetRetryAt().AsTime().Sub(f.Clock.Now()))
}

func TestAnApproverWhomAPolicyRefusesIsNotRetriedForEver(t *testing.T) {
	f := newFixture(t)
	f.addApprover("ayrilan@yonetim.example")
	f.smtp.OnRecipient(replyFor("ayrilan@yonetim.example", smtptest.Reply(554, "5.7.1", "Access denied")))
	f.set(`"auto_approve": true`)
	f.set(`"auto_approve": false`)

	f.tick(0)
	f.smtp.OnRecipient(nil)
	f.tick(0)
	require.Len(t, f.inbox(approverEmail), 2)
	require.Empty(t, f.inbox("ayrilan@yonetim.example"))
}

func TestAResentUnknownMailThatDoesNotGoStaysUnknown(t *testing.T) {
	t.Parallel()

	for name, stop := range map[string]func(*fixture){
		"excluded": func(f *fixture) {
			count, err := f.tryExclude(2)
			require.NoError(f.t, err)
			require.EqualValues(f.t, 1, count)
		},
		"all excluded": func(f *fixture) {
			_, err := f.tryExclude()
			require.NoError(f.t, err)
		},
		"blocked": func(f *fixture) { f.block(address(2)) },
		"rejected": func(f *fixture) {
			f.smtp.OnRecipient(replyFor(address(2), smtptest.Reply(550, "5.1.1", "User unknown")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.approveToday()
			f.smtp.OnBody(replyFor(address(2), smtptest.ErrDrop))
			f.tick(0)

			require.NoError(t, f.tryResend(2, ""))
			require.True(t, f.recipients(today)[1].GetEarlierOutcomeUnknown())

			stop(f)
			f.tick(time.Minute)
			require.Equal(t, "SENT UNKNOWN SENT", f.states())
			require.Len(t, f.inbox(address(2)), 1)
		})
	}
}

func TestManyNeighboursWhomAPolicyRefusesAreRejected(t *testing.T) {
	f := newFixture(t)
	f.setStaff(numberedPeople(40)...)
	f.approveToday()

	var refused []string
	for n := 6; n <= 25; n++ {
		refused = append(refused, address(n))
	}

	f.smtp.OnRecipient(func(to string) error {
		if slices.Contains(refused, to) {
			return smtptest.Reply(554, "5.7.1", "Access denied")
		}

		return nil
	})

	require.Error(t, f.tryTick())
	require.Error(t, f.tryTick())
	f.tick(time.Minute)

	require.EqualValues(t, 20, f.run(today).GetCounts().GetRejected())
	require.Len(t, f.greetedAddresses(), 20)
}

func TestAnAccountThatIsSuspendedAfterOneMailRejectsNobody(t *testing.T) {
	f := newFixture(t)
	f.setStaff(numberedPeople(40)...)
	f.approveToday()
	f.smtp.OnRecipient(func(to string) error {
		if to == address(1) {
			return nil
		}

		return smtptest.Reply(550, "", "Your account has been suspended")
	})

	for range 6 {
		require.Error(t, f.tryTick())
		f.Clock.Advance(time.Minute)
	}

	require.EqualValues(t, 39, f.run(today).GetCounts().GetPending())
}
