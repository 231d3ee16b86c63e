package notificationcmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/transfer"
	"github.com/dakik-dev/dakik/internal/list"
)

type rosterImportCommand struct {
	transfer.UploadFlags

	Active          cellValues    `placeholder:"VALUE,..." help:"Values of the status column whose people are kept."`
	Inactive        cellValues    `placeholder:"VALUE,..." help:"Values of the status column whose people are left out."`
	Keep            rosterFilters `placeholder:"COLUMN=VALUE,..." help:"Keep only the rows with one of these values under that header or letter."`
	Drop            rosterFilters `placeholder:"COLUMN=VALUE,..." help:"Leave out the rows with one of these values."`
	Ignore          []string      `placeholder:"HEADER" sep:"none" help:"A header or letter whose column does not matter, though it looks like a status."`
	ConfirmRemovals bool          `help:"Go ahead even if over half of a roster of more than 20 people is removed."`
}

func (*rosterImportCommand) Help() string {
	return `The columns are name (or first_name and last_name), email and date, and perhaps title, unit, status, leaving_date
and deceased; their usual Turkish headers work too. Only the day and the month of each date are kept.

    dakik notification roster import staff.xlsx --column date="Hired on" --dry-run
    dakik notification roster import staff.xlsx --active "On leave" --drop Contract=Intern,Visitor`
}

// cellValues gathers values that are separated by commas. Unlike Kong's own lists, it can name the empty cell.
type cellValues []string

// UnmarshalText adds to the values of earlier flags.
func (v *cellValues) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*v = append(*v, "")
	} else {
		*v = append(*v, kong.SplitEscaped(string(text), ',')...)
	}

	return nil
}

type rosterFilters []*notificationv1.RosterFilter

// UnmarshalText adds to the filters of earlier flags.
func (f *rosterFilters) UnmarshalText(text []byte) error {
	column, cells, found := strings.Cut(string(text), "=")
	if !found || column == "" {
		return fmt.Errorf(`%q is not COLUMN=VALUE,VALUE; write a comma inside a value as \,`, text)
	}

	var values cellValues

	err := values.UnmarshalText([]byte(cells))
	*f = append(*f, &notificationv1.RosterFilter{Column: column, Values: values})

	return err
}

func (c *rosterImportCommand) Run(ctx context.Context, server *remote.Server) error {
	upload, err := c.Upload(server)
	if err != nil {
		return err
	}

	upload.IgnoredColumns = c.Ignore

	for _, filter := range c.Drop {
		filter.Drop = true
	}

	response, err := remote.Call(ctx, server, server.Notification.ImportRoster, &notificationv1.ImportRosterRequest{
		Upload: upload, ValidateOnly: c.DryRun, ConfirmRemovals: c.ConfirmRemovals,
		ActiveStatuses: c.Active, InactiveStatuses: c.Inactive, Filters: slices.Concat(c.Keep, c.Drop),
	})
	if err != nil {
		return transfer.ExplainRejection(server.Printer, err)
	}

	transfer.NoteReport(server.Printer, response.GetReport())
	server.NoteDryRun(c.DryRun)

	if response.GetStaffService() {
		server.Note(unusedRosterNote)
	}

	if response.GetChanges().GetNeedsConfirmation() && !c.ConfirmRemovals {
		server.Note("The file removes over half of the roster, so the import needs --confirm-removals.")
	}

	return server.Show(response, slices.Concat(
		rosterDetails(response.GetRoster()),
		output.Details(output.Table{
			{"Left out as inactive", nonZero(response.GetInactiveCount())},
			{"Left out by a filter", nonZero(response.GetFilteredCount())},
			{"Excluded from prepared days", nonZero(response.GetExcludedCount())},
		}),
		changeDetails(response),
		section(rosterHeading, list.Map(response.GetFirstEntries(), rosterRow)),
		section("STATUS,ROWS,KEPT", list.Map(response.GetStatuses(), func(status *notificationv1.StatusCount) []string {
			return []string{format.OrDash(status.GetValue()), format.Int(status.GetCount()), cmp.Or(format.If(status.GetActive(), "yes"), "no")}
		})),
		changeRows(response),
		blockRows(response.GetBlocks()),
		conflictRows(response.GetConflicts()),
	))
}

// changeDetails is empty for the first roster, in which everybody is new.
func changeDetails(response *notificationv1.ImportRosterResponse) output.Table {
	if response.GetReplaced() == nil {
		return nil
	}

	changes := response.GetChanges()

	return output.Details(output.Table{
		{"People before", format.Int(response.GetReplaced().GetPeopleCount())},
		{"New", format.Int(changes.GetAddedCount())},
		{"Gone", format.Int(changes.GetRemovedCount())},
		{"Changed", format.Int(changes.GetChangedCount())},
	})
}

// changeRows names who comes and who goes.
func changeRows(response *notificationv1.ImportRosterResponse) output.Table {
	if response.GetReplaced() == nil {
		return nil
	}

	changes := response.GetChanges()

	return section("CHANGE,"+rosterHeading, slices.Concat(
		labelledRows("new", changes.GetAdded(), changes.GetAddedCount()), labelledRows("gone", changes.GetRemoved(), changes.GetRemovedCount())))
}

// blockRows names the blocked people whose address changes or goes.
func blockRows(blocks *notificationv1.RosterBlocks) output.Table {
	return section("BLOCKED PERSON,"+rosterHeading, slices.Concat(
		labelledRows("blocked at this new address too", blocks.GetMoved(), blocks.GetMovedCount()),
		labelledRows("not found; block any new address", blocks.GetUnmatched(), blocks.GetUnmatchedCount())))
}

func labelledRows(label string, entries []*notificationv1.RosterEntry, count int32) (rows output.Table) {
	for _, entry := range entries {
		rows = append(rows, append([]string{label}, rosterRow(entry)...))
	}

	if more := int(count) - len(entries); more > 0 {
		rows = append(rows, []string{label, fmt.Sprintf("and %d more", more), "", "", "", ""})
	}

	return rows
}

var conflictAdvice = map[notificationv1.ConflictKind]string{
	notificationv1.ConflictKind_CONFLICT_KIND_REMOVED:    "no longer on this day, so excluded",
	notificationv1.ConflictKind_CONFLICT_KIND_NOT_LISTED: "not on the day's list: dakik notification add DATE ADDRESS",
	notificationv1.ConflictKind_CONFLICT_KIND_RENAMED:    "the day has another name or title: dakik notification correct ID",
	notificationv1.ConflictKind_CONFLICT_KIND_RETURNED:   "excluded by an earlier import: dakik notification include ID",
}

// conflictRows names those whom a prepared day would not greet as the file has them.
func conflictRows(conflicts []*notificationv1.PreparedDayConflict) output.Table {
	rows := section("PREPARED DAY,EMAIL,NAME,WHAT TO DO", list.Map(conflicts, func(one *notificationv1.PreparedDayConflict) []string {
		return []string{one.GetDate(), one.GetEmail(), one.GetName(), conflictAdvice[one.GetKind()]}
	}))

	if slices.ContainsFunc(conflicts, func(one *notificationv1.PreparedDayConflict) bool {
		return strings.HasSuffix(conflictAdvice[one.GetKind()], " ID")
	}) {
		rows = append(rows, nil, []string{"dakik notification recipients DATE shows each ID."})
	}

	return rows
}
