package automation_test

import (
	"fmt"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

func deviceSheet(lines ...string) *automationv1.ImportDevicesRequest {
	return &automationv1.ImportDevicesRequest{Upload: sheet(lines...).GetUpload()}
}

func (c deviceCaller) tryImport(request *automationv1.ImportDevicesRequest) (*automationv1.ImportSummary, error) {
	stream, err := c.service.ImportDevices(c.t.Context(), request)
	if err != nil {
		return nil, err
	}
	defer stream.Close()

	for {
		if message, err := stream.Receive(); err != nil || message.GetSummary() != nil {
			return message.GetSummary(), err
		}
	}
}

// imports requires the numbers of devices that are registered, changed and left alone.
func (c deviceCaller) imports(request *automationv1.ImportDevicesRequest, want ...int32) *automationv1.ImportSummary {
	c.t.Helper()

	summary, err := c.tryImport(request)
	require.NoError(c.t, err)
	require.Equal(c.t, want, counts(summary))

	return summary
}

func (c deviceCaller) refusal(lines ...string) (faults []string) {
	c.t.Helper()

	_, err := c.tryImport(deviceSheet(lines...))
	requireAPIError(c.t, err, connect.CodeInvalidArgument, "")

	for _, fault := range client.TableReport(err).GetFaults() {
		for _, cell := range fault.GetCells() {
			faults = append(faults, spreadsheet.Describe(fault, cell))
		}
	}

	return faults
}

func (c deviceCaller) export(request *automationv1.ExportDevicesRequest) string {
	c.t.Helper()

	stream, err := c.service.ExportDevices(c.t.Context(), request)
	require.NoError(c.t, err)

	file, err := download(stream.Receive)
	require.NoError(c.t, err)

	return file
}

// exportedIDs takes the filters of a list.
func (c deviceCaller) exportedIDs(filters string) (ids []string) {
	c.t.Helper()

	wanted := parse(c.t, &automationv1.ListDevicesRequest{}, filters)
	_, rows, _ := strings.Cut(c.export(&automationv1.ExportDevicesRequest{
		Labels: wanted.GetLabels(), Search: wanted.GetSearch(), SilentFor: wanted.GetSilentFor(), Running: wanted.Running, Retired: wanted.Retired,
	}), "\n")

	for row := range strings.Lines(rows) {
		id, _, _ := strings.Cut(row, ",")
		ids = append(ids, id)
	}

	return ids
}

func TestTheSampleOfDevicesIsImportedAsItsDryRunShowed(t *testing.T) {
	f := newFixture(t)
	admin, file := f.deviceAdmin(), &automationv1.ImportDevicesRequest{Upload: sheetAt(t, "../../docs/samples/devices.csv").GetUpload()}

	file.ValidateOnly = true
	file.Etag = admin.imports(file, 4, 0, 0).GetEtag()
	require.Empty(t, admin.ids(""))

	f.create(`"device_id": "well-1"`)

	file.ValidateOnly = false
	_, err := admin.tryImport(file)
	requireAPIError(t, err, connect.CodeAborted, "etag")

	file.ValidateOnly, file.Etag = true, ""
	file.Etag, file.ValidateOnly = admin.imports(file, 3, 1, 0).GetEtag(), false
	admin.imports(file, 3, 1, 0)

	admin.requireIs(`"id": "well-1", "name": "Kuzey kuyusu", "address": "400000011D081B70", "timezone": "Europe/Istanbul",
		"location": {"latitude": 38.6191, "longitude": 27.4289}, "labels": {"farm": "north", "well": "w07", "crop": "grape"}`)
	admin.requireIs(`"id": "valve-8", "name": "Zeytinlik vanası", "address": "valve-8", "timezone": "Europe/Istanbul",
		"labels": {"farm": "south", "well": "w12"}`)

	file.Etag = ""
	admin.imports(file, 0, 0, 4)

	trail := f.deviceTrail("valve-8")
	require.Len(t, trail, 1)
	require.Equal(t, "ImportDevices", trail[0].GetAction())
}

func TestExportedDevicesImportUnchangedHereAndAlikeElsewhere(t *testing.T) {
	f := newFixture(t)
	admin, elsewhere := f.deviceAdmin(), deviceCaller{t, dakiktest.Start(t).Device}

	admin.create(`"id": "0040000001108170", "name": "=1+1", "address": "1.5E10", "labels": {"a,b": " c=d", "empty": ""}`)
	admin.create(`"id": "40000001108170", "name": " \"x\";\r\n", "location": {"latitude": -33.123456789012345, "longitude": 1e-7}`)
	admin.create(`"id": "Pump", "address": "A1", "retired": true, "location": {}`)
	admin.create(`"id": "pump", "address": "A1", "timezone": "UTC", "max_silence": "90061.000000001s"`)

	for _, separator := range []apiv1.Separator{apiv1.Separator_SEPARATOR_COMMA, apiv1.Separator_SEPARATOR_SEMICOLON} {
		admin.imports(deviceSheet(admin.export(&automationv1.ExportDevicesRequest{Separator: separator})), 0, 0, 4)
	}

	file := admin.export(&automationv1.ExportDevicesRequest{})
	elsewhere.imports(deviceSheet(file), 4, 0, 0)
	require.Equal(t, file, elsewhere.export(&automationv1.ExportDevicesRequest{}))
}

func TestAddressesMoveBetweenTheDevicesOfOneFile(t *testing.T) {
	const count = 2500

	admin := newFixture(t).deviceAdmin()
	before, after := []string{"id,address"}, []string{"id,address"}

	for i := range count {
		before, after = append(before, fmt.Sprintf("d%d,A%d", i, i)), append(after, fmt.Sprintf("d%d,A%d", i, count-1-i))
	}

	admin.imports(deviceSheet(before...), count, 0, 0)
	admin.imports(deviceSheet(after...), 0, count, 0)
	admin.requireIs(`"id": "d0", "address": "A2499"`)
	require.Len(t, admin.exportedIDs(`"retired": false`), count)

	admin.imports(deviceSheet("id,address,retired", "a,A2499,", "d0,A2499,yes"), 1, 1, 0)
	admin.requireIs(`"id": "a", "address": "A2499"`)
	admin.requireIs(`"id": "d0", "address": "A2499", "retired": true`)
}

func TestALimitedCallerImportsOnlyTheirDevices(t *testing.T) {
	f := newFixture(t)
	admin, north := f.deviceAdmin(), f.deviceOperatorOf("north")
	admin.imports(deviceSheet("id,farm", "mine,north"), 1, 0, 0)

	absent := north.refusal("id,name", "theirs,x", "THEIRS,x", "mine,x")
	admin.imports(deviceSheet("id,farm", "theirs,south"), 1, 0, 0)
	require.Len(t, absent, 2)
	require.Equal(t, absent, north.refusal("id,name", "theirs,x", "THEIRS,x", "mine,x"))
	require.Empty(t, admin.get("mine").GetName(), "all rows or none")

	require.Contains(t, north.refusal("id,farm", "mine,south")[0], "cannot change their labels")
	require.Contains(t, north.refusal("id,address", "mine,theirs")[0], "cannot change their addresses")

	north.imports(deviceSheet(north.export(&automationv1.ExportDevicesRequest{})), 0, 0, 1)
	north.imports(deviceSheet("id,name,farm", "mine,Kuzey,north"), 0, 1, 0)
}

func TestImportedLabelsBringADeviceUnderAHoldInForce(t *testing.T) {
	f := newFixture(t)
	admin := f.deviceAdmin()
	admin.imports(deviceSheet("id,well", "other,w07", "pump,w08"), 2, 0, 0)

	_, err := f.Automation.CreateHold(t.Context(), parse(t, &automationv1.CreateHoldRequest{}, `"hold": {"labels": {"well": "w07"}, "reason": "dry"}`))
	require.NoError(t, err)

	waiting := f.send(restart)
	admin.imports(deviceSheet("id,Well", "pump,w07"), 0, 1, 0)
	f.none(0)
	f.requireState(waiting.GetId(), "ON_HOLD")
}

// pauseDeviceImport returns once an import has written its first rows, and gives the way to let it finish.
func (b breakpoint) pauseDeviceImport(lines ...string) (finish func() *automationv1.ImportSummary) {
	b.t.Helper()
	require.NoError(b.t, b.exec(`CREATE TRIGGER device_breakpoint BEFORE INSERT ON audit_entries FOR EACH ROW
		WHEN (new.action = 'ImportDevices') EXECUTE FUNCTION breakpoint()`))

	outcome := background(func() (*automationv1.ImportSummary, error) { return b.deviceAdmin().tryImport(deviceSheet(lines...)) })
	b.awaitWaiters(1)

	return func() *automationv1.ImportSummary {
		b.t.Helper()
		b.resume()

		summary, err := outcome()
		require.NoError(b.t, err)

		return summary
	}
}

func TestStopsGoOutWhileAnImportHasWrittenTheirDevice(t *testing.T) {
	b := newBreakpoint(t)
	b.deviceAdmin().create(`"id": "pump"`)

	finish := b.pauseDeviceImport("id,address,farm", "pump,A2,north")
	renamed := background(func() (*automationv1.Device, error) {
		return b.deviceAdmin().tryUpdate(`"device": {"id": "pump", "name": "Kuzey"}`)
	})

	b.send(stop)
	b.ack(b.one(0))

	_, err := b.Automation.CreateHold(t.Context(),
		parse(t, &automationv1.CreateHoldRequest{}, `"hold": {"all": true, "stop": true, "command_type": "PUMP_STOP", "reason": "flood"}`))
	require.NoError(t, err)

	command := b.one(0)
	require.Equal(t, []string{"PUMP_STOP", "pump"}, []string{command.GetCommandType(), command.GetAddress()})
	b.ack(command)

	require.Equal(t, []int32{0, 1, 0}, counts(finish()))

	device, err := renamed()
	require.NoError(t, err)
	require.Equal(t, []string{"Kuzey", "A2"}, []string{device.GetName(), device.GetAddress()})
}

func TestAnImportBeginsAgainIfACommandRegistersOneOfItsDevices(t *testing.T) {
	b := newBreakpoint(t)

	lines := []string{"id,name", "pump,Kuzey"}
	for i := range 1000 {
		lines = append(lines, fmt.Sprintf("d%d,", i))
	}

	finish := b.pauseDeviceImport(lines...)
	b.send(stop)

	require.Equal(t, []int32{1000, 1, 0}, counts(finish()))
	require.Equal(t, "Kuzey", b.deviceAdmin().get("pump").GetName())
}
