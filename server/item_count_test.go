package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/dakiktest"
)

func TestItemsAreCountedBeforeTheyAreDecoded(t *testing.T) {
	t.Parallel()

	const (
		batch   = automationv1connect.AutomationServiceBatchCreateJobsProcedure
		wantErr = "more than 100000 items"
	)

	server := dakiktest.Start(t)
	delayed := &automationv1.Job{Retry: &automationv1.RetryPolicy{Delays: slices.Repeat([]*durationpb.Duration{{}}, 60_000)}}
	freeForm := &automationv1.Job{CommandPayload: &structpb.Struct{Fields: map[string]*structpb.Value{
		"a": structpb.NewListValue(&structpb.ListValue{Values: slices.Repeat([]*structpb.Value{structpb.NewNullValue()}, 110_000)}),
	}}}

	fullest := &automationv1.Job{Labels: map[string]string{}, Retry: &automationv1.RetryPolicy{
		Delays: slices.Repeat([]*durationpb.Duration{{Seconds: 1}}, 20), NonRetryableCodes: slices.Repeat([]string{"A"}, 32),
	}}

	for i := range 32 {
		fullest.Labels[fmt.Sprint(i)] = "a"
	}

	for _, each := range []struct {
		jobs    []*automationv1.Job
		refused bool
	}{
		{slices.Repeat([]*automationv1.Job{{}}, 100_001), true},
		{[]*automationv1.Job{{Labels: map[string]string{"a": "b"}}, delayed, delayed}, true},
		{[]*automationv1.Job{delayed, freeForm}, false},
		{slices.Repeat([]*automationv1.Job{fullest}, 1000), false},
	} {
		for format, encode := range map[string]func(proto.Message) ([]byte, error){"json": protojson.Marshal, "proto": proto.Marshal} {
			body, err := encode(&automationv1.BatchCreateJobsRequest{Jobs: each.jobs})
			require.NoError(t, err)

			got := fetch(t, server, http.MethodPost, batch, string(body),
				"Content-Type", "application/"+format, "Authorization", "Bearer "+server.AdminKey)
			require.Equal(t, each.refused, strings.Contains(got.body, wantErr), "%s: %.200s", format, got.body)
		}
	}

	require.Contains(t, post(t, server, batch, `{"jobs": [{"priority": 1e}`+strings.Repeat(",{}", 200_000)+"]}").body, "not valid JSON")
}

func TestEveryProtocolCodecAndCompressionIsDecoded(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	for _, protocol := range [][]connecthttp.Option{nil, {connecthttp.WithHTTPGet()}, {connecthttp.WithGRPC()}, {connecthttp.WithGRPCWeb()}} {
		for _, codec := range []string{"proto", "json"} {
			for _, compression := range [][]connecthttp.Option{nil, {connecthttp.WithSendCompression("gzip")}} {
				options := slices.Concat(protocol, compression, []connecthttp.Option{connecthttp.WithSendCodec(codec)})
				api := automationv1connect.NewAutomationServiceClient(connect.NewClient(connecthttp.NewTransport(server.HTTP, server.URL, options...)))

				ctx, call := connect.NewClientContext(t.Context())
				call.RequestHeader().Set("Authorization", "Bearer "+server.AdminKey)

				_, err := api.GetJob(ctx, &automationv1.GetJobRequest{Id: 7})
				require.ErrorContains(t, err, "no job with id 7")
			}
		}
	}
}
