package notification_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestASearchFindsEachWordInAnyFieldOfTheDaysPeople(t *testing.T) {
	f := newFixture(t)
	f.setStaff(
		staffItem{"name": "Işıl Çağ", "email": address(1), "title": "Mühendis", "unit": "İdari İşler"},
		staffItem{"name": "İlker Çağ", "email": address(2), "unit": "Sulama"},
		staffItem{"name": "Ali 100%", "unit": "Sulama"})
	f.tick(time.Minute)
	f.tick(day)

	for search, wanted := range map[string][]int64{
		" ":          {1, 2, 3},
		"IŞIL":       {1},
		"isil cag":   {1},
		"çağ ilker":  {2},
		"çağ sulama": {2},
		"sulama":     {2, 3},
		"mühendis":   {1},
		"kisi2@":     {2},
		"%":          {3},
		"çağ ali":    nil,
	} {
		listed, err := f.Notification.ListRecipients(t.Context(), &notificationv1.ListRecipientsRequest{Date: today, Search: search})
		require.NoError(t, err)

		var found []int64
		for _, one := range listed.GetRecipients() {
			found = append(found, one.GetId())
		}

		require.Equal(t, wanted, found, search)
	}
}

func TestASearchNarrowsTheBlocklist(t *testing.T) {
	f := newFixture(t)
	f.block(address(1))

	_, err := f.Notification.AddToBlocklist(t.Context(), &notificationv1.AddToBlocklistRequest{Email: address(2), Note: "İzinde"})
	require.NoError(t, err)

	for search, wanted := range map[string]string{"KISI1": address(1), "izinde": address(2)} {
		listed, err := f.Notification.ListBlocklist(t.Context(), &notificationv1.ListBlocklistRequest{Search: search})
		require.NoError(t, err)
		require.Len(t, listed.GetEntries(), 1)
		require.Equal(t, wanted, listed.GetEntries()[0].GetEmail())
	}
}

func TestTheRosterIsSearchedWithoutTurkishLettersUnderTheLocaleC(t *testing.T) {
	t.Parallel()

	database := postgrestest.CLocaleURL(t)
	require.NoError(t, postgrestest.Open(t, database).Migrate(t.Context()))

	f := &fixture{t: t, Server: dakiktest.StartOn(t, database, dakiktest.Epoch)}
	f.importRoster(rosterHeader + "Çağla Işık,a@kurum.example,01.03\nCan Aşık,b@kurum.example,01.03")

	for _, search := range []string{"isik", "cagla", "IŞIK ÇAĞLA"} {
		require.Equal(t, []string{"Çağla Işık|a@kurum.example|||1.3"}, f.roster(search), search)
	}
}
