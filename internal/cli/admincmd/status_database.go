package admincmd

import (
	"fmt"
	"time"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

var causeTexts = map[adminv1.WriteOffCause]string{
	adminv1.WriteOffCause_WRITE_OFF_CAUSE_RESTORED:     "the database was restored",
	adminv1.WriteOffCause_WRITE_OFF_CAUSE_WRITES_LOST:  "the database went back in time, and lost writes that a replica had seen",
	adminv1.WriteOffCause_WRITE_OFF_CAUSE_NEW_TIMELINE: "the database was promoted or recovered, and may have gone back in time",
	adminv1.WriteOffCause_WRITE_OFF_CAUSE_COPIED:       "the database is a copy, and may have gone back in time",
}

// databaseDetails are empty while all is well.
func databaseDetails(database *adminv1.Database) output.Table {
	rows := output.Table{{"Database", database.GetWriteError()}}

	if offset := database.GetReplicaClockOffset().AsDuration(); offset.Abs() >= time.Second {
		rows = append(rows, []string{"Replica's clock", offsetText(offset) + " the database's, which is the one that counts"})
	}

	if jump := database.GetClockJump(); jump != nil {
		where := "is back where it was"
		if ahead := jump.GetAheadBy().AsDuration(); ahead.Abs() >= time.Second {
			where = "is " + offsetText(ahead) + " the time that it kept before"
		}

		rows = append(rows, []string{"Database's clock", fmt.Sprintf("jumped to %s, and %s; nothing is deleted or cancelled on its word until %s",
			format.Time(jump.GetJumpedAt()), where, format.Time(jump.GetTrustedAt()))})
	}

	if writeOff := database.GetWriteOff(); writeOff != nil {
		rows = append(rows, writeOffDetails(writeOff)...)
	}

	return rows
}

func writeOffDetails(writeOff *adminv1.WriteOff) output.Table {
	rows := output.Table{
		{"Written off", format.Time(writeOff.GetWrittenOffAt()) + ": " + causeTexts[writeOff.GetCause()]},
		{"May be lost since", format.Time(writeOff.GetLostSince())},
		{"First", "make again the changes that are lost, such as revoked keys and above all holds: a pump whose hold was lost starts again"},
	}

	if id := writeOff.GetHoldId(); id != 0 {
		rows = append(rows, []string{"Then", fmt.Sprint("check the devices that may still be on: dakik hold unconfirmed ", id)})
	}

	for _, command := range format.ResumeCommands(writeOff.GetHoldId(), writeOff.GetPausedWorkflows(), writeOff.GetMailSwitchedOff()) {
		rows = append(rows, []string{"Then", command})
	}

	return append(rows, []string{"Last", "redrive or cancel the executions: dakik execution list --status held, and --status compensation-failed"})
}

func offsetText(offset time.Duration) string {
	if offset < 0 {
		return (-offset).Round(time.Second).String() + " behind"
	}

	return offset.Round(time.Second).String() + " ahead of"
}
