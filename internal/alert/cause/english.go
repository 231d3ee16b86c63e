package cause

import "golang.org/x/text/language"

var english = wording{
	tag: language.English, more: " and %d more",
	holds:   map[bool]string{false: "hold", true: "emergency stop"},
	phrases: englishPhrases,
}

var englishPhrases = map[Cause]phrases{
	DeviceFailing: {
		"1 failing device", "{count} failing devices",
		"Dakik is still trying. Check the device. Cancel a start that should not go late, but let a stop go on.",
	},
	RunLost: {
		"1 lost run", "{count} lost runs",
		"Each run says why. If it also says that its outcome is unknown, check the device first. Send it again if it is still needed, and acknowledge this.",
	},
	StopUnconfirmed: {
		"1 device with no confirmation of {stop} {hold} “{reason}”", "{count} devices with no confirmation of {stop} {hold} “{reason}”",
		"A device that has not confirmed may still be on. Have somebody switch it off.",
	},
	DeviceSilent: {
		"1 silent device", "{count} silent devices",
		"Check the device's power and its connection.",
	},
	ExecutionFailed: {
		"1 failed execution of {workflow}, with the error {error_code}", "{count} failed executions of {workflow}, with the error {error_code}",
		"Mend the cause and redrive them, or acknowledge this to leave them failed.",
	},
	ExecutionNeedsOperator: {
		"1 execution of {workflow} in need of an operator, with the error {error_code}",
		"{count} executions of {workflow} in need of an operator, with the error {error_code}",
		"They are held, or cannot finish their undo. Mend the cause and redrive them. A cancel would undo all that they have done.",
	},
	NoWorker: {
		"1 handler with tasks and no worker", "{count} handlers with tasks and no worker",
		"Start a worker for the handler, or check that its name is spelt as in the workflow.",
	},
	ScheduleBlocked: {
		"1 blocked schedule", "{count} blocked schedules",
		"The schedule starts nothing while its last execution is under way. See what that waits for, or cancel it.",
	},
	OccurrenceMissed: {
		"1 gap in a workflow's schedule", "{count} gaps in workflows' schedules",
		"Start the workflow by hand if it is still needed, and then acknowledge this.",
	},
	NoGateway: {
		"1 device with commands and no gateway", "{count} devices with commands and no gateway",
		"No gateway takes these commands, and there is no broker. Start the gateway, or check which devices it serves.",
	},
	MailDutyFailing: {
		"1 failing duty of the daily mail", "{count} failing duties of the daily mail",
		"Dakik is still trying. The error says what to mend.",
	},
	MailDayLost: {
		"1 day without its daily mail", "{count} days without their daily mail",
		"The day's page says why. Acknowledge this once you have seen it.",
	},
	MailUndelivered: {
		"1 rejected or unknown mail", "{count} rejected or unknown mails",
		"Dakik does not send these again by itself. Resend them from the day's page, or acknowledge this.",
	},
	BrokerDown: {
		"1 failing connection to a broker", "{count} failing connections to brokers",
		"Commands wait for the broker, or their results do not arrive. The error says what to mend.",
	},
	BrokerWarning: {
		"1 warning about a broker", "{count} warnings about brokers",
		"Messages may be lost. The warning says what to mend.",
	},
	ClockJumped: {
		one:    "A jump of the database's clock",
		advice: "Check that the clock is right. For an hour, nothing is deleted or cancelled on its word.",
	},
	WrittenOff: {
		one:    "A write-off, after the database went back in time",
		advice: "Everything is on hold, so that nothing is done twice. Devices may still be on. The overview lists the steps to resume it.",
	},
	SubscriptionFailing: {
		"1 failing subscription", "{count} failing subscriptions",
		"Somebody is not being told of alerts. Mend the receiver, and send it a test.",
	},
	LongTransaction: {
		"1 long transaction in the database", "{count} long transactions in the database",
		"PostgreSQL cannot remove dead rows while it lasts, so commands cost more and more. Have its owner end it. The detail says whose it is, and how to end it yourself.",
	},
}
