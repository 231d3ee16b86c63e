package notification_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

func TestASearchFindsEachWordInAnyFieldOfTheDaysPeople(t *testing.T) {
	o := newOffice(t)
	o.employ(
		person{"name": "Işıl Çağ", "email": address(1), "title": "Mühendis", "unit": "İdari İşler"},
		person{"name": "İlker Çağ", "email": address(2), "unit": "Sulama"},
		person{"name": "Ali 100%", "unit": "Sulama"})
	o.tick(time.Minute)
	o.tick(day)

	for search, wanted := range map[string][]int64{
		" ":          {1, 2, 3},
		"IŞIL":       {1},
		"çağ ilker":  {2},
		"çağ sulama": {2},
		"sulama":     {2, 3},
		"mühendis":   {1},
		"kisi2@":     {2},
		"%":          {3},
		"çağ ali":    nil,
	} {
		listed, err := o.Notification.ListRecipients(t.Context(), &notificationv1.ListRecipientsRequest{Date: today, Search: search})
		require.NoError(t, err)

		var found []int64
		for _, one := range listed.GetRecipients() {
			found = append(found, one.GetId())
		}

		require.Equal(t, wanted, found, search)
	}
}

func TestASearchNarrowsTheBlocklist(t *testing.T) {
	o := newOffice(t)
	o.block(address(1))

	_, err := o.Notification.AddToBlocklist(t.Context(), &notificationv1.AddToBlocklistRequest{Email: address(2), Note: "İzinde"})
	require.NoError(t, err)

	for search, wanted := range map[string]string{"KISI1": address(1), "izinde": address(2)} {
		listed, err := o.Notification.ListBlocklist(t.Context(), &notificationv1.ListBlocklistRequest{Search: search})
		require.NoError(t, err)
		require.Len(t, listed.GetEntries(), 1)
		require.Equal(t, wanted, listed.GetEntries()[0].GetEmail())
	}
}
