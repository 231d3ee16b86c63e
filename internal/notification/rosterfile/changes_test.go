package rosterfile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
)

type entry = notificationv1.RosterEntry

// entries takes people as in "Ada,ada@x.example Bora,".
func entries(people string) []*entry {
	return list.Map(strings.Fields(people), func(one string) *entry {
		name, address, _ := strings.Cut(one, ",")

		return &entry{Name: name, Email: address}
	})
}

func TestWhoComesAndWhoGoes(t *testing.T) {
	for _, test := range [][3]string{
		{"", "A,a@x.example", "+[A] -[] ~0"},
		{"A,a@x.example B,b@x.example", "B,b@x.example A,a@x.example", "+[] -[] ~0"},
		{"A,a@x.example B,b@x.example", "Ada,a@x.example C,c@x.example", "+[C] -[B] ~1"},
		{"Işık, B,yok", "IŞIK, C,yok", "+[C] -[B] ~1"},
		{"A,info@x.example B,info@x.example", "B,info@x.example", "+[] -[A] ~0"},
	} {
		changes := rosterfile.Compare(entries(test[0]), entries(test[1]))

		require.Equal(t, test[2], fmt.Sprintf("+%v -%v ~%d",
			list.Map(changes.GetAdded(), (*entry).GetName), list.Map(changes.GetRemoved(), (*entry).GetName), changes.GetChangedCount()))
	}
}

func TestLosingOverHalfOfMoreThanTwentyNeedsAConfirmation(t *testing.T) {
	people := make([]*entry, 8000)
	for i := range people {
		people[i] = &entry{Email: fmt.Sprintf("p%d@x.example", i)}
	}

	for _, test := range []struct {
		old, removed, added int
		needed              bool
	}{{20, 20, 1, false}, {21, 10, 0, false}, {21, 11, 0, true}, {22, 11, 0, false}, {3998, 3996, 0, true}, {4000, 4000, 4000, true}} {
		changes := rosterfile.Compare(people[:test.old], people[test.removed:test.old+test.added])

		require.Equal(t, test.needed, changes.GetNeedsConfirmation(), test)
		require.EqualValues(t, test.removed, changes.GetRemovedCount())
		require.EqualValues(t, test.added, changes.GetAddedCount())
		require.Len(t, changes.GetRemoved(), min(200, test.removed))
	}
}

func TestWhoHasLeftADay(t *testing.T) {
	roster := []*entry{{Email: "leap@x.example", Month: 2, Day: 29}, {Email: "ALİ@x.example", Month: 3, Day: 1}}
	pending := map[string]int64{"leap@x.example": 1, "ali@x.example": 2}

	for day, expected := range map[string][]int64{
		"2027-02-28": {2}, "2027-03-01": {}, "2027-03-02": {1, 2}, "2028-02-28": {1, 2}, "2028-02-29": {2}, "2028-03-01": {1},
	} {
		date, err := time.Parse(time.DateOnly, day)
		require.NoError(t, err)
		require.ElementsMatch(t, expected, rosterfile.Leavers(pending, rosterfile.AddressesOn(roster, date)), day)
	}
}
