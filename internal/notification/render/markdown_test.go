package render_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/render"
)

var uploaded = []render.Image{
	{ID: 7, Name: "card", ContentType: "image/jpeg", Size: 300 << 10, Width: 1120, Height: 600},
	{ID: 3, Name: "logo", ContentType: "image/png", Size: 4 << 10, Width: 180, Height: 60},
}

var (
	styles = regexp.MustCompile(` style="[^"]*"|\n`)
	page   = regexp.MustCompile(`<td align="left">(.*?)</td>`)
)

func withoutStyles(document string) string { return styles.ReplaceAllString(document, "") }

func parseMarkdown(body string) (*render.Greeting, error) {
	return render.ParseGreeting(column.Greeting{Language: "turkish", Subject: "Kutlarız", Body: body, Markdown: true}, uploaded)
}

// renderMarkdown returns the text, and what the body became in the HTML.
func renderMarkdown(t *testing.T, body string, to person.Person) (text, markup string) {
	t.Helper()

	greeting, err := parseMarkdown(body)
	require.NoError(t, err, body)

	rendered, _ := greeting.Render(to, firstOfMarch, "")

	return strings.TrimSuffix(rendered.GetText(), "\n"), page.FindStringSubmatch(withoutStyles(rendered.GetHtml()))[1]
}

func TestMarkdownAsTextAndAsHTML(t *testing.T) {
	for _, test := range []struct{ body, text, html string }{
		{"\uFEFF# Sayın **{{.Name}}**\r\n\r\n_Nice_ yıllara", "Sayın Ayşe Işık\n\nNice yıllara", "<h1>Sayın <strong>Ayşe Işık</strong></h1><p><em>Nice</em> yıllara</p>"},
		{"Başlık\n===", "Başlık", "<h1>Başlık</h1>"},
		{"Saygılar,\n**Rektör**\n{{.Date}}  \na\\\nb", "Saygılar,\nRektör\n1 Mart 2027\na\nb", "<p>Saygılar,<br><strong>Rektör</strong><br>1 Mart 2027<br>a<br>b</p>"},
		{"Saygılar\n---\nRektör\n--\nAnkara", "Saygılar\n\n----------\n\nRektör\n--\nAnkara", "<p>Saygılar</p><hr><p>Rektör<br>--<br>Ankara</p>"},
		{"a\n\n\t*Girinti*\n\n        b", "a\n\nGirinti\n\nb", "<p>a</p><p><em>Girinti</em></p><p>b</p>"},
		{"- a\n  b\n  * c\n- d\n\n9. e\n9. f", "- a\n  b\n  - c\n- d\n\n9. e\n10. f", `<ul><li>a<br>b<ul><li>c</li></ul></li><li>d</li></ul><ol start="9"><li>e</li><li>f</li></ol>`},
		{"> a\n> b", "> a\n> b", "<blockquote><p>a<br>b</p></blockquote>"},
		{"`**<b>&amp;`\n```\n<i> {{.Unit}}\n```", "**<b>&amp;\n\n<i> Fizik", "<p><code>**&lt;b&gt;&amp;amp;</code></p><pre>&lt;i&gt; Fizik</pre>"},
		{`\*\* \<b> &copy; \&amp; 1 < 2 * 3`, "** <b> © &amp; 1 < 2 * 3", "<p>** &lt;b&gt; © &amp;amp; 1 &lt; 2 * 3</p>"},
		{"[*Site*](https://example.org/ş?a=1&b=2)", "Site (https://example.org/%C5%9F?a=1&b=2)", `<p><a href="https://example.org/%C5%9F?a=1&amp;b=2"><em>Site</em></a></p>`},
		{"[example.org][1]\n\n[1]: https://example.org/", "https://example.org/", `<p><a href="https://example.org/">example.org</a></p>`},
		{"<https://example.org> <ik@example.org>", "https://example.org ik@example.org", `<p><a href="https://example.org">https://example.org</a> <a href="mailto:ik@example.org">ik@example.org</a></p>`},
		{"[Yazın](mailto:{{.Email}})", "Yazın (ayse@example.org)", `<p><a href="mailto:ayse@example.org">Yazın</a></p>`},
		{"![Logo](logo)\nSayın\n\n![{{.Name}}](card)\n\nSon", "Sayın\n\nSon", `<p><img src="cid:logo.3@dakik" alt="Logo" width="180"><br>Sayın</p><p><img src="cid:card.7@dakik" alt="Ayşe Işık" width="560"></p><p>Son</p>`},
		{`[![Okul](logo "width=90")](https://example.org)`, "Okul (https://example.org)", `<p><a href="https://example.org"><img src="cid:logo.3@dakik" alt="Okul" width="90"></a></p>`},
		{"![](card)", "Kutlarız", `<p><img src="cid:card.7@dakik" alt="" width="560"></p>`},
	} {
		text, markup := renderMarkdown(t, test.body, ayse)
		assert.Equal(t, test.text, text)
		assert.Equal(t, test.html, markup)
	}
}

func TestEmptyFieldsLeaveNoMarkupBehind(t *testing.T) {
	const body = "Sayın **{{.Title}} {{.Name}}**\n\n*{{.Unit}}*\n\n{{if .Unit}}- {{.Unit}}{{else if .Email}}# Hepimiz{{end}}"

	text, markup := renderMarkdown(t, body, person.Person{Name: "Ali", Email: "ali@example.org"})
	assert.Equal(t, "Sayın Ali\n\nHepimiz", text)
	assert.Equal(t, "<p>Sayın <strong> Ali</strong></p><p><em></em></p><h1>Hepimiz</h1>", markup)

	text, _ = renderMarkdown(t, body, ayse)
	assert.Equal(t, "Sayın Dr. Ayşe Işık\n\nFizik\n\n- Fizik", text)
}

// everyPosition has a field wherever one may stand, but for a link's destination.
const everyPosition = "{{.Name}}\n{{.Name}}\n\n# {{.Name}}\n\n**{{.Name}}** _{{.Name}}_ `{{.Name}}` <{{.Name}}> \\{{.Name}}\n\n- {{.Name}}\n\n" +
	"> {{.Name}}\n\n[a {{.Name}}](https://example.org) ![{{.Name}}](logo)\n\n```\n{{.Name}}\n```\n{{.Name}}."

// tokens returns a document's tags and text, as a browser reads them.
func tokens(document string) (all []html.Token) {
	for tokenizer := html.NewTokenizer(strings.NewReader(document)); tokenizer.Next() != html.ErrorToken; {
		all = append(all, tokenizer.Token())
	}

	return all
}

func FuzzAFieldStaysTextInMarkdown(f *testing.F) {
	for _, name := range []string{
		"*Ali* <b> [x](y) # |", "1. Birim", "- a", "# a", "---", "===", "```", "https://example.org/a_b_c", "ali@example.org", `a\`, "&amp;",
		`" onload="a`, "![a](card)", "{{.Email}}", "\uFDD1\uFDD6", "</td>", `src="cid:logo.3@dakik"`,
	} {
		f.Add(name)
	}

	f.Fuzz(func(t *testing.T, name string) {
		const standIn = "NAME"

		to := person.Person{Name: name, Email: "a@example.org"}.Sanitize()
		if to.Name == "" {
			return
		}

		wantText, wantMarkup := renderMarkdown(t, everyPosition, person.Person{Name: standIn})
		text, markup := renderMarkdown(t, everyPosition, to)

		want := tokens(wantMarkup)
		for i, token := range want {
			want[i].Data = strings.ReplaceAll(token.Data, standIn, to.Name)

			for j, attribute := range token.Attr {
				token.Attr[j].Val = strings.ReplaceAll(attribute.Val, standIn, to.Name)
			}
		}

		require.Equal(t, 13, strings.Count(wantText, standIn))
		require.Equal(t, strings.ReplaceAll(wantText, standIn, to.Name), text)
		require.Equal(t, want, tokens(markup))
	})
}

func TestAFieldInALinkIsOneValue(t *testing.T) {
	const url = "https://example.org/1.%20Birim%2F%C5%9E%29%22%3F%26a%3D%23?to=a%2Bb@example.org"

	text, markup := renderMarkdown(t, "[Birim](https://example.org/{{.Unit}}?to={{.Email}})", person.Person{Email: "a+b@example.org", Unit: `1. Birim/Ş)"?&a=#`})
	assert.Equal(t, "Birim ("+url+")", text)
	assert.Equal(t, `<p><a href="`+url+`">Birim</a></p>`, markup)
}

func TestMarkdownThatIsRefused(t *testing.T) {
	for body, cause := range map[string]string{
		"Sayın <b>{{.Name}}</b>":                       "“<b>” is HTML",
		"<div align=center>\nSayın":                    "“<div align=center>” is HTML",
		"a <!-- not -->":                               "is HTML",
		"a{{if .Unit}}{{else}}<br>{{end}}":             "for somebody with no unit, “<br>” is HTML",
		"[a](javascript:alert(1))":                     "the link to “javascript:alert(1)” must start with https://",
		"[a](www.example.org)":                         "must start with https://",
		"[a]()":                                        "must start with https://",
		"<ftp://example.org>":                          "must start with https://",
		"[a]\n\n[a]: data:text/html,a":                 "must start with https://",
		"[a]({{.Unit}})":                               "the link to “{{.Unit}}” must start",
		"[a](https://example.org{{.Unit}})":            "lets a person's field choose the site",
		"[a](https:///{{.Unit}})":                      "must start with https://",
		"![a](https://example.org/logo.png)":           "would not be inside the mail; upload it",
		"![a](logo.png)":                               "no image is named “logo.png”; upload it first, or use one of these: card, logo",
		"![a]({{.Unit}})":                              "no image is named “{{.Unit}}”",
		`![a](logo "width=900")`:                       "give a width of 1 to 560 pixels",
		"![a](my logo)":                                "“![a](my logo)” is not a whole link or image",
		"a\n**Sayın {{.Name}}, **":                     "“**Sayın {{.Name}}, **” has a ** that makes nothing bold",
		"**{{if .Title}}{{.Title}}{{end}} {{.Name}}**": "for somebody with no title, “** {{.Name}}**” has a **",
		strings.Repeat("![a](card)", 7):                "shows 2100 KiB of images, and a greeting may show at most 2048 KiB",
		strings.Repeat("*a_[", 334):                    "more than 1000 of the characters",
		strings.Repeat(">", 9000) + "a":                "inside each other",
		strings.Repeat("[a] ", 100) + "\n\n[a]: https://example.org/" + strings.Repeat("a", 5000): "repeats long links",
	} {
		_, err := parseMarkdown(body)
		require.ErrorContains(t, err, "body_template: ", body)
		assert.Contains(t, err.Error(), cause)
	}
}

func FuzzAcceptedMarkdownHasOnlyHarmlessHTML(f *testing.F) {
	f.Add(letter, "<script>")
	f.Add(everyPosition, `" onload="a`)
	f.Add("[a](<https://a/{{.Name}} \"b> 'c') &#xFDD0; &#xFDD5; <mailto:{{.Name}}>\n\n\t- a\n\n1.\n\t>\t```", "'")

	tags := strings.Fields("p h1 h2 h3 h4 h5 h6 blockquote ul ol li hr pre br em strong code a img")

	f.Fuzz(func(t *testing.T, body, name string) {
		if _, err := parseMarkdown(body); err != nil {
			return
		}

		_, markup := renderMarkdown(t, body, person.Person{Name: name}.Sanitize())

		for _, token := range tokens(markup) {
			require.True(t, token.Type == html.TextToken || slices.Contains(tags, token.Data), token)

			for _, attribute := range token.Attr {
				require.Regexp(t, `^(href=(?i:https?://|mailto:)|src=cid:|alt=|width=|start=)`, attribute.Key+"="+attribute.Val)
			}
		}
	})
}

func TestAMailCarriesOnlyTheImagesThatItShows(t *testing.T) {
	greeting, err := parseMarkdown("![a](logo) ![a](logo) {{if .Unit}}![b](card){{end}} {{.Name}}")
	require.NoError(t, err)
	require.Equal(t, uploaded, greeting.Images())

	for _, image := range greeting.Images() {
		greeting.SetImageContent(image, []byte(image.Name))
	}

	carried := func(to person.Person) []string {
		_, images := greeting.Render(to, firstOfMarch, "")

		return list.Map(images, func(image mail.Image) string { return image.FileName })
	}

	assert.Equal(t, []string{"logo.png", "card.jpeg"}, carried(ayse))
	assert.Equal(t, []string{"logo.png"}, carried(person.Person{}))

	preview := greeting.Preview(person.Person{Name: `src="cid:logo.3@dakik"`}, firstOfMarch, "").GetHtml()
	assert.Equal(t, 2, strings.Count(preview, `<img src="data:image/png;base64,bG9nbw==" alt="a" width="180" style="max-width: 100%;`))
	assert.Contains(t, preview, "src=&#34;cid:logo.3@dakik&#34;")
}
