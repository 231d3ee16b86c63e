package server_test

import (
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// fieldRef is a field of a request, or of a message within it.
type fieldRef struct {
	message protoreflect.Message
	field   protoreflect.FieldDescriptor
}

// fieldsOf lists a message's fields, set or not, and those of the messages that it holds. Of a list it takes the first few.
func fieldsOf(message protoreflect.Message) (refs []fieldRef) {
	for i := range message.Descriptor().Fields().Len() {
		field := message.Descriptor().Fields().Get(i)
		refs = append(refs, fieldRef{message, field})

		switch {
		case !message.Has(field) || field.IsMap() || field.Message() == nil || field.Message().ParentFile().Package() == "google.protobuf":
		case field.IsList():
			for j := range min(message.Get(field).List().Len(), 5) {
				refs = append(refs, fieldsOf(message.Get(field).List().Get(j).Message())...)
			}
		default:
			refs = append(refs, fieldsOf(message.Get(field).Message())...)
		}
	}

	return refs
}

// mutate changes one thing in a request to a method, or in a part of one.
func (f *mutationFixture) mutate(method string, message protoreflect.Message) {
	refs := fieldsOf(message)
	if f.random.IntN(3*len(refs)+1) == 0 {
		addUnknownField(message)

		return
	}

	at := pick(f, refs...)

	// A file and a schema each hold as much as all other fields together.
	for _, each := range refs {
		if (each.field.Name() == "content" || each.field.Name() == "source") && f.random.IntN(3) > 0 {
			at = each
		}
	}

	switch roll := f.random.IntN(20); {
	case roll == 0:
		at.message.Clear(at.field)
	case roll == 1:
		addUnknownField(at.message)
	case at.field.Name() == "page_token" && roll < 18:
		at.message.Set(at.field, protoreflect.ValueOfString(f.forgedPageToken(method, message)))
	case at.field.IsList():
		f.mutateList(method, at.message.Mutable(at.field).List(), at.field)
	case at.field.IsMap():
		entries := at.message.Mutable(at.field).Map()
		key := f.mutatedValue(method, at.field.MapKey(), at.field.MapKey().Default())
		entries.Set(key.MapKey(), f.mutatedValue(method, at.field.MapValue(), entries.NewValue()))
	case at.field.Message() != nil:
		at.message.Set(at.field, f.mutatedValue(method, at.field, at.message.Mutable(at.field)))
	default:
		at.message.Set(at.field, f.mutatedValue(method, at.field, at.message.Get(at.field)))
	}
}

func (f *mutationFixture) mutateList(method string, items protoreflect.List, field protoreflect.FieldDescriptor) {
	switch roll := f.random.IntN(8); {
	case roll == 0:
		items.Append(items.NewElement())
	case items.Len() == 0 || roll == 1:
		items.Append(f.mutatedValue(method, field, items.NewElement()))
	case roll < 4:
		for range pick(f, 1, 1, 1, 19, 1001) {
			items.Append(items.Get(0))
		}
	default:
		items.Set(0, f.mutatedValue(method, field, items.Get(0)))
	}
}

// mutatedValue returns what to put in the fieldRef of a field's value, or of one of its items.
func (f *mutationFixture) mutatedValue(method string, field protoreflect.FieldDescriptor, original protoreflect.Value) protoreflect.Value {
	switch value := original.Interface().(type) {
	case bool:
		return protoreflect.ValueOf(!value)
	case int32:
		return protoreflect.ValueOf(int32(max(math.MinInt32, min(math.MaxInt32, pick(f, edgeIntegers...)))))
	case int64:
		return protoreflect.ValueOf(pick(f, edgeIntegers...))
	case uint32:
		return protoreflect.ValueOf(uint32(pick(f, edgeIntegers...)))
	case uint64:
		return protoreflect.ValueOf(uint64(pick(f, edgeIntegers...)))
	case float32:
		return protoreflect.ValueOf(float32(pick(f, edgeNumbers...)))
	case float64:
		return protoreflect.ValueOf(pick(f, edgeNumbers...))
	case protoreflect.EnumNumber:
		return protoreflect.ValueOf(pick(f, -1, math.MaxInt32, protoreflect.EnumNumber(f.random.IntN(field.Enum().Values().Len()+1)), 1, 2))
	case string:
		return protoreflect.ValueOf(f.mutatedText(field, value))
	case []byte:
		return protoreflect.ValueOf(f.mutatedFile(value))
	default:
		return protoreflect.ValueOf(f.mutatedMessage(method, original.Message().Interface()).ProtoReflect())
	}
}

func (f *mutationFixture) mutatedMessage(method string, original proto.Message) proto.Message {
	switch message := original.(type) {
	case *timestamppb.Timestamp:
		now := f.Clock.Now().Unix()

		return &timestamppb.Timestamp{Seconds: pick(f, append(edgeInstants, now, now+1, now+3600)...), Nanos: pick(f, edgeNanos...)}
	case *durationpb.Duration:
		return &durationpb.Duration{Seconds: pick(f, edgeSeconds...), Nanos: pick(f, edgeNanos...)}
	case *fieldmaskpb.FieldMask:
		return &fieldmaskpb.FieldMask{Paths: []string{pick(f, edgePaths...), pick(f, edgePaths...)}[f.random.IntN(2):]}
	case *structpb.Struct:
		members := map[string]*structpb.Value{}
		maps.Copy(members, message.GetFields())

		key := pick(f, append(slices.Sorted(maps.Keys(members)), pick(f, edgeTexts...))...)
		members[key] = f.edgeMember()

		return &structpb.Struct{Fields: members}
	default:
		f.mutate(method, original.ProtoReflect())

		return original
	}
}

func (f *mutationFixture) edgeMember() *structpb.Value {
	switch f.random.IntN(10) {
	case 0:
		return pick(f, &structpb.Value{}, structpb.NewNullValue(), structpb.NewBoolValue(true),
			&structpb.Value{Kind: &structpb.Value_NullValue{NullValue: 7}})
	case 1, 2:
		return structpb.NewNumberValue(pick(f, edgeNumbers...))
	case 3, 4:
		return structpb.NewStringValue(pick(f, edgeTexts...))
	case 5:
		return structpb.NewStringValue("${" + pick(f, edgeExpressions...) + "}")
	case 6:
		return structpb.NewStringValue(f.incompressibleText(pick(f, 1000, 70_000)))
	case 7:
		return structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{pick(f, edgeTexts...): f.edgeMember()}})
	default:
		member := f.edgeMember()
		for range pick(f, 1, 1, 30, 31, 32, 200) {
			member = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{member}})
		}

		return member
	}
}
