// Package notificationcmd has the commands for the daily mail.
package notificationcmd

import "github.com/dakik-dev/dakik/internal/cli/remote"

// Notification is the command "dakik notification".
type Notification struct {
	remote.Flags

	Settings  mailSettingsCommand `cmd:"" help:"Show the settings, what is missing and what is failing."`
	Set       mailSetCommand      `cmd:"" help:"Change settings."`
	Enable    mailEnableCommand   `cmd:"" help:"Switch the daily mail on."`
	Disable   mailDisableCommand  `cmd:"" help:"The kill switch: stop the daily mail, even halfway through a day."`
	Approver  approverCommand     `cmd:"" help:"Keep the list of who gets the approval mail and the alerts."`
	Blocklist blocklistCommand    `cmd:"" help:"Keep the list of who gets no greeting."`
	Roster    rosterCommand       `cmd:"" help:"Keep the staff list, where there is no staff service."`

	Prepare dayPrepareCommand `cmd:"" help:"Prepare today or a coming day now, and send the approval mail."`
	List    dayListCommand    `cmd:"" help:"List days and their counts, newest first."`
	Get     dayGetCommand     `cmd:"" help:"Show a day."`
	Approve dayApproveCommand `cmd:"" help:"Approve a day, or several. This cannot be taken back."`
	Cancel  dayCancelCommand  `cmd:"" help:"Cancel a day that has not been approved."`
	Report  reportCommand     `cmd:"" help:"Show what became of a month's mails."`

	Recipients recipientListCommand    `cmd:"" help:"List the people of a day, or the days of a person."`
	Export     recipientExportCommand  `cmd:"" help:"Write the people of a day as CSV."`
	Exclude    recipientExcludeCommand `cmd:"" help:"Leave out people who have not been mailed yet."`
	Include    recipientIncludeCommand `cmd:"" help:"Put back somebody who was blocked, removed or left out."`
	Missing    recipientMissingCommand `cmd:"" help:"List whom the roster now has on a prepared day, and the day lacks."`
	Add        recipientAddCommand     `cmd:"" help:"Add somebody whose address or date was corrected after their day was prepared."`
	Correct    recipientCorrectCommand `cmd:"" help:"Correct a name or a title before the mail goes."`
	Resend     recipientResendCommand  `cmd:"" help:"Send a rejected or unknown mail once more."`
	Person     personCommand           `cmd:"" help:"Export or erase what is stored about a person."`

	Image   imageCommand           `cmd:"" help:"Keep the logos and cards that a greeting can show."`
	Preview greetingPreviewCommand `cmd:"" help:"Print the greeting, and send nothing."`
	Test    greetingTestCommand    `cmd:"" help:"Send one greeting now, marked as a test."`
}

// Help is the text under the usage line.
func (*Notification) Help() string {
	return `From nothing to the first approved day:

    dakik notification approver add hr@example.org
    dakik notification set --allowed-domains example.org --timezone Europe/Istanbul
    dakik notification roster import staff.xlsx    # unless the server has --staff-url
    dakik notification enable
    dakik notification recipients    # from the approval time on
    dakik notification approve 2026-12-25`
}
