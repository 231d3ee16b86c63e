package broker

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

const key = `"idempotency_key": "88:2026-03-12T21:15:00Z"`

// parseCases gives for each body, on the topic of failures, what is read or why nothing is.
var parseCases = map[string]string{
	`{"run_id": 7, "attempt": 2}`: "run 7 of pump-1, attempt 2",
	`{` + key + `}`:               "job 88 at 21:15:00 of pump-1",
	`{"run_id": 7, "error": {"code": "DRY", "message": "no water", "permanent": true}}`: `run 7 of pump-1, "DRY" "no water" for good`,
	`{"run_id": 7, "error": {"code": 503, "details": [1]}}`:                             `run 7 of pump-1, "503" ""`,
	`{"run_id": 7, "error": "no water"}`:                                                `run 7 of pump-1, "" "no water"`,
	`{"data": {"run_id": "7", "attempt": "2", "extra": {}}, "more": 1}`:                 "run 7 of pump-1, attempt 2",
	`{"data": {"run_id": 7.0, "attempt": 2.0}}`:                                         "run 7 of pump-1, attempt 2",
	`{"data": {"run_id": 9007199254740993, "attempt": null}}`:                           "run 9007199254740993 of pump-1",
	`{"data": {"run_id": 7, ` + key + `}}`:                                              "job 88 at 21:15:00 of pump-1",
	`{"data": {"run_id": 7, "idempotency_key": "their-own"}}`:                           "run 7 of pump-1",
	`{"data": {"run_id": 7}, "context": {"device_id": 4000}}`:                           "run 7 of 4000",
	`{"data": {"run_id": 7, "device_id": "pump-2"}}`:                                    "run 7 of pump-2",
	`{"data": {"run_id": 7}, "meta": {"produced_at": "2026-03-13T00:15:02+03:00"}}`:     "run 7 of pump-1, made 21:15:02",
	`{"data": {"run_id": 7}, "meta": {"produced_at": "2026-03-12T21:15:02.5"}}`:         "run 7 of pump-1, made 21:15:02",
	`{"data": {"run_id": 7, "attempt": 1}, "meta": {"produced_at": 17}}`:                "run 7 of pump-1, attempt 1",

	`{"run_id": 7, "attempt": 2, "data": {"volts": 12}}`:           "run 7 of pump-1, attempt 2",
	`{` + key + `, "data": "0a1f", "meta": [], "context": "boot"}`: "job 88 at 21:15:00 of pump-1",
	`{"run_id": 8, "data": {"run_id": 7}}`:                         "run 7 of pump-1",
	`{"run_id": 7, "error": {"code": "DRY", "permanent": 1}}`:      `run 7 of pump-1, "DRY" "" for good`,
	"\uFEFF" + `{"run_id": 7}` + "\r\n\x00":                        "run 7 of pump-1",

	`{"data": {}}`: errOtherSource.Error(),
	`{"data": {"run_id": "6f1c-4e", "attempt": "first"}}`:      errOtherSource.Error(),
	`{"data": {"run_id": 99999999999999999999}}`:               errOtherSource.Error(),
	`{"data": {"idempotency_key": "88:2026-03-12T21:15:00z"}}`: errOtherSource.Error(),

	``:                                     "it is not JSON: unexpected end of JSON input",
	`null`:                                 "it has no data, and no idempotency_key or run_id of ours",
	`{"run": 7}`:                           "it has no data, and no idempotency_key or run_id of ours",
	`[7]`:                                  "it is a JSON array, not an object",
	`{"data": "text"}`:                     "data is a JSON string, not an object",
	`{"run_id": 7, "attempt": -1}`:         "its attempt is not a whole number from 1",
	`{"run_id": 7, "attempt": 4294967297}`: "its attempt is not a whole number from 1",
	`{"run_id": 7, "meta": {"produced_at": "noon"}}`: "it has no attempt, and its produced_at is not RFC 3339",
}

func describeParse(delivery Delivery) string {
	reply, err := delivery.parse()
	if err != nil {
		return err.Error()
	}

	text := fmt.Sprintf("run %d of %s", reply.RunID, reply.Address)
	if reply.RunID == 0 {
		text = fmt.Sprintf("job %d at %s of %s", reply.Key.JobID, reply.Key.ScheduledAt.Format(time.TimeOnly), reply.Address)
	}

	if reply.Attempt != 0 {
		text += fmt.Sprint(", attempt ", reply.Attempt)
	}

	if !reply.ProducedAt.IsZero() {
		text += ", made " + reply.ProducedAt.UTC().Format(time.TimeOnly)
	}

	if failure := reply.Error; failure.GetCode()+failure.GetMessage() != "" {
		text += fmt.Sprintf(", %q %q", failure.GetCode(), failure.GetMessage())
	}

	if reply.Error.GetPermanent() {
		text += " for good"
	}

	return text
}

func deliveryOn(topic, body string) Delivery {
	return Delivery{Topic: topic, Body: []byte(body), Address: "pump-1", RunIDField: DefaultRunIDField}
}

func TestRepliesAreReadAsRealProducersWriteThem(t *testing.T) {
	for body, want := range parseCases {
		require.Equal(t, want, describeParse(deliveryOn(TopicFailures, body)), body)
	}
}

func TestASuccessThatTellsOfAnErrorIsNeither(t *testing.T) {
	for _, none := range []string{`null`, `{}`, `""`, `false`, `0`, `[]`, `{"code": 0, "message": ""}`} {
		require.Equal(t, "run 7 of pump-1", describeParse(deliveryOn(TopicAcks, `{"run_id": 7, "error": `+none+`}`)))
	}

	require.Contains(t, describeParse(deliveryOn(TopicAcks, `{"run_id": 7, "error": {"code": "DRY"}}`)), "but has an error")
}

func TestWhatTheBrokerKnowsOfAReply(t *testing.T) {
	pinned := deliveryOn(TopicAcks, `{"run_id": 7, "device_id": "pump-2"}`)
	pinned.PinnedToDevice = true
	require.Equal(t, "it names another device than its topic does", describeParse(pinned))

	renamed := deliveryOn(TopicAcks, `{"data": {"run_id": 7, "command_id": 8}}`)
	renamed.RunIDField, renamed.Timestamp = "command_id", time.Unix(3, 0)
	require.Equal(t, "run 8 of pump-1, made 00:00:03", describeParse(renamed))

	renamed.Address = ""
	require.Equal(t, "it names no device", describeParse(renamed))

	require.Contains(t, describeParse(deliveryOn(TopicAcks, strings.Repeat(" ", MaxReplyBytes)+`{"run_id": 7}`)), "over the limit of 1048576 bytes")
}

func FuzzParse(f *testing.F) {
	for body := range parseCases {
		f.Add([]byte(body), true)
		f.Add([]byte(body), false)
	}

	f.Fuzz(func(t *testing.T, body []byte, failed bool) {
		delivery := deliveryOn(map[bool]string{false: TopicAcks, true: TopicFailures}[failed], string(body))
		delivery.PinnedToDevice = true

		reply, err := delivery.parse()
		if err != nil {
			for _, deadLetter := range parseAll([]Delivery{delivery}).dead {
				require.Regexp(t, `^[ -~]{1,300}$`, deadLetter.Cause)
			}

			return
		}

		require.NotEqual(t, reply.RunID > 0, reply.Key.JobID > 0, "it names its run in one way")
		require.Equal(t, "pump-1", reply.Address)
		require.GreaterOrEqual(t, reply.Attempt, int32(0))
		require.Equal(t, failed, reply.Error != nil)
		require.True(t, utf8.ValidString(reply.Error.GetCode()+reply.Error.GetMessage()))
	})
}
