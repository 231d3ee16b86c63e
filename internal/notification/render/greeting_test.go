package render_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/render"
)

var (
	firstOfMarch = time.Date(2027, 3, 1, 0, 0, 0, 0, time.UTC)
	ayse         = person.Person{Name: "Ayşe Işık", Email: "ayse@example.org", Title: "Dr.", Unit: "Fizik"}
)

func FuzzATemplateThatIsAcceptedRendersForAnybody(f *testing.F) {
	f.Add("Dear {{if .Name}}{{.Name}}{{else if .Unit}}{{.Unit}}{{end}} {{- /* a remark */}}", "<b>")
	f.Add(`{{define "line"}}{{template "line"}}{{end}}`, "")
	f.Add(`{{define "line"}}a{{end}}`, "")
	f.Add("{{$a := .Name}}{{.Name.Length}}", "")
	f.Add("{{/* only a remark */}}", "")

	f.Fuzz(func(t *testing.T, source, name string) {
		parsed, err := render.ParseGreeting(column.Greeting{Language: "english", Subject: source, Body: source}, nil)
		if err != nil {
			return
		}

		rendered, _ := parsed.Render(person.Person{Name: name}.Sanitize(), time.Time{}, "")
		require.NotRegexp(t, "[\r\n]", rendered.GetSubject())
		require.NotContains(t, rendered.GetHtml(), "<b>")
	})
}

// The expected mail is what v0.1.0 made of these templates.
func TestAPlainTemplateRendersAsItAlwaysHas(t *testing.T) {
	greeting, err := render.ParseGreeting(column.Greeting{
		Language: "turkish",
		Subject:  "{{.Name}} & <siz>",
		Body: "  # Sayın **{{if .Title}}{{.Title}} {{end}}{{.Name}}**,\r\n\r\n\r\n![Logo](logo) <i>1+1</i> 'a' \"b\"\n" +
			"\t- {{.Unit}}\r{{.Email}}  \n \n{{.Date}}\n\n",
	}, uploaded)
	require.NoError(t, err)

	rendered, images := greeting.Render(person.Person{Name: "Ayşe <b> O'Neil", Email: "a+b@example.org", Title: "Dr."}, firstOfMarch, "")
	assert.Empty(t, images)
	assert.Equal(t, "Ayşe <b> O'Neil & <siz>", rendered.GetSubject())
	assert.Equal(t, "# Sayın **Dr. Ayşe <b> O'Neil**,\n\n\n![Logo](logo) <i>1+1</i> 'a' \"b\"\n\t- \na+b@example.org  \n \n1 Mart 2027\n",
		rendered.GetText())
	assert.Equal(t, `<!doctype html>
<html lang="tr">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Ayşe &lt;b&gt; O&#39;Neil &amp; &lt;siz&gt;</title>
</head>
<body style="margin: 0; padding: 24px; font-family: 'Segoe UI', Helvetica, Arial, sans-serif; font-size: 16px; line-height: 1.5">
<div style="max-width: 560px">
<p># Sayın **Dr. Ayşe &lt;b&gt; O&#39;Neil**,</p>
<p>![Logo](logo) &lt;i&gt;1&#43;1&lt;/i&gt; &#39;a&#39; &#34;b&#34;<br>	- <br>a&#43;b@example.org  <br> <br>1 Mart 2027</p>
</div>
</body>
</html>
`, rendered.GetHtml())
}

func TestTheOptOutLinkEndsBothParts(t *testing.T) {
	const link = "https://dakik.example.org/opt-out?a=1&b=2"

	for language, words := range map[string][2]string{
		"turkish": {"Bu kutlamaları almak istemiyor musunuz?", "Listeden çıkın"},
		"english": {"Would you rather not get these greetings?", "Opt out"},
	} {
		for _, markdown := range []bool{false, true} {
			greeting, err := render.ParseGreeting(column.Greeting{Language: language, Body: "Hi", Markdown: markdown}, nil)
			require.NoError(t, err)

			rendered, _ := greeting.Render(ayse, firstOfMarch, link)
			assert.Equal(t, "Hi\n\n-- \n"+words[0]+" "+words[1]+":\n"+link+"\n", rendered.GetText())
			assert.Contains(t, withoutStyles(rendered.GetHtml()),
				"<p>"+words[0]+` <a href="https://dakik.example.org/opt-out?a=1&amp;b=2">`+words[1]+"</a></p>")

			rendered, _ = greeting.Render(ayse, firstOfMarch, "")
			assert.NotContains(t, rendered.GetText()+rendered.GetHtml(), words[1])
		}
	}
}

const letter = `![Örnek Üniversitesi](logo "width=200")

# İyi ki doğdunuz!

Sayın **{{.Title}} {{.Name}}**,

Doğum gününüzü içtenlikle kutlar, yeni yaşınızın size ve sevdiklerinize sağlık, mutluluk ve başarı getirmesini dileriz.
{{if .Unit}}{{.Unit}} ailesi olarak *iyi ki aramızdasınız* diyoruz.{{end}}

![Doğum günü kartı](card)

Saygılarımızla,
[Personel Daire Başkanlığı](https://personel.example.org)`

func BenchmarkRender(b *testing.B) {
	for name, source := range map[string]column.Greeting{
		"plain":    {Language: "turkish"},
		"markdown": {Language: "turkish", Body: letter, Markdown: true},
	} {
		greeting, err := render.ParseGreeting(source, uploaded)
		require.NoError(b, err)

		for _, image := range greeting.Images() {
			greeting.SetImageContent(image, make([]byte, image.Size))
		}

		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()

			for b.Loop() {
				greeting.Render(ayse, firstOfMarch, "")
			}
		})
	}
}

// BenchmarkParseGreeting is what a change of the greeting costs. The bodies but the first are as long as may be, and differ
// for every set of empty fields.
func BenchmarkParseGreeting(b *testing.B) {
	const conditions = "{{if .Name}}a{{end}}{{if .Email}}b{{end}}{{if .Title}}c{{end}}{{if .Unit}}d{{end}} "

	for name, body := range map[string]string{
		"letter":   letter,
		"long":     conditions + strings.Repeat("Nice *mutlu* yıllara!\n\n", 430),
		"brackets": conditions + strings.Repeat("[", 1000) + strings.Repeat("]", 8900),
		"stars":    conditions + strings.Repeat("*aaaaaaaaaaaaaaaa_ ", 500),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := render.ParseGreeting(column.Greeting{Language: "turkish", Body: body, Markdown: true}, uploaded)
				require.NoError(b, err)
			}
		})
	}
}
