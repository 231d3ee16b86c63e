package idempotency_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/idempotency"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

type (
	request = workflowv1.StartExecutionRequest
	result  = idempotency.Result[*workflowv1.Execution]
)

const method = "dakik.workflow.v1.StartExecutionRequest"

// counter is a method that makes the next number.
type counter struct {
	t    *testing.T
	url  string
	db   *postgres.DB
	last atomic.Int64
}

func newCounter(t *testing.T) *counter {
	t.Helper()
	t.Parallel()

	url := postgrestest.URL(t)

	return &counter{t: t, url: url, db: postgrestest.Open(t, url)}
}

// batch makes calls written as "id/content", and returns their answers. A "?" at the end is validate_only. The content
// "bad" fails its call, and "fatal" the transaction.
func (c *counter) batch(calls ...string) []string {
	requests := list.Map(calls, func(call string) *request {
		call, validateOnly := strings.CutSuffix(call, "?")
		id, content, _ := strings.Cut(call, "/")

		return &request{RequestId: id, Workflow: content, ValidateOnly: validateOnly}
	})

	return list.Map(idempotency.Batch(c.t.Context(), c.db, requests, "flow", c.act), func(r result) string {
		switch {
		case apierror.HasReason(r.Err, apiv1.ErrorReason_ERROR_REASON_REQUEST_ID_REUSED):
			return "reused"
		case r.Err != nil:
			return r.Err.Error()
		default:
			return fmt.Sprint(r.Response.GetId())
		}
	})
}

func (c *counter) act(_ *postgres.Tx, requests []*request) (results []result, err error) {
	for _, r := range requests {
		switch {
		case r.GetWorkflow() == "fatal":
			return nil, errors.New("fatal")
		case r.GetWorkflow() == "bad":
			results = append(results, result{Err: errors.New("bad")})
		case r.GetValidateOnly():
			results = append(results, result{Response: &workflowv1.Execution{}})
		default:
			id := c.last.Add(1)
			results = append(results, result{Response: &workflowv1.Execution{Id: id}, Made: idempotency.MadeRows("things", id)})
		}
	}

	return results, nil
}

func TestABatchAnswersAsIfItsCallsCameInTurn(t *testing.T) {
	for _, test := range []struct{ name, calls, answers string }{
		{"calls without an id are never repeats", "/x /x", "1 2"},
		{"a repeat gets the first response", "a/x b/x a/x /x a/x", "1 2 1 3 1"},
		{"other content is an error", "a/x a/y b/y", "1 reused 2"},
		{"a dry run leaves its id unused", "a/x? a/y? a/y a/y", "0 0 1 1"},
		{"a dry run of a repeat answers as the repeat", "a/x a/x? a/y?", "1 1 reused"},
		{"a bad call fails alone, and leaves its id unused", "a/x b/bad b/x", "1 bad 2"},
	} {
		calls, answers := strings.Fields(test.calls), strings.Fields(test.answers)

		t.Run(test.name+", together", func(t *testing.T) {
			require.Equal(t, answers, newCounter(t).batch(calls...))
		})

		t.Run(test.name+", in turn", func(t *testing.T) {
			c := newCounter(t)
			require.Equal(t, answers, list.Map(calls, func(call string) string { return c.batch(call)[0] }))
		})
	}
}

func TestAFailedTransactionRecordsNothingAndStillAnswersOldRepeats(t *testing.T) {
	c := newCounter(t)
	c.batch("a/x")

	require.Equal(t, []string{"1", "reused", "fatal", "fatal", "fatal", "fatal"}, c.batch("a/x", "a/y", "b/x", "b/x", "c/x?", "c/fatal"))
	require.Equal(t, []string{"3"}, c.batch("b/y"))
}

func TestABatchDoesNotWaitForAnIDThatIsInProgress(t *testing.T) {
	c := newCounter(t)

	require.NoError(t, c.db.Tx(t.Context(), func(tx *postgres.Tx) error {
		require.NoError(t, tx.Lock(t.Context(), method+"/flow/b"))
		require.Equal(t, []string{"1", idempotency.ErrInProgress.Error(), "2"}, c.batch("a/x", "b/x", "c/x"))

		return nil
	}))

	require.Equal(t, []string{"2", "3", "1"}, c.batch("c/x", "b/x", "a/x"))
}

func TestTheStoredRow(t *testing.T) {
	c := newCounter(t)
	c.batch("a/x", "/x")

	wantedRequest, err := proto.Marshal(&request{RequestId: "a", Workflow: "x"})
	require.NoError(t, err)

	wantedResponse, err := proto.Marshal(&workflowv1.Execution{Id: 1})
	require.NoError(t, err)

	row := c.db.Request.Query().OnlyX(t.Context())
	require.Equal(t, []any{method, "flow", "a", wantedRequest, wantedResponse, "things", []int64{1}},
		[]any{row.Method, row.Target, row.RequestID, row.Request, row.Response, row.MadeTable, row.MadeIds})
}

func TestAnEmptyResponseIsRecorded(t *testing.T) {
	c, acted := newCounter(t), 0

	for range 2 {
		_, err := idempotency.Tx(t.Context(), c.db, &request{RequestId: "a"}, "", func(*postgres.Tx) (*workflowv1.Execution, idempotency.Made, error) {
			acted++

			return &workflowv1.Execution{}, idempotency.MadeRows("things", 1), nil
		})
		require.NoError(t, err)
	}

	require.Equal(t, 1, acted)
}
