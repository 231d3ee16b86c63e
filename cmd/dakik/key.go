package main

import (
	"context"
	"strings"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

type keyCommand struct {
	remoteFlags

	Create keyCreateCommand `cmd:"" help:"Create a key, and print its secret this once."`
	List   keyListCommand   `cmd:"" help:"List keys, revoked ones too, oldest first."`
	Revoke keyRevokeCommand `cmd:"" help:"Revoke a key for good, and end its open streams."`
}

type keyCreateCommand struct {
	Name string               `required:"" placeholder:"TEXT" help:"Who or what will use the key; the audit trail names it."`
	Role []choice[apiv1.Role] `required:"" placeholder:"ROLE" help:"What it may do: admin, operator, viewer, gateway, worker, mail-admin or approver."`
}

func (*keyCreateCommand) Help() string {
	return `Standard output holds the secret and nothing else, so a script can capture it:

    KEY=$(dakik key create --name "north gateway" --role gateway)`
}

func (c *keyCreateCommand) Run(ctx context.Context, server *remote) error {
	roles := list.Map(c.Role, func(role choice[apiv1.Role]) apiv1.Role { return role.value })

	response, err := call(ctx, server, server.Admin.CreateApiKey, &adminv1.CreateApiKeyRequest{Name: c.Name, Roles: roles})
	if err != nil {
		return err
	}

	key := response.GetApiKey()
	server.note("Created key %d for %s (%s). Keep its secret: it is not shown again.", key.GetId(), key.GetName(), rolesText(key))

	return server.show(response, table{{response.GetSecret()}})
}

type keyListCommand struct{ limitFlag }

func (c *keyListCommand) Run(ctx context.Context, server *remote) error {
	response, err := listPages(ctx, server, server.Admin.ListApiKeys, &adminv1.ListApiKeysRequest{}, c.Limit)
	if err != nil {
		return err
	}

	return server.showList(response, "keys", "ID,ROLES,CREATED,REVOKED,NAME",
		list.Map(response.GetApiKeys(), func(key *adminv1.ApiKey) []string {
			return []string{
				idText(key.GetId()), rolesText(key), timeText(key.GetCreatedAt()), cell(timeText(key.GetRevokedAt())), key.GetName(),
			}
		}))
}

type keyRevokeCommand struct {
	ID identifier `arg:"" help:"The key's number, which key list shows."`
}

func (c *keyRevokeCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Admin.RevokeApiKey, &adminv1.RevokeApiKeyRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	key := response.GetApiKey()

	return server.show(response, table{{"Revoked key " + idText(key.GetId()) + " (" + key.GetName() + ")."}})
}

func rolesText(key *adminv1.ApiKey) string {
	return strings.Join(list.Map(key.GetRoles(), word), ",")
}
