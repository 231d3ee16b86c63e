package render_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/render"
)

func FuzzATemplateThatIsAcceptedRendersForAnybody(f *testing.F) {
	f.Add("Dear {{if .Name}}{{.Name}}{{else if .Unit}}{{.Unit}}{{end}} {{- /* a remark */}}", "<b>")
	f.Add(`{{define "line"}}{{template "line"}}{{end}}`, "")
	f.Add(`{{define "line"}}a{{end}}`, "")
	f.Add("{{$a := .Name}}{{.Name.Length}}", "")
	f.Add("{{/* only a remark */}}", "")

	f.Fuzz(func(t *testing.T, source, name string) {
		parsed, err := render.ParseGreeting(column.Greeting{Language: "english", Subject: source, Body: source})
		if err != nil {
			return
		}

		rendered := parsed.Render(person.Person{Name: name}.Sanitize(), time.Time{})
		require.NotRegexp(t, "[\r\n]", rendered.GetSubject())
		require.NotContains(t, rendered.GetHtml(), "<b>")
	})
}
