package coalesce_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/coalesce"
)

func TestCallsDuringABatchMakeTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]int

		release := make(chan struct{})
		queue := &coalesce.Queue[int, int]{Serve: func(_ context.Context, ins []int) ([]int, error) {
			batches = append(batches, ins)

			<-release

			return ins, nil
		}}

		cancelled, cancel := context.WithCancel(t.Context())

		for in, ctx := range []context.Context{t.Context(), t.Context(), cancelled, t.Context()} {
			go func() {
				if out, err := queue.Do(ctx, in); ctx != cancelled {
					assert.Equal(t, []any{in, nil}, []any{out, err})
				}
			}()

			synctest.Wait()
		}

		cancel()
		synctest.Wait()
		close(release)
		synctest.Wait()

		require.Equal(t, [][]int{{0}, {1, 3}}, batches)
	})
}

func TestAPanicFailsOnlyItsBatch(t *testing.T) {
	queue := &coalesce.Queue[int, int]{Serve: func(_ context.Context, ins []int) ([]int, error) { return []int{6 / ins[0]}, nil }}

	_, err := queue.Do(t.Context(), 0)
	require.ErrorContains(t, err, "divide by zero")

	out, err := queue.Do(t.Context(), 2)
	require.NoError(t, err)
	require.Equal(t, 3, out)
}
