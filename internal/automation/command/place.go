package command

import (
	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// place is where a value stands in a schema. With neither a collection nor a message, the value is a scalar.
type place struct {
	// collection is the field, if the value is a whole list or map.
	collection protoreflect.FieldDescriptor
	message    protoreflect.MessageDescriptor
	rules      *validate.FieldRules
	unknown    bool
}

func fieldPlace(field protoreflect.FieldDescriptor) place {
	if field.IsList() || field.IsMap() {
		return place{collection: field, rules: fieldRules(field)}
	}

	return place{message: field.Message(), rules: fieldRules(field)}
}

// child takes one step of a path as cel-go writes it: a field's name, a map's key, @keys, @values or @items.
func (p place) child(step string) place {
	switch {
	case p.collection != nil && step == "@keys":
		return place{rules: p.rules.GetMap().GetKeys(), unknown: !p.collection.IsMap()}
	case p.collection != nil:
		return place{message: element(p.collection).Message(), rules: elementRules(p.collection)}
	case p.message != nil && p.message.Fields().ByName(protoreflect.Name(step)) != nil:
		return fieldPlace(p.message.Fields().ByName(protoreflect.Name(step)))
	default:
		return place{unknown: true}
	}
}

// size returns the most items or characters that the value can have in so many bytes of JSON.
func (p place) size(room uint64) uint64 {
	if p.collection != nil {
		room /= leastValueBytes
	}

	limit, _ := sizeLimit(p.rules)

	return min(room, limit)
}
