package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
)

type commandTypeCommand struct {
	remoteFlags

	List commandTypeListCommand `cmd:"" help:"List the command types."`
	Get  commandTypeGetCommand  `cmd:"" help:"Show a command type and the fields of its payload."`
	Put  commandTypePutCommand  `cmd:"" help:"Add or change a command type, from a .proto file."`
}

type commandTypeListCommand struct{ limitFlag }

func (c *commandTypeListCommand) Run(ctx context.Context, server *remote) error {
	response, err := listPages(ctx, server, server.Automation.ListCommandTypes, &automationv1.ListCommandTypesRequest{}, c.Limit)
	if err != nil {
		return err
	}

	return server.showList(response, "command types", "NAME,PAYLOAD,SAFE,DESCRIPTION",
		list.Map(response.GetCommandTypes(), func(kind *automationv1.CommandType) []string {
			fields := strings.Join(list.Map(kind.GetFields(), (*automationv1.PayloadField).GetName), ",")

			return []string{kind.GetName(), cell(fields), yesOrNo(kind.GetSafe()), reflow(kind.GetDescription())}
		}))
}

type commandTypeGetCommand struct {
	Name   string `arg:"" help:"The type's name, as in PUMP_START."`
	Source bool   `help:"Print the .proto text that defines it."`
}

func (c *commandTypeGetCommand) Run(ctx context.Context, server *remote) error {
	response, err := listPages(ctx, server, server.Automation.ListCommandTypes, &automationv1.ListCommandTypesRequest{}, 0)
	if err != nil {
		return err
	}

	for _, kind := range response.GetCommandTypes() {
		if !strings.EqualFold(kind.GetName(), c.Name) {
			continue
		}

		if !c.Source || server.json {
			return server.show(kind, commandTypeDetails(kind))
		}

		return server.showText(kind.GetSource())
	}

	return fmt.Errorf("there is no command type %q (see dakik command-type list)", c.Name)
}

type commandTypePutCommand struct {
	File   string `arg:"" help:"The .proto file, of at most 64 KiB; - is standard input."`
	DryRun bool   `help:"Check the file and show the type, but change nothing."`
}

func (c *commandTypePutCommand) Run(ctx context.Context, server *remote) error {
	source, err := readFile(c.File, server.in, largestSource)
	if err != nil {
		return err
	}

	response, err := call(ctx, server, server.Automation.PutCommandType,
		&automationv1.PutCommandTypeRequest{Source: source, ValidateOnly: c.DryRun})
	if err != nil {
		return err
	}

	for _, warning := range response.GetWarnings() {
		server.note("Warning: %s.", warning)
	}

	server.noteDryRun(c.DryRun)

	return server.show(response, commandTypeDetails(response.GetCommandType()))
}

func commandTypeDetails(kind *automationv1.CommandType) table {
	rows := details(table{
		{"Name", kind.GetName()},
		{"Description", reflow(kind.GetDescription())},
		{"Safe", yesOrNo(kind.GetSafe())},
		{"Max lateness", cmp.Or(convert.DurationText(kind.GetMaxLateness()), "no limit")},
		{"Supersedes", strings.Join(kind.GetSupersedes(), ",") + when(kind.GetMatchField() != "", " with the same "+kind.GetMatchField())},
		{"Built in", yesOrNo(kind.GetBuiltIn())},
		{"Updated", timeText(kind.GetUpdatedAt())},
	})

	if len(kind.GetFields()) > 0 {
		rows = append(rows, nil, []string{"FIELD", "KIND", "REQUIRED", "RULES", "DESCRIPTION"})
	}

	return append(rows, fieldRows("", kind.GetFields())...)
}

func fieldRows(parent string, fields []*automationv1.PayloadField) (rows table) {
	for _, field := range fields {
		name := joined(".", parent, field.GetName())

		rows = append(rows, []string{
			name, when(field.GetRepeated(), "list of ") + word(field.GetKind()), yesOrNo(field.GetRequired()),
			cell(fieldRules(field)), reflow(field.GetDescription()),
		})
		rows = append(rows, fieldRows(name, field.GetFields())...)
	}

	return rows
}

func fieldRules(field *automationv1.PayloadField) string {
	return joined(", ",
		when(field.Minimum != nil, ">"+when(!field.GetExclusiveMinimum(), "=")+" "+jsonText(field.GetMinimum())),
		when(field.Maximum != nil, "<"+when(!field.GetExclusiveMaximum(), "=")+" "+jsonText(field.GetMaximum())),
		when(field.MinLength != nil, fmt.Sprintf("length >= %d", field.GetMinLength())),
		when(field.MaxLength != nil, fmt.Sprintf("length <= %d", field.GetMaxLength())),
		when(field.MinItems != nil, fmt.Sprintf("items >= %d", field.GetMinItems())),
		when(field.MaxItems != nil, fmt.Sprintf("items <= %d", field.GetMaxItems())),
		when(field.GetPattern() != "", "matches "+field.GetPattern()),
		strings.Join(field.GetChoices(), "|"),
	)
}

// reflow puts a comment on one line.
func reflow(comment string) string {
	return strings.Join(strings.Fields(comment), " ")
}

func yesOrNo(answer bool) string {
	return cmp.Or(when(answer, "yes"), "no")
}
