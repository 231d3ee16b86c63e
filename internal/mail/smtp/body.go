package smtp

import (
	"bytes"
	"fmt"
	"mime/quotedprintable"

	"github.com/dakik-dev/dakik/internal/mail"
)

// Neither quoted-printable nor base64 can contain "=_", so these need not be random.
const (
	alternativeBoundary = "=_alternative"
	relatedBoundary     = "=_related"
)

// appendBody writes the Content-Type header and the body after the other headers. It returns the whole mail in pieces,
// so that an image is not copied for each person.
//
// The images go with the HTML, so that a reader of the text part is not shown them as attachments.
func appendBody(out *bytes.Buffer, message mail.Message) (pieces [][]byte) {
	out.WriteString("Content-Type: multipart/alternative; boundary=\"" + alternativeBoundary + "\"\r\n")
	writeTextPart(out, alternativeBoundary, "text/plain", message.Text)

	if len(message.Images) == 0 {
		writeTextPart(out, alternativeBoundary, "text/html", message.HTML)
	} else {
		startPart(out, alternativeBoundary)
		out.WriteString("Content-Type: multipart/related; type=\"text/html\"; boundary=\"" + relatedBoundary + "\"\r\n")
		writeTextPart(out, relatedBoundary, "text/html", message.HTML)

		for _, image := range message.Images {
			startPart(out, relatedBoundary)
			fmt.Fprintf(out, "Content-Type: %s; name=%q\r\nContent-Transfer-Encoding: base64\r\nContent-ID: <%s>\r\n"+
				"Content-Disposition: inline; filename=%[2]q\r\n\r\n", image.ContentType, image.FileName, image.ContentID)

			pieces, out = append(pieces, out.Bytes(), image.Base64), new(bytes.Buffer)
		}

		out.WriteString("\r\n--" + relatedBoundary + "--\r\n")
	}

	out.WriteString("\r\n--" + alternativeBoundary + "--\r\n")

	return append(pieces, out.Bytes())
}

func startPart(out *bytes.Buffer, boundary string) {
	out.WriteString("\r\n--" + boundary + "\r\n")
}

func writeTextPart(out *bytes.Buffer, boundary, contentType, text string) {
	startPart(out, boundary)
	out.WriteString("Content-Type: " + contentType + "; charset=UTF-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n")

	// A write to a buffer cannot fail.
	encoder := quotedprintable.NewWriter(out)
	_, _ = encoder.Write([]byte(text))
	_ = encoder.Close()
}
