package command_test

import (
	"fmt"
	"strings"
	"testing"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/cost"
	"github.com/stretchr/testify/require"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

const tooCostly = "could take more than 1000000 steps; set or lower repeated.max_items"

func messageRule(expression string) string {
	return schema(fmt.Sprintf(`
		option (buf.validate.message).cel_expression = %q;
		message Zone { string name = 1; repeated int32 valves = 2; }
		int32 low = 1;
		int32 high = 2;
		string note = 3;
		string code = 4 [(buf.validate.field).string.max_len = 40];
		repeated int32 numbers = 5;
		repeated int32 few = 6 [(buf.validate.field).repeated.max_items = 20];
		repeated string tags = 7;
		repeated Zone zones = 8;
		map<string, int32> levels = 9;
		map<string, string> labels = 10;
		bytes blob = 11;`, expression))
}

func TestOrdinaryRulesPass(t *testing.T) {
	for _, expression := range []string{
		`this.low <= this.high && this.note != this.code`,
		`this.low < this.high ? '' : 'low is ' + string(this.low)`,
		`this.low < this.high ? '' : '%s: %d is too low'.format([this.note, this.high])`,
		`this.numbers.all(n, n >= this.low && n <= this.high && n % 2 == 0)`,
		`this.numbers.exists_one(n, n in [1, 2, 3])`,
		`this.numbers.filter(n, n > 0).size() < 5`,
		`this.tags.all(t, t.matches('^[a-z]{1,32}$') && t.startsWith(this.note) && !t.contains('x'))`,
		`this.tags.all(t, t.isHostname() || t.lowerAscii() == t)`,
		`this.tags.size() == 0 || this.tags[0].endsWith('!')`,
		`this.zones.all(z, z.name != '' && z.valves.size() > 0 && z.valves.unique())`,
		`this.zones.map(z, z.name).unique()`,
		`this.zones.filter(z, z.name == 'a').all(z, z.valves.size() > 0)`,
		`this.levels.all(k, k.matches('^[a-z]+$') && this.levels[k] > 0)`,
		`this.labels.all(k, this.labels[k] != '')`,
		`!has(this.labels.site) || this.labels.site.startsWith('a')`,
		`this.few.all(a, this.few.all(b, this.few.all(c, a + b != c)))`,
		`this.code.split(',').all(part, part.matches('^[0-9]+$'))`,
		`[this.low, this.high].all(n, n > 0) && {'a': 1}['a'] == 1`,
		`this.note.contains(this.code) && this.blob.startsWith(b'a')`,
		`this.note == '' || timestamp(this.note) < now + duration('1h')`,
	} {
		t.Run(expression, func(t *testing.T) { compile(t, messageRule(expression)) })
	}
}

// fixedSizes is the plainest estimator for cel-go: every value is as large as a payload of 16 KiB allows.
type fixedSizes struct{}

func (fixedSizes) EstimateSize(cost.AstNode) *cost.SizeEstimate {
	return &cost.SizeEstimate{Max: 16 << 10}
}

func (fixedSizes) EstimateCallCost(string, string, *cost.AstNode, []cost.AstNode) *cost.CallEstimate {
	return nil
}

func TestFixedSizesWouldRejectOrdinaryRules(t *testing.T) {
	env, err := cel.NewEnv(cel.Variable("this", cel.ListType(cel.StringType)))
	require.NoError(t, err)

	for _, expression := range []string{
		`this.all(t, t.matches('^[a-z]+$'))`,
		`this.all(t, !t.contains('x'))`,
	} {
		checked, issues := env.Compile(expression)
		require.NoError(t, issues.Err())

		estimate, err := env.EstimateCost(checked, fixedSizes{})
		require.NoError(t, err)
		require.Greater(t, estimate.Max, uint64(1_000_000), expression)

		compile(t, schema(fmt.Sprintf(`repeated string tags = 1 [(buf.validate.field).cel_expression = %q];`, expression)))
	}
}

func TestCostlyRulesAreRejected(t *testing.T) {
	for expression, message := range map[string]string{
		`this.numbers.all(a, this.numbers.all(b, a != b))`:                                   tooCostly,
		`this.numbers.all(a, a in this.numbers)`:                                             tooCostly,
		`this.numbers.all(a, this.numbers.unique())`:                                         tooCostly,
		`this.numbers.all(a, this.note.isUri())`:                                             tooCostly,
		`this.numbers.all(a, this.tags[0].matches('a+b'))`:                                   tooCostly,
		`this.numbers.all(a, this.labels.site.matches('a+b'))`:                               tooCostly,
		`this.zones.all(z, z.valves.all(a, z.valves.all(b, a != b)))`:                        tooCostly,
		`dyn(this).numbers.all(a, dyn(this).numbers.all(b, a != b))`:                         tooCostly,
		`getField(this, 'numbers').all(a, getField(this, 'numbers').all(b, a != b))`:         tooCostly,
		`this.note.split('').all(a, this.note.split('').all(b, a != b))`:                     tooCostly,
		`this.note.replace('', this.note).replace('', this.note) != ''`:                      tooCostly,
		`this.note.matches('(a?){1000}b')`:                                                   tooCostly,
		strings.Repeat(`[0,1,2,3,4,5,6,7,8,9].all(a, `, 7) + `true` + strings.Repeat(`)`, 7): tooCostly,
		`[this.code]` + strings.Repeat(`.map(a, a + a)`, 30) + `.size() > 0`:                 tooCostly,
		`[this.code]` + strings.Repeat(`.map(a, '%s%s'.format([a, a]))`, 25) + `.size() > 0`: tooCostly,
		`[1]` + strings.Repeat(`.map(a, {a: a})`, 30) + `.size() > 0`:                        "must be constants",
		`[1]` + strings.Repeat(`.map(a, [a, a])`, 30) + `.all(a, a == a)`:                    "cannot put a list",
		`''.matches('` + strings.Repeat("a{1000}", 2000) + `')`:                              "more than 16 KiB",
		`this == Dose{low: 1}`:                                         "cannot build a message",
		`this.note.matches(this.code)`:                                 "must be a constant",
		`this.note != '` + strings.Repeat("a", 16<<10) + `'`:           "more than 16 KiB",
		strings.Repeat(`(`, 5000) + `true` + strings.Repeat(`)`, 5000): "recursion",
	} {
		t.Run(expression[:min(len(expression), 60)], func(t *testing.T) {
			requireBadSchema(t, messageRule(expression), message)
		})
	}
}

func TestRulesAreCheckedInEveryPosition(t *testing.T) {
	for _, template := range []string{
		`option (buf.validate.message).cel = {id: "a", expression: %q};`,
		`option (buf.validate.message).cel_expression = %q;`,
		`string a = 1 [(buf.validate.field).cel = {id: "a", expression: %q}];`,
		`optional string a = 1 [(buf.validate.field).cel_expression = %q];`,
		`repeated string a = 1 [(buf.validate.field).cel_expression = %q];`,
		`repeated string a = 1 [(buf.validate.field).repeated.items.cel_expression = %q];`,
		`map<string, string> a = 1 [(buf.validate.field).map.keys.cel_expression = %q];`,
		`map<string, string> a = 1 [(buf.validate.field).map.values.cel = {id: "a", expression: %q}];`,
		`message M { option (buf.validate.message).cel_expression = %q; } oneof o { M m = 1; }`,
		`message M { string a = 1 [(buf.validate.field).cel_expression = %q]; } repeated M m = 1;`,
		`message M { string a = 1 [(buf.validate.field).cel_expression = %q]; } map<int32, M> m = 1;`,
	} {
		t.Run(template, func(t *testing.T) {
			costly := strings.Repeat(`[0,1,2,3,4,5,6,7,8,9].all(a, `, 7) + `true` + strings.Repeat(`)`, 7)

			compile(t, schema(fmt.Sprintf(template, `this == this`)))
			requireBadSchema(t, schema(fmt.Sprintf(template, costly)), tooCostly)
			requireBadSchema(t, schema(fmt.Sprintf(template, `that > 0`)), "undeclared reference to 'that'")
			requireBadSchema(t, schema(fmt.Sprintf(template, `1 + 1`)), "wanted either bool or string")
			requireBadSchema(t, schema(fmt.Sprintf(template, `'a'.matches('[')`)), "missing closing ]")
		})
	}
}

func TestCostGrowsWithTheUsesOfAValue(t *testing.T) {
	const template = `
		message M { int32 a = 1 [(buf.validate.field).cel_expression = %q]; }
		repeated M m = 1 [(buf.validate.field).repeated.max_items = %d];`

	rule := strings.Repeat(`[0,1,2,3,4,5,6,7,8,9].all(a, `, 3) + `a != this` + strings.Repeat(`)`, 3)

	compile(t, schema(fmt.Sprintf(template, rule, 10)))
	requireBadSchema(t, schema(fmt.Sprintf(template, rule, 1000)), tooCostly)
}

func TestALoopInsideAListPasses(t *testing.T) {
	compile(t, schema(`
		message M { repeated string tags = 1 [(buf.validate.field).cel_expression = "this.all(t, t.matches('^[a-z]+$'))"]; }
		repeated M m = 1;`))
}

func TestRulesShareOneBudget(t *testing.T) {
	const rule = `option (buf.validate.message).cel_expression = "this.a.all(x, this.a.all(y, x != y))";`
	const field = `repeated int32 a = 1 [(buf.validate.field).repeated.max_items = 300];`

	compile(t, schema(rule+field))
	requireBadSchema(t, schema(strings.Repeat(rule, 20)+field), "together could take more than 5000000 steps")
}

func TestStandardRulesCountTowardsTheBudget(t *testing.T) {
	var fields strings.Builder
	for i := 1; i <= 100; i++ {
		fmt.Fprintf(&fields, "int32 a%d = %[1]d [(buf.validate.field).required = true];", i)
	}

	item := "message Item {" + fields.String() + "}"

	compile(t, schema(item+"repeated Item items = 1 [(buf.validate.field).repeated.max_items = 100];"))
	requireBadSchema(t, schema(item+"repeated Item items = 1;"), "together could take more than")
}

// The rules here fail when they run, so an error that names the limit shows that they did not.
func TestSizeLimitsApplyBeforeAnyRule(t *testing.T) {
	commandType := compile(t, schema(`
		option (buf.validate.message).cel_expression = "1 / this.zero > 0";
		int32 zero = 1;
		repeated string list = 2 [(buf.validate.field).repeated = {max_items: 2, items: {string: {max_len: 2}}}];
		map<string, string> pairs = 3 [(buf.validate.field).map = {
			max_pairs: 1, keys: {string: {max_len: 2}}, values: {string: {max_len: 2}}
		}];
		string text = 4 [(buf.validate.field).string.max_len = 2];`))

	for given, rule := range map[string]string{
		`{"list": ["", "", ""]}`:        "repeated.max_items",
		`{"list": ["abc"]}`:             "string.max_len",
		`{"pairs": {"a": "", "b": ""}}`: "map.max_pairs",
		`{"pairs": {"abc": ""}}`:        "string.max_len",
		`{"pairs": {"a": "abc"}}`:       "string.max_len",
		`{"text": "abc"}`:               "string.max_len",
	} {
		_, err := commandType.Check(payload(t, given))
		require.Equal(t, rule, violation(t, err, apiv1.ErrorReason_ERROR_REASON_INVALID_PAYLOAD).GetRule(), given)
	}

	atTheLimits := payload(t, `{"list": ["şş", ""], "pairs": {"şş": "şş"}, "text": "şş"}`)
	requireBadPayload(t, commandType, atTheLimits, "", "a rule cannot be applied to it")
}
