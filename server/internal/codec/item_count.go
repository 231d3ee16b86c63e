package codec

import (
	"bytes"
	"cmp"
	"encoding/json"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

// maxItems is more than the lists and maps of any valid request hold, free-form JSON aside: a full batch of jobs has
// 85,000. They are counted before they are decoded, since an empty job is two bytes on the wire and over a hundred
// times that in memory.
const maxItems = 100_000

var errTooManyItems = apierror.New(apiv1.ErrorReason_ERROR_REASON_REQUEST_TOO_LARGE,
	"the request has more than %d items in its lists and maps; a batch takes at most 1000", maxItems)

func checkBinaryItems(request []byte, message protoreflect.MessageDescriptor) error {
	if len(request) > maxItems && binaryItems(request, message) > maxItems {
		return errTooManyItems
	}

	return nil
}

func checkJSONItems(request []byte, message protoreflect.MessageDescriptor) error {
	switch {
	case bytes.Count(request, []byte(",")) < maxItems:
		return nil
	// protojson reads on past some syntax errors, such as the number 1e, at which the count would stop.
	case !json.Valid(request):
		return apierror.New(apiv1.ErrorReason_ERROR_REASON_MALFORMED_REQUEST, "the request is not valid JSON")
	case jsonItems(request, message) > maxItems:
		return errTooManyItems
	default:
		return nil
	}
}

// isDakikMessage is false for a scalar's nil, and for the well-known types. None of Dakik's requests is recursive.
func isDakikMessage(message protoreflect.MessageDescriptor) bool {
	return message != nil && message.ParentFile().Package() != "google.protobuf"
}

// binaryItems stops at anything malformed, and leaves the decoder to explain it. A packed list counts as one.
func binaryItems(encoded []byte, message protoreflect.MessageDescriptor) (items int) {
	for len(encoded) > 0 && items <= maxItems {
		number, kind, length := protowire.ConsumeField(encoded)
		if length < 0 {
			break
		}

		field := message.Fields().ByNumber(number)
		if field != nil && field.Cardinality() == protoreflect.Repeated {
			items++
		}

		if field != nil && kind == protowire.BytesType && isDakikMessage(field.Message()) {
			_, _, tagLength := protowire.ConsumeTag(encoded)
			inner, _ := protowire.ConsumeBytes(encoded[tagLength:])
			items += binaryItems(inner, field.Message())
		}

		encoded = encoded[length:]
	}

	return items
}

// jsonItems is binaryItems for valid JSON.
func jsonItems(encoded []byte, message protoreflect.MessageDescriptor) int {
	counter := jsonCounter{Decoder: json.NewDecoder(bytes.NewReader(encoded))}
	counter.value(message, false)

	return counter.items
}

type jsonCounter struct {
	*json.Decoder

	items int
	// stopped is set at anything that the decoder will refuse.
	stopped bool
}

// value reads a message or a scalar, or if repeated, a list or a map of them.
func (c *jsonCounter) value(message protoreflect.MessageDescriptor, repeated bool) {
	if !repeated && !isDakikMessage(message) {
		c.stopped = c.Decode(new(json.RawMessage)) != nil

		return
	}

	opening := c.next()
	if opening == nil {
		return
	}

	for !c.stopped && c.items <= maxItems && c.More() {
		key := ""
		if opening == json.Delim('{') {
			key, _ = c.next().(string)
		}

		if repeated {
			c.items++
			c.value(message, false)
		} else {
			c.field(cmp.Or(message.Fields().ByJSONName(key), message.Fields().ByTextName(key)))
		}
	}

	c.next()
}

func (c *jsonCounter) field(field protoreflect.FieldDescriptor) {
	switch {
	case field == nil:
		c.stopped = true
	case field.IsMap():
		c.value(field.MapValue().Message(), true)
	default:
		c.value(field.Message(), field.IsList())
	}
}

func (c *jsonCounter) next() json.Token {
	token, err := c.Token()
	c.stopped = c.stopped || err != nil

	return token
}
