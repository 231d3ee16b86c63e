package notification_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/auth/oidc"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const (
	zeynep     = "zeynep@kurum.example"
	zeynepName = "Zeynep Karabulut"
	// neighbour's address ends with Zeynep's.
	neighbour = "a." + zeynep
)

func (f *fixture) tryErase(email string, validateOnly bool) (*notificationv1.ErasePersonResponse, error) {
	return f.Notification.ErasePerson(f.t.Context(), &notificationv1.ErasePersonRequest{Email: email, ValidateOnly: validateOnly})
}

func (f *fixture) erasePerson(email string) *notificationv1.ErasePersonResponse {
	f.t.Helper()

	response, err := f.tryErase(email, false)
	require.NoError(f.t, err)

	return response
}

func (f *fixture) exportPerson(email string) *notificationv1.ExportPersonResponse {
	f.t.Helper()

	response, err := f.Notification.ExportPerson(f.t.Context(), &notificationv1.ExportPersonRequest{Email: email})
	require.NoError(f.t, err)

	return response
}

// tablesWith reads every row of every table as a dump has it, and names the tables that have the text, as text in any
// case or as bytes.
func (f *fixture) tablesWith(text string) (found []string) {
	f.t.Helper()

	conn := postgrestest.Connect(f.t, f.DatabaseURL)
	defer conn.Close(f.t.Context())

	rows, _ := conn.Query(f.t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY tablename::text COLLATE "C"`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(f.t, err)

	for _, table := range tables {
		var dump strings.Builder

		_, err := conn.PgConn().CopyTo(f.t.Context(), &dump, "COPY "+table+" TO STDOUT")
		require.NoError(f.t, err)

		if strings.Contains(strings.ToLower(dump.String()), strings.ToLower(text)) || strings.Contains(dump.String(), hex.EncodeToString([]byte(text))) {
			found = append(found, table)
		}
	}

	return found
}

// newEventfulFixture has Zeynep in every table that can name somebody. On 1 March she was rejected, resent and sent,
// on the 2nd rejected and resent in vain, and on the 3rd she is pending. Each day also has her as a duplicate.
func newEventfulFixture(t *testing.T) (*fixture, []auth.SignIn) {
	t.Helper()

	f, ctx := newRosterFixture(t), t.Context()

	var file strings.Builder

	fmt.Fprintf(&file, "name,email,title,date\n%s,\"%s; z@ev.example\",Doçent,1980-02-29\n", zeynepName, zeynep)

	for date := 1; date <= 3; date++ {
		fmt.Fprintf(&file, "%[1]s,%[2]s,Doçent,1980-03-0%[4]d\n%[1]s,%[3]s,Doçent,1980-03-0%[4]d\nÇalışan,%[5]s,,1990-03-0%[4]d\n",
			zeynepName, zeynep, "ZEYNEP@kurum.example", date, address(date))
	}

	f.importRoster(file.String())
	f.enable()

	added, err := f.Notification.AddApprover(ctx, &notificationv1.AddApproverRequest{Email: zeynep, RequestId: "add"})
	require.NoError(t, err)

	authenticator := f.Replica.Authenticator

	link, err := authenticator.LinkForApprover(ctx, added.GetApprover().GetId(), "/mail")
	require.NoError(t, err)
	byLink, _, err := authenticator.SignInWithLink(ctx, link, "")
	require.NoError(t, err)
	_, err = authenticator.LinkForApprover(ctx, added.GetApprover().GetId(), "/mail")
	require.NoError(t, err)
	byProvider, err := authenticator.SignInWithOIDC(ctx,
		oidc.Person{Subject: zeynep, Name: "Zeynep@Kurum.example", Roles: []apiv1.Role{apiv1.Role_ROLE_MAIL_ADMIN}}, "")
	require.NoError(t, err)

	asZeynep := f.Dial(f.NewKey("laptop of "+zeynep, apiv1.Role_ROLE_MAIL_ADMIN).GetSecret()).Notification
	for _, on := range []bool{true, false} {
		_, err = asZeynep.UpdateSettings(ctx, &notificationv1.UpdateSettingsRequest{Settings: &notificationv1.Settings{AutoApprove: &on}})
		require.NoError(t, err)
	}

	f.set(`"reply_to": "` + zeynep + `", "body_template": "Happy birthday!\nQuestions:\n` + zeynep + `"`)

	refusal := replyFor(zeynep, smtptest.Reply(550, "5.1.1", zeynepName+" <"+zeynep+"> is unknown"))

	for i, date := range []string{today, "2027-03-02"} {
		f.tick(time.Minute)
		_, err = f.Replica.Notification.ApproveRun(audit.WithActor(ctx, byLink.Caller.Actor), &notificationv1.ApproveRunRequest{Date: date})
		require.NoError(t, err)

		f.smtp.OnRecipient(refusal)
		f.tick(time.Hour)

		_, err = asZeynep.ResendRecipient(ctx, &notificationv1.ResendRecipientRequest{Id: f.recipients(date)[0].GetId(), RequestId: "again"})
		require.NoError(t, err)

		if i == 0 {
			f.smtp.OnRecipient(nil)
		}

		f.tick(0)
		f.smtp.OnRecipient(nil)
		f.Clock.Advance(23*time.Hour - time.Minute)
	}

	f.tick(time.Minute)
	f.set(`"reply_to": "ik@yonetim.example", "body_template": "Happy birthday!"`)

	// The earlier ones have expired, though their rows are still there.
	byProvider, err = authenticator.SignInWithOIDC(ctx, oidc.Person{Subject: "u-7", Name: zeynep, Roles: byProvider.Caller.Encode().GetRoles()}, "")
	require.NoError(t, err)
	link, err = authenticator.LinkForApprover(ctx, added.GetApprover().GetId(), "/mail")
	require.NoError(t, err)
	byLink, _, err = authenticator.SignInWithLink(ctx, link, "")
	require.NoError(t, err)

	return f, []auth.SignIn{byLink, byProvider}
}

func TestAnErasureLeavesNeitherTheAddressNorTheNameInAnyTable(t *testing.T) {
	f, signIns := newEventfulFixture(t)

	for _, request := range []*notificationv1.AddToBlocklistRequest{
		{Email: zeynepName + " <" + zeynep + ">", Note: zeynepName + " asked", RequestId: "block " + zeynep},
		{Email: "esi@kurum.example", Note: "asked by " + zeynep + ".", RequestId: "other"},
	} {
		_, err := f.Notification.AddToBlocklist(t.Context(), request)
		require.NoError(t, err)
	}

	everywhere := []string{
		"api_keys", "audit_entries", "notification_approvers", "notification_blocklist", "notification_notices",
		"notification_recipients", "notification_roster_entries", "notification_runs", "requests", "sign_ins",
	}
	require.Equal(t, everywhere, f.tablesWith(zeynep))

	checked, err := f.tryErase(zeynep, true)
	require.NoError(t, err)
	require.Equal(t, everywhere, f.tablesWith(zeynep), "a check changes nothing")

	before, named := f.runs(), f.exportPerson(zeynep).GetAuditEntries()

	done := f.erasePerson(" Zeynep@KURUM.example ")
	require.JSONEq(t, fmt.Sprintf(`{"rosterEntryCount": 7, "recipientCount": 6, "wasBlocked": true, "wasApprover": true, "auditEntryCount": %d}`,
		len(named)), protojson.Format(done))
	require.JSONEq(t, protojson.Format(done), protojson.Format(checked))

	for _, text := range []string{"zeynep", "Zeynep", "Karabulut", "Doçent"} {
		require.Empty(t, f.tablesWith(text), text)
	}

	require.NotContains(t, strings.ToLower(f.log.String()), "zeynep")

	for i, run := range f.runs()[1:] {
		require.JSONEq(t, protojson.Format(before[i+1].GetCounts()), protojson.Format(run.GetCounts()))
		require.Equal(t, "(erased)", run.GetApprovedBy())
		require.False(t, run.GetAutoApproved())
	}

	require.Equal(t, "SENT EXCLUDED:DUPLICATE SENT", f.states())
	require.Equal(t, []bool{true, true, false}, list.Map(f.recipients(today), (*notificationv1.Recipient).GetErased))

	roster, err := f.Notification.GetRoster(t.Context(), &notificationv1.GetRosterRequest{})
	require.NoError(t, err)
	require.Equal(t, []int32{3, 0, 0},
		[]int32{roster.GetRoster().GetPeopleCount(), roster.GetRoster().GetNoAddressCount(), roster.GetRoster().GetLeapDayCount()})

	blocklist, err := f.Notification.ListBlocklist(t.Context(), &notificationv1.ListBlocklistRequest{})
	require.NoError(t, err)
	require.Equal(t, []string{"asked by (erased)."}, list.Map(blocklist.GetEntries(), (*notificationv1.BlocklistEntry).GetNote))

	for _, signIn := range signIns {
		_, err := f.Replica.Authenticator.Authenticate(t.Context(), auth.Credential{SignIn: signIn.Secret})
		require.True(t, auth.IsInvalidCredential(err), err)
	}

	trail, err := f.Admin.ListAuditEntries(t.Context(), &adminv1.ListAuditEntriesRequest{Action: "SignInWithOidc"})
	require.NoError(t, err)
	require.Equal(t, []string{"oidc/u-7", "oidc/(erased)"}, list.Map(trail.GetEntries(), (*adminv1.AuditEntry).GetActorId))

	f.importRoster(rosterHeader + zeynepName + "," + zeynep + ",1980-03-04\nÇalışan," + address(1) + ",1990-03-04\n")
	require.Empty(t, f.tablesWith("Karabulut"), "the next import does not bring her back")
}

func TestAnExportHasAllThatIsStoredAndIsAuditedWithoutTheAddress(t *testing.T) {
	f, _ := newEventfulFixture(t)
	f.block(neighbour)
	require.Nil(t, f.exportPerson(zeynep).GetBlocklistEntry())
	f.block(zeynep)

	export := f.exportPerson("ZEYNEP@kurum.example")
	require.Equal(t, zeynep, export.GetEmail())
	require.Len(t, export.GetRosterEntries(), 7)
	require.Equal(t, []string{today, today, "2027-03-02", "2027-03-02", "2027-03-03", "2027-03-03"},
		list.Map(export.GetRecipients(), (*notificationv1.Recipient).GetDate))
	require.Contains(t, export.GetRecipients()[2].GetReply(), "is unknown")
	require.Equal(t, zeynep, export.GetBlocklistEntry().GetEmail())
	require.Equal(t, zeynep, export.GetApprover().GetEmail())
	require.Equal(t, []string{today, "2027-03-02"}, export.GetDecidedDates())
	require.EqualValues(t, 2, export.GetSignInCount())
	require.Nil(t, export.GetErasedAt())

	require.Subset(t, list.Map(export.GetAuditEntries(), func(entry *notificationv1.PersonAuditEntry) string {
		return fmt.Sprint(entry.GetAction(), " ", entry.GetByPerson())
	}), []string{"AddApprover false", "SignInWithLink true", "SignInWithOidc true", "ApproveRun true", "UpdateSettings false"})

	trail, err := f.Admin.ListAuditEntries(t.Context(), &adminv1.ListAuditEntriesRequest{Action: "ExportPerson"})
	require.NoError(t, err)
	require.Len(t, trail.GetEntries(), 2)
	require.NotContains(t, strings.ToLower(protojson.Format(trail)), "zeynep")

	require.JSONEq(t, `{"email": "nobody@kurum.example"}`, protojson.Format(f.exportPerson("nobody@kurum.example")))
}

func TestAnErasedPersonIsNotMailedAndTheirNeighbourIs(t *testing.T) {
	f := newFixture(t)
	f.setStaff(staffItem{"name": zeynepName, "email": zeynep}, staffItem{"name": zeynepName, "email": neighbour})
	f.approveToday()

	require.EqualValues(t, 1, f.erasePerson(zeynep).GetRecipientCount())
	require.Equal(t, "EXCLUDED:ERASED PENDING", f.states())

	f.tick(0)
	require.Equal(t, []string{neighbour}, f.greetedAddresses())
	require.Equal(t, zeynepName, f.recipients(today)[1].GetName())
}

func TestAnErasureIsRememberedUntilThePersonIsReadmitted(t *testing.T) {
	f := newFixture(t)
	f.setStaff(staffItem{"name": zeynepName, "email": zeynep})

	first := f.Clock.Now()

	for range 2 {
		require.JSONEq(t, `{}`, protojson.Format(f.erasePerson(zeynep)))
		require.Equal(t, first, f.exportPerson(zeynep).GetErasedAt().AsTime())
		f.Clock.Advance(time.Second)
	}

	f.tick(time.Minute)
	require.Equal(t, "EXCLUDED:ERASED", f.states())
	require.Empty(t, f.tablesWith("zeynep"))

	readmit := &notificationv1.ReadmitPersonRequest{Email: "Zeynep@kurum.example"}

	_, err := f.Notification.ReadmitPerson(t.Context(), readmit)
	require.NoError(t, err)
	require.Nil(t, f.exportPerson(zeynep).GetErasedAt())
	require.Empty(t, f.tablesWith("zeynep"))

	_, err = f.Notification.ReadmitPerson(t.Context(), readmit)
	requireError(t, err, connect.CodeNotFound, "NOT_FOUND", "has not been erased")

	f.tick(day)
	require.Equal(t, zeynep, f.recipients("2027-03-02")[0].GetEmail())
}

func TestAMailThatIsOnItsWayBringsNothingBackAfterAnErasure(t *testing.T) {
	for want, reply := range map[string]error{
		"SENT":            nil,
		"REJECTED":        smtptest.Reply(550, "5.1.1", zeynep+" is unknown"),
		"EXCLUDED:ERASED": smtptest.Reply(451, "4.2.0", zeynep+" is busy"),
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t)
			f.setStaff(numberedPeople(1)[0], staffItem{"name": zeynepName, "email": zeynep})
			f.approveToday()

			f.smtp.OnRecipient(func(to string) error {
				if to != zeynep {
					return nil
				}

				_, err := f.tryErase(zeynep, false)
				assert.NoError(t, err)

				return reply
			})

			_ = f.tryTick() // A mail that is put off fails the duty.

			require.Equal(t, "SENT "+want, f.states())
			require.Empty(t, f.tablesWith("zeynep"))
		})
	}
}

func TestAnErasureThatWouldBreakTheMailIsRefusedWhole(t *testing.T) {
	f := newRosterFixture(t)
	f.importRoster(rosterHeader + zeynepName + "," + zeynep + ",1980-03-01\n")
	f.enable()
	f.set(`"reply_to": "ik@yonetim.example", "body_template": "Write to Destek@yonetim.example."`)

	for email, message := range map[string]string{
		zeynep:                   "the only person on the roster",
		approverEmail:            "the last approver",
		"ik@yonetim.example":     "change the reply address",
		"destek@yonetim.example": "the greeting has this address",
	} {
		_, err := f.tryErase(email, false)
		requireError(t, err, connect.CodeFailedPrecondition, "PREREQUISITE_MISSING", message)
		require.NotContains(t, err.Error(), "@")
		require.Nil(t, f.exportPerson(email).GetErasedAt())
	}

	require.Len(t, f.exportPerson(zeynep).GetRosterEntries(), 1)

	_, err := f.Dial(f.NewKey(neighbour, apiv1.Role_ROLE_MAIL_ADMIN).GetSecret()).Notification.ErasePerson(t.Context(),
		&notificationv1.ErasePersonRequest{Email: neighbour})
	requireError(t, err, connect.CodeFailedPrecondition, "PREREQUISITE_MISSING", "nobody can erase themselves")

	f.set(`"enabled": false`)
	require.True(t, f.erasePerson(approverEmail).GetWasApprover())
	require.EqualValues(t, 1, f.erasePerson(zeynep).GetRosterEntryCount())

	roster, err := f.Notification.GetRoster(t.Context(), &notificationv1.GetRosterRequest{})
	require.NoError(t, err)
	require.Nil(t, roster.GetRoster())
}

func TestNobodyIsErasedWhileADayIsBeingPrepared(t *testing.T) {
	f := newFixture(t)

	_, err := postgrestest.Connect(t, f.DatabaseURL).Exec(t.Context(), `SELECT pg_advisory_lock(hashtextextended($1, 0))`, store.PreparationLock)
	require.NoError(t, err)

	_, err = f.tryErase(zeynep, false)
	requireError(t, err, connect.CodeAborted, "BEING_PREPARED", "nothing was erased")
}
