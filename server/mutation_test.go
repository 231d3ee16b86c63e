package server_test

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

var (
	mutationSeed      = flag.Uint64("mutation.seed", 1, "the seed of the mutated requests")
	mutationsPerField = flag.Int("mutation.requests", 3, "how many mutated requests a method gets for each field of its valid request")
)

// maxTries is how many requests a method gets to accept one.
const maxTries = 300

// TestMutatedRequestsDoNoHarm sends every method valid requests with a few fields set to edge values. Each must be accepted or
// refused with a reason, and what is accepted must trouble neither the leader nor those who read it back.
func TestMutatedRequestsDoNoHarm(t *testing.T) {
	t.Parallel()

	byService := map[protoreflect.Name][]string{}

	methods := everyMethod()
	for _, name := range slices.Sorted(maps.Keys(methods)) {
		service := methods[name].Parent().Name()
		byService[service] = append(byService[service], name)
	}

	for service, names := range byService {
		t.Run(string(service), func(t *testing.T) {
			t.Parallel()

			f := newMutationFixture(t, *mutationSeed)
			f.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })

			for _, name := range names {
				f.sendMutations(name)
			}

			for _, by := range []time.Duration{time.Minute, time.Hour, 25 * time.Hour} {
				f.advance(by)
			}

			f.readBack()

			f.advance(400 * 24 * time.Hour)
			f.readBack()
		})
	}
}

func TestAMutatedURLIsNeverCalled(t *testing.T) {
	t.Parallel()

	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a URL that was not the fixture's was called") }))
	t.Cleanup(other.Close)

	f := newMutationFixture(t, 1)
	created := f.call("AdminService.CreateSubscription", `{"subscription": {"name": "other", "webhook": {"url": %q}}}`, other.URL)
	id := created["subscription"].(map[string]any)["id"]

	for range 2 {
		require.Contains(t, f.call("AdminService.TestSubscription", `{"id": %q}`, id)["receivers"].([]any)[0], "deliveredAt")

		f.loss()
		f.DeliverAfter(time.Hour)
		f.call("AdminService.UpdateSubscription", `{"subscription": {"id": %q, "webhook": {"url": %q}}}`, id, other.URL)
	}
}

// sendMutations sends a method its quota of mutated requests, and goes on until it has accepted one.
func (f *mutationFixture) sendMutations(name string) {
	method := f.methods[name]
	writes := method.Options().(*descriptorpb.MethodOptions).GetIdempotencyLevel() != descriptorpb.MethodOptions_NO_SIDE_EFFECTS

	var (
		sent, accepted int
		last           reply
	)

	for quota := 1; sent < quota || accepted == 0 && sent < maxTries; sent++ {
		request := f.validRequest(name)
		if sent == 0 {
			quota = *mutationsPerField * (1 + len(fieldsOf(request)))
		}

		// Half of the requests have a single mutation, since any one of three may get the others refused.
		for range pick(f, 1, 1, 1, 2, 2, 3) {
			f.mutate(name, request)
		}

		if last = f.send(name, f.encodeAndCorrupt(request)); last.code != "" {
			continue
		}

		if accepted++; writes && accepted%8 == 1 {
			f.advance(pick(f, time.Second, time.Minute, time.Hour))
		}
	}

	f.t.Logf("%s accepted %d of %d", name, accepted, sent)
	assert.Positive(f.t, accepted, "%s needs a line in validRequests; it last said: %s", name, last.message)
}

// readsOfEach says, for a list, what to ask about each of its items, and by which of the item's fields.
var readsOfEach = map[string][]struct{ method, field, from string }{
	"AdminService.ListAlerts":    {{"AdminService.GetAlert", "id", "id"}, {"AdminService.ListAlertItems", "alert_id", "id"}},
	"AutomationService.ListJobs": {{"AutomationService.GetJob", "id", "id"}},
	"AutomationService.ListRuns": {{"AutomationService.GetRun", "id", "id"}},
	"NotificationService.ListRuns": {
		{"NotificationService.ListRecipients", "date", "date"},
		{"NotificationService.ExportRecipients", "date", "date"},
	},
	"WorkflowService.ListBulkOperations": {{"WorkflowService.GetBulkOperation", "id", "id"}},
	"WorkflowService.ListExecutions": {
		{"WorkflowService.GetExecution", "id", "id"},
		{"WorkflowService.ListTransitions", "execution_id", "id"},
	},
	"WorkflowService.ListWorkflows": {
		{"WorkflowService.GetWorkflow", "workflow", "name"},
		{"WorkflowService.GetWorkflowStats", "workflow", "name"},
		{"WorkflowService.ListWorkflowVersions", "workflow", "name"},
		{"WorkflowService.ListMissedOccurrences", "workflow", "name"},
	},
}

// readBack reads in JSON, which cannot spell some of what the binary encoding lets through.
func (f *mutationFixture) readBack() {
	for _, name := range slices.Sorted(maps.Keys(f.methods)) {
		verb := string(f.methods[name].Name())
		if strings.HasPrefix(verb, "List") || strings.HasPrefix(verb, "Get") || strings.HasPrefix(verb, "Export") {
			f.readAll(name)
		}
	}

	f.send("AutomationService.Forecast", body{"json", []byte(`{}`)})
	f.send("AutomationService.GetUsage", body{"json", []byte(`{"from": "2027-01-01T00:00:00Z"}`)})
	f.send("AutomationService.WatchEvents", body{"json", []byte(`{"cursor": 0}`)})
	f.send("AdminService.WatchAlerts", body{"json", []byte(`{"cursor": 0}`)})
	f.send("WorkflowService.WatchExecutions", body{"json", []byte(`{"cursor": 0}`)})
	f.send("GatewayService.ReceiveCommands", body{"json", []byte(`{}`)})
}

// readAll reads every page. The items themselves are in the pages, so only some of a long list are asked about.
func (f *mutationFixture) readAll(name string) {
	const maxAsked = 40

	fields := f.methods[name].Input().Fields()

	var options []string

	for field, value := range map[protoreflect.Name]string{"page_size": "1000", "include_one_off": "true", "include_ended": "true", "show_archived": "true"} {
		if fields.ByName(field) != nil {
			options = append(options, fmt.Sprintf("%q: %s", field, value))
		}
	}

	if name == "AdminService.ListAlerts" {
		options = append(options, `"state": "ALERT_STATE_ANY"`)
	}

	var items []any

	for request := options; ; {
		page := f.send(name, body{"json", []byte("{" + strings.Join(request, ",") + "}")}).fields()

		for _, value := range page {
			more, _ := value.([]any)
			items = append(items, more...)
		}

		if page["nextPageToken"] == nil {
			break
		}

		request = append([]string{fmt.Sprintf(`"page_token": %q`, page["nextPageToken"])}, options...)
	}

	for i := 0; i < len(items); i += 1 + len(items)/maxAsked {
		for _, read := range readsOfEach[name] {
			// The people of an old day are deleted, and then refused.
			got := f.send(read.method, body{"json", fmt.Appendf(nil, `{%q: %q}`, read.field, items[i].(map[string]any)[read.from])})
			assert.Contains(f.t, []string{"", "failed_precondition"}, got.code, "%s: %s", read.method, got.message)
		}
	}
}
