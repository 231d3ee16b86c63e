package rosterfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
)

func TestConflictsWithAPreparedDay(t *testing.T) {
	type people = []rosterfile.PreparedPerson

	pending := people{{Name: "Ada", Email: "a@x.example", Pending: true}}

	for name, test := range map[string]struct {
		day            people
		rows, expected string
	}{
		"the same":              {pending, "Ada;a@x.example;1.3", ""},
		"a new name":            {pending, "Ada Su;a@x.example;1.3", "[RENAMED Ada Su]"},
		"a new title":           {pending, "Ada;a@x.example;1.3;Dr.", "[RENAMED Ada]"},
		"a shared address":      {pending, "Can;a@x.example;1.3\nAda;a@x.example;1.3", ""},
		"a new address":         {pending, "Ada Su;b@x.example;1.3", "[REMOVED Ada][NOT_LISTED Ada Su]"},
		"another day":           {pending, "Ada;a@x.example;2.3", "[REMOVED Ada]"},
		"an empty day":          {nil, "Ada;a@x.example;1.3\nAda;a@x.example;1.3", "[NOT_LISTED Ada]"},
		"nobody to write to":    {nil, "Ada;blocked@x.example;1.3\nCan;yok;1.3", ""},
		"already mailed":        {people{{Name: "Ada", Email: "a@x.example"}}, "Ada Su;a@x.example;1.3", ""},
		"back again":            {people{{Name: "Ada", Email: "a@x.example", Removed: true}}, "Ada;a@x.example;1.3", "[RETURNED Ada]"},
		"the other day's 29.02": {pending, "Ada;a@x.example;29.2\nCan;b@x.example;29.2", ""},
	} {
		_, next, err := read(t, request(t, "name;email;date;title\n"+test.rows, ""), "UTC")
		require.NoError(t, err, name)

		days := []rosterfile.PreparedDay{{Date: time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC), People: test.day}}
		found := list.Map(rosterfile.Conflicts(days, next.Entries, map[string]bool{"blocked@x.example": true}),
			func(one *notificationv1.PreparedDayConflict) string {
				return "[" + strings.TrimPrefix(one.GetKind().String(), "CONFLICT_KIND_") + " " + one.GetName() + "]"
			})

		require.Equal(t, test.expected, strings.Join(found, ""), name)
	}
}
