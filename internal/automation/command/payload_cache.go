package command

import (
	"encoding/json"
	"sync"
)

const (
	maxCachedPayloads = 1024
	maxCachedBytes    = 256
)

// payloadCache saves decoding a payload each time that a rule asks for its duration or its valve. A fleet's are few and small.
type payloadCache struct {
	mutex sync.Mutex
	known map[string]map[string]any
}

// decode returns values that the caller must not change.
func (c *payloadCache) decode(payload json.RawMessage) (values map[string]any, err error) {
	c.mutex.Lock()
	values, found := c.known[string(payload)]
	c.mutex.Unlock()

	if found {
		return values, nil
	}

	if err := json.Unmarshal(payload, &values); err != nil || len(payload) > maxCachedBytes {
		return values, err
	}

	c.mutex.Lock()
	defer c.mutex.Unlock()

	if c.known == nil || len(c.known) == maxCachedPayloads {
		c.known = map[string]map[string]any{}
	}

	c.known[string(payload)] = values

	return values, nil
}
