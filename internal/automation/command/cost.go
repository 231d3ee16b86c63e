package command

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	validatecel "buf.build/go/protovalidate/cel"
	"cel.dev/cel-go/cel"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Costs are in the units of cel-go's estimator, about one for each operation, and for the worst payload.
const (
	maxRuleCost   = 1_000_000
	maxSchemaCost = 5_000_000
	// standardRuleCost is mostly that of reporting a violation.
	standardRuleCost = 15
	// maxRuleText bounds the work of compiling.
	maxRuleText = 16 << 10
	costAdvice  = "set or lower repeated.max_items, map.max_pairs or string.max_len, or nest fewer loops"
)

var errRuleText = errors.New(
	"the CEL rules and patterns take more than 16 KiB, with repetitions written out and a message counted at each use")

// checkCost rejects rules that could take long, since protovalidate cannot stop one that has started.
func checkCost(root protoreflect.MessageDescriptor) error {
	env, err := cel.NewEnv(
		cel.Lib(validatecel.NewLibrary()),
		cel.TypeDescs(root.ParentFile()),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
	)
	if err != nil {
		return sourceError("%v", err)
	}

	return (&costBudget{env: env}).addMessage(root, 1)
}

// costBudget adds up the rules of a schema. In its methods, uses is how often a value can occur in one payload.
type costBudget struct {
	env  *cel.Env
	cost uint64
	text uint64
}

func (b *costBudget) addMessage(message protoreflect.MessageDescriptor, uses uint64) error {
	rules, _ := proto.GetExtension(message.Options(), validate.E_Message).(*validate.MessageRules)
	this := cel.ObjectType(string(message.FullName()))

	if err := b.addRules(expressions(rules.GetCelExpression(), rules.GetCel()), this, schemaValue{message: message}, uses); err != nil {
		return errorAt(message, "%v", err)
	}

	for _, field := range fieldsOf(message) {
		whole := fieldValue(field)
		elementUses := uses

		if whole.collection != nil {
			elementUses = min(uses*whole.size(maxPayloadBytes), maxPayloadBytes/minValueBytes)
		}

		if err := b.addField(field, uses, elementUses); err != nil {
			return errorAt(field, "%v", err)
		}

		if nested := element(field).Message(); nested != nil {
			if err := b.addMessage(nested, elementUses); err != nil {
				return err
			}
		}
	}

	return nil
}

func (b *costBudget) addField(field protoreflect.FieldDescriptor, uses, elementUses uint64) error {
	whole := fieldValue(field)

	// Standard rules take time too, the more so with a long list of choices.
	if whole.rules != nil {
		b.cost += elementUses * uint64(standardRuleCost+proto.Size(whole.rules)/20)
	}

	if err := b.addValue(whole, validatecel.ProtoFieldToType(field, false, false), uses); err != nil {
		return err
	}

	if field.IsMap() {
		if err := b.addValue(whole.child("@keys"), validatecel.ProtoFieldToType(field.MapKey(), false, true), elementUses); err != nil {
			return err
		}
	}

	if whole.collection == nil {
		return nil
	}

	return b.addValue(whole.child("@items"), validatecel.ProtoFieldToType(element(field), false, true), elementUses)
}

func (b *costBudget) addValue(value schemaValue, this *cel.Type, uses uint64) error {
	if value.rules.GetIgnore() == validate.Ignore_IGNORE_ALWAYS {
		return errors.New("IGNORE_ALWAYS is not supported; remove the rules instead")
	}

	texts := expressions(value.rules.GetCelExpression(), value.rules.GetCel())

	if value.rules.GetString().HasPattern() {
		texts = append(texts, "string(this).matches("+strconv.Quote(value.rules.GetString().GetPattern())+")")
	}

	if value.rules.GetBytes().HasPattern() {
		texts = append(texts, "string(this).matches("+strconv.Quote(value.rules.GetBytes().GetPattern())+")")
	}

	return b.addRules(texts, this, value, uses)
}

func (b *costBudget) addRules(texts []string, this *cel.Type, value schemaValue, uses uint64) error {
	for _, text := range texts {
		if b.text += uint64(len(text)); b.text > maxRuleText {
			return errRuleText
		}

		rule, err := compileExpression(b.env, this, text)
		if err != nil {
			return fmt.Errorf("rule `%.100s`: %w", text, err)
		}

		for _, size := range rule.patterns {
			if b.text += size; b.text > maxRuleText {
				return errRuleText
			}
		}

		cost := rule.worstCost(value, uses)
		if cost > maxRuleCost {
			return fmt.Errorf("rule `%.100s` could take more than %d steps; %s", text, maxRuleCost, costAdvice)
		}

		b.cost += cost
	}

	if b.cost > maxSchemaCost {
		return fmt.Errorf("the rules together could take more than %d steps; %s", maxSchemaCost, costAdvice)
	}

	return nil
}

func expressions(shorthands []string, rules []*validate.Rule) []string {
	texts := slices.Clone(shorthands)
	for _, rule := range rules {
		texts = append(texts, rule.GetExpression())
	}

	return texts
}
