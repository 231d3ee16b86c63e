package spreadsheet

import (
	"cmp"
	"os"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// The causes that only an import can see, and records itself.
const (
	RepeatedRow       = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_REPEATED_ROW
	SeveralMatches    = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_SEVERAL_MATCHES
	NoUsableAddress   = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_NO_USABLE_ADDRESS
	NoDate            = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_NO_DATE
	PlaceholderDate   = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_PLACEHOLDER_DATE
	UnknownStatus     = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_UNKNOWN_STATUS
	ErasedPerson      = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_ERASED_PERSON
	ZoneNeeded        = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_ZONE_NEEDED
	UnmatchedFilter   = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_UNMATCHED_FILTER
	NobodyLeft        = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_NOBODY_LEFT
	MayHaveDied       = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_MAY_HAVE_DIED
	ConflictingStatus = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_CONFLICTING_STATUS

	RepeatsLeftOutJob  = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_REPEATS_LEFT_OUT_JOB
	JobOfAnotherDevice = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_JOB_OF_ANOTHER_DEVICE
)

const (
	noRows               = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_NO_ROWS
	notATable            = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_NOT_A_TABLE
	passwordProtected    = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_PASSWORD_PROTECTED
	damaged              = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_DAMAGED
	tooLarge             = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_TOO_LARGE
	unpacksTooLarge      = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_UNPACKS_TOO_LARGE
	tooManyRows          = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_TOO_MANY_ROWS
	tooManyColumns       = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_TOO_MANY_COLUMNS
	unknownEncoding      = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_UNKNOWN_ENCODING
	wrongEncoding        = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_WRONG_ENCODING
	severalSheets        = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_SEVERAL_SHEETS
	unknownSheet         = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_UNKNOWN_SHEET
	missingColumn        = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_MISSING_COLUMN
	repeatedColumn       = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_REPEATED_COLUMN
	unreadColumn         = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_UNREAD_COLUMN
	unknownColumn        = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_UNKNOWN_COLUMN
	unknownHeader        = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_UNKNOWN_HEADER
	brokenQuotes         = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_BROKEN_QUOTES
	extraCells           = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_EXTRA_CELLS
	emptyCell            = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_EMPTY_CELL
	errorCell            = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_ERROR_CELL
	formulaWithoutResult = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_FORMULA_WITHOUT_RESULT
	idAsNumber           = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_ID_AS_NUMBER
	notANumber           = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_NOT_A_NUMBER
	notYesOrNo           = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_NOT_YES_OR_NO
	notAChoice           = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_NOT_A_CHOICE
	notADate             = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_NOT_A_DATE
	ambiguousDate        = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_AMBIGUOUS_DATE
	tooLong              = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_TOO_LONG
	invalidValue         = apiv1.TableFaultCause_TABLE_FAULT_CAUSE_INVALID_VALUE
)

var templates = map[apiv1.TableFaultCause]struct{ message, remedy string }{
	noRows: {
		"the file has no rows below its header",
		"check that it is the right file and sheet, and that it was saved",
	},
	notATable: {
		"the file is not CSV or .xlsx, but ${kind}",
		"open it in a spreadsheet program, and save it as .xlsx or CSV UTF-8",
	},
	passwordProtected: {"the workbook is protected by a password", "save a copy without one"},
	damaged:           {"the workbook is damaged or cut short", "open it in a spreadsheet program, and save it again"},
	tooLarge:          {"the file is larger than ${limit} MiB", "delete the columns and sheets that are not needed"},
	unpacksTooLarge: {
		"the workbook unpacks to far more than its size, or than a table needs",
		"copy the rows to a new workbook, or save them as CSV UTF-8",
	},
	tooManyRows:     {"the file has more than ${limit} rows", "delete the rows that are not needed, or split the file"},
	tooManyColumns:  {"a cell lies beyond the first ${limit} columns", "delete it"},
	unknownEncoding: {"no encoding is named ${encoding}", "give one such as utf-8 or windows-1254"},
	wrongEncoding: {
		"the text is not in ${encoding}, or its letters were already damaged",
		"name the file's encoding (--encoding windows-1254 for Turkish Excel's plain CSV, none for UTF-8), or save it as CSV UTF-8",
	},
	severalSheets: {"more than one sheet has the columns: ${sheets}", "name one (--sheet)"},
	unknownSheet:  {"the workbook has no sheet named ${sheet}", "name one that it has (--sheet)"},
	missingColumn: {
		"no header stands for the column ${column}",
		"add it, or say which header it is (--column ${column}=HEADER)",
	},
	repeatedColumn: {
		"the columns ${letters} could each be ${column}",
		"rename all but one, or say which it is (--column ${column}=LETTER)",
	},
	unreadColumn: {
		`column ${letter} ("${header}") is not read, and looks like the column ${column}`,
		"read it as that (--column ${column}=${letter}), filter by it (--keep, --drop), or say that it does not matter (--ignore ${letter})",
	},
	unknownColumn: {"there is no column named ${name}", "map one of ${choices}"},
	unknownHeader: {
		"the header ${header}, given for ${column}, is not in the file, or is given twice",
		"give one of the file's headers, or a column's letter",
	},
	brokenQuotes: {
		"a quotation mark opens a cell, and none closes it at its end",
		"put the whole cell in quotation marks, and double those inside it",
	},
	extraCells: {
		"the row has more cells than the header, so they may have shifted",
		"put quotation marks around a cell that holds the separator, and give each entry a row of its own",
	},
	emptyCell:            {"the cell is empty", "fill it in, or delete the row"},
	errorCell:            {"the cell holds a formula's error", "mend the formula, or type the value"},
	formulaWithoutResult: {"the formula's result was not saved", "open the workbook in a spreadsheet program, and save it again"},
	idAsNumber: {
		"a spreadsheet has made a number of the id, so digits or leading zeros may be lost",
		"format the column as Text, then type or paste the ids again",
	},
	notANumber: {"it is not a whole number from ${min} to ${max}", "write digits only"},
	notYesOrNo: {"it is neither yes nor no", "write yes, no, evet or hayır"},
	notAChoice: {"it is not one of ${choices}", "write one of them"},
	notADate:   {"it is not a date", "write it as in 2027-04-03 or 03.04.2027, or format the column as dates"},
	ambiguousDate: {
		"the column's dates do not settle whether the day or the month comes first",
		"say which (--date-order day-first or month-first), or write them as in 2027-04-03",
	},
	tooLong:        {"it has more than ${limit} characters", "shorten it"},
	RepeatedRow:    {"it repeats another row", "delete or change one of the two"},
	SeveralMatches: {"it matches more than one that exists", "rename or delete all but one of those"},
	invalidValue:   {"it is refused", "correct the cell"},
	RepeatsLeftOutJob: {
		"it repeats the device, schedule and command of a job that the file leaves out",
		"give the row that job's name, or rename the job in an export; or delete the jobs that the file leaves out (--prune)",
	},
	JobOfAnotherDevice: {
		"the row creates a job, and the job with this id stays on its own device",
		"if you meant to move that job, delete it",
	},
	NoUsableAddress: {
		"there is no usable address, so the person will be listed as excluded",
		"correct the address, and upload again",
	},
	NoDate: {"there is no date, so the row is left out", "fill it in, and upload again"},
	PlaceholderDate: {
		"the date only stands in for a missing one, or is a year typed into a date cell, so the row is left out",
		"write the real date, with or without its year, and upload again",
	},
	UnknownStatus: {
		`the status "${value}" does not say whether the person is to be greeted`,
		"name it as active or inactive (--active, --inactive), or leave the column unread if it is no status (--column status=)",
	},
	ErasedPerson: {"the person has been erased, so the row is left out", "delete the row, or readmit the person if they ask for it"},
	ZoneNeeded: {
		"the date of this instant depends on the time zone, and the daily mail's is still UTC",
		"set the daily mail's time zone first (Etc/UTC if it really is UTC), or write the dates without a time",
	},
	UnmatchedFilter: {`no row has the filter's value "${value}" under ${header}`, "correct the value, or take it out of the filter"},
	NobodyLeft: {
		"nobody would be on the roster (rows that are not active: ${inactive}; rows that a filter leaves out: ${filtered})",
		"check the statuses and the filters",
	},
	MayHaveDied: {
		"Dakik cannot tell whether this says that the person has died, so the row is left out",
		"to have the person mailed, empty the cell or write no",
	},
	ConflictingStatus: {
		"the status is active, but the leaving date has passed, so the row is left out",
		"correct one of them, or leave the column unread if it keeps the old dates of people who came back (--column leaving_date=)",
	},
}

// diedTemplate is for a ConflictingStatus on an address.
var diedTemplate = struct{ message, remedy string }{
	"the row is left out, since another with this address says that the person has died",
	"if that is a mistake, or somebody else, correct the other row and upload again",
}

var kindDescriptions = map[string]string{
	"xls": "an old Office file, such as .xls", "xlsb": "a binary workbook (.xlsb)", "ods": "an OpenDocument file, such as .ods",
	"numbers": "a Numbers file", "word": "a Word document", "pdf": "a PDF", "image": "a picture", "markup": "HTML or XML",
	"json": "JSON", "archive": "an archive", "binary": "binary data, or UTF-16 without a byte order mark",
}

// problemKey is the argument "problem" of the cause damaged, which comes with the argument "part". Clients translate it.
// Without it, the zip file itself is damaged.
type problemKey string

const (
	missingPart        problemKey = "missing_part"
	unknownCompression problemKey = "compression"
	invalidXML         problemKey = "xml"
	invalidCell        problemKey = "cell"
	cellOrder          problemKey = "order"
)

var problemMessages = map[problemKey]string{
	missingPart:        "the workbook lacks its part ${part}",
	unknownCompression: "the workbook's part ${part} is compressed by a method other than Deflate",
	invalidXML:         "the workbook's part ${part} is not valid XML for a workbook, or is in an unknown encoding",
	invalidCell:        "a cell in the workbook's part ${part} has an invalid address, style or reference to its text",
	cellOrder:          "the rows or cells in the workbook's part ${part} are repeated or out of order",
}

func explain(fault *apiv1.TableFault) (message, remedy string) {
	argument := func(key string) string {
		switch value := fault.GetArguments()[key]; key {
		case "column":
			return fault.GetColumn()
		case "kind":
			return cmp.Or(kindDescriptions[value], value)
		default:
			return value
		}
	}

	template := templates[fault.GetCause()]
	if fault.GetCause() == ConflictingStatus && fault.GetColumn() == "email" {
		template = diedTemplate
	}

	// Reading this one instead would bring back those whom the other leaves out.
	if argument("taken") != "" {
		template.remedy = "another is read as that, so correct the rows, filter by this one (--keep, --drop), or say that it does not matter (--ignore ${letter})"
	}

	template.message = cmp.Or(problemMessages[problemKey(argument("problem"))], template.message)

	return os.Expand(template.message, argument), os.Expand(template.remedy, argument)
}
