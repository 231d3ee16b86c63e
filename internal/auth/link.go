package auth

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/apikey"
	"github.com/dakik-dev/dakik/ent/signinlink"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// LinkLifetime is how long an approver's link works.
	LinkLifetime = 15 * time.Minute

	// maxLiveLinks is the rate limit. It counts only links that still work, so a stranger who uses it up has left the
	// approver three ways in.
	maxLiveLinks = 3

	// maxTokenPathBytes keeps a link short enough for a mail.
	maxTokenPathBytes = 64
)

// ErrNoLink says that an approver has enough links that work, or has been removed.
var ErrNoLink = errors.New("the approver gets no further link now")

var errLinkInvalid = apierror.Field(apiv1.ErrorReason_ERROR_REASON_LINK_INVALID, "token",
	"the link has expired or has been used; ask for another")

// ErrNoApprover is what a LockApproverFunc returns for an approver who has been removed.
var ErrNoApprover = errors.New("there is no such approver")

// LockApproverFunc locks an approver until tx ends, and returns who they are in the audit trail. It is called before any
// write to their links or sign-ins. A removal locks in that order too, so the two cannot deadlock.
type LockApproverFunc func(ctx context.Context, tx *postgres.Tx, approverID int64) (audit.Actor, error)

// RegisterApprovers enables approvers' links. It must be called before the first request is served.
func (a *Authenticator) RegisterApprovers(lock LockApproverFunc) {
	a.lockApprover = lock
}

// Link is the token of a sign-in link, which works once. An approver asks for one with
// notification.Service.RequestSignInLink, which mails what LinkForApprover returns.
type Link string

// newLink ends the token in "_" and the local path in hexadecimal, so that the panel can offer a new link to the same page
// once this one is gone from the database. The query is left out, since a search may name a person.
func newLink(localPath string) Link {
	if at := strings.IndexAny(localPath, "?#"); at >= 0 {
		localPath = localPath[:at]
	}

	if localPath == "/" || len(localPath) > maxTokenPathBytes {
		return Link(rand.Text())
	}

	return Link(rand.Text() + "_" + hex.EncodeToString([]byte(localPath)))
}

// URL is the link itself. The token is its fragment, which a browser sends to no server and so to no log.
func (l Link) URL(publicURL string) string {
	return strings.TrimRight(publicURL, "/") + "/sign-in/link#" + string(l)
}

// LinkForApprover returns a link that signs the approver in, once, or else ErrNoLink.
func (a *Authenticator) LinkForApprover(ctx context.Context, approverID int64, returnTo string) (Link, error) {
	returnTo = LocalPath(returnTo)
	link := newLink(returnTo)

	return link, a.keys.db.Tx(ctx, func(tx *postgres.Tx) error {
		if _, err := a.lockApprover(ctx, tx, approverID); errors.Is(err, ErrNoApprover) {
			return ErrNoLink
		} else if err != nil {
			return err
		}

		now := a.keys.now()

		live, err := tx.SignInLink.Query().Where(signinlink.ApproverID(approverID), signinlink.ExpiresAtGT(now)).Count(ctx)
		if err != nil {
			return err
		}

		if live >= maxLiveLinks {
			return ErrNoLink
		}

		return tx.SignInLink.Create().
			SetSecretHash(hash(string(link))).SetApproverID(approverID).SetReturnTo(returnTo).SetExpiresAt(now.Add(LinkLifetime)).
			Exec(ctx)
	})
}

// LinkForKey returns a link that signs in, once, as the key with that secret.
func (a *Authenticator) LinkForKey(ctx context.Context, secret string, lifetime time.Duration) (Link, error) {
	key, err := a.keys.find(ctx, secret)
	if err != nil {
		return "", err
	}

	link := Link(rand.Text())

	return link, a.keys.db.SignInLink.Create().
		SetSecretHash(hash(string(link))).SetKeyID(key.ID).SetReturnTo("/").SetExpiresAt(a.keys.now().Add(lifetime)).
		Exec(ctx)
}

// WithdrawLink deletes a link that reached nobody, so that it does not count towards the limit.
func (a *Authenticator) WithdrawLink(ctx context.Context, link Link) error {
	_, err := a.keys.db.SignInLink.Delete().Where(signinlink.SecretHash(hash(string(link)))).Exec(ctx)

	return err
}

// SignInWithLink uses the link up, and also returns the path that it leads to.
func (a *Authenticator) SignInWithLink(ctx context.Context, link Link, previous string) (created SignIn, returnTo string, err error) {
	created, err = a.createSignIn(ctx, "SignInWithLink", previous, func(tx *postgres.Tx) (identity, error) {
		row, err := tx.SignInLink.Query().Where(signinlink.SecretHash(hash(string(link))), signinlink.ExpiresAtGT(a.keys.now())).Only(ctx)
		if err != nil {
			return identity{}, err
		}

		who, err := a.linkIdentity(ctx, tx, row)
		if err != nil {
			return identity{}, err
		}

		returnTo = row.ReturnTo

		// Of several clicks at once, all but one find nothing to delete.
		return who, tx.SignInLink.DeleteOne(row).Exec(ctx)
	})
	if ent.IsNotFound(err) || errors.Is(err, ErrNoApprover) {
		err = errLinkInvalid
	}

	return created, returnTo, err
}

func (a *Authenticator) linkIdentity(ctx context.Context, tx *postgres.Tx, link *ent.SignInLink) (identity, error) {
	if link.KeyID != nil {
		key, err := tx.APIKey.Query().Where(apikey.ID(*link.KeyID), apikey.RevokedAtIsNil()).Only(ctx)
		if err != nil {
			return identity{}, err
		}

		return identity{caller: keyCaller(key), keyID: link.KeyID}, nil
	}

	actor, err := a.lockApprover(ctx, tx, *link.ApproverID)
	if err != nil {
		return identity{}, err
	}

	return identity{caller: Caller{Actor: actor, roles: []apiv1.Role{apiv1.Role_ROLE_APPROVER}}, approverID: link.ApproverID}, nil
}
