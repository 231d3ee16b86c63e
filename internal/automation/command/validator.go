package command

import (
	"errors"
	"fmt"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// newValidator makes a validator for one type, which is freed with it. A shared one would only grow.
func newValidator(root protoreflect.MessageDescriptor) (protovalidate.Validator, error) {
	validator, err := protovalidate.New(protovalidate.WithMessageDescriptors(root))
	if err != nil {
		return nil, fmt.Errorf("make a validator: %w", err)
	}

	return validator, checkCompiled(root, validator)
}

// checkCompiled looks for rules that did not compile, which protovalidate reveals only when it gets to them.
func checkCompiled(message protoreflect.MessageDescriptor, validator protovalidate.Validator) error {
	declarations := []protoreflect.Descriptor{message}

	for _, field := range fieldsOf(message) {
		declarations = append(declarations, field)

		if nested := element(field).Message(); nested != nil {
			if err := checkCompiled(nested, validator); err != nil {
				return err
			}
		}
	}

	for _, declaration := range declarations {
		if compileErr, ok := errors.AsType[*protovalidate.CompilationError](validateEmpty(message, declaration, validator)); ok {
			return errorAt(declaration, "%v", compileErr.Unwrap())
		}
	}

	return nil
}

// validateEmpty applies the rules of one declaration, the message or a field of it, to an empty message.
func validateEmpty(message protoreflect.MessageDescriptor, declaration protoreflect.Descriptor, validator protovalidate.Validator) error {
	only := protovalidate.FilterFunc(func(_ protoreflect.Message, candidate protoreflect.Descriptor) bool {
		return candidate == declaration
	})

	return validator.Validate(dynamicpb.NewMessage(message), protovalidate.WithFilter(only))
}
