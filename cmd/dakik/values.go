package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
)

// identifier is a resource's number. Kong's own integers would read 010 as 8.
type identifier int64

func (i *identifier) UnmarshalText(text []byte) error {
	number, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || number <= 0 {
		// The text is not quoted: given to key revoke, it may be a secret.
		return errors.New("must be a number from the ID column of the list")
	}

	*i = identifier(number)

	return nil
}

// labels gathers KEY=VALUE pairs. Kong's own maps would let the later of two values win, and a hold would then cover
// less than was asked.
type labels map[string]string

func (l *labels) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return errors.New("is empty; write KEY=VALUE")
	}

	if *l == nil {
		*l = labels{}
	}

	for _, pair := range kong.SplitEscaped(string(text), ',') {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return fmt.Errorf(`%q is not KEY=VALUE; write a comma inside a value as \,`, pair)
		}

		key = strings.TrimSpace(key)
		if _, repeated := (*l)[key]; repeated {
			return fmt.Errorf("%q is given twice, and a label has one value", key)
		}

		(*l)[key] = value
	}

	return nil
}

// payload is a command's arguments; value is nil if the flag was not given.
type payload struct{ value *structpb.Struct }

func (p *payload) UnmarshalText(text []byte) error {
	p.value = &structpb.Struct{}

	if err := protojson.Unmarshal(text, p.value); err != nil {
		return fmt.Errorf(`must be a JSON object, quoted for the shell as in '{"duration_sec":120}': %w`, err)
	}

	return nil
}

// choice is an enum's value, written as mail-admin or as ROLE_MAIL_ADMIN.
type choice[Enum enum] struct{ value Enum }

func (c *choice[Enum]) UnmarshalText(text []byte) error {
	var words []string

	values := c.value.Descriptor().Values()

	for i := 1; i < values.Len(); i++ {
		value := Enum(values.Get(i).Number())

		if strings.EqualFold(string(text), value.String()) || strings.EqualFold(strings.ReplaceAll(string(text), "_", "-"), word(value)) {
			c.value = value

			return nil
		}

		words = append(words, word(value))
	}

	return fmt.Errorf("%q is not one of %s", text, strings.Join(words, ", "))
}

// message is nil for a flag that was not given.
func (d *duration) message() *durationpb.Duration {
	if d == nil {
		return nil
	}

	return durationpb.New(time.Duration(*d))
}
