package command_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/automation/command"
)

// chain declares M1 to Mn. Each but the last has the given fields, in which %d is the number of the next.
func chain(n int, fields string) string {
	var source strings.Builder
	for i := 1; i < n; i++ {
		fmt.Fprintf(&source, "message M%d { %s }\n", i, strings.ReplaceAll(fields, "%d", fmt.Sprint(i+1)))
	}

	return source.String() + fmt.Sprintf("message M%d {}\n", n)
}

func TestCompileReadsTheOptions(t *testing.T) {
	dose := compile(t, schemaWith(`name: "DOSE_2", max_lateness: {seconds: 31622400}, safe: true, supersedes: "NOT_YET"`, ""))

	require.Equal(t, "DOSE_2", dose.Name)
	require.Equal(t, 366*24*time.Hour, dose.MaxLateness)
	require.True(t, dose.Safe)
}

func TestCompileTakesAFileFromWindows(t *testing.T) {
	source := "\ufeff" + strings.ReplaceAll(schema("// Two\n// lines.\nint32 a = 1;"), "\n", "\r\n")
	described := compile(t, source).Describe()

	require.Equal(t, "Two lines.", described.GetFields()[0].GetDescription())
	require.Equal(t, source, described.GetSource())
}

func TestSourceSize(t *testing.T) {
	source := schema("")
	source += strings.Repeat(" ", 64<<10-len(source))

	compile(t, source)
	requireBadSchema(t, source+" ", "at most 64 KiB")
}

func TestCompileReadsNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("local.proto", []byte(`syntax = "proto3";`), 0o600))

	requireBadSchema(t, schema("")+`import "local.proto";`, `line 8, column 8: cannot import "local.proto"`)
}

func TestCompileStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	_, err := command.Compile(ctx, schema(""))
	require.ErrorIs(t, err, context.Canceled)
}

func TestBadOptions(t *testing.T) {
	const fields = "repeated int32 list = 1; map<string, int32> pairs = 2; message M {} M nested = 3;"

	for options, message := range map[string]string{
		``:             `line 4, column 1: Dose: name "" must be capitals`,
		`name: "dose"`: `name "dose" must be capitals`,
		`name: "1A"`:   `name "1A" must be capitals`,
		`name: "` + strings.Repeat("A", 33) + `"`:                "at most 32 characters",
		`name: "RESTART"`:                                        "RESTART is built in",
		`name: "A", max_lateness: {seconds: -1}`:                 "between 0 and 366 days",
		`name: "A", max_lateness: {seconds: 31622401}`:           "between 0 and 366 days",
		`name: "A", max_lateness: {seconds: 5, nanos: -1}`:       "between 0 and 366 days",
		`name: "A", max_lateness: {seconds: 900000000000000000}`: "between 0 and 366 days",
		`name: "A", supersedes: "pump_stop"`:                     `"pump_stop" in supersedes must be capitals`,
		`name: "A", supersedes: ["B", "B"]`:                      "lists B twice",
		`name: "A", match_field: "missing"`:                      `match_field "missing" must name a field`,
		`name: "A", match_field: "list"`:                         `match_field "list" must name a field`,
		`name: "A", match_field: "pairs"`:                        `match_field "pairs" must name a field`,
		`name: "A", match_field: "nested"`:                       `match_field "nested" must name a field`,
		`name: "A", colour: "red"`:                               "line 5, column 54",
	} {
		t.Run(options, func(t *testing.T) { requireBadSchema(t, schemaWith(options, fields), message) })
	}
}

func TestBadSources(t *testing.T) {
	const (
		second     = `message M { option (dakik.command.v1.command_type).name = "B"; }`
		descriptor = `import "google/protobuf/descriptor.proto";`
		extension  = `extend google.protobuf.FieldOptions { string unit = 50000; }`
	)

	proto2 := func(body string) string { return strings.Replace(schema(body), "proto3", "proto2", 1) }

	for name, test := range map[string]struct{ source, message string }{
		"empty":            {"", "one message must have the option"},
		"two types":        {schema("") + second, "line 8, column 1: M: only one message"},
		"a type in a type": {schema(second), "only one message"},
		"syntax":           {schema("int32 a 1;"), "line 6, column 9: syntax error"},
		"not UTF-8":        {schema("// \xff"), "must be UTF-8"},
		"U+0000":           {schema("// \x00"), "without U+0000"},
		"imports itself":   {schema("") + `import "source.proto";`, "cycle"},
		"imports Dakik":    {schema("") + `import "dakik/api/v1/error.proto";`, "cannot import"},
		"Any":              {schema("") + `import "google/protobuf/any.proto";`, "cannot import"},
		"Struct":           {schema("") + `import "google/protobuf/struct.proto";`, "cannot import"},
		"Duration": {
			schema("map<string, google.protobuf.Duration> a = 1;") + `import "google/protobuf/duration.proto";`,
			"line 6, column 1: a: google.protobuf.Duration is not supported",
		},
		"group":            {proto2("optional group G = 1 {}"), "proto3"},
		"predefined rule":  {proto2("extend buf.validate.StringRules { optional bool odd = 1001; }"), "proto3"},
		"extension":        {schema("") + descriptor + extension, "extensions and predefined rules are not supported"},
		"nested extension": {schema(extension) + descriptor, "extensions and predefined rules are not supported"},
		"camel case":       {schema("int32 waitSec = 1;"), "must be snake_case"},
		"long enum name":   {schema("enum E { " + strings.Repeat("A", 101) + " = 0; } E e = 1;"), "at most 100 characters"},
		"recursion":        {schema("message M { repeated Dose d = 1; } M m = 1;"), "Dose contains itself"},
		"too deep":         {schema("M1 m = 1;") + chain(32, "M%d m = 1;"), "more than 32 levels"},
		"too deep in lists": {
			schema("M1 m = 1;") + chain(17, "repeated M%d m = 1 [(buf.validate.field).repeated.max_items = 1];"),
			"more than 32 levels",
		},
		"doubling": {schema("M1 m = 1;") + chain(30, "M%d a = 1; M%d b = 2;"), "more than 500 fields"},
		"a long comment used often": {
			schema("M1 m = 1;") + chain(6, "M%d a = 1; M%d b = 2; Note n = 3;") + "message Note {\n//" + strings.Repeat("a", 50000) + "\nbool b = 1; }",
			"more than 256 KiB",
		},
		"nested messages": {schema(strings.Repeat("message M{", 5000) + strings.Repeat("}", 5000)), "is nested too deeply"},
		"nested options": {
			schema("int32 a = 1 [(buf.validate.field) = {" + strings.Repeat("map{keys{", 5000) + strings.Repeat("}}", 5000) + "}];"),
			"is nested too deeply",
		},
		"a long option name":   {schema("int32 a = 1 [(buf.validate.field)" + strings.Repeat(".map.keys", 5000) + " = {}];"), "line 6, column 14: is nested too deeply"},
		"rule of another type": {schema("string a = 1 [(buf.validate.field).int32.gt = 1];"), "line 6, column 1: a: expected rule"},
		"nested rule of another type": {
			schema("message M { repeated string a = 1 [(buf.validate.field).repeated.items.int32.gt = 1]; } map<string, M> m = 1;"),
			"line 6, column 13: a: ",
		},
		"oneof rule":    {schema(`option (buf.validate.message).oneof = {fields: "a"};`), "field a not found"},
		"pattern":       {schema(`map<string, string> a = 1 [(buf.validate.field).map.values.string.pattern = "["];`), "missing closing ]"},
		"bytes pattern": {schema(`optional bytes a = 1 [(buf.validate.field).bytes.pattern = "["];`), "missing closing ]"},
		"duration":      {schema(`option (buf.validate.message).cel_expression = "now + duration('x') > now";`), "invalid duration"},
		"ignored rules": {schema("int32 a = 1 [(buf.validate.field).ignore = IGNORE_ALWAYS];"), "IGNORE_ALWAYS is not supported"},
	} {
		t.Run(name, func(t *testing.T) { requireBadSchema(t, test.source, test.message) })
	}
}
