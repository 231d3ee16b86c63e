package notification

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/mailsettings"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/calendar"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const timeOfDayLayout = "15:04"

var (
	languages   = convert.NewEnum[mailsettings.Language, notificationv1.Language]()
	leapDays    = convert.NewEnum[mailsettings.LeapDay, notificationv1.LeapDay]()
	bodyFormats = convert.NewEnum[mailsettings.BodyFormat, notificationv1.BodyFormat]()
)

// settings are the stored settings at one instant.
type settings struct {
	*ent.MailSettings

	now   time.Time
	doubt schedule.Doubt
	zone  *time.Location
}

func (s *Service) loadSettings(ctx context.Context, client *ent.Client) (settings, error) {
	row, err := client.MailSettings.Query().Only(ctx)
	if err != nil {
		return settings{}, err
	}

	zone, err := schedule.LoadZone(row.Timezone)
	now := s.now()

	return settings{MailSettings: row, now: now, doubt: clock.Doubt(s.clock, now), zone: zone}, err
}

// earliest is the time that the daily mail goes by, so that a jump of the clock ends no day and begins none.
func (s settings) earliest() time.Time {
	return s.doubt.Earliest(s.now)
}

// dateIsSure reports whether it is the same day with a recent jump of the clock as without.
func (s settings) dateIsSure() bool {
	return formatDate(s.now.In(s.zone)) == formatDate(s.now.Add(-s.doubt.AheadBy).In(s.zone))
}

// today is a date. Dates are kept as their midnight in UTC, whatever the zone.
func (s settings) today() time.Time {
	return s.dateOf(s.earliest())
}

func (s settings) yesterday() time.Time {
	return s.today().AddDate(0, 0, -1)
}

func (s settings) dateOf(instant time.Time) time.Time {
	year, month, day := instant.In(s.zone).Date()

	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// hasReached goes by the wall clock, so a time that daylight saving skips comes as the gap ends.
func (s settings) hasReached(date time.Time, timeOfDay string) bool {
	return date.Before(s.today()) || date.Equal(s.today()) && s.earliest().In(s.zone).Format(timeOfDayLayout) >= timeOfDay
}

// isDue reports whether a day's mails may go. One that was prepared ahead, and passed without Dakik, goes with the day
// whose approval mail names it as late.
func (s settings) isDue(row *ent.Day) bool {
	preparedAhead := row.AnnouncedAt == nil || !row.AnnouncedAt.Equal(row.CreatedAt)

	switch {
	case !preparedAhead || !row.Date.Before(s.today()) || row.Status != day.StatusApproved:
		return s.hasReached(row.Date, s.NotificationTime)
	case row.AnnouncedAt == nil:
		return false
	default:
		return s.hasReached(s.dateOf(*row.AnnouncedAt), s.NotificationTime)
	}
}

func (s settings) calendar() calendar.Calendar {
	return calendar.Calendar{WorkingDays: s.WorkingDays, Holidays: s.Holidays}
}

func (s settings) requireEnabled() error {
	if s.Enabled {
		return nil
	}

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_MAIL_DISABLED, "the daily mail is switched off; switch it on first")
}

// GetSettings returns the settings, and how the daily mail is doing.
func (s *Service) GetSettings(ctx context.Context, _ *notificationv1.GetSettingsRequest) (*notificationv1.GetSettingsResponse, error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	missing, err := s.missingPrerequisites(ctx, s.db.Client, current.MailSettings)
	if err != nil {
		return nil, err
	}

	failing, err := s.FailingDuties(ctx)
	builtIn := render.WithDefaults(column.Greeting{Language: string(current.Language)})

	return &notificationv1.GetSettingsResponse{
		Settings: encodeSettings(current.MailSettings),
		Readiness: &notificationv1.Readiness{
			Today:                  formatDate(current.today()),
			Missing:                missing,
			DryRun:                 s.setup.DryRun,
			BuiltInSubjectTemplate: builtIn.Subject,
			BuiltInBodyTemplate:    builtIn.Body,
			NotificationDue:        current.hasReached(current.today(), current.NotificationTime),
			OptOutLinks:            s.optOutLinks,
			LastPreparableDate:     formatDate(calendar.LastPreparable(current.today())),
		},
		FailingDuties: failing,
	}, err
}

func encodeSettings(row *ent.MailSettings) *notificationv1.Settings {
	return &notificationv1.Settings{
		Enabled:               new(row.Enabled),
		AutoApprove:           new(row.AutoApprove),
		ApprovalTime:          row.ApprovalTime,
		NotificationTime:      row.NotificationTime,
		Timezone:              row.Timezone,
		AllowedDomains:        row.AllowedDomains,
		Language:              languages.Encode(row.Language),
		SubjectTemplate:       row.SubjectTemplate,
		BodyTemplate:          row.BodyTemplate,
		FailureAlertThreshold: new(row.FailureAlertThreshold),
		RetentionDays:         new(row.RetentionDays),
		LeapDay:               leapDays.Encode(row.LeapDay),
		WorkingDays:           list.Map(row.WorkingDays, func(day int) notificationv1.Weekday { return notificationv1.Weekday(day) }),
		Holidays:              row.Holidays,
		ReminderTime:          row.ReminderTime,
		BodyFormat:            bodyFormats.Encode(row.BodyFormat),
		SenderName:            row.SenderName,
		ReplyTo:               row.ReplyTo,
		Etag:                  convert.Etag(row.Version),
		UpdatedAt:             convert.Timestamp(row.UpdatedAt),
	}
}
