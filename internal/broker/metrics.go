package broker

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
)

const scrapeTimeout = time.Second

// metrics counts what this replica has done as the leader.
type metrics struct {
	published, dropped, results, heartbeats, deadLetters *prometheus.CounterVec
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registerer).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append(labels, "broker"))
	}

	return &metrics{
		published:  counter("dakik_broker_published_total", "Events that the broker has acknowledged."),
		dropped:    counter("dakik_broker_commands_dropped_total", "Commands that were over before the broker acknowledged them."),
		results:    counter("dakik_broker_results_total", "Messages read from the result topics, by what became of them.", "effect"),
		heartbeats: counter("dakik_broker_heartbeats_total", "Heartbeats read, by whether a device has their address.", "effect"),
		deadLetters: counter("dakik_broker_dead_letters_total",
			"Unreadable messages, by whether the dead-letter topic took them.", "outcome"),
	}
}

var (
	upMetric = prometheus.NewDesc("dakik_broker_up",
		"1 while publishing to the broker, or consuming from it, works.", []string{"broker", "direction"}, nil)
	backlogMetric = prometheus.NewDesc("dakik_broker_backlog_events",
		"Events that wait in the log for the broker.", []string{"broker"}, nil)
)

// statusCollector reads its gauges from the database, so that they are the same on every replica.
type statusCollector struct{ service *Service }

func (statusCollector) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- upMetric

	descriptions <- backlogMetric
}

func (c statusCollector) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()

	brokers, _ := c.service.Status(ctx) // Without the database, the other metrics are wanted all the more.

	for _, broker := range brokers {
		metrics <- prometheus.MustNewConstMetric(backlogMetric, prometheus.GaugeValue, float64(broker.GetBacklogEvents()), broker.GetName())

		for direction, link := range map[string]*adminv1.BrokerLink{publishing: broker.GetPublishing(), consuming: broker.GetConsuming()} {
			up := 0.0
			if link.GetUp() {
				up = 1
			}

			metrics <- prometheus.MustNewConstMetric(upMetric, prometheus.GaugeValue, up, broker.GetName(), direction)
		}
	}
}
