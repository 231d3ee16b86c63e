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

	chief = "mudur@yonetim.example"

	pendingApproval = notificationv1.RunStatus_RUN_STATUS_PENDING_APPROVAL
	approved        = notificationv1.RunStatus_RUN_STATUS_APPROVED
	sent            = notificationv1.RunStatus_RUN_STATUS_SENT
	cancelled       = notificationv1.RunStatus_RUN_STATUS_CANCELLED
)

// office is a server with a real mail server and a real staff service.
type office struct {
	*dakiktest.Server

	t       testing.TB
	mailbox *smtptest.Server
	staff   atomic.Pointer[http.HandlerFunc]
	log     lockedBuffer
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

type starter = func(testing.TB, ...dakiktest.Adjustment) *dakiktest.Server

// newOffice has the daily mail enabled, in English, with one approver and three people a day.
func newOffice(t *testing.T, adjustments ...dakiktest.Adjustment) *office {
	t.Helper()
	t.Parallel()

	return openOffice(t, dakiktest.Start, adjustments...).enable()
}

func openOffice(tb testing.TB, start starter, adjustments ...dakiktest.Adjustment) *office {
	tb.Helper()

	o := &office{t: tb, mailbox: smtptest.Start(tb)}
	o.employ(numbered(3)...)

	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*o.staff.Load())(w, r) }))
	tb.Cleanup(service.Close)

	source, err := staff.New(staff.Config{URL: service.URL + "/{date}"})
	require.NoError(tb, err)

	mailer, err := smtp.New(smtp.Config{URL: strings.Replace(o.mailbox.URL, "://", "://dakik:open-sesame@", 1)})
	require.NoError(tb, err)

	o.Server = start(tb, append([]dakiktest.Adjustment{func(config *app.Config) {
		config.Logger = slog.New(slog.NewTextHandler(&o.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		config.Mail = notification.Setup{
			Mailer: mailer, From: mail.Address{Name: "İnsan Kaynakları", Address: "ik@yonetim.example"}, SendTimeout: 2 * time.Minute, Staff: source,
		}
	}}, adjustments...)...)

	return o
}

func (o *office) enable() *office {
	o.t.Helper()

	o.addApprover(chief)
	o.set(`"enabled": true, "timezone": "Europe/Istanbul", "allowed_domains": ["kurum.example"], "language": "LANGUAGE_ENGLISH"`)

	return o
}

type person = map[string]any

func address(n int) string { return fmt.Sprintf("kisi%d@kurum.example", n) }

// numbered returns people with the addresses 1 to count.
func numbered(count int) (people []person) {
	for n := 1; n <= count; n++ {
		people = append(people, person{"name": fmt.Sprint("Çalışan ", n), "email": address(n), "title": "Uzman", "unit": "Muhasebe"})
	}

	return people
}

func (o *office) employ(people ...person) {
	o.answerWith(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(append([]person{}, people...))
	})
}

func (o *office) answerWith(handler http.HandlerFunc) { o.staff.Store(&handler) }

func (o *office) breakStaff() {
	o.answerWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
}

// refuse is a hook that gives one address that answer.
func refuse(to string, answer error) func(string) error {
	return func(address string) error {
		if address == to {
			return answer
		}

		return nil
	}
}

func (o *office) trySet(fields string) (*notificationv1.Settings, error) {
	o.t.Helper()

	settings := &notificationv1.Settings{}
	require.NoError(o.t, protojson.Unmarshal([]byte("{"+fields+"}"), settings))

	response, err := o.Notification.UpdateSettings(o.t.Context(), &notificationv1.UpdateSettingsRequest{Settings: settings})

	return response.GetSettings(), err
}

func (o *office) set(fields string) *notificationv1.Settings {
	o.t.Helper()

	settings, err := o.trySet(fields)
	require.NoError(o.t, err)

	return settings
}

func (o *office) addApprover(email string) {
	o.t.Helper()

	_, err := o.Notification.AddApprover(o.t.Context(), &notificationv1.AddApproverRequest{Email: email})
	require.NoError(o.t, err)
}

func (o *office) block(email string) {
	o.t.Helper()

	_, err := o.Notification.AddToBlocklist(o.t.Context(), &notificationv1.AddToBlocklistRequest{Email: email})
	require.NoError(o.t, err)
}

// tickOn runs every duty of a replica once, and logs their failures as the scheduler does.
func (o *office) tickOn(server *dakiktest.Server) (failures error) {
	for _, duty := range server.Replica.Notification.Duties() {
		failures = errors.Join(failures, duty.Run(o.t.Context()))
	}

	fmt.Fprintln(&o.log, failures)

	return failures
}

func (o *office) tryTick() error { return o.tickOn(o.Server) }

// tick moves the clock, and then runs every duty.
func (o *office) tick(after time.Duration) {
	o.t.Helper()

	o.Clock.Advance(after)
	require.NoError(o.t, o.tryTick())
}

func (o *office) tryApprove(date string) error {
	_, err := o.Notification.ApproveRun(o.t.Context(), &notificationv1.ApproveRunRequest{Date: date})

	return err
}

// approveToday leaves the day approved and the clock at the notification time, with nobody mailed yet.
func (o *office) approveToday() {
	o.t.Helper()

	o.tick(time.Minute)
	require.NoError(o.t, o.tryApprove(today))
	o.Clock.Advance(time.Hour)
}

func (o *office) run(date string) *notificationv1.Run {
	o.t.Helper()

	response, err := o.Notification.GetRun(o.t.Context(), &notificationv1.GetRunRequest{Date: date})
	require.NoError(o.t, err)

	return response.GetRun()
}

func (o *office) runs() []*notificationv1.Run {
	o.t.Helper()

	response, err := o.Notification.ListRuns(o.t.Context(), &notificationv1.ListRunsRequest{})
	require.NoError(o.t, err)

	return response.GetRuns()
}

func (o *office) recipients(date string) []*notificationv1.Recipient {
	o.t.Helper()

	response, err := o.Notification.ListRecipients(o.t.Context(), &notificationv1.ListRecipientsRequest{Date: date, PageSize: 1000})
	require.NoError(o.t, err)

	return response.GetRecipients()
}

// states spells out what became of each of today's people, as in "SENT EXCLUDED:MANUAL".
func (o *office) states() string {
	o.t.Helper()

	var words []string

	for _, recipient := range o.recipients(today) {
		word := strings.TrimPrefix(recipient.GetStatus().String(), "RECIPIENT_STATUS_")
		if reason := recipient.GetExclusionReason(); reason != 0 {
			word += ":" + strings.TrimPrefix(reason.String(), "EXCLUSION_REASON_")
		}

		words = append(words, word)
	}

	return strings.Join(words, " ")
}

// greeted returns the address of each mail that did not go to an approver.
func (o *office) greeted() (addresses []string) {
	for _, arrived := range o.mailbox.Mails() {
		if !strings.HasSuffix(arrived.To, "@yonetim.example") {
			addresses = append(addresses, arrived.To)
		}
	}

	return addresses
}

func (o *office) inbox(of string) (mails []smtptest.Mail) {
	for _, arrived := range o.mailbox.Mails() {
		if arrived.To == of {
			mails = append(mails, arrived)
		}
	}

	return mails
}

func (o *office) subjects(of string) (subjects []string) {
	for _, arrived := range o.inbox(of) {
		subjects = append(subjects, arrived.Subject)
	}

	return subjects
}

func (o *office) failing() []*notificationv1.FailingDuty {
	o.t.Helper()

	status, err := o.Admin.GetStatus(o.t.Context(), &adminv1.GetStatusRequest{})
	require.NoError(o.t, err)

	return status.GetFailingDuties()
}

func (o *office) exec(statement string) error {
	conn := postgrestest.Connect(o.t, o.DatabaseURL)
	defer conn.Close(o.t.Context())

	_, err := conn.Exec(o.t.Context(), statement)

	return err
}

func requireRefusal(t *testing.T, err error, code connect.Code, reason, complaint string) {
	t.Helper()
	require.Equal(t, code, connect.CodeOf(err), err)
	require.Equal(t, apiv1.ErrorReason(apiv1.ErrorReason_value["ERROR_REASON_"+reason]), client.Reason(err), err)
	require.ErrorContains(t, err, complaint)
}
