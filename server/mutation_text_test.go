package server_test

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var (
	word = regexp.MustCompile(`"[^"]*"|\w+`)
	// pageKey finds the values in a page token, other than the first, which names its list.
	pageKey = regexp.MustCompile(`"[^l]":("[^"]*"|\d+)`)
)

func (f *mutationFixture) mutatedText(field protoreflect.FieldDescriptor, original string) string {
	runes := []rune(original)
	cut := f.random.IntN(len(runes) + 1)
	specific := edgeTextsFor(string(field.Name()))

	switch roll := f.random.IntN(10); {
	case roll < 7 && field.Name() == "source" && original != "":
		return f.replaceOne(word, original, pick(f, edgeProtoWords...))
	case roll < 7 && field.Name() == "schedule_expr" && original != "":
		return pick(f, edgeSchedulesLike(original)...)
	case roll < 7 && specific != nil:
		return pick(f, specific...)
	}

	rules, _ := proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules)

	switch longest := int(rules.GetString().GetMaxLen()); f.random.IntN(8) {
	case 0:
		return string(runes[:cut])
	case 1, 2:
		return string(runes[:cut]) + pick(f, edgeTexts...) + string(runes[cut:])
	case 3:
		return f.incompressibleText(pick(f, longest, longest, 64, 3000))
	case 4:
		return strings.Repeat(pick(f, "a", "9", "İ", "ﷺ", "%"), pick(f, longest, longest+1, 100_000))
	default:
		return pick(f, edgeTexts...)
	}
}

// replaceOne replaces the end of one match: its last group, if the pattern has any.
func (f *mutationFixture) replaceOne(pattern *regexp.Regexp, text, with string) string {
	matches := pattern.FindAllStringSubmatchIndex(text, -1)
	if matches == nil {
		return with
	}

	at := pick(f, matches...)

	return text[:at[len(at)-2]] + with + text[at[len(at)-1]:]
}

// incompressibleText is runes of four bytes each, which PostgreSQL cannot compress to fit an index.
func (f *mutationFixture) incompressibleText(length int) string {
	runes := make([]rune, length)
	for i := range runes {
		runes[i] = 0x20000 + f.random.Int32N(0xa000)
	}

	return string(runes)
}

// forgedPageToken starts from a real token of the same list, if there is one.
func (f *mutationFixture) forgedPageToken(method string, request protoreflect.Message) string {
	first := proto.Clone(request.Interface()).ProtoReflect()
	first.Set(first.Descriptor().Fields().ByName("page_size"), protoreflect.ValueOfInt32(1))

	text, _ := protojson.Marshal(first.Interface()) // A mutated request may not encode, and then has no token.
	token, _ := f.send(method, body{"json", text}).fields()["nextPageToken"].(string)

	content, err := base64.RawURLEncoding.DecodeString(token)
	require.NoError(f.t, err)

	if f.random.IntN(5) == 0 {
		return token[:f.random.IntN(len(token)+1)]
	}

	return base64.RawURLEncoding.EncodeToString([]byte(f.replaceOne(pageKey, string(content), pick(f, edgeJSON...))))
}

// mutatedFile changes a cell of a CSV file, may make a workbook of it, and may cut it short or damage it.
func (f *mutationFixture) mutatedFile(original []byte) []byte {
	rows, err := csv.NewReader(bytes.NewReader(original)).ReadAll()
	if err != nil || len(rows) < 2 {
		return []byte(pick(f, edgeTexts...))
	}

	column := f.random.IntN(len(rows[0]))
	cells := slices.Concat(edgeTextsFor(rows[0][column]), []string{f.incompressibleText(pick(f, 100, 200, 3000))})
	rows[pick(f, 0, 1, 1, 1, 1, 1, 1, 1)][column] = pick(f, pick(f, cells, cells, edgeTexts)...)

	if f.random.IntN(10) == 0 {
		rows = append(rows, rows[1])
	}

	var file bytes.Buffer

	if f.random.IntN(4) > 0 {
		require.NoError(f.t, csv.NewWriter(&file).WriteAll(rows))
	} else {
		book := excelize.NewFile()
		for i, row := range rows {
			require.NoError(f.t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
		}

		require.NoError(f.t, book.Write(&file))
	}

	switch content, at := file.Bytes(), f.random.IntN(file.Len()); f.random.IntN(12) {
	case 0:
		return content[:at]
	case 1:
		content[at] ^= 0x80
	}

	return file.Bytes()
}
