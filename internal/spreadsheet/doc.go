// Package spreadsheet reads the spreadsheets that people upload, and writes the CSV files that they download.
//
// An import declares its columns in a Form, calls Read, takes typed values from each Row, and calls Err once at the end.
//
//   - A bad cell stops nothing. It is recorded as a Fault, so that one error names every bad row.
//   - What could be read in two ways is rejected, never guessed.
//   - Whatever a Writer writes, Read gives back exactly.
//   - The memory for reading a file is bounded, whatever the file contains.
//
// Text is split by delimited.go, since encoding/csv cannot keep these invariants. It changes CRLF inside a cell. With
// LazyQuotes it silently takes the rows after an unclosed quote into one cell, and without, it rejects 5" pipe.
//
// Workbooks are read by excelize, after two steps. Repacking (repack.go) gives it the parts in UTF-8 and under the names
// that it expects. The prescan (prescan.go, part.go) records which cells are numbers, dates or merged, which its row
// iterator does not tell. It also rejects the XML that excelize would silently misread, or build into far more memory than
// its one limit, on unpacked bytes, suggests. delimited_test.go and repack_test.go show these cases.
package spreadsheet
