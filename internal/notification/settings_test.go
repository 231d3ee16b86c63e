package notification_test

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/dakik-dev/dakik/ent/schema"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func (f *fixture) settings() *notificationv1.Settings {
	f.t.Helper()

	response, err := f.Notification.GetSettings(f.t.Context(), &notificationv1.GetSettingsRequest{})
	require.NoError(f.t, err)

	return response.GetSettings()
}

func (f *fixture) audited(action string) []*adminv1.AuditEntry {
	f.t.Helper()

	response, err := f.Admin.ListAuditEntries(f.t.Context(), &adminv1.ListAuditEntriesRequest{Action: action})
	require.NoError(f.t, err)

	return response.GetEntries()
}

func TestTheFirstSettingsAreTheDefaults(t *testing.T) {
	t.Parallel()

	f := startFixture(t, dakiktest.Start)
	first := f.settings()

	require.JSONEq(t, `{"enabled": false, "autoApprove": false, "approvalTime": "09:00", "notificationTime": "10:00", "timezone": "UTC",
		"language": "LANGUAGE_TURKISH", "failureAlertThreshold": 5, "retentionDays": 62, "leapDay": "LEAP_DAY_FEBRUARY_28",
		"bodyFormat": "BODY_FORMAT_PLAIN", "etag": "1"}`, protojson.Format(first))

	f.enable().set(`"approval_time": "07:00", "retention_days": 3, "subject_template": "Hi"`)

	reset, err := f.Notification.UpdateSettings(t.Context(),
		&notificationv1.UpdateSettingsRequest{UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{
			"enabled", "auto_approve", "approval_time", "notification_time", "timezone", "allowed_domains", "language",
			"subject_template", "body_template", "failure_alert_threshold", "retention_days", "leap_day",
		}}})
	require.NoError(t, err)

	reset.Settings.Etag, reset.Settings.UpdatedAt = "1", nil
	require.True(t, proto.Equal(first, reset.GetSettings()), reset)
}

func TestEnablingNamesWhatIsMissing(t *testing.T) {
	t.Parallel()

	bare := &fixture{t: t, Server: dakiktest.Start(t)}

	_, err := bare.trySet(`"enabled": true`)
	requireError(t, err, connect.CodeFailedPrecondition, "PREREQUISITE_MISSING", "approver")
	require.Regexp(t, "domain.*mail server.*staff source", err.Error())
	require.False(t, bare.settings().GetEnabled())
	require.NoError(t, bare.tryTick())

	f := startFixture(t, dakiktest.Start)

	_, err = f.trySet(`"enabled": true, "allowed_domains": ["kurum.example"]`)
	require.ErrorContains(t, err, "needs an approver")
	require.NotContains(t, err.Error(), " and ")
}

func TestWhatIsNeededCannotBeTakenAwayWhileEnabled(t *testing.T) {
	f := newFixture(t)
	remove := &notificationv1.RemoveApproverRequest{Email: approverEmail}

	_, err := f.Notification.RemoveApprover(t.Context(), remove)
	requireError(t, err, connect.CodeFailedPrecondition, "PREREQUISITE_MISSING", "last approver")

	_, err = f.Notification.UpdateSettings(t.Context(),
		&notificationv1.UpdateSettingsRequest{UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"allowed_domains"}}})
	requireError(t, err, connect.CodeFailedPrecondition, "PREREQUISITE_MISSING", "domain")

	require.False(t, f.set(`"enabled": false`).GetEnabled(), "false needs no mask")

	_, err = f.Notification.RemoveApprover(t.Context(), remove)
	require.NoError(t, err)
}

func TestBadSettingsNameTheirFieldAndChangeNothing(t *testing.T) {
	f := newFixture(t)
	before := f.settings()

	for fields, message := range map[string]string{
		`"notification_time": "09:00"`:                         "settings.notification_time: 09:00 is not after approval_time",
		`"approval_time": "11:00"`:                             "settings.notification_time: 10:00 is not after approval_time, which is 11:00",
		`"approval_time": "24:00"`:                             "settings.approval_time",
		`"notification_time": "5pm"`:                           "settings.notification_time",
		`"timezone": "Istanbul"`:                               "settings.timezone",
		`"timezone": "Local"`:                                  "settings.timezone",
		`"allowed_domains": ["a.example", "ali@b.example"]`:    "settings.allowed_domains[1]",
		`"allowed_domains": ["a.example, b.example"]`:          "settings.allowed_domains[0]",
		`"allowed_domains": ["*"]`:                             "settings.allowed_domains[0]",
		`"allowed_domains": ["*kurum.example"]`:                "settings.allowed_domains[0]",
		`"allowed_domains": [""]`:                              "settings.allowed_domains[0]",
		`"retention_days": 63`:                                 "settings.retention_days",
		`"retention_days": 0`:                                  "settings.retention_days",
		`"failure_alert_threshold": 0`:                         "settings.failure_alert_threshold",
		`"language": 9`:                                        "settings.language",
		`"subject_template": "a\nb"`:                           "settings.subject_template: must be one line",
		`"subject_template": " "`:                              "settings.subject_template: says nothing",
		`"body_template": "Hi\n{{.Name"`:                       "settings.body_template: line 2: unclosed action",
		`"body_template": "Hi,\ndear {Name}"`:                  "line 2: {Name} is not allowed",
		`"body_template": "Merhaba,\nSayın {Ad Soyad},"`:       "settings.body_template: line 2: {Ad Soyad} is not allowed",
		`"body_template": "{.Name}},"`:                         "{.Name} is not allowed",
		`"body_template": "<!DOCTYPE html><p>Hi"`:              "is HTML or RTF",
		`"subject_template": "{{.Title}}"`:                     "says nothing",
		`"body_template": "{{name}}"`:                          "a template may hold {{.Name}}",
		`"body_template": "{{if .Unit}}\n{{.Surname}}{{end}}"`: "line 2: {{.Surname}} is not allowed",
		`"body_template": "{{if .Unit}}a{{else}}{{.}}{{end}}"`: "{{.}} is not allowed",
		`"body_template": "{{range 9999999999}}a{{end}}"`:      "is not allowed",
		`"body_template": "{{printf \"%999999d\" 1}}"`:         "is not allowed",
		`"body_template": "a{{define \"b\"}}b{{end}}"`:         "defines another template",
	} {
		_, err := f.trySet(fields)
		require.Equal(t, connect.CodeInvalidArgument, connect.CodeOf(err), fields)
		require.ErrorContains(t, err, message)
	}

	require.True(t, proto.Equal(before, f.settings()))
}

func TestSettingsAreStoredInOneForm(t *testing.T) {
	f := newFixture(t)
	stored := f.set(`"approval_time": " 8:05", "notification_time": "09.30", "allowed_domains": ["@Örnek.Example ", "*.OKUL.example", "xn--rnek-4qa.example"]`)

	require.Equal(t, "08:05 09:30 [xn--rnek-4qa.example *.okul.example]",
		fmt.Sprint(stored.GetApprovalTime(), " ", stored.GetNotificationTime(), " ", stored.GetAllowedDomains()))
}

func TestAnEtagAndADryRunGuardTheSettings(t *testing.T) {
	f := newFixture(t)
	request := &notificationv1.UpdateSettingsRequest{
		Settings: &notificationv1.Settings{AutoApprove: new(true)}, Etag: f.settings().GetEtag(), ValidateOnly: true,
	}

	tried, err := f.Notification.UpdateSettings(t.Context(), request)
	require.NoError(t, err)
	require.True(t, tried.GetSettings().GetAutoApprove())
	require.False(t, f.settings().GetAutoApprove())
	require.Len(t, f.audited("UpdateSettings"), 1)

	request.ValidateOnly = false

	_, err = f.Notification.UpdateSettings(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, true, f.audited("UpdateSettings")[0].GetAfter().AsMap()["auto_approve"])

	_, err = f.Notification.UpdateSettings(t.Context(), request)
	requireError(t, err, connect.CodeAborted, "STALE_ETAG", "etag")
}

func TestTheEntityKeepsTheTimesInOrder(t *testing.T) {
	t.Parallel()

	settings := postgrestest.Open(t, postgrestest.URL(t)).MailSettings

	require.ErrorIs(t, settings.UpdateOneID(1).SetApprovalTime("10:00").Exec(t.Context()), schema.ErrTimesOutOfOrder)
	require.ErrorIs(t, settings.UpdateOneID(1).SetNotificationTime("08:00").Exec(t.Context()), schema.ErrTimesOutOfOrder)
	require.ErrorIs(t, settings.Update().SetApprovalTime("12:00").SetNotificationTime("11:00").Exec(t.Context()), schema.ErrTimesOutOfOrder)
	require.NoError(t, settings.UpdateOneID(1).SetApprovalTime("09:59").Exec(t.Context()))
}

func TestAnAddressIsOnAListOnceInAnySpelling(t *testing.T) {
	f := newFixture(t)
	api, ctx := f.Notification, t.Context()

	add := &notificationv1.AddToBlocklistRequest{Email: " Ali <ALI@örnek.example>", Note: "asked", RequestId: "once"}
	for range 2 {
		added, err := api.AddToBlocklist(ctx, add)
		require.NoError(t, err)
		require.Equal(t, "ali@xn--rnek-4qa.example", added.GetEntry().GetEmail())
	}

	_, err := api.AddToBlocklist(ctx, &notificationv1.AddToBlocklistRequest{Email: "ali@xn--rnek-4qa.example"})
	requireError(t, err, connect.CodeAlreadyExists, "ALREADY_EXISTS", "already on the blocklist")

	_, err = api.AddApprover(ctx, &notificationv1.AddApproverRequest{Email: "MUDUR@yonetim.example "})
	requireError(t, err, connect.CodeAlreadyExists, "ALREADY_EXISTS", "already an approver")

	_, err = api.AddApprover(ctx, &notificationv1.AddApproverRequest{Email: "müdür@yonetim.example"})
	requireError(t, err, connect.CodeInvalidArgument, "INVALID_ADDRESS", "email: has a letter before the @ that is not ASCII")

	_, err = api.AddApprover(ctx, &notificationv1.AddApproverRequest{Email: "a@yonetim.example", ValidateOnly: true})
	require.NoError(t, err)

	approvers, err := api.ListApprovers(ctx, &notificationv1.ListApproversRequest{})
	require.NoError(t, err)
	require.Len(t, approvers.GetApprovers(), 1)

	f.block(address(1))

	_, err = api.RemoveFromBlocklist(ctx, &notificationv1.RemoveFromBlocklistRequest{Email: "Ali@Örnek.example"})
	require.NoError(t, err)

	_, err = api.RemoveFromBlocklist(ctx, &notificationv1.RemoveFromBlocklistRequest{Email: "ali@örnek.example"})
	requireError(t, err, connect.CodeNotFound, "NOT_FOUND", "not on the blocklist")

	f.block(address(2))

	first, err := api.ListBlocklist(ctx, &notificationv1.ListBlocklistRequest{PageSize: 1})
	require.NoError(t, err)
	require.Equal(t, address(1), first.GetEntries()[0].GetEmail())

	second, err := api.ListBlocklist(ctx, &notificationv1.ListBlocklistRequest{PageToken: first.GetNextPageToken()})
	require.NoError(t, err)
	require.Len(t, second.GetEntries(), 1)
	require.Equal(t, address(2), second.GetEntries()[0].GetEmail())
}

func TestReadinessSaysWhetherAnApprovalWouldSendAtOnce(t *testing.T) {
	f := newFixture(t)

	for _, step := range []struct {
		after time.Duration
		due   bool
	}{{time.Hour, false}, {time.Minute, true}, {14 * time.Hour, false}} {
		f.tick(step.after)

		got, err := f.Notification.GetSettings(t.Context(), &notificationv1.GetSettingsRequest{})
		require.NoError(t, err)
		require.Equal(t, step.due, got.GetReadiness().GetNotificationDue())
	}
}
