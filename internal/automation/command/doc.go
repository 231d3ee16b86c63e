// Package command compiles the schemas of command types, and checks payloads against them. A schema is a protobuf
// message with protovalidate rules. The package needs no database.
//
//   - Whatever can be wrong with a schema is found when it is compiled. So checking a payload takes bounded time, and
//     fails only with an error that is meant for the caller.
//   - A stored schema is compiled again on every replica. So no check may become stricter, or its type would stop loading.
//
// The cost of the rules is estimated when they are compiled (cost.go), since protovalidate offers no way to give its
// programs a cost limit or a context. The estimator is cel-go's, and estimator.go tells it the sizes that a payload allows.
// With one fixed size for each value it would reject a single loop over a list of strings, which must always pass; see
// TestFixedSizesWouldRejectOrdinaryRules.
//
// A type only declares which types it supersedes, and by which field. What happens to runs is in automation/run.
package command
