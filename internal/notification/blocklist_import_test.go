package notification_test

import (
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// tryBlocklist returns how many were added, and how many were not.
func (f *fixture) tryBlocklist(text string, dryRun bool) ([2]int32, error) {
	response, err := f.Notification.ImportBlocklist(f.t.Context(),
		&notificationv1.ImportBlocklistRequest{Upload: &apiv1.Upload{Content: []byte(text)}, ValidateOnly: dryRun})

	return [2]int32{response.GetAddedCount(), response.GetUnchangedCount()}, err
}

func (f *fixture) blocklist() []string {
	f.t.Helper()

	response, err := f.Notification.ListBlocklist(f.t.Context(), &notificationv1.ListBlocklistRequest{})
	require.NoError(f.t, err)

	return list.Map(response.GetEntries(), func(entry *notificationv1.BlocklistEntry) string { return entry.GetEmail() + "|" + entry.GetNote() })
}

func TestImportingTheBlocklistTwiceDoublesNothing(t *testing.T) {
	f := newFixture(t)
	f.block("Reception@example.org")

	for _, step := range []struct {
		dryRun   bool
		expected [2]int32
	}{{true, [2]int32{1, 1}}, {false, [2]int32{1, 1}}, {false, [2]int32{0, 2}}} {
		counts, err := f.tryBlocklist(sample(t, "blocklist.csv"), step.dryRun)
		require.NoError(t, err)
		require.Equal(t, step.expected, counts)
	}

	require.Equal(t, []string{"reception@example.org|", "gul.ozturk@example.org|Asked not to be greeted"}, f.blocklist())
	require.Len(t, f.auditJSON("ImportBlocklist"), 1)
	require.NotContains(t, f.auditJSON("ImportBlocklist")[0], "example.org")
}

func TestAPlainListBlocksPeopleOnADayThatIsApproved(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	counts, err := f.tryBlocklist("KISI1@kurum.example\r\nÇalışan Üç <kisi3@kurum.example>\r\n\r\nkisi1@kurum.example\r\n", false)
	require.NoError(t, err)
	require.Equal(t, [2]int32{2, 1}, counts)

	f.tick(0)
	require.Equal(t, []string{address(2)}, f.greetedAddresses())
}

func TestOneBadAddressBlocksNobody(t *testing.T) {
	f := newFixture(t)

	for text, expected := range map[string][]string{
		"ali.kurum.example\nb@kurum.example\nc@@kurum.example":              {"INVALID_VALUE email [1 3]"},
		"a@kurum.example; b@kurum.example":                                  {"EXTRA_CELLS  [1]"},
		"E-posta;Açıklama\n;x\na@kurum.example;" + strings.Repeat("x", 501): {"EMPTY_CELL email [2]", "TOO_LONG note [3]"},
	} {
		_, err := f.tryBlocklist(text, false)
		requireError(t, err, connect.CodeInvalidArgument, "INVALID_TABLE", "row")
		require.Equal(t, expected, formatFaults(client.TableReport(err).GetFaults()))
	}

	require.Empty(t, f.blocklist())
}

func TestTheKillSwitchDoesNotWaitForAnUpload(t *testing.T) {
	f := newFixture(t)

	// Behind this lock one upload stays in the middle of its writing, and another waits for it.
	blocker := postgrestest.Connect(t, f.DatabaseURL)
	_, err := blocker.Exec(t.Context(), "BEGIN; LOCK notification_blocklist IN SHARE MODE")
	require.NoError(t, err)

	var uploads errgroup.Group

	for range 2 {
		uploads.Go(func() error {
			_, err := f.tryBlocklist("ali@kurum.example", false)

			return err
		})
	}

	require.Eventually(t, func() (bothWait bool) {
		return blocker.QueryRow(t.Context(), `SELECT count(*) = 2 FROM pg_locks
			WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`).Scan(&bothWait) == nil && bothWait
	}, time.Minute, 10*time.Millisecond)

	require.False(t, f.set(`"enabled": false`).GetEnabled())

	require.NoError(t, blocker.Close(t.Context()))
	require.NoError(t, uploads.Wait())
}

func TestAnAddressInTurkishCapitalsIsBlocked(t *testing.T) {
	f := newFixture(t)
	f.set(`"allowed_domains": ["BİLGİ.EXAMPLE.ORG"]`)
	f.setStaff(staffItem{"name": "Ayşe", "email": "ayse@bilgi.example.org"}, staffItem{"name": "Ali", "email": "ALİ@BİLGİ.EXAMPLE.ORG"})

	_, err := f.tryBlocklist("ayse@bılgı.example.org", false)
	requireError(t, err, connect.CodeInvalidArgument, "INVALID_TABLE", "dotless ı")

	_, err = f.tryBlocklist("AYSE@BİLGİ.EXAMPLE.ORG\n", false)
	require.NoError(t, err)

	f.approveToday()
	f.tick(0)
	require.Equal(t, "EXCLUDED:BLOCKLISTED SENT", f.states())
	require.Equal(t, []string{"ali@bilgi.example.org"}, f.greetedAddresses())
}

func TestAnEntryWithADottedIInPunycodeCanBeRemoved(t *testing.T) {
	const stored = "ayse@xn--bilgi-8fdd.example.org"

	f := newFixture(t)
	require.NoError(t, f.exec("INSERT INTO notification_blocklist (email, note, created_at) VALUES ('"+stored+"', '', now())"))

	_, err := f.Notification.RemoveFromBlocklist(t.Context(), &notificationv1.RemoveFromBlocklistRequest{Email: stored})
	require.NoError(t, err)
	require.Empty(t, f.blocklist())
}
