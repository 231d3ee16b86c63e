package client

import (
	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// generationSize is how many keys are sure to be remembered. It must be well above maxUnreported.
const generationSize = 200_000

// outcome is what became of a key.
type outcome struct {
	// attempt is the highest that the outcome answered.
	attempt int32
	// err is nil after a success.
	err    *automationv1.CommandError
	output *structpb.Struct
}

// unknown is false for a safe command, whose unknown outcome counts as a failure: it may be tried again.
func (o outcome) unknown() bool {
	return o.err.GetCode() == codeUnknown && o.err.GetPermanent()
}

// memory holds the outcomes of the latest keys.
//
// It is bounded by count and not by age, because a retry may come days later. Once Dakik has taken a success it
// makes no further attempt, so that key soon stops mattering. An unknown outcome that came too late to end its
// run matters until the retry arrives, so those are kept apart, where no burst of successes can push them out.
type memory struct {
	known   generations
	unknown generations
}

func (m *memory) record(key string, result outcome) {
	if result.unknown() {
		m.unknown.put(key, result)
	} else {
		m.known.put(key, result)
	}
}

// amend replaces an outcome that is still the key's latest.
func (m *memory) amend(key string, result outcome) {
	if known, ok := m.known.get(key); !ok || known.attempt == result.attempt || result.unknown() {
		m.record(key, result)
	}
}

// answer returns the outcome to repeat for command, or false if the command calls for acting.
func (m *memory) answer(command *automationv1.Command) (outcome, bool) {
	if result, ok := m.unknown.get(command.GetIdempotencyKey()); ok {
		return result, true
	}

	result, ok := m.known.get(command.GetIdempotencyKey())

	return result, ok && (result.err == nil || command.GetAttempt() <= result.attempt)
}

// generations is a map that forgets its older half whenever the newer half is full.
type generations struct {
	newer, older map[string]outcome
}

func (g *generations) put(key string, result outcome) {
	if g.newer == nil || len(g.newer) >= generationSize {
		g.older, g.newer = g.newer, map[string]outcome{}
	}

	g.newer[key] = result
}

func (g *generations) get(key string) (outcome, bool) {
	if result, ok := g.newer[key]; ok {
		return result, true
	}

	result, ok := g.older[key]

	return result, ok
}
