package spreadsheet

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

// Row is one row of a Table. Its methods take the name of a column of the form. They record what is wrong with the
// cell, and return the zero value, or false, for a cell that is empty or faulty. A cell keeps only its first fault.
type Row struct {
	table *Table
	index int
}

var (
	// scientific has the sign that a spreadsheet always writes, so 4000000112E81170 is still an id.
	scientific  = regexp.MustCompile(`^\d+([.,]\d+)?[Ee][+-]\d+$|^\d+[.,]\d+[Ee]\d+$`)
	shortDigits = regexp.MustCompile(`^\d{1,11}$`)
	// zeroFraction leaves out 1.000, which may be a thousand.
	zeroFraction = regexp.MustCompile(`[.,]00?$`)

	yesOrNo = NewKeywords(
		[]string{"yes", "true", "1", "y", "on", "evet", "e", "doğru", "açık", "aktif", "etkin"},
		[]string{"no", "false", "0", "n", "off", "hayır", "h", "yanlış", "kapalı", "pasif"},
	)
)

// Number is the row's number in a spreadsheet.
func (r Row) Number() int32 {
	return r.table.numbers[r.index]
}

// Bad reports whether any fault has been recorded on the row.
func (r Row) Bad() bool {
	return r.table.faulty[r.index] != 0
}

// Empty reports whether the cell has no value, or the file lacks the column.
func (r Row) Empty(column string) bool {
	return r.cell(column).empty()
}

// Require records a fault on each of the cells that is empty.
func (r Row) Require(columns ...string) {
	for _, column := range columns {
		if r.Empty(column) {
			r.Note(column, Fault{Cause: emptyCell})
		}
	}
}

// Text returns the cell without the blanks around it. A workbook's date comes as 2027-04-03 or 2027-04-03 06:30:00.
func (r Row) Text(column string) string {
	switch found := r.cell(column); found.kind {
	case kindError:
		r.Note(column, Fault{Cause: errorCell})
	case kindNoResult:
		r.Note(column, Fault{Cause: formulaWithoutResult})
	default:
		return found.text
	}

	return ""
}

// Peek is Text for a row that may yet be left out: it records no fault, and returns a formula's error as its text.
func (r Row) Peek(column string) string {
	return r.cell(column).text
}

// FilterText is Peek for the column of one of the filters that Read was given.
func (r Row) FilterText(filter int) string {
	return r.table.cells[(r.index+1)*r.table.width-len(r.table.filters)+filter].text
}

// TextUpTo is Text for at most limit characters.
func (r Row) TextUpTo(column string, limit int) string {
	text := r.Text(column)
	if utf8.RuneCountInString(text) > limit {
		r.Note(column, Fault{Cause: tooLong, Arguments: []string{"limit", strconv.Itoa(limit)}})

		return ""
	}

	return text
}

// ID is Text for digits that are not a quantity. It rejects what a spreadsheet has made a number or a date of. A
// workbook's short whole number is what its author sees, so that gets only a warning.
func (r Row) ID(column string) string {
	switch found := r.cell(column); {
	case found.kind == kindNumber && shortDigits.MatchString(found.text):
		r.Warn(column, Fault{Cause: idAsNumber})
	case found.kind == kindNumber, found.kind == kindDate, found.kind == kindText && scientific.MatchString(found.text):
		r.Note(column, Fault{Cause: idAsNumber})

		return ""
	}

	return r.Text(column)
}

// Int returns a whole number from least to most.
func (r Row) Int(column string, least, most int64) (int64, bool) {
	text := r.Text(column)
	if text == "" {
		return 0, false
	}

	value, err := strconv.ParseInt(zeroFraction.ReplaceAllString(strings.Replace(text, "−", "-", 1), ""), 10, 64)
	if err != nil || value < least || value > most {
		r.Note(column, Fault{Cause: notANumber, Arguments: []string{"min", strconv.FormatInt(least, 10), "max", strconv.FormatInt(most, 10)}})

		return 0, false
	}

	return value, true
}

// Bool returns a yes or a no, in English or in Turkish.
func (r Row) Bool(column string) (value, ok bool) {
	text := r.Text(column)

	word, ok := yesOrNo.words[Fold(text)]
	if !ok && text != "" {
		r.Note(column, Fault{Cause: notYesOrNo})
	}

	return word == "yes", ok
}

// Keywords are the words that a cell may contain.
type Keywords struct {
	words   map[string]string
	choices string
}

// NewKeywords takes each keyword followed by its other spellings. They match as headers do.
func NewKeywords(keywords ...[]string) Keywords {
	words, choices := map[string]string{}, make([]string, len(keywords))

	for i, synonyms := range keywords {
		choices[i] = synonyms[0]

		for _, synonym := range synonyms {
			words[Fold(synonym)] = synonyms[0]
		}
	}

	return Keywords{words: words, choices: strings.Join(choices, ", ")}
}

// Keyword returns the first spelling of the keyword in the cell.
func (r Row) Keyword(column string, keywords Keywords) string {
	text := r.Text(column)
	if text == "" {
		return ""
	}

	word, ok := keywords.words[Fold(text)]
	if !ok {
		r.Note(column, Fault{Cause: notAChoice, Arguments: []string{"choices", keywords.choices}})
	}

	return word
}

// Refuse records why the import cannot take a value. With no column, the error's violations go to the columns that their
// fields name, as job.command_payload.valve names command_payload.
func (r Row) Refuse(column string, err error) {
	apiErr, ok := errors.AsType[*apierror.Error](err)
	if !ok {
		apiErr = apierror.New(apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD, "%v", err)
	}

	arguments := []string{"reason", apiErr.Reason.String()}

	if len(apiErr.Violations) == 0 {
		r.Note(column, Fault{Cause: invalidValue, Arguments: arguments, Detail: apiErr.Message})
	}

	for _, violation := range apiErr.Violations {
		target, detail := column, violation.GetMessage()
		steps := strings.FieldsFunc(violation.GetField(), func(c rune) bool { return c == '.' || c == '[' })
		at := slices.IndexFunc(steps, func(step string) bool { return r.table.columns[step] != nil })

		if target == "" && at >= 0 {
			target = steps[at]
		}

		if len(steps) > 0 && steps[len(steps)-1] != target {
			detail = violation.GetField() + ": " + detail
		}

		r.Note(target, Fault{Cause: invalidValue, Arguments: arguments, Detail: detail})
	}
}

// Note records a fault on a cell, or with no column on the row.
func (r Row) Note(column string, fault Fault) {
	bit, value := wholeRowBit, ""
	if column != "" {
		bit, value = r.table.columns[column].bit, r.cell(column).text
	}

	if r.table.faulty[r.index]&bit == 0 {
		r.table.faulty[r.index] |= bit
		r.table.faults.add(r.Number(), column, value, fault)
	}
}

// Warn is Note for what does not stop the import.
func (r Row) Warn(column string, fault Fault) {
	r.table.warnings.add(r.Number(), column, r.cell(column).text, fault)
}

// wholeRowBit is the bit of the faults that belong to no column.
const wholeRowBit uint64 = 1 << 63

func (r Row) cell(column string) cell {
	slot := r.table.columns[column].slot
	if slot < 0 {
		return cell{}
	}

	return r.table.cells[r.index*r.table.width+slot]
}
