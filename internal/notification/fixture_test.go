package notification_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/mail/smtp"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/notification/staff"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

const (
	// The clock starts at 08:59 on this day in Istanbul, a minute before the approval time.
	today = "2027-03-01"
	day   = 24 * time.Hour

	approverEmail = "mudur@yonetim.example"

	pendingApproval = notificationv1.RunStatus_RUN_STATUS_PENDING_APPROVAL
	approved        = notificationv1.RunStatus_RUN_STATUS_APPROVED
	sent            = notificationv1.RunStatus_RUN_STATUS_SENT
	cancelled       = notificationv1.RunStatus_RUN_STATUS_CANCELLED
)

// fixture is a server with a real mail server and a real staff service.
type fixture struct {
	*dakiktest.Server

	t     testing.TB
	smtp  *smtptest.Server
	staff atomic.Pointer[http.HandlerFunc]
	log   lockedBuffer
}

type lockedBuffer struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (b *lockedBuffer) Write(text []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return b.text.Write(text)
}

func (b *lockedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return b.text.String()
}

type startFunc = func(testing.TB, ...dakiktest.Adjustment) *dakiktest.Server

// newFixture has the daily mail enabled, in English, with one approver and three people a day.
func newFixture(t *testing.T, adjustments ...dakiktest.Adjustment) *fixture {
	t.Helper()
	t.Parallel()

	return startFixture(t, dakiktest.Start, adjustments...).enable()
}

func startFixture(tb testing.TB, start startFunc, adjustments ...dakiktest.Adjustment) *fixture {
	tb.Helper()

	f := &fixture{t: tb, smtp: smtptest.Start(tb)}
	f.setStaff(numberedPeople(3)...)

	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*f.staff.Load())(w, r) }))
	tb.Cleanup(service.Close)

	source, err := staff.New(staff.Config{URL: service.URL + "/{date}"})
	require.NoError(tb, err)

	mailer, err := smtp.New(smtp.Config{URL: strings.Replace(f.smtp.URL, "://", "://dakik:open-sesame@", 1)})
	require.NoError(tb, err)

	f.Server = start(tb, append([]dakiktest.Adjustment{func(config *app.Config) {
		config.Logger = slog.New(slog.NewTextHandler(&f.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		config.Mail = notification.Setup{
			Mailer: mailer, From: mail.Address{Name: "İnsan Kaynakları", Address: "ik@yonetim.example"}, SendTimeout: 2 * time.Minute, Staff: source,
		}
	}}, adjustments...)...)

	return f
}

func (f *fixture) enable() *fixture {
	f.t.Helper()

	f.addApprover(approverEmail)
	f.set(`"enabled": true, "timezone": "Europe/Istanbul", "allowed_domains": ["kurum.example"], "language": "LANGUAGE_ENGLISH"`)

	return f
}

// staffItem is one person in the staff service's answer.
type staffItem = map[string]any

func address(n int) string { return fmt.Sprintf("kisi%d@kurum.example", n) }

// numberedPeople returns people with the addresses 1 to count.
func numberedPeople(count int) (people []staffItem) {
	for n := 1; n <= count; n++ {
		people = append(people, staffItem{"name": fmt.Sprint("Çalışan ", n), "email": address(n), "title": "Uzman", "unit": "Muhasebe"})
	}

	return people
}

func (f *fixture) setStaff(people ...staffItem) {
	f.setStaffHandler(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(append([]staffItem{}, people...))
	})
}

func (f *fixture) setStaffHandler(handler http.HandlerFunc) { f.staff.Store(&handler) }

func (f *fixture) failStaff() {
	f.setStaffHandler(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
}

// replyFor is a hook that gives one address that answer.
func replyFor(to string, answer error) func(string) error {
	return func(address string) error {
		if address == to {
			return answer
		}

		return nil
	}
}

func (f *fixture) trySet(fields string) (*notificationv1.Settings, error) {
	f.t.Helper()

	settings := &notificationv1.Settings{}
	require.NoError(f.t, protojson.Unmarshal([]byte("{"+fields+"}"), settings))

	response, err := f.Notification.UpdateSettings(f.t.Context(), &notificationv1.UpdateSettingsRequest{Settings: settings})

	return response.GetSettings(), err
}

func (f *fixture) set(fields string) *notificationv1.Settings {
	f.t.Helper()

	settings, err := f.trySet(fields)
	require.NoError(f.t, err)

	return settings
}

func (f *fixture) addApprover(email string) {
	f.t.Helper()

	_, err := f.Notification.AddApprover(f.t.Context(), &notificationv1.AddApproverRequest{Email: email})
	require.NoError(f.t, err)
}

func (f *fixture) block(email string) {
	f.t.Helper()

	_, err := f.Notification.AddToBlocklist(f.t.Context(), &notificationv1.AddToBlocklistRequest{Email: email})
	require.NoError(f.t, err)
}

// tickOn runs every duty of a replica once, and logs their failures as the scheduler does.
func (f *fixture) tickOn(server *dakiktest.Server) (failures error) {
	for _, duty := range server.Replica.Notification.Duties() {
		failures = errors.Join(failures, duty.Run(f.t.Context()))
	}

	fmt.Fprintln(&f.log, failures)

	return failures
}

func (f *fixture) tryTick() error { return f.tickOn(f.Server) }

// tick moves the clock, and then runs every duty.
func (f *fixture) tick(after time.Duration) {
	f.t.Helper()

	f.Clock.Advance(after)
	require.NoError(f.t, f.tryTick())
}

func (f *fixture) tryApprove(date string) error {
	_, err := f.Notification.ApproveRun(f.t.Context(), &notificationv1.ApproveRunRequest{Date: date})

	return err
}

// approveToday leaves the day approved and the clock at the notification time, with nobody mailed yet.
func (f *fixture) approveToday() {
	f.t.Helper()

	f.tick(time.Minute)
	require.NoError(f.t, f.tryApprove(today))
	f.Clock.Advance(time.Hour)
}

func (f *fixture) run(date string) *notificationv1.Run {
	f.t.Helper()

	response, err := f.Notification.GetRun(f.t.Context(), &notificationv1.GetRunRequest{Date: date})
	require.NoError(f.t, err)

	return response.GetRun()
}

func (f *fixture) runs() []*notificationv1.Run {
	f.t.Helper()

	response, err := f.Notification.ListRuns(f.t.Context(), &notificationv1.ListRunsRequest{})
	require.NoError(f.t, err)

	return response.GetRuns()
}

func (f *fixture) recipients(date string) []*notificationv1.Recipient {
	f.t.Helper()

	response, err := f.Notification.ListRecipients(f.t.Context(), &notificationv1.ListRecipientsRequest{Date: date, PageSize: 1000})
	require.NoError(f.t, err)

	return response.GetRecipients()
}

func (f *fixture) stage(date string) string {
	f.t.Helper()

	return strings.TrimPrefix(f.run(date).GetStage().String(), "RUN_STAGE_")
}

func (f *fixture) lastApproverMail() smtptest.Mail {
	f.t.Helper()

	mails := f.inbox(approverEmail)
	require.NotEmpty(f.t, mails)

	return mails[len(mails)-1]
}

// states describes what became of each of today's people, as in "SENT EXCLUDED:MANUAL".
func (f *fixture) states() string {
	f.t.Helper()

	var words []string

	for _, recipient := range f.recipients(today) {
		word := strings.TrimPrefix(recipient.GetStatus().String(), "RECIPIENT_STATUS_")
		if reason := recipient.GetExclusionReason(); reason != 0 {
			word += ":" + strings.TrimPrefix(reason.String(), "EXCLUSION_REASON_")
		}

		words = append(words, word)
	}

	return strings.Join(words, " ")
}

// greetedAddresses returns the address of each mail that did not go to an approver.
func (f *fixture) greetedAddresses() (addresses []string) {
	for _, arrived := range f.smtp.Mails() {
		if !strings.HasSuffix(arrived.To, "@yonetim.example") {
			addresses = append(addresses, arrived.To)
		}
	}

	return addresses
}

func (f *fixture) inbox(of string) (mails []smtptest.Mail) {
	for _, arrived := range f.smtp.Mails() {
		if arrived.To == of {
			mails = append(mails, arrived)
		}
	}

	return mails
}

func (f *fixture) subjects(of string) (subjects []string) {
	for _, arrived := range f.inbox(of) {
		subjects = append(subjects, arrived.Subject)
	}

	return subjects
}

func (f *fixture) failing() []*notificationv1.FailingDuty {
	f.t.Helper()

	status, err := f.Admin.GetStatus(f.t.Context(), &adminv1.GetStatusRequest{})
	require.NoError(f.t, err)

	return status.GetFailingDuties()
}

func (f *fixture) exec(statement string) error {
	conn := postgrestest.Connect(f.t, f.DatabaseURL)
	defer conn.Close(f.t.Context())

	_, err := conn.Exec(f.t.Context(), statement)

	return err
}

func requireError(t *testing.T, err error, code connect.Code, reason, message string) {
	t.Helper()
	require.Equal(t, code, connect.CodeOf(err), err)
	require.Equal(t, apiv1.ErrorReason(apiv1.ErrorReason_value["ERROR_REASON_"+reason]), client.Reason(err), err)
	require.ErrorContains(t, err, message)
}

func (f *fixture) await(condition func() bool) {
	f.t.Helper()
	require.Eventually(f.t, condition, time.Minute, 10*time.Millisecond)
}
