package notification

import (
	"cmp"
	"context"
	"strings"

	"github.com/dakik-dev/dakik/ent"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/list"
)

var prerequisiteWords = map[notificationv1.Prerequisite]string{
	notificationv1.Prerequisite_PREREQUISITE_APPROVER:       "an approver",
	notificationv1.Prerequisite_PREREQUISITE_ALLOWED_DOMAIN: "an allowed domain",
	notificationv1.Prerequisite_PREREQUISITE_MAIL_SERVER:    "a mail server (--smtp-url or --mail-dry-run)",
	notificationv1.Prerequisite_PREREQUISITE_STAFF_SOURCE:   "a staff source (--staff-url or an uploaded roster)",
}

func (s *Service) missingPrerequisites(
	ctx context.Context, client *ent.Client, row *ent.MailSettings,
) (missing []notificationv1.Prerequisite, err error) {
	hasApprover, err := client.Approver.Query().Exist(ctx)
	if !hasApprover {
		missing = append(missing, notificationv1.Prerequisite_PREREQUISITE_APPROVER)
	}

	if len(row.AllowedDomains) == 0 {
		missing = append(missing, notificationv1.Prerequisite_PREREQUISITE_ALLOWED_DOMAIN)
	}

	if s.setup.Mailer == nil {
		missing = append(missing, notificationv1.Prerequisite_PREREQUISITE_MAIL_SERVER)
	}

	hasRoster, rosterErr := client.Roster.Query().Exist(ctx)
	if s.setup.Staff == nil && !hasRoster {
		missing = append(missing, notificationv1.Prerequisite_PREREQUISITE_STAFF_SOURCE)
	}

	return missing, cmp.Or(err, rosterErr)
}

func (s *Service) requirePrerequisites(ctx context.Context, client *ent.Client, row *ent.MailSettings) error {
	missing, err := s.missingPrerequisites(ctx, client, row)
	if err != nil || len(missing) == 0 {
		return err
	}

	return prerequisiteError(missing...)
}

func prerequisiteError(missing ...notificationv1.Prerequisite) error {
	words := list.Map(missing, func(item notificationv1.Prerequisite) string { return prerequisiteWords[item] })

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_PREREQUISITE_MISSING, "the daily mail needs %s", strings.Join(words, " and "))
}
