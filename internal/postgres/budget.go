package postgres

// This file is the whole connection budget: how many connections a replica opens, and who may take them.

const (
	// Every replica has one connection to listen on, one for the lease, and one with which it watches the database.
	fixedConnections = 3
	// spareConnections are for a backup, an operator and a monitor. PostgreSQL counts a superuser's against everybody else's.
	spareConnections = 3

	// A server is shared out among plannedReplicas, of which one leads. One that is too small for that many still gets
	// fewestReplicas, so that the leader has a successor.
	plannedReplicas = 10
	fewestReplicas  = 2

	largestPool    = 16
	smallestCalls  = 5
	smallestLeader = 3
	// ampleLeader is set aside before the rest is shared out.
	ampleLeader = 8

	// poolerConnections is PgBouncer's default_pool_size. A client cannot ask a pooler for the real number.
	poolerConnections = 20
)

// capacity is what a server allows Dakik's user.
type capacity struct {
	// connections is the lowest of its limits.
	connections int64
	// pooled says that a pooler is in between, and builtin that no other replica will come.
	pooled, builtin bool
}

// budget is the size of a replica's two pools. The leader's is empty on a follower.
type budget struct{ calls, leader int64 }

// budgetFor shares out a server. poolMaxConns is zero unless the URL sets it.
func budgetFor(server capacity, poolMaxConns int64) budget {
	usable, planned := server.connections-spareConnections, int64(plannedReplicas)
	if server.pooled {
		usable = min(usable, poolerConnections-spareConnections)
	}

	if server.builtin {
		planned = 1
	}

	calls := clamp((usable-ampleLeader)/planned-fixedConnections, smallestCalls, largestPool)
	replicas := min(planned, max(fewestReplicas, (usable-ampleLeader)/(fixedConnections+calls)))
	leader := clamp(usable-replicas*(fixedConnections+calls), smallestLeader, largestPool)

	if poolMaxConns > 0 {
		return budget{calls: poolMaxConns, leader: clamp(poolMaxConns, leader, largestPool)}
	}

	return budget{calls: calls, leader: leader}
}

// rank says how much of the callers' pool a transaction may take. One that waits for a lock keeps its connection, so each
// rank leaves a connection to the ranks above it. The highest leaves one to statements outside a transaction, such as
// the look-up of a key and a gateway's reads.
type rank int64

const (
	ordinary rank = iota
	prompt
	urgent
	ranks
)

// upTo is how many transactions of that rank or a lower one are open at once.
func (b budget) upTo(r rank) int64 { return max(1, b.calls-int64(ranks-r)) }

// Limit is a kind of transaction that may queue for a lock, and so must not take all that its rank may.
type Limit int

// The kinds. A transaction of no kind is ordinary.
const (
	// Changes are those to devices, jobs and command types, and unsafe commands. On the leader, they are dispatch.
	Changes Limit = iota
	// Stops are holds and safe commands.
	Stops
	// ShardResults are the results and cancels of one shard.
	ShardResults
	// Preparing is the work on a burst before its instant, which only the leader does.
	Preparing
	// MailLists are the daily mail's lists and imports, and preparing a day, which waits for the mail server.
	MailLists
	// MailDecisions are its settings and decisions, such as the kill switch.
	MailDecisions
	// WorkflowOperators are applying or pausing a workflow, and cancelling an execution.
	WorkflowOperators
	// Executions are the rest of the workflows' work, such as a worker's result, whose timeout runs on while it waits.
	Executions
	// SignIns are signing in and out, which an operator may have to do before a stop.
	SignIns
)

// forCallers returns how many of the callers' transactions of a kind are open at once, and their rank.
func (b budget) forCallers(kind Limit) (int64, rank) {
	allButOne := b.upTo(ordinary) - 1

	switch kind {
	case Changes:
		return clamp(allButOne, 2, 3), ordinary // An import takes one for as long as it lasts.
	case MailLists, WorkflowOperators:
		return clamp(allButOne, 1, 2), ordinary
	case ShardResults, MailDecisions:
		return 1, prompt
	case Executions:
		return b.upTo(ordinary), prompt
	case SignIns:
		return 1, urgent
	case Stops:
		return 2, urgent
	default:
		return b.upTo(ordinary), ordinary
	}
}

// dispatchLoops is the number of shards.
const dispatchLoops = 4

// besideDispatch is how many of the leader's other transactions are open at once.
func (b budget) besideDispatch() int64 { return max(2, b.leader-dispatchLoops) }

// leaderMail is how many of those may be MailLists, so that a roster's upload does not hold up the workflows.
func (b budget) leaderMail() int64 { return b.besideDispatch() / 2 }

// ReadsAtOnce is how many Get and List calls may use a pool of that size.
func ReadsAtOnce(size int64) int64 { return max(1, size/2) }

func clamp(value, lowest, highest int64) int64 { return max(lowest, min(value, highest)) }
