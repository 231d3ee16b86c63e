package convert

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// ProtoEnum is a generated enum.
type ProtoEnum interface {
	~int32
	Descriptor() protoreflect.EnumDescriptor
}

// Enum pairs each value of a protobuf enum with its stored name: RUN_STATUS_QUEUED is "queued".
// The unspecified value has the empty name.
type Enum[Stored ~string, Encoded ProtoEnum] struct {
	encoded map[Stored]Encoded
	stored  map[Encoded]Stored
}

// NewEnum reads the pairs from the enum's descriptor.
func NewEnum[Stored ~string, Encoded ProtoEnum]() Enum[Stored, Encoded] {
	enum := Enum[Stored, Encoded]{encoded: map[Stored]Encoded{}, stored: map[Encoded]Stored{}}

	values := Encoded(0).Descriptor().Values()
	prefix := strings.TrimSuffix(string(values.Get(0).Name()), "UNSPECIFIED")

	for i := 1; i < values.Len(); i++ {
		name := Stored(strings.ToLower(strings.TrimPrefix(string(values.Get(i).Name()), prefix)))
		value := Encoded(values.Get(i).Number())

		enum.encoded[name], enum.stored[value] = value, name
	}

	return enum
}

// Encode returns the value with that stored name.
func (e Enum[Stored, Encoded]) Encode(name Stored) Encoded {
	return e.encoded[name]
}

// Decode returns the value's stored name.
func (e Enum[Stored, Encoded]) Decode(value Encoded) Stored {
	return e.stored[value]
}
