package automationcmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// CommandType is the command "dakik command-type".
type CommandType struct {
	remote.Flags

	List commandTypeListCommand `cmd:"" help:"List the command types."`
	Get  commandTypeGetCommand  `cmd:"" help:"Show a command type and the fields of its payload."`
	Put  commandTypePutCommand  `cmd:"" help:"Add or change a command type, from a .proto file."`
}

type commandTypeListCommand struct{ remote.LimitFlag }

func (c *commandTypeListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Automation.ListCommandTypes, &automationv1.ListCommandTypesRequest{}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "command types", "NAME,PAYLOAD,SAFE,DESCRIPTION",
		list.Map(response.GetCommandTypes(), func(kind *automationv1.CommandType) []string {
			fields := strings.Join(list.Map(kind.GetFields(), (*automationv1.PayloadField).GetName), ",")

			return []string{kind.GetName(), format.OrDash(fields), yesOrNo(kind.GetSafe()), format.OneLine(kind.GetDescription())}
		}))
}

type commandTypeGetCommand struct {
	Name   string `arg:"" help:"The type's name, as in PUMP_START."`
	Source bool   `help:"Print the .proto text that defines it."`
}

func (c *commandTypeGetCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Automation.ListCommandTypes, &automationv1.ListCommandTypesRequest{}, 0)
	if err != nil {
		return err
	}

	for _, kind := range response.GetCommandTypes() {
		if !strings.EqualFold(kind.GetName(), c.Name) {
			continue
		}

		if !c.Source || server.JSON {
			return server.Show(kind, commandTypeDetails(kind))
		}

		return server.ShowText(kind.GetSource())
	}

	return fmt.Errorf("there is no command type %q (see dakik command-type list)", c.Name)
}

type commandTypePutCommand struct {
	File   string `arg:"" help:"The .proto file, of at most 64 KiB; - is standard input."`
	DryRun bool   `help:"Check the file and show the type, but change nothing."`
}

func (c *commandTypePutCommand) Run(ctx context.Context, server *remote.Server) error {
	source, err := arg.ReadText(c.File, server.In, arg.MaxSourceBytes)
	if err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Automation.PutCommandType,
		&automationv1.PutCommandTypeRequest{Source: source, ValidateOnly: c.DryRun})
	if err != nil {
		return err
	}

	for _, warning := range response.GetWarnings() {
		server.Note("Warning: %s.", warning)
	}

	server.NoteDryRun(c.DryRun)

	return server.Show(response, commandTypeDetails(response.GetCommandType()))
}

func commandTypeDetails(kind *automationv1.CommandType) output.Table {
	rows := output.Details(output.Table{
		{"Name", kind.GetName()},
		{"Description", format.OneLine(kind.GetDescription())},
		{"Safe", yesOrNo(kind.GetSafe())},
		{"Max lateness", cmp.Or(convert.DurationText(kind.GetMaxLateness()), "no limit")},
		{"Supersedes", strings.Join(kind.GetSupersedes(), ",") + format.If(kind.GetMatchField() != "", " with the same "+kind.GetMatchField())},
		{"Activity", declaredActivityText(kind)},
		{"Built in", yesOrNo(kind.GetBuiltIn())},
		{"Updated", format.Time(kind.GetUpdatedAt())},
	})

	if len(kind.GetFields()) > 0 {
		rows = append(rows, nil, []string{"FIELD", "KIND", "REQUIRED", "RULES", "DESCRIPTION"})
	}

	return append(rows, fieldRows("", kind.GetFields())...)
}

func declaredActivityText(kind *automationv1.CommandType) string {
	activity := kind.GetActivity()

	return format.If(activity != nil, format.Join("; ",
		"one for each "+cmp.Or(kind.GetMatchField(), "device"),
		"lasts "+cmp.Or(activity.GetDurationField(), "until it is stopped"),
		"ended by "+activity.GetEndedBy(),
		format.If(len(activity.GetEndsAfter()) > 0, "an emergency stop ends it after "+strings.Join(activity.GetEndsAfter(), ",")),
	))
}

func fieldRows(parent string, fields []*automationv1.PayloadField) (rows output.Table) {
	for _, field := range fields {
		name := format.Join(".", parent, field.GetName())

		rows = append(rows, []string{
			name, format.If(field.GetRepeated(), "list of ") + format.Enum(field.GetKind()), yesOrNo(field.GetRequired()),
			format.OrDash(fieldRules(field)), format.OneLine(field.GetDescription()),
		})
		rows = append(rows, fieldRows(name, field.GetFields())...)
	}

	return rows
}

func fieldRules(field *automationv1.PayloadField) string {
	return format.Join(", ",
		format.If(field.Minimum != nil, ">"+format.If(!field.GetExclusiveMinimum(), "=")+" "+format.JSON(field.GetMinimum())),
		format.If(field.Maximum != nil, "<"+format.If(!field.GetExclusiveMaximum(), "=")+" "+format.JSON(field.GetMaximum())),
		format.If(field.MinLength != nil, fmt.Sprintf("length >= %d", field.GetMinLength())),
		format.If(field.MaxLength != nil, fmt.Sprintf("length <= %d", field.GetMaxLength())),
		format.If(field.MinItems != nil, fmt.Sprintf("items >= %d", field.GetMinItems())),
		format.If(field.MaxItems != nil, fmt.Sprintf("items <= %d", field.GetMaxItems())),
		format.If(field.GetPattern() != "", "matches "+field.GetPattern()),
		strings.Join(field.GetChoices(), "|"),
	)
}

func yesOrNo(answer bool) string {
	return cmp.Or(format.If(answer, "yes"), "no")
}
