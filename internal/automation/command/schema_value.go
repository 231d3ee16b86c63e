package command

import (
	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// schemaValue is what a schema says of one value of a payload. With neither a collection nor a message, it is a scalar.
type schemaValue struct {
	// collection is the field, if the value is a whole list or map.
	collection protoreflect.FieldDescriptor
	message    protoreflect.MessageDescriptor
	rules      *validate.FieldRules
	unknown    bool
}

func fieldValue(field protoreflect.FieldDescriptor) schemaValue {
	if field.IsList() || field.IsMap() {
		return schemaValue{collection: field, rules: fieldRules(field)}
	}

	return schemaValue{message: field.Message(), rules: fieldRules(field)}
}

// child takes one step of a path as cel-go writes it: a field's name, a map's key, @keys, @values or @items.
func (v schemaValue) child(step string) schemaValue {
	switch {
	case v.collection != nil && step == "@keys":
		return schemaValue{rules: v.rules.GetMap().GetKeys(), unknown: !v.collection.IsMap()}
	case v.collection != nil:
		return schemaValue{message: element(v.collection).Message(), rules: elementRules(v.collection)}
	case v.message != nil && v.message.Fields().ByName(protoreflect.Name(step)) != nil:
		return fieldValue(v.message.Fields().ByName(protoreflect.Name(step)))
	default:
		return schemaValue{unknown: true}
	}
}

// size returns the most items or characters that the value can have in so many bytes of JSON.
func (v schemaValue) size(valueBytes uint64) uint64 {
	if v.collection != nil {
		valueBytes /= minValueBytes
	}

	limit, _ := sizeLimit(v.rules)

	return min(valueBytes, limit)
}
