package rosterfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
)

// bornInMarch reads people as in "Ali Kaya,ali,1;Veli Can,veli,2".
func bornInMarch(text string) []*notificationv1.RosterEntry {
	return list.Map(strings.Split(text, ";"), func(one string) *notificationv1.RosterEntry {
		parts := strings.Split(one, ",")
		if parts[1] != "" {
			parts[1] += "@x.example"
		}

		return &notificationv1.RosterEntry{Name: parts[0], Email: parts[1], Month: 3, Day: int32(parts[2][0] - '0')}
	})
}

func TestABlockMovesOnlyToTheOneMatch(t *testing.T) {
	const ali, both = "Ali Kaya,a,1", "Ali Kaya,a,1;Veli Can,v,1"

	blocked := func(address string) bool { return address == "a@x.example" || address == "blocked@x.example" }

	for name, test := range map[string]struct{ old, next, expected string }{
		"no change":                {both, both, ""},
		"a corrected name":         {ali, "Âli Kayalı,a,1", ""},
		"a corrected date":         {ali, "Ali Kaya,a,2", ""},
		"a new address":            {both, "ALİ KAYA,n,1;Veli Can,m,1", "to n;"},
		"a repeated row":           {ali + ";" + ali, "Ali Kaya,n,1;Ali Kaya,n,1", "to n;"},
		"an address that is too":   {ali, "Ali Kaya,blocked,1", ""},
		"a marriage":               {"Ayşe Kaya,a,1", "Ayşe Demir,n,1", "to n;"},
		"a second surname":         {"Dr. Ayşe Kaya,a,1", "Dr. Ayşe Kaya Demir,n,1", "to n;"},
		"only the title is alike":  {"Dr. Ayşe Kaya,a,1", "Dr. Can Er,n,1", "where is Dr. Ayşe Kaya;"},
		"both addresses":           {ali, ali + ";Ali Kaya,n,1", "to n;"},
		"the old one reused":       {ali, "Ali Kaya,n,1;Veli Can,a,2", "to n;"},
		"a leaver":                 {both, "Veli Can,v,1;Ali Kaya,n,2", "where is Ali Kaya;"},
		"a leaver's name is there": {ali + ";Ali Er,e,1", "Ali Er,n,1", "where is Ali Kaya;"},
		"no address":               {ali, "Ali Kaya,,1", "where is Ali Kaya;"},
		"a colleague's address":    {both, "Ali Kaya,v,1;Veli Can,v,1", "where is Ali Kaya;"},
		"a swap":                   {both, "Ali Kaya,v,1;Veli Can,a,1", "where is Ali Kaya;"},
		"a shared new address":     {ali, "Ali Kaya,n,1;Veli Can,n,2", "where is Ali Kaya;"},
		"a shared old address":     {ali + ";Veli Can,a,1", both, "where is Veli Can;"},
		"namesakes":                {ali + ";Ali Kaya,k,1", "Ali Kaya,n,1;Ali Kaya,m,1", "where is Ali Kaya;"},
	} {
		found := rosterfile.FollowBlocks(bornInMarch(test.old), bornInMarch(test.next), blocked)
		moves := list.Map(found.Moves, func(move rosterfile.Move) string { return "to " + move.To.GetEmail()[:1] + ";" })
		unmatched := list.Map(found.Unmatched, func(one *notificationv1.RosterEntry) string { return "where is " + one.GetName() + ";" })

		assert.Equal(t, test.expected, strings.Join(append(moves, unmatched...), ""), name)
	}
}
