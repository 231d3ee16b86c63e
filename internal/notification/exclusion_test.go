package notification_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEveryAddressCaseIsMailedOrExcluded(t *testing.T) {
	f := newFixture(t)
	f.set(`"allowed_domains": ["kurum.example", "örnek.example", "*.okul.example"]`)
	f.block("engelli@kurum.example")
	f.block("engelli@disari.example")

	file, err := os.ReadFile("../mail/testdata/addresses.jsonl")
	require.NoError(t, err)

	type addressCase struct {
		Input                any
		Normalised, Excluded string
	}

	var (
		cases  []addressCase
		people []staffItem
	)

	for line := range strings.Lines(string(file)) {
		var read addressCase

		require.NoError(t, json.Unmarshal([]byte(line), &read))
		cases, people = append(cases, read), append(people, staffItem{"name": "Ali", "email": read.Input})
	}

	f.setStaff(people...)
	f.approveToday()
	f.tick(0)

	var mailable []string

	recipients, states := f.recipients(today), strings.Fields(f.states())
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
	require.Equal(t, mailable, f.greetedAddresses())
}

func TestDuplicateIsTheLastRule(t *testing.T) {
	f := newFixture(t)
	f.set(`"allowed_domains": ["kurum.example", "*.okul.example"]`)
	f.block(address(2))

	var people []staffItem
	for _, email := range []string{address(1), strings.ToUpper(address(1)), address(2), address(2), "a@okul.example", "a@okul.example", "", ""} {
		people = append(people, staffItem{"email": email})
	}

	f.setStaff(people...)
	f.tick(time.Minute)

	require.Equal(t, "PENDING EXCLUDED:DUPLICATE EXCLUDED:BLOCKLISTED EXCLUDED:BLOCKLISTED "+
		"EXCLUDED:EXTERNAL_ADDRESS EXCLUDED:EXTERNAL_ADDRESS EXCLUDED:NO_EMAIL EXCLUDED:NO_EMAIL", f.states())
}

func TestMalformedDetailsStopNobody(t *testing.T) {
	f := newFixture(t)
	f.setStaff(
		staffItem{"name": "Ali\x00\r\nBcc: x@disari.example", "email": address(1), "unit": strings.Repeat("ş", 100_000)},
		staffItem{"name": nil, "email": address(2), "title": 7},
		staffItem{"name": "Veli", "email": "\x00" + strings.Repeat("a", 100_000)},
	)
	f.approveToday()
	f.tick(0)

	require.Equal(t, "SENT SENT EXCLUDED:INVALID_ADDRESS", f.states())
	require.Equal(t, []string{"Happy birthday, Ali Bcc: x@disari.example!"}, f.subjects(address(1)))
	require.Contains(t, f.inbox(address(2))[0].Text, "Dear colleague,")
	require.Equal(t, strings.Repeat("ş", 200), f.recipients(today)[0].GetUnit())
}
