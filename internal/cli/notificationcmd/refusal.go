package notificationcmd

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
)

// fieldPath picks the name out of a path such as settings.holidays[2].
var fieldPath = regexp.MustCompile(`^(?:(?:settings|draft|upload)\.)?([a-z_]+)`)

// renamedFields are those whose flag or argument has another name.
var renamedFields = map[string]string{
	"last_date": "--through", "active_statuses": "--active", "inactive_statuses": "--inactive", "filters": "--keep or --drop",
	"recipient_id": "--recipient", "recipient_ids": "<id>", "columns": "--column", "content": "<file>",
}

// nextSteps are the commands that do what a refusal asks for.
var nextSteps = map[apiv1.ErrorReason]string{
	apiv1.ErrorReason_ERROR_REASON_MAIL_DISABLED:          "dakik notification enable",
	apiv1.ErrorReason_ERROR_REASON_PREREQUISITE_MISSING:   "see dakik notification settings",
	apiv1.ErrorReason_ERROR_REASON_STALE_ETAG:             "dakik notification settings",
	apiv1.ErrorReason_ERROR_REASON_ALREADY_DECIDED:        "dakik notification exclude DATE --all-pending stops an approved day",
	apiv1.ErrorReason_ERROR_REASON_IMAGE_IN_USE:           "dakik notification set --body-template",
	apiv1.ErrorReason_ERROR_REASON_REMOVALS_NOT_CONFIRMED: "--dry-run shows who goes, and --confirm-removals goes ahead",
}

// Reword puts the server's refusal of a command in terms of its flags. It returns any other error, or nil, as it is.
func Reword(err error, flags []*kong.Flag) error {
	violations, next := client.Violations(err), nextSteps[client.Reason(err)]
	if len(violations) == 0 && next == "" {
		return err
	}

	var renames []string
	for _, violation := range violations {
		renames = append(renames, violation.GetField()+": ", flagOf(violation.GetField(), flags)+": ")
	}

	renames = append(renames, "approval_time", "--approval-time")

	return errors.New(strings.NewReplacer(renames...).Replace(err.Error()) + format.If(next != "", " ("+next+")"))
}

// flagOf writes an argument as the usage line does.
func flagOf(field string, flags []*kong.Flag) string {
	match := fieldPath.FindStringSubmatch(field)
	if match == nil {
		return field
	}

	name := strings.ReplaceAll(match[1], "_", "-")
	if slices.ContainsFunc(flags, func(flag *kong.Flag) bool { return flag.Name == name }) {
		return "--" + name
	}

	return cmp.Or(renamedFields[match[1]], "<"+name+">")
}
