package backup_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/dakik-dev/dakik/ent/migrations"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

var newRelease = flag.String("write-fixture", "", "write testdata/RELEASE.zip and .json before reading them all")

// fixtureReads are the calls whose answers a new fixture keeps.
var fixtureReads = []read{
	{Method: admin + "ListApiKeys"},
	{Method: admin + "ListAuditEntries"},
	{Method: admin + "ListAlerts", Request: `{"state": "ALERT_STATE_ANY"}`},
	{Method: admin + "ListAlertItems", Request: `{"alert_id": 1}`},
	{Method: admin + "ListSubscriptions"},
	{Method: automation + "ListJobs", Request: `{"include_one_off": true}`},
	{Method: automation + "ListRuns"},
	{Method: automation + "ListHolds"},
	{Method: automation + "CreateHold", Request: repeatedHold},
	{Method: automation + "GetHold", Request: `{"id": 2}`},
	{Method: automation + "ListUnconfirmedDevices", Request: `{"hold_id": 2}`},
	{Method: automation + "ListLimits"},
	{Method: automation + "ListAdjustments"},
	{Method: automation + "GetUsage", Request: `{"from": "2027-03-01T00:00:00Z"}`},
	{Method: automation + "Forecast", Request: `{"labels": {"farm": "west"}}`},
	{Method: devices + "ListDevices"},
	{Method: devices + "ListDeviceLabels"},
	{Method: workflows + "ListWorkflows", Request: `{"show_archived": true}`},
	{Method: workflows + "ListBulkOperations"},
	{Method: workflows + "GetWorkflow", Request: `{"workflow": "irrigate", "version": 1}`},
	{Method: workflows + "ListWorkflowVersions", Request: `{"workflow": "irrigate"}`},
	{Method: workflows + "ListMissedOccurrences", Request: `{"workflow": "irrigate"}`},
	{Method: workflows + "ListExecutions"},
	{Method: workflows + "GetExecution", Request: `{"id": 1}`},
	{Method: workflows + "ListTransitions", Request: `{"execution_id": 1}`},
	{Method: mails + "GetSettings"},
	{Method: mails + "ListApprovers"},
	{Method: mails + "ListBlocklist"},
	{Method: mails + "GetRoster"},
	{Method: mails + "ListRosterEntries"},
	{Method: mails + "ListImages"},
	{Method: mails + "ExportPerson", Request: `{"email": "erased@example.org"}`},
	{Method: mails + "GetReport", Request: `{"month": "2027-03"}`},
	{Method: mails + "ListRuns"},
	{Method: mails + "ListRecipients", Request: `{"date": "` + today + `"}`},
}

// fixture is what a release said of the backup that lies beside it.
type fixture struct {
	Now time.Time `json:"now"`
	// Migrations holds each file's SHA-256.
	Migrations map[string]string `json:"migrations"`
	Reads      []read            `json:"reads"`
	Events     any               `json:"events"`
}

type read struct {
	Method  string `json:"method"`
	Request string `json:"request,omitempty"`
	Answer  any    `json:"answer"`
}

func TestTheDataOfEveryReleaseIsStillReadAndCarriedOn(t *testing.T) {
	t.Parallel()

	if *newRelease != "" {
		writeFixture(t, filepath.Join("testdata", *newRelease))
	}

	paths, err := filepath.Glob("testdata/*.zip")
	require.NoError(t, err)
	require.NotEmpty(t, paths)

	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()

			text, err := os.ReadFile(strings.TrimSuffix(path, ".zip") + ".json")
			require.NoError(t, err)

			var kept fixture

			require.NoError(t, json.Unmarshal(text, &kept))
			require.Subset(t, migrationSums(t), kept.Migrations, "a released migration is never edited; before the release, run make fixture")

			s := newHarness(t)
			s.switchToRestored(path, kept.Now)
			s.key = storedKey

			for _, each := range kept.Reads {
				requireSuperset(t, each.Answer, s.answer(each), each.Method)
			}

			requireSuperset(t, kept.Events, s.events(), "WatchEvents")
			requireDevicesAreKnown(t, s)
			requireWorkResumes(t, s, filepath.Base(path))
		})
	}
}

// The first release kept no devices and no progress of holds, so the migration has worked these out.
func requireDevicesAreKnown(t *testing.T, s *harness) {
	t.Helper()

	for id, seen := range map[string]bool{"pump-1": true, "pump-2": false, "pump-3": true, "pump-4": true, "well-1": true} {
		got, err := s.Device.GetDevice(t.Context(), &automationv1.GetDeviceRequest{Id: id})
		require.NoError(t, err)
		require.Equal(t, seen, got.GetDevice().GetLastSeenAt() != nil, id)
		require.Empty(t, got.GetDevice().GetActivities(), id)
	}

	require.Equal(t, map[string]any{"confirmed": 1.0}, s.call(automation+"GetHold", `{"id": 1}`)["progress"])
}

func requireWorkResumes(t *testing.T, s *harness, fixtureName string) {
	t.Helper()

	require.Contains(t, s.ackCommands(), "pump-1 DOSE 08:00")

	// The first release began its keys with the execution's id, and executions that are under way keep theirs.
	if keys := s.completeTasks("measure"); fixtureName == "v0.1.0.zip" {
		require.Equal(t, []string{"2:measure:1", "3:measure:1"}, keys)
	}

	s.advance(0)
	require.Contains(t, s.ackCommands(), "well-1 PUMP_START 08:01")

	s.advance(time.Hour)
	require.Contains(t, s.ackCommands(), "pump-1 DOSE 09:00")
	require.Equal(t, []string{"can@example.org"}, s.greeted())
}

// requireSuperset lets an answer have gained fields, and nothing else.
func requireSuperset(t *testing.T, then, now any, path string) {
	t.Helper()
	require.IsType(t, then, now, path)

	switch then := then.(type) {
	case map[string]any:
		for name, value := range then {
			requireSuperset(t, value, now.(map[string]any)[name], path+"."+name)
		}
	case []any:
		require.Len(t, now, len(then), path)

		for i, item := range then {
			requireSuperset(t, item, now.([]any)[i], fmt.Sprintf("%s[%d]", path, i))
		}
	default:
		require.Equal(t, then, now, path)
	}
}

func writeFixture(t *testing.T, stem string) {
	t.Helper()

	s := newHarness(t)
	s.populate()

	path := s.backUp()
	for _, table := range openArchive(t, path).Tables {
		if table.Name != neverBackedUp {
			require.NotZero(t, table.Rows, "populate must give %s rows", table.Name)
		}
	}

	kept := fixture{Now: s.Clock.Now(), Migrations: migrationSums(t), Events: s.events()}

	for _, each := range fixtureReads {
		each.Answer = s.answer(each)
		require.NotEmpty(t, each.Answer, each.Method)

		kept.Reads = append(kept.Reads, each)
	}

	text, err := json.MarshalIndent(kept, "", " ")
	require.NoError(t, err)

	content, err := os.ReadFile(path)
	require.NoError(t, err)

	require.NoError(t, os.WriteFile(stem+".zip", content, 0o644))
	require.NoError(t, os.WriteFile(stem+".json", append(text, '\n'), 0o644))
}

func (s *harness) answer(to read) any {
	s.t.Helper()

	return s.call(to.Method, "%s", cmp.Or(to.Request, "{}"))
}

// events returns the log from its start, which is short enough for one message.
func (s *harness) events() (events any) {
	s.t.Helper()

	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()

	stream, err := s.Automation.WatchEvents(ctx, &automationv1.WatchEventsRequest{Cursor: new(int64(0))})
	require.NoError(s.t, err)

	for {
		message, err := stream.Receive()
		require.NoError(s.t, err)

		if len(message.GetEvents()) > 0 {
			require.NoError(s.t, json.Unmarshal([]byte(protojson.Format(message)), &events))

			return events
		}
	}
}

func migrationSums(t *testing.T) map[string]string {
	t.Helper()

	files, err := migrations.Files.ReadDir(".")
	require.NoError(t, err)

	sums := map[string]string{}

	for _, file := range files {
		text, err := migrations.Files.ReadFile(file.Name())
		require.NoError(t, err)

		sums[file.Name()] = fmt.Sprintf("%x", sha256.Sum256(text))
	}

	return sums
}
