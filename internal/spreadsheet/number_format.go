package spreadsheet

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// numberFormat is what a cell's style makes of its number.
type numberFormat struct {
	date, clock bool
	// padding is how many digits a format such as 00000 shows.
	padding uint8
}

// literal is what a format shows as it is, and its colours and locales; [h] and its like count time.
var literal = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*[^\]hms][^\]]*\]|general|am/pm`)

// formatsOf returns the format of each style. GetStyle would miss a built-in format that the workbook redefines.
func formatsOf(file *excelize.File) map[int32]numberFormat {
	custom, formats := map[int]numberFormat{}, map[int32]numberFormat{}

	if defined := file.Styles.NumFmts; defined != nil {
		for _, format := range defined.NumFmt {
			custom[format.NumFmtID] = parseFormat(format.FormatCode)
		}
	}

	if file.Styles.CellXfs == nil {
		return formats
	}

	for i, style := range file.Styles.CellXfs.Xf {
		id := *cmp.Or(style.NumFmtID, new(0))

		format, ok := custom[id]
		if !ok {
			format = builtInFormat(id)
		}

		formats[int32(i)] = format
	}

	return formats
}

// builtInFormat knows the numbers of ECMA-376, part 1, 18.8.30. Those from 27 to 36 and 50 to 58 are East Asian.
func builtInFormat(id int) numberFormat {
	within := func(first, last int) bool { return first <= id && id <= last }

	return numberFormat{
		date:  within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 58),
		clock: within(18, 22) || within(32, 35) || within(45, 47),
	}
}

func parseFormat(code string) numberFormat {
	code, _, _ = strings.Cut(literal.ReplaceAllString(strings.ToLower(code), ""), ";")
	if strings.Trim(code, "0") == "" {
		return numberFormat{padding: uint8(min(len(code), 32))}
	}

	clock := strings.ContainsAny(code, "hs")

	return numberFormat{date: strings.ContainsAny(code, "dy") || !clock && strings.Contains(code, "m"), clock: clock}
}

// render writes a number as its cell shows it, but in one fixed form for every locale.
func (f numberFormat) render(stored string, from1904 bool) cell {
	const secondsInDay, lastDay = 24 * 60 * 60, 2_957_003

	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return cell{text: stored, kind: kindError}
	}

	if !f.date && !f.clock || value < 0 || value > lastDay {
		// A spreadsheet shows 15 digits, which hides that 0.1 + 0.2 is a little more than 0.3.
		shown, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)

		return cell{text: fmt.Sprintf("%0*s", int(f.padding), strconv.FormatFloat(shown, 'f', -1, 64)), kind: kindNumber}
	}

	seconds := int64(math.Round(value * secondsInDay))
	days := seconds / secondsInDay

	// Day 0 is an empty cell that a formula has copied, or a time without a date.
	if days == 0 || !f.date {
		return cell{text: fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), kind: kindDate}
	}

	midnight, _ := excelize.ExcelDateToTime(float64(days), from1904)

	layout := time.DateOnly
	if f.clock || seconds%secondsInDay != 0 {
		layout = time.DateTime
	}

	return cell{text: midnight.Add(time.Duration(seconds%secondsInDay) * time.Second).Format(layout), kind: kindDate}
}
