package notification

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/dakik-dev/dakik/ent"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/mail"
)

// linkRequest is an approver's request for a sign-in link.
type linkRequest struct {
	approver *ent.Approver
	returnTo string
}

// linkQueue has at most one request for each approver, so no flood can fill it or crowd anybody out.
type linkQueue struct {
	waiting sync.Map
	// order has the ids under which requests are waiting.
	order chan int64
}

// CanMailLinks reports whether there is a mail server for sign-in links.
func (s *Service) CanMailLinks() bool {
	return s.setup.Mailer != nil
}

// RequestSignInLink leaves the mail to MailLinks, and so does the same work and gives the same answer for any address.
func (s *Service) RequestSignInLink(
	ctx context.Context, request *adminv1.RequestSignInLinkRequest,
) (*adminv1.RequestSignInLinkResponse, error) {
	if !s.CanMailLinks() {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_SIGN_IN_NOT_CONFIGURED, "no link can be mailed, since the server has no --smtp-url")
	}

	address, err := parseEmailField(request.GetEmail())
	if err != nil {
		return nil, err
	}

	// There are few, and a query for one would take longer when it found a row.
	all, err := s.approvers.Do(ctx, struct{}{})
	if err != nil {
		return nil, err
	}

	if at := slices.IndexFunc(all, func(row *ent.Approver) bool { return row.Email == address }); at >= 0 {
		s.links.add(linkRequest{approver: all[at], returnTo: request.GetReturnTo()})
	}

	return &adminv1.RequestSignInLinkResponse{}, nil
}

func (s *Service) readApprovers(ctx context.Context, requests []struct{}) ([][]*ent.Approver, error) {
	all, err := s.db.Approver.Query().All(ctx)

	return slices.Repeat([][]*ent.Approver{all}, len(requests)), err
}

// MailLinks sends the links that this replica was asked for, one at a time, until ctx ends.
func (s *Service) MailLinks(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case id := <-s.links.order:
			request, _ := s.links.waiting.LoadAndDelete(id)

			if err := s.mailLink(ctx, request.(linkRequest)); err != nil && ctx.Err() == nil {
				s.logger.Warn("a sign-in link was not mailed", "approver", id, "error", err)
			}
		}
	}
}

// mailLink ignores the kill switch: while that pauses a day, an approver must be able to sign in to exclude its people.
func (s *Service) mailLink(ctx context.Context, request linkRequest) error {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return err
	}

	link, err := s.authenticator.LinkForApprover(ctx, request.approver.ID, request.returnTo)
	if errors.Is(err, auth.ErrNoLink) {
		s.logger.Debug("a sign-in link was held back", "approver", request.approver.ID)

		return nil
	} else if err != nil {
		return err
	}

	session := s.setup.Mailer.Session()
	defer session.Close()

	content := s.approverMails(current).SignIn(link.URL(s.publicURL), auth.LinkLifetime)
	message := s.newMessage(content, mail.Address{Address: request.approver.Email})

	switch receipt, err := s.sendUnclaimed(ctx, session, "sign-in", message); {
	case err != nil:
		return errors.Join(err, s.authenticator.WithdrawLink(ctx, link))
	case receipt.Outcome == mail.NotSent:
		return errors.Join(errors.New(receipt.Cause), s.authenticator.WithdrawLink(ctx, link))
	case receipt.Outcome != mail.Accepted:
		return errors.New(receipt.Cause)
	default:
		return nil
	}
}

// add never waits. A request takes the place of the same approver's earlier one.
func (q *linkQueue) add(request linkRequest) {
	if _, queued := q.waiting.Swap(request.approver.ID, request); queued {
		return
	}

	select {
	case q.order <- request.approver.ID:
	default: // Approvers who have since been removed are taking up the room.
		q.waiting.Delete(request.approver.ID)
	}
}
