package broker

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation/run"
)

const (
	// DefaultRunIDField is where our own envelope has the run's id.
	DefaultRunIDField = "run_id"

	// MaxReplyBytes is the most that is read of a result.
	MaxReplyBytes = 1 << 20
	// MaxPushedReplyBytes replaces it where the broker sends thousands ahead, however large they are.
	MaxPushedReplyBytes = 64 << 10
	// ExcerptBytes is what a dead letter keeps of a message that is too large.
	ExcerptBytes = 1 << 10
)

var errOtherSource = errors.New("it answers a command that is not ours")

// Delivery is a message from a device.
type Delivery struct {
	// Topic is TopicAcks, TopicFailures or TopicHeartbeats.
	Topic string
	Body  []byte
	// TruncatedFrom is the length that the body had, if its message was over MaxPushedReplyBytes.
	TruncatedFrom int
	// Err says why the adapter could not read the body, if it could not.
	Err error
	// Address is the device that the broker has it under, if any.
	Address string
	// PinnedToDevice says that it may answer for that device alone. Otherwise a device in the body takes precedence.
	PinnedToDevice bool
	// RunIDField is the field of its data that holds the run's id.
	RunIDField string
	// Timestamp is the broker's, if it keeps one. It stands in for produced_at.
	Timestamp time.Time
}

// replyBody is the envelope, or the short form that has its data at the top. Whatever other services may spell their
// own way is lenient, so that their replies are ignored and not found unreadable.
type replyBody struct {
	replyData

	Meta struct {
		ProducedAt lenientString `json:"produced_at"`
	} `json:"meta"`
	Context struct {
		DeviceID lenientString `json:"device_id"`
	} `json:"context"`
	Data  *replyData  `json:"data"`
	Error *replyError `json:"error"`
}

type replyData struct {
	IdempotencyKey lenientString `json:"idempotency_key"`
	Attempt        lenientString `json:"attempt"`
	DeviceID       lenientString `json:"device_id"`
	Output         lenientOutput `json:"output"`
}

// parse returns errOtherSource for a reply that names no run, and any other error for one that cannot be read.
func (d Delivery) parse() (reply run.Reply, err error) {
	if d.Err != nil {
		return reply, d.Err
	}

	if d.TruncatedFrom > 0 {
		return reply, fmt.Errorf("it is over the limit of %d bytes", MaxPushedReplyBytes)
	}

	if len(d.Body) > MaxReplyBytes {
		return reply, fmt.Errorf("it is over the limit of %d bytes", MaxReplyBytes)
	}

	// Firmware often sends a string with its terminator, and some libraries begin with a byte order mark.
	d.Body = bytes.TrimRight(bytes.TrimPrefix(d.Body, []byte("\uFEFF")), "\x00")

	// A field of the wrong type is skipped, and matters only if no run is named.
	var body replyBody

	decodeErr := json.Unmarshal(d.Body, &body)
	if _, malformed := errors.AsType[*json.SyntaxError](decodeErr); malformed {
		if mended := withoutNaN(d.Body); json.Valid(mended) {
			d.Body, decodeErr = mended, json.Unmarshal(mended, &body)
		}
	}

	data := body.Data

	switch {
	case data != nil && d.namesRun(data, true, &reply):
	case d.namesRun(&body.replyData, false, &reply):
		data = &body.replyData
	case decodeErr != nil:
		return reply, describeJSONError(decodeErr)
	case data == nil:
		return reply, fmt.Errorf("it has no data, and no idempotency_key or %s of ours", d.RunIDField)
	default:
		return reply, errOtherSource
	}

	reply.Address = cmp.Or(string(body.Context.DeviceID), string(data.DeviceID), d.Address)

	switch {
	case reply.Address == "":
		return reply, errors.New("it names no device")
	case d.PinnedToDevice && reply.Address != d.Address:
		return reply, errors.New("it names another device than its topic does")
	}

	if reply.Attempt, reply.ProducedAt, err = d.attempt(data.Attempt, body.Meta.ProducedAt); err != nil {
		return reply, err
	}

	reply.Output = cmp.Or(data.Output, body.Output).Struct
	reply.Error, err = d.failure(body.Error)

	return reply, err
}

// namesRun fills in the reply's key, or else its run's id, from the envelope's data or the top of the body.
func (d Delivery) namesRun(data *replyData, enveloped bool, reply *run.Reply) (named bool) {
	if reply.Key, named = run.ParseKey(string(data.IdempotencyKey)); named {
		return true
	}

	// The body is read again, since the field's name is not known to a struct.
	var fields map[string]lenientString

	var into any = &fields
	if enveloped {
		into = &struct {
			Data any `json:"data"`
		}{Data: &fields}
	}

	if json.Unmarshal(d.Body, into) != nil {
		return false
	}

	if id, whole := fields[d.RunIDField].wholeNumber(); whole {
		reply.RunID = id
	}

	return reply.RunID > 0
}

// attempt returns what tells a reply's attempt: its number, or else when the reply was made.
func (d Delivery) attempt(number, producedAt lenientString) (int32, time.Time, error) {
	attempt, whole := cmp.Or(number, "0").wholeNumber()
	if !whole || attempt > math.MaxInt32 {
		return 0, time.Time{}, errors.New("its attempt is not a whole number from 1")
	}

	if producedAt == "" {
		return int32(attempt), d.Timestamp, nil
	}

	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if instant, err := time.Parse(layout, string(producedAt)); err == nil {
			return int32(attempt), instant, nil
		}
	}

	if attempt == 0 {
		return 0, time.Time{}, errors.New("it has no attempt, and its produced_at is not RFC 3339")
	}

	return int32(attempt), d.Timestamp, nil
}

// failure goes by the topic. A success that also tells of an error could be either, and so is neither.
func (d Delivery) failure(reported *replyError) (*automationv1.CommandError, error) {
	reported = cmp.Or(reported, &replyError{})

	if d.Topic == TopicFailures {
		return &automationv1.CommandError{Code: string(reported.Code), Message: string(reported.Message), Permanent: reported.Permanent.isTrue()}, nil
	}

	if !reported.isEmpty() {
		return nil, errors.New("it is on the topic of successes, but has an error")
	}

	return nil, nil
}

func describeJSONError(err error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s is a JSON %s, not an object", cmp.Or(mismatch.Field, "it"), mismatch.Value)
	}

	return fmt.Errorf("it is not JSON: %w", err)
}
