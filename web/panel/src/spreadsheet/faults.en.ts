import type { TableFaultCause } from "@dakik/client/api/v1/table";

export const en = {
  cause: {
    NO_ROWS: {
      what: "The file has no rows below its header.",
      remedy: "Check that it is the right file and sheet, and that it was saved.",
    },
    NOBODY_LEFT: {
      what: "Nobody would be on the roster. Rows that are not active: {{inactive}}. Rows that a filter leaves out: {{filtered}}.",
      remedy: "Check the statuses and the filters.",
    },
    UNMATCHED_FILTER: {
      what: "No row has the filter's value “{{value}}” under {{header}}.",
      remedy: "Correct the value, or take it out of the filter.",
    },
    UNREAD_COLUMN: {
      what: "Column {{letter}} (“{{header}}”) is not read, and looks like “{{column}}”.",
      remedy: "If these people have left or died, have the column read, or filter by it.",
    },
    NOT_A_TABLE: {
      what: "The file is not CSV or .xlsx, but {{kind}}.",
      remedy: "Open it in a spreadsheet program, and save it as .xlsx or CSV UTF-8.",
    },
    PASSWORD_PROTECTED: {
      what: "The workbook is protected by a password.",
      remedy: "Save a copy without one.",
    },
    DAMAGED: {
      what: "The workbook is damaged or cut short.",
      remedy: "Open it in a spreadsheet program, and save it again.",
    },
    TOO_LARGE: {
      what: "The file is larger than {{limit}} MiB.",
      remedy: "Delete the columns and sheets that are not needed.",
    },
    UNPACKS_TOO_LARGE: {
      what: "The workbook unpacks to far more than a table needs.",
      remedy: "Copy the rows to a new workbook, or save them as CSV UTF-8.",
    },
    TOO_MANY_ROWS: {
      what: "The file has more than {{limit}} rows.",
      remedy: "Delete the rows that are not needed, or split the file.",
    },
    TOO_MANY_COLUMNS: {
      what: "A cell lies beyond the first {{limit}} columns.",
      remedy: "Delete it.",
    },
    UNKNOWN_ENCODING: {
      what: "No encoding is named {{encoding}}.",
      remedy: "Choose another encoding above.",
    },
    WRONG_ENCODING: {
      what: "The text is not in {{encoding}}, or its letters were already damaged.",
      remedy:
        "Choose the file's encoding above, or save it as CSV UTF-8. Excel in Turkish saves plain CSV in windows-1254.",
    },
    SEVERAL_SHEETS: {
      what: "More than one sheet has the columns: {{sheets}}.",
      remedy: "Choose one above.",
    },
    UNKNOWN_SHEET: {
      what: "The file has no sheet named {{sheet}}.",
      remedy: "Choose another above.",
    },
    MISSING_COLUMN: {
      what: "The column {{column}} was not found.",
      remedy: "Choose above which of the file's columns it is, or add it to the file.",
    },
    REPEATED_COLUMN: {
      what: "The columns {{letters}} could each be {{column}}.",
      remedy: "Choose above which it is, or rename the others.",
    },
    UNKNOWN_COLUMN: {
      what: "This import has no column named {{name}}.",
      remedy: "Reload the page, and choose the file again.",
    },
    UNKNOWN_HEADER: {
      what: "The header {{header}} is not in the file, or is chosen twice.",
      remedy: "Choose another column above.",
    },
    BROKEN_QUOTES: {
      what: "A quotation mark opens a cell, and none closes it at its end.",
      remedy: "Put the whole cell in quotation marks, and double those inside it.",
    },
    EXTRA_CELLS: {
      what: "The row has more cells than the header, so they may have shifted.",
      remedy: "Put quotation marks around a cell that holds the separator, and give each entry a row of its own.",
    },
    EMPTY_CELL: {
      what: "The cell is empty.",
      remedy: "Fill it in, or delete the row.",
    },
    ERROR_CELL: {
      what: "The cell holds a formula's error.",
      remedy: "Mend the formula, or type the value.",
    },
    FORMULA_WITHOUT_RESULT: {
      what: "The formula's result was not saved in the file.",
      remedy: "Open it in a spreadsheet program, and save it again.",
    },
    ID_AS_NUMBER: {
      what: "A spreadsheet has made a number of the id, so digits or leading zeros may be lost.",
      remedy: "Format the column as Text, then type or paste the ids again.",
    },
    NOT_A_NUMBER: {
      what: "This is not a whole number from {{min}} to {{max}}.",
      remedy: "Write digits only.",
    },
    NOT_YES_OR_NO: {
      what: "This is neither yes nor no.",
      remedy: "Write yes or no.",
    },
    NOT_A_CHOICE: {
      what: "This is not one of the allowed words.",
      remedy: "Write one of these: {{choices}}.",
    },
    NOT_A_DATE: {
      what: "This is not a date.",
      remedy: "Write it as in 2027-04-03 or 03.04.2027, or format the column as dates.",
    },
    AMBIGUOUS_DATE: {
      what: "The dates do not show whether the day or the month comes first.",
      remedy: "Choose the order of dates above, or write them as in 2027-04-03.",
    },
    TOO_LONG: {
      what: "The cell has more than {{limit}} characters.",
      remedy: "Shorten it.",
    },
    REPEATED_ROW: {
      what: "The row stands for the same thing as another.",
      remedy: "Delete or change one of the two.",
    },
    REPEATS_LEFT_OUT_JOB: {
      what: "The row repeats the device, schedule and command of a job that the file leaves out.",
      remedy:
        "Give the row that job's name, or rename the job in an export. Or choose to delete the jobs that the file leaves out.",
    },
    JOB_OF_ANOTHER_DEVICE: {
      what: "The row creates a job, and the job with this id stays on its own device.",
      remedy: "If you meant to move that job, delete it.",
    },
    SEVERAL_MATCHES: {
      what: "The row matches more than one existing entry.",
      remedy: "Rename or delete all but one of those.",
    },
    INVALID_VALUE: {
      what: "{{reason}}",
      remedy: "Correct the cell. {{hint}}",
    },
    NO_USABLE_ADDRESS: {
      what: "There is no usable address, so the person will be listed as excluded on their day.",
      remedy: "To have them mailed, correct the address.",
    },
    NO_DATE: {
      what: "There is no date, so the row is left out.",
      remedy: "To have the person mailed, fill it in.",
    },
    PLACEHOLDER_DATE: {
      what: "The date only stands in for a missing one, as 01.01.1900 does, or is just a year, so the row is left out.",
      remedy: "To have the person mailed, write their real date.",
    },
    UNKNOWN_STATUS: {
      what: "The status does not say whether the person still works here.",
      remedy: "Choose above whether to keep people with this status.",
    },
    ERASED_PERSON: {
      what: "This person's data was erased, so the row is left out.",
      remedy: "If they want the mail again, readmit them under Personal data, then upload the file again.",
    },
    ZONE_NEEDED: {
      what: "The cell has a time of day as well, so its date depends on the time zone, and the daily mail's has not been chosen yet.",
      remedy:
        "Choose the time zone under Settings (Etc/UTC if it really is UTC), and then the file again. Or write the dates without a time.",
    },
    MAY_HAVE_DIED: {
      what: "Dakik cannot tell whether this says that the person has died, so the row is left out.",
      remedy: "To have the person mailed, empty the cell or write No.",
    },
    CONFLICTING_STATUS: {
      what: "The status is active, but the leaving date has passed, so the row is left out.",
      remedy:
        "Correct one of them. If your system keeps the old date of people who came back, clear Leaving date among the columns above.",
    },
  } satisfies Record<Exclude<keyof typeof TableFaultCause, "UNSPECIFIED">, object>,
  died: {
    what: "Another row with this address says that the person has died, so this row is left out too.",
    remedy: "If that is a mistake, or somebody else, correct the other row.",
  },
  problem: {
    missing_part: "The workbook lacks its part {{part}}.",
    compression: "The workbook's part {{part}} is compressed by a method other than Deflate.",
    xml: "The workbook's part {{part}} is not valid XML for a workbook, or is in an unknown encoding.",
    cell: "A cell in the workbook's part {{part}} has an invalid address, style or reference to its text.",
    order: "The rows or cells in the workbook's part {{part}} are repeated or out of order.",
  },
  kind: {
    xls: "an old Office file, such as .xls",
    xlsb: "a binary workbook (.xlsb)",
    ods: "an OpenDocument file, such as .ods",
    numbers: "a Numbers file",
    word: "a Word document",
    pdf: "a PDF",
    image: "a picture",
    markup: "HTML or XML",
    json: "JSON",
    archive: "an archive",
    binary: "binary data, or UTF-16 without a byte order mark",
  },
};
