package jobfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// jobKey is what a row with no id is matched by. Names that look alike must match, or the import would double the job.
type jobKey struct{ deviceID, name string }

func keyOf(deviceID, name string) jobKey {
	return jobKey{deviceID, norm.NFC.String(strings.Join(strings.Fields(name), " "))}
}

var word = regexp.MustCompile(`\pL+`)

// loosely is the key without its name's letter case and accents.
func (k jobKey) loosely() jobKey {
	return jobKey{k.deviceID, word.ReplaceAllStringFunc(k.name, spreadsheet.Fold)}
}

// content tells apart the jobs of one device and name.
type content struct{ expr, commandType, payload string }

func (row *Row) content() content {
	payload, _ := parsePayload(row.cells.Peek("command_payload"))

	return content{row.cells.Peek("schedule_expr"), importfile.UpperCase(row.cells.Peek("command_type")), formatPayload(payload)}
}

func (job *storedJob) content() content {
	return content{strings.TrimSpace(job.expr), job.commandType, formatPayload(convert.Struct([]byte(job.payload)))}
}

// refuseRepeatedRows lets rows share a device and a name only if their ids differ. The one that may have none must also
// differ from the others in its schedule or its command.
func refuseRepeatedRows(namesakes []*Row) {
	byRef := map[reference]*Row{}

	for _, row := range namesakes {
		if first := byRef[row.ref]; first != nil {
			row.noteRepeats(first)
		} else {
			byRef[row.ref] = row
		}
	}

	if plain := byRef[reference{}]; plain != nil {
		own := plain.content()

		if at := slices.IndexFunc(namesakes, func(row *Row) bool { return row.ref != plain.ref && row.content() == own }); at >= 0 {
			plain.noteRepeats(namesakes[at])
		}
	}
}

func (row *Row) noteRepeats(other *Row) {
	row.cells.Note("name", spreadsheet.Fault{Cause: spreadsheet.RepeatedRow, OtherRow: other.cells.Number()})
}

// matchByName pairs the rows of one device and name, which no id has matched, with such jobs.
func (m *Matcher) matchByName(rows []*Row, jobs []*storedJob) {
	isFree := func(job *storedJob) bool { return job.row == nil }

	if jobs = list.Filter(jobs, isFree); len(rows) == 0 || len(jobs) == 0 {
		return
	}

	// An export's row with no name has nothing in common with an unnamed job of another installation.
	if len(rows) > 1 || len(jobs) > 1 || rows[0].key.name == "" {
		matchByContent(list.Filter(rows, func(row *Row) bool { return row.ref.isExported() }), jobs)

		rows, jobs = list.Filter(rows, (*Row).isUnmatched), list.Filter(jobs, isFree)
	}

	if len(jobs) == 0 {
		return
	}

	const maxNamed = 20

	names := strings.Join(list.Map(jobs[:min(len(jobs), maxNamed)], func(job *storedJob) string { return fmt.Sprint("jobs/", job.ref.id) }), ", ")

	for _, row := range rows {
		switch {
		case len(rows) == 1 && len(jobs) == 1 && (row.key.name != "" || !row.ref.isExported()):
			row.take(jobs[0])
		case !row.ref.isExported():
			row.cells.Note("name", spreadsheet.Fault{Cause: spreadsheet.SeveralMatches, Detail: names})
		case !m.prune:
			row.cells.Refuse("name", fmt.Errorf("neither its id nor its name tells whether it is a new job or one of these: %s; "+
				"give a new job a name of its own, or change that job in an export from this server", names))
		}
	}
}

// matchByContent lets an export that has created jobs on this server find them again, although they have other ids.
func matchByContent(rows []*Row, jobs []*storedJob) {
	if len(rows) == 0 {
		return
	}

	alike := map[content][]*storedJob{}
	for _, job := range jobs {
		own := job.content()
		alike[own] = append(alike[own], job)
	}

	for _, row := range rows {
		if own := row.content(); len(alike[own]) > 0 {
			row.take(alike[own][0])
			alike[own] = alike[own][1:]
		}
	}
}

// refuseRetypedNames rejects a new row that nearly matches a job which no row does, since that is more likely the same
// job retyped than a second one.
func (m *Matcher) refuseRetypedNames(rows []*Row) {
	if len(rows) == 0 {
		return
	}

	leftOut := map[jobKey]int64{}
	for _, id := range m.LeftOut() {
		leftOut[m.jobs[id].key.loosely()] = id
	}

	if len(leftOut) == 0 {
		return
	}

	for _, row := range rows {
		if id, found := leftOut[row.key.loosely()]; found {
			row.cells.Refuse("name", fmt.Errorf("it would double job %d, whose name differs only in letter case or accents; "+
				"spell it as that job does, or rename the job first", id))
		}
	}
}
