package notification_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/idna"

	"github.com/dakik-dev/dakik/ent/blocklistentry"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestTheUpgradeBlocksWhomADottedCapitalIMissed(t *testing.T) {
	t.Parallel()

	url := postgrestest.EmptyURL(t)
	db := postgrestest.Open(t, url)
	require.NoError(t, db.MigrateTo(t.Context(), 5))

	conn := postgrestest.Connect(t, url)

	_, err := conn.Exec(t.Context(), `UPDATE notification_settings SET allowed_domains = '["bilgi.example", "*.bilim-evi.example"]'`)
	require.NoError(t, err)

	for _, typed := range [][2]string{
		{"ayse", "BİLGİ.EXAMPLE"},
		{"can", "İK.BİLİM-EVİ.EXAMPLE"},
		{"eda", "şirket.example"},
		{"ali", "BİLGİ.EXAMPLE"},
		{"ali", "bilgi.example"},
		{"efe", "işler.bilim-evi.example"},
	} {
		domain, err := idna.Lookup.ToASCII(typed[1])
		require.NoError(t, err)

		_, err = conn.Exec(t.Context(), `INSERT INTO notification_blocklist (email, note, created_at) VALUES ($1, '', now())`, typed[0]+"@"+domain)
		require.NoError(t, err)
	}

	require.NoError(t, db.Migrate(t.Context()))

	blocked := db.BlocklistEntry.Query().Order(blocklistentry.ByID()).Select(blocklistentry.FieldEmail).StringsX(t.Context())
	require.Regexp(t, `^eda@xn--\S+ ali@xn--\S+ ali@bilgi.example efe@xn--\S+ ayse@bilgi.example can@ik.bilim-evi.example efe@iler\S+$`,
		strings.Join(blocked, " "))
}
