// Package devicefile is devices in spreadsheets: the columns, how a row is read and written, and the plan that an import
// makes of a file. It needs no database.
//
// An exported device imports again as unchanged, and two devices whose cells are equal are alike.
package devicefile

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/importfile"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// Form is the columns of an export, in the order of formatRow. An import also has a column for each label.
var Form = spreadsheet.Form{
	{Name: "id", Required: true, Aliases: []string{"device_id", "device", "kimlik", "cihaz", "cihaz id", "cihaz no", "cihaz kimliği"}},
	{Name: "name", Aliases: []string{"device name", "ad", "adı", "isim", "cihaz adı"}},
	{Name: "labels", Aliases: []string{"etiketler"}},
	{Name: "address", Aliases: []string{"device address", "adres", "cihaz adresi"}},
	{Name: "timezone", Aliases: []string{"saat dilimi"}},
	importfile.Latitude,
	importfile.Longitude,
	{Name: "retired", Aliases: []string{"hizmet dışı", "kullanım dışı"}},
	{Name: "max_silence", Aliases: []string{"may be silent for", "sessizlik sınırı", "en uzun sessizlik"}},
}

const (
	// labelPrefix begins the name of a column that holds one label, as in label:farm.
	labelPrefix = "label:"

	maxLabelKey   = 64
	maxLabelValue = 128
	maxColumns    = 63
)

// notLabels are the headers of remarks and row numbers, by which nobody selects devices. "#" folds to nothing.
var notLabels = []string{
	"#", "no", "row", "sıra", "sıra no", "note", "notes", "comment", "comments", "remark", "remarks", "description",
	"not", "notlar", "açıklama",
}

// File is an upload that has been taken apart.
type File struct {
	*spreadsheet.Table

	upload *apiv1.Upload
	// labelKeys are those that have a column.
	labelKeys []string
}

// Read takes any header that is not a device's field for the key of a label, since operators keep a column for the
// farm, the well and the crop. Only a first reading can find those headers, so such a file is read twice.
func Read(ctx context.Context, upload *apiv1.Upload) (*File, error) {
	form := slices.Clone(Form)

	for _, name := range slices.Sorted(maps.Keys(upload.GetColumns())) {
		if len(name) > len(labelPrefix) && strings.HasPrefix(name, labelPrefix) {
			form = append(form, spreadsheet.Column{Name: name})
		}
	}

	file, err := readAs(ctx, upload, form)
	if err != nil {
		return nil, err
	}

	if wider := withLabelColumns(form, file.Report().GetHeaders()); len(wider) > len(form) {
		return readAs(ctx, upload, wider)
	}

	return file, nil
}

func readAs(ctx context.Context, upload *apiv1.Upload, form spreadsheet.Form) (*File, error) {
	if len(form) > maxColumns {
		return nil, apierror.Invalid("upload", "has %d columns of labels, and at most %d can be read; delete those that are not needed",
			len(form)-len(Form), maxColumns-len(Form))
	}

	table, err := spreadsheet.Read(ctx, upload, form)
	if err != nil {
		return nil, err
	}

	keys := list.Map(list.Filter(form[len(Form):].Names(), table.Has), func(name string) string { return name[len(labelPrefix):] })

	return &File{Table: table, upload: upload, labelKeys: keys}, nil
}

// withLabelColumns adds a column for each header that the form has no use for. One that names a column of the form
// was left unread by the caller, and stays so.
func withLabelColumns(form spreadsheet.Form, headers []*apiv1.TableHeader) spreadsheet.Form {
	taken := list.Map(notLabels, spreadsheet.Fold)

	for _, column := range form {
		taken = append(append(taken, spreadsheet.Fold(column.Name)), list.Map(column.Aliases, spreadsheet.Fold)...)
	}

	for _, header := range headers {
		key := strings.TrimSpace(strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(header.GetText()), " ")), labelPrefix))
		name := labelPrefix + key

		isTaken := slices.Contains(taken, spreadsheet.Fold(header.GetText())) || slices.Contains(taken, spreadsheet.Fold(name))
		if header.GetColumn() == "" && !isTaken && key != "" && utf8.RuneCountInString(key) <= maxLabelKey {
			form, taken = append(form, spreadsheet.Column{Name: name, Aliases: []string{header.GetText()}}), append(taken, spreadsheet.Fold(name))
		}
	}

	return form
}
