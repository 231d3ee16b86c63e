// Package idempotency makes a call with a request id safe to repeat.
//
//   - An id is unique for a method and a target, across callers, for as long as anything that the call made is kept.
//     Callers who are limited to some devices share ids only with those who have the same scope.
//   - A call is recorded in the transaction that does its work, so either both are stored or neither is.
//   - Calls with the same id take turns, under a lock named for it. A transaction takes these locks before any other.
//     A batch never waits for one, so it cannot deadlock, and one call cannot delay the rest.
package idempotency

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Request is a request that may carry an id.
type Request interface {
	proto.Message
	GetRequestId() string
}

// Made names the rows that a call created. The zero value says that it created nothing, as under validate_only,
// and leaves its id unused.
type Made struct {
	table string
	ids   []int64
}

// MadeRows names rows of a table. A row that was only validated has no id, and does not count.
func MadeRows(table string, ids ...int64) Made {
	return Made{table: table, ids: list.Filter(ids, func(id int64) bool { return id != 0 })}
}

// Tx runs act in a transaction, unless the request repeats an earlier one: then it returns that one's response.
// Target is the resource that the method acts on, if it acts on one.
func Tx[Response proto.Message](
	ctx context.Context, db *postgres.DB, call Request, target string, act func(*postgres.Tx) (Response, Made, error),
) (Response, error) {
	result := runBatch(ctx, db, []Request{call}, target, true, func(tx *postgres.Tx, _ []Request) ([]Result[Response], error) {
		response, made, err := act(tx)

		return []Result[Response]{{Response: response, Made: made}}, err
	})[0]

	return result.Response, result.Err
}

// Result is the outcome of one call of a batch. One with an Err must have written nothing.
type Result[Response proto.Message] struct {
	Response Response
	Made     Made
	Err      error
}

// ErrInProgress is the result of a call of a batch whose id another transaction is at work on. Try that call again.
var ErrInProgress = errors.New("a call with this request id is in progress")

// Batch is Tx for one or more calls of one method, in one transaction. Each gets the result that it would have got if
// they had come one after another.
//
// Act is given calls that repeat no other, and returns a result for each. It is called again for a call whose id an
// earlier one of the batch left unused. If it fails, so do all the calls but those that repeat an earlier transaction's.
func Batch[Call Request, Response proto.Message](
	ctx context.Context, db *postgres.DB, calls []Call, target string, act func(*postgres.Tx, []Call) ([]Result[Response], error),
) []Result[Response] {
	return runBatch(ctx, db, calls, target, false, act)
}

func runBatch[Call Request, Response proto.Message](
	ctx context.Context, db *postgres.DB, calls []Call, target string, wait bool, act func(*postgres.Tx, []Call) ([]Result[Response], error),
) []Result[Response] {
	results := make([]Result[Response], len(calls))
	known, statements := lockAndRead(method(calls[0]), targetInScope(ctx, target), list.Map(calls, Call.GetRequestId), wait)

	pending := make([]int, len(calls))
	for i := range pending {
		pending[i] = i
	}

	err := db.TxStarting(ctx, statements, func(tx *postgres.Tx) error {
		pending = replayKnown(known, calls, pending, results)

		for left := pending; len(left) > 0; left = replayKnown(known, calls, left, results) {
			var firsts []int

			firsts, left = splitRepeats(calls, left)

			acted, err := act(tx, list.Map(firsts, func(i int) Call { return calls[i] }))
			if err != nil {
				return err
			}

			for n, i := range firsts {
				results[i] = acted[n]

				if err := known.add(calls[i], acted[n].Response, acted[n].Made); err != nil {
					return err
				}
			}
		}

		known.save(tx)

		return nil
	})
	if err != nil {
		for _, i := range pending {
			results[i] = Result[Response]{Err: err}
		}
	}

	return results
}

// replayKnown answers those of the calls at the indexes whose ids are on record or in progress, and returns the others' indexes.
func replayKnown[Call Request, Response proto.Message](known *records, calls []Call, indexes []int, results []Result[Response]) (others []int) {
	for _, i := range indexes {
		switch id := calls[i].GetRequestId(); {
		case known.byID[id] != nil:
			results[i].Response, results[i].Err = replay[Response](known.byID[id], calls[i])
		case slices.Contains(known.inProgress, id):
			results[i].Err = ErrInProgress
		default:
			others = append(others, i)
		}
	}

	return others
}

// splitRepeats parts the indexes of the first call with each id, and of those with none, from the rest.
func splitRepeats[Call Request](calls []Call, indexes []int) (firsts, repeats []int) {
	seen := map[string]bool{}

	for _, i := range indexes {
		if id := calls[i].GetRequestId(); id != "" && seen[id] {
			repeats = append(repeats, i)
		} else {
			firsts, seen[id] = append(firsts, i), true
		}
	}

	return firsts, repeats
}
