package notification

import (
	"context"
	"slices"
	"strings"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/blocklistentry"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/coalesce"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/privacy"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// OptOutPath is where the server answers opt-out links. The token follows it.
const OptOutPath = "/opt-out/"

// optOutURL is the link with which an address opts out, and a sample for the empty address. It is empty without a
// public URL.
func (s *Service) optOutURL(current settings, address string) string {
	if !s.optOutLinks {
		return ""
	}

	return strings.TrimRight(s.publicURL, "/") + OptOutPath + privacy.Secret(current.Secret).Token(address)
}

// OptOutState is what the visitor of an opt-out link is told.
type OptOutState int

// The states.
const (
	OptOutInvalid OptOutState = iota
	OptOutSample
	OptOutUnconfirmed
	OptOutDone
)

// OptOuts answers opt-out links. Anybody can open one, so however many do, they take one connection to read and one to write.
type OptOuts struct {
	service *Service
	reads   coalesce.Queue[struct{}, settings]
	writes  coalesce.Queue[string, struct{}]
}

// NewOptOuts returns the OptOuts of a service.
func NewOptOuts(service *Service) *OptOuts {
	optOuts := &OptOuts{service: service}
	optOuts.reads.Serve, optOuts.writes.Serve = optOuts.readSettings, optOuts.blockAll

	return optOuts
}

// Visit opts the token's address out if the visitor has confirmed, and otherwise changes nothing. The answer does not
// depend on what is stored about the address, nor on the kill switch.
func (o *OptOuts) Visit(ctx context.Context, token string, confirmed bool) (OptOutState, notificationv1.Language, error) {
	current, err := o.reads.Do(ctx, struct{}{})
	if err != nil {
		return OptOutInvalid, 0, err
	}

	language := languages.Encode(current.Language)

	switch address, valid := privacy.Secret(current.Secret).Address(token); {
	case token == privacy.SampleToken:
		return OptOutSample, language, nil
	case !valid:
		return OptOutInvalid, language, nil
	case !confirmed:
		return OptOutUnconfirmed, language, nil
	default:
		_, err := o.writes.Do(ctx, address)

		return OptOutDone, language, err
	}
}

func (o *OptOuts) readSettings(ctx context.Context, requests []struct{}) ([]settings, error) {
	current, err := o.service.loadSettings(ctx, o.service.db.Client)

	return slices.Repeat([]settings{current}, len(requests)), err
}

func (o *OptOuts) blockAll(ctx context.Context, addresses []string) ([]struct{}, error) {
	ctx = audit.WithActor(ctx, audit.Actor{ID: "opt-out", Name: "opt-out link"})

	return make([]struct{}, len(addresses)), o.service.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, store.BlocklistLock); err != nil {
			return err
		}

		// So a flood of repeats writes nothing.
		fresh, err := o.notYetOptedOut(ctx, tx.Client, addresses)
		if err != nil || len(fresh) == 0 {
			return err
		}

		for _, address := range fresh {
			if err := o.block(ctx, tx, address); err != nil {
				return err
			}
		}

		tx.Notify(tickTopic)

		return excludeBlocked(ctx, tx)
	})
}

// notYetOptedOut leaves out the erased too, who are never mailed and must not be stored again.
func (o *OptOuts) notYetOptedOut(ctx context.Context, client *ent.Client, addresses []string) ([]string, error) {
	current, err := o.service.loadSettings(ctx, client)
	if err != nil {
		return nil, err
	}

	erased, err := loadErased(ctx, client, current)
	if err != nil {
		return nil, err
	}

	done, err := client.BlocklistEntry.Query().Where(blocklistentry.EmailIn(addresses...), blocklistentry.OptedOut(true)).
		Select(blocklistentry.FieldEmail).Strings(ctx)

	return list.Filter(list.Distinct(addresses), func(address string) bool { return !erased(address) && !slices.Contains(done, address) }), err
}

// block also marks an entry that the office had made, so that nobody removes it unaware of the person's wish.
func (o *OptOuts) block(ctx context.Context, tx *postgres.Tx, address string) error {
	now := o.service.now()

	id, err := tx.BlocklistEntry.Create().SetEmail(address).SetNote("").SetOptedOut(true).SetCreatedAt(now).
		OnConflictColumns(blocklistentry.FieldEmail).UpdateOptedOut().ID(ctx)
	if err != nil {
		return err
	}

	return audit.Record(ctx, tx, now, "OptOut",
		audit.Change{Resource: audit.Resource("notification-blocklist", id), After: &notificationv1.BlocklistEntry{Id: id, OptedOut: true}})
}
