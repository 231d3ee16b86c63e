package smtp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/mail"
)

func BenchmarkEncode(b *testing.B) {
	text := strings.Repeat("Doğum gününüzü içtenlikle kutlar, sağlık ve mutluluk dileriz.\n", 4)

	for name, images := range map[string][]mail.Image{
		"plain": nil,
		"card":  {mail.NewImage("card.1@dakik", "card.jpeg", "image/jpeg", make([]byte, 300_000))},
	} {
		message := mail.Message{
			From: mail.Address{Name: "İnsan Kaynakları", Address: "ik@example.org"}, To: mail.Address{Name: "Ayşe Yılmaz", Address: "ayse@example.org"},
			MessageID: "<1@example.org>", Subject: "İyi ki doğdun", Text: text, HTML: strings.Repeat(text, 3), Images: images,
		}

		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()

			for b.Loop() {
				_, err := encode(message)
				require.NoError(b, err)
			}
		})
	}
}
