package command_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/automation/command"
)

// requireIdempotentCheck requires an error or a form that checks as itself, and reports whether it was the latter.
func requireIdempotentCheck(t *testing.T, commandType *command.Type, given *structpb.Struct) bool {
	t.Helper()

	canonical, err := commandType.Check(given)
	if err != nil {
		violation(t, err, apiv1.ErrorReason_ERROR_REASON_INVALID_PAYLOAD)

		return false
	}

	again, err := commandType.Check(payload(t, string(canonical)))
	require.NoError(t, err, "%s", canonical)
	require.Equal(t, string(canonical), string(again))

	return true
}

func randomValue(random *rand.Rand, depth int) any {
	switch kind := random.IntN(8); {
	case kind == 0 && depth > 0:
		return []any{randomValue(random, depth-1), randomValue(random, depth-1)}[:random.IntN(3)]
	case kind <= 2 && depth > 0:
		return randomObject(random, depth-1, "is_on", "isOn", "waitSec", "1", "1e0", "true", "")
	case kind == 3:
		return math.Float64frombits(random.Uint64())
	case kind == 4:
		return float64(math.Float32frombits(random.Uint32()))
	default:
		scalars := []any{nil, true, false, 0, 1, -1, 0.1, 1 << 53, "", "7", "-0", "1e2", "NaN", "GENTLE", "-_8", "\x00", "\u2028<"}

		return scalars[random.IntN(len(scalars))]
	}
}

func randomObject(random *rand.Rand, depth int, keys ...string) map[string]any {
	object := map[string]any{}
	for range 1 + random.IntN(2) {
		object[keys[random.IntN(len(keys))]] = randomValue(random, depth)
	}

	return object
}

func TestCheckIsIdempotentOnRandomPayloads(t *testing.T) {
	dose := compile(t, schema(everyKind))
	random := rand.New(rand.NewPCG(1, 2))
	accepted := 0

	for range 20_000 {
		given, err := structpb.NewStruct(randomObject(random, 2,
			"flag", "small_number", "smallNumber", "big", "unsigned", "ratio", "precise", "text", "blob", "mode",
			"step", "steps", "modes", "named", "numbered", "switched", "litres", "minutes"))
		require.NoError(t, err)

		if requireIdempotentCheck(t, dose, given) {
			accepted++
		}
	}

	require.Greater(t, accepted, 1000, "too few payloads get as far as the second check")
}

func FuzzCheck(f *testing.F) {
	dose := compile(f, schema(everyKind))

	f.Add(`{"smallNumber": "1e1", "ratio": 0.1, "blob": "-_8", "modes": [1], "text": "\u2028"}`)
	f.Add(`{"named": {"a": {"isOn": false}}, "numbered": {"1": 2}, "steps": [{"waitSec": 61}]}`)

	f.Fuzz(func(t *testing.T, text string) {
		var given structpb.Struct
		if protojson.Unmarshal([]byte(text), &given) == nil {
			requireIdempotentCheck(t, dose, &given)
		}
	})
}

func FuzzCompile(f *testing.F) {
	f.Add(schema(everyKind))
	f.Add(messageRule(`this.zones.all(z, z.name.matches('^a+$') && '%d'.format([this.low]) != this.tags[0])`))
	f.Add(command.BuiltIn()["VALVE_OPEN"].Describe().GetSource())

	f.Fuzz(func(t *testing.T, source string) {
		commandType, err := command.Compile(t.Context(), source)
		if err != nil {
			_, err := proto.Marshal(violation(t, err, apiv1.ErrorReason_ERROR_REASON_INVALID_SCHEMA))
			require.NoError(t, err, "the error cannot be sent")

			return
		}

		_, err = proto.Marshal(commandType.Describe())
		require.NoError(t, err, "the description cannot be sent")

		requireIdempotentCheck(t, commandType, nil)
	})
}
