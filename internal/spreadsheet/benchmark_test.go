package spreadsheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

func BenchmarkRead(b *testing.B) {
	for _, rows := range []int{10_000, 100_000} {
		var text, sheet strings.Builder

		for n := range rows {
			fmt.Fprintf(&text, "%016X;\"Işıklı tarla, %d\"\r\n", n, n)
			fmt.Fprintf(&sheet, `<row r="%[1]d"><c r="A%[1]d" t="str"><v>%016[2]X</v></c><c r="B%[1]d" t="str"><v>Işıklı tarla, %[2]d</v></c></row>`, n+2, n)
		}

		for i, file := range []*apiv1.Upload{upload("device_id;name\r\n" + text.String()), workbookOf(b, headerRow+sheet.String(), nil)} {
			b.Run(fmt.Sprint([]string{"csv", "xlsx"}[i], "/", rows), func(b *testing.B) {
				b.ReportAllocs()

				for b.Loop() {
					read, err := spreadsheet.Read(b.Context(), file, form)
					require.NoError(b, err)
					require.Equal(b, rows, read.Len())
				}
			})
		}
	}
}
