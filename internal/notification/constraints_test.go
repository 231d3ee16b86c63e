package notification_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRawSQLCannotBreakTheSettingsOrTheLists(t *testing.T) {
	f := newFixture(t)
	f.tick(time.Minute)

	for statement, constraint := range map[string]string{
		"INSERT INTO notification_runs (date, status, created_at) VALUES ('" + today + "', 'pending_approval', now())": "one_per_date",

		"UPDATE notification_runs SET date = date - 1":                                   "never changes its date",
		"UPDATE notification_settings SET notification_time = approval_time":             "times_in_order",
		"UPDATE notification_settings SET approval_time = '23:00'":                       "times_in_order",
		"UPDATE notification_settings SET notification_time = '9:00'":                    "notification_settings_times",
		"UPDATE notification_settings SET retention_days = 63":                           "retention",
		"INSERT INTO notification_approvers VALUES (9, '" + approverEmail + "', now())":  "email_key",
		"INSERT INTO notification_approvers VALUES (9, 'Mudur@yonetim.example', now())":  "normalised",
		"INSERT INTO notification_blocklist VALUES (9, ' ali@kurum.example', '', now())": "normalised",
		"UPDATE notification_recipients SET email = '" + address(1) + "'":                "one_mail_a_day",
		"UPDATE notification_recipients SET status = 'sending', claimed_until = now()":   "has not been approved",
		"UPDATE notification_recipients SET status = 'excluded'":                         "exclusion_says_why",
	} {
		require.ErrorContains(t, f.exec(statement), constraint, statement)
	}
}

func TestRawSQLCannotMoveADayBackwards(t *testing.T) {
	f := newFixture(t)
	statuses := []string{"pending_approval", "approved", "sent", "cancelled"}
	forwards := []string{"pending_approval approved", "approved sent", "pending_approval cancelled"}
	reason := func(status string) string { return "CASE '" + status + "' WHEN 'cancelled' THEN 'manual' END" }

	for _, from := range statuses {
		for _, to := range slices.DeleteFunc(slices.Clone(statuses), func(to string) bool { return to == from }) {
			move := func(purgedAt string) error {
				return f.exec(fmt.Sprintf(`DELETE FROM notification_runs;
					INSERT INTO notification_runs (date, status, cancel_reason, created_at, purged_at) VALUES ('2020-01-01', '%s', %s, now(), %s);
					UPDATE notification_runs SET status = '%s', cancel_reason = %s`, from, reason(from), purgedAt, to, reason(to)))
			}

			if slices.Contains(forwards, from+" "+to) {
				require.NoError(t, move("NULL"))
				require.ErrorContains(t, move("now()"), "a purged day never changes status")
			} else {
				require.ErrorContains(t, move("NULL"), "a day cannot go from "+from+" to "+to)
			}
		}
	}
}

func TestRawSQLCannotQueueAMailAgain(t *testing.T) {
	f := newFixture(t)
	f.approveToday()

	require.NoError(t, f.exec(`UPDATE notification_recipients SET status = 'sending', claimed_until = now();
		UPDATE notification_recipients SET status = (ARRAY['sent', 'unknown', 'rejected'])[id], claimed_until = NULL`))

	for id := 1; id <= 3; id++ {
		for _, change := range []string{"status = 'pending'", "status = 'sending', claimed_until = now()"} {
			require.ErrorContains(t, f.exec(fmt.Sprint("UPDATE notification_recipients SET ", change, " WHERE id = ", id)), "cannot go from")
		}
	}

	require.ErrorContains(t, f.exec("UPDATE notification_recipients SET status = 'pending', resends = 1 WHERE id = 1"), "from sent to pending")
}
