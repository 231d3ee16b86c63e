package notification_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
)

// causeOf is a refusal's cause and arguments, as the client gets them.
func causeOf(err error) string {
	cause, arguments := client.Cause(err)

	return strings.TrimPrefix(cause.String(), "ERROR_CAUSE_") + strings.TrimPrefix(fmt.Sprint(arguments), "map")
}

func TestARefusalCarriesItsCauseToTheClient(t *testing.T) {
	f := newRosterFixture(t)

	const markdown = `"body_format": "BODY_FORMAT_MARKDOWN", "body_template": `

	for fields, expected := range map[string]string{
		`"reply_to": "a@bılgı.example"`:                        "DOTLESS_I[]",
		`"reply_to": "a%b@example.org"`:                        "UNSPECIFIED[]",
		`"timezone": "Ankara"`:                                 "NOT_A_ZONE[text:Ankara]",
		`"holidays": ["yarın"]`:                                "NOT_A_DATE[text:yarın]",
		`"subject_template": "{{.Name"`:                        "TEMPLATE_SYNTAX[]",
		`"body_template": "Sayın\n{{.Ad}}"`:                    "UNKNOWN_PLACEHOLDER[line:2 text:{{.Ad}}]",
		markdown + `"Sayın <b>{{.Name}}</b>"`:                  "HTML_IN_MARKDOWN[text:“<b>”]",
		markdown + `"a {{if .Unit}}b{{else}}![](logo){{end}}"`: "UNKNOWN_IMAGE[name:“logo”]",
	} {
		_, err := f.trySet(fields)
		require.Error(t, err)
		require.Equal(t, expected, causeOf(err), fields)
	}
}
