package automation_test

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/list"
)

// deviceCaller calls DeviceService with one key. Its arguments are JSON without the braces.
type deviceCaller struct {
	t       *testing.T
	service automationv1connect.DeviceServiceClient
}

func (f *fixture) deviceAdmin() deviceCaller {
	return deviceCaller{f.t, f.Device}
}

func (f *fixture) deviceOperatorOf(farm string) deviceCaller {
	return deviceCaller{f.t, f.Dial(f.NewScopedKey(farm, map[string]string{"farm": farm}, apiv1.Role_ROLE_OPERATOR).GetSecret()).Device}
}

func (c deviceCaller) tryCreate(request string) (*automationv1.Device, error) {
	created, err := c.service.CreateDevice(c.t.Context(), parse(c.t, &automationv1.CreateDeviceRequest{}, request))

	return created.GetDevice(), err
}

func (c deviceCaller) create(fields string) *automationv1.Device {
	c.t.Helper()

	created, err := c.tryCreate(`"device": {` + fields + `}`)
	require.NoError(c.t, err)

	return created
}

func (c deviceCaller) tryUpdate(request string) (*automationv1.Device, error) {
	updated, err := c.service.UpdateDevice(c.t.Context(), parse(c.t, &automationv1.UpdateDeviceRequest{}, request))

	return updated.GetDevice(), err
}

func (c deviceCaller) update(request string) *automationv1.Device {
	c.t.Helper()

	updated, err := c.tryUpdate(request)
	require.NoError(c.t, err)

	return updated
}

func (c deviceCaller) get(id string) *automationv1.Device {
	c.t.Helper()

	found, err := c.service.GetDevice(c.t.Context(), &automationv1.GetDeviceRequest{Id: id})
	require.NoError(c.t, err)

	return found.GetDevice()
}

// ids follows the pages.
func (c deviceCaller) ids(filters string) (ids []string) {
	c.t.Helper()

	for request := parse(c.t, &automationv1.ListDevicesRequest{}, filters); ; {
		listed, err := c.service.ListDevices(c.t.Context(), request)
		require.NoError(c.t, err)

		ids = append(ids, list.Map(listed.GetDevices(), (*automationv1.Device).GetId)...)

		if request.PageToken = listed.GetNextPageToken(); request.GetPageToken() == "" {
			return ids
		}
	}
}

func (c deviceCaller) labels() []string {
	c.t.Helper()

	listed, err := c.service.ListDeviceLabels(c.t.Context(), &automationv1.ListDeviceLabelsRequest{})
	require.NoError(c.t, err)

	return list.Map(listed.GetLabels(), func(label *automationv1.DeviceLabel) string {
		return fmt.Sprint(label.GetKey(), "=", label.GetValue(), " ", label.GetDeviceCount())
	})
}

// requireIs compares all that a caller can set.
func (c deviceCaller) requireIs(fields string) {
	c.t.Helper()

	want := parse(c.t, &automationv1.Device{}, fields)

	got := c.get(want.GetId())
	got.Etag, got.CreatedAt, got.UpdatedAt = "", nil, nil

	require.JSONEq(c.t, protojson.Format(want), protojson.Format(got))
}

// deviceTrail is newest first.
func (f *fixture) deviceTrail(id string) []*adminv1.AuditEntry {
	f.t.Helper()

	listed, err := f.Admin.ListAuditEntries(f.t.Context(), &adminv1.ListAuditEntriesRequest{Resource: "devices/" + id})
	require.NoError(f.t, err)

	return listed.GetEntries()
}

func TestADeviceIsCreatedChangedAndAudited(t *testing.T) {
	f := newFixture(t)
	admin := f.deviceAdmin()

	preview, err := admin.tryCreate(`"device": {"id": "pump"}, "validate_only": true`)
	require.NoError(t, err)
	require.Equal(t, "pump", preview.GetAddress())
	require.Empty(t, admin.ids(""))

	const place = `"timezone": "Europe/Istanbul", "location": {"latitude": 38.4192, "longitude": 0}`

	created := admin.create(`"id": "pump", "name": "Kuzey", "labels": {"farm": "north"}, "address": "A1", ` + place)
	renaming := fmt.Sprintf(`"device": {"id": "pump", "name": "Güney", "etag": %q}`, created.GetEtag())

	preview = admin.update(renaming + `, "validate_only": true`)
	require.Equal(t, []string{"Güney", created.GetEtag()}, []string{preview.GetName(), preview.GetEtag()})

	renamed := admin.update(renaming)
	admin.requireIs(`"id": "pump", "name": "Güney", "labels": {"farm": "north"}, "address": "A1", ` + place)

	_, err = admin.tryUpdate(renaming)
	requireAPIError(t, err, connect.CodeAborted, "etag")
	require.Equal(t, renamed.GetEtag(), admin.update(`"device": {"id": "pump", "name": "Güney"}`).GetEtag(), "nothing changes")

	admin.update(`"device": {"id": "pump"}, "update_mask": "address,labels,location,timezone"`)
	admin.requireIs(`"id": "pump", "name": "Güney", "address": "pump"`)

	trail := f.deviceTrail("pump")
	require.Equal(t, []string{"UpdateDevice", "UpdateDevice", "CreateDevice"}, list.Map(trail, (*adminv1.AuditEntry).GetAction))
	require.Equal(t, "Kuzey", trail[1].GetBefore().AsMap()["name"])
	require.Equal(t, "Güney", trail[1].GetAfter().AsMap()["name"])
}

func TestABadDeviceIsRefusedByField(t *testing.T) {
	admin := newFixture(t).deviceAdmin()
	admin.create(`"id": "pump"`)

	_, err := admin.tryCreate(`"device": {"id": "pump", "address": "free"}`)
	requireAPIError(t, err, connect.CodeAlreadyExists, "device.id")

	_, err = admin.tryCreate(`"device": {"id": "well", "timezone": "Local"}`)
	requireAPIError(t, err, connect.CodeInvalidArgument, "device.timezone")

	for field, request := range map[string]string{
		"device.id":                `"device": {"name": "x"}`,
		"device.address":           `"device": {"id": "pump", "address": "a/#"}`,
		"device.timezone":          `"device": {"id": "pump", "timezone": "Istanbul"}`,
		"device.location.latitude": `"device": {"id": "pump", "location": {"latitude": "NaN"}}`,
		"update_mask":              `"device": {"id": "pump"}, "update_mask": "lastSeenAt"`,
	} {
		_, err = admin.tryUpdate(request)
		requireAPIError(t, err, connect.CodeInvalidArgument, field)
	}
}

func TestOnlyOneDeviceInServiceHasAnAddress(t *testing.T) {
	admin := newFixture(t).deviceAdmin()
	admin.create(`"id": "old", "address": "new"`)

	requireHeldBy := func(holder string, err error) {
		t.Helper()
		require.Equal(t, apiv1.ErrorReason_ERROR_REASON_ADDRESS_IN_USE, client.Reason(err))
		require.ErrorContains(t, err, "device "+holder+" has")
	}

	_, err := admin.tryCreate(`"device": {"id": "new"}, "validate_only": true`)
	requireHeldBy("old", err)

	admin.update(`"device": {"id": "old", "retired": true}`)
	admin.create(`"id": "new"`)

	_, err = admin.tryUpdate(`"device": {"id": "old"}, "update_mask": "retired"`)
	requireHeldBy("new", err)
}

func TestOfManyWhoWantOneAddressOneGetsIt(t *testing.T) {
	admin := newFixture(t).deviceAdmin()

	var outcomes []func() (*automationv1.Device, error)

	for i := range 12 {
		outcomes = append(outcomes, background(func() (*automationv1.Device, error) {
			return admin.tryCreate(fmt.Sprintf(`"device": {"id": "d%d", "address": "A1"}`, i))
		}))
	}

	for _, outcome := range outcomes {
		if _, err := outcome(); err != nil {
			require.Equal(t, apiv1.ErrorReason_ERROR_REASON_ADDRESS_IN_USE, client.Reason(err), err)
		}
	}

	require.Len(t, admin.ids(""), 1)
}

func TestAJobFollowsItsDeviceToANewControllerAndIntoRetirement(t *testing.T) {
	f := newFixture(t)
	job, admin := f.create(), f.deviceAdmin()

	admin.update(`"device": {"id": "pump", "address": "A2"}`)

	command := f.one(time.Minute)
	require.Equal(t, "A2", command.GetAddress())
	f.ack(command)

	f.trigger(job)
	admin.update(`"device": {"id": "pump", "retired": true}`)
	f.none(0)
	f.requireStates(job, "acked", "RETIRED")

	admin.update(`"device": {"id": "pump"}, "update_mask": "retired"`)
	require.Equal(t, "PUMP_START", f.one(day).GetCommandType())
}

func TestDevicesAreFiltered(t *testing.T) {
	f := newFixture(t)
	admin := f.deviceAdmin()

	admin.create(`"id": "a", "name": "IŞIKLI", "labels": {"farm": "north", "crop": "peach"}`)
	admin.create(`"id": "b", "address": "EUI-100%", "labels": {"farm": "north"}`)
	admin.create(`"id": "c", "labels": {"farm": "north"}, "retired": true`)
	admin.create(`"id": "pump"`)

	f.send(`"command_type": "PUMP_START", "command_payload": {"duration_sec": 120}`)
	start := f.one(0)
	require.Equal(t, []string{"pump"}, admin.ids(`"running": true`), "an attempt in flight may have started it")
	f.ack(start)

	f.send(`"device_id": "a"`, restart, longTimeouts)
	f.one(time.Minute)

	for filters, want := range map[string][]string{
		`"page_size": 1`:                         {"a", "b", "c", "pump"},
		`"labels": {"farm": "north"}`:            {"a", "b", "c"},
		`"search": "ikli"`:                       {"a"},
		`"search": "%"`:                          {"b"},
		`"search": "P"`:                          {"pump"},
		`"search": "i", "labels": {"crop": "x"}`: nil,
		`"retired": true`:                        {"c"},
		`"retired": false`:                       {"a", "b", "pump"},
		`"silent_for": "61s"`:                    {"a", "b"},
		`"silent_for": "60s"`:                    {"a", "b", "pump"},
		`"silent_for": "60s", "retired": true`:   {"c"},
		`"running": true`:                        {"pump"},
		`"running": false, "retired": false`:     {"a", "b"},
	} {
		require.Equal(t, want, admin.ids(filters), filters)
		require.Equal(t, want, admin.exportedIDs(filters), filters)
	}

	require.Len(t, admin.get("pump").GetActivities(), 1)
	require.Equal(t, []string{"farm=north 2", "crop=peach 1"}, admin.labels())

	f.none(time.Minute)
	require.Empty(t, admin.ids(`"running": true`))
	require.Empty(t, admin.get("pump").GetActivities())
}

func TestALimitedCallerReachesOnlyTheirDevices(t *testing.T) {
	f := newFixture(t)
	admin, north := f.deviceAdmin(), f.deviceOperatorOf("north")

	_, absent := north.service.GetDevice(t.Context(), &automationv1.GetDeviceRequest{Id: "theirs"})
	requireAPIError(t, absent, connect.CodeNotFound, "")

	_, unregistered := north.tryCreate(`"device": {"id": "theirs", "labels": {"farm": "north"}}`)
	require.Equal(t, apiv1.ErrorReason_ERROR_REASON_OUT_OF_SCOPE, client.Reason(unregistered))

	admin.create(`"id": "mine", "labels": {"farm": "north"}, "address": "A1", "retired": true`)
	admin.create(`"id": "theirs", "labels": {"farm": "south"}, "address": "A1"`)

	require.Equal(t, []string{"mine"}, north.ids(""))
	require.Equal(t, []string{"mine"}, north.exportedIDs(""))
	require.Empty(t, north.ids(`"labels": {"farm": "south"}`))
	require.Empty(t, north.labels())

	_, err := north.service.GetDevice(t.Context(), &automationv1.GetDeviceRequest{Id: "theirs"})
	require.EqualError(t, err, absent.Error())

	_, err = north.tryUpdate(`"device": {"id": "theirs", "name": "x"}, "etag": "stale"`)
	require.EqualError(t, err, absent.Error())

	_, err = north.tryCreate(`"device": {"id": "theirs", "labels": {"farm": "north"}}`)
	require.EqualError(t, err, unregistered.Error())

	_, err = north.tryUpdate(`"device": {"id": "mine", "labels": {"farm": "north", "crop": "fig"}}`)
	requireAPIError(t, err, connect.CodePermissionDenied, "device.labels")

	_, err = north.tryUpdate(`"device": {"id": "mine", "address": "A2"}`)
	requireAPIError(t, err, connect.CodePermissionDenied, "device.address")

	_, err = north.tryUpdate(`"device": {"id": "mine"}, "update_mask": "retired"`)
	requireAPIError(t, err, connect.CodeAlreadyExists, "device.address")
	require.NotContains(t, err.Error(), "theirs")

	north.update(`"device": {"id": "mine", "name": "Kuzey", "labels": {"farm": "north"}, "address": "A1"}`)
	require.Equal(t, "Kuzey", admin.get("mine").GetName())
}

func TestMaxSilenceIsSetAndClearedByWhoeverHasTheDevice(t *testing.T) {
	f := newFixture(t)
	admin, north := f.deviceAdmin(), f.deviceOperatorOf("north")

	admin.create(`"id": "pump", "labels": {"farm": "north"}, "max_silence": "1s"`)
	north.update(`"device": {"id": "pump", "max_silence": "3600s"}`)
	north.update(`"device": {"id": "pump", "name": "Kuzey"}`)
	require.Equal(t, time.Hour, admin.get("pump").GetMaxSilence().AsDuration())

	for _, refused := range []string{"0.999s", "-1s", "31622401s"} {
		_, err := north.tryUpdate(`"device": {"id": "pump", "max_silence": "` + refused + `"}`)
		requireAPIError(t, err, connect.CodeInvalidArgument, "device.max_silence")
	}

	north.update(`"device": {"id": "pump"}, "update_mask": "maxSilence"`)
	north.update(`"device": {"id": "pump", "max_silence": "0s"}`)
	require.Nil(t, admin.get("pump").GetMaxSilence())

	trail := f.deviceTrail("pump")
	require.Len(t, trail, 4, "zero is the same as unset")
	require.Equal(t, "3600s", trail[0].GetBefore().AsMap()["max_silence"])
	require.NotContains(t, trail[0].GetAfter().AsMap(), "max_silence")
}
