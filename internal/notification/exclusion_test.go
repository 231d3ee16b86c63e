package notification_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEveryAddressCase(t *testing.T) {
	o := newOffice(t)
	o.set(`"allowed_domains": ["kurum.example", "örnek.example", "*.okul.example"]`)
	o.block("engelli@kurum.example")
	o.block("engelli@disari.example")

	file, err := os.ReadFile("../mail/testdata/addresses.jsonl")
	require.NoError(t, err)

	type addressCase struct {
		Input                any
		Normalised, Excluded string
	}

	var (
		cases  []addressCase
		people []person
	)

	for line := range strings.Lines(string(file)) {
		var read addressCase

		require.NoError(t, json.Unmarshal([]byte(line), &read))
		cases, people = append(cases, read), append(people, person{"name": "Ali", "email": read.Input})
	}

	o.employ(people...)
	o.approveToday()
	o.tick(0)

	var mailable []string

	recipients, states := o.recipients(today), strings.Fields(o.states())
	require.Len(t, recipients, len(cases))

	for i, wanted := range cases {
		if wanted.Normalised != "" {
			require.Equal(t, wanted.Normalised, recipients[i].GetEmail())
		}

		if wanted.Excluded == "" {
			mailable = append(mailable, wanted.Normalised)
		} else {
			require.Equal(t, "EXCLUDED:"+wanted.Excluded, states[i], wanted.Input)
		}
	}

	require.Len(t, mailable, 7)
	require.Equal(t, mailable, o.greeted())
}

func TestDuplicateIsTheLastRule(t *testing.T) {
	o := newOffice(t)
	o.set(`"allowed_domains": ["kurum.example", "*.okul.example"]`)
	o.block(address(2))

	var people []person
	for _, email := range []string{address(1), strings.ToUpper(address(1)), address(2), address(2), "a@okul.example", "a@okul.example", "", ""} {
		people = append(people, person{"email": email})
	}

	o.employ(people...)
	o.tick(time.Minute)

	require.Equal(t, "PENDING EXCLUDED:DUPLICATE EXCLUDED:BLOCKLISTED EXCLUDED:BLOCKLISTED "+
		"EXCLUDED:EXTERNAL_ADDRESS EXCLUDED:EXTERNAL_ADDRESS EXCLUDED:NO_EMAIL EXCLUDED:NO_EMAIL", o.states())
}

func TestOddDetailsStopNobody(t *testing.T) {
	o := newOffice(t)
	o.employ(
		person{"name": "Ali\x00\r\nBcc: x@disari.example", "email": address(1), "unit": strings.Repeat("ş", 100_000)},
		person{"name": nil, "email": address(2), "title": 7},
		person{"name": "Veli", "email": "\x00" + strings.Repeat("a", 100_000)},
	)
	o.approveToday()
	o.tick(0)

	require.Equal(t, "SENT SENT EXCLUDED:INVALID_ADDRESS", o.states())
	require.Equal(t, []string{"Happy birthday, Ali Bcc: x@disari.example!"}, o.subjects(address(1)))
	require.Contains(t, o.inbox(address(2))[0].Text, "Dear colleague,")
	require.Equal(t, strings.Repeat("ş", 200), o.recipients(today)[0].GetUnit())
}
