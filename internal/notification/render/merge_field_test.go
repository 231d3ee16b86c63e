package render_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/notification/render"
)

func TestAFormLettersFieldIsRefusedUnlessItIsStored(t *testing.T) {
	for _, field := range []string{
		"{Ad Soyad}", "{{ad}}", "[ADI SOYADI]", "[İSİM]", "«Adı»", "<<Ad_Soyad>>", "{Ünvan}", "[Name]", "{first_name}", "«FirstName»", "[Birim]",
		"{Personel Adı}", "[Ad ve Soyad]", "[Adınız Soyadınız]",
	} {
		body, subject := column.Greeting{Body: "Merhaba\n" + field + ","}, column.Greeting{Subject: field}

		require.ErrorContains(t, render.CheckMergeFields(column.Greeting{}, body), "body_template: line 2: "+field+" is not allowed")
		require.ErrorContains(t, render.CheckMergeFields(column.Greeting{}, subject), "subject_template: line 1: "+field+" is not allowed")
		require.NoError(t, render.CheckMergeFields(body, body), field)
	}
}

func TestOtherTextInBracketsIsNoField(t *testing.T) {
	for _, body := range []string{
		"{{.Name}} {{if .Title}}{{ .Title }}{{end}}", "[Birim](https://example.org)", "![Name](card)", "[Duyuru] {Mutlu yıllar}", "[Ada]", "<ad@example.org>",
	} {
		require.NoError(t, render.CheckMergeFields(column.Greeting{}, column.Greeting{Body: body}), body)
	}
}
