// Package admincmd has the commands for alerts and their subscriptions, API keys, the audit trail and the server's status.
package admincmd

import (
	"cmp"
	"context"
	"strings"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// Key is the command "dakik key".
type Key struct {
	remote.Flags

	Create keyCreateCommand `cmd:"" help:"Create a key, and print its secret this once."`
	List   keyListCommand   `cmd:"" help:"List keys, revoked ones too, oldest first."`
	Revoke keyRevokeCommand `cmd:"" help:"Revoke a key for good, and end its open streams."`
}

type keyCreateCommand struct {
	Name string                 `required:"" placeholder:"TEXT" help:"Who or what will use the key; the audit trail names it."`
	Role []arg.Enum[apiv1.Role] `required:"" placeholder:"ROLE" help:"What it may do: admin, operator, viewer, gateway, worker, mail-admin or approver."`

	DeviceLabel arg.Labels `placeholder:"KEY=VALUE" help:"Limits an operator, a viewer or a gateway to the devices that have all of these labels."`
}

func (*keyCreateCommand) Help() string {
	return `Standard output holds the secret and nothing else, so a script can capture it:

    KEY=$(dakik key create --name "north gateway" --role gateway --device-label farm=north)`
}

func (c *keyCreateCommand) Run(ctx context.Context, server *remote.Server) error {
	roles := list.Map(c.Role, func(role arg.Enum[apiv1.Role]) apiv1.Role { return role.Value })

	request := &adminv1.CreateApiKeyRequest{Name: c.Name, Roles: roles, DeviceLabels: c.DeviceLabel}

	response, err := remote.Call(ctx, server, server.Admin.CreateApiKey, request)
	if err != nil {
		return err
	}

	key := response.GetApiKey()
	limit := format.If(len(key.GetDeviceLabels()) > 0, ", only for the devices with "+format.Labels(key.GetDeviceLabels()))
	server.Note("Created key %d for %s (%s%s). Keep its secret: it is not shown again.", key.GetId(), key.GetName(), rolesText(key), limit)

	return server.Show(response, output.Table{{response.GetSecret()}})
}

type keyListCommand struct{ remote.LimitFlag }

func (c *keyListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Admin.ListApiKeys, &adminv1.ListApiKeysRequest{}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "keys", "ID,ROLES,DEVICES,CREATED,REVOKED,NAME",
		list.Map(response.GetApiKeys(), func(key *adminv1.ApiKey) []string {
			return []string{
				format.ID(key.GetId()), rolesText(key), cmp.Or(format.Labels(key.GetDeviceLabels()), "all"),
				format.Time(key.GetCreatedAt()), format.OrDash(format.Time(key.GetRevokedAt())), key.GetName(),
			}
		}))
}

type keyRevokeCommand struct {
	ID arg.ID `arg:"" help:"The key's number, which key list shows."`
}

func (c *keyRevokeCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Admin.RevokeApiKey, &adminv1.RevokeApiKeyRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	key := response.GetApiKey()

	return server.Show(response, output.Table{{"Revoked key " + format.ID(key.GetId()) + " (" + key.GetName() + ")."}})
}

func rolesText(key *adminv1.ApiKey) string {
	return strings.Join(list.Map(key.GetRoles(), format.Enum), ",")
}
