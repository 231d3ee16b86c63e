// Package rosterfile decides whom an uploaded staff list puts on the roster, and how that differs from the roster that it
// replaces. It needs no database.
//
//   - Every row that is left out is counted or named, and its other cells are not looked at.
//   - What could greet the wrong person, or on the wrong day, refuses the file until the user has settled it.
//   - A file that leaves nobody is refused, since a roster of nobody would make every day look empty.
package rosterfile

import (
	"context"
	"strconv"
	"sync"
	"time"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// File is an upload that has been read without an error.
type File struct {
	// Statuses are the values of the status column, most frequent first.
	Statuses                     []*notificationv1.StatusCount
	InactiveCount, FilteredCount int32

	table   *spreadsheet.Table
	kept    []keptRow
	leftOut []leftOutRow
}

// leftOutRow is one that has a warning instead of an entry.
type leftOutRow struct {
	spreadsheet.Row

	column string
	why    spreadsheet.Fault
}

type keptRow struct {
	spreadsheet.Row

	entry *notificationv1.RosterEntry
	// addressErr says why the entry's address is as it came.
	addressErr error
}

// Roster is the people of a file.
type Roster struct {
	// Summary has the counts, and no id or time yet.
	Summary *notificationv1.Roster
	Entries []*notificationv1.RosterEntry
	Report  *apiv1.TableReport
}

// Read reads the request's file, or returns an error that lists what is wrong with it. now is in the daily mail's zone.
func Read(ctx context.Context, request *notificationv1.ImportRosterRequest, now time.Time) (*File, error) {
	table, err := spreadsheet.Read(ctx, request.GetUpload(), form, list.Map(request.GetFilters(), (*notificationv1.RosterFilter).GetColumn)...)
	if err != nil {
		return nil, err
	}

	statuses, err := newStatuses(table, request)
	if err != nil {
		return nil, err
	}

	file, filters := &File{table: table}, newFilters(table, request.GetFilters())
	reader := rowReader{
		file: file, statuses: statuses, deaths: findDeaths(table, statuses, now), now: now,
		epochIsPlaceholder: sync.OnceValue(func() bool { return epochIsPlaceholder(table, now) }),
	}

	for row := range table.Rows() {
		if filters.pass(row) {
			reader.read(row)
		} else {
			file.FilteredCount++
		}
	}

	if file.Statuses = statuses.counts(); len(file.kept) == 0 && table.Err() == nil {
		file.refuseAsEmpty()
	}

	return file, table.Err()
}

// rowReader keeps each row for its file, or leaves it out.
type rowReader struct {
	file     *File
	statuses *statuses
	deaths   deaths
	now      time.Time

	epochIsPlaceholder func() bool
}

func (r rowReader) read(row spreadsheet.Row) {
	file, today, status, life := r.file, dayOf(r.now), r.statuses.judge(row), r.deaths.judge(row)

	if status == inactive || life == inactive {
		file.InactiveCount++

		return
	}

	if other := r.deaths.rowOf(row); other != 0 && life == active {
		file.leaveOut(row, "email", spreadsheet.Fault{Cause: spreadsheet.ConflictingStatus, OtherRow: other})

		return
	}

	switch lastDay := readLastDay(row, r.now); {
	case leavesBefore(lastDay, today) && status == active && r.statuses.hasColumn:
		file.leaveOut(row, "leaving_date", spreadsheet.Fault{Cause: spreadsheet.ConflictingStatus})
	case leavesBefore(lastDay, today):
		file.InactiveCount++
	case life == unknown:
		file.leaveOut(row, "deceased", spreadsheet.Fault{Cause: spreadsheet.MayHaveDied})
	case r.lacksDate(row):
		file.leaveOut(row, "date", missingDate(row))
	case status == unknown:
		r.statuses.ask(row)
	default:
		if kept := readRow(file.table, row, r.now); leavesBefore(lastDay, nextBirthday(kept.entry, today)) {
			file.InactiveCount++
		} else {
			row.NoteStrays()

			file.kept = append(file.kept, kept)
		}
	}
}

func (r rowReader) lacksDate(row spreadsheet.Row) bool {
	if row.Empty("date") || row.Placeholder("date") {
		return true
	}

	moment, ok := row.PeekMoment("date")

	return ok && isEpoch(moment) && r.epochIsPlaceholder()
}

func (f *File) leaveOut(row spreadsheet.Row, column string, why spreadsheet.Fault) {
	row.Warn(column, why)
	f.leftOut = append(f.leftOut, leftOutRow{Row: row, column: column, why: why})
}

func missingDate(row spreadsheet.Row) spreadsheet.Fault {
	if row.Empty("date") {
		return spreadsheet.Fault{Cause: spreadsheet.NoDate}
	}

	return spreadsheet.Fault{Cause: spreadsheet.PlaceholderDate}
}

func readRow(table *spreadsheet.Table, row spreadsheet.Row, now time.Time) keptRow {
	who := person.Person{Name: readName(table, row), Email: row.Text("email"), Title: row.Text("title"), Unit: row.Text("unit")}
	_, month, day := readBirthday(row, now).Date()

	address, err := mail.NormalizeAddress(who.Email)
	if err == nil {
		who.Email = address
	}

	who = who.Sanitize()

	return keptRow{Row: row, addressErr: err, entry: &notificationv1.RosterEntry{
		Name: who.Name, Email: who.Email, Title: who.Title, Unit: who.Unit, Month: int32(month), Day: int32(day),
	}}
}

// refuseAsEmpty makes a fault of each reason for which rows were left out.
func (f *File) refuseAsEmpty() {
	for _, row := range f.leftOut {
		row.Require(row.column)
		row.Note(row.column, row.why)
	}

	if f.InactiveCount+f.FilteredCount > 0 {
		f.table.Note(spreadsheet.Fault{Cause: spreadsheet.NobodyLeft, Arguments: []string{
			"inactive", strconv.Itoa(int(f.InactiveCount)), "filtered", strconv.Itoa(int(f.FilteredCount)),
		}})
	}
}

// Roster returns the file's people, without those whose normalised address has been erased. It is a step of its own, to be
// taken once and under a lock. Whoever has no usable address stays, as with a staff service, so that their day says why
// they got no mail.
func (f *File) Roster(erased func(address string) bool) (Roster, error) {
	summary, entries := &notificationv1.Roster{}, make([]*notificationv1.RosterEntry, 0, len(f.kept))
	rowOf := make(map[string]int32, len(f.kept))

	for _, row := range f.kept {
		switch address := row.entry.GetEmail(); {
		case row.addressErr != nil:
			row.Warn("email", spreadsheet.Fault{Cause: spreadsheet.NoUsableAddress, Detail: row.addressErr.Error()})

			summary.NoAddressCount++
		case erased(address):
			row.Warn("email", spreadsheet.Fault{Cause: spreadsheet.ErasedPerson})

			continue
		case rowOf[address] != 0:
			row.Warn("email", spreadsheet.Fault{Cause: spreadsheet.RepeatedRow, OtherRow: rowOf[address]})
		default:
			rowOf[address] = row.Number()
		}

		if isLeapDay(row.entry) {
			summary.LeapDayCount++
		}

		entries = append(entries, row.entry)
	}

	if summary.PeopleCount = int32(len(entries)); len(entries) == 0 {
		for _, row := range f.kept {
			row.Note("email", spreadsheet.Fault{Cause: spreadsheet.ErasedPerson})
		}
	}

	return Roster{Summary: summary, Entries: entries, Report: f.table.Report()}, f.table.Err()
}
