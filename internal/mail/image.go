package mail

import (
	"encoding/base64"
	"slices"
)

// lineBytes fill the 76 columns that MIME allows a line of base64.
const lineBytes = 57

// Image is a picture inside a mail. It is encoded once, and shared by all the mails that show it.
type Image struct {
	// ContentID has no angle brackets. The HTML shows the image as cid:ContentID.
	ContentID   string
	FileName    string
	ContentType string
	// Base64 is the content, in lines that each end in CRLF.
	Base64 []byte
}

// NewImage encodes an image for sending.
func NewImage(contentID, fileName, contentType string, content []byte) Image {
	var lines []byte

	for line := range slices.Chunk(content, lineBytes) {
		lines = append(base64.StdEncoding.AppendEncode(lines, line), "\r\n"...)
	}

	return Image{ContentID: contentID, FileName: fileName, ContentType: contentType, Base64: lines}
}
