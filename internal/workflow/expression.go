package workflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/internal/api/convert"
)

// maxCost bounds, in CEL's steps, all that an execution evaluates in one transaction.
const maxCost = 200_000

// environment pins its libraries, since every later release compiles the stored definitions again.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	object := cel.MapType(cel.StringType, cel.DynType)

	return cel.NewEnv(
		cel.Variable("input", object), cel.Variable("outputs", object), cel.Variable("scheduled_at", cel.TimestampType),
		cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(cel.OptionalTypesVersion(4)), ext.Strings(ext.StringsVersion(5)))
})

// expression is compiled CEL.
type expression struct {
	source  string
	program cel.Program
	// steps are those whose outputs it names.
	steps []string
}

// compileExpression refuses an expression that can never have the wanted type; nil wants any.
func compileExpression(source string, wanted *cel.Type) (*expression, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}

	tree, issues := env.Compile(source)
	if issues.Err() != nil {
		first := issues.Errors()[0]

		return nil, fmt.Errorf("does not compile, at column %d of %.80q: %s", first.Location.Column()+1, source, first.Message)
	}

	if got := tree.OutputType(); wanted != nil && !got.IsAssignableType(wanted) {
		return nil, fmt.Errorf("must be a %s, and is a %s", wanted, got)
	}

	program, err := env.Program(tree, cel.CostLimit(maxCost))

	return &expression{source: source, program: program, steps: namedOutputs(tree.NativeRep().Expr())}, err
}

// namedOutputs finds each outputs.name and outputs["name"].
func namedOutputs(root ast.Expr) (steps []string) {
	ast.PreOrderVisit(root, ast.NewExprVisitor(func(node ast.Expr) {
		switch call := node.AsCall(); {
		case node.Kind() == ast.SelectKind && node.AsSelect().Operand().AsIdent() == "outputs":
			steps = append(steps, node.AsSelect().FieldName())
		case call.FunctionName() == operators.Index && call.Args()[0].AsIdent() == "outputs":
			if name, literal := call.Args()[1].AsLiteral().(types.String); literal {
				steps = append(steps, string(name))
			}
		}
	}))

	return steps
}

// scope is what expressions see. It decodes each document once, and only if an expression is evaluated.
type scope struct {
	input       json.RawMessage
	outputs     map[string]json.RawMessage
	scheduledAt time.Time

	variables map[string]any
	spent     uint64
}

func (s *scope) evaluate(e *expression) (ref.Val, error) {
	if s.variables == nil {
		var input, outputs map[string]any

		if err := errors.Join(json.Unmarshal(s.input, &input), json.Unmarshal([]byte(convert.JSONText(s.outputs)), &outputs)); err != nil {
			return nil, err
		}

		s.variables = map[string]any{"input": input, "outputs": outputs, "scheduled_at": s.scheduledAt.UTC()}
	}

	if s.spent > maxCost {
		return nil, fmt.Errorf("%.200s: the expressions before it have used up the cost limit", e.source)
	}

	value, details, err := e.program.Eval(s.variables)
	if cost := details.ActualCost(); cost != nil {
		s.spent += *cost
	}

	switch {
	case err == nil:
		return value, nil
	case strings.Contains(err.Error(), "no such overload"):
		return nil, fmt.Errorf("%.200s: %w; numbers from JSON are doubles, so write 60.0 or int(input.n)", e.source, err)
	default:
		return nil, fmt.Errorf("%.200s: %w", e.source, err)
	}
}

// holds evaluates a condition.
func (s *scope) holds(condition *expression) (bool, error) {
	value, err := s.evaluate(condition)
	if err != nil {
		return false, err
	}

	truth, ok := value.(types.Bool)
	if !ok {
		return false, fmt.Errorf("%.200s: is a %s, and must be true or false", condition.source, value.Type().TypeName())
	}

	return bool(truth), nil
}

// valueOf evaluates an expression to JSON.
func (s *scope) valueOf(e *expression) (*structpb.Value, error) {
	value, err := s.evaluate(e)
	if err != nil {
		return nil, err
	}

	converted, err := value.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	if err != nil {
		return nil, fmt.Errorf("%.200s: %w", e.source, err)
	}

	return converted.(*structpb.Value), nil
}
