package demo_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/demo"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

// transcript keeps the narration, and ends the demo at a given word.
type transcript struct {
	strings.Builder

	last string
	stop func()
}

func (t *transcript) Write(text []byte) (int, error) {
	if strings.Contains(string(text), t.last) {
		t.stop()
	}

	return t.Builder.Write(text)
}

// verbs lists what was told of one device.
func (t *transcript) verbs(device string) (verbs []string) {
	for line := range strings.Lines(t.String()) {
		if words := strings.Fields(line); len(words) > 2 && words[1] == device {
			verbs = append(verbs, words[2])
		}
	}

	return verbs
}

func TestDemoTellsTheWholeStory(t *testing.T) {
	t.Parallel()

	server := dakiktest.StartLive(t)

	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	defer stop()

	out := &transcript{last: "released", stop: stop}
	require.NoError(t, demo.Run(ctx, demo.Config{URL: server.URL, AdminKey: server.AdminKey, Out: out}))
	t.Log(out.String())

	require.Subset(t, out.verbs("orchard"), []string{"scheduled", "sent", "queued", "acked"})
	require.Subset(t, out.verbs("river-pump"), []string{"manual", "failed", "superseded", "acked"})
	require.Subset(t, out.verbs("north-pump"), []string{"hold", "held", "released"})
	require.Regexp(t, "^scheduled sent failed retried acked", strings.Join(out.verbs("well-pump"), " "))

	require.Contains(t, out.String(), "withdrawn on purpose, 0 failed")
	require.Regexp(t, `Dispatch success +100\.0%`, out.String())
	require.NotContains(t, out.String(), server.AdminKey)
}

func TestDemoThatEndsAtOnceHasNothingToMeasure(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	ctx, stop := context.WithCancel(t.Context())
	stop()

	var out strings.Builder

	require.NoError(t, demo.Run(ctx, demo.Config{URL: server.URL, AdminKey: server.AdminKey, Out: &out}))
	require.Equal(t, 4, strings.Count(out.String(), "no data"), out.String())
}

func TestDemoReturnsARefusal(t *testing.T) {
	t.Parallel()

	err := demo.Run(t.Context(), demo.Config{URL: dakiktest.Start(t).URL, AdminKey: "wrong", Out: io.Discard})
	require.Equal(t, apiv1.ErrorReason_ERROR_REASON_KEY_INVALID, client.Reason(err))
}
