package spreadsheet

import (
	"bytes"
	"regexp"
	"strings"
)

const compoundFile = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"

// signatures are the first bytes of what people upload by mistake, and the kind that the contract calls each.
var signatures = map[string]string{
	compoundFile: "xls", "%PDF-": "pdf", "\x89PNG": "image", "\xFF\xD8\xFF": "image", "GIF8": "image", `{\rtf`: "word",
	"\x1F\x8B": "archive", "Rar!": "archive", "7z\xBC\xAF": "archive",
}

// signatureParts are the same for zip files.
var signatureParts = map[string]string{"xl/workbook.bin": "xlsb", "content.xml": "ods", "word/document.xml": "word", "index/document.iwa": "numbers"}

var (
	// encryptedPackage is the name, in UTF-16, under which Office wraps a workbook that has a password.
	encryptedPackage = []byte("E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e")

	// Many programs export a web page, and name it .xls.
	markupStart = regexp.MustCompile(`(?i)^\s*(<(\?xml|!doctype|html|head|meta|style|body|div|table)[\s>]|MIME-Version:)`)
	jsonStart   = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"|^\s*\[\s*"`)
)

func isArchive(content []byte) bool {
	return bytes.HasPrefix(content, []byte("PK\x03\x04"))
}

func checkFileFormat(content []byte) error {
	if bytes.HasPrefix(content, []byte(compoundFile)) && bytes.Contains(content, encryptedPackage) {
		return newFileError(passwordProtected)
	}

	for signature, kind := range signatures {
		if bytes.HasPrefix(content, []byte(signature)) {
			return newFileError(notATable, "kind", kind)
		}
	}

	return nil
}

func checkTextFormat(text string) error {
	// A lone U+0000 is a damaged cell, whose row is named later.
	switch start := text[:min(len(text), 1024)]; {
	case strings.Count(start, "\x00") > 1:
		return newFileError(notATable, "kind", "binary")
	case markupStart.MatchString(start):
		return newFileError(notATable, "kind", "markup")
	case jsonStart.MatchString(start):
		return newFileError(notATable, "kind", "json")
	default:
		return nil
	}
}

// checkArchiveFormat says what a zip file is, if it is not a workbook.
func checkArchiveFormat(parts *archive) error {
	if parts.has(workbookPart) {
		return nil
	}

	for name, kind := range signatureParts {
		if parts.has(name) {
			return newFileError(notATable, "kind", kind)
		}
	}

	if !parts.has(rootRelationshipsPart) {
		return newFileError(notATable, "kind", "archive")
	}

	return nil
}
