package command

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"
)

// readMessage fills a message, for the validator, and returns the same content for encoding/json. protojson would
// do neither job: it forgets a zero that was given, and its errors do not name the field.
func readMessage(message protoreflect.Message, given *structpb.Struct, parent string) (map[string]any, error) {
	object := make(map[string]any, len(given.GetFields()))

	for _, key := range slices.Sorted(maps.Keys(given.GetFields())) {
		field, err := fieldNamed(message.Descriptor(), key, parent)
		if err != nil {
			return nil, err
		}

		name := string(field.Name())
		path := parent + "." + name

		if _, both := given.GetFields()[name]; both && key != name {
			return nil, payloadError(path, "is given twice, also as %s", key)
		}

		value := given.GetFields()[key]
		if isNull(value) {
			continue
		}

		if oneof := field.ContainingOneof(); oneof != nil && message.WhichOneof(oneof) != nil {
			return nil, payloadError(path, "cannot be given together with %s", message.WhichOneof(oneof).Name())
		}

		canonical, err := readField(message, field, value, path)
		if err != nil {
			return nil, err
		}

		object[name] = canonical
	}

	return object, nil
}

// fieldNamed takes a name in snake_case or in camelCase.
func fieldNamed(message protoreflect.MessageDescriptor, key, parent string) (protoreflect.FieldDescriptor, error) {
	if field := cmp.Or(message.Fields().ByName(protoreflect.Name(key)), message.Fields().ByJSONName(key)); field != nil {
		return field, nil
	}

	return nil, unknownFieldError(message, parent+"."+strings.ToValidUTF8(key, "?"))
}

func readField(message protoreflect.Message, field protoreflect.FieldDescriptor, given *structpb.Value, path string) (any, error) {
	if field.IsList() {
		return readList(message.Mutable(field).List(), field, given, path)
	}

	if field.IsMap() {
		return readMap(message.Mutable(field).Map(), field, given, path)
	}

	value, canonical, err := readValue(field, fieldRules(field), given, path)
	if err != nil {
		return nil, err
	}

	message.Set(field, value)

	return canonical, nil
}

func readList(list protoreflect.List, field protoreflect.FieldDescriptor, given *structpb.Value, path string) ([]any, error) {
	if given.GetListValue() == nil {
		return nil, payloadError(path, "must be a list")
	}

	items := make([]any, len(given.GetListValue().GetValues()))
	if err := checkSize(fieldRules(field), len(items), "items", path); err != nil {
		return nil, err
	}

	rules := elementRules(field)

	for i, item := range given.GetListValue().GetValues() {
		value, canonical, err := readValue(field, rules, item, path+"["+strconv.Itoa(i)+"]")
		if err != nil {
			return nil, err
		}

		list.Append(value)
		items[i] = canonical
	}

	return items, nil
}

func readMap(entries protoreflect.Map, field protoreflect.FieldDescriptor, given *structpb.Value, parent string) (map[string]any, error) {
	if given.GetStructValue() == nil {
		return nil, payloadError(parent, "must be an object")
	}

	members, rules := given.GetStructValue().GetFields(), fieldRules(field)
	object := make(map[string]any, len(members))

	for _, text := range slices.Sorted(maps.Keys(members)) {
		path := parent + "[" + strconv.Quote(text) + "]"

		key, err := readKey(field.MapKey(), text)
		if err != nil {
			return nil, payloadError(path, "the key %v", err)
		}

		if err := checkSize(rules.GetMap().GetKeys(), utf8.RuneCountInString(text), "characters in its key", path); err != nil {
			return nil, err
		}

		if isNull(members[text]) {
			continue
		}

		if entries.Has(key) {
			return nil, payloadError(path, "the key %v is given twice", key)
		}

		value, canonical, err := readValue(field.MapValue(), elementRules(field), members[text], path)
		if err != nil {
			return nil, err
		}

		entries.Set(key, value)
		object[key.String()] = canonical
	}

	return object, checkSize(rules, len(object), "entries", parent)
}

// readValue reads a single value, a list's item or a map's value, and returns it in both forms.
func readValue(
	field protoreflect.FieldDescriptor, rules *validate.FieldRules, given *structpb.Value, path string,
) (protoreflect.Value, any, error) {
	if field.Message() != nil {
		if given.GetStructValue() == nil {
			return protoreflect.Value{}, nil, payloadError(path, "must be an object")
		}

		message := dynamicpb.NewMessage(field.Message())
		object, err := readMessage(message, given.GetStructValue(), path)

		return protoreflect.ValueOfMessage(message), object, err
	}

	scalar, err := readScalar(field, given)
	if err != nil {
		return protoreflect.Value{}, nil, payloadError(path, "%v", err)
	}

	switch scalar := scalar.(type) {
	case protoreflect.EnumNumber:
		return protoreflect.ValueOfEnum(scalar), field.Enum().Values().ByNumber(scalar).Name(), nil
	case string:
		err = checkSize(rules, utf8.RuneCountInString(scalar), "characters", path)
	}

	return protoreflect.ValueOf(scalar), scalar, err
}

func isNull(value *structpb.Value) bool {
	_, null := value.GetKind().(*structpb.Value_NullValue)

	return null || value.GetKind() == nil
}

func unknownFieldError(message protoreflect.MessageDescriptor, path string) error {
	if message.Fields().Len() == 0 {
		return payloadError(path, "is unknown; no fields are expected here")
	}

	return payloadError(path, "is unknown; the fields are %s", strings.Join(names(fieldsOf(message)), ", "))
}
