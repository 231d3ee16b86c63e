package workflow

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/dakik-dev/dakik/internal/workflow/machine"
)

type metrics struct {
	transitions, settled *prometheus.CounterVec
}

func newMetrics(registerer prometheus.Registerer) metrics {
	factory := promauto.With(registerer)

	m := metrics{
		transitions: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "dakik_workflow_transitions_total", Help: "Attempts of steps and undos that have ended.",
		}, []string{"outcome"}),
		settled: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "dakik_workflow_executions_settled_total", Help: "Executions that ended, or came to need an operator.",
		}, []string{"status"}),
	}

	// An alert would miss the first increase of a series that began with it.
	m.settled.WithLabelValues(string(machine.StatusHeld))
	m.settled.WithLabelValues(string(machine.StatusUndoFailed))

	return m
}

func (m metrics) count(saved []*machine.Execution) {
	for _, e := range saved {
		for _, transition := range e.Ended {
			m.transitions.WithLabelValues(string(transition.Outcome)).Inc()
		}

		if e.Settled {
			m.settled.WithLabelValues(string(e.Status)).Inc()
		}
	}
}
