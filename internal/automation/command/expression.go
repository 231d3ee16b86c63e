package command

import (
	"errors"
	"regexp/syntax"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
)

// expression is a CEL rule, with what its cost depends on.
type expression struct {
	env     *cel.Env
	checked *cel.Ast
	// patterns has the size of each regular expression, by the id of its literal.
	patterns map[int64]uint64
	// revisits says that the rule may come back to one item many times, by an index or in nested loops.
	revisits bool
}

// compileExpression rejects a rule that is wrong, or whose cost cannot be estimated.
func compileExpression(base *cel.Env, this *cel.Type, text string) (*expression, error) {
	env, err := base.Extend(cel.Variable("this", this))
	if err != nil {
		return nil, err
	}

	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}

	// A map with computed keys can double its type at each step, and the type checker would never finish.
	if slices.ContainsFunc(nodes(parsed), hasComputedKey) {
		return nil, errors.New("the keys of a map in a rule must be constants")
	}

	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}

	rule := &expression{env: env, checked: checked, patterns: map[int64]uint64{}}
	for _, node := range nodes(checked) {
		if err := rule.inspect(node); err != nil {
			return nil, err
		}
	}

	return rule, nil
}

func (e *expression) inspect(node ast.NavigableExpr) error {
	switch node.Kind() {
	case ast.StructKind:
		return errors.New("a rule cannot build a message")
	case ast.ListKind, ast.MapKind:
		// The estimator sees only the outer size of a collection.
		if slices.ContainsFunc(node.Children(), mayBeCollection) {
			return errors.New("a rule cannot put a list, a map or a dyn into a list or a map")
		}
	case ast.ComprehensionKind:
		step := node.AsComprehension().LoopStep().(ast.NavigableExpr)
		e.revisits = e.revisits || len(ast.MatchDescendants(step, ast.KindMatcher(ast.ComprehensionKind))) > 0
	case ast.CallKind:
		call := node.AsCall()
		if call.FunctionName() == overloads.Matches {
			return e.measurePattern(call.Args()[len(call.Args())-1])
		}

		e.revisits = e.revisits || call.FunctionName() == operators.Index && !hasFixedSize(node.Type())
	default:
	}

	return nil
}

func (e *expression) measurePattern(argument ast.Expr) error {
	pattern, ok := argument.AsLiteral().(types.String)
	if !ok {
		return errors.New("the pattern of matches() must be a constant")
	}

	parsed, err := syntax.Parse(string(pattern), syntax.Perl)
	if err != nil {
		return err
	}

	e.patterns[argument.ID()] = patternSize(parsed)

	return nil
}

// patternSize is about the length of a regular expression with its repetitions written out. Matching takes up to
// that many steps for each character.
func patternSize(pattern *syntax.Regexp) uint64 {
	size := uint64(1)
	if pattern.Op == syntax.OpLiteral {
		size = uint64(len(pattern.Rune))
	}

	for _, part := range pattern.Sub {
		size += patternSize(part) * uint64(max(1, pattern.Min, pattern.Max))
	}

	return size
}

func nodes(tree *cel.Ast) []ast.NavigableExpr {
	return ast.MatchDescendants(ast.NavigateAST(tree.NativeRep()), ast.AllMatcher())
}

func hasComputedKey(node ast.NavigableExpr) bool {
	return node.Kind() == ast.MapKind && slices.ContainsFunc(node.AsMap().Entries(), func(entry ast.EntryExpr) bool {
		return entry.AsMapEntry().Key().Kind() != ast.LiteralKind
	})
}

func mayBeCollection(node ast.NavigableExpr) bool {
	return slices.Contains([]types.Kind{types.ListKind, types.MapKind, types.DynKind, types.AnyKind}, node.Type().Kind())
}

func hasFixedSize(valueType *types.Type) bool {
	return slices.Contains([]types.Kind{
		types.BoolKind, types.IntKind, types.UintKind, types.DoubleKind, types.DurationKind, types.TimestampKind,
	}, valueType.Kind())
}
