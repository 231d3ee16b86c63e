package notification

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/approver"
	"github.com/dakik-dev/dakik/ent/auditentry"
	"github.com/dakik-dev/dakik/ent/blocklistentry"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/ent/signin"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/privacy"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// ErasePerson removes an address and its person, and remembers a keyed hash of the address. No error names them.
func (s *Service) ErasePerson(ctx context.Context, request *notificationv1.ErasePersonRequest) (*notificationv1.ErasePersonResponse, error) {
	address, err := parseEmailField(request.GetEmail())
	if err != nil {
		return nil, err
	}

	// Otherwise anybody who may erase could take their own name off what they have done.
	if actor, _ := audit.ActorOf(ctx); privacy.Mentions(actor.ID+" "+actor.Name, address) {
		return nil, erasureRefusal(apiv1.ErrorCause_ERROR_CAUSE_OWN_ADDRESS,
			"you are signed in with this address, and nobody can erase themselves; ask another administrator")
	}

	response := &notificationv1.ErasePersonResponse{}

	err = s.db.Tx(ctx, func(tx *postgres.Tx) error {
		work := &eraser{service: s, tx: tx, address: address, done: response}

		// The steps that read large tables come before DecisionLock, behind which the kill switch waits.
		for _, step := range []func(context.Context) error{
			work.lockLists, work.eraseFromRoster, work.eraseFromBlocklist, work.findRecipients, work.eraseFromTrail,
			work.lockDecisions, work.eraseApprover, work.eraseFromDays, work.endSignIns, work.eraseFromTrail, work.remember,
		} {
			if err := step(ctx); err != nil {
				return err
			}
		}

		if request.GetValidateOnly() {
			return errValidateOnly
		}

		return nil
	})
	if errors.Is(err, errValidateOnly) {
		return response, nil
	}

	return response, err
}

func erasureRefusal(cause apiv1.ErrorCause, message string) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_PREREQUISITE_MISSING, "%s", message).Because(cause)
}

// eraser is one erasure, with what its steps leave for the later ones.
type eraser struct {
	service *Service
	tx      *postgres.Tx
	address string
	done    *notificationv1.ErasePersonResponse

	emptiedRoster bool
	recipients    mentions
	// searchedEntry is the newest entry of the audit trail that has been searched.
	searchedEntry int64
	current       settings
}

// lockLists keeps imports and preparations from storing the person while the erasure is under way.
func (e *eraser) lockLists(ctx context.Context) error {
	for _, name := range []string{store.RosterLock, store.BlocklistLock} {
		if err := e.tx.Lock(ctx, name); err != nil {
			return err
		}
	}

	if locked, err := e.tx.TryLock(ctx, store.PreparationLock); err != nil || !locked {
		return cmp.Or[error](err, apierror.New(apiv1.ErrorReason_ERROR_REASON_BEING_PREPARED,
			"a day is being prepared, so nothing was erased; try again in a minute"))
	}

	return nil
}

func (e *eraser) eraseFromRoster(ctx context.Context) error {
	found, err := findMentions(ctx, e.tx, e.address, 0, append([]store.Column{rosterEmail}, rosterTexts...)...)
	if err != nil {
		return err
	}

	people, err := e.tx.RosterEntry.Query().Count(ctx)
	if err != nil || people == 0 {
		return err
	}

	own := found.rows(rosterEmail)
	e.done.RosterEntryCount = int32(len(own))

	if e.emptiedRoster = len(own) == people; e.emptiedRoster {
		return store.DeleteRoster(ctx, e.tx)
	}

	if err := store.DeleteRosterEntries(ctx, e.tx, own, e.address); err != nil {
		return err
	}

	return found.redact(ctx, e.tx, rosterTexts...)
}

func (e *eraser) eraseFromBlocklist(ctx context.Context) error {
	deleted, err := e.tx.BlocklistEntry.Delete().Where(blocklistentry.Email(e.address)).Exec(ctx)
	if err != nil {
		return err
	}

	e.done.WasBlocked = deleted > 0

	if err := idempotency.Forget(ctx, e.tx, &notificationv1.AddToBlocklistRequest{}, blocklistentry.Table); err != nil {
		return err
	}

	others, err := redactMentions(ctx, e.tx, e.address, 0, blocklistNote)
	if err != nil {
		return err
	}

	return idempotency.ForgetRows(ctx, e.tx, &notificationv1.AddToBlocklistRequest{}, others.rows(blocklistNote))
}

// findRecipients does the slow search before DecisionLock is taken.
func (e *eraser) findRecipients(ctx context.Context) (err error) {
	e.recipients, err = findMentions(ctx, e.tx, e.address, 0, append([]store.Column{recipientEmail}, recipientTexts...)...)

	return err
}

// eraseFromTrail keeps the entries, and their actors' ids. Its second call reads only what was written since the first.
func (e *eraser) eraseFromTrail(ctx context.Context) error {
	newest, err := e.tx.AuditEntry.Query().Order(ent.Desc(auditentry.FieldID)).FirstID(ctx)
	if ent.MaskNotFound(err) != nil {
		return err
	}

	found, err := redactMentions(ctx, e.tx, e.address, e.searchedEntry, auditTexts...)
	e.done.AuditEntryCount += int32(len(found.rows(auditTexts...)))
	e.searchedEntry = newest

	return err
}

// lockDecisions refuses an erasure that would break the daily mail, or change what it says.
func (e *eraser) lockDecisions(ctx context.Context) (err error) {
	if e.current, err = e.service.lockSettings(ctx, e.tx); err != nil {
		return err
	}

	mentioned := func(text string) bool { return privacy.Mentions(text, e.address) }

	switch current := e.current; {
	case mentioned(current.ReplyTo):
		return erasureRefusal(apiv1.ErrorCause_ERROR_CAUSE_ADDRESS_IS_REPLY_TO,
			"replies to the greeting go to this address; change the reply address first")
	case slices.ContainsFunc([]string{current.SubjectTemplate, current.BodyTemplate, current.SenderName}, mentioned):
		return erasureRefusal(apiv1.ErrorCause_ERROR_CAUSE_ADDRESS_IN_GREETING, "the greeting has this address in its text; take it out first")
	case e.emptiedRoster && current.Enabled && e.service.setup.Staff == nil:
		return erasureRefusal(apiv1.ErrorCause_ERROR_CAUSE_LAST_ON_ROSTER,
			"this is the only person on the roster; upload another roster, or switch the daily mail off, first")
	default:
		return nil
	}
}

// eraseApprover also deletes their links, their sign-ins and their notices, by cascade.
func (e *eraser) eraseApprover(ctx context.Context) error {
	deleted, err := e.tx.Approver.Delete().Where(approver.Email(e.address)).Exec(ctx)
	if e.done.WasApprover = deleted > 0; err != nil || deleted == 0 {
		return err
	}

	if others, err := e.tx.Approver.Query().Exist(ctx); err != nil || !others && e.current.Enabled {
		return cmp.Or(err, erasureRefusal(apiv1.ErrorCause_ERROR_CAUSE_LAST_APPROVER,
			"this is the last approver; add another, or switch the daily mail off, first"))
	}

	return idempotency.Forget(ctx, e.tx, &notificationv1.AddApproverRequest{}, approver.Table)
}

func (e *eraser) eraseFromDays(ctx context.Context) error {
	// An approver may have added the person since findRecipients.
	own, err := e.tx.Recipient.Query().Where(recipient.Or(recipient.Email(e.address), recipient.IDIn(e.recipients.rows(recipientEmail)...))).IDs(ctx)
	if err != nil {
		return err
	}

	e.done.RecipientCount = int32(len(own))

	if err := emptyRecipients(ctx, e.tx, own); err != nil {
		return err
	}

	if err := e.recipients.redact(ctx, e.tx, recipientTexts...); err != nil {
		return err
	}

	err = idempotency.ForgetRows(ctx, e.tx, &notificationv1.ResendRecipientRequest{}, append(e.recipients.rows(recipientTexts...), own...))
	if err != nil {
		return err
	}

	if err := store.DropReplyTo(ctx, e.tx, e.address); err != nil {
		return err
	}

	_, err = redactMentions(ctx, e.tx, e.address, 0, decisionTexts...)

	return err
}

func emptyRecipients(ctx context.Context, tx *postgres.Tx, ids []int64) error {
	if err := store.LockRecipients(ctx, tx, ids); err != nil {
		return err
	}

	// On a cancelled day they stay pending, or a lost day would read as one with nobody to mail.
	if _, err := excludePending(ctx, tx, recipient.And(recipient.IDIn(ids...), onOpenDay()), exclusion.Erased); err != nil {
		return err
	}

	tx.Notify(tickTopic)

	return store.EmptyRecipients(ctx, tx, ids)
}

// endSignIns signs out whoever came through the OIDC provider, or with a key that was named after the address.
func (e *eraser) endSignIns(ctx context.Context) error {
	found, err := findMentions(ctx, e.tx, e.address, 0, signInActor)
	if err != nil {
		return err
	}

	e.tx.Notify(auth.RevocationTopic)

	_, err = e.tx.SignIn.Delete().Where(signin.IDIn(found.rows(signInActor)...)).Exec(ctx)

	return err
}

// remember keeps the date of the first erasure, if this is a repeat.
func (e *eraser) remember(ctx context.Context) error {
	row, err := findErasure(ctx, e.tx.Client, e.current, e.address)
	if err == nil && row == nil {
		row, err = e.tx.Erasure.Create().SetAddressHash(privacy.Secret(e.current.Secret).Hash(e.address)).SetCreatedAt(e.current.now).Save(ctx)
	}

	if err != nil {
		return err
	}

	return audit.Record(ctx, e.tx, e.current.now, "ErasePerson", audit.Change{Resource: erasureResource(row), After: e.done})
}
