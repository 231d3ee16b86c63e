package render

import (
	"cmp"
	"regexp"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/column"
)

// A field's name in brackets, as a form letter or a mail merge has it, unless it is the text of a Markdown link.
var mergeField = regexp.MustCompile(`(?i)([{\[«<]+ *(?:(?:(?:personel |çalışan )?(?:ve )?(?:soy)?ad(?:[ıi](?:n[ıi]z)?)?|` +
	`(?:soy)?[iİ]s[iİ]m|[uü]nvan[ıi]?|b[iİ]r[iİ]m[iİ]?|tar[iİ]h|` +
	`(?:first|last|full|sur)?[ _]?name|title|unit|date)[ _/-]*){1,3}[}\]»>]+)(?:[^(\[]|$)`)

// CheckMergeFields refuses an edited template that would greet everybody as "{Ad Soyad}". ParseGreeting does not, since
// a stored template must go on rendering.
func CheckMergeFields(stored, edited column.Greeting) error {
	return cmp.Or(checkMergeFields("subject_template", stored.Subject, edited.Subject), checkMergeFields("body_template", stored.Body, edited.Body))
}

func checkMergeFields(field, stored, edited string) error {
	match := mergeField.FindStringSubmatchIndex(edited)
	if match == nil || edited == stored {
		return nil
	}

	err := placeholderError(edited, match[2], edited[match[2]:match[3]])

	return apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_TEMPLATE, field, "%v", err).WithCauseOf(err)
}
